#include "Lapack.h"

#include "../Load.h"

#include <dlfcn.h>

namespace tgraph::runtime {

static void *findInSystemLibrary(const char *name) {
  static void *const library = dlopen("liblapack.so.3", RTLD_LAZY);
  return library ? dlsym(library, (std::string(name) + "_").c_str()) : nullptr;
}

static std::atomic<LapackResolver> currentResolver = findInSystemLibrary;

void setLapackResolver(LapackResolver resolver) { currentResolver = resolver; }

namespace {
/// OpenBLAS's count of threads, which is one for the whole process.
struct ThreadControl {
  explicit ThreadControl(void *function) {
    Dl_info owner{};
    void *library =
        dladdr(function, &owner) ? dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    for (std::string prefix : {"openblas_", "scipy_openblas_"}) {
      if (!library || get)
        break;
      get = reinterpret_cast<int (*)()>(dlsym(library, (prefix + "get_num_threads").c_str()));
      set = reinterpret_cast<void (*)(int)>(dlsym(library, (prefix + "set_num_threads").c_str()));
    }
  }

  int (*get)() = nullptr;
  void (*set)(int) = nullptr;
};
} // namespace

/// Whichever call finds the count too high lowers it, and puts it back.
FewerBlasThreads::FewerBlasThreads(void *function) {
  int64_t busy = countBusyCores();
  if (busy == 0)
    return;
  static const ThreadControl control(function);
  static std::atomic_flag lowered;
  if (!control.get || !control.set || control.get() == 1 || lowered.test_and_set())
    return;
  int before = control.get();
  control.set(static_cast<int>(std::clamp<int64_t>(countAllowedCores() - busy, 1, before)));
  restore = [before] {
    control.set(before);
    lowered.clear();
  };
}

void *findLapackFunction(const std::string &name) {
  if (void *function = currentResolver.load()(name.c_str()))
    return function;
  throw RoutineFailure{"ImportError",
                       "cannot find '" + name + "': tgraph needs a LAPACK with 32-bit integers"};
}

} // namespace tgraph::runtime
