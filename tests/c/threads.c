/* osre as a guest among the threads and processes of its host. */

#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"

enum { CROWD = 8, HANG_SECONDS = 300 };

static subject on;
static osre_table *expected[COUNT(CALLS)];
static int started, joined, allowed = -1;

/* These two stand before the C library's, to count threads and to refuse all past the number allowed. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
  *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
  if (allowed == 0) return EAGAIN;
  if (allowed > 0) allowed--;
  __atomic_add_fetch(&started, 1, __ATOMIC_SEQ_CST);
  return create(thread, attributes, run, argument);
}

int pthread_join(pthread_t thread, void **result) {
  int (*join)(pthread_t, void **);
  *(void **)&join = dlsym(RTLD_NEXT, "pthread_join");
  __atomic_add_fetch(&joined, 1, __ATOMIC_SEQ_CST);
  return join(thread, result);
}

typedef struct {
  pthread_t caller;
  int reports;
} watch;

static int32_t report(const char *stage, double fraction, void *user) {
  watch *seen = user;
  CHECK(pthread_equal(pthread_self(), seen->caller) && *stage && fraction >= 0 && fraction <= 1);
  seen->reports++;
  return 0;
}

static void check_call(size_t index, int threads) {
  osre_options *options = options_of(&CALLS[index], threads);
  watch seen = {pthread_self(), 0};
  osre_table *table;
  MUST(osre_options_set_progress(options, report, &seen, &error));
  MUST(make_call(CALLS[index].kind, &on, options, &table, &error));
  CHECK(same_table(table, expected[index]) && (seen.reports > 0) == (CALLS[index].kind <= EXPLAINED));
  osre_table_free(table);
  osre_options_free(options);
}

static void one_thread_starts_none(void) {
  subject_fit(&on);
  for (size_t index = 0; index < COUNT(CALLS); index++) {
    osre_options *options = options_of(&CALLS[index], 1);
    MUST(make_call(CALLS[index].kind, &on, options, &expected[index], &error));
    osre_options_free(options);
  }
  CHECK(started == 0);
}

static void threads_end_with_their_call(void) {
  for (size_t index = 0; index < COUNT(CALLS); index++) {
    check_call(index, 4);
    CHECK(joined == started);
  }
  CHECK(started > 0);
}

static void refused_threads_leave_serial_work(void) {
  for (int most = 0; most < 3; most++) {
    allowed = most;
    check_call(0, 4);
    CHECK(allowed == 0 && joined == started);
  }
  allowed = -1;
}

static void screen_on_threads(const subject *wide, osre_table **table) {
  osre_options *options = options_from("threads=4");
  int before = started;
  MUST(make_call(SCREEN, wide, options, table, &error));
  CHECK(started > before);
  osre_options_free(options);
}

static void a_forked_child_uses_threads(void) {
  subject wide = subject_new(60, 10000);
  osre_table *in_parent, *in_child;
  screen_on_threads(&wide, &in_parent);
  pid_t child = fork();
  if (child == 0) {
    alarm(HANG_SECONDS);
    threads_end_with_their_call();
    screen_on_threads(&wide, &in_child);
    _exit(!same_table(in_child, in_parent));
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Every fit, and every question to the one shared model. */
static void *make_every_call(void *first) {
  for (size_t step = 0; step < COUNT(CALLS); step++) check_call((*(size_t *)first + step) % COUNT(CALLS), 2);
  return NULL;
}

static void a_crowd_gets_the_same_results(void) {
  pthread_t crowd[CROWD];
  size_t first[CROWD];
  for (size_t k = 0; k < CROWD; k++) {
    first[k] = k % 2 ? 0 : COUNT(CALLS) / 2;
    CHECK(pthread_create(&crowd[k], NULL, make_every_call, &first[k]) == 0);
  }
  for (size_t k = 0; k < CROWD; k++) CHECK(pthread_join(crowd[k], NULL) == 0);
}

int main(void) {
  alarm(HANG_SECONDS);
  on = subject_new(60, 600);
  one_thread_starts_none();
  threads_end_with_their_call();
  refused_threads_leave_serial_work();
  a_forked_child_uses_threads();
  a_crowd_gets_the_same_results();
  puts("threads: ok");
  return 0;
}
