//! Nodewise fits: what is left of each of a term's columns after a lasso on the columns of all other terms.

use super::published_nodes::{Folds, adaptive};
use super::recipe::Recipe;
use crate::design::terms::Design;
use crate::error::Result;
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernels::{dot, gemm, sum_of};
use crate::numeric::matrix::{Block, BlockMut, Matrix};
use crate::runtime::Runtime;
use crate::solver::lasso::{Lasso, solve};
use crate::solver::space::{Growth, Penalty, Space, column_spreads, term_spreads};
use crate::solver::span::Span;
use crate::table::Status;

/// How the nodewise penalty is set.
#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    /// The square-root lasso, at a level that a few unrelated columns pass by chance.
    Bulk,
    /// The same at a level that ten times as many pass, for a few fits that must leak less.
    Careful,
    Fixed(f64),
    /// A 64th of the cross-validated penalty, given each row's fold.
    CrossValidated(&'a [usize]),
    /// The adaptive group lasso of each column, by BIC.
    Adaptive,
    /// No fit: the design times a known precision matrix.
    Known(&'a Matrix),
}

impl<'a> Rule<'a> {
    pub fn of(recipe: &'a Recipe, design: &Design, folds: &'a [usize]) -> Self {
        match (&recipe.precision, recipe.node_penalty) {
            (Some(precision), _) => Self::Known(precision),
            (_, Some(penalty)) => Self::Fixed(penalty),
            _ if !recipe.paper => Self::Bulk,
            _ if design.is_scalar() => Self::CrossValidated(folds),
            _ => Self::Adaptive,
        }
    }
}

/// Columns to be explained, one at a time, by the design's terms, but for the barred ones.
pub(crate) struct Node<'a> {
    pub target: Block<'a>,
    pub barred: &'a [usize],
}

/// The whitened residuals of nodes, side by side, and how each fit ended.
pub(crate) struct Residuals {
    pub matrix: Matrix,
    pub ends: Vec<End>,
}

#[derive(Clone)]
pub(crate) struct End {
    pub status: Status,
    /// The lasso's threshold.
    pub penalty: f64,
    /// The terms that explain the node, closest first.
    pub neighbours: Vec<u32>,
}

/// The nodewise problem under given row weights.
pub(crate) struct Nodewise<'a> {
    design: &'a Design,
    span: Span,
    /// Each design column's weighted root mean square.
    spreads: Vec<f64>,
    /// Kish's effective sample size, which sets how large chance correlations are.
    effective_rows: f64,
    runtime: &'a Runtime,
}

impl<'a> Nodewise<'a> {
    pub fn new(design: &'a Design, root: Option<&[f64]>, runtime: &'a Runtime) -> Result<Self> {
        let span = root.map_or(Ok(Span::default()), |root| Span::intercept(design, Some(root.to_vec()), runtime))?;
        let kish = |root: &[f64]| dot(root, root).powi(2) / sum_of(root, |root| root.powi(4));
        let effective_rows = root.map_or(design.rows() as f64, kish);
        Ok(Self { design, span, effective_rows, spreads: column_spreads(design, root, runtime)?, runtime })
    }

    /// Each of `terms` on all other terms.
    pub fn of_terms(&self, terms: &[usize], rule: Rule) -> Result<Residuals> {
        let nodes = terms.chunks(1).map(|term| Node { target: self.design.block(term[0]), barred: term });
        self.residuals(&nodes.collect::<Vec<_>>(), rule)
    }

    pub fn residuals(&self, nodes: &[Node], rule: Rule) -> Result<Residuals> {
        let (design, rows) = (self.design, self.design.rows());
        let mut matrix = Matrix::zeros(rows, nodes.iter().map(|node| node.target.cols).sum())?;
        if nodes.is_empty() {
            return Ok(Residuals { matrix, ends: Vec::new() });
        }
        // Only the published additive model penalizes whole terms here.
        let mut factors = self.spreads.clone();
        if let Rule::Adaptive = rule {
            factors = term_spreads(design, self.span.root.as_deref(), self.runtime)?;
            Growth::Root.apply(design, &mut factors);
        }
        let space = Space::new(design, &self.span, rows as f64, &factors, self.runtime)?;
        let folds =
            if let Rule::CrossValidated(groups) = rule { Folds::new(&space, groups)? } else { Folds::default() };

        let batches = nodes.chunks(self.batch(nodes.len(), matrix.cols(), rule));
        let blocks =
            matrix.all_mut().chunks(batches.clone().map(|nodes| nodes.iter().map(|node| node.target.cols).sum()));
        let ends = self.runtime.map(batches.zip(blocks), |(nodes, out)| {
            let fits = match rule {
                Rule::Known(precision) => return self.known(nodes, precision, out),
                Rule::Bulk | Rule::Careful => solved(&space, nodes, std::iter::repeat(self.chance_penalty(rule)))?,
                Rule::Fixed(penalty) => {
                    let columns = nodes.iter().flat_map(|node| design.columns_of(node.barred));
                    solved(&space, nodes, columns.map(|column| Penalty::Fixed(penalty * self.spreads[column])))?
                }
                Rule::CrossValidated(_) => folds.cross_validated(&space, &factors, |space| empty(space, nodes))?,
                Rule::Adaptive => adaptive(&space, || empty(&space, nodes))?,
            };
            out.columns().zip(&fits).for_each(|(to, fit)| to.copy_from_slice(&fit.residual));
            let mut rest = &fits[..];
            Ok(nodes
                .iter()
                .filter_map(|node| rest.split_off(..node.target.cols))
                .map(|own| End::new(&space, own))
                .collect())
        })?;
        Ok(Residuals { matrix, ends: ends.into_iter().flatten().collect() })
    }

