#include "Code.h"

#include "Dialect/Utils/Views.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringSet.h"

using namespace tgraph;

/// A kernel has 4 kB of parameters. Some of those are for its extents.
static constexpr int64_t kMaxParameters = 440;

namespace {
/// Follows an element op's meaning, to see which functions it calls.
struct CallChecker : Arithmetic {
  Lanes constant(Type type, Number number) override { return {this, type, number, {}}; }
  Lanes apply(Primitive primitive, ArrayRef<Lanes> operands) override {
    Type type = operands.back().type;
    bool compares = primitive >= Primitive::Lt && primitive <= Primitive::Ne;
    return constant(compares ? IntegerType::get(type.getContext(), 1) : type, {});
  }
  Lanes convert(Lanes, Type type) override { return constant(type, {}); }
  Lanes call(StringRef function, ArrayRef<Lanes> operands) override {
    // libdevice has these, or lib/Ptx/Maths.cpp does.
    static const llvm::StringSet<> known = {
        "acos",  "acosh", "asin",    "asinh", "atan",  "atan2",   "atanh", "cbrt",
        "cos",   "cosh",  "digamma", "erf",   "erfc",  "erfcinv", "erfcx", "erfinv",
        "exp",   "exp2",  "expm1",   "fmod",  "gamma", "lgamma",  "log",   "log10",
        "log1p", "log2",  "pow",     "sin",   "sinh",  "tan",     "tanh"};
    areAllKnown &= isa<FloatType>(operands[0].type) && known.contains(function);
    return operands[0];
  }

  bool areAllKnown = true;
};
} // namespace

static bool callsKnownFunctions(Operation *root) {
  CallChecker checker;
  root->walk([&](ElementOp op) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return checker.constant(getElementType(operand), {});
    });
    applyElementOp(op->getName(), operands, getElementType(op->getResult(0)));
  });
  return checker.areAllKnown;
}

/// A tensor takes a pointer and its strides.
static int64_t countParameters(ValueRange values) {
  int64_t count = 0;
  for (Value value : values)
    count += 1 + getRank(value);
  return count;
}

static bool hasFewParameters(ScanOp scan) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(scan.getRegion(), captured);
  return countParameters(captured.getArrayRef()) + countParameters(scan.getOperands()) +
             2 * countParameters(scan.getResults()) <=
         kMaxParameters;
}

static bool hasLibraryCode(RoutineOp op) {
  static const llvm::StringSet<> known = {
      "gemm",        "absorbing_gemm", "convolve",           "cholesky",
      "solve_lower", "solve_upper",    "solve_unit_lower",   "solve_unit_upper",
      "lu_factor",   "lu_solve",       "lu_solve_transposed"};
  return known.contains(op.getCallee()) && isFloat(op.getResult(0));
}

bool tgraph::touchesTensors(Operation *op) {
  return llvm::any_of(llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
                      [](Type type) { return getRank(type) > 0; });
}

bool tgraph::hasDeviceCode(Operation *op) {
  if (!touchesTensors(op))
    return false;
  if (auto routine = dyn_cast<RoutineOp>(op))
    return hasLibraryCode(routine);
  if (auto scan = dyn_cast<ScanOp>(op))
    return runsByMembers(scan) && hasFewParameters(scan) && callsKnownFunctions(op);
  if (isa<ElementOp, ElemwiseOp>(op))
    return countParameters(op->getOperands()) + 2 * countParameters(op->getResults()) <=
               kMaxParameters &&
           callsKnownFunctions(op);
  return isa<ReduceOp, DotOp, JoinOp, IotaOp, IncSubtensorOp, ScatterOp>(op) ||
         (movesElements(op) && !isa<AllocOp>(op));
}
