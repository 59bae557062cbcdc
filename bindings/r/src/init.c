/* What happens on load. */

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "shim.h"

static SEXP version(void) { return Rf_mkString(osre_version()); }

/* The cast through `void (*)(void)` is the one that compilers take for any function. */
#define ENTRY(name, arguments) {#name, (DL_FUNC)(void (*)(void))name, arguments}

static const R_CallMethodDef entries[] = {
    ENTRY(version, 0),      ENTRY(integer64_as_double, 1), ENTRY(is_live, 1),
    ENTRY(option_type, 1),  ENTRY(new_options, 0),         ENTRY(set_option, 4),
    ENTRY(fit, 5),          ENTRY(refit, 5),               ENTRY(screen, 5),
    ENTRY(simultaneous, 4), ENTRY(group_tests, 5),         ENTRY(model_table, 2),
    ENTRY(diagnostics, 1),  ENTRY(initial_fit, 1),         ENTRY(predict, 4),
    ENTRY(contrasts, 5),    ENTRY(mean_response, 5),       ENTRY(covariance, 4),
    ENTRY(squared_norm, 5), ENTRY(explained_variance, 5),  ENTRY(curve, 4),
    ENTRY(new_table, 1),    ENTRY(merge_tables, 3),        ENTRY(top_rows, 2),
    ENTRY(table_text, 3),   ENTRY(tie, 2),                 ENTRY(tied, 1),
    {NULL, NULL, 0}};

attribute_visible void R_init_osre(DllInfo *dll) {
  if (osre_abi_version() < OSRE_ABI_VERSION) {
    Rf_error("osre needs interface version %d, and its library has %d", OSRE_ABI_VERSION, (int)osre_abi_version());
  }
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
