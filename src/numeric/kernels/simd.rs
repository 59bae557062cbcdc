//! What lets one kernel serve both precisions, every instruction set and any length of vector.

use bytemuck::Pod;
use pulp::{Arch, Simd, WithSimd};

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

/// How a kernel reads and writes what is left of a vector after its whole registers.
///
/// Masked access is slow, so a vector of at least one register has its last register read whole,
/// overlapping the one before. Only a `SHORT` vector is masked.
#[derive(Clone, Copy)]
pub(super) struct Tail<S, const SHORT: bool>(pub S);

impl<S: Simd, const SHORT: bool> Tail<S, SHORT> {
    #[inline(always)]
    pub(super) fn load<T: Real>(self, values: &[T]) -> T::Lanes<S> {
        if SHORT { T::load_tail(self.0, values) } else { T::split::<S>(&values[values.len() - lanes::<T, S>()..]).0[0] }
    }

    /// Like `load`, with zeros in the overlap, so that a sum counts nothing twice.
    #[inline(always)]
    pub(super) fn load_once<T: Real>(self, values: &[T]) -> T::Lanes<S> {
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
    pub(super) fn store<T: Real>(self, values: &mut [T], last: T::Lanes<S>) {
        let start = values.len().saturating_sub(lanes::<T, S>());
        if SHORT { T::store_tail(self.0, values, last) } else { T::split_mut::<S>(&mut values[start..]).0[0] = last }
    }
}

#[inline(always)]
fn lanes<T: Real, S: Simd>() -> usize {
    size_of::<T::Lanes<S>>() / size_of::<T>()
}

/// A loop over vectors of one length.
pub(super) trait Kernel<T> {
    fn length(&self) -> usize;
    fn run<S: Simd, const SHORT: bool>(self, tail: Tail<S, SHORT>);
}

#[inline(always)]
pub(super) fn launch<T: Real>(arch: Arch, kernel: impl Kernel<T>) {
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
