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
}
