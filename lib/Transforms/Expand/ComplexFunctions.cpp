// The commonest functions of complex numbers, in real element ops that fuse with their neighbours.
// Derivatives have been taken by now, so the selects here add no kinks to them.

#include "ComplexFunctions.h"

#include "Dialect/Utils/Replace.h"
#include "Transforms/Utils/Formula.h"

namespace tgraph {

using Parts = std::pair<Formula, Formula>;

/// `below`, 1 or `above`, as `size` is tiny, moderate or huge.
static Formula pickBySize(Formula size, double below, double above) {
  return apply<SelectOp>(apply<LtOp>(size, 0x1p-500), below,
                         apply<SelectOp>(apply<LtOp>(0x1p500, size), above, size.with(1.0)));
}

static Formula getLarger(Formula x, Formula y) {
  return apply<MaximumOp>(apply<AbsOp>(x), apply<AbsOp>(y));
}

static Formula orInfinity(Formula value, Formula x, Formula y) {
  return apply<SelectOp>(apply<OrOp>(apply<IsInfOp>(x), apply<IsInfOp>(y)), INFINITY, value);
}

static Parts expandAbs(Formula x, Formula y) {
  Formula size = getLarger(x, y);
  Formula scale = pickBySize(size, 0x1p600, 0x1p-600);
  Formula u = x * scale;
  Formula v = y * scale;
  return {orInfinity(apply<SqrtOp>(u * u + v * v) * pickBySize(size, 0x1p-600, 0x1p600), x, y),
          x.with(0.0)};
}

static Parts expandSqrt(Formula x, Formula y) {
  Formula size = getLarger(x, y);
  Formula scale = pickBySize(size, 0x1p600, 0x1p-600);
  Formula u = x * scale;
  Formula v = y * scale;
  Formula root = apply<SqrtOp>(0.5 * (apply<AbsOp>(u) + apply<SqrtOp>(u * u + v * v)));
  Formula larger = orInfinity(root * pickBySize(size, 0x1p-300, 0x1p300), x, y);
  Formula isPlain = apply<AndOp>(apply<NeOp>(size, 0), apply<NotOp>(apply<IsInfOp>(y)));
  Formula smaller = apply<SelectOp>(isPlain, y / (2 * larger), y);
  // The sign of a zero says which side of the cut is meant.
  Formula isBelow = apply<OrOp>(apply<LtOp>(y, 0), apply<LtOp>(1 / y, 0));
  Formula isLeft = apply<LtOp>(x, 0);
  return {apply<SelectOp>(isLeft, apply<AbsOp>(smaller), larger),
          apply<SelectOp>(isLeft, apply<SelectOp>(isBelow, -larger, larger), smaller)};
}

static Parts expandExp(Formula x, Formula y) {
  // The parts may be in range where the size is not.
  constexpr double kShift = 700;
  Formula isLarge = apply<LtOp>(kShift, x);
  Formula size = apply<ExpOp>(apply<SelectOp>(isLarge, x - kShift, x));
  auto times = [&](Formula factor) {
    Formula part = chain(size, factor);
    return apply<SelectOp>(isLarge, std::exp(kShift) * part, part);
  };
  return {times(apply<CosOp>(y)), times(apply<SinOp>(y))};
}

/// Smith's method, as in NumPy.
static Parts expandDiv(Formula a, Formula b, Formula c, Formula d) {
  Formula isWide = apply<LeOp>(apply<AbsOp>(d), apply<AbsOp>(c));
  // No sum below may overflow.
  Formula isHuge = apply<LtOp>(0x1p1022, apply<MaximumOp>(getLarger(a, b), getLarger(c, d)));
  Formula scale = apply<SelectOp>(isHuge, 0.5, a.with(1.0));
  Formula larger = apply<SelectOp>(isWide, c, d);
  Formula smaller = apply<SelectOp>(isWide, d, c);
  Formula ratio = apply<SelectOp>(apply<EqOp>(apply<AbsOp>(c), apply<AbsOp>(d)),
                                  apply<SignOp>(c) * apply<SignOp>(d), smaller / larger);
  Formula divisor = larger * scale + smaller * scale * ratio;
  Formula first = apply<SelectOp>(isWide, a, b) * scale;
  Formula second = apply<SelectOp>(isWide, b, a) * scale;
  Formula imaginary = (second - chain(first, ratio)) / divisor;
  return {(first + chain(second, ratio)) / divisor, apply<SelectOp>(isWide, imaginary, -imaginary)};
}

/// `expand` gets the operands in float64, so that float32 is rounded once.
static LogicalResult replaceByParts(Operation *op, PatternRewriter &rewriter,
                                    function_ref<Parts(ArrayRef<Formula>)> expand) {
  return replaceIfBuilt(rewriter, op, "", [&](ArrayBuilder &arrays) {
    auto [real, imaginary] = expand(llvm::map_to_vector(op->getOperands(), [&](Value part) {
      return Formula(arrays, arrays.cast(part, rewriter.getF64Type()));
    }));
    Value whole = getRank(real) > 0 ? real : imaginary;
    auto finish = [&](Value part) {
      return arrays.cast(arrays.fillLike(part, whole), getElementType(op->getResult(0)));
    };
    return SmallVector<Value, 2>{finish(real), finish(imaginary)};
  });
}

static LogicalResult expandUnary(ComplexUnaryOp op, PatternRewriter &rewriter) {
  using enum UnaryComplexFunction;
  auto expand = op.getFunction() == Abs    ? expandAbs
                : op.getFunction() == Sqrt ? expandSqrt
                : op.getFunction() == Exp  ? expandExp
                                           : nullptr;
  if (!expand)
    return rewriter.notifyMatchFailure(op, "it is not abs, sqrt or exp");
  return replaceByParts(op, rewriter, [&](ArrayRef<Formula> z) { return expand(z[0], z[1]); });
}

static LogicalResult expandBinary(ComplexBinaryOp op, PatternRewriter &rewriter) {
  if (op.getFunction() != BinaryComplexFunction::Div)
    return rewriter.notifyMatchFailure(op, "it is no quotient");
  return replaceByParts(op, rewriter,
                        [](ArrayRef<Formula> z) { return expandDiv(z[0], z[1], z[2], z[3]); });
}

void addComplexExpansionRules(Rules &rules) {
  rules.add("expand-complex", expandUnary);
  rules.add("expand-complex", expandBinary);
}

} // namespace tgraph
