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
    /// Sixteen zeros, then sixteen ones.
    const STEP: &[Self; 32];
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
            const STEP: &[Self; 32] = &{
                let mut step = [1.0; 32];
                step.split_at_mut(16).0.copy_from_slice(&[0.0; 16]);
                step
            };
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

/// How a kernel reads and writes what is left of a vector after its whole registers.
///
/// Masked access is slow, so a vector of at least one register has its last register read whole,
/// overlapping the one before. Only a `SHORT` vector is masked.
#[derive(Clone, Copy)]
struct Tail<S, const SHORT: bool>(S);

impl<S: Simd, const SHORT: bool> Tail<S, SHORT> {
    #[inline(always)]
    fn load<T: Real>(self, values: &[T]) -> T::Lanes<S> {
        if SHORT { T::load_tail(self.0, values) } else { T::split::<S>(&values[values.len() - lanes::<T, S>()..]).0[0] }
    }

    /// Like `load`, with zeros in the overlap, so that a sum counts nothing twice.
    #[inline(always)]
    fn load_once<T: Real>(self, values: &[T]) -> T::Lanes<S> {
        let width = lanes::<T, S>();
        let keep = T::split::<S>(&T::STEP[16 - width + values.len() % width..]).0[0];
        if SHORT {
            self.load(values)
        } else {
            T::fused(self.0, self.load(values), keep, T::splat(self.0, T::default()))
        }
    }

    /// Overwrites the overlap too, so `last` must come from what the vector held before any update.
    #[inline(always)]
    fn store<T: Real>(self, values: &mut [T], last: T::Lanes<S>) {
        let start = values.len().saturating_sub(lanes::<T, S>());
        if SHORT { T::store_tail(self.0, values, last) } else { T::split_mut::<S>(&mut values[start..]).0[0] = last }
    }
}

#[inline(always)]
fn lanes<T: Real, S: Simd>() -> usize {
    size_of::<T::Lanes<S>>() / size_of::<T>()
}

/// A loop over vectors of one length.
trait Kernel<T> {
    fn length(&self) -> usize;
    fn run<S: Simd, const SHORT: bool>(self, tail: Tail<S, SHORT>);
}

#[inline(always)]
fn launch<T: Real>(arch: Arch, kernel: impl Kernel<T>) {
    struct Launch<K, T>(K, std::marker::PhantomData<T>);
    impl<T: Real, K: Kernel<T>> WithSimd for Launch<K, T> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            match self.0.length() < lanes::<T, S>() {
                true => self.0.run(Tail::<S, true>(simd)),
                false => self.0.run(Tail::<S, false>(simd)),
            }
        }
    }
    arch.dispatch(Launch(kernel, std::marker::PhantomData));
}

/// The inner product of two vectors.
#[inline]
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    struct Dot<'a, T>(&'a [T], &'a [T], &'a mut T);
    impl<T: Real> Kernel<T> for Dot<'_, T> {
        fn length(&self) -> usize {
            self.0.len()
        }

        #[inline(always)]
        fn run<S: Simd, const SHORT: bool>(self, tail: Tail<S, SHORT>) {
            let (simd, a, b) = (tail.0, T::split::<S>(self.0).0, T::split::<S>(self.1).0);
            let mut sums = [T::splat(simd, T::default()); 4];
            sums[1] = T::fused(simd, tail.load_once(self.0), tail.load(self.1), sums[1]);
            let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
            for (a, b) in a_fours.iter().zip(b_fours) {
                for k in 0..4 {
                    sums[k] = T::fused(simd, a[k], b[k], sums[k]);
                }
            }
            for (&a, &b) in a_rest.iter().zip(b_rest) {
                sums[0] = T::fused(simd, a, b, sums[0]);
            }
            *self.2 = T::total(simd, T::plus(simd, T::plus(simd, sums[0], sums[1]), T::plus(simd, sums[2], sums[3])));
        }
    }
    assert_eq!(a.len(), b.len());
    let mut sum = T::default();
    launch(Arch::new(), Dot(a, b, &mut sum));
    sum
}

/// `out[k]` is the inner product of `vector` with column `column(k)` of `matrix`.
#[inline]
pub(crate) fn dots<T: Real>(matrix: Block<T>, column: impl Fn(usize) -> usize, vector: &[T], out: &mut [T]) {
    assert_eq!(matrix.rows, vector.len());
    launch(Arch::new(), Dots { column: |k| matrix.col(column(k)), vectors: [vector], out: [out] });
}

/// The most vectors that [`cross`] multiplies in one reading of the others.
pub(crate) const CROSS_WIDTH: usize = 6;

/// `out[(i, j)]` is the inner product of `left(i)` with `right(j)`. Unlike [`gemm`], it packs nothing.
#[inline]
pub(crate) fn cross<'a>(left: impl Fn(usize) -> &'a [f64], right: impl Fn(usize) -> &'a [f64], mut out: BlockMut) {
    match out.cols {
        1 => launch(Arch::new(), Dots { column: left, vectors: [right(0)], out: [out.col(0)] }),
        _ => cross_in_tiles(Arch::new(), &left, &right, out),
    }
}

