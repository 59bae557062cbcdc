//! What every entry point does: check pointers, catch panics, and hand out results and errors.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::error::{OSRE_OK, osre_error, osre_status};
use crate::numeric::matrix::zeroed;
use crate::{Error, Result};

/// Runs `body`, turning an error or a panic into a status and an error handle.
pub(super) fn guard(
    error: Option<&mut MaybeUninit<*mut osre_error>>,
    body: impl FnOnce() -> Result<()>,
) -> osre_status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(message.unwrap_or("a panic without a message").to_owned()))
    });
    let failure = outcome.err().map(osre_error::from);
    let status = failure.as_ref().map_or(OSRE_OK, |failure| failure.code);
    if let Some(slot) = error {
        slot.write(failure.map_or(std::ptr::null_mut(), |failure| Box::into_raw(Box::new(failure))));
    }
    status
}

/// [`guard`] for a call that makes a handle, which is NULL on failure.
pub(super) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
    body: impl FnOnce() -> Result<T>,
) -> osre_status {
    guard(error, || {
        let out = required("out", out)?.write(std::ptr::null_mut());
        body().map(|value| *out = Box::into_raw(Box::new(value)))
    })
}

/// Frees a handle made by [`create`], unless it is NULL.
pub(super) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the handle came from `Box::into_raw`, and the caller gives it up.
        drop(unsafe { Box::from_raw(handle) });
    }
}

pub(super) fn required<T>(argument: &'static str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Error::argument(argument, "is NULL"))
}

/// `count` elements at `values`, which may be NULL if there are none.
pub(super) unsafe fn slice<'a, T>(argument: &'static str, values: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required(argument, (!values.is_null()).then_some(()))?;
    if !values.is_aligned() {
        return Err(Error::argument(argument, "is not aligned for its element type"));
    }
    // No process has 2^48 bytes in one array, so a count past that is a mistake, such as a negative number.
    if (count as u128) * (size_of::<T>() as u128) > (1 << 48).min(isize::MAX as u128) {
        return Err(Error::argument(argument, format!("{count} elements cannot be in memory")));
    }
    // SAFETY: the pointer is aligned and not NULL, and the caller vouches for its length.
    Ok(unsafe { std::slice::from_raw_parts(values, count) })
}

/// A copy of [`slice`], or an out-of-memory error.
pub(super) unsafe fn copy<T: bytemuck::Pod>(argument: &'static str, values: *const T, count: usize) -> Result<Vec<T>> {
    // SAFETY: passed on from the caller.
    let values = unsafe { slice(argument, values, count) }?;
    let mut copy = zeroed(count)?;
    copy.copy_from_slice(values);
    Ok(copy)
}

/// A NUL-terminated UTF-8 string.
pub(super) unsafe fn text<'a>(argument: &'static str, text: *const c_char) -> Result<&'a str> {
    required(argument, (!text.is_null()).then_some(()))?;
    // SAFETY: the pointer is not NULL, and the caller vouches for its terminator.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Error::argument(argument, "is not valid UTF-8"))
}

/// An array of `count` strings.
pub(super) unsafe fn texts<'a>(
    argument: &'static str,
    all: *const *const c_char,
    count: usize,
) -> Result<Vec<&'a str>> {
    // SAFETY: the caller vouches for the array and for each string in it.
    unsafe { slice(argument, all, count)?.iter().map(|&one| text(argument, one)).collect() }
}
