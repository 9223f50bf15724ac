#include "Dialect/Utils/MathLibrary.h"
#include "tgraph/Rewriting/Driver.h"
#include "tgraph/Runtime/Math.h"
#include "tgraph/Runtime/Symbols.h"

using namespace tgraph;

template <typename Real>
static double invoke(void *routine, ArrayRef<Lanes> operands) {
  auto call = [&](auto... positions) {
    return reinterpret_cast<Real (*)(decltype(Real(positions))...)>(routine)(
        static_cast<Real>(operands[positions].number.real())...);
  };
  if (operands.size() <= 2)
    return operands.size() == 1 ? call(0) : call(0, 1);
  if (operands.size() <= 4)
    return operands.size() == 3 ? call(0, 1, 2) : call(0, 1, 2, 3);
  return call(0, 1, 2, 3, 4);
}

/// Its address and the width of its floats. Remembered, because a tensor asks for each element.
static std::pair<void *, unsigned> findMathRoutine(StringRef function, unsigned bits) {
  thread_local std::array<llvm::StringMap<std::pair<void *, unsigned>>, 2> known;
  auto &found = known[bits == 64][function];
  if (!found.first) {
    auto routine = runtime::selectMathRoutine(function, bits, 1, runtime::getHostIsa());
    found = {runtime::lookupMathSymbol(routine.symbol), routine.bits};
  }
  return found;
}

namespace {
struct RuntimeMaths : MathLibrary {
  using MathLibrary::MathLibrary;

  Number call(StringRef function, ArrayRef<Lanes> operands) const override {
    Type type = operands[0].type;
    if (!isa<FloatType>(type))
      return {static_cast<int64_t>(
          runtime::tgraph_integer_power(operands[0].number.integer, operands[1].number.integer))};
    auto [address, bits] = findMathRoutine(function, type.getIntOrFloatBitWidth());
    return makeNumber(type, bits == 32 ? invoke<float>(address, operands)
                                       : invoke<double>(address, operands));
  }
};
} // namespace

void tgraph::registerMathLibrary(DialectRegistry &registry) {
  registry.addExtension(
      +[](MLIRContext *, TGraphDialect *dialect) { dialect->addInterfaces<RuntimeMaths>(); });
}
