/* One call of each kind whose time or memory grows with its input. */

#ifndef OSRE_TESTS_CALLS_H
#define OSRE_TESTS_CALLS_H

#include "support.h"

typedef enum {
  LINEAR,
  LOGISTIC,
  ADDITIVE,
  SCREEN,
  REFIT,
  SIMULTANEOUS,
  GROUPS,
  PREDICT,
  MEAN,
  CONTRASTS,
  COVARIANCE,
  NORM,
  EXPLAINED,
  TABLE,
  INITIAL,
  TEXT,
  TOP,
  MERGE
} call_kind;

typedef struct {
  const char *name;
  call_kind kind;
  const char *options;
} call;

/* Those up to EXPLAINED take options, and so report progress. Those from REFIT on need a model. */
static const call CALLS[] = {
    {"linear", LINEAR, ""},
    {"linear, paper", LINEAR, "preset=paper folds=3 targets=0,1,2"},
    {"linear, hac", LINEAR, "lags=3"},
    {"linear, prescreen", LINEAR, "prescreen=5 splits=2"},
    {"logistic", LOGISTIC, ""},
    {"additive", ADDITIVE, ""},
    {"screen", SCREEN, ""},
    {"screen, iterative", SCREEN, "iterations=2"},
    {"screen, distance", SCREEN, "statistic=distance"},
    {"refit", REFIT, ""},
    {"simultaneous", SIMULTANEOUS, "draws=200"},
    {"group_tests", GROUPS, ""},
    {"predict", PREDICT, ""},
    {"mean_response", MEAN, ""},
    {"contrasts", CONTRASTS, ""},
    {"covariance", COVARIANCE, ""},
    {"squared_norm", NORM, ""},
    {"explained_variance", EXPLAINED, ""},
    {"table", TABLE, ""},
    {"initial_fit", INITIAL, ""},
    {"table_text", TEXT, ""},
    {"table_top", TOP, ""},
    {"table_merge", MERGE, ""},
};

/* Data, their linear fit and its table, and the indices of all their columns. */
typedef struct {
  sample data;
  osre_model *model;
  osre_table *table;
  size_t *columns;
} subject;

static inline subject subject_new(size_t rows, size_t cols) {
  subject made = {simulate(rows, cols, 2), NULL, NULL, malloc(cols * sizeof(size_t))};
  CHECK(made.columns != NULL);
  for (size_t j = 0; j < cols; j++) made.columns[j] = j;
  return made;
}

static inline void subject_fit(subject *on) {
  osre_options *options = options_from("threads=1");
  MUST(osre_fit_linear(&on->data.x, &on->data.y, options, &on->model, &error));
  MUST(osre_model_table(on->model, 0.95, &on->table, &error));
  osre_options_free(options);
}

static inline void subject_free(subject *on) {
  osre_table_free(on->table);
  osre_model_free(on->model);
  free(on->columns);
  free(on->data.values);
}

/* Makes the call. A new model gives its table, and text gives none. */
static inline osre_status make_call(call_kind kind, const subject *on, const osre_options *options, osre_table **out,
                                    osre_error **error) {
  const sample *data = &on->data;
  size_t cols = data->x.cols, halves[] = {cols / 2, cols / 2};
  osre_matrix few_rows = {data->x.data, 4, cols, 1, (ptrdiff_t)data->x.rows, OSRE_F64};
  const osre_table *shard = on->table;
  osre_model *fitted = NULL;
  char *text = NULL;
  osre_status status = OSRE_OK;
  *out = NULL;
  switch (kind) {
    case LINEAR:
      status = osre_fit_linear(&data->x, &data->y, options, &fitted, error);
      break;
    case LOGISTIC:
      status = osre_fit_logistic(&data->x, &data->binary, options, &fitted, error);
      break;
    case ADDITIVE:
      status = osre_fit_additive(&data->x, &data->y2, options, &fitted, error);
      break;
    case REFIT:
      status = osre_model_refit(on->model, &data->y2, options, &fitted, error);
      break;
    case TEXT:
      status = osre_table_text(on->table, NULL, 0, NULL, 0, &text, error);
      break;
    case SCREEN:
      return osre_screen(&data->x, &data->y2, options, out, error);
    case SIMULTANEOUS:
      return osre_model_simultaneous(on->model, 0.95, options, out, error);
    case GROUPS:
      return osre_model_group_tests(on->model, on->columns, halves, 2, options, out, error);
    case TABLE:
      return osre_model_table(on->model, 0.95, out, error);
    case INITIAL:
      return osre_model_initial_fit(on->model, out, error);
    case PREDICT:
      return osre_model_predict_with(on->model, &data->x, options, out, error);
    case MEAN:
      return osre_model_mean_response_with(on->model, &few_rows, 0.95, options, out, error);
    case CONTRASTS:
      return osre_model_contrasts_with(on->model, &few_rows, 0.95, options, out, error);
    case COVARIANCE:
      return osre_model_covariance_with(on->model, on->columns, cols < 500 ? cols : 500, options, out, error);
    case NORM:
      return osre_model_squared_norm_with(on->model, NULL, 0, 0.95, options, out, error);
    case EXPLAINED:
      return osre_model_explained_variance_with(on->model, NULL, 0, 0.95, options, out, error);
    case TOP:
      return osre_table_top(on->table, cols, out, error);
    case MERGE:
      return osre_table_merge(&shard, 1, 0, NULL, out, error);
  }
  if (fitted) status = osre_model_table(fitted, 0.95, out, error);
  osre_model_free(fitted);
  osre_text_free(text);
  return status;
}

/* The call's options, with this many threads. */
static inline osre_options *options_of(const call *kind, int threads) {
  osre_options *options = options_from(kind->options);
  MUST(osre_options_set_int(options, "threads", threads, &error));
  return options;
}

/* Whether two tables, or two NULLs, are the same bit for bit. */
static inline int same_table(const osre_table *left, const osre_table *right) {
  size_t rows = osre_table_rows(left), cols = osre_table_cols(left);
  int same = rows == osre_table_rows(right) && cols == osre_table_cols(right);
  for (size_t j = 0; same && j < cols; j++) {
    const char *name = osre_table_column_name(left, j);
    same = memcmp(osre_table_column(left, name), osre_table_column(right, name), rows * sizeof(double)) == 0;
  }
  return same;
}

#endif
