//! Keeping clear of a cap on address space, such as `ulimit -v`.
//!
//! Matrices are allocated fallibly, but Rust aborts when an ordinary vector cannot grow. So under a cap
//! a call keeps a margin free for those, and fails once it cannot. Without a cap nothing is measured.

use crate::error::{Error, Result};

/// The margin of any call, for the buffers of matrix products and for the allocator's own growth.
const LEAST_MARGIN: usize = 4 << 20;

/// What starting a thread can take: its stack, and the arena that the GNU allocator maps for it.
pub(crate) const THREAD_BYTES: usize = 132 << 20;

/// A bound on the vectors that a fit, or a question to it, holds for this many rows and columns.
pub(crate) fn vector_bytes(rows: usize, cols: usize) -> usize {
    rows.saturating_mul(256).saturating_add(cols.saturating_mul(512))
}

/// The address space that is left, or `None` if there is no cap.
#[cfg(target_os = "linux")]
pub(crate) fn room() -> Option<usize> {
    use std::io::Read;
    let cap = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    let mut text = [0; 32];
    let length = std::fs::File::open("/proc/self/statm").ok()?.read(&mut text).ok()?;
    let pages: usize = str::from_utf8(&text[..length]).ok()?.split(' ').next()?.parse().ok()?;
    Some(usize::try_from(cap).ok()?.saturating_sub(pages * rustix::param::page_size()))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn room() -> Option<usize> {
    None
}

/// Fails unless `bytes` can be allocated with the least margin to spare.
pub(crate) fn require(bytes: usize) -> Result<()> {
    let bytes = bytes.saturating_add(LEAST_MARGIN);
    // Memory that the allocator has kept for reuse counts as taken, so the allocator has the last word.
    let is_kept = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    if room().is_none_or(|room| room >= bytes || is_kept()) { Ok(()) } else { Err(Error::OutOfMemory { bytes }) }
}

/// [`require`] for a large array, which must also leave room for vectors as long as its sides.
pub(crate) fn require_array(bytes: usize) -> Result<()> {
    if bytes < LEAST_MARGIN / 16 {
        return Ok(());
    }
    require(bytes.saturating_add(bytes.min((256 << 20) + bytes / 8)))
}
