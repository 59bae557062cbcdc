//! A vector of doubles with arithmetic operators, for kernels that give each lane a problem of its own.
//!
//! No operation here mixes one lane's value into another, so a lane's result never depends on its neighbours.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use pulp::Simd;

/// The most lanes of any instruction set.
pub(crate) const MOST_LANES: usize = 8;

/// As many doubles as the instruction set `S` holds in a register.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(pub S, pub S::f64s);

/// A truth value for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd>(S, S::m64s);

macro_rules! binary {
    ($($type:ident: $trait:ident $name:ident = $call:ident),*) => {$(
        impl<S: Simd> $trait for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(self.0, self.0.$call(self.1, other.1))
            }
        }
    )*};
}
binary!(Lanes: Add add = add_f64s, Lanes: Sub sub = sub_f64s, Lanes: Mul mul = mul_f64s, Lanes: Div div = div_f64s);
binary!(Mask: BitAnd bitand = and_m64s, Mask: BitOr bitor = or_m64s, Mask: BitXor bitxor = xor_m64s);

macro_rules! methods {
    ($($name:ident -> $type:ident = $call:ident),*) => {$(
        #[inline(always)]
        pub fn $name(self, other: Self) -> $type<S> {
            $type(self.0, self.0.$call(self.1, other.1))
        }
    )*};
}

impl<S: Simd> Lanes<S> {
    methods!(min -> Lanes = min_f64s, max -> Lanes = max_f64s);
    methods!(lt -> Mask = less_than_f64s, le -> Mask = less_than_or_equal_f64s, eq -> Mask = equal_f64s);

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(simd, simd.splat_f64s(value))
    }

    /// `self + a * b`.
    #[inline(always)]
    pub fn plus_product(self, a: Self, b: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f64s(a.1, b.1, self.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.abs_f64s(self.1))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0, self.0.sqrt_f64s(self.1))
    }

    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        bytemuck::cast_slice(std::slice::from_ref(&self.1))
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.1))
    }
}

impl<S: Simd> Mask<S> {
    /// `yes` in the lanes that are true, and `no` in the others.
    #[inline(always)]
    pub fn select(self, yes: Lanes<S>, no: Lanes<S>) -> Lanes<S> {
        Lanes(self.0, self.0.select_f64s(self.1, yes.1, no.1))
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> bool {
        self.select(Lanes::splat(self.0, 1.0), Lanes::splat(self.0, 0.0)).values()[lane] > 0.0
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        bytemuck::bytes_of(&self.1).iter().fold(0, |any, byte| any | byte) != 0
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0, self.0.not_m64s(self.1))
    }
}

/// Compiles a hot loop as a function of its own, so that it has all the registers.
/// Mark the closure `#[inline(always)]`.
#[inline(never)]
pub(crate) fn apart<S: Simd, R>(simd: S, loops: impl FnOnce() -> R) -> R {
    Simd::vectorize(simd, loops)
}
