//! Westfall and Young's step-down p-values and simultaneous levels, by the Gaussian multiplier bootstrap
//! (Zhang and Cheng, 2017).
//!
//! Each draw multiplies the scores by normal numbers. Terms are compared by their p-values, so each
//! keeps its own degrees of freedom and its own number of columns.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use super::one_step::Inference;
use crate::design::terms::Design;
use crate::error::Result;
use crate::numeric::distribution::chi_square_tail;
use crate::numeric::factor::{gram, inverse_root};
use crate::numeric::kernels::apply_with;
use crate::numeric::matrix::{Matrix, product};
use crate::numeric::small::{products, recombine};
use crate::runtime::{Runtime, ranges};

const DRAWS_PER_TASK: usize = 256;
const TERMS_PER_PRODUCT: usize = 128;

pub(crate) struct Bootstrap {
    /// For each term given, the share of draws in which it or a less significant term does as well as it did.
    pub shares: Vec<f64>,
    /// Each draw's least p-value, in ascending order.
    pub least: Vec<f64>,
}

impl Bootstrap {
    /// `terms` are usable, with their p-values, least significant first.
    pub fn new(
        design: &Design,
        inference: &Inference,
        terms: &[(usize, f64)],
        (draws, seed): (usize, u64),
        runtime: &Runtime,
    ) -> Result<Self> {
        runtime.stage("bootstrap")?;
        let indices: Vec<usize> = terms.iter().map(|&(term, _)| term).collect();
        let scores = unit_scores(design, inference, &indices, runtime)?;
        let parts = runtime.map(ranges(draws, DRAWS_PER_TASK), |draws| {
            let mut generator = ChaCha8Rng::seed_from_u64(seed);
            generator.set_stream(draws.start as u64);
            let mut multipliers = Matrix::zeros(scores.rows(), draws.len())?;
            multipliers.all_mut().columns().flatten().for_each(|value| *value = StandardNormal.sample(&mut generator));

            // A p-value is worked out only when a statistic is the largest so far among those of its width.
            let (mut least, mut largest) = (vec![1.0_f64; draws.len()], std::collections::BTreeMap::new());
            let (mut counts, mut statistics) = (Vec::with_capacity(terms.len()), vec![0.0; draws.len()]);
            let mut first = 0;
            for terms in terms.chunks(TERMS_PER_PRODUCT) {
                let width: usize = terms.iter().map(|&(term, _)| design.columns(term).len()).sum();
                let normals = product(multipliers.all().t(), scores.all().cols(first..first + width))?;
                first += width;
                let mut normals = normals.columns();
                for &(term, p_value) in terms {
                    let width = design.columns(term).len();
                    statistics.fill(0.0);
                    normals.by_ref().take(width).for_each(|z| apply_with(&mut statistics, z, |sum, z| sum + z * z));
                    let largest = largest.entry(width).or_insert_with(|| vec![0.0; draws.len()]);
                    for ((&statistic, largest), least) in statistics.iter().zip(largest).zip(&mut least) {
                        if statistic > *largest {
                            (*largest, *least) = (statistic, least.min(chi_square_tail(statistic, width as f64)));
                        }
                    }
                    counts.push(least.iter().filter(|&&least| least <= p_value).count());
                }
                runtime.poll()?;
            }
            Ok((counts, least))
        })?;
        let share =
            |term: usize| (1 + parts.iter().map(|part| part.0[term]).sum::<usize>()) as f64 / (1 + draws) as f64;
        let mut least: Vec<f64> = parts.iter().flat_map(|part| &part.1).copied().collect();
        least.sort_by(f64::total_cmp);
        Ok(Self { shares: (0..terms.len()).map(share).collect(), least })
    }
}

/// The scores of terms, made orthonormal within each, so that a draw gives each a chi-square.
fn unit_scores(design: &Design, inference: &Inference, terms: &[usize], runtime: &Runtime) -> Result<Matrix> {
    let mut scores = inference.scores(design, terms, runtime)?;
    if scores.rows() > 2 * scores.cols() {
        // Only the products of the scores matter, and a square root of those has fewer rows.
        let products = gram(scores.all(), runtime)?;
        scores = product(inverse_root(&products, runtime)?.all().t(), products.all())?;
    }
    for own in scores.all_mut().chunks(terms.iter().map(|&term| design.columns(term).len())) {
        let mut eigen = products(own.shared(), own.shared()).symmetric_eigen();
        let least = (1e-12 * eigen.eigenvalues.max()).max(f64::MIN_POSITIVE);
        eigen.eigenvalues.apply(|value| *value = value.max(least).sqrt().recip());
        recombine(own, &eigen.recompose())?;
    }
    Ok(scores)
}
