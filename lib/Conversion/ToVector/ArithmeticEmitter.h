#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_ARITHMETICEMITTER_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_ARITHMETICEMITTER_H

#include "../Memory.h"
#include "tgraph/Conversion/Target.h"
#include "tgraph/Dialect/ElementTable.h"

namespace tgraph {

/// The element table's primitives as arith and math ops and calls, on signless values.
class ArithmeticEmitter : public Arithmetic {
public:
  ArithmeticEmitter(OpBuilder &builder, SymbolTable &symbols, const Target &target)
      : builder(builder), location(builder.getUnknownLoc()), target(target), symbols(symbols) {}

  Lanes constant(Type type, Number number) override;
  Lanes apply(Primitive primitive, ArrayRef<Lanes> operands) override;
  Lanes convert(Lanes operand, Type type) override;
  Lanes call(StringRef function, ArrayRef<Lanes> operands) override;

  /// Combines the lanes of a vector into a scalar.
  Value neutral(Combiner combiner, Type type);
  Lanes reduce(Combiner combiner, Lanes vector);

  Lanes wrap(Value value, Type element) { return {this, element, {}, value}; }
  /// Computes an element op or a constant, given a value for each of its operands.
  Value emit(Operation *op, ValueRange operands);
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
  Value applyToFloats(Primitive primitive, Value a, Value b);
  Value applyToIntegers(Primitive primitive, Value a, Value b, bool areSigned);
  Value convertFloat(Lanes operand, Type type);
  Value callPerLane(StringRef symbol, ValueRange operands);
  Value callPerRegister(StringRef symbol, unsigned lanes, ValueRange operands);

  /// The value that `emit` gave for this key earlier in the block, or else a new one. Calls have no
  /// side effects, which the merge pass cannot know.
  Value remember(StringRef function, Value first, Value second, function_ref<Value()> emit);

  SymbolTable &symbols;
  DenseMap<std::tuple<Block *, StringRef, Value, Value>, Value> remembered;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_ARITHMETICEMITTER_H
