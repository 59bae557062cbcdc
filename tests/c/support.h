/* What the C tests share: checks, seeded data, and options written as text. */

#ifndef OSRE_TESTS_SUPPORT_H
#define OSRE_TESTS_SUPPORT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../examples/c/random.h"
#include "osre.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                                \
    }                                                                         \
  } while (0)

/* Checks a call that has `&error` as its last argument. */
#define MUST(call)                                                                              \
  do {                                                                                          \
    osre_error *error = NULL;                                                                   \
    if ((call) != OSRE_OK) {                                                                    \
      fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #call, osre_error_message(error)); \
      exit(1);                                                                                  \
    }                                                                                           \
  } while (0)

typedef osre_status (*fit_function)(const osre_matrix *, const osre_matrix *, const osre_options *, osre_model **,
                                    osre_error **);

static inline osre_matrix packed(const double *values, size_t rows, size_t cols) {
  return (osre_matrix){values, rows, cols, 0, 0, OSRE_F64};
}

/* Three responses and their predictors. `values` holds them all, in that order, column by column. */
typedef struct {
  double *values;
  osre_matrix x, y, y2, both, binary;
} sample;

/* Neighbouring columns have correlation 0.3. Columns 0 to 3 have effects, so `cols` is at least 4. */
static inline sample simulate(size_t rows, size_t cols, uint64_t seed) {
  double *y = malloc(rows * (cols + 3) * sizeof *y);
  CHECK(y != NULL && cols >= 4);
  double *y2 = y + rows, *binary = y2 + rows, *x = binary + rows;
  for (size_t i = 0; i < rows * cols; i++) x[i] = (i < rows ? 0 : 0.3 * x[i - rows]) + 0.954 * random_normal(&seed);
  for (size_t i = 0; i < rows; i++) {
    double x0 = x[i], x1 = x[rows + i], x2 = x[2 * rows + i], x3 = x[3 * rows + i];
    y[i] = 1 + 2 * x0 - 1.5 * x1 + x2 + random_normal(&seed);
    y2[i] = 1.5 * x0 + 1.5 * x3 * x3 + 0.5 * random_normal(&seed);
    binary[i] = random_uniform(&seed) < 1 / (1 + exp(-2 * x0 + 1.5 * x1));
  }
  return (sample){
      y, packed(x, rows, cols), packed(y, rows, 1), packed(y2, rows, 1), packed(y, rows, 2), packed(binary, rows, 1)};
}

/* Options from text such as "preset=paper seed=3 targets=5,0,2". */
static inline osre_options *options_from(const char *text) {
  osre_options *options = osre_options_new();
  char name[32], value[128];
  for (int used; sscanf(text, " %31[^=]=%127s%n", name, value, &used) == 2; text += used) {
    const char *type = osre_option_type(name);
    CHECK(type != NULL);
    if (strcmp(type, "int") == 0) {
      MUST(osre_options_set_int(options, name, atoll(value), &error));
    } else if (strcmp(type, "double") == 0) {
      MUST(osre_options_set_double(options, name, atof(value), &error));
    } else if (strcmp(type, "indices") == 0) {
      size_t indices[sizeof value], count = 0;
      for (char *rest = value; *rest; rest += *rest == ',') indices[count++] = strtoul(rest, &rest, 10);
      MUST(osre_options_set_indices(options, name, indices, count, &error));
    } else {
      MUST(osre_options_set_string(options, name, value, &error));
    }
  }
  return options;
}

#endif