type Columns<'f, 'a> = &'f dyn Fn(usize) -> &'a [f64];

fn cross_in_tiles<'a>(arch: Arch, left: Columns<'_, 'a>, right: Columns<'_, 'a>, out: BlockMut) {
    fn tile<'a, const M: usize>(arch: Arch, column: Columns<'_, 'a>, right: Columns<'_, 'a>, out: BlockMut) {
        let mut columns = out.columns();
        let out = std::array::from_fn(|_| columns.next().unwrap_or_default());
        launch(arch, Dots::<_, _, M> { column, vectors: std::array::from_fn(right), out });
    }
    let (mut rest, mut first) = (out, 0);
    while rest.cols > 0 && rest.rows > 0 {
        let width = rest.cols.div_ceil(rest.cols.div_ceil(CROSS_WIDTH));
        let (out, after) = rest.split(width);
        let tiles = [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>, tile::<CROSS_WIDTH>];
        tiles[width - 1](arch, left, &|k| right(first + k), out);
        (rest, first) = (after, first + width);
    }
}

/// The products of `M` vectors with columns. Each has one running sum, so no product depends on its neighbours.
struct Dots<'a, T, F, const M: usize> {
    column: F,
    vectors: [&'a [T]; M],
    out: [&'a mut [T]; M],
}

impl<'c, T: Real, F: Fn(usize) -> &'c [T], const M: usize> Dots<'_, T, F, M> {
    /// Fills `N` entries of each `out` at a time from `start`, and returns where it stopped.
    #[inline(always)]
    fn fill<S: Simd, const SHORT: bool, const N: usize>(&mut self, tail: Tail<S, SHORT>, mut start: usize) -> usize {
        let (simd, length, zero) = (tail.0, self.length(), T::splat(tail.0, T::default()));
        let (mut vectors, mut last) = ([&[][..]; M], [zero; M]);
        for m in 0..M {
            let vector = &self.vectors[m][..length];
            (vectors[m], last[m]) = (T::split::<S>(vector).0, tail.load_once(vector));
        }
        // The sums, and one register for each column and vector, must all stay in registers.
        while start + N <= self.out[0].len() && (M == 1 || N == 1 || N * (M + 1) < S::REGISTER_COUNT) {
            let (mut columns, mut sums) = ([vectors[0]; N], [[zero; M]; N]);
            for k in 0..N {
                let column = &(self.column)(start + k)[..length];
                columns[k] = T::split::<S>(column).0;
                for m in 0..M {
                    sums[k][m] = T::fused(simd, tail.load(column), last[m], zero);
                }
            }
            for i in 0..vectors[0].len() {
                for m in 0..M {
                    for k in 0..N {
                        sums[k][m] = T::fused(simd, columns[k][i], vectors[m][i], sums[k][m]);
                    }
                }
            }
            for m in 0..M {
                for (out, sums) in self.out[m][start..start + N].iter_mut().zip(sums) {
                    *out = T::total(simd, sums[m]);
                }
            }
            start += N;
        }
        start
    }
}

impl<'c, T: Real, F: Fn(usize) -> &'c [T], const M: usize> Kernel<T> for Dots<'_, T, F, M> {
    fn length(&self) -> usize {
        self.vectors[0].len()
    }

    #[inline(always)]
    fn run<S: Simd, const SHORT: bool>(mut self, tail: Tail<S, SHORT>) {
        let done = if M == 1 { self.fill::<S, SHORT, 8>(tail, 0) } else { 0 };
        let done = self.fill::<S, SHORT, 4>(tail, done);
        let done = self.fill::<S, SHORT, 2>(tail, done);
        self.fill::<S, SHORT, 1>(tail, done);
    }
}

/// Adds to `out` the sum over `k < count` of a weight times a column of `matrix`, both given by `term(k)`.
#[inline]
pub(crate) fn combine<T: Real>(matrix: Block<T>, count: usize, term: impl Fn(usize) -> (T, usize), out: &mut [T]) {
    assert_eq!(matrix.rows, out.len());
    launch(Arch::new(), Combine { matrix, count, term, out });
}

struct Combine<'a, T, F> {
    matrix: Block<'a, T>,
    count: usize,
    term: F,
    out: &'a mut [T],
}

