// The LLVM dialect's pointers and calls, as all stages of lowering use them.

#ifndef TGRAPH_LIB_CONVERSION_MEMORY_H
#define TGRAPH_LIB_CONVERSION_MEMORY_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tgraph {

/// Small enough for any thread's stack.
constexpr int64_t kMaxStackBytes = 64 << 10;

/// The type of an element in a register, where it has no signedness.
Type getSignlessType(Type element);
/// The type of an element in memory, where a bool is a byte.
Type getStoredType(Type element);

/// Adds or removes signedness with a cast, which `convertElementOps` removes at its end.
Value changeSignedness(OpBuilder &builder, Location location, Value value, Type type);

/// Converts a signless scalar or vector from and to its form in memory.
Value fromStored(OpBuilder &builder, Location location, Value stored, Type element);
Value toStored(OpBuilder &builder, Location location, Value value);

/// `data + offset` in elements. A vector of offsets gives a vector of pointers.
Value offsetPointer(OpBuilder &builder, Location location, Value data, Type element, Value offset);

/// Calls a function outside the module, declaring it on first use. `result` may be null.
Value callExternal(OpBuilder &builder, Location location, SymbolTable &symbols, StringRef name,
                   Type result, ValueRange arguments);
/// The same with `func.call`, unless the module has the function in the LLVM dialect already.
Value callFunction(OpBuilder &builder, Location location, SymbolTable &symbols, StringRef name,
                   Type result, ValueRange arguments);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_MEMORY_H
