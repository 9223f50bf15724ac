#ifndef TGRAPH_LIB_CONVERSION_TOARITH_ARITHMETICEMITTER_H
#define TGRAPH_LIB_CONVERSION_TOARITH_ARITHMETICEMITTER_H

#include "../Memory.h"
#include "tgraph/Dialect/ElementTable.h"

namespace tgraph {

/// The element table's primitives as arith and math ops and runtime calls, on signless scalars.
class ArithmeticEmitter : public Arithmetic {
public:
  ArithmeticEmitter(OpBuilder &builder, SymbolTable &symbols, bool keepsLog1pAndExpm1)
      : builder(builder), location(builder.getUnknownLoc()), symbols(symbols),
        keepsLog1pAndExpm1(keepsLog1pAndExpm1) {}

  Lanes constant(Type type, Number number) override;
  Lanes apply(Primitive primitive, ArrayRef<Lanes> operands) override;
  Lanes convert(Lanes operand, Type type) override;
  Lanes call(StringRef function, ArrayRef<Lanes> operands) override;

  Lanes wrap(Value value, Type element) { return {this, element, {}, value}; }

  OpBuilder &builder;
  Location location;

private:
  template <typename Op, typename... Arguments>
  Value create(Arguments &&...arguments) {
    return builder.createOrFold<Op>(location, std::forward<Arguments>(arguments)...);
  }

  Value applyToFloats(Primitive primitive, Value a, Value b);
  Value applyToIntegers(Primitive primitive, Value a, Value b, bool areSigned);
  Value convertFloat(Lanes operand, Type type);
  /// log1p or expm1, through log and exp.
  Value expandNearOne(bool isLogarithm, Lanes x);

  /// The value that `emit` gave for this key earlier in the block, or else a new one. Maths
  /// functions end as calls, which the merge pass cannot know to be free of side effects.
  Value remember(StringRef function, Value first, Value second, function_ref<Value()> emit);

  SymbolTable &symbols;
  bool keepsLog1pAndExpm1;
  DenseMap<std::tuple<Block *, StringRef, Value, Value>, Value> remembered;
};

/// Replaces each element op and constant on scalars, and then drops the signedness of all types.
void convertElementOps(Operation *module, bool keepsLog1pAndExpm1);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOARITH_ARITHMETICEMITTER_H
