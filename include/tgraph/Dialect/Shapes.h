#ifndef TGRAPH_DIALECT_SHAPES_H
#define TGRAPH_DIALECT_SHAPES_H

#include "tgraph/Dialect/Types.h"

#include "mlir/IR/Builders.h"

namespace tgraph {

/// An integer or a truth value in a shape rule: a constant, an SSA scalar, the extent of a tensor
/// that nothing has asked for yet, or unknown.
class Index {
public:
  Index() = default;
  Index(int64_t constant) : number(constant), kind(Kind::Constant) {}
  /// Looks through a constant op.
  Index(Value scalar);
  static Index extentOf(Value tensor, unsigned axis);

  bool isKnown() const { return kind != Kind::Unknown; }
  bool is(int64_t constant) const { return getConstant() == constant; }
  std::optional<int64_t> getConstant() const {
    return kind == Kind::Constant ? std::optional(number) : std::nullopt;
  }
  Value getScalar() const { return kind == Kind::Scalar ? value : Value(); }
  Value getTensor() const { return kind == Kind::Extent ? value : Value(); }
  unsigned getAxis() const { return number; }

  /// Whether the two are sure to be equal.
  bool isSameAs(const Index &other) const {
    return isKnown() && kind == other.kind && value == other.value && number == other.number;
  }

private:
  enum class Kind : uint8_t { Unknown, Constant, Scalar, Extent };

  Value value;
  int64_t number = 0;
  Kind kind = Kind::Unknown;
};
using Shape = SmallVector<Index, 2>;

/// What to raise when a requirement fails. `{0}` and `{1}` in the message stand for the numbers.
struct Complaint {
  StringRef exception;
  const Twine &message; // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members)
  Index first = {};
  Index second = {};
  /// The operand at fault, if there is one.
  Value offender = {};
};

/// The arithmetic that shape rules are written in. This class folds constants and gives up on the
/// rest; subclasses emit IR instead.
class ShapeContext {
public:
  virtual ~ShapeContext() = default;

  virtual Index extent(Value tensor, unsigned axis);
  /// The value of an i64 or i1 operand.
  virtual Index read(Value scalar) { return scalar; }
  virtual void require(Index condition, const Complaint &complaint) {}

  Shape shapeOf(Value array);
  Index sizeOf(ArrayRef<Index> shape);

  void requireExtent(Index actual, Index expected, unsigned axis, Value offender = {},
                     StringRef exception = "ValueError");
  /// Requires equal extents, and returns the one that says more.
  Index unify(Index expected, Value offender, unsigned axis);
  /// Requires `offender`'s axes from `firstAxis` on to match `shape`, which learns from them.
  void unify(MutableArrayRef<Index> shape, Value offender, unsigned firstAxis = 0);
  /// Requires `extent` not to be negative, and returns a form of it that never is.
  Index checkedExtent(Index extent);

  Index add(Index a, Index b);
  Index sub(Index a, Index b);
  Index mul(Index a, Index b);
  /// 0 if `b` is.
  Index floorDiv(Index a, Index b);
  Index min(Index a, Index b);
  Index max(Index a, Index b);
  Index less(Index a, Index b);
  Index lessEqual(Index a, Index b);
  Index equal(Index a, Index b);
  Index notEqual(Index a, Index b);
  Index both(Index a, Index b);
  Index either(Index a, Index b);
  Index select(Index condition, Index onTrue, Index onFalse);

  /// Filled by `inferShapes`: a shape for each result, which is empty for anything but a tensor.
  SmallVector<Shape, 1> results;

protected:
  /// Applies the element op of that name to operands that are not all constant.
  virtual Index compute(StringRef opName, ArrayRef<Index> operands) { return {}; }
};

/// A context that finds out whether constants alone satisfy every requirement.
struct RequirementProver : ShapeContext {
  void require(Index condition, const Complaint &) override { allHold &= condition.is(1); }

  bool allHold = true;
};

/// A context that builds scalar ops for what it cannot fold.
class EmittingShapeContext : public ShapeContext {
public:
  EmittingShapeContext(OpBuilder &builder, Location location)
      : builder(builder), location(location) {}

  /// The i64 value of an index that is known.
  Value materialize(Index index);
  Value materializeCondition(Index condition);
  SmallVector<Value, 2> materializeDetails(const Complaint &complaint);

  OpBuilder &builder;
  Location location;

protected:
  Index compute(StringRef opName, ArrayRef<Index> operands) override;
};

/// Reports operand or result types that contradict the op's shape rule.
LogicalResult verifyShapes(Operation *op);

/// Whether `verifyShapes` would fail.
bool contradictsShapeRule(Operation *op);

/// Gives `op`'s results and block arguments the static extents that follow from its operands. If
/// the operands' types contradict each other, hides their extents behind casts instead, so that the
/// op verifies and raises if it runs. Returns whether anything changed.
bool refineTypes(OpBuilder &builder, Operation *op);

/// Whether an integer scalar is sure not to be negative, judging by the few ops before it.
bool isKnownNonNegative(Value scalar);

/// The simplest name for an extent that a short look at the ops before `tensor` finds.
Index traceExtent(Value tensor, unsigned axis);
/// `traceExtent` for the result of a `tgraph.dim`, and otherwise the scalar itself.
Index traceScalar(Value scalar);

/// For a scan's row argument, a carry that keeps its shape, or an argument of a request: the outer
/// tensor whose trailing extents it has. Null for any other value.
Value getShapeSource(Value value);

} // namespace tgraph

#endif // TGRAPH_DIALECT_SHAPES_H
