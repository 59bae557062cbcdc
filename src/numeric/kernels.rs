//! Matrix products and vector loops, with the instruction set chosen at run time.
//!
//! This is the only file outside `ffi` that holds `unsafe`. No kernel's order of summation depends
//! on where its operands lie in memory.
#![allow(unsafe_code)]

use bytemuck::Pod;
use pulp::{Arch, Simd, WithSimd};

use super::matrix::{Block, BlockMut};

type Gemm<T> =
    unsafe fn(usize, usize, usize, T, *const T, isize, isize, *const T, isize, isize, T, *mut T, isize, isize);

/// `f32` or `f64`, with the vector operations that the kernels need.
pub(crate) trait Real: Pod + Default + std::ops::Neg<Output = Self> {
    const GEMM: Gemm<Self>;
    type Lanes<S: Simd>: Pod;
    fn split<S: Simd>(values: &[Self]) -> (&[Self::Lanes<S>], &[Self]);
    fn split_mut<S: Simd>(values: &mut [Self]) -> (&mut [Self::Lanes<S>], &mut [Self]);
    fn load_tail<S: Simd>(simd: S, tail: &[Self]) -> Self::Lanes<S>;
    fn store_tail<S: Simd>(simd: S, tail: &mut [Self], lanes: Self::Lanes<S>);
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Lanes<S>;
    fn plus<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn fused<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>, sum: Self::Lanes<S>) -> Self::Lanes<S>;
    fn total<S: Simd>(simd: S, lanes: Self::Lanes<S>) -> Self;
}

macro_rules! real {
    ($real:ty, $gemm:ident, $lanes:ident, $split:ident, $split_mut:ident, $load:ident, $store:ident,
     $splat:ident, $plus:ident, $fused:ident, $total:ident) => {
        impl Real for $real {
            const GEMM: Gemm<Self> = matrixmultiply::$gemm;
            type Lanes<S: Simd> = S::$lanes;
            #[inline(always)]
            fn split<S: Simd>(values: &[Self]) -> (&[S::$lanes], &[Self]) {
                S::$split(values)
            }
            #[inline(always)]
            fn split_mut<S: Simd>(values: &mut [Self]) -> (&mut [S::$lanes], &mut [Self]) {
                S::$split_mut(values)
            }
            #[inline(always)]
            fn load_tail<S: Simd>(simd: S, tail: &[Self]) -> S::$lanes {
                simd.$load(tail)
            }
            #[inline(always)]
            fn store_tail<S: Simd>(simd: S, tail: &mut [Self], lanes: S::$lanes) {
                simd.$store(tail, lanes)
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$lanes {
                simd.$splat(value)
            }
            #[inline(always)]
            fn plus<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes) -> S::$lanes {
                simd.$plus(a, b)
            }
            #[inline(always)]
            fn fused<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes, sum: S::$lanes) -> S::$lanes {
                simd.$fused(a, b, sum)
            }
            #[inline(always)]
            fn total<S: Simd>(simd: S, lanes: S::$lanes) -> Self {
                simd.$total(lanes)
            }
        }
    };
}
#[rustfmt::skip]
real!(f32, sgemm, f32s, as_simd_f32s, as_mut_simd_f32s, partial_load_f32s, partial_store_f32s,
      splat_f32s, add_f32s, mul_add_e_f32s, reduce_sum_f32s);
#[rustfmt::skip]
real!(f64, dgemm, f64s, as_simd_f64s, as_mut_simd_f64s, partial_load_f64s, partial_store_f64s,
      splat_f64s, add_f64s, mul_add_e_f64s, reduce_sum_f64s);

/// `out = scale * left * right + keep * out`.
pub(crate) fn gemm<T: Real>(scale: T, left: Block<T>, right: Block<T>, keep: T, out: BlockMut<T>) {
    assert!(left.cols == right.rows && out.rows == left.rows && out.cols == right.cols);
    for block in [left, right, out.shared()] {
        let last = |count: usize, stride: usize| (count - 1) * stride;
        let empty = block.rows == 0 || block.cols == 0;
        assert!(empty || last(block.rows, block.row_stride) + last(block.cols, block.col_stride) < block.data.len());
    }
    let strides = |block: &Block<T>| (block.row_stride as isize, block.col_stride as isize);
    let (l, r) = (strides(&left), strides(&right));
    let (a, b, c) = (left.data.as_ptr(), right.data.as_ptr(), out.data.as_mut_ptr());
    // SAFETY: the assertions keep every element inside its slice; `out` is borrowed exclusively,
    // and its columns do not overlap because a `BlockMut` has `rows <= stride`.
    unsafe { T::GEMM(out.rows, left.cols, out.cols, scale, a, l.0, l.1, b, r.0, r.1, keep, c, 1, out.stride as isize) }
}

/// Asks Linux to back a large fresh allocation with huge pages, which spares it most page faults.
pub(crate) fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skip = start.align_offset(HUGE_PAGE);
    let length = size_of_val(values).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: the range lies inside `values`, and this advice does not change its contents.
        unsafe {
            libc::madvise(start.add(skip).cast(), length, libc::MADV_HUGEPAGE)
        };
    }
}

