#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_VECTOREMITTER_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_VECTOREMITTER_H

#include "../Memory.h"
#include "tgraph/Conversion/Target.h"

namespace tgraph {

/// Emits scalar ops of arith and math at any width. A maths function becomes a call of the routine
/// that suits the width and the processor.
class VectorEmitter {
public:
  VectorEmitter(OpBuilder &builder, SymbolTable &symbols, const Target &target)
      : builder(builder), location(builder.getUnknownLoc()), target(target), symbols(symbols) {}

  /// Whether `widen` takes this op.
  static bool canWiden(Operation *op);
  /// Whether `widen` gives something better than the op itself, even for scalars.
  static bool improves(Operation *op);
  /// Computes `op`, given a value of this width for each of its operands.
  Value widen(Operation *op, ValueRange operands);
  Value call(StringRef function, ValueRange operands);

  Value constant(TypedAttr scalar);
  /// What `combiner`, an op such as `arith.addf`, leaves any value as it is with. Null if unknown.
  static TypedAttr getNeutral(Operation *combiner);
  /// Combines the lanes of a vector into a scalar.
  Value reduce(Operation *combiner, Value vector);
  /// The type of a value that holds `width` of `element`.
  Type getValueType(Type element) const;

  template <typename Op, typename... Arguments>
  Value create(Arguments &&...arguments) {
    return builder.createOrFold<Op>(location, std::forward<Arguments>(arguments)...);
  }

  OpBuilder &builder;
  Location location;
  const Target &target;
  /// The lanes of each value, or 1 for scalars.
  unsigned width = 1;

private:
  Value callPerLane(StringRef symbol, ValueRange operands);
  Value callPerRegister(StringRef symbol, unsigned lanes, ValueRange operands);

  SymbolTable &symbols;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_VECTOREMITTER_H
