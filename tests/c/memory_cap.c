/* Under any cap on address space, each call succeeds or returns OSRE_ERROR_MEMORY, and the next call works.
 *
 *   memory_cap [ROWS COLUMNS]
 */

#define _DEFAULT_SOURCE

#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"

enum { MEGABYTE = 1 << 20 };

static size_t address_space(void) {
  FILE *file = fopen("/proc/self/statm", "r");
  size_t pages;
  CHECK(file && fscanf(file, "%zu", &pages) == 1 && fclose(file) == 0);
  return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static void cap_at(size_t bytes) { CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0); }

/* The status of the call in a child that may grow by `room` bytes, or -1 if the child came to harm. */
static int status_with_room(const call *kind, const subject *large, const subject *small, int threads, size_t room) {
  pid_t child = fork();
  if (child == 0) {
    osre_options *options = options_of(kind, threads);
    osre_table *table;
    osre_error *error;
    cap_at(address_space() + room);
    osre_status status = make_call(kind->kind, large, options, &table, &error);
    CHECK(status == OSRE_OK || (status == OSRE_ERROR_MEMORY && !table && strstr(osre_error_message(error), "memory")));
    osre_table_free(table);
    osre_error_free(error);
    osre_status next = make_call(LINEAR, small, NULL, &table, NULL);
    CHECK(next == OSRE_OK ? same_table(table, small->table) : next == OSRE_ERROR_MEMORY && room < 16 * MEGABYTE);
    _exit(status);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  if (WIFEXITED(status) && (WEXITSTATUS(status) == OSRE_OK || WEXITSTATUS(status) == OSRE_ERROR_MEMORY))
    return WEXITSTATUS(status);
  fprintf(stderr, "%s failed at %zu x %zu, on %d threads, with room for %zu bytes\n", kind->name, large->data.x.rows,
          large->data.x.cols, threads, room);
  return -1;
}

/* Raises the cap on each call until it succeeds. Returns the number of failures. */
static int sweep(size_t rows, size_t cols) {
  subject large = subject_new(rows, cols), small = subject_new(20, 5);
  subject_fit(&large);
  subject_fit(&small);
  int failures = 0, refusals = 0;
  for (const call *kind = CALLS; kind < CALLS + COUNT(CALLS); kind++) {
    for (int threads = 1; threads <= (kind->kind <= EXPLAINED ? 3 : 1); threads += 2) {
      int status = -1;
      size_t room = MEGABYTE / 4;
      for (; status != OSRE_OK && room < (size_t)4096 * MEGABYTE; room += room / 8) {
        status = status_with_room(kind, &large, &small, threads, room);
        failures += status < 0;
        refusals += status == OSRE_ERROR_MEMORY;
      }
      CHECK(status == OSRE_OK);
      /* Only a roomy cap lets threads start. */
      failures += status_with_room(kind, &large, &small, threads, (size_t)2048 * MEGABYTE) != OSRE_OK;
    }
  }
  CHECK(refusals > 0);
  subject_free(&large);
  subject_free(&small);
  return failures;
}

int main(int argc, char **argv) {
  /* Freed memory goes back to the system, so that it does not count as room. */
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  int failures =
      argc > 2 ? sweep(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10)) : sweep(60, 3000) + sweep(50000, 8);
  printf("memory caps: %d failed\n", failures);
  return failures > 0;
}
