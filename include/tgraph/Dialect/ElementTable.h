// The meaning of each element op is written once, over a few primitive operations. Carried out on
// numbers they fold the op, and emitted as IR they lower it, for scalars and for vectors.

#ifndef TGRAPH_DIALECT_ELEMENTTABLE_H
#define TGRAPH_DIALECT_ELEMENTTABLE_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// One element. Floats are held as doubles, and integers extended to 64 bits as their type says.
struct Number {
  static Number ofReal(double real) { return {std::bit_cast<int64_t>(real)}; }
  double real() const { return std::bit_cast<double>(integer); }
  bool operator==(const Number &) const = default;

  int64_t integer = 0;
};

/// The number of type `type` nearest to `value`.
Number makeNumber(Type type, double value);
double toDouble(Type type, Number number);

enum class Primitive : uint8_t {
  // Div is on floats, or on unsigned integers whose divisor is not zero.
  Add,
  Sub,
  Mul,
  Div,
  Min,
  Max,
  And,
  Or,
  Xor,
  Lt,
  Le,
  Eq,
  Ne,
  Select,
  // On floats only.
  Neg,
  Abs,
  CopySign,
  Sqrt,
  Floor,
  Ceil,
  Trunc,
  RoundEven,
};

class Arithmetic;

/// An operand of a primitive: a number, or a scalar or vector value.
struct Lanes {
  Arithmetic *arithmetic;
  /// The tgraph element type, which keeps the signedness that the value's own type lacks.
  Type type;
  Number number;
  Value value;
};

class Arithmetic {
public:
  virtual ~Arithmetic() = default;

  virtual Lanes constant(Type type, Number number) = 0;
  virtual Lanes apply(Primitive primitive, ArrayRef<Lanes> operands) = 0;
  virtual Lanes convert(Lanes operand, Type type) = 0;
  /// A maths function of floats, or "pow" of integers.
  virtual Lanes call(StringRef function, ArrayRef<Lanes> operands) = 0;
};

/// Computes the element op `name`, whose result has element type `type`.
Lanes applyElementOp(OperationName name, ArrayRef<Lanes> operands, Type type);

/// The name of the element op that a reduction combines with.
StringRef getCombinerOpName(Combiner combiner);
Number getIdentity(Combiner combiner, Type type);

} // namespace tgraph

#endif // TGRAPH_DIALECT_ELEMENTTABLE_H
