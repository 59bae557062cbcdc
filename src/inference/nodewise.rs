//! Nodewise fits: what is left of a term after a lasso on all the others (van de Geer et al., 2014).

use super::recipe::Recipe;
use crate::design::terms::Design;
use crate::error::Result;
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernels::{dot, gemm, sum_of};
use crate::numeric::matrix::{Block, BlockMut, Matrix};
use crate::runtime::Runtime;
use crate::solver::lasso::{Lasso, largest_penalties, solve};
use crate::solver::loss::Loss;
use crate::solver::space::{Growth, Penalty, Space, spreads};
use crate::solver::span::Span;
use crate::solver::tuning::{Fold, Grid, Search, bic};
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

/// Columns to be explained by the design's terms, but for the barred ones.
pub(crate) struct Node<'a> {
    pub target: Block<'a>,
    pub barred: Vec<usize>,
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
    /// The design columns that explain the node, closest first, if it is one column.
    pub neighbours: Vec<u32>,
}

/// The nodewise problem under given row weights.
pub(crate) struct Nodewise<'a> {
    design: &'a Design,
    span: Span,
    /// Each term's weighted root mean square.
    spreads: Vec<f64>,
    /// Kish's effective sample size, which sets how large chance correlations are.
    effective_rows: f64,
    runtime: &'a Runtime,
}

impl<'a> Nodewise<'a> {
    pub fn new(design: &'a Design, root: Option<&[f64]>, runtime: &'a Runtime) -> Result<Self> {
        let span =
            root.map_or(Ok(Span::default()), |root| Span::new(design, Some(root.to_vec()), Vec::new(), runtime))?;
        let effective_rows =
            root.map_or(design.rows() as f64, |root| dot(root, root).powi(2) / sum_of(root, |root| root.powi(4)));
        Ok(Self { design, span, effective_rows, spreads: spreads(design, root, runtime)?, runtime })
    }

    /// Each of `terms` on all other terms.
    pub fn of_terms(&self, terms: &[usize], rule: Rule) -> Result<Residuals> {
        let nodes = terms.iter().map(|&term| Node { target: self.design.block(term), barred: vec![term] });
        self.residuals(&nodes.collect::<Vec<_>>(), rule)
    }

    pub fn residuals(&self, nodes: &[Node], rule: Rule) -> Result<Residuals> {
        let (design, rows) = (self.design, self.design.rows());
        let mut matrix = Matrix::zeros(rows, nodes.iter().map(|node| node.target.cols).sum())?;
        if nodes.is_empty() {
            return Ok(Residuals { matrix, ends: Vec::new() });
        }
        // A twentieth as many columns as there are rows pass by chance. They add variance and remove no bias,
        // so their number stops growing at 200 rows.
        let chance = self.effective_rows.min(200.0) * if let Rule::Careful = rule { 0.5 } else { 0.05 };
        let level = normal_quantile((chance / (2.0 * design.x.cols() as f64)).min(0.4));
        let growth = if let Rule::Bulk | Rule::Careful = rule { Growth::Quantile(level) } else { Growth::Root };
        let space = Space::new(design, &self.span, rows as f64, (self.spreads.clone(), growth), self.runtime)?;
        let weights: Option<Vec<f64>> =
            self.span.root.as_ref().map(|root| root.iter().map(|root| root * root).collect());
        let folds =
            if let Rule::CrossValidated(groups) = rule { Fold::all(groups, weights.as_deref()) } else { Vec::new() };
        let fold_span = |fold: &Fold| {
            Span::new(
                design,
                Some(fold.training.iter().map(|weight| weight.sqrt()).collect()),
                Vec::new(),
                self.runtime,
            )
        };
        let fold_spans = folds.iter().map(fold_span).collect::<Result<Vec<_>>>()?;

        let batches = nodes.chunks(self.batch(nodes.len(), matrix.cols(), rule));
        let blocks =
            matrix.all_mut().chunks(batches.clone().map(|nodes| nodes.iter().map(|node| node.target.cols).sum()));
        let ends = self.runtime.map(batches.zip(blocks), |(nodes, out)| {
            let fits = match rule {
                Rule::Known(precision) => return self.known(nodes, precision, out),
                Rule::Bulk | Rule::Careful => {
                    solved(&space, nodes, |_| Penalty::Scaled(level / self.effective_rows.sqrt()))?
                }
                Rule::Fixed(penalty) => {
                    solved(&space, nodes, |node| Penalty::Fixed(penalty * self.spreads[node.barred[0]]))?
                }
                Rule::CrossValidated(_) => self.cross_validated(&space, nodes, &folds, &fold_spans)?,
                Rule::Adaptive => adaptive(&space, nodes)?,
            };
            let residuals = fits.iter().flat_map(|fit| fit.residual().columns());
            out.columns().zip(residuals).for_each(|(to, from)| to.copy_from_slice(from));
            // A node has one fit, or one for each column.
            let (mut fits, by_column) = (fits.iter(), matches!(rule, Rule::Adaptive));
            let end = |node: &Node| {
                let own: Vec<&Lasso> = fits.by_ref().take(if by_column { node.target.cols } else { 1 }).collect();
                let status = match own[0] {
                    // Any column is a combination of as many others as there are rows; that is no dependence.
                    fit if fit.is_exact() && 2 * fit.size() < rows => Status::NotIdentifiable,
                    _ if own.iter().all(|fit| fit.converged) => Status::Ok,
                    _ => Status::NotConverged,
                };
                let (columns, coefficients) = own[0].coefficients(0);
                let mut used: Vec<_> = columns
                    .iter()
                    .zip(coefficients)
                    .filter(|(_, value)| **value != 0.0 && node.target.cols == 1)
                    .collect();
                used.sort_unstable_by_key(|(_, value)| !value.abs().to_bits());
                End {
                    status,
                    penalty: own[0].threshold(),
                    neighbours: used.iter().map(|&(&column, _)| column as u32).collect(),
                }
            };
            Ok(nodes.iter().map(end).collect())
        })?;
        Ok(Residuals { matrix, ends: ends.into_iter().flatten().collect() })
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
        let shared = if self.design.x.cols() * rows > 1 << 24 { nodes } else { nodes.div_ceil(8) };
        (most.min((1 << 20) / rows) / width).min(shared).max(1)
    }