/// Addresses that a loop will soon read, in evenly spaced bursts. Asking early hides the wait for memory.
#[derive(Clone, Copy)]
pub(crate) struct Prefetch {
    pub start: *const u8,
    pub within_burst: usize,
    pub between_bursts: usize,
}

impl Prefetch {
    pub const BURST: usize = 4;

    /// Only a hint: the address need not be valid.
    #[inline(always)]
    pub fn fetch(self, index: usize) {
        let burst = self.start.wrapping_add(self.between_bursts.wrapping_mul(index / Self::BURST));
        let _address = burst.wrapping_add(self.within_burst.wrapping_mul(index % Self::BURST));
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch never faults and reads nothing that the program can see, and every x86-64 has it.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast())
        };
    }
}

/// Runs plain loops compiled for the best instruction set. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(loops: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(loops)
}

/// The inner product of two vectors.
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    struct Dot<'a, T>(&'a [T], &'a [T]);
    impl<T: Real> WithSimd for Dot<'_, T> {
        type Output = T;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> T {
            let ((a, a_tail), (b, b_tail)) = (T::split::<S>(self.0), T::split::<S>(self.1));
            let mut sums = [T::splat(simd, T::default()); 4];
            let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
            for (a, b) in a_fours.iter().zip(b_fours) {
                for k in 0..4 {
                    sums[k] = T::fused(simd, a[k], b[k], sums[k]);
                }
            }
            for (&a, &b) in a_rest.iter().zip(b_rest) {
                sums[0] = T::fused(simd, a, b, sums[0]);
            }
            sums[1] = T::fused(simd, T::load_tail(simd, a_tail), T::load_tail(simd, b_tail), sums[1]);
            T::total(simd, T::plus(simd, T::plus(simd, sums[0], sums[1]), T::plus(simd, sums[2], sums[3])))
        }
    }
    assert_eq!(a.len(), b.len());
    Arch::new().dispatch(Dot(a, b))
}

/// `out[k]` is the inner product of `vector` with column `column(k)` of `matrix`.
pub(crate) fn dots<T: Real>(matrix: Block<T>, column: impl Fn(usize) -> usize, vector: &[T], out: &mut [T]) {
    assert_eq!(matrix.rows, vector.len());
    Arch::new().dispatch(Dots { matrix, column, vector, out });
}

struct Dots<'a, T, F> {
    matrix: Block<'a, T>,
    column: F,
    vector: &'a [T],
    out: &'a mut [T],
}

impl<T: Real, F: Fn(usize) -> usize> Dots<'_, T, F> {
    /// Fills `N` entries of `out` at a time from `start`, and returns where it stopped.
    #[inline(always)]
    fn run<S: Simd, const N: usize>(&mut self, simd: S, mut start: usize) -> usize {
        let (vector, tail) = T::split::<S>(self.vector);
        let tail = T::load_tail(simd, tail);
        while start + N <= self.out.len() {
            let (mut columns, mut sums) = ([vector; N], [T::splat(simd, T::default()); N]);
            for k in 0..N {
                let (body, rest) = T::split::<S>(self.matrix.col((self.column)(start + k)));
                columns[k] = &body[..vector.len()];
                sums[k] = T::fused(simd, T::load_tail(simd, rest), tail, sums[k]);
            }
            for (i, &lanes) in vector.iter().enumerate() {
                for k in 0..N {
                    sums[k] = T::fused(simd, columns[k][i], lanes, sums[k]);
                }
            }
            for (out, sum) in self.out[start..].iter_mut().zip(sums) {
                *out = T::total(simd, sum);
            }
            start += N;
        }
        start
    }
}

impl<T: Real, F: Fn(usize) -> usize> WithSimd for Dots<'_, T, F> {
    type Output = ();
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let done = self.run::<S, 8>(simd, 0);
        let done = self.run::<S, 4>(simd, done);
        let done = self.run::<S, 2>(simd, done);
        self.run::<S, 1>(simd, done);
    }
}

/// Adds to `out` the sum over `k < count` of a weight times a column of `matrix`, both given by `term(k)`.
pub(crate) fn combine<T: Real>(matrix: Block<T>, count: usize, term: impl Fn(usize) -> (T, usize), out: &mut [T]) {
    assert_eq!(matrix.rows, out.len());
    Arch::new().dispatch(Combine { matrix, count, term, out });
}

struct Combine<'a, T, F> {
    matrix: Block<'a, T>,
    count: usize,
    term: F,
    out: &'a mut [T],
}

impl<T: Real, F: Fn(usize) -> (T, usize)> Combine<'_, T, F> {
    /// Adds `N` terms at a time from `start`, and returns where it stopped.
    #[inline(always)]
    fn run<S: Simd, const N: usize>(&mut self, simd: S, mut start: usize) -> usize {
        let (out, out_tail) = T::split_mut::<S>(self.out);
        while start + N <= self.count {
            let mut tail = T::load_tail(simd, out_tail);
            let (mut columns, mut weights) = ([&[][..]; N], [tail; N]);
            for k in 0..N {
                let (weight, column) = (self.term)(start + k);
                let (body, rest) = T::split::<S>(self.matrix.col(column));
                (columns[k], weights[k]) = (&body[..out.len()], T::splat(simd, weight));
                tail = T::fused(simd, T::load_tail(simd, rest), weights[k], tail);
            }
            T::store_tail(simd, out_tail, tail);
            for (i, out) in out.iter_mut().enumerate() {
                let mut sum = *out;
                for k in 0..N {
                    sum = T::fused(simd, columns[k][i], weights[k], sum);
                }
                *out = sum;
            }
            start += N;
        }
        start
    }
}

