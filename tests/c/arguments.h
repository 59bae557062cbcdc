/* Seeded arguments for tests/c/sequences.c: mostly sound, sometimes wrong or extreme. Every pointer is
 * NULL or points to what its count says, unless that count is one that no array can have. */

#ifndef OSRE_TESTS_ARGUMENTS_H
#define OSRE_TESTS_ARGUMENTS_H

#include <float.h>

#include "support.h"

enum { MOST_ROWS = 64, MOST_COLS = 70, MOST_LISTED = 128 };

static uint64_t state;
/* Receives each call and its arguments, to be shown if the sequence fails. */
static FILE *trace;

#define NOTE(...) fprintf(trace, __VA_ARGS__)
#define PICK(array) (array)[below(COUNT(array))]
#define OR_NULL(pointer) (one_in(60) ? (NOTE(" (NULL " #pointer ")"), NULL) : (pointer))

static size_t below(size_t bound) { return bound ? random_bits(&state) % bound : 0; }

static int one_in(size_t odds) { return below(odds) == 0; }

static size_t impossible_size(void) {
  static const size_t sizes[] = {SIZE_MAX, SIZE_MAX / 2, SIZE_MAX / 2 + 1, SIZE_MAX / 8 + 1, SIZE_MAX / 64};
  return PICK(sizes);
}

static double extreme_size(void) {
  static const double sizes[] = {DBL_MAX, 1e308,  1e300,  1e200,  1e154,   1e90,   1e30,  1e-30,
                                 1e-90,   1e-162, 1e-200, 1e-300, DBL_MIN, 1e-310, 5e-324};
  return PICK(sizes);
}

static double extreme_double(void) {
  static const double special[] = {NAN, INFINITY, -INFINITY, 0, -0.0, 1, -1};
  return one_in(4) ? PICK(special) : one_in(4) ? -extreme_size() : extreme_size();
}

static double any_level(void) {
  static const double levels[] = {0.95, 0.95, 0.5, 1e-9, 1 - 1e-12, 1 - DBL_EPSILON / 2};
  double level = one_in(8) ? extreme_double() : PICK(levels);
  NOTE(" level=%.17g", level);
  return level;
}

static const char *bad_text(void) {
  static const char *const texts[] = {NULL, "", "\xff\xfe", "seed\xc3", "\xed\xa0\x80", "%s%n", "\x1b[2J", "Seed"};
  return PICK(texts);
}

/* Spoils some of the values, which lie in columns of `rows`. */
static void spoil(double *values, size_t rows, size_t cols) {
  if (rows == 0 || cols == 0) return;
  size_t column = below(cols), row = below(rows);
  double *at = values + column * rows, size = extreme_size();
  switch (below(7)) {
    case 0:
      at[row] = extreme_double();
      NOTE(" [%zu,%zu]=%g", row, column, at[row]);
      break;
    case 1:
      for (size_t i = 0; i < rows; i++) at[i] = fmax(-1, fmin(1, at[i] / 2)) * size;
      NOTE(" column %zu scaled to %g", column, size);
      break;
    case 2:
      for (size_t i = 0; i < rows * cols; i++) values[i] = fmax(-1, fmin(1, values[i] / 2)) * size;
      NOTE(" all scaled to %g", size);
      break;
    case 3:
      for (size_t i = 0; i < rows; i++) at[i] += size;
      NOTE(" column %zu plus %g", column, size);
      break;
    case 4:
      for (size_t i = 0; i < rows; i++) at[i] = i == row;
      NOTE(" column %zu is 1 in row %zu alone", column, row);
      break;
    case 5:
      for (size_t i = 0; i < rows; i++) at[i] = values[i];
      NOTE(" column %zu copies column 0", column);
      break;
    default:
      for (size_t i = 0; i < rows * cols; i++) values[i] = values[i] > 0;
      NOTE(" all 0 or 1");
  }
}

/* A matrix and its memory, in which the entries may lie in any order. */
typedef struct {
  osre_matrix view;
  double values[MOST_COLS * MOST_COLS];
  union {
    double f64[4 * MOST_COLS * MOST_COLS];
    float f32[4 * MOST_COLS * MOST_COLS];
    int32_t i32[4 * MOST_COLS * MOST_COLS];
    int8_t i8[4 * MOST_COLS * MOST_COLS];
  } memory;
} matrix;

