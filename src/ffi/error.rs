//! Status codes and error handles.

use std::ffi::{CString, c_char};

use super::guard::free;
use crate::{Error, Place};

/// What a call returns: `OSRE_OK` or one of the `OSRE_ERROR_` codes.
pub type osre_status = i32;

/// The call succeeded.
pub const OSRE_OK: osre_status = 0;
/// An argument is NULL, out of range or of the wrong shape.
pub const OSRE_ERROR_ARGUMENT: osre_status = 1;
/// The data cannot be used: a NaN, a constant response, too few rows.
pub const OSRE_ERROR_DATA: osre_status = 2;
/// An option is unknown, has a bad value or does not apply to the call.
pub const OSRE_ERROR_OPTION: osre_status = 3;
/// The question has no meaning for this model.
pub const OSRE_ERROR_UNSUPPORTED: osre_status = 4;
/// The problem is past a size limit.
pub const OSRE_ERROR_LIMIT: osre_status = 5;
/// A large allocation failed.
pub const OSRE_ERROR_MEMORY: osre_status = 6;
/// The progress callback cancelled the call.
pub const OSRE_ERROR_CANCELLED: osre_status = 7;
/// A fault in osre itself.
pub const OSRE_ERROR_INTERNAL: osre_status = 8;

/// Why a call failed. Free it with `osre_error_free`.
pub struct osre_error {
    pub(super) code: osre_status,
    message: CString,
    message_from_one: CString,
    argument: CString,
    place: Place,
}

impl From<Error> for osre_error {
    fn from(error: Error) -> Self {
        let (code, argument) = match &error {
            Error::Argument { argument, .. } | Error::Index { argument, .. } => (OSRE_ERROR_ARGUMENT, *argument),
            Error::Data { argument, .. } => (OSRE_ERROR_DATA, *argument),
            Error::Option { name, .. } => (OSRE_ERROR_OPTION, name.as_str()),
            Error::Unsupported(_) => (OSRE_ERROR_UNSUPPORTED, ""),
            Error::Limit(_) => (OSRE_ERROR_LIMIT, ""),
            Error::OutOfMemory { .. } => (OSRE_ERROR_MEMORY, ""),
            Error::Cancelled => (OSRE_ERROR_CANCELLED, ""),
            Error::Internal(_) => (OSRE_ERROR_INTERNAL, ""),
        };
        let text = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
        Self {
            code,
            message: text(&error.to_string()),
            argument: text(argument),
            place: if let Error::Data { place, .. } = error { place } else { Place::default() },
            message_from_one: text(&error.counted_from_one().to_string()),
        }
    }
}

/// The message, in UTF-8, with rows and columns counted from 0. It lives as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn osre_error_message(error: Option<&osre_error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// The message with rows and columns counted from 1, for hosts that count so.
#[unsafe(no_mangle)]
pub extern "C" fn osre_error_message_from_one(error: Option<&osre_error>) -> *const c_char {
    error.map_or(c"", |error| &error.message_from_one).as_ptr()
}

/// The status that the failed call returned, or `OSRE_OK` for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn osre_error_code(error: Option<&osre_error>) -> osre_status {
    error.map_or(OSRE_OK, |error| error.code)
}

/// The name of the argument or option at fault, or "".
#[unsafe(no_mangle)]
pub extern "C" fn osre_error_argument(error: Option<&osre_error>) -> *const c_char {
    error.map_or(c"", |error| &error.argument).as_ptr()
}

/// The row of that argument in which the fault lies, from 0, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn osre_error_row(error: Option<&osre_error>) -> i64 {
    error.and_then(|error| error.place.row).map_or(-1, |row| row as i64)
}

/// The column of that argument in which the fault lies, from 0, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn osre_error_column(error: Option<&osre_error>) -> i64 {
    error.and_then(|error| error.place.column).map_or(-1, |column| column as i64)
}

/// Frees an error. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_error_free(error: *mut osre_error) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { free(error) }
}
