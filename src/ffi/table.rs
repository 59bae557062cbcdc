//! Table handles.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use super::error::{osre_error, osre_status};
use super::guard::{copy, create, free, guard, required, slice, text, texts};
use super::options::{or_defaults, osre_options};
use crate::memory::require;
use crate::table::ColumnType;
use crate::{Status, Table};

/// `status`: the row is usable.
pub const OSRE_ROW_OK: i32 = 0;
/// `status`: the column is constant.
pub const OSRE_ROW_CONSTANT: i32 = 1;
/// `status`: the column duplicates another or is a combination of others.
pub const OSRE_ROW_NOT_IDENTIFIABLE: i32 = 2;
/// `status`: a solver did not converge.
pub const OSRE_ROW_NOT_CONVERGED: i32 = 3;
/// `status`: the column was left out on request.
pub const OSRE_ROW_EXCLUDED: i32 = 4;
/// `status`: fewer than half of the splits of `prescreen` kept the column.
pub const OSRE_ROW_SCREENED_OUT: i32 = 5;

const _: () = assert!(
    OSRE_ROW_OK == Status::Ok as i32
        && OSRE_ROW_CONSTANT == Status::Constant as i32
        && OSRE_ROW_NOT_IDENTIFIABLE == Status::NotIdentifiable as i32
        && OSRE_ROW_NOT_CONVERGED == Status::NotConverged as i32
        && OSRE_ROW_EXCLUDED == Status::Excluded as i32
        && OSRE_ROW_SCREENED_OUT == Status::ScreenedOut as i32
);

/// Named columns of doubles. Immutable. Free it with `osre_table_free`.
pub struct osre_table(pub(super) Table);

/// The number of rows, or 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn osre_table_rows(table: Option<&osre_table>) -> usize {
    table.map_or(0, |table| table.0.rows())
}

/// The number of columns, or 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn osre_table_cols(table: Option<&osre_table>) -> usize {
    table.map_or(0, |table| table.0.cols())
}

/// The name of a column, or NULL if there is none. It lives as long as the table.
#[unsafe(no_mangle)]
pub extern "C" fn osre_table_column_name(table: Option<&osre_table>, index: usize) -> *const c_char {
    table.and_then(|table| table.0.c_name(index)).map_or(std::ptr::null(), CStr::as_ptr)
}

/// The values of a column, or NULL if there is none. They live as long as the table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_table_column(table: Option<&osre_table>, name: *const c_char) -> *const f64 {
    // SAFETY: the caller vouches for the string.
    let name = unsafe { text("name", name) }.ok();
    table.zip(name).and_then(|(table, name)| table.0.column(name)).map_or(std::ptr::null(), <[f64]>::as_ptr)
}

/// What the doubles in a column of this name stand for: "index" for a column of x counted from 0,
/// "integer", "flag" for 0 or 1, and otherwise "double".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_column_type(name: *const c_char) -> *const c_char {
    // SAFETY: the caller vouches for the string.
    match unsafe { text("name", name) }.map_or(ColumnType::Double, ColumnType::of) {
        ColumnType::Index => c"index",
        ColumnType::Integer => c"integer",
        ColumnType::Flag => c"flag",
        ColumnType::Double => c"double",
    }
    .as_ptr()
}

/// A table made from copies of `cols` named columns, each `rows` long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_table_new(
    names: *const *const c_char,
    columns: *const *const f64,
    rows: usize,
    cols: usize,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the arrays.
    create(out, error, || unsafe {
        let columns = slice("columns", columns, cols)?.iter().map(|&column| copy("columns", column, rows));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        Table::from_columns(texts("names", names, cols)?.into_iter().zip(columns)).map(osre_table)
    })
}

/// Stacks the tables of `count` shards, and redoes all that depends on more than one row.
///
/// Shards of a fit differ in `targets`; their `p_holm` and `p_fdr` are redone. Shards of a screen are
/// blocks of columns, whose `column` the caller has renumbered; their ranks and selection are redone
/// from `rows`, the number of rows of x, and from the screen's `options`. A fit's merge uses neither.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_table_merge(
    tables: *const *const osre_table,
    count: usize,
    rows: usize,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    create(out, error, || {
        // SAFETY: the caller vouches for the array, and an optional reference is laid out as a pointer.
        let tables = unsafe { slice("tables", tables.cast::<Option<&osre_table>>(), count) }?;
        let tables =
            tables.iter().map(|&table| Ok(&required("tables", table)?.0)).collect::<crate::Result<Vec<_>>>()?;
        require(tables.iter().map(|table| 8 * table.rows() * (table.cols() + 8)).fold(0, usize::saturating_add))?;
        crate::merge(&tables, rows, &or_defaults(options)).map(osre_table)
    })
}

/// A table of the `count` most notable rows: by `rank` if there is one, otherwise by `p_value`.
#[unsafe(no_mangle)]
pub extern "C" fn osre_table_top(
    table: Option<&osre_table>,
    count: usize,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    create(out, error, || {
        let table = &required("table", table)?.0;
        require(16 * table.rows() + 8 * table.cols() * table.rows().min(count))?;
        Ok(osre_table(table.top(count)))
    })
}

/// The table as aligned UTF-8 text. Free it with `osre_text_free`.
///
/// `columns` picks and orders the table's columns; with none, all are shown. `labels`, if there are
/// any, names every column of x, to stand in place of the indices in `column` and `other`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_table_text(
    table: Option<&osre_table>,
    columns: *const *const c_char,
    column_count: usize,
    labels: *const *const c_char,
    label_count: usize,
    out: Option<&mut MaybeUninit<*mut c_char>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    guard(error, || {
        let out = required("out", out)?.write(std::ptr::null_mut());
        // SAFETY: the caller vouches for the arrays.
        let names = unsafe { (texts("columns", columns, column_count)?, texts("labels", labels, label_count)?) };
        let table = &required("table", table)?.0;
        let cols = if column_count == 0 { table.cols() } else { column_count };
        require((128 * table.rows()).saturating_mul(cols))?;
        let text = table.text(&names.0, &names.1)?;
        *out = CString::new(text).unwrap_or_default().into_raw();
        Ok(())
    })
}

/// Frees text from `osre_table_text`. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_text_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: the text came from `CString::into_raw`, and the caller gives it up unchanged.
        drop(unsafe { CString::from_raw(text) });
    }
}

/// Frees a table. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_table_free(table: *mut osre_table) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { free(table) }
}
