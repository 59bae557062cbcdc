//! The lasso: minimize `|y - X b|^2 / 2n + threshold * sum of factor_g |b_g|` over the groups of a [`Space`].
//!
//! The loop is scan, improve, scan again. A scan scores every group for a batch of fits in one
//! single-precision product, and leaves each fit a shortlist. A fit then admits the violators on its
//! list, in double precision, until none is left. It is done when a scan brings no change, so the
//! optimality conditions hold on every group.

use super::engine::{Engine, Scratch};
use super::scan::{Scored, Shortlist, scan};
use super::space::{Penalty, Space};
use crate::error::Result;
use crate::numeric::kernels::{CROSS_WIDTH, apply_with, dot, dots};
use crate::numeric::matrix::Matrix;

/// Groups whose score is this share of the threshold may pass it once others enter, so they are shortlisted.
const NEAR: f32 = 0.7;
/// The most that single precision is off, in a score between vectors of unit mean square.
const ROUNDING: f32 = 2e-6;
/// Block descent's tolerances, as shares of the threshold: while groups still enter, and at the end.
const ROUGH: f64 = 1e-3;
const FINE: f64 = 1e-8;

/// One lasso fit, which stays warm when its penalty changes.
pub(crate) struct Lasso {
    pub penalty: Penalty,
    pub converged: bool,
    pub engine: Engine,
    /// The whitened residual.
    pub residual: Vec<f64>,
    target: Vec<f64>,
    /// Groups that may not enter.
    barred: Vec<usize>,
    /// If given, the only groups that may enter, each with a further factor on its penalty.
    only: Option<Vec<(usize, f64)>>,
    /// The residual's root mean square.
    noise: f64,
    /// The residual weighed again and scaled, so that its product with a column is a score over `noise`.
    probe: Vec<f32>,
    /// The shortlisted groups that are not in the engine.
    candidates: Vec<Scored>,
    admitted: usize,
}

impl Lasso {
    /// A fit with no group in it yet.
    pub fn new(space: &Space, target: &[f64], barred: Vec<usize>, penalty: Penalty) -> Self {
        let mut lasso = Self {
            penalty,
            converged: true,
            engine: Engine::new(space, 0.0),
            residual: Vec::new(),
            target: target.to_vec(),
            barred,
            only: None,
            noise: 0.0,
            probe: vec![0.0; target.len()],
            candidates: Vec::new(),
            admitted: 0,
        };
        lasso.refresh(space, &mut Vec::new());
        lasso.engine = Engine::new(space, lasso.noise * lasso.noise);
        lasso
    }

    /// Makes an empty fit adaptive: only the groups of `first` may enter, at penalties inverse to their norms there.
    pub fn adapted_to(self, first: &Self) -> Self {
        let only: Vec<_> = first.engine.norms().into_iter().map(|(group, norm)| (group, norm.recip())).collect();
        let candidates = only.iter().map(|&(group, _)| Scored::unscored(group)).collect();
        Self { only: Some(only), candidates, ..self }
    }

    /// Replaces the target. The space must be the one that the engine was made in, or last moved to.
    pub fn retarget(&mut self, space: &Space, target: &[f64]) {
        self.target.copy_from_slice(target);
        self.engine.retarget(space, target);
        self.refresh(space, &mut Vec::new());
    }

    /// The target less the penalized groups, on every row and without weights.
    pub fn plain_residual(&self, space: &Space, out: &mut Vec<f64>) {
        let (columns, coefficients) = self.engine.coefficients();
        out.clone_from(&self.target);
        space.design.add_fitted(columns, coefficients, -1.0, out);
    }

    /// The factor on a group's penalty.
    pub fn factor(&self, space: &Space, group: usize) -> f64 {
        let further = self.only.iter().flatten().find(|(known, _)| *known == group);
        space.factors[group] * further.map_or(1.0, |&(_, factor)| factor)
    }

    /// Polls, unless the fit is so small that reading the clock would be a real share of a step.
    fn poll(&self, space: &Space) -> Result<()> {
        if (self.engine.groups().len() + 1) * self.target.len() > 8192 { space.runtime.poll() } else { Ok(()) }
    }

