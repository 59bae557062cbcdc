//! The order of a long list, by a radix sort of its indices.

use crate::error::{Error, Result};
use crate::numeric::matrix::zeroed;

/// The indices of `values` in ascending order of value.
pub(super) fn ascending(values: &[f64]) -> Result<Vec<usize>> {
    sorted_by_key(values.len(), |index| {
        let bits = values[index].to_bits();
        if values[index].is_sign_negative() { !bits } else { bits | 1 << 63 }
    })
}

/// `0..count` in order of `key`, and then of index.
pub(super) fn sorted_by_key(count: usize, key: impl Fn(usize) -> u64) -> Result<Vec<usize>> {
    // A radix sort on the leading bits of the key, which share a word with the index. The other bits settle ties.
    const INDEX_BITS: u64 = (1 << 31) - 1;
    const SHIFTS: [u32; 3] = [31, 42, 53];
    const DIGITS: usize = 1 << 11;
    if count as u64 > INDEX_BITS + 1 {
        return Err(Error::Limit(format!("{count} columns are past the limit of 2^31")));
    }
    let (mut packed, mut spare, mut starts) =
        (zeroed::<u64>(count)?, zeroed::<u64>(count)?, vec![[0; DIGITS]; SHIFTS.len()]);
    for (index, entry) in packed.iter_mut().enumerate() {
        *entry = key(index) & !INDEX_BITS | index as u64;
        starts.iter_mut().zip(SHIFTS).for_each(|(counts, shift)| counts[(*entry >> shift) as usize % DIGITS] += 1);
    }
    for (starts, shift) in starts.iter_mut().zip(SHIFTS) {
        starts.iter_mut().fold(0_u32, |total, count| total + std::mem::replace(count, total));
        for &entry in &packed {
            let start = &mut starts[(entry >> shift) as usize % DIGITS];
            spare[*start as usize] = entry;
            *start += 1;
        }
        std::mem::swap(&mut packed, &mut spare);
    }
    for run in packed.chunk_by_mut(|a, b| a ^ b <= INDEX_BITS).filter(|run| run.len() > 1) {
        run.iter_mut()
            .for_each(|entry| *entry = key((*entry & INDEX_BITS) as usize) << SHIFTS[0] | *entry & INDEX_BITS);
        run.sort_unstable();
    }
    Ok(packed.into_iter().map(|entry| (entry & INDEX_BITS) as usize).collect())
}
