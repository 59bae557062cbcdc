/* Work on tables that R holds. */

#include <string.h>

#include "shim.h"

static void free_table(SEXP handle) { osre_table_free(R_ExternalPtrAddr(handle)); }

static const double *counted_from_zero(const double *indices, R_xlen_t count) {
  double *offsets = (double *)R_alloc((size_t)count + 1, sizeof *offsets);
  for (R_xlen_t i = 0; i < count; i++) offsets[i] = indices[i] - 1;
  return offsets;
}

/* A handle to the library's copy of a named list of doubles. */
SEXP new_table(SEXP columns) {
  R_xlen_t cols = XLENGTH(columns), rows = cols > 0 ? XLENGTH(VECTOR_ELT(columns, 0)) : 0;
  const double **values = (const double **)R_alloc((size_t)cols + 1, sizeof *values);
  const char *const *names = as_strings(Rf_getAttrib(columns, R_NamesSymbol));
  for (R_xlen_t j = 0; j < cols; j++) {
    if (XLENGTH(VECTOR_ELT(columns, j)) != rows) Rf_error("table: its columns differ in length");
    values[j] = REAL_RO(VECTOR_ELT(columns, j));
    if (strcmp(osre_column_type(names[j]), "index") == 0) values[j] = counted_from_zero(values[j], rows);
  }
  SEXP handle = PROTECT(new_handle("osre_table", free_table));
  osre_table *table;
  osre_error *error;
  osre_table_new(names, values, (size_t)rows, (size_t)cols, &table, &error);
  R_SetExternalPtrAddr(handle, table);
  UNPROTECT(1);
  return error ? take_failure(error) : handle;
}

SEXP merge_tables(SEXP tables, SEXP rows, SEXP options) {
  R_xlen_t count = XLENGTH(tables);
  const osre_table **shards = (const osre_table **)R_alloc((size_t)count + 1, sizeof *shards);
  for (R_xlen_t i = 0; i < count; i++) shards[i] = address(VECTOR_ELT(tables, i), "osre_table");
  osre_table *table;
  osre_error *error;
  osre_table_merge(shards, (size_t)count, *as_sizes(rows), address(options, "osre_options"), &table, &error);
  return take_table(table, error);
}

SEXP top_rows(SEXP table, SEXP count) {
  osre_table *top;
  osre_error *error;
  osre_table_top(address(table, "osre_table"), *as_sizes(count), &top, &error);
  return take_table(top, error);
}

static SEXP copy_text(void *text) { return Rf_ScalarString(Rf_mkCharCE(text, CE_UTF8)); }

static void free_text(void *text) { osre_text_free(text); }

SEXP table_text(SEXP table, SEXP columns, SEXP labels) {
  char *text;
  osre_error *error;
  osre_table_text(address(table, "osre_table"), as_strings(columns), (size_t)XLENGTH(columns), as_strings(labels),
                  (size_t)XLENGTH(labels), &text, &error);
  return error ? take_failure(error) : R_ExecWithCleanup(copy_text, text, free_text, text);
}
