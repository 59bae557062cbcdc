//! One face for the two methods that solve a lasso on its few groups, and the products that they work from.

use super::active_set::{ActiveSet, Entrant};
use super::block_descent::BlockDescent;
use super::scan::Scored;
use super::space::{Penalty, Space};
use crate::error::Result;
use crate::numeric::factor::{gram, inverse_root};
use crate::numeric::kernels::{CROSS_WIDTH, apply, cross, dot, dots};
use crate::numeric::matrix::{Block, BlockMut};

/// Buffers that fits on one thread share.
#[derive(Default)]
pub(super) struct Scratch {
    pub duals: Vec<f64>,
    pub scores: Vec<f32>,
    columns: Vec<usize>,
    products: Vec<f64>,
    with_active: Vec<f64>,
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

    /// How many groups to offer at once. Once the columns held no longer stay in cache, several share one reading.
    pub(super) fn batch(&self, space: &Space) -> usize {
        if space.is_scalar() && self.groups().len() * space.design.rows() > 1 << 13 { CROSS_WIDTH } else { 1 }
    }

    /// Takes in groups, each with the factor on its penalty, until one does not violate the optimality conditions.
    /// Returns how many entered.
    pub(super) fn offer(
        &mut self,
        space: &Space,
        groups: &[(usize, f64)],
        target: &[f64],
        penalty: Penalty,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let (Scratch { duals, columns, products, with_active, .. }, x) = (scratch, &space.design.x);
        let (held, rows) = (self.coefficients().0.len(), x.rows());
        self.coefficients().0.clone_into(columns);
        groups.iter().for_each(|&(group, _)| columns.extend(space.columns(group)));
        duals.clear();
        for &column in columns[held..].iter().filter(|_| !space.span.is_plain()) {
            space.push_dual(x.col(column), duals);
        }
        // Each new column's products with those held, the new ones and the target.
        let (height, width, scale) = (columns.len() + 1, columns.len() - held, space.count.recip());
        products.resize(height * width, 0.0);
        cross(
            |k| columns.get(k).map_or(target, |&column| x.col(column)),
            |k| if duals.is_empty() { x.col(columns[held + k]) } else { &duals[k * rows..][..rows] },
            BlockMut::new(products, height, width, height),
        );
        products.iter_mut().for_each(|product| *product *= scale);
        let set = match self {
            Self::Columns(set) => set,
            Self::Blocks(blocks) => {
                let ((group, factor), products) = (groups[0], Block::new(products, height, width, height));
                return blocks.offer(group, space.columns(group), factor, products).map(usize::from);
            }
        };
        for (entered, (&(column, factor), products)) in groups.iter().zip(products.chunks(height)).enumerate() {
            // Columns that left for an earlier entrant have given their places to others.
            let place = |(k, column): (usize, &usize)| match columns[k] == *column {
                true => k,
                false => columns.iter().rposition(|known| known == column).unwrap_or(k),
            };
            with_active.clear();
            match entered {
                0 => with_active.extend_from_slice(&products[..held]),
                _ => with_active.extend(set.columns.iter().enumerate().map(|active| products[place(active)])),
            }
            let (with_self, with_target) = (products[held + entered], products[height - 1]);
            if !set.offer(Entrant { column, factor, with_active, with_self, with_target }, penalty)? {
                return Ok(entered);
            }
        }
        Ok(groups.len())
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

    /// Moves to a new space, keeping the coefficients as a start. `retarget` must follow.
    pub(super) fn reweigh(&mut self, space: &Space) -> Result<()> {
        let (mut held, scale) = (space.design.gather(self.coefficients().0)?, space.count.sqrt().recip());
        for column in held.all_mut().columns() {
            space.span.whiten(column);
            apply(column, |value| value * scale);
        }
        let products = gram(held.all(), space.runtime)?;
        match self {
            Self::Columns(set) => set.reweigh(inverse_root(&products, space.runtime)?),
            Self::Blocks(blocks) => blocks.reweigh(products),
        }
        Ok(())
    }

    /// Replaces the target. `settle` must follow.
    pub(super) fn retarget(&mut self, space: &Space, target: &[f64]) {
        let (columns, mut vector) = (self.coefficients().0, Vec::new());
        let mut products = vec![0.0; columns.len()];
        space.push_dual(target, &mut vector);
        dots(space.design.x.all(), |k| columns[k], &vector, &mut products);
        products.iter_mut().for_each(|product| *product /= space.count);
        let square = dot(&vector, target) / space.count;
        match self {
            Self::Columns(set) => set.retarget(&products, square),
            Self::Blocks(blocks) => blocks.retarget(&products, square),
        }
    }
}
