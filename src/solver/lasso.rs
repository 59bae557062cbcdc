//! The lasso over terms: minimize `|Y - X B|^2 / 2n + threshold * sum of factor_g |B_g|` in a [`Space`].
//!
//! The loop is scan, improve, scan again. A scan scores every term for a batch of fits in one
//! single-precision product, and leaves each fit a shortlist. A fit then admits the violators on its
//! list, in double precision, until none is left. It is done when a scan brings no change, so the
//! optimality conditions hold on every term.

use super::active_set::{ActiveSet, Entrant};
use super::block_descent::BlockDescent;
use super::scan::{Scored, Shortlist, scan};
use super::space::{Penalty, Space};
use crate::error::Result;
use crate::numeric::kernels::{apply_with, dot, dots};
use crate::numeric::matrix::{Block, BlockMut, Matrix};

/// Terms whose score is this share of the threshold may pass it once others enter, so they are shortlisted.
const NEAR: f32 = 0.7;
/// The most that single precision is off, in a score between vectors of unit mean square.
const ROUNDING: f32 = 2e-6;

enum Engine {
    Columns(ActiveSet),
    Blocks(BlockDescent),
}

/// One lasso fit, which stays warm when its penalty changes.
pub(crate) struct Lasso {
    pub penalty: Penalty,
    pub converged: bool,
    target: Matrix,
    /// Terms that may not enter, in ascending order.
    barred: Vec<usize>,
    /// If given, the only terms that may enter, each with a further factor on its penalty.
    only: Option<Vec<(usize, f64)>>,
    engine: Engine,
    /// The whitened residual, and its root mean square.
    residual: Matrix,
    noise: f64,
    /// The residual weighed again and scaled, so that its product with a column is a score over `noise`.
    probe: Matrix<f32>,
    /// The shortlisted terms that are not in the engine.
    candidates: Vec<Scored>,
    admitted: usize,
}

/// Buffers that fits on one thread share.
#[derive(Default)]
struct Scratch {
    dual: Vec<f64>,
    products: Vec<f64>,
    scores: Vec<f32>,
    columns: Vec<usize>,
}

impl Lasso {
    /// A fit of the columns of `target`, with no term in it yet.
    pub fn new(space: &Space, target: Block, barred: Vec<usize>, penalty: Penalty) -> Result<Self> {
        let mut lasso = Self {
            penalty,
            converged: true,
            target: Matrix::from_columns(target.rows, target.columns())?,
            barred,
            only: None,
            engine: Engine::Blocks(BlockDescent::new(target.cols, 0.0)),
            residual: Matrix::zeros(target.rows, target.cols)?,
            noise: 0.0,
            probe: Matrix::zeros(target.rows, target.cols)?,
            candidates: Vec::new(),
            admitted: 0,
        };
        lasso.refresh(space, &mut Vec::new());
        let square = lasso.noise * lasso.noise;
        lasso.engine = match space.design.is_scalar() && target.cols == 1 {
            true => Engine::Columns(ActiveSet::new(square)),
            false => Engine::Blocks(BlockDescent::new(target.cols, square)),
        };
        Ok(lasso)
    }

    /// Makes an empty fit adaptive: only the terms of `first` may enter, at penalties inverse to their norms there.
    pub fn adapted_to(self, first: &Self) -> Self {
        self.restricted(Some(first.norms().into_iter().map(|(term, norm)| (term, norm.recip())).collect()))
    }

    /// A fit like this one for a new target and weights, which tries this one's terms first.
    pub fn restart(&self, space: &Space, target: Block) -> Result<Self> {
        let mut new = Self::new(space, target, self.barred.clone(), self.penalty)?.restricted(self.only.clone());
        if new.only.is_none() {
            new.candidates = self.norms().iter().map(|&(term, _)| Scored { score: 0.0, term: term as u32 }).collect();
            new.candidates.extend(&self.candidates);
        }
        Ok(new)
    }

    fn restricted(self, only: Option<Vec<(usize, f64)>>) -> Self {
        let candidates = only.iter().flatten().map(|&(term, _)| Scored { score: 0.0, term: term as u32 }).collect();
        Self { only, candidates, ..self }
    }

