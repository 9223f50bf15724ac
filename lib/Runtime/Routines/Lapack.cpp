#include "Lapack.h"

#include <dlfcn.h>

namespace tgraph::runtime {

static void *findInSystemLibrary(const char *name) {
  static void *const library = dlopen("liblapack.so.3", RTLD_LAZY);
  return library ? dlsym(library, (std::string(name) + "_").c_str()) : nullptr;
}

static std::atomic<LapackResolver> currentResolver = findInSystemLibrary;

void setLapackResolver(LapackResolver resolver) { currentResolver = resolver; }

void *findLapackFunction(const std::string &name) {
  if (void *function = currentResolver.load()(name.c_str()))
    return function;
  throw RoutineFailure{"ImportError",
                       "cannot find '" + name + "': tgraph needs a LAPACK with 32-bit integers"};
}

} // namespace tgraph::runtime
