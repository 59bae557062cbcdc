//! Products with a few vectors, for which packing the operands of a matrix product would not pay.

use pulp::{Arch, Simd};

use super::simd::{Kernel, Real, Tail, launch};
use crate::numeric::matrix::{Block, BlockMut};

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

/// `out[(i, j)]` is the inner product of `left(i)` with `right(j)`.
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
