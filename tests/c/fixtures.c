/* Writes, in the current directory, data.csv and one CASE.csv for each case below. Every binding's tests
 * redo the cases on data.csv and compare. `make fixtures` runs this in build/fixtures.
 *
 * data.csv has 80 rows and the columns y, y2, binary, weight, cluster, x0 ... x119. Below, x is x0 ... x119,
 * of which x119 is constant, and `new` is its first 3 rows. Indices count from 0. The level is 0.95 unless
 * it is given. Numbers have 17 digits, and may be NaN, Inf or -Inf.
 *
 * The tables of fits:
 *   linear               fit_linear(x, y)
 *   linear_options       fit_linear(x, y, variance = classical, penalty = 0.2, node_penalty = 0.3, threads = 1,
 *                                   targets = [5, 0, 2], unpenalized = [1]), at level 0.9
 *   linear_paper         fit_linear(x, y, preset = paper, seed = 7, folds = 5, targets = [0, 1, 2])
 *   linear_weights       fit_linear(x, y, weights = weight)
 *   linear_clusters      fit_linear(x, y, clusters = cluster)
 *   linear_precision     fit_linear(x0 ... x99, y, precision = the identity matrix)
 *   logistic             fit_logistic(x, binary)
 *   logistic_probit      fit_logistic(x, binary, link = probit)
 *   additive             fit_additive(x0 ... x19, y2, linear_terms = [0], basis_size = 4)
 *   refit                `linear`, refitted to y2
 * Questions to `linear`:
 *   simultaneous         level 0.9, draws = 200, seed = 3
 *   diagnostics
 *   initial_fit
 *   predict              at `new`
 *   mean_response        at `new`
 *   contrasts            two rows of loadings: coefficient 0 less coefficient 1, and the mean of 1 and 2
 *   covariance           of columns [0, 1, 4]
 *   squared_norm         of columns [0, 1, 2]
 *   explained_variance   of all columns
 *   group_tests          of the groups [0, 1] and [10, 11, 12]
 * Questions to other models:
 *   logistic_predict     `logistic` at `new`
 *   curve                `additive`, column 3, at the points [-1, 0, 0.5]
 *   curve_grid           `additive`, column 3, on the default grid
 * Screening:
 *   screen_gcps          screen_gcps(x, [y, y2])
 *   screen_gcps_options  screen_gcps(x, y2, fdr = 0.1, response = standardized, unpenalized = [0])
 *   screen_distance      screen(x, y2, statistic = distance, keep = 5)
 * Tables:
 *   merge_fits           the tables of fit_linear(x, y) with targets = [0, 1] and [2, 3, 4], merged
 *   merge_screens        screen_gcps(., y2) of x0 ... x59 and of x60 ... x119, with 60 added to the second's
 *                        `column`, merged with rows = 80 and keep = 5
 *   top                  the top 5 rows of `linear`
 *   top.txt              `top` as text, with the columns [column, estimate, p_holm] and the labels x0 ... x119
 */

#include "support.h"

enum { ROWS = 80, COLS = 120 };

