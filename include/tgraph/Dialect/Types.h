// Queries that treat a scalar as an array of rank 0.

#ifndef TGRAPH_DIALECT_TYPES_H
#define TGRAPH_DIALECT_TYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace tgraph {
using namespace mlir;

constexpr int64_t kDynamic = ShapedType::kDynamic;

bool isElementType(Type type);
bool isArrayType(Type type);
/// An array, a list, a generator or a host object.
bool isValueType(Type type);
/// An array, or a list of those to any depth.
bool holdsArrays(Type type);

inline ArrayRef<int64_t> getShape(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}
inline ArrayRef<int64_t> getShape(Value value) { return getShape(value.getType()); }

inline unsigned getRank(Type type) { return getShape(type).size(); }
inline unsigned getRank(Value value) { return getRank(value.getType()); }

inline Type getElementType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.getElementType() : type;
}
inline Type getElementType(Value value) { return getElementType(value.getType()); }

inline bool isFloat(Value value) { return isa<FloatType>(getElementType(value)); }
inline bool isBool(Type type) { return type.isInteger(1); }
/// Signless integers are the signed ones.
inline bool isSigned(Type type) { return type.isSignlessInteger() && !isBool(type); }

/// A bool takes a whole byte.
inline int64_t getByteWidth(Type element) { return (element.getIntOrFloatBitWidth() + 7) / 8; }

/// A scalar type for an empty shape.
Type getArrayType(ArrayRef<int64_t> shape, Type element);
Type getDynamicArrayType(unsigned rank, Type element);
/// The type of one entry along the first axis.
Type getRowType(Type tensor);

/// Nothing if an extent is dynamic or the count overflows.
std::optional<int64_t> getStaticSize(ArrayRef<int64_t> shape);

/// Whether two types agree in everything but their extents.
bool haveSameRankAndElements(Type a, Type b);

} // namespace tgraph

#endif // TGRAPH_DIALECT_TYPES_H
