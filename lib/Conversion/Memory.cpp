#include "Memory.h"

#include "mlir/IR/TypeUtilities.h"

namespace tgraph {

Type getSignlessType(Type element) {
  return element.isUnsignedInteger()
             ? IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth())
             : element;
}

Type getStoredType(Type element) {
  return isBool(element) ? IntegerType::get(element.getContext(), 8) : getSignlessType(element);
}

/// `element`, or a vector of it if `like` is a vector.
static Type shapedLike(Value like, Type element) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? VectorType::get(vector.getShape(), element) : element;
}

Value changeSignedness(OpBuilder &builder, Location location, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, location, type, value).getResult(0);
}

Value fromStored(OpBuilder &builder, Location location, Value stored, Type element) {
  if (!isBool(element))
    return stored;
  // NumPy lets a bool hold any byte.
  Value zero = LLVM::ZeroOp::create(builder, location, stored.getType());
  return LLVM::ICmpOp::create(builder, location, LLVM::ICmpPredicate::ne, stored, zero);
}

Value toStored(OpBuilder &builder, Location location, Value value) {
  if (!isBool(getElementTypeOrSelf(value)))
    return value;
  return LLVM::ZExtOp::create(builder, location, shapedLike(value, builder.getI8Type()), value);
}

Value offsetPointer(OpBuilder &builder, Location location, Value data, Type element, Value offset) {
  return LLVM::GEPOp::create(builder, location, shapedLike(offset, data.getType()),
                             getStoredType(element), data, ValueRange(offset));
}

Value callExternal(OpBuilder &builder, Location location, SymbolTable &symbols, StringRef name,
                   Type result, ValueRange arguments) {
  if (auto declared = symbols.lookup<func::FuncOp>(name);
      declared && declared.isExternal() && result &&
      declared.getFunctionType() == builder.getFunctionType(arguments.getTypes(), result))
    return func::CallOp::create(builder, location, declared, arguments).getResult(0);
  auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!function) {
    OpBuilder detached(builder.getContext());
    auto type = LLVM::LLVMFunctionType::get(result ? result : builder.getType<LLVM::LLVMVoidType>(),
                                            llvm::to_vector(arguments.getTypes()));
    function = LLVM::LLVMFuncOp::create(detached, builder.getUnknownLoc(), name, type);
    function.setNoUnwind(true);
    symbols.insert(function);
  }
  auto call = LLVM::CallOp::create(builder, location, function, arguments);
  return result ? call.getResult() : Value();
}

Value callFunction(OpBuilder &builder, Location location, SymbolTable &symbols, StringRef name,
                   Type result, ValueRange arguments) {
  if (!symbols.lookup(name)) {
    auto declared = func::FuncOp::create(builder.getUnknownLoc(), name,
                                         builder.getFunctionType(arguments.getTypes(), result));
    declared.setPrivate();
    symbols.insert(declared);
  }
  return callExternal(builder, location, symbols, name, result, arguments);
}

} // namespace tgraph
