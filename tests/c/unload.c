/* Loads the library, fits on several threads and unloads it: from the main thread, and from threads that then end.
 *
 *   unload LIBRARY
 */

#define _DEFAULT_SOURCE

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "support.h"

#define LOAD(name)                 \
  __typeof__(&name) name##_loaded; \
  CHECK((*(void **)&name##_loaded = dlsym(library, #name)) != NULL)

static void *fit_and_unload(void *path) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library != NULL);
  LOAD(osre_options_new);
  LOAD(osre_options_set_int);
  LOAD(osre_options_free);
  LOAD(osre_fit_linear);
  LOAD(osre_model_free);
  sample data = simulate(60, 600, 1);
  osre_options *options = osre_options_new_loaded();
  osre_model *model;
  CHECK(osre_options_set_int_loaded(options, "threads", 4, NULL) == OSRE_OK);
  CHECK(osre_fit_linear_loaded(&data.x, &data.y, options, &model, NULL) == OSRE_OK);
  osre_model_free_loaded(model);
  osre_options_free_loaded(options);
  free(data.values);
  CHECK(dlclose(library) == 0);
  /* A thread left behind would now wake in unmapped code. */
  usleep(20000);
  return NULL;
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  for (int round = 0; round < 6; round++) {
    pthread_t thread;
    if (round < 4) {
      CHECK(pthread_create(&thread, NULL, fit_and_unload, argv[1]) == 0 && pthread_join(thread, NULL) == 0);
    } else {
      fit_and_unload(argv[1]);
    }
  }
  puts("unload: ok");
  return 0;
}
