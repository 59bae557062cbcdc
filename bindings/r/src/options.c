/* Options, and the progress callback through which R takes interrupts. */

#include <R_ext/Utils.h>
#include <math.h>
#include <setjmp.h>
#include <string.h>

#include "shim.h"

SEXP option_type(SEXP name) {
  const char *type = osre_option_type(*as_strings(name));
  return Rf_mkString(type ? type : "unknown");
}

static void free_options(SEXP handle) { osre_options_free(R_ExternalPtrAddr(handle)); }

SEXP new_options(void) {
  SEXP handle = new_handle("osre_options", free_options);
  R_SetExternalPtrAddr(handle, osre_options_new());
  return handle;
}

/* A single value goes to the setter that it fits, so that the library can say what the option wanted. */
SEXP set_option(SEXP handle, SEXP option, SEXP option_type, SEXP value) {
  osre_options *options = address(handle, "osre_options");
  const char *name = *as_strings(option), *type = *as_strings(option_type);
  osre_error *error;
  if (strcmp(type, "indices") == 0) {
    osre_options_set_indices(options, name, as_sizes(value), (size_t)XLENGTH(value), &error);
  } else if (strcmp(type, "doubles") == 0) {
    osre_options_set_doubles(options, name, REAL_RO(value), (size_t)XLENGTH(value), &error);
  } else if (strcmp(type, "matrix") == 0) {
    osre_matrix matrix = as_matrix(value);
    osre_options_set_matrix(options, name, &matrix, &error);
  } else if (Rf_isString(value)) {
    osre_options_set_string(options, name, *as_strings(value), &error);
  } else {
    double number = Rf_asReal(value);
    if (strcmp(type, "int") == 0 && number == trunc(number) && fabs(number) < 0x1p63) {
      osre_options_set_int(options, name, (int64_t)number, &error);
    } else {
      osre_options_set_double(options, name, number, &error);
    }
  }
  return take_failure(error);
}

typedef struct progress {
  const watcher *watcher;
  const char *stage;
  double fraction;
} progress;

static SEXP report(void *data) {
  const progress *now = data;
  R_CheckUserInterrupt();
  if (!Rf_isNull(now->watcher->report)) {
    SEXP stage = PROTECT(Rf_mkString(now->stage)), fraction = PROTECT(Rf_ScalarReal(now->fraction));
    Rf_eval(PROTECT(Rf_lang3(now->watcher->report, stage, fraction)), R_GlobalEnv);
    UNPROTECT(3);
  }
  return R_NilValue;
}

static void hold_jump(void *callback, Rboolean is_jumping) {
  if (is_jumping) longjmp(*(jmp_buf *)callback, 1);
}

/* Unlike `R_ToplevelExec`, this keeps the caller's handlers, so `tryCatch(interrupt = )` works. */
static int32_t on_progress(const char *stage, double fraction, void *user) {
  watcher *watcher = user;
  progress now = {watcher, stage, fraction};
  jmp_buf callback;
  if (setjmp(callback)) return watcher->jumped = 1;
  R_UnwindProtect(report, &now, hold_jump, &callback, watcher->jump);
  return 0;
}

/* The options with the callback set. They serve one call, since they point to `watcher`. */
const osre_options *watch(SEXP handle, watcher *watcher) {
  osre_options *options = address(handle, "osre_options");
  osre_options_set_progress(options, on_progress, watcher, NULL);
  return options;
}

/* If R left the callback, frees what the call made and lets R go on its way. */
void resume_jump(const watcher *watcher, osre_table *table, osre_model *model, osre_error *error) {
  if (!watcher->jumped) return;
  osre_table_free(table);
  osre_model_free(model);
  osre_error_free(error);
  R_ContinueUnwind(watcher->jump);
}
