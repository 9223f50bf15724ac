#include "Kernel.h"
#include "tgraph/Runtime/Symbols.h"

#include <new>

namespace tgraph::runtime {

std::span<const KernelSet> getKernelSets() {
  static const RoutineTable routines = [] {
    RoutineTable table;
    addProducts(table);
    addSolvers(table);
    addOrthogonalFactorisations(table);
    addSpectralFactorisations(table);
    addMatrixFunctions(table);
    addSparseProducts(table);
    addCompressedProducts(table);
    addSparsePositions(table);
    addSparsePlans(table);
    addSparseCholesky(table);
    addSparseInverse(table);
    addSparseDescent(table);
    addFourierTransforms(table);
    addChains(table);
    addGroups(table);
    addSquareSums(table);
    addSorting(table);
    addComplexFunctions(table);
    std::ranges::sort(table, {}, &KernelSet::name);
    return table;
  }();
  return routines;
}

const KernelSet *findKernelSet(std::string_view name) {
  std::span<const KernelSet> routines = getKernelSets();
  auto found = std::ranges::lower_bound(routines, name, {}, &KernelSet::name);
  return found != routines.end() && found->name == name ? &*found : nullptr;
}

void *Workspace::allocate(int64_t rows, int64_t columns, int64_t width) {
  int64_t bytes = tgraph_product(tgraph_product(rows, columns), width);
  void *block = bytes < 0 ? nullptr : context.arena.allocate(bytes + Arena::kAlignment);
  if (!block)
    throw std::bad_alloc();
  *static_cast<void **>(block) = std::exchange(last, block);
  return static_cast<char *>(block) + Arena::kAlignment;
}

Workspace::~Workspace() {
  while (last)
    context.arena.release(std::exchange(last, *static_cast<void **>(last)));
}

int32_t tgraph_routine(Context *context, int64_t routine, int64_t element, const View *views) {
  constexpr int64_t kLongWork = 4096;
  const KernelSet::Kernels &callee = getKernelSets()[routine].kernels;
  auto isLarge = [](const View &view) { return view.rows * view.columns > kLongWork; };
  if (context->host && std::any_of(views, views + callee.viewCount, isLarge))
    context->host->expectLongWork();
  try {
    Workspace workspace(*context);
    callee.byElement[element](workspace, views);
    return 0;
  } catch (const RoutineFailure &failure) {
    context->fail(failure.exception, failure.message);
  } catch (const std::bad_alloc &) {
    context->fail("MemoryError", "cannot allocate scratch memory");
  }
  return 1;
}

} // namespace tgraph::runtime
