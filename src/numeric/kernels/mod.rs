//! Matrix products and vector loops, with the instruction set chosen at run time.
//!
//! No kernel's order of summation depends on where its operands lie in memory.

mod loops;
mod products;
mod raw;
mod simd;

pub(crate) use loops::{apply, apply_with, fold, passing, sum_of, sums_of, vectorized};
pub(crate) use products::{CROSS_WIDTH, add_outer, add_scaled, combine, cross, dot, dots};
pub(crate) use raw::{Prefetch, gemm, prefer_huge_pages};