    /// The design columns in the fit, and their coefficients for one response. Some may be zero.
    pub fn coefficients(&self, response: usize) -> (&[usize], &[f64]) {
        match &self.engine {
            Engine::Columns(set) => (&set.columns, &set.coefficients),
            Engine::Blocks(blocks) => (&blocks.columns, &blocks.coefficients[response]),
        }
    }

    /// The terms that are not zero, with the norms of their coefficients.
    pub fn norms(&self) -> Vec<(usize, f64)> {
        let mut norms: Vec<(usize, f64)> = match &self.engine {
            Engine::Columns(set) => set.columns.iter().zip(&set.coefficients).map(|(&k, b)| (k, b.abs())).collect(),
            Engine::Blocks(blocks) => blocks.norms().collect(),
        };
        norms.retain(|&(_, norm)| norm > 0.0);
        norms
    }

    /// The number of design columns in the fit.
    pub fn size(&self) -> usize {
        self.coefficients(0).1.iter().filter(|&&coefficient| coefficient != 0.0).count()
    }

    /// The whitened residuals.
    pub fn residual(&self) -> Block<'_> {
        self.residual.all()
    }

    /// One response less its penalized terms, on every row and without weights.
    pub fn plain_residual(&self, space: &Space, response: usize) -> Vec<f64> {
        let ((columns, coefficients), mut residual) = (self.coefficients(response), self.target.col(response).to_vec());
        space.design.add_fitted(columns, coefficients, -1.0, &mut residual);
        residual
    }

    pub fn threshold(&self) -> f64 {
        match &self.engine {
            Engine::Columns(set) => set.threshold,
            Engine::Blocks(blocks) => blocks.threshold,
        }
    }

    /// Whether the target is exactly a combination of the columns in the fit.
    pub fn is_exact(&self) -> bool {
        matches!(&self.engine, Engine::Columns(set) if set.unexplained() < 1e-12)
    }

    /// The factor on a term's penalty.
    pub fn factor(&self, space: &Space, term: usize) -> f64 {
        let further = self.only.iter().flatten().find(|(known, _)| *known == term);
        space.factor(term, self.target.cols()) * further.map_or(1.0, |&(_, factor)| factor)
    }

    /// Recomputes the residual and the probe from the coefficients.
    fn refresh(&mut self, space: &Space, buffer: &mut Vec<f64>) {
        let mut residual = std::mem::take(&mut self.residual);
        for (response, out) in residual.all_mut().columns().enumerate() {
            let (columns, coefficients) = self.coefficients(response);
            out.copy_from_slice(self.target.col(response));
            space.design.add_fitted(columns, coefficients, -1.0, out);
            space.span.whiten(out);
        }
        let square: f64 = residual.columns().map(|column| dot(column, column)).sum();
        self.noise = (square / (space.count * residual.cols() as f64)).sqrt().max(1e-100);
        let scale = (space.count * self.noise).recip();
        for (probe, mut column) in self.probe.all_mut().columns().zip(residual.columns()) {
            if space.span.root.is_some() {
                column.clone_into(buffer);
                space.span.weigh(buffer);
                column = buffer;
            }
            apply_with(probe, column, |_, value| (value * scale) as f32);
        }
        self.residual = residual;
    }

    /// The score above which a term may be a violator.
    fn suspect_above(&self) -> f32 {
        ((self.threshold() / self.noise) as f32 * (1.0 - 1e-5) - ROUNDING).max(0.0)
    }

    /// Scores the first `count` candidates against the current residual.
    fn rescore(&mut self, space: &Space, count: usize, scratch: &mut Scratch) {
        let Scratch { scores, columns, .. } = scratch;
        let mut list = std::mem::take(&mut self.candidates);
        if let (Engine::Columns(_), None) = (&self.engine, &self.only) {
            scores.resize(count, 0.0);
            dots(space.single.all(), |k| list[k].term as usize, self.probe.col(0), scores);
            for (entry, score) in list.iter_mut().zip(scores) {
                entry.score = score.abs() * space.reciprocals[entry.term as usize];
            }
        } else {
            for entry in &mut list[..count] {
                columns.clear();
                columns.extend(space.design.columns(entry.term as usize));
                scores.resize(columns.len() * self.probe.cols(), 0.0);
                for (out, probe) in scores.chunks_mut(columns.len()).zip(self.probe.columns()) {
                    dots(space.single.all(), |k| columns[k], probe, out);
                }
                entry.score = dot(scores, scores).sqrt() / self.factor(space, entry.term as usize) as f32;
            }
        }
        self.candidates = list;
    }

    /// Moves the suspects among the first `count` candidates to the front, strongest last, and counts them.
    fn gather_suspects(&mut self, count: usize) -> usize {
        let (above, mut suspects) = (self.suspect_above(), 0);
        for k in 0..count {
            let is_suspect = self.candidates[k].score > above;
            self.candidates.swap(k, if is_suspect { suspects } else { k });
            suspects += usize::from(is_suspect);
        }
        self.candidates[..suspects].sort_unstable_by_key(|entry| !entry.key());
        suspects
    }

    /// Lets a term into the engine if it violates the optimality conditions in double precision.
    fn offer(&mut self, space: &Space, term: usize, scratch: &mut Scratch) -> Result<bool> {
        let (x, factor, scale) = (space.design.x.all(), self.factor(space, term), space.count.recip());
        let Scratch { dual, products, .. } = scratch;
        match &mut self.engine {
            Engine::Columns(set) => {
                let vector = space.dual(x.col(term), dual);
                products.resize(set.columns.len(), 0.0);
                dots(x, |k| set.columns[k], vector, products);
                products.iter_mut().for_each(|product| *product *= scale);
                let (with_self, with_target) =
                    (scale * dot(vector, x.col(term)), scale * dot(vector, self.target.col(0)));
                set.offer(Entrant { column: term, factor, with_active: products, with_self, with_target }, self.penalty)
            }
            Engine::Blocks(blocks) => {
                let (own, known) = (space.design.columns(term), blocks.columns.len());
                let height = known + own.len() + self.target.cols();
                products.resize(height * own.len(), 0.0);
                for (out, column) in products.chunks_mut(height).zip(own.clone()) {
                    let (vector, (design_part, target_part)) =
                        (space.dual(x.col(column), dual), out.split_at_mut(known + own.len()));
                    dots(x, |k| if k < known { blocks.columns[k] } else { own.start + k - known }, vector, design_part);
                    dots(self.target.all(), |k| k, vector, target_part);
                }
                products.iter_mut().for_each(|product| *product *= scale);
                blocks.offer(term, own.clone(), factor, Block::new(products, height, own.len(), height))
            }
        }
    }

    /// Solves on the terms in the engine, and returns those that left it to the candidates.
    fn settle(&mut self, space: &Space, tolerance: f64, scratch: &mut Scratch) -> Result<()> {
        match &mut self.engine {
            Engine::Columns(set) => {
                set.settle(self.penalty);
                self.candidates.extend(set.departed.drain(..).map(|term| Scored { score: 0.0, term: term as u32 }));
            }
            Engine::Blocks(blocks) => self.converged &= blocks.settle(self.penalty, tolerance, space.runtime)?,
        }
        if self.admitted > 0 {
            self.refresh(space, &mut scratch.dual);
        }
        Ok(())
    }

    /// Admits violators among the freshly scored candidates until there are none. True if any entered.
    fn improve(&mut self, space: &Space, scratch: &mut Scratch) -> Result<bool> {
        let (at_start, limit) = (self.admitted, self.admitted + 1000 + 100 * space.design.rows());
        loop {
            let at_last_scoring = self.admitted;
            let mut suspects = self.gather_suspects(self.candidates.len());
            while suspects > 0 && self.converged {
                // Scores go stale as terms enter, so the first refusal calls for fresh ones.
                let (before, burst) = (self.admitted, 4.max(self.coefficients(0).0.len() / self.target.cols()));
                while suspects > 0 && self.admitted < before + burst {
                    suspects -= 1;
                    if !self.offer(space, self.candidates[suspects].term as usize, scratch)? {
                        break;
                    }
                    self.candidates.swap_remove(suspects);
                    self.admitted += 1;
                    if self.admitted % 32 == 0 {
                        space.runtime.poll()?;
                    }
                }
                if self.admitted > before {
                    self.settle(space, 1e-2, scratch)?;
                    self.rescore(space, suspects, scratch);
                    suspects = self.gather_suspects(suspects);
                    self.converged &= self.admitted < limit;
                }
            }
            if self.admitted == at_last_scoring || !self.converged {
                return Ok(self.admitted > at_start);
            }
            if let Engine::Blocks(_) = self.engine {
                self.settle(space, 1e-8, scratch)?;
            }
            self.rescore(space, self.candidates.len(), scratch);
        }
    }
}

