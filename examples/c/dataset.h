/* Reads named columns of numbers from a file, as spreadsheets, R and pandas save them.
 *
 * Titles above the header, empty rows and unnamed leading columns of row labels are skipped. Whatever
 * could be read in two ways is refused, with its line and the cause. */

#ifndef OSRE_EXAMPLES_DATASET_H
#define OSRE_EXAMPLES_DATASET_H

#include "records.h"

typedef struct {
  size_t rows, cols;
  double *values; /* Row by row. */
  const char *const *names;
  const record *header; /* The rows' records follow it. */
  record_file file;
} dataset;

/* Returns 0 after printing why the file cannot be read. Either way, free it with `dataset_free`. */
int dataset_read(const char *path, dataset *data);

void dataset_free(dataset *data);

#endif
