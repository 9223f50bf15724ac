#include "MathFunctions.h"

#include "tgraph/Runtime/Math.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tgraph {
using namespace mlir;

static const llvm::StringMap<StringRef> &getOpsByFunction() {
  static const llvm::StringMap<StringRef> ops = {
      {"exp", "math.exp"},     {"exp2", "math.exp2"},   {"expm1", "math.expm1"},
      {"log", "math.log"},     {"log2", "math.log2"},   {"log10", "math.log10"},
      {"log1p", "math.log1p"}, {"pow", "math.powf"},    {"sin", "math.sin"},
      {"cos", "math.cos"},     {"tan", "math.tan"},     {"asin", "math.asin"},
      {"acos", "math.acos"},   {"atan", "math.atan"},   {"atan2", "math.atan2"},
      {"sinh", "math.sinh"},   {"cosh", "math.cosh"},   {"tanh", "math.tanh"},
      {"asinh", "math.asinh"}, {"acosh", "math.acosh"}, {"atanh", "math.atanh"},
      {"erf", "math.erf"},     {"erfc", "math.erfc"},   {"cbrt", "math.cbrt"},
      {"fmod", "arith.remf"}};
  return ops;
}

StringRef getMathOpName(StringRef function) { return getOpsByFunction().lookup(function); }

StringRef getMathFunction(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op)) {
    StringRef symbol = call.getCallee().value_or("");
    return symbol == kIntegerPower || runtime::isSpecialFunction(symbol)
               ? symbol.drop_front(kRuntimePrefix.size())
               : "";
  }
  static const auto functionsByOp = [] {
    llvm::StringMap<StringRef> functions;
    for (const auto &[function, name] : getOpsByFunction())
      functions[name] = function;
    return functions;
  }();
  return functionsByOp.lookup(op->getName().getStringRef());
}

} // namespace tgraph
