#include "Kernel.h"
#include "tgraph/Runtime/Symbols.h"

#include <new>

namespace tgraph::runtime {

Routine::Routine(std::string_view name, std::string_view signature, Kernels kernels)
    : name(name), signature(signature), kernels(kernels) {
  std::vector<Argument> *side = &operands;
  for (std::string_view rest = signature; !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    if (word == "->") {
      side = &results;
      continue;
    }
    if (word[0] == '*') {
      updatedOperand = static_cast<int>(operands.size());
      word.remove_prefix(1);
    }
    side->push_back({word[0], {}});
    std::ranges::copy_if(word.substr(1), std::back_inserter(side->back().axes),
                         [](char letter) { return letter >= 'a' && letter <= 'z'; });
    viewCount += !side->back().isExtent();
  }
  viewCount -= updatedOperand >= 0;
}

std::span<const Routine> getRoutines() {
  static const RoutineTable routines = [] {
    RoutineTable table;
    addProducts(table);
    addSolvers(table);
    addOrthogonalFactorisations(table);
    addSpectralFactorisations(table);
    addMatrixFunctions(table);
    addSparseCholesky(table);
    addFourierTransforms(table);
    addChains(table);
    addSorting(table);
    addComplexFunctions(table);
    std::ranges::sort(table, {}, &Routine::name);
    return table;
  }();
  return routines;
}

const Routine *findRoutine(std::string_view name) {
  std::span<const Routine> routines = getRoutines();
  auto found = std::ranges::lower_bound(routines, name, {}, &Routine::name);
  return found != routines.end() && found->name == name ? &*found : nullptr;
}

void *Workspace::allocate(int64_t rows, int64_t columns, int64_t width) {
  int64_t bytes = tgraph_product(tgraph_product(rows, columns), width);
  void *block = bytes < 0 ? nullptr : arena.allocate(bytes + Arena::kAlignment);
  if (!block)
    throw std::bad_alloc();
  *static_cast<void **>(block) = std::exchange(last, block);
  return static_cast<char *>(block) + Arena::kAlignment;
}

Workspace::~Workspace() {
  while (last)
    arena.release(std::exchange(last, *static_cast<void **>(last)));
}

int32_t tgraph_routine(Context *context, int64_t routine, int64_t element, const View *views) {
  constexpr int64_t kLongWork = 4096;
  const Routine &callee = getRoutines()[routine];
  auto isLarge = [](const View &view) { return view.rows * view.columns > kLongWork; };
  if (context->host && std::any_of(views, views + callee.viewCount, isLarge))
    context->host->expectLongWork();
  try {
    Workspace workspace(context->arena);
    callee.kernels[element](workspace, views);
    return 0;
  } catch (const RoutineFailure &failure) {
    context->fail(failure.exception, failure.message);
  } catch (const std::bad_alloc &) {
    context->fail("MemoryError", "cannot allocate scratch memory");
  }
  return 1;
}

} // namespace tgraph::runtime