    fn known(&self, nodes: &[Node], precision: &Matrix, mut out: BlockMut) -> Result<Vec<End>> {
        let own = Matrix::from_columns(precision.rows(), nodes.iter().map(|node| precision.col(node.barred[0])))?;
        gemm(1.0, self.design.x.all(), own.all(), 0.0, out.reborrow());
        out.columns().for_each(|column| self.span.whiten(column));
        Ok(vec![End { status: Status::Ok, penalty: 0.0, neighbours: Vec::new() }; nodes.len()])
    }

    fn cross_validated(&self, space: &Space, nodes: &[Node], folds: &[Fold], spans: &[Span]) -> Result<Vec<Lasso>> {
        let mut whole = empty(space, nodes)?;
        let largest = largest_penalties(space, &mut whole)?;
        let mut searches: Vec<Search> = largest.iter().map(|&largest| Search::new(largest, Grid::COARSE)).collect();
        let total: f64 = folds[0].training.iter().chain(&folds[0].held_out).sum();
        let mut parts = Vec::new();
        for (fold, span) in folds.iter().zip(spans) {
            let count = space.count * fold.training.iter().sum::<f64>() / total;
            let part = Space::new(self.design, span, count, (self.spreads.clone(), Growth::Root), self.runtime)?;
            parts.push((empty(&part, nodes)?, part, fold));
        }
        while searches.iter().any(|search| search.next.is_some()) {
            let mut errors = vec![0.0; nodes.len()];
            for (fits, part, fold) in &mut parts {
                solve_at(part, fits, searches.iter().map(|search| search.next))?;
                let weight: f64 = fold.training.iter().sum();
                for ((fit, error), _) in fits.iter().zip(&mut errors).zip(&searches).filter(|(_, s)| s.next.is_some()) {
                    let residual = fit.plain_residual(part, 0);
                    let mean = dot(&residual, &fold.training) / weight;
                    *error += residual.iter().zip(&fold.held_out).map(|(r, w)| w * (r - mean).powi(2)).sum::<f64>();
                }
            }
            searches.iter_mut().zip(errors).for_each(|(search, error)| search.record(error));
        }
        drop(parts);
        // Halving the penalty keeps each solution close to the last.
        for halvings in 1..=6 {
            solve_at(space, &mut whole, searches.iter().map(|search| Some(search.best / f64::from(1 << halvings))))?;
        }
        Ok(whole)
    }
}

fn empty(space: &Space, nodes: &[Node]) -> Result<Vec<Lasso>> {
    nodes.iter().map(|node| Lasso::new(space, node.target, node.barred.clone(), Penalty::Fixed(0.0))).collect()
}

fn solved(space: &Space, nodes: &[Node], penalty: impl Fn(&Node) -> Penalty) -> Result<Vec<Lasso>> {
    let mut fits = empty(space, nodes)?;
    fits.iter_mut().zip(nodes).for_each(|(fit, node)| fit.penalty = penalty(node));
    solve(space, &mut fits).map(|()| fits)
}

/// Solves the fits that are given a penalty.
fn solve_at(space: &Space, fits: &mut [Lasso], penalties: impl Iterator<Item = Option<f64>>) -> Result<()> {
    let given = fits.iter_mut().zip(penalties).filter_map(|(fit, penalty)| {
        fit.penalty = Penalty::Fixed(penalty?);
        Some(fit)
    });
    solve(space, given)
}

/// One fit for each column of each node.
fn adaptive(space: &Space, nodes: &[Node]) -> Result<Vec<Lasso>> {
    let best = |mut fits: Vec<Lasso>| {
        let largest = largest_penalties(space, &mut fits)?;
        let mut searches: Vec<Search> = largest.iter().map(|&largest| Search::new(largest, Grid::COARSE)).collect();
        while searches.iter().any(|search| search.next.is_some()) {
            solve_at(space, &mut fits, searches.iter().map(|search| search.next))?;
            for (search, fit) in searches.iter_mut().zip(&fits) {
                let residual = fit.residual().col(0);
                search.record(bic(Loss::Squared, dot(residual, residual), fit.size(), residual.len()));
            }
        }
        solve_at(space, &mut fits, searches.iter().map(|search| Some(search.best))).map(|()| fits)
    };
    let mut columns = Vec::new();
    for node in nodes {
        columns.extend(
            node.target.columns().map(|column| Node { target: Block::vector(column), barred: node.barred.clone() }),
        );
    }
    let first = best(empty(space, &columns)?)?;
    best(empty(space, &columns)?.into_iter().zip(&first).map(|(fit, first)| fit.adapted_to(first)).collect())
}
