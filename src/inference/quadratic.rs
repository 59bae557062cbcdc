//! Quadratic functionals `b' C b` of chosen terms: the squared norm and the explained variance.
//!
//! The published estimate is first order, `b'Cb + 2 b'C W' residual`, and fails when the signal is weak.
//! The default takes `b'Cb - tr CV` on the strong set and adds an unbiased [`Remainder`] for the rest.

use super::one_step::Inference;
use super::remainder::{Part, Remainder, inner};
use super::size::Size;
use super::strong_set::bar;
use crate::error::Result;
use crate::numeric::factor::{gram, multiply};
use crate::numeric::kernels::{add_scaled, apply, dot, dots, sum_of};
use crate::numeric::matrix::{Matrix, product};
use crate::solver::loss::Loss;
use crate::solver::span::Span;
use crate::solver::unpenalized::Problem;

/// The relative error of the norm's remainder if the residual is all signal and the columns are well correlated.
const ALIGNMENT: f64 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Functional {
    /// The sum of the squared coefficients, in the units of the caller's columns.
    Norm,
    /// The variance over rows of the terms' part in the predictor.
    Explained,
}

pub(crate) struct Quadratic<'a> {
    pub problem: Problem<'a>,
    pub inference: &'a Inference,
    pub functional: Functional,
}

pub(crate) struct Sizes {
    pub whole: Size,
    /// The variance of the predictor that the strong set leaves out.
    pub omitted: Size,
}