    /// The level that a few unrelated columns pass by chance: 5 at 100 rows, growing with the rows up to 10. They add
    /// variance and remove no bias, and with fewer rows each costs more, so there their number falls as the square.
    fn chance_penalty(&self, rule: Rule) -> Penalty {
        let hundreds = (self.effective_rows / 100.0).clamp(0.5, 2.0);
        let chance = hundreds.min(hundreds * hundreds) * if let Rule::Careful = rule { 50.0 } else { 5.0 };
        Penalty::Scaled(
            normal_quantile((chance / (2.0 * self.design.x.cols() as f64)).min(0.4)) / self.effective_rows.sqrt(),
        )
    }

    /// Nodes to a task: enough to share the cost of reading the design, and few enough for all threads and for memory.
    fn batch(&self, nodes: usize, columns: usize, rule: Rule) -> usize {
        let (rows, width) = (self.design.rows(), columns.div_ceil(nodes));
        let most = match rule {
            Rule::Bulk | Rule::Careful | Rule::Known(_) => 256,
            // At a small penalty each fit keeps a square matrix as large as the rank.
            _ => ((1 << 22) / rows.min(self.design.x.cols()).pow(2)).min(64),
        };
        // A small design costs little to read again; a large one is shared out by its columns instead.
        let shared = if self.design.x.cols() * rows > 1 << 24 {
            nodes
        } else {
            nodes.div_ceil(if rows * columns > 1 << 16 { 8 } else { 4 })
        };
        (most.min((1 << 20) / rows) / width).min(shared).max(1)
    }

    fn known(&self, nodes: &[Node], precision: &Matrix, mut out: BlockMut) -> Result<Vec<End>> {
        let own = Matrix::from_columns(precision.rows(), nodes.iter().map(|node| precision.col(node.barred[0])))?;
        gemm(1.0, self.design.x.all(), own.all(), 0.0, out.reborrow());
        out.columns().for_each(|column| self.span.whiten(column));
        Ok(vec![End { status: Status::Ok, penalty: 0.0, neighbours: Vec::new() }; nodes.len()])
    }
}

impl End {
    /// From the fits of a node's columns.
    fn new(space: &Space, fits: &[Lasso]) -> Self {
        // Any column is a combination of as many others as there are rows; that is no dependence. Nor is a
        // match between two terms' higher functions, which a row that is extreme in both brings about.
        let (first, mut neighbours) = (&fits[0].engine, Vec::with_capacity(fits[0].engine.size()));
        let status = match fits.iter().all(|fit| fit.converged) {
            _ if first.is_exact() && 2 * first.size() < space.design.rows() => Status::NotIdentifiable,
            true => Status::Ok,
            false => Status::NotConverged,
        };
        // A smooth term has several fits, and the closest few of each stand for its neighbours.
        for (group, _) in
            fits.iter().flat_map(|fit| fit.engine.norms().into_iter().take(if fits.len() > 1 { 3 } else { usize::MAX }))
        {
            let term = space.design.term_of(space.columns(group).start) as u32;
            if space.design.is_scalar() || !neighbours.contains(&term) {
                neighbours.push(term);
            }
        }
        Self { status, penalty: first.threshold(), neighbours }
    }
}

/// An empty fit for each column of each node.
fn empty(space: &Space, nodes: &[Node]) -> Vec<Lasso> {
    let mut fits = Vec::with_capacity(nodes.len());
    for node in nodes {
        let barred = || if space.is_scalar() { space.design.columns_of(node.barred) } else { node.barred.to_vec() };
        fits.extend(node.target.columns().map(|column| Lasso::new(space, column, barred(), Penalty::Fixed(0.0))));
    }
    fits
}

fn solved(space: &Space, nodes: &[Node], penalties: impl Iterator<Item = Penalty>) -> Result<Vec<Lasso>> {
    let mut fits = empty(space, nodes);
    fits.iter_mut().zip(penalties).for_each(|(fit, penalty)| fit.penalty = penalty);
    solve(space, &mut fits).map(|()| fits)
}
