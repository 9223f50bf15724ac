// Functions of complex numbers, as functions of their two parts.

#include "ComplexRules.h"

#include "Dialect/Utils/Views.h"
#include "Rules.h"

namespace tgraph {

namespace {
struct Complex {
  Formula real, imaginary;

  Complex operator+(const Complex &z) const { return {real + z.real, imaginary + z.imaginary}; }
  Complex operator-() const { return {-real, -imaginary}; }
  Complex operator*(const Complex &z) const {
    return {chain(real, z.real) - chain(imaginary, z.imaginary),
            chain(real, z.imaginary) + chain(imaginary, z.real)};
  }
  Complex operator+(double x) const { return {real + x, imaginary}; }
  /// Times i.
  Complex turn() const { return {-imaginary, real}; }

  template <typename Op, typename... Arguments>
  Complex call(Arguments... arguments) const {
    auto op = real.arrays->apply<Op>(arguments...);
    return {real.with(op.getRealResult()), real.with(op.getImaginaryResult())};
  }
  Complex call(UnaryComplexFunction function) const {
    return call<ComplexUnaryOp>(real.value, imaginary.value, function);
  }
  Complex call(BinaryComplexFunction function, const Complex &z) const {
    return call<ComplexBinaryOp>(real.value, imaginary.value, z.real.value, z.imaginary.value,
                                 function);
  }
  Complex invert() const {
    return Complex{real.with(1.0), real.with(0.0)}.call(BinaryComplexFunction::Div, *this);
  }
};
} // namespace

static Complex readComplex(ArrayBuilder &arrays, ValueRange parts) {
  return {{arrays, parts[0]}, {arrays, parts[1]}};
}

static Complex getComplexTangent(ForwardSweep &sweep, ValueRange parts) {
  return {getTangent(sweep, parts[0]), getTangent(sweep, parts[1])};
}

static void setComplexTangent(ForwardSweep &sweep, Operation *op, const Complex &tangent) {
  sweep.setTangent(op->getResult(0), tangent.real);
  sweep.setTangent(op->getResult(1), tangent.imaginary);
}

/// The size of each part of the operand, where the slope is infinite.
static std::optional<std::pair<double, double>> findPoles(UnaryComplexFunction function) {
  using enum UnaryComplexFunction;
  if (llvm::is_contained({Sqrt, Log}, function))
    return {{0, 0}};
  if (llvm::is_contained({Asin, Acos, Acosh, Atanh}, function))
    return {{1, 0}};
  if (llvm::is_contained({Atan, Asinh}, function))
    return {{0, 1}};
  return std::nullopt;
}

/// Those of the inverse functions have a factor for each branch point, which is exactly 0 there.
/// The roots of such factors follow the function's cuts.
static Complex getComplexSlope(UnaryComplexFunction function, const Complex &z, const Complex &w) {
  using enum UnaryComplexFunction;
  auto byRoots = [](const Complex &a, const Complex &b) {
    return a.call(Sqrt).invert() * b.call(Sqrt).invert();
  };
  auto byFactors = [](const Complex &u) { return (u + 1).invert() * (-u + 1).invert(); };
  auto bySquare = [](const Complex &u) { return u.invert() * u.invert(); };
  switch (function) {
  case Abs:
    return {chain(z.real, 1 / w.real), -chain(z.imaginary, 1 / w.real)};
  case Sqrt:
    return (w + w).invert();
  case Exp:
    return w;
  case Log:
    return z.invert();
  case Sin:
    return z.call(Cos);
  case Cos:
    return -z.call(Sin);
  case Tan:
    return bySquare(z.call(Cos));
  case Asin:
    return byRoots(z + 1, -z + 1);
  case Acos:
    return -byRoots(z + 1, -z + 1);
  case Atan:
    return byFactors(z.turn());
  case Sinh:
    return z.call(Cosh);
  case Cosh:
    return z.call(Sinh);
  case Tanh:
    return bySquare(z.call(Cosh));
  case Asinh:
    return byRoots(z.turn() + 1, -z.turn() + 1);
  case Acosh:
    return byRoots(z + 1, z + -1);
  case Atanh:
    return byFactors(z);
  }
  llvm_unreachable("every function has a case");
}

static void pushThroughUnary(ComplexUnaryOp op, ForwardSweep &sweep) {
  Complex slope = getComplexSlope(op.getFunction(), readComplex(sweep.arrays, op.getOperands()),
                                  readComplex(sweep.arrays, op.getResults()));
  Complex tangent = slope * getComplexTangent(sweep, op.getOperands());
  if (op.getFunction() == UnaryComplexFunction::Abs)
    tangent.imaginary.value = {};
  setComplexTangent(sweep, op, tangent);
}

static void pushThroughBinary(ComplexBinaryOp op, ForwardSweep &sweep) {
  Complex a = readComplex(sweep.arrays, op.getOperands());
  Complex b = readComplex(sweep.arrays, op.getOperands().drop_front(2));
  Complex w = readComplex(sweep.arrays, op.getResults());
  bool divides = op.getFunction() == BinaryComplexFunction::Div;
  Complex inA = divides ? b.invert() : b * a.call(BinaryComplexFunction::Pow, b + -1);
  Complex inB = w * (divides ? -inA : a.call(UnaryComplexFunction::Log));
  setComplexTangent(sweep, op,
                    inA * getComplexTangent(sweep, op.getOperands()) +
                        inB * getComplexTangent(sweep, op.getOperands().drop_front(2)));
}

bool hasComplexPole(OpOperand &part) {
  if (auto unary = dyn_cast<ComplexUnaryOp>(part.getOwner()))
    return findPoles(unary.getFunction()).has_value();
  auto op = cast<ComplexBinaryOp>(part.getOwner());
  bool isFirst = part.getOperandNumber() < 2;
  if (op.getFunction() == BinaryComplexFunction::Div)
    return !isFirst;
  double power = Viewed(op.getOperand(2)).getNumber().value_or(-1);
  return isFirst &&
         (power < 0 || power != std::round(power) || Viewed(op.getOperand(3)).getNumber() != 0);
}

Formula isAtComplexPole(ArrayBuilder &arrays, Operation *op, unsigned part) {
  Complex z = readComplex(arrays, op->getOperands().drop_front(part - part % 2));
  auto unary = dyn_cast<ComplexUnaryOp>(op);
  auto [real, imaginary] = unary ? *findPoles(unary.getFunction()) : std::pair(0.0, 0.0);
  return apply<AndOp>(apply<EqOp>(apply<AbsOp>(z.real), real),
                      apply<EqOp>(apply<AbsOp>(z.imaginary), imaginary));
}

/// A cotangent that is 0 only at this point must not hide a pole.
static void pullThroughFunction(Operation *op, ReverseSweep &sweep) {
  auto parts = llvm::seq(op->getNumOperands());
  auto pole =
      llvm::find_if(parts, [&](unsigned part) { return hasHazard(op, part, Hazard::Pole); });
  if (pole != parts.end()) {
    Formula isAtPole = isAtComplexPole(sweep.arrays, op, *pole);
    for (Value result : op->getResults()) {
      if (!sweep.isActive(result))
        continue;
      Formula isReached = apply<NeOp>(isAtPole.with(sweep.getReach(result)), 0);
      Formula cotangent = isAtPole.with(sweep.takeOrZeros(result));
      sweep.resume(result,
                   sweep.loseWhere(apply<AndOp>(isAtPole, isReached), cotangent, /*causes=*/{}));
    }
  }
  sweep.transpose(cast<DifferentiableOp>(op));
}

//===----------------------------------------------------------------------===//
// Fourier transforms
//===----------------------------------------------------------------------===//

static void addFitted(ReverseSweep &sweep, Value operand, Value term) {
  sweep.addCotangent(operand, fit({sweep.arrays, term}, getLength({sweep.arrays, operand})));
}

/// The transform's matrix is symmetric, so its transpose over the reals swaps the two parts.
static FftOp transposeTransform(Operation *op, Value length, ReverseSweep &sweep) {
  Value real = sweep.takeOrZeros(op->getResult(0));
  return sweep.arrays.apply<FftOp>(sweep.takeOrZeros(op->getResult(1)), real, length);
}

static void pullThroughFft(FftOp op, ReverseSweep &sweep) {
  FftOp swapped = transposeTransform(op, op.getLength(), sweep);
  addFitted(sweep, op.getReal(), swapped.getImaginaryResult());
  addFitted(sweep, op.getImaginary(), swapped.getRealResult());
}

static void pullThroughRealFft(RealFftOp op, ReverseSweep &sweep) {
  addFitted(sweep, op.getInput(),
            transposeTransform(op, op.getLength(), sweep).getImaginaryResult());
}

/// Each frequency stands for two, but for those that are their own mirror images.
static void pullThroughInverseFft(InverseRealFftOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  auto spectrum = arrays.apply<RealFftOp>(sweep.getCotangent(op), op.getLength());
  Formula real(arrays, spectrum.getReal());
  Formula doubled = 2 * real.with(arrays.iota(getLength(real)));
  Formula isPaired = withBatchOf(
      apply<AndOp>(apply<LtOp>(0, doubled), apply<LtOp>(doubled, real.with(op.getLength()))), real);
  addFitted(sweep, op.getReal(), real + keepWhere(isPaired, real));
  addFitted(sweep, op.getImaginary(), keepWhere(isPaired, 2 * real.with(spectrum.getImaginary())));
}

void attachComplexRules(MLIRContext *context) {
  attach<ComplexUnaryOp, pushThroughUnary, pullThroughFunction>(context);
  attach<ComplexBinaryOp, pushThroughBinary, pullThroughFunction>(context);
  attach<FftOp, pushThroughLinear, pullThroughFft>(context);
  attach<RealFftOp, pushThroughLinear, pullThroughRealFft>(context);
  attach<InverseRealFftOp, pushThroughLinear, pullThroughInverseFft>(context);
}

} // namespace tgraph
