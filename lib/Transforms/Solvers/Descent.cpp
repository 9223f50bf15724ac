// Minimisation by line searches. The methods differ in what they know of the curvature.

#include "Search.h"

#include "tgraph/Dialect/Derivatives.h"

namespace tgraph {

static Formula dot(Formula a, Formula b) { return sumAll(a * b); }

namespace {
struct Iterate {
  Formula x, value, gradient;
};

class Curvature {
public:
  virtual ~Curvature() = default;
  virtual Formula getDirection(const Iterate &at) = 0;
  /// From a step and the change of the gradient, whose product is positive if `isConvex`.
  virtual void learn(Formula step, Formula change, Formula isConvex) {}

  Variables memory;
};

/// An estimate of the Hessian's inverse.
struct Bfgs : Curvature {
  explicit Bfgs(Formula x) : inverse(x), isFirst(makeFlag(*x.arrays, true)) {
    Value size = x.arrays->dim(x, 0);
    inverse.value = x.arrays->eye(size, size, x.arrays->index(0), getElementType(x));
    memory = {inverse, isFirst};
  }
  Formula multiply(Formula x) const { return sumAlong(inverse * asRows(x, inverse), 1); }
  Formula getDirection(const Iterate &at) override { return -multiply(at.gradient); }
  void learn(Formula step, Formula change, Formula isConvex) override {
    Formula product = dot(step, change);
    Formula earlier = inverse;
    inverse = choose(isFirst, product / dot(change, change), 1) * inverse;
    Formula image = multiply(change);
    auto outer = [&](Formula a, Formula b) { return asColumns(a, inverse) * asRows(b, inverse); };
    Formula update = (dot(change, image) / product + 1) * outer(step, step) - outer(image, step) -
                     outer(step, image);
    inverse = choose(isConvex, inverse + update / product, earlier);
    isFirst = isFirst & ~isConvex;
  }

  Formula inverse, isFirst;
};

/// The last few steps and changes, in a ring. A place that is not yet used has a weight of 0.
struct LimitedBfgs : Curvature {
  static constexpr int64_t kPairs = 20;

  explicit LimitedBfgs(Formula x)
      : arrays(*x.arrays),
        steps(x.with(arrays.alloc(x.with(0.0), {arrays.index(kPairs), arrays.dim(x, 0)}))),
        changes(steps), weights(x.with(arrays.alloc(x.with(0.0), arrays.index(kPairs)))),
        scale(x.with(1.0)), count(makeCount(arrays, 0)) {
    memory = {steps, changes, weights, scale, count};
  }
  Formula getDirection(const Iterate &at) override {
    Formula direction = -at.gradient;
    Formula pairs = makeCount(arrays, kPairs);
    Parts shares;
    auto back = [&](Formula age) {
      Formula place = apply<ModOp>(count + pairs - age - 1, pairs);
      shares = {readRow(weights, place) * dot(readRow(steps, place), direction)};
      direction = direction - shares[0] * readRow(changes, place);
      return age.with(Value());
    };
    repeat(pairs, direction, back, &shares);
    direction = scale * direction;
    repeat(pairs, direction, [&](Formula turn) {
      Formula place = apply<ModOp>(count + turn, pairs);
      Formula share = readRow(weights, place) * dot(readRow(changes, place), direction);
      direction =
          direction + (readRow(shares[0], pairs - turn - 1) - share) * readRow(steps, place);
      return turn.with(Value());
    });
    return direction;
  }
  void learn(Formula step, Formula change, Formula isConvex) override {
    Subscript place = Subscript::at(apply<ModOp>(count, kPairs));
    auto keep = [&](Formula &rows, Formula row) {
      rows.value = arrays.incSubtensor(Update::Set, rows, place, keepWhere(isConvex, row));
    };
    keep(steps, step);
    keep(changes, change);
    keep(weights, 1 / dot(step, change));
    scale = choose(isConvex, dot(step, change) / dot(change, change), scale);
    count = count + 1;
  }

  ArrayBuilder &arrays;
  Formula steps, changes, weights, scale, count;
};

/// The Hessian itself, with as much added to its diagonal as makes it positive definite.
struct ExactCurvature : Curvature {
  explicit ExactCurvature(ScalarFunction gradient) : gradient(gradient) {}
  Formula getDirection(const Iterate &at) override {
    constexpr int64_t kMaxShifts = 40;
    ArrayBuilder &arrays = *at.x.arrays;
    Formula hessian = getJacobian(gradient, at.x);
    Formula least = 1e-6 * sqrt(sumAll(square(hessian)));
    Formula shift = least.with(0.0);
    Formula direction = at.x;
    repeat(makeCount(arrays, kMaxShifts), {shift, direction}, [&](Formula) {
      Formula matrix = hessian + keepWhere(isOnDiagonal(hessian), shift);
      Value factor = arrays.apply<CholeskyOp>(matrix.value);
      Value column =
          arrays.apply<TriangularSolveOp>(factor, arrays.expandDims(-at.gradient, 1), true, false);
      column = arrays.apply<TriangularSolveOp>(arrays.transpose(factor), column, false, false);
      direction.value = arrays.dimshuffle(column, 0);
      shift = greater(4 * shift, least);
      return isFiniteNumber(sumAll(direction));
    });
    return direction;
  }

