/* R's values as the library's, and back. */

#include <limits.h>
#include <math.h>
#include <string.h>

#include "shim.h"

/* Lends doubles, integers or logicals in place. A vector is one column. */
osre_matrix as_matrix(SEXP x) {
  int is_double = TYPEOF(x) == REALSXP, is_matrix = Rf_isMatrix(x);
  const void *data = is_double ? (const void *)REAL_RO(x) : (const void *)INTEGER_RO(x);
  size_t rows = is_matrix ? (size_t)Rf_nrows(x) : (size_t)XLENGTH(x), cols = is_matrix ? (size_t)Rf_ncols(x) : 1;
  return (osre_matrix){data, rows, cols, 0, 0, is_double ? OSRE_F64 : OSRE_I32};
}

/* Integers that are not negative, in memory that R frees after the call. Only R's NULL gives NULL. */
const size_t *as_sizes(SEXP values) {
  if (Rf_isNull(values)) return NULL;
  const int *given = INTEGER_RO(values);
  size_t count = (size_t)XLENGTH(values), *sizes = (size_t *)R_alloc(count + 1, sizeof *sizes);
  for (size_t i = 0; i < count; i++) sizes[i] = (size_t)given[i];
  return sizes;
}

const char *const *as_strings(SEXP strings) {
  R_xlen_t count = Rf_xlength(strings);
  const char **texts = (const char **)R_alloc((size_t)count + 1, sizeof *texts);
  for (R_xlen_t i = 0; i < count; i++) texts[i] = Rf_translateCharUTF8(STRING_ELT(strings, i));
  return texts;
}

static SEXP position(int64_t index) { return Rf_ScalarReal(index < 0 ? NA_REAL : (double)index + 1); }

static SEXP copy_error(void *error) {
  const char *names[] = {"message", "code", "argument", "row", "column", ""};
  SEXP failure = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(failure, 0, Rf_ScalarString(Rf_mkCharCE(osre_error_message_from_one(error), CE_UTF8)));
  SET_VECTOR_ELT(failure, 1, Rf_ScalarInteger(osre_error_code(error)));
  SET_VECTOR_ELT(failure, 2, Rf_ScalarString(Rf_mkCharCE(osre_error_argument(error), CE_UTF8)));
  SET_VECTOR_ELT(failure, 3, position(osre_error_row(error)));
  SET_VECTOR_ELT(failure, 4, position(osre_error_column(error)));
  Rf_classgets(failure, PROTECT(Rf_mkString("osre_failure")));
  UNPROTECT(2);
  return failure;
}

static void free_error(void *error) { osre_error_free(error); }

/* A list that describes the error, which is freed, or R's NULL if there is none. */
SEXP take_failure(osre_error *error) {
  return error ? R_ExecWithCleanup(copy_error, error, free_error, error) : R_NilValue;
}

/* Indices, counted from 1, and codes become integers, and flags become logicals. */
static SEXP copy_column(const char *name, const double *values, int rows) {
  const char *type = osre_column_type(name);
  int is_index = strcmp(type, "index") == 0, is_flag = strcmp(type, "flag") == 0;
  int is_whole = strcmp(type, "double") != 0;
  SEXP column = Rf_allocVector(is_flag ? LGLSXP : is_whole ? INTSXP : REALSXP, rows);
  if (is_whole) {
    int *out = INTEGER(column);
    for (int i = 0; i < rows; i++) out[i] = fabs(values[i]) < INT_MAX ? (int)values[i] + is_index : NA_INTEGER;
  } else if (rows > 0) {
    memcpy(REAL(column), values, (size_t)rows * sizeof *values);
  }
  return column;
}

static SEXP copy_table(void *table) {
  if (osre_table_rows(table) > INT_MAX) Rf_error("the table has more rows than a data frame can hold");
  int rows = (int)osre_table_rows(table), cols = (int)osre_table_cols(table);
  SEXP frame = PROTECT(Rf_allocVector(VECSXP, cols)), names = PROTECT(Rf_allocVector(STRSXP, cols));
  for (int j = 0; j < cols; j++) {
    const char *name = osre_table_column_name(table, (size_t)j);
    SET_STRING_ELT(names, j, Rf_mkCharCE(name, CE_UTF8));
    SET_VECTOR_ELT(frame, j, copy_column(name, osre_table_column(table, name), rows));
  }
  /* R's compact form of the row names 1 to `rows`. */
  SEXP row_names = PROTECT(Rf_allocVector(INTSXP, 2));
  INTEGER(row_names)[0] = NA_INTEGER;
  INTEGER(row_names)[1] = -rows;
  Rf_namesgets(frame, names);
  Rf_setAttrib(frame, R_RowNamesSymbol, row_names);
  Rf_classgets(frame, PROTECT(Rf_mkString("data.frame")));
  UNPROTECT(4);
  return frame;
}

static void free_table(void *table) { osre_table_free(table); }

/* The outcome of a call, as a data frame or a failure. Both handles are freed. */
SEXP take_table(osre_table *table, osre_error *error) {
  return error ? take_failure(error) : R_ExecWithCleanup(copy_table, table, free_table, table);
}

/* bit64 keeps its integers in the bits of doubles, and its methods may not be loaded. */
SEXP integer64_as_double(SEXP x) {
  R_xlen_t count = XLENGTH(x);
  const double *bits = REAL_RO(x);
  SEXP converted = PROTECT(Rf_allocVector(REALSXP, count));
  double *out = REAL(converted);
  for (R_xlen_t i = 0; i < count; i++) {
    int64_t value;
    memcpy(&value, bits + i, sizeof value);
    out[i] = value == INT64_MIN ? NA_REAL : (double)value;
  }
  UNPROTECT(1);
  return converted;
}
