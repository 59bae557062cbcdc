//! Residuals of clusters as if each had been left out of the fit, which is the correction CR3.
//!
//! When a fit has columns enough to follow the clusters' means, it hides their noise, and the usual sandwich is
//! far too small. The residuals of cluster `g` without it are `(I - H_gg)^-1 e_g`, for the hat matrix `H`.

use crate::error::Result;
use crate::numeric::kernels::{add_scaled, apply, apply_with, combine, dot, dots};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;
use crate::solver::span::Span;

/// A cluster with this much leverage has a column to itself. Its mean is gone, and takes no correction.
const OWN_COLUMN: f64 = 1.0 - 1e-8;

/// The jackknifed `residual`, if the share of a cluster's mean that the fit follows passes `most` on average.
/// Otherwise its square is only multiplied by the `usual` factor.
pub(super) fn corrected(
    span: &Span,
    (labels, count): (&[usize], usize),
    mut residual: Vec<f64>,
    (most, usual): (f64, f64),
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let ones = span.weighed(&vec![1.0; labels.len()]);
    let totals = |values: &[f64]| {
        let mut totals = vec![0.0; count];
        labels.iter().zip(&ones).zip(values).for_each(|((&label, one), value)| totals[label] += one * value);
        totals
    };
    let mut leverages = vec![0.0; count];
    for column in span.basis.columns() {
        apply_with(&mut leverages, &totals(column), |sum, total| sum + total * total);
        runtime.poll()?;
    }
    apply_with(&mut leverages, &totals(&ones), |sum, size| sum / size);
    if leverages.iter().filter(|&&leverage| leverage < OWN_COLUMN).sum::<f64>() <= most * count as f64 {
        apply(&mut residual, |value| value * usual.sqrt());
        return Ok(residual);
    }
    let mut members = vec![Vec::new(); count];
    labels.iter().enumerate().for_each(|(row, &label)| members[label].push(row));
    let parts = runtime.map(members.iter(), |rows| {
        let mut own = Matrix::zeros(rows.len(), span.basis.cols())?;
        for (to, from) in own.all_mut().columns().zip(span.basis.columns()) {
            to.iter_mut().zip(rows).for_each(|(to, &row)| *to = from[row]);
        }
        left_out(own.all(), rows.iter().map(|&row| residual[row]).collect(), runtime)
    })?;
    members.iter().flatten().zip(parts.concat()).for_each(|(&row, value)| residual[row] = value);
    Ok(residual)
}

/// Solves `(I - Q Q') a = residual` by conjugate gradients, which leave alone what only this cluster determines.
fn left_out(basis: Block, residual: Vec<f64>, runtime: &Runtime) -> Result<Vec<f64>> {
    let (mut solution, mut along) = (vec![0.0; basis.rows], vec![0.0; basis.cols]);
    let (mut size, mut step, mut left) = (dot(&residual, &residual), residual.clone(), residual);
    let enough = 1e-20 * size;
    for _ in 0..2 * basis.rows.min(basis.cols + 1) {
        runtime.poll()?;
        let mut image = step.clone();
        dots(basis, |k| k, &step, &mut along);
        combine(basis, basis.cols, |k| (-along[k], k), &mut image);
        let curvature = dot(&step, &image);
        if size <= enough || curvature <= (1.0 - OWN_COLUMN) * dot(&step, &step) {
            break;
        }
        add_scaled(&mut solution, size / curvature, &step);
        add_scaled(&mut left, -size / curvature, &image);
        let keep = dot(&left, &left) / size;
        apply_with(&mut step, &left, |step, left| left + keep * step);
        size *= keep;
    }
    Ok(solution)
}