  ScalarFunction gradient;
};
} // namespace

/// A point along `direction` that meets Wolfe's conditions, or else the best that was seen.
static Iterate searchLine(function_ref<Iterate(Formula)> evaluate, const Iterate &from,
                          Formula direction, Formula length) {
  constexpr int64_t kMaxTrials = 60;
  Formula slope = dot(from.gradient, direction);
  Iterate best = from;
  Formula low = length.with(0.0);
  Formula high = length.with(INFINITY);
  auto trial = [&](Formula) {
    Iterate at = evaluate(from.x + length * direction);
    Formula own = dot(at.gradient, direction);
    Formula rise = at.value - from.value;
    // Near a minimum, the slope still shows a fall that rounding hides in the values.
    Formula isLower =
        isFiniteNumber(own + rise) &
        (rise <= 1e-4 * length * slope | (rise <= 1e-12 * abs(from.value) & own <= -0.8 * slope));
    best = {choose(isLower, at.x, best.x), choose(isLower, at.value, best.value),
            choose(isLower, at.gradient, best.gradient)};
    low = choose(isLower, length, low);
    high = choose(isLower, high, length);
    Formula vertex = -0.5 * slope * square(length) / (rise - slope * length);
    Formula shorter = choose(vertex > 0.1 * high, lesser(vertex, 0.5 * high), 0.1 * high);
    length = choose(high < INFINITY, choose(low > 0, 0.5 * (low + high), shorter), 4 * length);
    return (isLower & own >= 0.9 * slope) | allOf(isEqual(at.x, from.x));
  };
  repeat(makeCount(*length.arrays, kMaxTrials),
         {best.x, best.value, best.gradient, low, high, length}, trial);
  return best;
}

Found descend(ScalarFunction objective, Formula start, SearchMethod method, SearchLimits limits) {
  ArrayBuilder &arrays = *start.arrays;
  auto evaluate = [&](Formula x) {
    VjpOp request = buildVjp(arrays, x.value, x.with(1.0).value,
                             [&](ValueRange own) { return Values{objective(x.with(own[0]))}; });
    return Iterate{x, x.with(request.getResult(0)), x.with(request.getResult(1))};
  };
  auto getGradient = [&](Formula x) { return evaluate(x).gradient; };
  std::unique_ptr<Curvature> curvature;
  if (method == SearchMethod::Bfgs)
    curvature = std::make_unique<Bfgs>(start);
  else if (method == SearchMethod::LimitedBfgs)
    curvature = std::make_unique<LimitedBfgs>(start);
  else
    curvature = std::make_unique<ExactCurvature>(getGradient);

  Iterate at = evaluate(start);
  Formula isSettled = makeFlag(arrays, false);
  Formula isCurved = makeFlag(arrays, method == SearchMethod::Newton);
  Formula stalls = makeCount(arrays, 0);
  auto isFlat = [&] { return allOf(abs(at.gradient) <= limits.atol); };
  auto step = [&](Formula count) {
    Formula direction = curvature->getDirection(at);
    Formula promise = -dot(direction, at.gradient);
    Formula isModelled = promise > 0 & isFiniteNumber(promise);
    direction = choose(isModelled, direction, -at.gradient);
    Formula isGuess = ~isModelled | (count < 1 & makeFlag(arrays, method != SearchMethod::Newton));
    Formula length = choose(isGuess, lesser(1 / sqrt(dot(direction, direction)), 1), 1);
    Iterate next = searchLine(evaluate, at, direction, length);

    Formula move = next.x - at.x;
    Formula change = next.gradient - at.gradient;
    curvature->learn(move, change, dot(move, change) > 0);
    auto isShort = [&](Formula x) { return allOf(abs(x) <= limits.rtol * (abs(at.x) + 1e-3)); };
    // A steep function may have no number at which its gradient is within the tolerance.
    isCurved = choose(allOf(isEqual(move, 0)), isCurved, dot(move, change) > 0);
    isSettled = isCurved & ~isGuess & isShort(direction) & promise <= 16 * kEpsilon * abs(at.value);
    stalls = choose(next.value < at.value, 0, stalls + 1);
    Formula isOver = (isShort(move) & isShort(direction)) | stalls > 4;
    at = next;
    return (isOver & (isFlat() | stalls > 4)) | allOf(isEqual(move, 0));
  };
  repeat(makeCount(arrays, limits.maxSteps),
         {at.x, at.value, at.gradient, isSettled, isCurved, stalls, curvature->memory}, step);
  return {{at.x}, (isFlat() | isSettled) & isFiniteNumber(at.value)};
}

} // namespace tgraph
