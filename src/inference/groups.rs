//! The test that a group of terms has no effect, given all other terms.
//!
//! In a full fit it is the group's F test. Otherwise it is the best of three tests, times three: of
//! the group's first principal component, which finds correlated columns that share an effect; of its
//! leading components together; and of its best single term. The components get nodewise fits on the
//! terms outside the group only, so correlation within it costs nothing, and it may be larger than n.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::factors::outside;
use super::leak::Leaks;
use super::nodewise::{Node, Nodewise, Residuals, Rule};
use super::one_step::Inference;
use super::wald::Test;
use crate::error::Result;
use crate::numeric::factor::orthonormalize;
use crate::numeric::kernels::dot;
use crate::numeric::matrix::{Block, Matrix, product};
use crate::solver::span::Span;
use crate::solver::unpenalized::Problem;
use crate::table::Status;

const MOST_COMPONENTS: usize = 24;

pub(crate) struct GroupTester<'a> {
    problem: Problem<'a>,
    inference: &'a Inference,
    nodewise: Nodewise<'a>,
}

impl<'a> GroupTester<'a> {
    pub fn new(problem: Problem<'a>, inference: &'a Inference) -> Result<Self> {
        let nodewise = Nodewise::new(problem.design, inference.initial.fit.span.root.as_deref(), problem.runtime)?;
        Ok(Self { problem, inference, nodewise })
    }

    /// The joint test of ascending `terms` and the group's p-value. `None` if other terms explain the group exactly.
    pub fn test(&self, terms: &[usize]) -> Result<Option<(Test, f64)>> {
        let (Problem { design, runtime, .. }, inference) = (self.problem, self.inference);
        let columns = design.columns_of(terms);
        let are_usable = terms.iter().all(|&term| inference.is_usable(term));
        if let ([term], true) = (terms, are_usable) {
            return Ok(inference.findings[*term].map(|finding| (finding.test, finding.p_value)));
        }
        if are_usable && inference.initial.is_full {
            let estimates: Vec<f64> = columns.iter().map(|&column| inference.estimates[column]).collect();
            let directions = inference.directions(design, terms, runtime)?;
            let test = |spread| inference.noise.test(directions.all(), &spread, &estimates);
            return Ok(inference.noise.spread(directions.all(), runtime)?.map(test).map(|test| (test, test.p_value())));
        }
        let (fit, own) = (&inference.initial.fit, design.gather(&columns)?);
        let Residuals { matrix: mut directions, ends } = match inference.initial.is_full {
            true => Residuals { matrix: self.weighed(own), ends: Vec::new() },
            false => self.residual_components(own.all(), terms)?,
        };

        // What the fit would leave without the group, against what the other strong terms leave of its directions.
        let (mut residual, coefficients) = (fit.working.clone(), &inference.initial.coefficients);
        design.add_fitted(&columns, &columns.iter().map(|&k| coefficients[k]).collect::<Vec<_>>(), 1.0, &mut residual);
        let factors = Arc::new(outside(design, fit, &columns, &mut residual)?);
        let others = fit.span.columns.iter().copied().filter(|column| columns.binary_search(column).is_err());
        let others = Span::new(design, fit.span.root.clone(), others.collect(), factors, runtime)?;
        for direction in directions.all_mut().columns() {
            let before = dot(direction, direction);
            others.project_out(direction);
            if dot(direction, direction) < 1e-12 * before {
                direction.fill(0.0);
            }
        }
        let transform = orthonormalize(&mut directions, runtime)?.transform;
        let kept: Vec<&[f64]> =
            (0..directions.cols()).filter(|&k| transform[(k, k)] != 0.0).map(|k| directions.col(k)).collect();
        if kept.is_empty() {
            return Ok(None);
        }
        let directions = Matrix::from_columns(design.rows(), kept.into_iter())?;
        fit.span.weigh(&mut residual);
        let estimates: Vec<f64> = directions.columns().map(|direction| dot(direction, &residual)).collect();
        let left = fit.residual();
        let leaks = Leaks::new(design, &fit.span, &left, &ends, runtime)?;
        let leading = |count: usize| {
            // The closest few neighbours of each component are enough to find the worst.
            let near: Vec<u32> =
                ends.iter().take(count).flat_map(|end| end.neighbours.iter().take(8)).copied().collect();
            let directions = directions.all().cols(0..count);
            Ok(inference.noise.spread(directions, runtime)?.map(|spread| {
                let inflation = leaks.joint_inflation(&near, directions, &spread);
                inference.noise.test(directions, &spread.inflated(inflation), &estimates[..count])
            }))
        };
        let (Some(first), Some(joint)) = (leading(1)?, leading(directions.cols())?) else { return Ok(None) };
        if inference.initial.is_full || columns.len() == 1 {
            return Ok(Some((joint, joint.p_value())));
        }
        let singles =
            terms.iter().filter(|&&term| inference.is_usable(term)).filter_map(|&term| inference.findings[term]);
        let best_single = singles.map(|finding| finding.p_value * terms.len() as f64).fold(1.0, f64::min);
        Ok(Some((joint, (3.0 * best_single.min(first.p_value()).min(joint.p_value())).min(1.0))))
    }

    fn weighed(&self, mut columns: Matrix) -> Matrix {
        columns.all_mut().columns().for_each(|column| self.inference.initial.fit.span.weigh(column));
        columns
    }

    /// The nodewise residuals of the group's leading principal components, which come from subspace iteration.
    fn residual_components(&self, group: Block, terms: &[usize]) -> Result<Residuals> {
        let count = (group.rows / 8).clamp(1, MOST_COMPONENTS).min(group.cols);
        let (mut components, mut generator) = (Matrix::zeros(group.rows, count)?, ChaCha8Rng::seed_from_u64(0));
        components.all_mut().columns().flatten().for_each(|value| *value = generator.random_range(-1.0..1.0));
        for _ in 0..12 {
            components = product(group, product(group.t(), components.all())?.all())?;
            orthonormalize(&mut components, self.problem.runtime)?;
        }
        let columns = components.columns().filter(|component| dot(component, component) > 0.5);
        let nodes: Vec<Node> = columns.map(|column| Node { target: Block::vector(column), barred: terms }).collect();
        let mut residuals = self.nodewise.residuals(&nodes, Rule::Careful)?;
        for (column, _) in
            residuals.matrix.all_mut().columns().zip(&residuals.ends).filter(|(_, end)| end.status != Status::Ok)
        {
            column.fill(0.0);
        }
        Ok(residuals)
    }
}
