#include "dataset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static int is_one_of(const char *field, const char *const *words) {
  while (*words && strcmp(field, *words) != 0) words++;
  return *words != NULL;
}

static int is_missing(const char *field) {
  return is_one_of(field,
                   (const char *[]){"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", ".", "-", "?", NULL});
}

/* The value of a number with either decimal mark, or of a boolean. NaN for anything else. */
static double number(const char *field) {
  char plain[400], *end;
  size_t length = strspn(field, DIGITS "+-.,eE");
  if (field[length] && is_one_of(field, (const char *[]){"TRUE", "True", "true", NULL})) return 1;
  if (field[length] && is_one_of(field, (const char *[]){"FALSE", "False", "false", NULL})) return 0;
  if (field[length] || length == 0 || length >= sizeof plain) return NAN;
  for (size_t i = 0; i <= length; i++) plain[i] = field[i] == ',' ? '.' : field[i];
  double value = strtod(plain, &end);
  return *end ? NAN : value;
}

/* Whether the mark in a number, as in 1,234 or 12.500, could be one that separates thousands. */
static int could_be_thousands(const char *field) {
  field += strspn(field, "+-");
  size_t whole = strspn(field, DIGITS);
  return whole >= 1 && whole <= 3 && *field != '0' && strlen(field) == whole + 4 &&
         strspn(field + whole + 1, DIGITS) == 3;
}

static int compare_sizes(const void *left, const void *right) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  return (a > b) - (a < b);
}

static size_t median_length(const record_file *file) {
  size_t *lengths = resize(NULL, file->count, sizeof *lengths);
  for (size_t i = 0; i < file->count; i++) lengths[i] = file->records[i].length;
  qsort(lengths, file->count, sizeof *lengths, compare_sizes);
  size_t median = lengths[file->count / 2];
  free(lengths);
  return median;
}

/* Whether most fields after the first are numbers. */
static int is_numeric(const record *row) {
  size_t numbers = 0;
  for (size_t j = 1; j < row->length; j++) numbers += !isnan(number(row->fields[j]));
  return 2 * numbers >= row->length;
}

/* Whether a record holds neither numbers nor missing values. */
static int is_wordy(const record *row) {
  size_t words = 0;
  for (size_t j = 0; j < row->length; j++) words += isnan(number(row->fields[j])) && !is_missing(row->fields[j]);
  return words == row->length;
}

/* Whether a record is too short to be the header, or is a comment or too long and stands above one. */
static int is_title(const record_file *file, const record *row, size_t width) {
  int is_above_names = row + 1 < file->records + file->count && row[1].length == width && is_wordy(row + 1);
  return row->length < width || (is_above_names && (row->length > width || *row->fields[0] == '#'));
}

/* The first record that is no title, or the one above it if that one is a row already. */
static const record *find_header(const record_file *file, size_t width) {
  const record *first = file->records;
  while (is_title(file, first, width)) first++;
  int is_top = first == file->records, is_below_names = !is_top && first[-1].length + 1 == width;
  /* Predictors may be named by numbers, such as wavelengths, but the response may not. */
  if (!is_numeric(first) || (isnan(number(first->fields[0])) && !is_below_names)) return first;
  return is_top ? NULL : first - 1;
}

/* Whether a column could label the rows: it is empty, or holds text or whole numbers that change from row to row. */
static int holds_labels(const dataset *data, size_t column) {
  const char *previous = "";
  for (const record *row = data->header + 1; row <= data->header + data->rows; row++) {
    const char *label = column < row->length ? row->fields[column] : "";
    if (fabs(fmod(number(label), 1)) > 0 || (*label && strcmp(label, previous) == 0)) return 0;
    previous = label;
  }
  return 1;
}