impl<T: Real, F: Fn(usize) -> (T, usize)> WithSimd for Combine<'_, T, F> {
    type Output = ();
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let done = self.run::<S, 8>(simd, 0);
        let done = self.run::<S, 4>(simd, done);
        self.run::<S, 1>(simd, done);
    }
}

/// `out += weight * vector`.
pub(crate) fn add_scaled(out: &mut [f64], weight: f64, vector: &[f64]) {
    combine(Block::vector(vector), 1, |_| (weight, 0), out);
}

/// Adds `weights[k] * vector` to each column `k` of `out`.
pub(crate) fn add_outer(out: BlockMut, vector: &[f64], weights: &[f64]) {
    struct Outer<'a>(BlockMut<'a>, &'a [f64], &'a [f64]);
    impl WithSimd for Outer<'_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let (vector, tail) = S::as_simd_f64s(self.1);
            let tail = simd.partial_load_f64s(tail);
            for (column, &weight) in self.0.columns().zip(self.2) {
                let ((body, rest), weight) = (S::as_mut_simd_f64s(column), simd.splat_f64s(weight));
                for (out, &lanes) in body.iter_mut().zip(vector) {
                    *out = simd.mul_add_e_f64s(lanes, weight, *out);
                }
                simd.partial_store_f64s(rest, simd.mul_add_e_f64s(tail, weight, simd.partial_load_f64s(rest)));
            }
        }
    }
    assert_eq!(out.rows, vector.len());
    Arch::new().dispatch(Outer(out, vector, weights));
}

/// Merges `map` of every value into sixteen running results, so that the loop vectorizes, then merges those.
#[inline(always)]
pub(crate) fn fold(values: &[f64], start: f64, map: impl Fn(f64) -> f64, merge: impl Fn(f64, f64) -> f64) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            let (body, tail) = values.as_chunks::<16>();
            let mut running = [start; 16];
            for chunk in body {
                for k in 0..16 {
                    running[k] = merge(running[k], map(chunk[k]));
                }
            }
            for (running, &value) in running.iter_mut().zip(tail) {
                *running = merge(*running, map(value));
            }
            for half in [8, 4, 2, 1] {
                for k in 0..half {
                    running[k] = merge(running[k], running[k + half]);
                }
            }
            running[0]
        },
    )
}

/// The sum of `map` over a vector.
#[inline(always)]
pub(crate) fn sum_of(values: &[f64], map: impl Fn(f64) -> f64) -> f64 {
    fold(values, 0.0, map, |a, b| a + b)
}

/// Replaces each value by `map` of it.
#[inline(always)]
pub(crate) fn apply(values: &mut [f64], map: impl Fn(f64) -> f64) {
    vectorized(
        #[inline(always)]
        || values.iter_mut().for_each(|value| *value = map(*value)),
    );
}

/// Replaces each value by `map` of it and its partner.
#[inline(always)]
pub(crate) fn apply_with<T: Copy>(values: &mut [T], partners: &[f64], map: impl Fn(T, f64) -> T) {
    assert_eq!(values.len(), partners.len());
    vectorized(
        #[inline(always)]
        || values.iter_mut().zip(partners).for_each(|(value, &partner)| *value = map(*value, partner)),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The portable kernels and the best vector ones both match plain loops, at every length of tail.
    #[test]
    fn every_instruction_set_matches_plain_loops() {
        for (arch, rows) in [Arch::Scalar, Arch::new()].into_iter().flat_map(|arch| (1..40).map(move |n| (arch, n))) {
            let data: Vec<f64> = (0..rows * 16).map(|i| (i as f64 * 0.7).sin()).collect();
            let matrix = Block::new(&data, rows, 16, rows);
            let (vector, mut products, mut sum) = (matrix.col(15), [0.0; 15], vec![1.0; rows]);
            arch.dispatch(Dots { matrix, column: |k| k, vector, out: &mut products });
            arch.dispatch(Combine { matrix, count: 15, term: |k| (k as f64, k), out: &mut sum });
            for (k, found) in products.into_iter().enumerate() {
                let plain: f64 = matrix.col(k).iter().zip(vector).map(|(a, b)| a * b).sum();
                assert!((found - plain).abs() < 1e-12 && (dot(matrix.col(k), vector) - plain).abs() < 1e-12);
            }
            for (i, found) in sum.into_iter().enumerate() {
                let plain: f64 = (0..15).map(|k| k as f64 * matrix.col(k)[i]).sum();
                assert!((found - 1.0 - plain).abs() < 1e-12);
            }
        }
    }
}
