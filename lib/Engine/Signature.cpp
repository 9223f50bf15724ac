#include "Signature.h"

#include "Analysis/Lifetimes.h"
#include "tgraph/Dialect/TGraphOps.h"

using namespace tgraph;

static TGraphElement getElement(Type type) {
  if (isa<RngType>(type))
    return TGraphGenerator;
  if (isa<FloatType>(type))
    return type.isF32() ? TGraphFloat32 : TGraphFloat64;
  if (isBool(type))
    return TGraphBool;
  unsigned narrowest = isSigned(type) ? TGraphInt8 : TGraphUInt8;
  return static_cast<TGraphElement>(narrowest + llvm::Log2_64(getByteWidth(type)));
}

std::optional<Signature> Signature::of(func::FuncOp function) {
  Signature signature;
  for (auto [types, parameters] : {std::pair(function.getArgumentTypes(), &signature.arguments),
                                   std::pair(function.getResultTypes(), &signature.results)}) {
    for (Type type : types) {
      if (!isArrayType(type) && !isa<RngType>(type))
        return std::nullopt;
      parameters->push_back(
          {getElement(getElementType(type)), static_cast<int32_t>(getRank(type)), 0});
    }
  }
  for (auto [position, argument] : llvm::enumerate(signature.arguments))
    argument.isMutable = static_cast<bool>(function.getArgAttr(position, kMutableAttr));
  return signature;
}
