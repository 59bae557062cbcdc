//! The C interface: pointers in, handles out. cbindgen makes `include/osre.h` from this module.
//!
//! Every function trusts one thing, which the header states: a pointer that is not NULL points to
//! what its type and its count say. Everything else is checked.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod error;
mod guard;
mod matrix;
mod model;
mod options;
mod queries;
mod screening;
mod table;

use std::ffi::c_char;

/// Rises whenever the interface grows. A program needs a library whose value is at least its own.
pub const OSRE_ABI_VERSION: i32 = 2;

/// The `OSRE_ABI_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn osre_abi_version() -> i32 {
    OSRE_ABI_VERSION
}

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn osre_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
