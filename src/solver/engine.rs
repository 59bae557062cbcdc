//! One face for the two methods that solve a lasso on its few groups, and the products that they work from.

use super::active_set::{ActiveSet, Entrant};
use super::block_descent::BlockDescent;
use super::scan::Scored;
use super::space::{Penalty, Space};
use crate::error::Result;
use crate::numeric::kernels::{dot, dots};
use crate::numeric::matrix::Block;

/// Buffers that fits on one thread share.
#[derive(Default)]
pub(super) struct Scratch {
    pub dual: Vec<f64>,
    pub scores: Vec<f32>,
    products: Vec<f64>,
}

pub(crate) enum Engine {
    Columns(ActiveSet),
    Blocks(BlockDescent),
}

impl Engine {
    pub(super) fn new(space: &Space, target_square: f64) -> Self {
        match space.is_scalar() {
            true => Self::Columns(ActiveSet::new(target_square)),
            false => Self::Blocks(BlockDescent::new(target_square)),
        }
    }

    /// The groups held, some of which may be zero.
    pub(super) fn groups(&self) -> &[usize] {
        match self {
            Self::Columns(set) => &set.columns,
            Self::Blocks(blocks) => &blocks.terms,
        }
    }

    /// The design columns held, and their coefficients.
    pub fn coefficients(&self) -> (&[usize], &[f64]) {
        match self {
            Self::Columns(set) => (&set.columns, &set.coefficients),
            Self::Blocks(blocks) => (&blocks.columns, &blocks.coefficients),
        }
    }

    /// The groups that are not zero, with the norms of their coefficients, largest first.
    pub fn norms(&self) -> Vec<(usize, f64)> {
        let mut norms: Vec<(usize, f64)> = match self {
            Self::Columns(set) => set.columns.iter().zip(&set.coefficients).map(|(&k, b)| (k, b.abs())).collect(),
            Self::Blocks(blocks) => blocks.norms().collect(),
        };
        norms.retain(|&(_, norm)| norm > 0.0);
        norms.sort_unstable_by_key(|(_, norm)| !norm.to_bits());
        norms
    }

    /// The number of coefficients that are not zero.
    pub fn size(&self) -> usize {
        self.coefficients().1.iter().filter(|&&coefficient| coefficient != 0.0).count()
    }

    pub fn threshold(&self) -> f64 {
        match self {
            Self::Columns(set) => set.threshold,
            Self::Blocks(blocks) => blocks.threshold,
        }
    }

    /// Whether the target is exactly a combination of the columns held.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Columns(set) if set.unexplained() < 1e-12)
    }

    /// Takes in a group, with this factor on its penalty, if it violates the optimality conditions.
    pub(super) fn offer(
        &mut self,
        space: &Space,
        (group, factor): (usize, f64),
        target: &[f64],
        penalty: Penalty,
        scratch: &mut Scratch,
    ) -> Result<bool> {
        let (x, own, held) = (space.design.x.all(), space.columns(group), self.coefficients().0);
        let (Scratch { dual, products, .. }, height) = (scratch, held.len() + own.len() + 1);
        products.resize(height * own.len(), 0.0);
        for (out, column) in products.chunks_mut(height).zip(own.clone()) {
            let vector = space.dual(x.col(column), dual);
            dots(
                x,
                |k| held.get(k).map_or_else(|| own.start + k - held.len(), |&column| column),
                vector,
                &mut out[..height - 1],
            );
            out[height - 1] = dot(vector, target);
        }
        let scale = space.count.recip();
        products.iter_mut().for_each(|product| *product *= scale);
        match self {
            Self::Columns(set) => {
                let (with_self, with_target) = (products[height - 2], products[height - 1]);
                products.truncate(height - 2);
                set.offer(Entrant { column: group, factor, with_active: products, with_self, with_target }, penalty)
            }
            Self::Blocks(blocks) => {
                blocks.offer(group, own.clone(), factor, Block::new(products, height, own.len(), height))
            }
        }
    }

    /// Solves on the groups held, and adds those that have left to `departed`. False if it gave up.
    pub(super) fn settle(
        &mut self,
        space: &Space,
        penalty: Penalty,
        tolerance: f64,
        departed: &mut Vec<Scored>,
    ) -> Result<bool> {
        match self {
            Self::Columns(set) => {
                set.settle(penalty);
                departed.extend(set.departed.drain(..).map(Scored::unscored));
                Ok(true)
            }
            Self::Blocks(blocks) => blocks.settle(penalty, tolerance, space.runtime),
        }
    }

    pub(super) fn retarget(&mut self, space: &Space, target: &[f64]) {
        let (columns, mut buffer) = (self.coefficients().0, Vec::new());
        let (vector, mut products) = (space.dual(target, &mut buffer), vec![0.0; columns.len()]);
        dots(space.design.x.all(), |k| columns[k], vector, &mut products);
        products.iter_mut().for_each(|product| *product /= space.count);
        let square = dot(vector, target) / space.count;
        match self {
            Self::Columns(set) => set.retarget(&products, square),
            Self::Blocks(blocks) => blocks.retarget(&products, square),
        }
    }
}
