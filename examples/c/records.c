#include "records.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *resize(void *array, size_t count, size_t size) {
  array = count < SIZE_MAX / size ? realloc(array, count * size + 1) : NULL;
  if (!array) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return array;
}

int records_fail(const record_file *file, size_t line, const char *format, ...) {
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  /* The cause quotes the file, whose control characters would reach the terminal as commands. */
  for (char *at = cause; *at; at++) *at = iscntrl((unsigned char)*at) ? ' ' : *at;
  if (line) {
    fprintf(stderr, "%s, line %zu: %s\n", file->path, line, cause);
  } else {
    fprintf(stderr, "%s: %s\n", file->path, cause);
  }
  return 0;
}

/* Fills `text`, with every line ended by one '\n'. */
static int read_text(record_file *file) {
  FILE *stream = fopen(file->path, "rb");
  if (!stream) return records_fail(file, 0, "%s", strerror(errno));
  size_t length = 0, capacity = 0;
  int byte = 0;
  for (int previous = 0;; previous = byte) {
    if (length + 2 >= capacity) file->text = resize(file->text, capacity = 2 * capacity + 4096, 1);
    byte = getc(stream);
    if (byte == EOF || byte == 0) break;
    if (byte != '\n' || previous != '\r') file->text[length++] = byte == '\r' ? '\n' : (char)byte;
  }
  int failure = ferror(stream) ? errno : 0;
  fclose(stream);
  strcpy(file->text + length, "\n");
  if (failure) return records_fail(file, 0, "%s", strerror(failure));
  return byte == EOF || records_fail(file, 0, "is binary or UTF-16, not UTF-8 text; save it as \"CSV UTF-8\"");
}

/* The first candidate that most lines hold outside quotes. Commas come late, since they may be decimal marks. */
static char find_separator(const char *text) {
  for (const char *candidate = "\t;|, "; *candidate; candidate++) {
    size_t with = 0, without = 0;
    for (const char *at = text; *at; at++) {
      int quoted = 0, found = 0;
      for (at += strspn(at, " \t"); *at == '\n' && at[1];) at++;
      for (; *at != '\n'; at++) {
        quoted ^= *at == '"';
        found |= !quoted && *at == *candidate;
      }
      with += found;
      without += !found;
    }
    if (with > without) return *candidate;
  }
  return ',';
}

typedef struct {
  char *at;
  size_t line;
  char separator;
} cursor;

static int is_padding(const cursor *in, char byte) { return byte == ' ' || (byte == '\t' && in->separator != '\t'); }

/* Unquotes and trims the next field in place. Returns the byte that ended it, or 0 if a quote is never closed. */
static char next_field(cursor *in, char **field) {
  while (is_padding(in, *in->at)) in->at++;
  char *end = *field = in->at;
  if (*in->at == '"') {
    for (in->at++; *in->at != '"' || *++in->at == '"'; *end++ = *in->at++) {
      if (!*in->at) return 0;
      in->line += *in->at == '\n';
    }
  }
  while (*in->at != in->separator && *in->at != '\n') *end++ = *in->at++;
  char ending = *in->at++;
  while (end > *field && is_padding(in, end[-1])) end--;
  *end = 0;
  while (is_padding(in, **field)) ++*field;
  in->line += ending == '\n';
  return ending;
}

/* Returns 0 if a quote is never closed. */
static int next_record(cursor *in, record *row) {
  *row = (record){in->line, 0, NULL};
  char ending = 0;
  size_t count = 0, capacity = 0;
  do {
    if (count == capacity) row->fields = resize(row->fields, capacity = 2 * capacity + 4, sizeof *row->fields);
    ending = next_field(in, &row->fields[count]);
    if (*row->fields[count++]) row->length = count;
  } while (ending == in->separator);
  return ending != 0;
}

int records_read(const char *path, record_file *file) {
  *file = (record_file){.path = path};
  if (!read_text(file)) return 0;
  char *start = file->text + (strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
  file->separator = find_separator(start);
  size_t capacity = 0;
  for (cursor in = {start, 1, file->separator}; *in.at;) {
    if (file->count == capacity) file->records = resize(file->records, capacity = 2 * capacity + 64, sizeof(record));
    record *row = &file->records[file->count++];
    if (!next_record(&in, row)) return records_fail(file, row->line, "a quotation mark is never closed");
    if (row->length == 0) free(file->records[--file->count].fields);
  }
  return 1;
}

void records_free(record_file *file) {
  for (size_t i = 0; i < file->count; i++) free(file->records[i].fields);
  free(file->records);
  free(file->text);
}