/// Gives every fit a new shortlist from all terms. Scores below `near` times its threshold are passed over.
fn shortlist(space: &Space, fits: &mut [&mut Lasso], near: f32) -> Result<()> {
    let mut probes = Matrix::zeros(space.design.rows(), fits.iter().map(|fit| fit.target.cols()).sum())?;
    let (mut lists, mut first) = (Vec::with_capacity(fits.len()), 0);
    for fit in fits.iter() {
        let (responses, known) = (first..first + fit.target.cols(), fit.coefficients(0).0.len());
        let out: BlockMut<f32> = probes.all_mut().cols(responses.clone());
        out.columns().zip(fit.probe.columns()).for_each(|(to, from)| to.copy_from_slice(from));
        let most = match &fit.engine {
            Engine::Columns(_) => 64 + 2 * known,
            Engine::Blocks(blocks) => 24 + 2 * blocks.terms.len(),
        };
        first = responses.end;
        lists.push(Shortlist::new(near * fit.suspect_above(), most + fit.barred.len(), responses));
    }
    let mut is_out = vec![false; space.design.terms.len()];
    for (fit, mut list) in fits.iter_mut().zip(scan(space, probes.all(), lists)?) {
        let inside = match &fit.engine {
            Engine::Columns(set) => &set.columns,
            Engine::Blocks(blocks) => &blocks.terms,
        };
        inside.iter().chain(&fit.barred).for_each(|&term| is_out[term] = true);
        list.terms.retain(|entry| !is_out[entry.term as usize]);
        inside.iter().chain(&fit.barred).for_each(|&term| is_out[term] = false);
        fit.candidates = list.terms;
    }
    Ok(())
}

