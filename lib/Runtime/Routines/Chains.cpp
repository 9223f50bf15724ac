#include "Kernel.h"

namespace tgraph::runtime {

/// Each chain starts with the operand of its first step, and stops before the step at its end.
template <typename T>
static void foldChains(Workspace &, Vector<T> operands, Vector<int64_t> steps, Vector<int64_t> ends,
                       Vector<T> results) {
  auto read = [&](int64_t step) {
    uint64_t position = static_cast<uint64_t>(steps(step)) / kChainSteps;
    require(std::cmp_less(position, operands.rows), "IndexError",
            "a chain's operand is out of bounds");
    return operands(static_cast<int64_t>(position));
  };
  for (int64_t chain = 0, step = 0; chain < ends.rows; ++chain) {
    int64_t end = ends(chain);
    require(step < end && end <= steps.rows, "IndexError", "a chain's end is out of order");
    T value = read(step);
    while (++step < end) {
      // Every kind of step is exactly `value * factor + term`, which needs no branch.
      T x = read(step);
      size_t kind = static_cast<uint64_t>(steps(step)) % kChainSteps;
      value = value * std::array<T, kChainSteps>{1, 1, -1, x}[kind] +
              std::array<T, kChainSteps>{x, -x, x, -0.0}[kind];
    }
    results(chain) = value;
  }
}

void addChains(RoutineTable &table) {
  table.emplace_back("fold_chains", kKernels<foldChains<float>, foldChains<double>>);
}

} // namespace tgraph::runtime
