// NumPy's type rules for element ops.

#include "tgraph/Import/ArrayFunctions.h"

using namespace tgraph;

Type numpy::promoteTypes(Type a, Type b) {
  if (a == b || isBool(b))
    return a;
  if (isBool(a))
    return b;
  // A float comes first, then a signed integer, then the wider.
  auto order = [](Type type) {
    return std::tuple(isa<FloatType>(type), isSigned(type), type.getIntOrFloatBitWidth());
  };
  if (order(a) < order(b))
    std::swap(a, b);
  bool isSameKind = isa<FloatType>(a) == isa<FloatType>(b) && isSigned(a) == isSigned(b);
  unsigned needed = 2 * b.getIntOrFloatBitWidth();
  if (isSameKind || a.getIntOrFloatBitWidth() >= needed)
    return a;
  Builder types(a.getContext());
  return isSigned(a) && needed <= 64 ? Type(types.getIntegerType(needed)) : types.getF64Type();
}

Value GraphBuilder::compare(StringRef opName, Value lhs, Value rhs) {
  Type left = getElementType(lhs);
  Type right = getElementType(rhs);
  Type common = numpy::promoteTypes(left, right);
  if (!isa<FloatType>(common) || isFloat(lhs) || isFloat(rhs))
    return element(opName, {cast(lhs, common), cast(rhs, common)});

  // No type holds both ui64 and a signed integer, but a negative number is less than any ui64.
  Value isNegative = make<LtOp>(isSigned(left) ? lhs : rhs, number(0, isSigned(left) ? lhs : rhs));
  Value ifNegative =
      element(opName, {index(isSigned(left) ? -1 : 0), index(isSigned(left) ? 0 : -1)});
  Type ui64 = isSigned(left) ? right : left;
  return make<SelectOp>(isNegative, ifNegative,
                        element(opName, {cast(lhs, ui64), cast(rhs, ui64)}));
}

static bool isRounding(StringRef name) {
  return llvm::is_contained({"floor", "ceil", "trunc", "round_even", "round_away"}, name);
}

Value GraphBuilder::elemwise(StringRef name, ArrayRef<Operand> operands, Type type) {
  // An element op takes a scalar as it is, which spares most operands their broadcast.
  unsigned rank = getRank(operands[0].value);
  auto getScalar = [&](Operand operand) {
    auto shuffle = operand.value.getDefiningOp<DimShuffleOp>();
    bool isSpared = shuffle && getRank(shuffle.getInput()) == 0 && operand.stretchesFirst(rank);
    return isSpared && name != "second" ? shuffle.getInput() : Value();
  };
  SmallVector<Value> x = llvm::map_to_vector(operands, getScalar);
  if (llvm::all_of(x, [](Value scalar) { return scalar; }))
    return expandDims(applyElementwise(name, x, type), llvm::to_vector(llvm::seq<int64_t>(rank)));
  SmallVector<Value> tensors =
      broadcastTogether(llvm::filter_to_vector(operands, std::not_fn(getScalar)), rank);
  for (Value &value : llvm::reverse(x))
    value = value ? value : tensors.pop_back_val();
  return applyElementwise(name, x, type);
}

Value GraphBuilder::applyElementwise(StringRef name, SmallVector<Value> x, Type type) {
  SmallString<24> opName({"tgraph.", name});
  if (name == "gt" || name == "ge")
    return compare(name == "gt" ? LtOp::getOperationName() : LeOp::getOperationName(), x[1], x[0]);
  if (llvm::is_contained({"lt", "le", "eq", "ne"}, name))
    return compare(opName, x[0], x[1]);
  if (name == "isnan" || name == "isinf")
    return element(opName, x);
  if (name == "select")
    return make<SelectOp>(toBool(x[0]), cast(x[1], type), cast(x[2], type));
  if (name == "second")
    return cast(x[1], type);

  // Arithmetic that bools lack is done in bytes.
  bool worksOnBools = llvm::is_contained(
      {"add", "mul", "maximum", "minimum", "and", "or", "xor", "not", "cast"}, name);
  Type working = isBool(type) && !worksOnBools ? builder.getI8Type() : type;
  for (Value &value : x)
    value = cast(value, working);
  if (name == "cast" || (isRounding(name) && !isFloat(x[0])))
    return cast(x[0], type);
  if (name == "sqr")
    return cast(make<MulOp>(x[0], x[0]), type);
  if (name == "trigamma")
    return make<PolygammaOp>(number(1, x[0]), x[0]);
  if (name == "reciprocal")
    return make<DivOp>(number(1, x[0]), x[0]);
  if (name == "pow" && isSigned(working)) {
    Value isNatural = make<LeOp>(number(0, x[1]), x[1]);
    Value allNatural =
        reduce(Combiner::And, isNatural, llvm::to_vector(llvm::seq<int64_t>(getRank(x[1]))));
    x[0] = check(x[0], allNatural, "ValueError",
                 "Integers to negative integer powers are not allowed.");
  }

  if (worksOnBools && name != "add" && name != "mul") {
    // PyTensor's bitwise ops, maximum and minimum take any number of operands.
    while (x.size() > 2) {
      Value last = x.pop_back_val();
      x.back() = element(opName, {x.back(), last});
    }
  }
  return cast(element(opName, x), type);
}
