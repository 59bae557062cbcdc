//! Failing before memory runs out, since neither Rust nor Linux would let the host process live.
//!
//! Matrices are allocated fallibly, but Rust aborts when an ordinary vector cannot grow. So under a cap on
//! address space, such as `ulimit -v`, a call keeps a margin free for those, and fails once it cannot.
//! Linux also grants more memory than the machine has, and then kills the process that writes to it.

use crate::error::{Error, Result};

/// The margin of any call, for the buffers of matrix products and for the allocator's own growth.
const LEAST_MARGIN: usize = 4 << 20;

/// Memory that the system itself needs.
const SYSTEM_BYTES: usize = 256 << 20;

/// What starting a thread can take: its stack, and the arena that the GNU allocator maps for it.
pub(crate) const THREAD_BYTES: usize = 132 << 20;

/// A bound on the vectors that a fit, or a question to it, holds for this many rows and columns.
pub(crate) fn vector_bytes(rows: usize, cols: usize) -> usize {
    rows.saturating_mul(256).saturating_add(cols.saturating_mul(512))
}

/// The bytes of this process's address space, and the bytes of it that are resident and private.
#[cfg(target_os = "linux")]
fn in_use() -> Option<(usize, usize)> {
    use std::io::Read;
    // The text goes on the stack, since the heap may be full.
    let mut text = [0; 96];
    let length = std::fs::File::open("/proc/self/statm").ok()?.read(&mut text).ok()?;
    let mut fields = str::from_utf8(&text[..length]).ok()?.split(' ');
    let mut bytes = || Some(fields.next()?.parse::<usize>().ok()? * rustix::param::page_size());
    let (mapped, resident, shared) = (bytes()?, bytes()?, bytes()?);
    Some((mapped, resident.saturating_sub(shared)))
}

/// The address space that is left, or `None` if there is no cap.
#[cfg(target_os = "linux")]
pub(crate) fn room() -> Option<usize> {
    let cap = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    Some(usize::try_from(cap).ok()?.saturating_sub(in_use()?.0))
}

/// The machine's memory and swap that this process does not hold. Others' memory counts as free, since it may be.
#[cfg(target_os = "linux")]
fn machine_room() -> Option<usize> {
    let machine = rustix::system::sysinfo();
    let total = (u128::from(machine.totalram) + u128::from(machine.totalswap)) * u128::from(machine.mem_unit);
    Some(usize::try_from(total).ok()?.saturating_sub(in_use()?.1))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn room() -> Option<usize> {
    None
}

#[cfg(not(target_os = "linux"))]
use room as machine_room;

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
    if bytes > 8 * LEAST_MARGIN && machine_room().is_some_and(|room| room < bytes.saturating_add(SYSTEM_BYTES)) {
        return Err(Error::OutOfMemory { bytes });
    }
    require(bytes.saturating_add(bytes.min((256 << 20) + bytes / 8)))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// Linux would grant an array of nearly its whole memory.
    #[test]
    fn an_array_that_the_machine_cannot_hold_is_refused() {
        assert!(matches!(require_array(machine_room().unwrap()), Err(Error::OutOfMemory { .. })));
        assert!(require_array(1 << 27).is_ok());
    }
}
