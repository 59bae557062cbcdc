/* Between R and the C interface. R leaves a function by `longjmp`, which must never cross the library's frames or
 * strand a handle: so the library's errors return as values for R to raise, and a jump out of the progress callback
 * is held until the library has returned. */

#ifndef SHIM_H
#define SHIM_H

#define R_NO_REMAP
#include <Rinternals.h>
#include <osre.h>

/* values.c */
osre_matrix as_matrix(SEXP x);
const size_t *as_sizes(SEXP values);
const char *const *as_strings(SEXP strings);
SEXP take_failure(osre_error *error);
SEXP take_table(osre_table *table, osre_error *error);
SEXP integer64_as_double(SEXP x);

/* handles.c */
SEXP new_handle(const char *kind, R_CFinalizer_t finalizer);
void *address(SEXP handle, const char *kind);
SEXP new_model_handle(const osre_matrix *y, double columns);
SEXP take_model(SEXP handle, osre_model *model, osre_error *error);
SEXP is_live(SEXP handle);
SEXP tie(SEXP handle, SEXP value);
SEXP tied(SEXP reference);

/* options.c */
typedef struct watcher {
  SEXP report; /* A function of stage and fraction, or NULL. */
  SEXP jump;   /* Where R was going when it left the callback. */
  int jumped;
} watcher;
const osre_options *watch(SEXP options, watcher *watcher);
void resume_jump(const watcher *watcher, osre_table *table, osre_model *model, osre_error *error);
SEXP option_type(SEXP name);
SEXP new_options(void);
SEXP set_option(SEXP options, SEXP name, SEXP type, SEXP value);

/* calls.c */
SEXP fit(SEXP kind, SEXP x, SEXP y, SEXP options, SEXP report);
SEXP refit(SEXP model, SEXP y, SEXP columns, SEXP options, SEXP report);
SEXP screen(SEXP is_gcps, SEXP x, SEXP y, SEXP options, SEXP report);
SEXP simultaneous(SEXP model, SEXP level, SEXP options, SEXP report);
SEXP group_tests(SEXP model, SEXP columns, SEXP sizes, SEXP options, SEXP report);
SEXP model_table(SEXP model, SEXP level);
SEXP diagnostics(SEXP model);
SEXP initial_fit(SEXP model);
SEXP predict(SEXP model, SEXP x, SEXP options, SEXP report);
SEXP mean_response(SEXP model, SEXP x, SEXP level, SEXP options, SEXP report);
SEXP contrasts(SEXP model, SEXP loadings, SEXP level, SEXP options, SEXP report);
SEXP covariance(SEXP model, SEXP columns, SEXP options, SEXP report);
SEXP squared_norm(SEXP model, SEXP columns, SEXP level, SEXP options, SEXP report);
SEXP explained_variance(SEXP model, SEXP columns, SEXP level, SEXP options, SEXP report);
SEXP curve(SEXP model, SEXP column, SEXP points, SEXP level);

/* tables.c */
SEXP new_table(SEXP columns);
SEXP merge_tables(SEXP tables, SEXP rows, SEXP options);
SEXP top_rows(SEXP table, SEXP count);
SEXP table_text(SEXP table, SEXP columns, SEXP labels);

#endif