static void write_number(FILE *file, double value, int last) {
  if (isfinite(value)) {
    fprintf(file, "%.17g", value);
  } else {
    fputs(isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf", file);
  }
  fputc(last ? '\n' : ',', file);
}

/* Writes NAME.csv and frees the table. */
static void save(const char *name, osre_table *table) {
  char path[64];
  snprintf(path, sizeof path, "%s.csv", name);
  FILE *file = fopen(path, "w");
  CHECK(file != NULL);
  size_t cols = osre_table_cols(table);
  for (size_t j = 0; j < cols; j++) fprintf(file, "%s%c", osre_table_column_name(table, j), j + 1 < cols ? ',' : '\n');
  for (size_t i = 0; i < osre_table_rows(table); i++) {
    for (size_t j = 0; j < cols; j++) {
      write_number(file, osre_table_column(table, osre_table_column_name(table, j))[i], j + 1 == cols);
    }
  }
  CHECK(fclose(file) == 0);
  osre_table_free(table);
}

/* Saves the result of a call whose last arguments are `&table, &error`. */
#define SAVE(name, call) \
  do {                   \
    osre_table *table;   \
    MUST(call);          \
    save(name, table);   \
  } while (0)

/* Frees the options. */
static osre_model *fit(fit_function function, osre_matrix x, osre_matrix y, osre_options *options) {
  osre_model *model;
  MUST(function(&x, &y, options, &model, &error));
  osre_options_free(options);
  return model;
}

/* Frees the model. */
static osre_table *table_of(osre_model *model, double level) {
  osre_table *table;
  MUST(osre_model_table(model, level, &table, &error));
  osre_model_free(model);
  return table;
}

static osre_matrix columns_of(osre_matrix x, size_t first, size_t count) {
  return packed((const double *)x.data + first * x.rows, x.rows, count);
}

static osre_matrix first_rows(osre_matrix x) { return (osre_matrix){x.data, 3, x.cols, 1, ROWS, OSRE_F64}; }

static const char *const *labels(void) {
  static char text[COLS][8];
  static const char *pointers[COLS];
  for (int j = 0; j < COLS; j++) {
    snprintf(text[j], sizeof text[j], "x%d", j);
    pointers[j] = text[j];
  }
  return pointers;
}

static void save_data(sample data, const double *weights, const size_t *clusters) {
  double cluster_labels[ROWS];
  for (size_t i = 0; i < ROWS; i++) cluster_labels[i] = (double)clusters[i];
  const char *names[5 + COLS] = {"y", "y2", "binary", "weight", "cluster"};
  const double *columns[5 + COLS] = {data.y.data, data.y2.data, data.binary.data, weights, cluster_labels};
  memcpy(names + 5, labels(), COLS * sizeof *names);
  for (size_t j = 0; j < COLS; j++) columns[5 + j] = columns_of(data.x, j, 1).data;
  SAVE("data", osre_table_new(names, columns, ROWS, 5 + COLS, &table, &error));
}

static void save_linear(const char *name, osre_matrix x, osre_matrix y, osre_options *options, double level) {
  save(name, table_of(fit(osre_fit_linear, x, y, options), level));
}

static void linear_fits(sample data, const double *weights, const size_t *clusters) {
  const char *by_hand = "variance=classical penalty=0.2 node_penalty=0.3 threads=1 targets=5,0,2 unpenalized=1";
  save_linear("linear_options", data.x, data.y, options_from(by_hand), 0.9);
  save_linear("linear_paper", data.x, data.y, options_from("preset=paper seed=7 folds=5 targets=0,1,2"), 0.95);

  osre_options *options = osre_options_new();
  MUST(osre_options_set_doubles(options, "weights", weights, ROWS, &error));
  save_linear("linear_weights", data.x, data.y, options, 0.95);

  options = osre_options_new();
  MUST(osre_options_set_indices(options, "clusters", clusters, ROWS, &error));
  save_linear("linear_clusters", data.x, data.y, options, 0.95);

  static double identity[100 * 100];
  for (size_t j = 0; j < 100; j++) identity[101 * j] = 1;
  osre_matrix precision = packed(identity, 100, 100);
  options = osre_options_new();
  MUST(osre_options_set_matrix(options, "precision", &precision, &error));
  save_linear("linear_precision", columns_of(data.x, 0, 100), data.y, options, 0.95);
}

static void save_top(const osre_model *model) {
  osre_table *all, *top;
  MUST(osre_model_table(model, 0.95, &all, &error));
  MUST(osre_table_top(all, 5, &top, &error));
  char *text;
  MUST(osre_table_text(top, (const char *[]){"column", "estimate", "p_holm"}, 3, labels(), COLS, &text, &error));
  FILE *file = fopen("top.txt", "w");
  CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
  osre_text_free(text);
  save("top", top);
  osre_table_free(all);
}

static void linear_questions(sample data) {
  osre_model *model = fit(osre_fit_linear, data.x, data.y, NULL), *refitted;
  osre_options *options = options_from("draws=200 seed=3");
  osre_matrix new_rows = first_rows(data.x);
  const double weights[2][COLS] = {{1, -1}, {0, 0.5, 0.5}};
  osre_matrix loadings = {weights, 2, COLS, COLS, 1, OSRE_F64};
  const size_t groups[] = {0, 1, 10, 11, 12}, sizes[] = {2, 3};

  SAVE("simultaneous", osre_model_simultaneous(model, 0.9, options, &table, &error));
  SAVE("diagnostics", osre_model_diagnostics(model, &table, &error));
  SAVE("initial_fit", osre_model_initial_fit(model, &table, &error));
  SAVE("predict", osre_model_predict(model, &new_rows, &table, &error));
  SAVE("mean_response", osre_model_mean_response(model, &new_rows, 0.95, &table, &error));
  SAVE("contrasts", osre_model_contrasts(model, &loadings, 0.95, &table, &error));
  SAVE("covariance", osre_model_covariance(model, (size_t[]){0, 1, 4}, 3, &table, &error));
  SAVE("squared_norm", osre_model_squared_norm(model, (size_t[]){0, 1, 2}, 3, 0.95, &table, &error));
  SAVE("explained_variance", osre_model_explained_variance(model, NULL, 0, 0.95, &table, &error));
  SAVE("group_tests", osre_model_group_tests(model, groups, sizes, 2, NULL, &table, &error));
  MUST(osre_model_refit(model, &data.y2, NULL, &refitted, &error));
  save("refit", table_of(refitted, 0.95));
  save_top(model);
  save("linear", table_of(model, 0.95));
  osre_options_free(options);
}

static void other_models(sample data) {
  osre_matrix new_rows = first_rows(data.x);
  osre_model *model = fit(osre_fit_logistic, data.x, data.binary, NULL);
  SAVE("logistic_predict", osre_model_predict(model, &new_rows, &table, &error));
  save("logistic", table_of(model, 0.95));
  save("logistic_probit", table_of(fit(osre_fit_logistic, data.x, data.binary, options_from("link=probit")), 0.95));

  model = fit(osre_fit_additive, columns_of(data.x, 0, 20), data.y2, options_from("linear_terms=0 basis_size=4"));
  SAVE("curve", osre_model_curve(model, 3, (double[]){-1, 0, 0.5}, 3, 0.95, &table, &error));
  SAVE("curve_grid", osre_model_curve(model, 3, NULL, 0, 0.95, &table, &error));
  save("additive", table_of(model, 0.95));
}

static void screens(sample data) {
  SAVE("screen_gcps", screen_gcps(&data.x, &data.both, NULL, &table, &error));
  osre_options *options = options_from("fdr=0.1 response=standardized unpenalized=0");
  SAVE("screen_gcps_options", screen_gcps(&data.x, &data.y2, options, &table, &error));
  osre_options_free(options);
  options = options_from("statistic=distance keep=5");
  SAVE("screen_distance", osre_screen(&data.x, &data.y2, options, &table, &error));
  osre_options_free(options);
}

/* The screen of 60 columns, renumbered to start at `first`. */
static osre_table *screen_shard(sample data, size_t first) {
  osre_matrix x = columns_of(data.x, first, 60);
  osre_table *table, *renumbered;
  MUST(screen_gcps(&x, &data.y2, NULL, &table, &error));
  const char *names[32];
  const double *columns[32];
  double indices[60];
  size_t cols = osre_table_cols(table);
  CHECK(cols <= COUNT(names));
  for (size_t i = 0; i < 60; i++) indices[i] = (double)(first + i);
  for (size_t j = 0; j < cols; j++) {
    names[j] = osre_table_column_name(table, j);
    columns[j] = strcmp(names[j], "column") == 0 ? indices : osre_table_column(table, names[j]);
  }
  MUST(osre_table_new(names, columns, 60, cols, &renumbered, &error));
  osre_table_free(table);
  return renumbered;
}

/* Frees the shards and the options. */
static void save_merged(const char *name, osre_table *first, osre_table *second, osre_options *options) {
  const osre_table *shards[] = {first, second};
  SAVE(name, osre_table_merge(shards, 2, ROWS, options, &table, &error));
  osre_table_free(first);
  osre_table_free(second);
  osre_options_free(options);
}

int main(void) {
  sample data = simulate(ROWS, COLS, 1);
  double weights[ROWS];
  size_t clusters[ROWS];
  for (size_t i = 0; i < ROWS; i++) {
    data.values[(3 + COLS - 1) * ROWS + i] = 1;
    weights[i] = 1 + 0.5 * (double)(i % 3);
    clusters[i] = 1 + i / 2;
  }
  save_data(data, weights, clusters);
  linear_fits(data, weights, clusters);
  linear_questions(data);
  other_models(data);
  screens(data);
  save_merged("merge_fits", table_of(fit(osre_fit_linear, data.x, data.y, options_from("targets=0,1")), 0.95),
              table_of(fit(osre_fit_linear, data.x, data.y, options_from("targets=2,3,4")), 0.95), NULL);
  save_merged("merge_screens", screen_shard(data, 0), screen_shard(data, 60), options_from("keep=5"));
  free(data.values);
  return 0;
}
