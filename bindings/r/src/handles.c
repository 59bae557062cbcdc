/* External pointers that own the library's handles. Each is made before the call that fills it, so that no
 * allocation can fail in between. `readRDS` restores them as null pointers. */

#include "shim.h"

SEXP new_handle(const char *kind, R_CFinalizer_t finalizer) {
  SEXP handle = PROTECT(R_MakeExternalPtr(NULL, Rf_install(kind), R_NilValue));
  R_RegisterCFinalizerEx(handle, finalizer, FALSE);
  UNPROTECT(1);
  return handle;
}

SEXP is_live(SEXP handle) { return Rf_ScalarLogical(TYPEOF(handle) == EXTPTRSXP && R_ExternalPtrAddr(handle)); }

void *address(SEXP handle, const char *kind) {
  if (!Rf_asLogical(is_live(handle)) || R_ExternalPtrTag(handle) != Rf_install(kind)) {
    Rf_error("this is no live %s", kind);
  }
  return R_ExternalPtrAddr(handle);
}

/* R's collector cannot see the library's memory, so a loop of fits has to ask it for the models that were dropped. */
#define SPARE_BYTES 536870912.0
static double held_bytes = 0, collect_at_bytes = SPARE_BYTES;

static void free_model(SEXP handle) {
  if (!R_ExternalPtrAddr(handle)) return;
  osre_model_free(R_ExternalPtrAddr(handle));
  R_ClearExternalPtr(handle);
  held_bytes -= REAL(R_ExternalPtrProtected(handle))[0];
}

SEXP new_model_handle(const osre_matrix *y, double columns) {
  if (held_bytes > collect_at_bytes) {
    R_gc();
    collect_at_bytes = 2 * held_bytes + SPARE_BYTES;
  }
  SEXP handle = PROTECT(new_handle("osre_model", free_model));
  R_SetExternalPtrProtected(handle, Rf_ScalarReal(2 * sizeof(double) * (double)y->rows * columns));
  UNPROTECT(1);
  return handle;
}

/* The outcome of a fit, as the filled handle or a failure. */
SEXP take_model(SEXP handle, osre_model *model, osre_error *error) {
  if (error) return take_failure(error);
  R_SetExternalPtrAddr(handle, model);
  held_bytes += REAL(R_ExternalPtrProtected(handle))[0];
  return handle;
}

/* A reference to a value that lives as long as the handle. R saves such a reference without its value. */
SEXP tie(SEXP handle, SEXP value) { return R_MakeWeakRef(handle, value, R_NilValue, FALSE); }

SEXP tied(SEXP reference) { return R_WeakRefValue(reference); }
