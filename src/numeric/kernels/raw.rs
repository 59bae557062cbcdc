//! Calls on raw pointers. This is the only file outside `ffi` that holds `unsafe`.
#![allow(unsafe_code)]

use super::simd::Real;
use crate::numeric::matrix::{Block, BlockMut};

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