static void break_view(osre_matrix *view) {
  static const int32_t elements[] = {-1, 4, INT32_MAX, INT32_MIN};
  static const ptrdiff_t strides[] = {PTRDIFF_MAX, PTRDIFF_MIN, PTRDIFF_MAX / 8 + 1, PTRDIFF_MIN / 64};
  switch (below(11)) {
    case 0:
      view->data = NULL;
      break;
    case 1:
      view->data = (const char *)view->data + 1;
      break;
    case 2:
      view->element = PICK(elements);
      break;
    case 3:
      view->rows = one_in(2) ? 0 : impossible_size();
      break;
    case 4:
      view->cols = one_in(2) ? 0 : impossible_size();
      break;
    case 5:
      view->row_stride = PICK(strides);
      break;
    case 6:
      view->col_stride = PICK(strides);
      break;
    case 7:
      view->rows -= view->rows > 0;
      break;
    /* One stride of 0 repeats a row or a column, however many times. */
    case 8:
      view->row_stride = 0, view->rows = one_in(2) ? view->rows : impossible_size();
      break;
    case 9:
      view->col_stride = 0, view->cols = one_in(2) ? view->cols : impossible_size();
      break;
    default:
      view->cols -= view->cols > 0;
  }
  NOTE(" broken to %zu x %zu, strides %td %td, element %d", view->rows, view->cols, view->row_stride, view->col_stride,
       view->element);
}

/* Lays `values` out with any strides and element type. */
static const osre_matrix *lay_out(matrix *out, size_t rows, size_t cols) {
  while (one_in(4)) spoil(out->values, rows, cols);
  ptrdiff_t down = 1 + one_in(4), across = 1 + one_in(4), origin = 0;
  if (one_in(2)) {
    across *= down * (ptrdiff_t)(rows + !rows);
  } else {
    down *= across * (ptrdiff_t)(cols + !cols);
  }
  if (rows && one_in(5)) origin += (ptrdiff_t)(rows - 1) * down, down = -down;
  if (cols && one_in(5)) origin += (ptrdiff_t)(cols - 1) * across, across = -across;
  int32_t element = one_in(5) ? (int32_t)below(4) : OSRE_F64;
  for (size_t k = 0; k < rows * cols; k++) {
    ptrdiff_t at = origin + (ptrdiff_t)(k % rows) * down + (ptrdiff_t)(k / rows) * across;
    double value = out->values[k];
    if (element == OSRE_F64) out->memory.f64[at] = value;
    if (element == OSRE_F32) out->memory.f32[at] = (float)value;
    if (element == OSRE_I8) out->memory.i8[at] = (int8_t)fmax(INT8_MIN, fmin(INT8_MAX, value));
    if (element == OSRE_I32) out->memory.i32[at] = (int32_t)fmax(INT32_MIN, fmin(INT32_MAX, value));
  }
  const void *const first[] = {out->memory.f64 + origin, out->memory.f32 + origin, out->memory.i8 + origin,
                               out->memory.i32 + origin};
  out->view = (osre_matrix){first[element], rows, cols, down, across, element};
  NOTE(" %zu x %zu, element %d)", rows, cols, element);
  if (one_in(15)) break_view(&out->view);
  return OR_NULL(&out->view);
}

static const osre_matrix *any_matrix(const char *name, matrix *out, size_t rows, size_t cols) {
  NOTE(" %s(", name);
  for (size_t k = 0; k < rows * cols; k++) out->values[k] = random_normal(&state);
  return lay_out(out, rows, cols);
}

/* Responses that depend on the first column of `x`, sometimes without noise. */
static const osre_matrix *any_response(matrix *out, const matrix *x, size_t rows, size_t cols, int is_binary) {
  double noise = one_in(8) ? 0 : 1;
  NOTE(" y(noise %g", noise);
  for (size_t k = 0; k < rows * cols; k++) {
    double value = 2 * x->values[k % rows] + noise * random_normal(&state);
    out->values[k] = is_binary ? value > 0 : value;
  }
  return lay_out(out, rows, cols);
}

/* Fills `count` indices under `bound`, and returns the count to pass. */
static size_t any_indices(size_t *indices, size_t count, size_t bound) {
  for (size_t i = 0; i < count; i++) indices[i] = below(bound);
  if (count && one_in(15)) indices[below(count)] = one_in(2) ? bound : impossible_size();
  for (size_t i = 0; i < count && count < 8; i++) NOTE(" %zu", indices[i]);
  if (one_in(30)) count = impossible_size();
  NOTE(" count=%zu", count);
  return count;
}

/* Fills `count` numbers, positive unless they are spoiled, and returns the count to pass. */
static size_t any_doubles(double *values, size_t count) {
  for (size_t i = 0; i < count; i++) values[i] = 2 * random_uniform(&state);
  while (one_in(2)) spoil(values, count, 1);
  if (one_in(15)) count = one_in(2) ? below(count) : impossible_size();
  NOTE(" count=%zu", count);
  return count;
}

#endif
