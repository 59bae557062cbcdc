/* Drives the whole interface with seeded sequences of calls. Each call must give a status other than
 * OSRE_ERROR_INTERNAL, without a crash, a hang or any printing, and rows that are finite or flagged.
 *
 *   sequences [FIRST_SEED COUNT]
 */

#define _DEFAULT_SOURCE

#include <sys/wait.h>
#include <unistd.h>

#include "arguments.h"

enum { STEPS = 40, HANG_SECONDS = 120 };

static size_t rows, cols;
static matrix x, y, other;
static osre_model *model;
static osre_table *tables[3];
static osre_error *error;
static int was_cancelled;

static osre_error **error_slot(void) {
  /* A value that the call must overwrite. */
  error = one_in(10) ? NULL : (osre_error *)&error;
  return error ? &error : NULL;
}

static int succeeded(osre_status status) {
  CHECK(error != (osre_error *)&error);
  NOTE(" -> %d %s\n", status, osre_error_message(error));
  CHECK(status >= OSRE_OK && status < OSRE_ERROR_INTERNAL);
  CHECK(!was_cancelled || status != OSRE_OK);
  if (error) {
    CHECK(status != OSRE_OK && osre_error_code(error) == status && osre_error_argument(error));
    CHECK(*osre_error_message(error) && *osre_error_message_from_one(error));
    CHECK(osre_error_row(error) >= -1 && osre_error_column(error) >= -1);
  }
  osre_error_free(error);
  error = NULL;
  was_cancelled = 0;
  return status == OSRE_OK;
}

static int32_t report(const char *stage, double fraction, void *cancel) {
  CHECK(*stage && fraction >= 0 && fraction <= 1);
  return was_cancelled = cancel != NULL;
}

/* Names, then choices after `=`. The first list is for fits and the second for screens. */
static const char *const FIT_OPTIONS[] = {"preset=paper", "threads",          "seed",
                                          "unpenalized",  "targets",          "variance=classical",
                                          "variance=hac", "variance=cluster", "clusters",
                                          "lags",         "weights",          "weights",
                                          "penalty",      "node_penalty",     "penalty_factors",
                                          "folds",        "prescreen",        "splits",
                                          "precision",    "link=probit",      "link=cloglog",
                                          "linear_terms", "measure=uniform",  "basis_size",
                                          "knots=uniform"};
static const char *const SCREEN_OPTIONS[] = {"preset=paper",
                                             "threads",
                                             "seed",
                                             "unpenalized",
                                             "basis_size",
                                             "knots=uniform",
                                             "statistic=trace",
                                             "statistic=linear",
                                             "statistic=distance",
                                             "response=raw",
                                             "response=standardized",
                                             "keep",
                                             "fdr",
                                             "iterations",
                                             "per_response"};
static const char *const QUESTION_OPTIONS[] = {"threads", "threads", "seed", "draws"};

static osre_status set_any(osre_options *options, const char *name, const char *type, const char *choice) {
  static const int64_t integers[] = {INT64_MIN, -1, 64, 100, INT32_MAX, (int64_t)1 << 40, INT64_MAX};
  size_t indices[MOST_LISTED];
  double values[MOST_LISTED];
  int is_per_row = name && (strcmp(name, "weights") == 0 || strcmp(name, "clusters") == 0);
  if (strcmp(type, "int") == 0) {
    int64_t value = one_in(4) ? PICK(integers) : (int64_t)below(9);
    NOTE(" %lld", (long long)value);
    return osre_options_set_int(options, name, value, error_slot());
  }
  if (strcmp(type, "double") == 0) {
    double value = one_in(2) ? extreme_double() : random_uniform(&state);
    NOTE(" %g", value);
    return osre_options_set_double(options, name, value, error_slot());
  }
  if (strcmp(type, "indices") == 0) {
    size_t count = is_per_row ? any_indices(indices, rows, 1 + below(rows)) : any_indices(indices, below(5), cols);
    return osre_options_set_indices(options, name, OR_NULL(indices), count, error_slot());
  }
  if (strcmp(type, "doubles") == 0) {
    size_t count = any_doubles(values, is_per_row ? rows : cols);
    return osre_options_set_doubles(options, name, OR_NULL(values), count, error_slot());
  }
  if (strcmp(type, "matrix") == 0) {
    for (size_t k = 0; k < cols * cols; k++) other.values[k] = k % (cols + 1) == 0;
    const osre_matrix *value = lay_out(&other, cols, cols);
    return osre_options_set_matrix(options, name, value, error_slot());
  }
  const char *value = one_in(10) ? bad_text() : choice;
  return osre_options_set_string(options, name, value, error_slot());
}

