/* Every call once to its end, once cancelled at once, and once cancelled at its second report. For valgrind. */

#include "calls.h"

static int32_t count_down(const char *stage, double fraction, void *user) {
  (void)stage, (void)fraction;
  int *left = user;
  CHECK(*left != 0);
  return --*left == 0;
}

int main(void) {
  subject on = subject_new(30, 150);
  subject_fit(&on);
  for (const call *kind = CALLS; kind < CALLS + COUNT(CALLS); kind++) {
    for (int reports = 0; reports < (kind->kind <= EXPLAINED ? 3 : 1); reports++) {
      int left = reports ? reports : -1;
      osre_options *options = options_of(kind, 2);
      MUST(osre_options_set_progress(options, count_down, &left, &error));
      osre_table *table;
      osre_error *error;
      osre_status status = make_call(kind->kind, &on, options, &table, &error);
      CHECK(left == 0 ? status == OSRE_ERROR_CANCELLED && !table : status == OSRE_OK && reports != 1);
      osre_error_free(error);
      osre_table_free(table);
      osre_options_free(options);
    }
  }
  subject_free(&on);
  return 0;
}
