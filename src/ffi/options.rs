//! Option handles.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;

use super::error::{osre_error, osre_status};
use super::guard::{copy, free, guard, required, text};
use super::matrix::{osre_matrix, view};
use crate::numeric::matrix::{BlockMut, zeroed};
use crate::{MatrixView, Options, Result, Value};

/// Named options. A NULL handle means the defaults. Free it with `osre_options_free`.
#[derive(Default)]
pub struct osre_options(Options);

/// The options behind a handle, or the defaults for NULL.
pub(super) fn or_defaults(options: Option<&osre_options>) -> Options {
    options.map(|options| options.0.clone()).unwrap_or_default()
}

/// Runs a fit or a screen on the caller's matrices, with these options.
pub(super) unsafe fn on_matrices<T>(
    work: fn(&MatrixView, &MatrixView, &Options) -> Result<T>,
    (x, y): (Option<&osre_matrix>, Option<&osre_matrix>),
    options: Option<&osre_options>,
) -> Result<T> {
    // SAFETY: the caller vouches for the matrices.
    let (x, y) = unsafe { (view("x", x)?, view("y", y)?) };
    work(&x, &y, &or_defaults(options))
}

/// Gets the stage, the fraction of it that is done, and the caller's pointer; returns 0 to go on and
/// anything else to cancel. It runs only on the calling thread, and must not unwind or `longjmp`.
pub type osre_progress = Option<unsafe extern "C" fn(stage: *const c_char, fraction: f64, user: *mut c_void) -> i32>;

/// A new set of options, all at their defaults.
#[unsafe(no_mangle)]
pub extern "C" fn osre_options_new() -> *mut osre_options {
    Box::into_raw(Box::default())
}

/// Frees options. NULL is allowed. Models do not refer to the options they were fitted with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_free(options: *mut osre_options) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { free(options) }
}

/// An option's type, named as its setter is: "int", "double", "string", "indices", "doubles" or
/// "matrix". NULL if there is no such option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_option_type(name: *const c_char) -> *const c_char {
    // SAFETY: the caller vouches for the string.
    unsafe { text("name", name) }.and_then(Options::type_of).map_or(std::ptr::null(), |kind| kind.as_ptr())
}

unsafe fn set(
    options: Option<&mut osre_options>,
    name: *const c_char,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
    value: impl FnOnce() -> Result<Value>,
) -> osre_status {
    // SAFETY: the caller vouches for the string.
    guard(error, || required("options", options)?.0.set(unsafe { text("name", name) }?, value()?))
}

/// Sets an option to an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_int(
    options: Option<&mut osre_options>,
    name: *const c_char,
    value: i64,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { set(options, name, error, || Ok(value.into())) }
}

/// Sets an option to a real number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_double(
    options: Option<&mut osre_options>,
    name: *const c_char,
    value: f64,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { set(options, name, error, || Ok(value.into())) }
}

/// Sets an option to one of its choices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_string(
    options: Option<&mut osre_options>,
    name: *const c_char,
    value: *const c_char,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { set(options, name, error, || text("value", value).map(Value::from)) }
}

/// Sets an option to a copy of `count` column indices, from 0, or labels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_indices(
    options: Option<&mut osre_options>,
    name: *const c_char,
    values: *const usize,
    count: usize,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { set(options, name, error, || copy("values", values, count).map(Value::from)) }
}

/// Sets an option to a copy of `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_doubles(
    options: Option<&mut osre_options>,
    name: *const c_char,
    values: *const f64,
    count: usize,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { set(options, name, error, || copy("values", values, count).map(Value::from)) }
}

/// Sets an option to a copy of a matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_matrix(
    options: Option<&mut osre_options>,
    name: *const c_char,
    value: Option<&osre_matrix>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    let copy = || {
        // SAFETY: the caller vouches for the matrix.
        let view = unsafe { view("value", value) }?;
        let (rows, cols) = (view.rows(), view.cols());
        let mut values = zeroed(rows.saturating_mul(cols))?;
        if !values.is_empty() {
            view.copy_columns(0..cols, BlockMut::new(&mut values, rows, cols, rows));
        }
        Ok(Value::Matrix { rows, values })
    };
    // SAFETY: the caller vouches for the string.
    unsafe { set(options, name, error, copy) }
}

/// Sets the progress callback, or removes it if `callback` is NULL. `user` is passed to it unread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_options_set_progress(
    options: Option<&mut osre_options>,
    callback: osre_progress,
    user: *mut c_void,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    let user = user.expose_provenance();
    guard(error, || {
        let options = &mut required("options", options)?.0;
        match callback {
            None => options.unset_progress(),
            Some(callback) => options.set_progress(move |stage, fraction| {
                let stage = CString::new(stage).unwrap_or_default();
                // SAFETY: the caller vouches for the function, which runs only on the calling thread.
                unsafe { callback(stage.as_ptr(), fraction, std::ptr::with_exposed_provenance_mut(user)) == 0 }
            }),
        }
        Ok(())
    })
}
