/* The bare C calls that overhead.R compares the package with, on one thread. */

#include <Rinternals.h>
#include <osre.h>
#include <time.h>

SEXP cpu_milliseconds(void) { return ScalarReal(1000.0 * (double)clock() / CLOCKS_PER_SEC); }

SEXP bare(SEXP is_fit, SEXP x, SEXP y) {
  osre_matrix design = {REAL_RO(x), (size_t)nrows(x), (size_t)ncols(x), 0, 0, OSRE_F64};
  osre_matrix response = {REAL_RO(y), design.rows, 1, 0, 0, OSRE_F64};
  osre_options *options = osre_options_new();
  osre_options_set_int(options, "threads", 1, NULL);
  osre_model *model = NULL;
  osre_table *table = NULL;
  if (asLogical(is_fit)) {
    osre_fit_linear(&design, &response, options, &model, NULL);
    osre_model_table(model, 0.95, &table, NULL);
  } else {
    screen_gcps(&design, &response, options, &table, NULL);
  }
  int failed = table == NULL;
  osre_table_free(table);
  osre_model_free(model);
  osre_options_free(options);
  if (failed) error("the bare call failed");
  return R_NilValue;
}