/// Solves every fit at its current penalty.
pub(crate) fn solve<'a>(space: &Space, fits: impl IntoIterator<Item = &'a mut Lasso>) -> Result<()> {
    let (mut scratch, mut pending) = (Scratch::default(), Vec::new());
    for fit in fits {
        space.runtime.poll()?;
        fit.settle(space, 1e-8, &mut scratch)?;
        fit.rescore(space, fit.candidates.len(), &mut scratch);
        fit.improve(space, &mut scratch)?;
        pending.extend((fit.only.is_none() && fit.converged).then_some(fit));
    }
    while !pending.is_empty() {
        shortlist(space, &mut pending, NEAR)?;
        for fit in std::mem::take(&mut pending) {
            space.runtime.poll()?;
            if fit.improve(space, &mut scratch)? && fit.converged {
                pending.push(fit);
            }
        }
    }
    Ok(())
}

/// For each empty fit, the least fixed penalty at which it stays empty.
pub(crate) fn largest_penalties(space: &Space, fits: &mut [Lasso]) -> Result<Vec<f64>> {
    let mut unrestricted: Vec<&mut Lasso> = fits.iter_mut().filter(|fit| fit.only.is_none()).collect();
    shortlist(space, &mut unrestricted, 0.0)?;
    let mut scratch = Scratch::default();
    let largest = |fit: &mut Lasso| {
        fit.rescore(space, fit.candidates.len(), &mut scratch);
        let Some(best) = fit.candidates.iter().min_by_key(|entry| entry.key()) else { return 0.0 };
        let (term, mut square) = (best.term as usize, 0.0);
        for residual in fit.residual.columns().map(|residual| space.span.weighed(residual)) {
            square += space.design.block(term).columns().map(|column| dot(column, &residual).powi(2)).sum::<f64>();
        }
        square.sqrt() / space.count / fit.factor(space, term)
    };
    Ok(fits.iter_mut().map(largest).collect())
}
