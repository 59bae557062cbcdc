/* Fits a linear model and prints the rows with the smallest p-values.
 *
 *   demo                    simulated data, beside the truth
 *   demo FILE [RESPONSES]   a file with a header. Its first column is the response, and the predictors
 *                           follow its first RESPONSES columns
 */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset.h"
#include "osre.h"
#include "random.h"

enum { SHOWN = 10 };

static const char *const COLUMNS[] = {"column", "estimate", "lower", "upper", "p_value", "p_holm", "status"};
enum { COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS };

/* The top rows of a fit, or NULL and an error. */
static osre_table *fit_top_rows(const osre_matrix *x, const osre_matrix *y, osre_error **error) {
  osre_model *model = NULL;
  osre_table *table = NULL, *top = NULL;
  if (osre_fit_linear(x, y, NULL, &model, error) == OSRE_OK &&
      osre_model_table(model, 0.95, &table, error) == OSRE_OK) {
    osre_table_top(table, SHOWN, &top, error);
  }
  osre_table_free(table);
  osre_model_free(model);
  return top;
}

static void print_legend(void) {
  puts("\nlower and upper bound a 95% confidence interval. p_holm allows for testing every predictor.");
}

static int run_simulation(void) {
  enum { ROWS = 200, COLS = 2000 };
  static double values[ROWS * COLS], response[ROWS];
  static const double truth[COLS] = {[10] = 2, [250] = -1.5, [700] = 1, [1200] = -0.75, [1999] = 0.5};
  uint64_t seed = 1;
  for (size_t i = 0; i < ROWS; i++) {
    double value = random_normal(&seed);
    response[i] = random_normal(&seed);
    for (size_t j = 0; j < COLS; j++) {
      values[j * ROWS + i] = value = 0.6 * value + 0.8 * random_normal(&seed);
      response[i] += truth[j] * value;
    }
  }

  osre_matrix x = {.data = values, .rows = ROWS, .cols = COLS}, y = {.data = response, .rows = ROWS, .cols = 1};
  osre_error *error;
  osre_table *top = fit_top_rows(&x, &y, &error);
  if (!top) {
    fprintf(stderr, "%s\n", osre_error_message(error));
    osre_error_free(error);
    return 0;
  }
  printf("%d simulated rows and %d correlated predictors, of which 5 have an effect\n\n", ROWS, COLS);
  printf("%6s %9s %9s %9s %9s %9s %9s\n", "column", "truth", "estimate", "lower", "upper", "p_value", "p_holm");
  for (size_t i = 0; i < osre_table_rows(top); i++) {
    size_t column = (size_t)osre_table_column(top, "column")[i];
    printf("%6zu %9.3f %9.3f %9.3f %9.3f %9.2g %9.2g\n", column, truth[column], osre_table_column(top, "estimate")[i],
           osre_table_column(top, "lower")[i], osre_table_column(top, "upper")[i], osre_table_column(top, "p_value")[i],
           osre_table_column(top, "p_holm")[i]);
  }
  print_legend();
  osre_table_free(top);
  return 1;
}

/* Whether the first column counts up by one from 0 or 1. */
static int starts_with_row_numbers(const dataset *data) {
  size_t row = 1;
  while (row < data->rows && data->values[row * data->cols] == data->values[0] + (double)row) row++;
  return row == data->rows && row > 2 && (data->values[0] == 0 || data->values[0] == 1);
}

static int run_dataset(const dataset *data, size_t responses) {
  if (data->cols <= responses) {
    return records_fail(&data->file, data->header->line,
                        "no predictors follow column %zu; separate the columns by commas, semicolons or tabs",
                        data->cols);
  }
  if (starts_with_row_numbers(data)) {
    return records_fail(&data->file, data->header->line,
                        "column \"%.60s\" only numbers the rows; the response comes first, so remove it or its name",
                        data->names[0]);
  }
  /* Both are views of the same rows, so nothing is copied. */
  osre_matrix y = {data->values, data->rows, 1, (ptrdiff_t)data->cols, 1, OSRE_F64};
  osre_matrix x = {data->values + responses, data->rows, data->cols - responses, (ptrdiff_t)data->cols, 1, OSRE_F64};
  osre_error *error;
  osre_table *top = fit_top_rows(&x, &y, &error);
  char *text = NULL;
  if (!top) {
    records_fail(&data->file, 0, "cannot fit y = \"%.60s\" on x = the predictors: %s", data->names[0],
                 osre_error_message_from_one(error));
  } else if (osre_table_text(top, COLUMNS, COLUMN_COUNT, data->names + responses, x.cols, &text, &error) != OSRE_OK) {
    records_fail(&data->file, data->header->line, "%s; save the file as \"CSV UTF-8\"", osre_error_message(error));
  } else {
    printf("%zu rows and %zu predictors of ", x.rows, x.cols);
    for (const char *at = data->names[0]; *at; at++) putchar(iscntrl((unsigned char)*at) ? ' ' : *at);
    printf("\n\n%s", text);
    print_legend();
  }
  int succeeded = error == NULL;
  osre_text_free(text);
  osre_table_free(top);
  osre_error_free(error);
  return succeeded;
}

int main(int argc, char **argv) {
  if (argc < 2) return !run_simulation();
  char *rest = "";
  long responses = argc > 2 ? strtol(argv[2], &rest, 10) : 1;
  if (argc > 3 || responses < 1 || *rest) {
    fputs("usage: demo [FILE [RESPONSES]], where RESPONSES is a whole number of at least 1\n", stderr);
    return 2;
  }
  dataset data;
  int succeeded = dataset_read(argv[1], &data) && run_dataset(&data, (size_t)responses);
  dataset_free(&data);
  return !succeeded;
}