static osre_options *any_options(const char *const *entries, size_t count) {
  static const char *const types[] = {"int", "double", "string", "indices", "doubles", "matrix"};
  if (one_in(5)) return NULL;
  osre_options *options = osre_options_new();
  for (size_t left = below(4); left > 0; left--) {
    const char *entry = one_in(30) ? PICK(FIT_OPTIONS) : entries[below(count)];
    char known[32] = "", choice[32] = "";
    sscanf(entry, "%31[^=]=%31s", known, choice);
    const char *name = one_in(30) ? bad_text() : known, *type = osre_option_type(name);
    CHECK((type != NULL) == (name == known));
    if (!type || one_in(30)) type = PICK(types);
    NOTE("  set %s", name == known ? entry : "a bad name");
    succeeded(set_any(OR_NULL(options), name, type, choice));
  }
  osre_progress callback = one_in(2) ? report : NULL;
  void *cancel = one_in(15) ? options : NULL;
  osre_options *target = OR_NULL(options);
  NOTE("  set progress");
  succeeded(osre_options_set_progress(target, callback, cancel, error_slot()));
  return options;
}

static double cell(const osre_table *table, const char *name, size_t row, double otherwise) {
  const double *values = osre_table_column(table, name);
  return values ? values[row] : otherwise;
}

static void check_row(const osre_table *table, size_t row) {
  static const char *const finite[] = {"estimate",   "std_error",  "lower", "upper",      "p_value",
                                       "p_holm",     "p_fdr",      "score", "prediction", "linear_predictor",
                                       "band_lower", "band_upper", "mean",  "share"};
  /* A curve has no status, and is NaN throughout for a flagged column. */
  int is_flagged = cell(table, "status", row, isnan(cell(table, "estimate", row, 0))) != OSRE_ROW_OK;
  if (is_flagged) {
    CHECK(isnan(cell(table, "p_value", row, NAN)));
    return;
  }
  for (size_t k = 0; k < COUNT(finite); k++) {
    double value = cell(table, finite[k], row, 0);
    if (!isfinite(value)) fprintf(stderr, "row %zu has %s = %g\n", row, finite[k], value);
    CHECK(isfinite(value));
  }
  double estimate = cell(table, "estimate", row, 0), p_value = cell(table, "p_value", row, 0);
  double lower = cell(table, "lower", row, estimate), upper = cell(table, "upper", row, estimate);
  if (lower > estimate || estimate > upper)
    fprintf(stderr, "row %zu: %.17g %.17g %.17g\n", row, lower, estimate, upper);
  CHECK(lower <= estimate && estimate <= upper);
  CHECK(p_value >= 0 && p_value <= 1);
}

/* The output of the call in hand, which starts as a value that the call must overwrite. */
static osre_table *made;

static osre_table **table_slot(void) {
  made = one_in(60) ? NULL : (osre_table *)&made;
  return made ? &made : NULL;
}

static void keep_table(osre_status status, int is_result) {
  CHECK(succeeded(status) == (made != NULL) && made != (osre_table *)&made);
  if (!made) return;
  for (size_t row = 0; is_result && row < osre_table_rows(made); row++) check_row(made, row);
  osre_table **place = &PICK(tables);
  osre_table_free(*place);
  *place = made;
}

static void fit(void) {
  static const fit_function fits[] = {osre_fit_linear, osre_fit_logistic, osre_fit_additive};
  static const char *const names[] = {"fit_linear", "fit_logistic", "fit_additive", "refit"};
  size_t kind = below(model ? 4 : 3);
  osre_options *options = kind < 3 ? any_options(FIT_OPTIONS, COUNT(FIT_OPTIONS)) : any_options(QUESTION_OPTIONS, 1);
  NOTE("%s", names[kind]);
  const osre_matrix *predictors = kind < 3 ? any_matrix("x", &x, rows, cols) : NULL;
  const osre_matrix *response = any_response(&y, &x, rows, 1, kind == 1 || one_in(3));
  osre_model *fitted = NULL, **out = OR_NULL(&fitted), *earlier = OR_NULL(model);
  osre_error **slot = error_slot();
  osre_status status = kind < 3 ? fits[kind](predictors, response, options, out, slot)
                                : osre_model_refit(earlier, response, options, out, slot);
  osre_options_free(options);
  CHECK(succeeded(status) == (fitted != NULL));
  if (!fitted) return;
  osre_model_free(model);
  model = fitted;
  NOTE("table");
  keep_table(osre_model_table(model, 0.95, &made, error_slot()), 1);
}

