#ifndef TGRAPH_DIALECT_ARRAYBUILDER_H
#define TGRAPH_DIALECT_ARRAYBUILDER_H

#include "tgraph/Dialect/Constants.h"

namespace tgraph {

/// Everything that a `tgraph.scan` takes from outside its body.
struct ScanOperands {
  struct Carry {
    Value init;
    /// For a resizable carry, the type that every step's value has. Otherwise null.
    Type resizableType = {};
  };
  struct Output {
    Type rowType;
    Value prefix = {};
    /// How many of the last rows to keep, or 0 for all.
    int64_t window = 0;
  };

  Value steps;
  SmallVector<Value> sequences = {};
  SmallVector<Carry> carries = {};
  SmallVector<Output> outputs = {};
};

/// Creates tgraph ops with inferred result types, and scalars for results of rank 0. An op that
/// would give an operand back is left out.
class ArrayBuilder {
public:
  ArrayBuilder(OpBuilder &builder, Location location) : builder(builder), location(location) {}

  Value constant(TypedAttr value);
  Value constant(Type element, Number value);
  /// A scalar with the element type of `like`.
  Value number(double value, Value like);
  Value index(int64_t value);
  Value truth(bool value);

  /// An element op, folded if it can be. `resultElement` is needed for a cast only.
  Value element(StringRef opName, ValueRange operands, Type resultElement = {});
  template <typename Op, typename... Operands>
  Value make(const Operands &...operands) {
    return element(Op::getOperationName(), ValueRange{operands...});
  }
  Value cast(Value input, Type element);

  Value dim(Value tensor, unsigned axis);
  SmallVector<Value> dims(Value array);
  Value alloc(Value fill, ValueRange extents);
  /// Fills `like`'s shape with `value` if that is a scalar.
  Value fillLike(Value value, Value like);
  Value iota(Value length);
  Value makeVector(Type element, ValueRange elements);
  Value dimshuffle(Value input, ArrayRef<int64_t> order);
  /// Inserts axes of length 1, at these positions of the result.
  Value expandDims(Value input, ArrayRef<int64_t> axes);
  Value broadcast(Value input, ArrayRef<int64_t> axes, ValueRange extents);
  Value reshape(Value input, ValueRange extents);
  Value join(ValueRange inputs, unsigned axis);
  Value specifyShape(Value input, ArrayRef<int64_t> axes, ValueRange extents, StringRef exception);
  Value shapeCast(Value input, Type type);
  Value reduce(Combiner combiner, Value input, ArrayRef<int64_t> axes);
  Value cumulate(Combiner combiner, Value input, unsigned axis);
  Value dot(Value lhs, Value rhs);
  Value dot(Value lhs, Value rhs, bool isAbsorbing);
  /// `tgraph.mul` or `tgraph.absorbing_mul`.
  Value multiply(Value lhs, Value rhs, bool isAbsorbing);
  /// Swaps the last two axes.
  Value transpose(Value input);
  /// As `numpy.diagonal`.
  Value diagonal(Value input, int64_t offset, unsigned first, unsigned second);
  Value eye(Value rows, Value columns, Value offset, Type element);
  /// An op with a `CoreSignature`, such as `SolveOp`, from its operands and then its attributes.
  template <typename Op, typename... Arguments>
  Op apply(Arguments... arguments) {
    SmallVector<Value> operands;
    auto collect = [&](auto argument) {
      if constexpr (std::is_convertible_v<decltype(argument), Value>)
        operands.push_back(argument);
    };
    (collect(arguments), ...);
    return create<Op>(TypeRange(Op::getStaticSignature().getResultTypes(operands)), arguments...);
  }
  /// The operand that the routine updates must have the whole batch.
  ResultRange routine(StringRef name, ValueRange operands);

  Value subtensor(Value input, ArrayRef<Subscript> subscripts);
  /// One entry along the first axis.
  Value row(Value input, int64_t position);
  Value incSubtensor(Update update, Value input, ArrayRef<Subscript> subscripts, Value value);
  Value gather(Value input, ValueRange indices);
  Value scatter(Update update, Value input, ValueRange indices, Value value);

  Value check(Value input, Value condition, StringRef exception, StringRef message,
              ValueRange details = {});
  /// The caller fills the body, which has its arguments, and then calls `refineTypes`.
  ScanOp scan(const ScanOperands &operands);
  NextOp next(ValueRange carries, ValueRange rows, Value until = {});
  using BranchBuilder = function_ref<SmallVector<Value>()>;
  ResultRange ifElse(Value condition, BranchBuilder buildThen, BranchBuilder buildElse);

  /// Creates any op, then refines the result types that it was given.
  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    auto op = Op::create(builder, location, std::forward<Arguments>(arguments)...);
    refineTypes(builder, op);
    return op;
  }

  /// Null, for a rule to return. It says why, for whoever is debugging that rule.
  Value refuse(StringLiteral reason) {
    refusal = reason;
    return {};
  }

  OpBuilder &builder;
  Location location;
  StringRef refusal;
};

/// The order of axes that takes those in `moved` to the front.
SmallVector<int64_t> getFrontOrder(ArrayRef<int64_t> moved, unsigned rank);

/// A message for `tgraph.check` that shows `text` as it is.
std::string escapeMessage(StringRef text);

} // namespace tgraph

#endif // TGRAPH_DIALECT_ARRAYBUILDER_H
