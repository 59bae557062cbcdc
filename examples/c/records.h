/* Splits delimited text into records and fields. */

#ifndef OSRE_EXAMPLES_RECORDS_H
#define OSRE_EXAMPLES_RECORDS_H

#include <stddef.h>

/* A row of the file, less any empty fields at its end. */
typedef struct {
  size_t line, length;
  char **fields;
} record;

typedef struct {
  const char *path;
  char separator;
  size_t count;
  record *records; /* Empty rows are left out. */
  char *text;
} record_file;

/* Returns 0 after printing why the file cannot be read. Either way, free it with `records_free`. */
int records_read(const char *path, record_file *file);

void records_free(record_file *file);

/* Prints a fault of the file, at a line unless that is 0, and returns 0. */
int records_fail(const record_file *file, size_t line, const char *format, ...);

/* `realloc` for an array, which ends the program if memory has run out. */
void *resize(void *array, size_t count, size_t size);

#endif