impl<T: Real, F: Fn(usize) -> (T, usize)> Combine<'_, T, F> {
    /// Adds `N` terms at a time from `start`, and returns where it stopped. The tail is summed in `last`.
    #[inline(always)]
    fn add<S: Simd, const SHORT: bool, const N: usize>(
        &mut self,
        tail: Tail<S, SHORT>,
        last: &mut T::Lanes<S>,
        mut start: usize,
    ) -> usize {
        let (simd, length, out) = (tail.0, self.out.len(), T::split_mut::<S>(self.out).0);
        while start + N <= self.count {
            let (mut columns, mut weights) = ([&[][..]; N], [*last; N]);
            for k in 0..N {
                let (weight, column) = (self.term)(start + k);
                let column = &self.matrix.col(column)[..length];
                (columns[k], weights[k]) = (T::split::<S>(column).0, T::splat(simd, weight));
                *last = T::fused(simd, tail.load(column), weights[k], *last);
            }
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

impl<T: Real, F: Fn(usize) -> (T, usize)> Kernel<T> for Combine<'_, T, F> {
    fn length(&self) -> usize {
        self.out.len()
    }

    #[inline(always)]
    fn run<S: Simd, const SHORT: bool>(mut self, tail: Tail<S, SHORT>) {
        let mut last = tail.load(self.out);
        let done = self.add::<S, SHORT, 8>(tail, &mut last, 0);
        let done = self.add::<S, SHORT, 4>(tail, &mut last, done);
        let done = self.add::<S, SHORT, 2>(tail, &mut last, done);
        self.add::<S, SHORT, 1>(tail, &mut last, done);
        tail.store(self.out, last);
    }
}

/// `out += weight * vector`.
#[inline]
pub(crate) fn add_scaled(out: &mut [f64], weight: f64, vector: &[f64]) {
    add_outer(BlockMut::new(out, vector.len(), 1, vector.len().max(1)), vector, &[weight]);
}

/// Adds `weights[k] * vector` to each column `k` of `out`.
#[inline]
pub(crate) fn add_outer(out: BlockMut, vector: &[f64], weights: &[f64]) {
    struct Outer<'a>(BlockMut<'a>, &'a [f64], &'a [f64]);
    impl Kernel<f64> for Outer<'_> {
        fn length(&self) -> usize {
            self.1.len()
        }

        #[inline(always)]
        fn run<S: Simd, const SHORT: bool>(mut self, tail: Tail<S, SHORT>) {
            let (simd, vector, last) = (tail.0, S::as_simd_f64s(self.1).0, tail.load(self.1));
            for (k, &weight) in self.2[..self.0.cols].iter().enumerate() {
                let (column, weight) = (self.0.col(k), simd.splat_f64s(weight));
                let last = simd.mul_add_e_f64s(last, weight, tail.load(column));
                for (out, &lanes) in S::as_mut_simd_f64s(column).0.iter_mut().zip(vector) {
                    *out = simd.mul_add_e_f64s(lanes, weight, *out);
                }
                tail.store(column, last);
            }
        }
    }
    assert_eq!(out.rows, vector.len());
    launch(Arch::new(), Outer(out, vector, weights));
}

/// Merges `map` of every value and its partner into sixteen running results, so that the loop vectorizes, then
/// merges those. One pass makes `K` such results.
#[inline(always)]
pub(crate) fn fold<const K: usize>(
    (values, partners): (&[f64], &[f64]),
    start: f64,
    map: impl Fn(f64, f64) -> [f64; K],
    merge: impl Fn(f64, f64) -> f64,
) -> [f64; K] {
    assert_eq!(values.len(), partners.len());
    let ((body, tail), (partners, tail_partners)) = (values.as_chunks::<16>(), partners.as_chunks::<16>());
    // The last merges stay outside, since seeing them makes the compiler shuffle lanes in the loop.
    let running = vectorized(
        #[inline(always)]
        || {
            let mut running = [[start; 16]; K];
            for (chunk, partners) in body.iter().zip(partners) {
                for k in 0..16 {
                    for (running, mapped) in running.iter_mut().zip(map(chunk[k], partners[k])) {
                        running[k] = merge(running[k], mapped);
                    }
                }
            }
            std::hint::black_box(running)
        },
    );
    std::array::from_fn(|result| {
        let halves: [f64; 8] = std::array::from_fn(|k| merge(running[result][k], running[result][k + 8]));
        let quarters: [f64; 4] = std::array::from_fn(|k| merge(halves[k], halves[k + 4]));
        let rest = tail.iter().zip(tail_partners).map(|(&value, &partner)| map(value, partner)[result]);
        quarters.into_iter().chain(rest).fold(start, &merge)
    })
}

/// The sums of `map` over the values and their partners.
#[inline(always)]
pub(crate) fn sums_of<const K: usize>(
    values: &[f64],
    partners: &[f64],
    map: impl Fn(f64, f64) -> [f64; K],
) -> [f64; K] {
    fold((values, partners), 0.0, map, |a, b| a + b)
}

/// The sum of `map` over a vector.
#[inline(always)]
pub(crate) fn sum_of(values: &[f64], map: impl Fn(f64) -> f64) -> f64 {
    sums_of(values, values, |value, _| [map(value)])[0]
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
            launch(arch, Dots { column: |k| matrix.col(k), vectors: [vector], out: [&mut products] });
            for width in 1..=15 {
                let mut all = vec![0.0; 15 * width];
                let out = BlockMut::new(&mut all, 15, width, 15);
                cross_in_tiles(arch, &|k| matrix.col(k), &|k| matrix.col(16 - width + k), out);
                assert_eq!(all[15 * (width - 1)..], products);
            }
            launch(arch, Combine { matrix, count: 15, term: |k| (k as f64, k), out: &mut sum });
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