impl Quadratic<'_> {
    /// A column's values about their weighted mean, weighed, over the root of the rows.
    fn centred(&self, values: &mut [f64]) {
        let rows = values.len() as f64;
        let mean =
            self.problem.weights.map_or_else(|| sum_of(values, |value| value), |weights| dot(values, weights)) / rows;
        apply(values, |value| (value - mean) / rows.sqrt());
        values
            .iter_mut()
            .zip(self.problem.weights.unwrap_or_default())
            .for_each(|(value, weight)| *value *= weight.sqrt());
    }

    /// The variance of any vector over the rows.
    pub fn variance_of(&self, values: &[f64]) -> f64 {
        let mut values = values.to_vec();
        self.centred(&mut values);
        dot(&values, &values)
    }

    /// A root `F` of the explained variance's `C = F'F` on these design columns.
    fn root(&self, columns: &[usize]) -> Result<Matrix> {
        let mut root = self.problem.design.gather(columns)?;
        root.all_mut().columns().for_each(|column| self.centred(column));
        Ok(root)
    }

    /// The diagonal of the norm's `C` on these design columns, which are linear terms.
    fn weights(&self, terms: &[usize]) -> Vec<f64> {
        let spreads = terms.iter().map(|&term| self.problem.design.terms[term].scale.spread);
        spreads.map(|spread| (self.problem.unit / spread).powi(2)).collect()
    }

    /// `C b` on all of `terms`, for `b` given on every design column; and the variance that sampling the rows adds to `b'Cb`.
    fn gradient(&self, terms: &[usize], b: &[f64]) -> (Vec<f64>, f64) {
        let design = self.problem.design;
        let (columns, mut gradient) = (design.columns_of(terms), vec![0.0; b.len()]);
        if self.functional == Functional::Norm {
            columns.iter().zip(self.weights(terms)).for_each(|(&column, weight)| gradient[column] = weight * b[column]);
            return (gradient, 0.0);
        }
        let (rows, mut fitted) = (design.rows() as f64, vec![0.0; design.rows()]);
        design.add_fitted(&columns, &columns.iter().map(|&column| b[column]).collect::<Vec<_>>(), 1.0, &mut fitted);
        self.centred(&mut fitted);
        let mean_square = dot(&fitted, &fitted) / rows;
        let sampling = sum_of(&fitted, |value| (value * value - mean_square).powi(2));
        fitted
            .iter_mut()
            .zip(self.problem.weights.unwrap_or_default())
            .for_each(|(value, weight)| *value *= weight.sqrt());
        let mut products = vec![0.0; columns.len()];
        dots(design.x.all(), |k| columns[k], &fitted, &mut products);
        columns.iter().zip(products).for_each(|(&column, product)| gradient[column] = product / rows.sqrt());
        (gradient, sampling)
    }

    /// The published estimate and its variance.
    pub fn first_order(&self, terms: &[usize]) -> (f64, f64) {
        let initial = &self.inference.initial.coefficients;
        let (gradient, sampling) = self.gradient(terms, initial);
        let (corrected, direction) = self.inference.combination(self.problem.design, &gradient);
        let variance = 4.0 * self.inference.noise.single(&direction, &mut Vec::new()).0;
        (2.0 * corrected - dot(&gradient, initial), variance + sampling)
    }

    /// The default estimate. For the explained variance of all terms, no nodewise direction is needed.
    pub fn unbiased(&self, terms: &[usize]) -> Result<Sizes> {
        let (Problem { design, runtime, loss, .. }, Inference { initial, noise, .. }) = (self.problem, self.inference);
        let fit = &initial.reference;
        let is_all = self.functional == Functional::Explained && terms.len() == design.terms.len();
        let (strong, rest): (Vec<usize>, Vec<usize>) =
            terms.iter().partition(|term| fit.terms.binary_search(term).is_ok());
        let (columns, mut b) = (design.columns_of(&strong), fit.scatter(vec![0.0; design.x.cols()]));
        let factors = &fit.span.factors.loadings;
        let dual = (is_all || factors.cols() > 0).then(|| fit.span.dual(runtime)).transpose()?;
        let mut directions: Vec<&[f64]> = Vec::new();
        if !is_all {
            columns.iter().for_each(|&column| b[column] = self.inference.estimates[column]);
            directions.extend(strong.iter().flat_map(|&term| self.inference.direction(design, term).columns()));
        }
        let first_dual = if is_all { 1 } else { fit.span.factor_places().start };
        directions.extend(dual.iter().flat_map(|dual| dual.columns().skip(first_dual)));

        // The strong block, and its products with the rest, which are linear in the residual.
        let (mut gradient, mut sampling) = self.gradient(terms, &b);
        let (plug_in, mut direction) = (dot(&gradient, &b), vec![0.0; design.rows()]);
        for (&column, own) in columns.iter().zip(&directions) {
            add_scaled(&mut direction, 2.0 * std::mem::take(&mut gradient[column]), own);
        }
        let mut cross = 0.0;
        if is_all {
            for (loadings, own) in factors.columns().zip(&directions[columns.len()..]) {
                add_scaled(&mut direction, 2.0 * dot(&gradient, loadings), own);
            }
        } else {
            let (estimate, across) = self.inference.combination(design, &gradient);
            cross = 2.0 * (estimate - dot(&gradient, &b));
            add_scaled(&mut direction, 2.0, &across);
        }
        let (linear, df) = noise.single(&direction, &mut Vec::new());
        let covariance = gram(noise.score_matrix(&directions, runtime)?.all(), runtime)?;
        let metric = self.metric(terms, &strong)?;
        let sides = (product(metric.all(), covariance.all())?, product(covariance.all(), metric.all())?);
        let (bias, floor) = (inner(&metric, &covariance), 2.0 * inner(&sides.0, &sides.1));
        let df = if plug_in > 0.0 && df.is_finite() { df } else { noise.df };
        let strong = plug_in - bias + cross;

        let needs_omitted = loss != Loss::Squared && !self.inference.initial.is_full;
        let remainder = match !rest.is_empty() || needs_omitted {
            true => Remainder::new(design, fit, &noise.kind, noise.kind.inflation(design, fit), runtime)?,
            false => None,
        };
        let (mut part, mut omitted) = (Part::default(), Part::default());
        let mut alignment = 0.0;
        if let Some(remainder) = remainder {
            if is_all || needs_omitted {
                omitted = remainder.of_all(self.outside_variance()?)?;
            }
            if !rest.is_empty() {
                part = if is_all {
                    omitted
                } else {
                    self.rest(&remainder, &rest, (columns.len()..metric.cols()).map(|k| metric[(k, k)]).sum())?
                };
            }
            // The remainder takes small coefficients to be unrelated. On correlated columns they may add up or cancel.
            if self.functional == Functional::Norm {
                alignment = ALIGNMENT * remainder.correlation() * part.dense.powi(2) * part.estimate.max(0.0);
            }
        }
        let (weak, total) = (part.estimate.max(1e-9 * part.floor.sqrt()), strong.max(0.0) + part.estimate.max(0.0));
        if self.functional == Functional::Explained {
            sampling += 2.0 * (total * total - strong.max(0.0).powi(2)) / design.rows() as f64;
        }
        // Choosing the strong set does no harm to the whole explained variance, whose two parts have a fixed sum.
        let picking =
            if is_all || self.inference.initial.is_full { 0.0 } else { self.picking(&columns, &b, bias, part.dense) };
        let slope = (linear + sampling + part.slope * weak) / (plug_in + weak).max(f64::MIN_POSITIVE);
        Ok(Sizes {
            whole: Size {
                unbiased: strong + part.estimate,
                floor: floor + part.floor + picking * picking + alignment * alignment,
                slope,
                df,
            },
            omitted: Size { unbiased: omitted.estimate, floor: omitted.floor, slope: omitted.slope, df: noise.df },
        })
    }

    /// The `C` of `terms` on the strong block: the columns of the `strong` ones among them, and then the factors.
    fn metric(&self, terms: &[usize], strong: &[usize]) -> Result<Matrix> {
        let (columns, factors) = (self.problem.design.columns_of(strong), &self.inference.initial.fit.span.factors);
        let size = columns.len() + factors.count();
        let mut metric = Matrix::zeros(size, size)?;
        match self.functional {
            Functional::Norm => {
                self.weights(strong).into_iter().enumerate().for_each(|(k, weight)| metric[(k, k)] = weight)
            }
            Functional::Explained => {
                let own = gram(self.root(&columns)?.all(), self.problem.runtime)?;
                metric
                    .all_mut()
                    .columns()
                    .zip(own.columns())
                    .for_each(|(to, from)| to[..from.len()].copy_from_slice(from));
            }
        }
        for (place, loadings) in (columns.len()..).zip(factors.loadings.columns()) {
            let image = self.gradient(terms, loadings).0;
            let with_factors = factors.loadings.columns().map(|other| dot(other, &image));
            for (other, value) in columns.iter().map(|&column| image[column]).chain(with_factors).enumerate() {
                (metric[(other, place)], metric[(place, other)]) = (value, value);
            }
        }
        Ok(metric)
    }

    /// The error that choosing the strong set may add, given its `columns`, their estimates `b`, the noise in their
    /// functional, and the share of the residual that is signal.
    fn picking(&self, columns: &[usize], b: &[f64], noise: f64, dense: f64) -> f64 {
        let (design, bar) = (self.problem.design, bar(self.problem.design.terms.len(), 1));
        // A strong term whose own test falls short of the bar may only stand in for many small effects.
        let is_doubtful = |term: &usize| {
            self.inference.findings[*term].is_some_and(|found| found.test.f * found.test.numerator < bar)
        };
        let mut doubtful: Vec<usize> =
            columns.iter().map(|&column| design.term_of(column)).filter(is_doubtful).collect();
        doubtful.dedup();
        // And picking the largest of a dense signal takes more out of the remainder than the strong block puts back.
        dot(&self.gradient(&doubtful, b).0, b).max(1.5 * noise * bar * dense * dense)
    }

    /// The summed variance that the strong set leaves of all other columns.
    fn outside_variance(&self) -> Result<f64> {
        let (Problem { design, runtime, .. }, fit) = (self.problem, &self.inference.initial.reference);
        let span = Span::new(
            design,
            self.problem.root_weights(),
            fit.span.columns.clone(),
            fit.span.factors.clone(),
            runtime,
        )?;
        let left = |column: &[f64]| {
            let mut column = column.to_vec();
            span.whiten(&mut column);
            dot(&column, &column)
        };
        Ok(design.x.columns().map(left).sum::<f64>() / design.rows() as f64)
    }

    /// The part of `terms`, which are not strong. `fitted` is the part of the trace of their `C` that the factors took.
    fn rest(&self, remainder: &Remainder, terms: &[usize], fitted: f64) -> Result<Part> {
        let Problem { design, runtime, .. } = self.problem;
        let (columns, mut directions) = (design.columns_of(terms), self.inference.directions(design, terms, runtime)?);
        let span = &self.inference.initial.reference.span;
        directions.all_mut().columns().filter(|_| span.factors.count() > 0).for_each(|column| span.project_out(column));
        let trace = if self.functional == Functional::Norm {
            let weights = self.weights(terms);
            directions
                .all_mut()
                .columns()
                .zip(&weights)
                .for_each(|(column, weight)| apply(column, |w| w * weight.sqrt()));
            weights.iter().sum()
        } else {
            let root = self.root(&columns)?;
            directions = multiply(directions.all(), root.all().t(), runtime)?;
            inner(&root, &root)
        };
        remainder.of_columns(gram(directions.all().t(), runtime)?, &columns, (trace - fitted).max(1e-6 * trace))
    }
}
