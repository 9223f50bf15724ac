// What a program that `mlir-runner` runs needs besides the functions that compiled code calls.

#include "tgraph/Runtime/Symbols.h"

#include <cstdio>

using namespace tgraph::runtime;

extern "C" {

Context *tgraph_runner_create_context() { return new Context(); }
void tgraph_runner_destroy_context(Context *context) { delete context; }

/// A generator for one call to consume, seeded as `numpy.random.default_rng` would be.
Handle *tgraph_runner_create_generator(Context *context, uint64_t seed) {
  return context->adopt(std::make_unique<Pcg64>(Pcg64::seed(seed)));
}

void tgraph_runner_print_failure(Context *context) {
  std::printf("%s: %s\n", context->failure.exception.c_str(), context->failure.message.c_str());
  std::fflush(stdout);
}

/// For a function that keeps its signature, and so has no context. Returns 0 unless it failed.
int64_t tgraph_runner_routine(int64_t routine, int64_t element, const View *views) {
  thread_local Context context;
  if (tgraph_routine(&context, routine, element, views) == 0)
    return 0;
  tgraph_runner_print_failure(&context);
  context.reset();
  return 1;
}
}
