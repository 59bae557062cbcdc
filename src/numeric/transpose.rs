//! Copying a matrix while swapping the direction in which it is contiguous.

use pulp::Arch;

use super::matrix::BlockMut;

/// Fills row `k` of `out` from the `out.cols` consecutive elements that `line(k)` starts with.
pub(crate) fn rows_into<'a, T: Copy + Into<f64> + 'a>(line: impl Fn(usize) -> &'a [T], out: BlockMut) {
    rows_on(Arch::new(), line, out);
}

fn rows_on<'a, T: Copy + Into<f64> + 'a>(arch: Arch, line: impl Fn(usize) -> &'a [T], out: BlockMut) {
    match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) => simd.vectorize(
            #[inline(always)]
            || {
                by_tiles(
                    line,
                    out,
                    #[inline(always)]
                    |tile| x86::swap_eight(simd, tile),
                )
            },
        ),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => simd.vectorize(
            #[inline(always)]
            || {
                by_tiles(
                    line,
                    out,
                    #[inline(always)]
                    |tile| x86::swap_four(simd, tile),
                )
            },
        ),
        _ => by_tiles(line, out, |[[a, b], [c, d]]| [[a, c], [b, d]]),
    }
}

/// Moves square tiles through `swap`, which transposes them, and the edges one element at a time.
#[inline(always)]
fn by_tiles<'a, T: Copy + Into<f64> + 'a, const N: usize>(
    line: impl Fn(usize) -> &'a [T],
    out: BlockMut,
    swap: impl Fn([[f64; N]; N]) -> [[f64; N]; N],
) {
    let (rows, cols, stride) = (out.rows, out.cols, out.stride);
    let tiles = cols / N;
    for first in (0..rows / N * N).step_by(N) {
        let mut lines: [&[[T; N]]; N] = [&[]; N];
        for (k, chunks) in lines.iter_mut().enumerate() {
            *chunks = &line(first + k).as_chunks().0[..tiles];
        }
        for index in 0..tiles {
            let mut tile = [[0.0; N]; N];
            for (to, from) in tile.iter_mut().zip(lines) {
                for (to, &from) in to.iter_mut().zip(&from[index]) {
                    *to = from.into();
                }
            }
            let to = &mut out.data[index * N * stride + first..][..(N - 1) * stride + N];
            for (k, column) in swap(tile).iter().enumerate() {
                to[k * stride..][..N].copy_from_slice(column);
            }
        }
    }
    for row in if cols == tiles * N { rows / N * N } else { 0 }..rows {
        let done = if row < rows / N * N { tiles * N } else { 0 };
        for (col, &value) in (done..).zip(&line(row)[done..cols]) {
            out.data[col * stride + row] = value.into();
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m256d, __m512d};

    use pulp::cast;
    use pulp::x86::{V3, V4};

    #[inline(always)]
    pub fn swap_eight(simd: V4, tile: [[f64; 8]; 8]) -> [[f64; 8]; 8] {
        let (simd, mut rows): (_, [__m512d; 8]) = (simd.avx512f, cast(tile));
        for k in [0, 2, 4, 6] {
            let (a, b) = (rows[k], rows[k + 1]);
            (rows[k], rows[k + 1]) = (simd._mm512_unpacklo_pd(a, b), simd._mm512_unpackhi_pd(a, b));
        }
        for pairs in [[(0, 2), (1, 3), (4, 6), (5, 7)], [(0, 4), (1, 5), (2, 6), (3, 7)]] {
            for (i, j) in pairs {
                let (a, b) = (rows[i], rows[j]);
                (rows[i], rows[j]) = (simd._mm512_shuffle_f64x2::<0x88>(a, b), simd._mm512_shuffle_f64x2::<0xdd>(a, b));
            }
        }
        cast(rows)
    }

    #[inline(always)]
    pub fn swap_four(simd: V3, tile: [[f64; 4]; 4]) -> [[f64; 4]; 4] {
        let (simd, [a, b, c, d]): (_, [__m256d; 4]) = (simd.avx, cast(tile));
        let even = (simd._mm256_unpacklo_pd(a, b), simd._mm256_unpacklo_pd(c, d));
        let odd = (simd._mm256_unpackhi_pd(a, b), simd._mm256_unpackhi_pd(c, d));
        cast([
            simd._mm256_permute2f128_pd::<0x20>(even.0, even.1),
            simd._mm256_permute2f128_pd::<0x20>(odd.0, odd.1),
            simd._mm256_permute2f128_pd::<0x31>(even.0, even.1),
            simd._mm256_permute2f128_pd::<0x31>(odd.0, odd.1),
        ])
    }
}

/// The portable instruction set and every vector one that this machine has.
#[cfg(test)]
pub(crate) fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::matrix::Matrix;

    #[test]
    fn every_instruction_set_transposes_every_shape() {
        let values: Vec<i32> = (0..400).collect();
        for arch in instruction_sets() {
            for (rows, cols) in (0..20).flat_map(|rows| (0..20).map(move |cols| (rows, cols))) {
                let mut out = Matrix::zeros(rows, cols).unwrap();
                rows_on(arch, |row| &values[20 * row..], out.all_mut());
                assert!((0..rows).all(|i| (0..cols).all(|j| out[(i, j)] == (20 * i + j) as f64)));
            }
        }
    }
}
