/* Fits, screens and questions. R has checked the types, and counts columns from 0 here. */

#include <string.h>

#include "shim.h"

#define MODEL address(model, "osre_model")
#define LEVEL Rf_asReal(level)
#define COUNT(values) ((size_t)Rf_xlength(values))

/* Returns the table of `function(..., &table, &error)`. */
#define ANSWER(function, ...)              \
  osre_table *table;                       \
  osre_error *error;                       \
  function(__VA_ARGS__, &table, &error);   \
  return take_table(table, error)

/* The same for `function(..., options, &table, &error)`, which reports its progress. */
#define WATCHED_ANSWER(function, ...)                              \
  watcher watcher = {report, PROTECT(R_MakeUnwindCont()), 0};      \
  osre_table *table;                                               \
  osre_error *error;                                               \
  function(__VA_ARGS__, watch(options, &watcher), &table, &error); \
  resume_jump(&watcher, table, NULL, error);                       \
  UNPROTECT(1);                                                    \
  return take_table(table, error)

/* Returns the model of `function(first, &response, options, &fitted, &error)`. */
#define WATCHED_FIT(function, first, columns)                            \
  osre_matrix response = as_matrix(y);                                   \
  SEXP handle = PROTECT(new_model_handle(&response, columns));           \
  watcher watcher = {report, PROTECT(R_MakeUnwindCont()), 0};            \
  osre_model *fitted;                                                    \
  osre_error *error;                                                     \
  function(first, &response, watch(options, &watcher), &fitted, &error); \
  resume_jump(&watcher, NULL, fitted, error);                            \
  UNPROTECT(2);                                                          \
  return take_model(handle, fitted, error)

SEXP fit(SEXP kind, SEXP x, SEXP y, SEXP options, SEXP report) {
  const char *name = *as_strings(kind);
  int is_linear = strcmp(name, "linear") == 0, is_logistic = strcmp(name, "logistic") == 0;
  osre_matrix design = as_matrix(x);
  WATCHED_FIT((is_linear ? osre_fit_linear : is_logistic ? osre_fit_logistic : osre_fit_additive), &design,
              (double)design.cols);
}

SEXP refit(SEXP model, SEXP y, SEXP columns, SEXP options, SEXP report) {
  WATCHED_FIT(osre_model_refit, MODEL, Rf_asReal(columns));
}

SEXP screen(SEXP is_gcps, SEXP x, SEXP y, SEXP options, SEXP report) {
  osre_matrix design = as_matrix(x), responses = as_matrix(y);
  WATCHED_ANSWER((Rf_asLogical(is_gcps) ? screen_gcps : osre_screen), &design, &responses);
}

SEXP simultaneous(SEXP model, SEXP level, SEXP options, SEXP report) {
  WATCHED_ANSWER(osre_model_simultaneous, MODEL, LEVEL);
}

SEXP group_tests(SEXP model, SEXP columns, SEXP sizes, SEXP options, SEXP report) {
  WATCHED_ANSWER(osre_model_group_tests, MODEL, as_sizes(columns), as_sizes(sizes), COUNT(sizes));
}

SEXP model_table(SEXP model, SEXP level) { ANSWER(osre_model_table, MODEL, LEVEL); }

SEXP diagnostics(SEXP model) { ANSWER(osre_model_diagnostics, MODEL); }

SEXP initial_fit(SEXP model) { ANSWER(osre_model_initial_fit, MODEL); }

SEXP predict(SEXP model, SEXP x, SEXP options, SEXP report) {
  osre_matrix rows = as_matrix(x);
  WATCHED_ANSWER(osre_model_predict_with, MODEL, &rows);
}

SEXP mean_response(SEXP model, SEXP x, SEXP level, SEXP options, SEXP report) {
  osre_matrix rows = as_matrix(x);
  WATCHED_ANSWER(osre_model_mean_response_with, MODEL, &rows, LEVEL);
}

SEXP contrasts(SEXP model, SEXP loadings, SEXP level, SEXP options, SEXP report) {
  osre_matrix rows = as_matrix(loadings);
  WATCHED_ANSWER(osre_model_contrasts_with, MODEL, &rows, LEVEL);
}

SEXP covariance(SEXP model, SEXP columns, SEXP options, SEXP report) {
  WATCHED_ANSWER(osre_model_covariance_with, MODEL, as_sizes(columns), COUNT(columns));
}

SEXP squared_norm(SEXP model, SEXP columns, SEXP level, SEXP options, SEXP report) {
  WATCHED_ANSWER(osre_model_squared_norm_with, MODEL, as_sizes(columns), COUNT(columns), LEVEL);
}

SEXP explained_variance(SEXP model, SEXP columns, SEXP level, SEXP options, SEXP report) {
  WATCHED_ANSWER(osre_model_explained_variance_with, MODEL, as_sizes(columns), COUNT(columns), LEVEL);
}

SEXP curve(SEXP model, SEXP column, SEXP points, SEXP level) {
  static const double no_points[1] = {0};
  const double *values = Rf_isNull(points) ? NULL : COUNT(points) > 0 ? REAL_RO(points) : no_points;
  ANSWER(osre_model_curve, MODEL, *as_sizes(column), values, COUNT(points), LEVEL);
}