static void screen(void) {
  osre_options *options = any_options(SCREEN_OPTIONS, COUNT(SCREEN_OPTIONS));
  int is_gcps = one_in(3), is_binary = one_in(5);
  NOTE("%s", is_gcps ? "screen_gcps" : "screen");
  const osre_matrix *predictors = any_matrix("x", &x, rows, cols);
  const osre_matrix *responses = any_response(&y, &x, rows, 1 + below(3), is_binary);
  osre_table **out = table_slot();
  keep_table((is_gcps ? screen_gcps : osre_screen)(predictors, responses, options, out, error_slot()), 1);
  osre_options_free(options);
}

static osre_status ask_with_matrix(const osre_model *asked, osre_table **out, osre_error **slot) {
  size_t kind = below(3);
  NOTE("%s", kind == 0 ? "predict" : kind == 1 ? "mean_response" : "contrasts");
  const osre_matrix *given = any_matrix("", &other, below(4), cols);
  if (kind == 0) return osre_model_predict(asked, given, out, slot);
  return (kind == 1 ? osre_model_mean_response : osre_model_contrasts)(asked, given, any_level(), out, slot);
}

static osre_status ask_with_columns(const osre_model *asked, osre_table **out, osre_error **slot) {
  size_t kind = below(3), indices[MOST_LISTED];
  NOTE("%s", kind == 0 ? "covariance" : kind == 1 ? "squared_norm" : "explained_variance");
  size_t count = any_indices(indices, below(6), cols);
  const size_t *columns = one_in(4) ? (NOTE(" or rather NULL"), NULL) : indices;
  if (kind == 0) return osre_model_covariance(asked, columns, count, out, slot);
  return (kind == 1 ? osre_model_squared_norm : osre_model_explained_variance)(asked, columns, count, any_level(), out,
                                                                               slot);
}

static osre_status ask_groups(const osre_model *asked, const osre_options *options, osre_table **out,
                              osre_error **slot) {
  size_t indices[MOST_LISTED], sizes[3], count = below(4), total = 0;
  NOTE("group_tests");
  for (size_t i = 0; i < count; i++) total += sizes[i] = below(one_in(8) ? 40 : 4);
  any_indices(indices, total, cols);
  if (count && one_in(20)) sizes[0] = impossible_size();
  if (one_in(30)) count = impossible_size();
  const size_t *columns = OR_NULL(indices);
  return osre_model_group_tests(asked, columns, OR_NULL(sizes), count, options, out, slot);
}

static osre_status ask_curve(const osre_model *asked, osre_table **out, osre_error **slot) {
  double points[4];
  size_t column = one_in(20) ? impossible_size() : one_in(2) ? 0 : below(cols + 1);
  NOTE("curve %zu", column);
  size_t count = any_doubles(points, below(5));
  const double *given = one_in(2) ? (NOTE(" or rather NULL"), NULL) : points;
  return osre_model_curve(asked, column, given, count, any_level(), out, slot);
}

static void ask(void) {
  size_t kind = below(12);
  osre_options *options = kind < 2 ? any_options(QUESTION_OPTIONS, kind ? COUNT(QUESTION_OPTIONS) : 1) : NULL;
  const osre_model *asked = OR_NULL(model);
  osre_table **out = table_slot();
  osre_error **slot = error_slot();
  osre_status status;
  switch (kind) {
    case 0:
      status = ask_groups(asked, options, out, slot);
      break;
    case 1:
      NOTE("simultaneous"), status = osre_model_simultaneous(asked, any_level(), options, out, slot);
      break;
    case 2:
      NOTE("table"), status = osre_model_table(asked, any_level(), out, slot);
      break;
    case 3:
      NOTE("describe"), status = (one_in(2) ? osre_model_diagnostics : osre_model_initial_fit)(asked, out, slot);
      break;
    case 4:
    case 5:
      status = ask_curve(asked, out, slot);
      break;
    case 6:
    case 7:
    case 8:
      status = ask_with_matrix(asked, out, slot);
      break;
    default:
      status = ask_with_columns(asked, out, slot);
  }
  keep_table(status, 1);
  osre_options_free(options);
}

