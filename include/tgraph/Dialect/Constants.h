#ifndef TGRAPH_DIALECT_CONSTANTS_H
#define TGRAPH_DIALECT_CONSTANTS_H

#include "tgraph/Dialect/ElementTable.h"

namespace tgraph {

/// Constants with more elements are resources, and folding does not create any.
constexpr int64_t kMaxFoldedElements = 4096;

using Numbers = SmallVector<Number, 1>;

/// The elements of a scalar or dense attribute in C order. Nothing for a larger or other attribute.
std::optional<Numbers> readNumbers(Attribute attribute);
std::optional<Numbers> readNumbers(Value value);
TypedAttr makeConstantAttr(Type type, ArrayRef<Number> numbers);

/// A constant from C-ordered elements in memory, which it copies.
TypedAttr copyConstantAttr(Type type, ArrayRef<char> bytes);

/// The value of a rank-0 constant. Wide integers are rounded.
std::optional<double> matchScalar(Value value);
std::optional<int64_t> matchInteger(Value value);

/// The element op `name` on constants of type `operandType`, except for a select's condition.
/// Nothing if it needs a maths function that the context lacks.
std::optional<Number> evaluateElementOp(OperationName name, ArrayRef<Number> operands,
                                        Type operandType, Type resultType);

} // namespace tgraph

#endif // TGRAPH_DIALECT_CONSTANTS_H