    /// Recomputes the residual and the probe from the coefficients.
    fn refresh(&mut self, space: &Space, buffer: &mut Vec<f64>) {
        let mut residual = std::mem::take(&mut self.residual);
        self.plain_residual(space, &mut residual);
        space.span.whiten(&mut residual);
        self.noise = (dot(&residual, &residual) / space.count).sqrt().max(1e-100);
        let (scale, mut weighed) = ((space.count * self.noise).recip(), &residual);
        if space.span.root.is_some() {
            buffer.clone_from(&residual);
            space.span.weigh(buffer);
            weighed = buffer;
        }
        apply_with(&mut self.probe, weighed, |_, value| (value * scale) as f32);
        self.residual = residual;
    }

    /// The score above which a group may be a violator.
    fn suspect_above(&self) -> f32 {
        ((self.engine.threshold() / self.noise) as f32 * (1.0 - 1e-5) - ROUNDING).max(0.0)
    }

    /// Scores the first `count` candidates against the current residual.
    fn rescore(&mut self, space: &Space, count: usize, Scratch { scores, .. }: &mut Scratch) {
        let (mut list, single) = (std::mem::take(&mut self.candidates), space.single.all());
        if space.is_scalar() && self.only.is_none() {
            scores.resize(count, 0.0);
            dots(single, |k| list[k].group as usize, &self.probe, scores);
            for (entry, score) in list.iter_mut().zip(scores) {
                entry.score = score.abs() * space.reciprocals[entry.group as usize];
            }
        } else {
            for entry in &mut list[..count] {
                let columns = space.columns(entry.group as usize);
                scores.resize(columns.len(), 0.0);
                dots(single, |k| columns.start + k, &self.probe, scores);
                entry.score = dot(scores, scores).sqrt() / self.factor(space, entry.group as usize) as f32;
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

    /// Solves on the groups in the engine, and returns those that left it to the candidates.
    fn settle(&mut self, space: &Space, tolerance: f64, scratch: &mut Scratch) -> Result<()> {
        self.converged &= self.engine.settle(space, self.penalty, tolerance, &mut self.candidates)?;
        if self.admitted > 0 {
            self.refresh(space, &mut scratch.duals);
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
                // Scores go stale as groups enter, so the first refusal calls for fresh ones.
                let (before, burst) = (self.admitted, self.engine.groups().len().max(4));
                while suspects > 0 && self.admitted < before + burst {
                    let count = self.engine.batch(space).min(suspects).min(before + burst - self.admitted);
                    let mut groups = [(0, 0.0); CROSS_WIDTH];
                    for (slot, entry) in groups.iter_mut().zip(self.candidates[suspects - count..suspects].iter().rev())
                    {
                        *slot = (entry.group as usize, self.factor(space, entry.group as usize));
                    }
                    let entered = self.engine.offer(space, &groups[..count], &self.target, self.penalty, scratch)?;
                    for _ in 0..entered {
                        suspects -= 1;
                        self.candidates.swap_remove(suspects);
                    }
                    self.admitted += entered;
                    self.poll(space)?;
                    if entered < count {
                        suspects -= 1;
                        break;
                    }
                }
                if self.admitted > before {
                    self.settle(space, 30.0 * ROUGH, scratch)?;
                    self.rescore(space, suspects, scratch);
                    suspects = self.gather_suspects(suspects);
                    self.converged &= self.admitted < limit;
                }
            }
            if self.admitted == at_last_scoring || !self.converged {
                return Ok(self.admitted > at_start);
            }
            if !space.is_scalar() {
                self.settle(space, ROUGH, scratch)?;
            }
            self.rescore(space, self.candidates.len(), scratch);
        }
    }

    /// Solves on the engine's groups and the shortlist. True if any group entered.
    fn resume(&mut self, space: &Space, tolerance: f64, scratch: &mut Scratch) -> Result<bool> {
        self.poll(space)?;
        self.settle(space, tolerance, scratch)?;
        self.rescore(space, self.candidates.len(), scratch);
        self.improve(space, scratch)
    }

    /// Takes block descent to full accuracy. Only a shortlisted group can be close enough to enter now.
    fn finish(&mut self, space: &Space, scratch: &mut Scratch) -> Result<()> {
        while !space.is_scalar() && self.converged && self.resume(space, FINE, scratch)? {}
        Ok(())
    }
}

/// Gives every fit a new shortlist from all groups. Scores below `near` times its threshold are passed over.
fn shortlist(space: &Space, fits: &mut [&mut Lasso], near: f32) -> Result<()> {
    let probes = Matrix::from_columns(space.design.rows(), fits.iter().map(|fit| &fit.probe[..]))?;
    let list = |fit: &&mut Lasso| {
        Shortlist::new(near * fit.suspect_above(), 64 + 2 * fit.engine.groups().len() + fit.barred.len())
    };
    let (lists, mut is_out) =
        (scan(space, probes.all(), fits.iter().map(list).collect())?, vec![false; space.factors.len()]);
    for (fit, mut list) in fits.iter_mut().zip(lists) {
        let out = || fit.engine.groups().iter().chain(&fit.barred);
        out().for_each(|&group| is_out[group] = true);
        list.entries.retain(|entry| !is_out[entry.group as usize]);
        out().for_each(|&group| is_out[group] = false);
        fit.candidates = list.entries;
    }
    Ok(())
}

/// Solves a fit at its current penalty on its shortlist, and if it `scans`, on one new shortlist as well.
/// True if that scan showed it to be solved on all groups.
pub(crate) fn advance(space: &Space, fit: &mut Lasso, scans: bool) -> Result<bool> {
    let mut scratch = Scratch::default();
    fit.resume(space, ROUGH, &mut scratch)?;
    let mut is_solved = fit.only.is_some();
    if scans && !is_solved && fit.converged {
        shortlist(space, &mut [&mut *fit], NEAR)?;
        is_solved = !fit.improve(space, &mut scratch)?;
    }
    fit.finish(space, &mut scratch).map(|()| is_solved)
}

/// Solves every fit at its current penalty.
pub(crate) fn solve<'a>(space: &Space, fits: impl IntoIterator<Item = &'a mut Lasso>) -> Result<()> {
    let (mut scratch, mut pending, mut done) = (Scratch::default(), Vec::new(), Vec::new());
    for fit in fits {
        fit.resume(space, ROUGH, &mut scratch)?;
        if fit.only.is_none() && fit.converged { &mut pending } else { &mut done }.push(fit);
    }
    while !pending.is_empty() {
        shortlist(space, &mut pending, NEAR)?;
        for fit in std::mem::take(&mut pending) {
            fit.poll(space)?;
            if fit.improve(space, &mut scratch)? && fit.converged { &mut pending } else { &mut done }.push(fit);
        }
    }
    done.into_iter().try_for_each(|fit| fit.finish(space, &mut scratch))
}

/// For each empty fit, the least fixed penalty at which it stays empty.
pub(crate) fn largest_penalties(space: &Space, fits: &mut [Lasso]) -> Result<Vec<f64>> {
    let mut unrestricted: Vec<&mut Lasso> = fits.iter_mut().filter(|fit| fit.only.is_none()).collect();
    shortlist(space, &mut unrestricted, 0.0)?;
    let mut scratch = Scratch::default();
    let largest = |fit: &mut Lasso| {
        fit.rescore(space, fit.candidates.len(), &mut scratch);
        let Some(best) = fit.candidates.iter().min_by_key(|entry| entry.key()) else { return 0.0 };
        let (group, residual) = (best.group as usize, space.span.weighed(&fit.residual));
        let square: f64 = space.columns(group).map(|column| dot(space.design.x.col(column), &residual).powi(2)).sum();
        square.sqrt() / space.count / fit.factor(space, group)
    };
    Ok(fits.iter_mut().map(largest).collect())
}