/* A table like `source`, with its columns renumbered, and perhaps one dropped, renamed or spoiled. */
static void copy_table(const osre_table *source) {
  static double values[32][MOST_LISTED];
  const char *names[32];
  const double *columns[32];
  size_t length = osre_table_rows(source) % MOST_LISTED, count = 0;
  NOTE("table_new");
  for (size_t j = 0; j < osre_table_cols(source) && count < 32; j++) {
    const char *name = osre_table_column_name(source, j);
    if (one_in(30)) continue;
    double shift = strcmp(name, "column") == 0 ? 1000 : 0;
    for (size_t i = 0; i < length; i++) values[count][i] = osre_table_column(source, name)[i] + shift;
    if (one_in(8)) NOTE(" %s:", name), spoil(values[count], length, 1);
    names[count] = one_in(100) ? bad_text() : name;
    columns[count] = OR_NULL(values[count]);
    count++;
  }
  if (one_in(30)) length = impossible_size();
  if (one_in(30)) count = impossible_size();
  const char *const *given = OR_NULL(names);
  osre_table **out = table_slot();
  osre_error **slot = error_slot();
  keep_table(osre_table_new(given, OR_NULL(columns), length, count, out, slot), 0);
}

static void show_table(const osre_table *table) {
  const char *names[2];
  for (size_t j = 0; j < 2; j++) names[j] = one_in(10) ? bad_text() : osre_table_column_name(table, j);
  size_t columns = one_in(30) ? impossible_size() : below(3), labels = one_in(30) ? impossible_size() : below(3);
  char *text = NULL, **out = OR_NULL(&text);
  const char *const *given = OR_NULL(names);
  NOTE("table_text");
  int is_made = succeeded(osre_table_text(table, given, columns, names, labels, out, error_slot()));
  CHECK(is_made == (text != NULL));
  osre_text_free(text);
}

static void use_tables(void) {
  const osre_table *table = PICK(tables), *shards[] = {table, PICK(tables)};
  CHECK(!osre_table_column_name(table, osre_table_cols(table)) && !osre_table_column(table, "\xff") &&
        !osre_table_column(table, NULL));
  CHECK(strcmp(osre_column_type(bad_text()), "double") == 0);
  size_t kind = below(4), size = one_in(10) ? impossible_size() : below(MOST_ROWS);
  if (kind == 0) copy_table(table);
  if (kind == 1) show_table(table);
  if (kind < 2) return;
  osre_options *options = kind == 3 ? any_options(SCREEN_OPTIONS, COUNT(SCREEN_OPTIONS)) : NULL;
  size_t count = one_in(30) ? impossible_size() : below(3);
  osre_table **out = table_slot();
  osre_error **slot = error_slot();
  NOTE("%s %zu", kind == 2 ? "table_top" : "table_merge", size);
  keep_table(kind == 2 ? osre_table_top(table, size, out, slot)
                       : osre_table_merge(OR_NULL(shards), count, size, options, out, slot),
             0);
  osre_options_free(options);
}

static void run_sequence(uint64_t seed) {
  state = seed;
  rows = below(one_in(4) ? 12 : MOST_ROWS + 1);
  cols = 1 + below(one_in(2) ? 8 : MOST_COLS);
  for (int step = 0; step < STEPS; step++) {
    size_t kind = below(10);
    (kind < 2 ? screen : kind < 4 ? use_tables : kind < 6 || !model ? fit : ask)();
  }
  osre_model_free(model);
  for (size_t i = 0; i < COUNT(tables); i++) osre_table_free(tables[i]);
}

static void copy_out(FILE *file) {
  rewind(file);
  for (int byte; (byte = getc(file)) != EOF;) putc(byte, stderr);
}

/* Runs a sequence in a process of its own, which must end well and print nothing. */
static int passes(uint64_t seed) {
  FILE *printed = tmpfile();
  trace = tmpfile();
  CHECK(printed && trace && setvbuf(trace, NULL, _IONBF, 0) == 0);
  pid_t child = fork();
  if (child == 0) {
    CHECK(dup2(fileno(printed), STDOUT_FILENO) >= 0 && dup2(fileno(printed), STDERR_FILENO) >= 0);
    alarm(HANG_SECONDS);
    run_sequence(seed);
    exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  int is_clean = status == 0 && lseek(fileno(printed), 0, SEEK_END) == 0;
  if (!is_clean) {
    fprintf(stderr, "== seed %llu, wait status %d\n", (unsigned long long)seed, status);
    copy_out(trace);
    fputs("\n-- printed:\n", stderr);
    copy_out(printed);
  }
  fclose(printed);
  fclose(trace);
  return is_clean;
}

int main(int argc, char **argv) {
  uint64_t first = argc > 2 ? strtoull(argv[1], NULL, 10) : 0, count = argc > 2 ? strtoull(argv[2], NULL, 10) : 300;
  int failures = 0;
  for (uint64_t seed = first; seed < first + count; seed++) failures += !passes(seed);
  printf("sequences: %d of %llu failed\n", failures, (unsigned long long)count);
  return failures > 0;
}
