//! Plain loops over a vector, in forms that the compiler vectorizes.

use pulp::Arch;

/// Runs plain loops compiled for the best instruction set. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(loops: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(loops)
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

/// A bit for each value whose magnitude times its scale passes `floor`. Call it inside [`vectorized`].
#[inline(always)]
pub(crate) fn passing(_arch: Arch, values: &[f32; 64], scales: &[f32; 64], floor: f32) -> u64 {
    // AVX-512 compares straight into bits, which the compiler does not find by itself.
    #[cfg(target_arch = "x86_64")]
    if let Arch::V4(simd) = _arch {
        use pulp::Simd;
        let (values, scales): (&[_; 4], &[_; 4]) = (bytemuck::cast_ref(values), bytemuck::cast_ref(scales));
        let mut bits = 0;
        for k in 0..4 {
            let sizes = simd.mul_f32s(simd.abs_f32s(values[k]), scales[k]);
            bits |= u64::from(simd.greater_than_f32s(sizes, simd.splat_f32s(floor)).0) << (16 * k);
        }
        return bits;
    }
    let mut halves = [0_u32; 2];
    for (half, bits) in halves.iter_mut().enumerate() {
        for k in 0..32 {
            *bits |= u32::from(values[32 * half + k].abs() * scales[32 * half + k] > floor) << k;
        }
    }
    u64::from(halves[0]) | u64::from(halves[1]) << 32
}