/* Finds the header and the names, and counts the fields that each row has before its numbers. */
static int read_header(dataset *data, size_t *labels) {
  const record_file *file = &data->file;
  if (file->count == 0) return records_fail(file, 0, "is empty");
  size_t width = median_length(file), unnamed = 0;
  const record *header = data->header = find_header(file, width);
  if (!header) return records_fail(file, file->records->line, "holds numbers, where a header should name the columns");
  data->rows = file->count - (size_t)(header - file->records) - 1;
  if (data->rows == 0) return records_fail(file, header->line, "no rows follow the header");
  if (header[1].length > 1 && is_wordy(header + 1)) {
    return records_fail(file, header[1].line, "holds words, as line %zu does; keep one header, without titles or units",
                        header->line);
  }

  /* R's write.table leaves the row labels out of its header; write.csv and pandas give them an empty name. */
  size_t omitted = header->length + 1 == width && holds_labels(data, 0);
  if (header->length + omitted < width) {
    return records_fail(file, header->line, "the header has %zu names, and most rows have %zu fields", header->length,
                        width);
  }
  while (!omitted && !*header->fields[unnamed] && holds_labels(data, unnamed)) unnamed++;
  for (size_t j = unnamed; j < header->length; j++) {
    if (!*header->fields[j]) return records_fail(file, header->line, "column %zu has no name", j + 1);
  }
  data->names = (const char *const *)header->fields + unnamed;
  data->cols = header->length - unnamed;
  *labels = omitted + unnamed;
  return 1;
}

/* The first number that has a decimal mark, and whether any number shows that the mark is one. */
typedef struct {
  const char *field;
  size_t line;
  char mark;
  int is_certain;
} decimal_mark;

static int read_value(const dataset *data, size_t line, const char *name, const char *field, decimal_mark *first,
                      double *value) {
  const record_file *file = &data->file;
  *value = number(field);
  if (!isfinite(*value)) {
    if (is_missing(field))
      return records_fail(file, line, "column \"%.60s\" has a missing value; fill it in or remove the row", name);
    return records_fail(file, line, "column \"%.60s\" holds \"%.60s\", which is not a plain finite number", name,
                        field);
  }
  const char *mark = strpbrk(field, ".,");
  if (!mark) return 1;
  if (!first->field) *first = (decimal_mark){field, line, *mark, *mark == '.' && file->separator != ';'};
  first->is_certain |= !could_be_thousands(field);
  return *mark == first->mark || records_fail(file, line,
                                              "\"%.60s\" here and \"%.60s\" on line %zu differ in their decimal marks; "
                                              "use one mark, and no thousands separators",
                                              field, first->field, first->line);
}

static int read_values(dataset *data, size_t labels) {
  decimal_mark first = {0};
  for (size_t i = 0; i < data->rows; i++) {
    const record *row = data->header + 1 + i;
    /* A row that is one short may have ended in an empty field. */
    if (row->length > labels + data->cols || row->length + 1 < labels + data->cols) {
      return records_fail(&data->file, row->line, "ends after field %zu, and the header has %zu", row->length,
                          labels + data->cols);
    }
  }
  data->values = resize(NULL, data->rows, data->cols * sizeof *data->values);
  for (size_t i = 0; i < data->rows; i++) {
    const record *row = data->header + 1 + i;
    for (size_t j = 0; j < data->cols; j++) {
      const char *field = labels + j < row->length ? row->fields[labels + j] : "";
      if (!read_value(data, row->line, data->names[j], field, &first, &data->values[i * data->cols + j])) return 0;
    }
  }
  return !first.field || first.is_certain ||
         records_fail(&data->file, first.line,
                      "the mark in \"%s\" could separate decimals or thousands; save the file with commas between "
                      "fields, decimal points and no thousands separators",
                      first.field);
}

int dataset_read(const char *path, dataset *data) {
  *data = (dataset){0};
  size_t labels = 0;
  return records_read(path, &data->file) && read_header(data, &labels) && read_values(data, labels);
}

void dataset_free(dataset *data) {
  free(data->values);
  records_free(&data->file);
}
