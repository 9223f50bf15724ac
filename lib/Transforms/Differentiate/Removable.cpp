// L'Hopital's rule, in a form that can be differentiated. If f(0) = 0, then f(e) / e is the mean of
// f' between 0 and e, and two points of Gauss's give that mean to third order at e = 0.

#include "Removable.h"

#include "Choices.h"
#include "Dialect/Utils/Algebra.h"
#include "tgraph/Dialect/Derivatives.h"

#include <numbers>

namespace tgraph {

/// Each order of a zero takes four copies of the arm.
static constexpr int kMaxZeroOrder = 2;
static constexpr unsigned kMaxArmOps = 64;

namespace {
using Function = std::function<Formula(Formula distance)>;

/// `top(e) / e ** order`, where e is the distance from the tie and `top` is smooth.
struct Term {
  Function top;
  int order = 0;
  bool varies = false;
  /// Whether it varies other than through its divisors.
  bool mayVanish = false;
};

/// A condition, and the operand of a select on it that is chosen beside the tie.
using Guard = std::pair<Viewed, unsigned>;

class ArmReader {
public:
  /// `gap` is 0 at the tie, and `own` is the term of it that is taken to vary.
  ArmReader(ArrayRef<Guard> guards, Sum gap, const Sum::Term &own, Function getVariable)
      : guards(guards), variable(own.value), weight(own.weight), gap(std::move(gap)),
        getVariable(std::move(getVariable)) {}

  Term read(const Viewed &value);
  /// `term` with no pole, on the assumption that it has none.
  Function cancel(const Term &term);

  bool hasCancelled = false;
  /// If so, the terms are not to be used.
  bool isTooLarge = false;

private:
  double matchDistance(const Viewed &value) const;
  Term readProduct(const Viewed &value);
  Term readOp(const Viewed &value);

  ArrayRef<Guard> guards;
  Viewed variable;
  double weight;
  Sum gap;
  Function getVariable;
  unsigned opsLeft = kMaxArmOps;
};
} // namespace

/// `f(e) / e`, where f(0) = 0.
static Function divideOut(Function f) {
  return [f = std::move(f)](Formula distance) {
    ArrayBuilder &arrays = *distance.arrays;
    auto getSlope = [&](double share) {
      Value ones = arrays.fillLike(distance.with(1.0), distance);
      JvpOp request = buildJvp(arrays, (share * distance).value, ones, [&](ValueRange at) {
        return SmallVector<Value>{arrays.fillLike(f(distance.with(at[0])), distance)};
      });
      return distance.with(request.getResult(1));
    };
    return 0.5 * (getSlope(0.5 - std::numbers::inv_sqrt3 / 2) +
                  getSlope(0.5 + std::numbers::inv_sqrt3 / 2));
  };
}

Function ArmReader::cancel(const Term &term) {
  hasCancelled |= term.order > 0 && term.mayVanish;
  isTooLarge |= term.order > kMaxZeroOrder;
  Function f = term.top;
  for (int order = 0; order < term.order && !isTooLarge; ++order)
    f = divideOut(f);
  return f;
}

static Term multiplyTerms(const Term &a, const Term &b) {
  return {[a = a.top, b = b.top](Formula e) { return a(e) * b(e); }, a.order + b.order,
          a.varies || b.varies, a.mayVanish || b.mayVanish};
}

/// As a term of order 1, whether or not `f` is 0 at the tie.
static Term invertFunction(const Function &f) {
  auto top = [f](Formula e) {
    Formula whole = f(e);
    return apply<SelectOp>(apply<EqOp>(fixed(whole), 0), 1 / divideOut(f)(e), e / whole);
  };
  return {top, 1, true};
}

static Sum subtractSums(Sum a, const Sum &b, double times = 1) {
  a.constant -= times * b.constant;
  for (const Sum::Term &term : b.terms)
    a.terms.push_back({term.value, -times * term.weight});
  return a;
}

/// 1 if `value` is the gap, -1 if it is its negation, and otherwise 0.
double ArmReader::matchDistance(const Viewed &value) const {
  for (double sign : {1, -1}) {
    Sum rest = subtractSums(Sum::of(value), gap, sign);
    rest.cancel();
    if (rest.constant == 0 && llvm::all_of(rest.terms, [](auto &term) { return term.weight == 0; }))
      return sign;
  }
  return 0;
}

Term ArmReader::readProduct(const Viewed &value) {
  Product product = Product::of(value);
  if (llvm::is_contained(product.numerators, value)) {
    isTooLarge = true;
    return {};
  }
  Term term{[scale = product.getCoefficient()](Formula e) { return e.with(scale); }};
  for (const Viewed &factor : product.numerators)
    term = multiplyTerms(term, read(factor));
  for (const Viewed &factor : product.denominators) {
    if (double sign = matchDistance(factor); sign != 0) {
      term = multiplyTerms(term,
                           {[scale = sign / weight](Formula e) { return e.with(scale); }, 1, true});
      continue;
    }
    Term divisor = read(factor);
    Function f = cancel(divisor);
    term = multiplyTerms(term, divisor.varies ? invertFunction(f)
                                              : Term{[f](Formula e) { return 1 / f(e); }});
  }
  return term;
}

Term ArmReader::readOp(const Viewed &value) {
  Operation *op = value.getOp();
  SmallVector<Term> operands;
  Term term;
  for (unsigned position : llvm::seq(op->getNumOperands())) {
    const Term &operand = operands.emplace_back(read(value.getOperand(position)));
    term = {{},
            std::max(term.order, operand.order),
            term.varies || operand.varies,
            term.mayVanish || operand.mayVanish};
  }
  if (isa<PowOp>(op) && operands[1].order > 0) {
    Function base = cancel(operands[0]);
    Term log{[base](Formula e) { return apply<LogOp>(base(e)); }, 0, operands[0].varies,
             operands[0].varies};
    Function exponent = cancel(multiplyTerms(log, operands[1]));
    return {[exponent](Formula e) { return apply<ExpOp>(exponent(e)); }, 0, true, true};
  }
  bool isSum = isa<AddOp, SubOp>(op);
  auto functions = llvm::map_to_vector(operands, [&](const Term &operand) -> Function {
    if (!isSum)
      return cancel(operand);
    return [top = operand.top, power = term.order - operand.order](Formula e) {
      return power == 0 ? top(e) : top(e) * apply<PowOp>(e, static_cast<double>(power));
    };
  });
  term.order = isSum ? term.order : 0;
  term.top = [op, functions](Formula e) {
    auto values = llvm::map_to_vector(functions, [&](const Function &f) { return f(e).value; });
    return e.with(rebuild(*e.arrays, op, values));
  };
  return term;
}

Term ArmReader::read(const Viewed &value) {
  if (value == variable)
    return {getVariable, 0, true, true};
  Term whole{[value](Formula e) { return e.with(value.build(*e.arrays)); }};
  if (!isa_and_present<ElementOp>(value.getOp()) || !isFloat(value.getSource()) ||
      value.is<CastOp>() || opsLeft == 0)
    return whole;
  --opsLeft;
  // A divisor that was made safe for the special case.
  for (const auto &[condition, generalArm] : guards)
    if (value.is<SelectOp>() && value.getOperand(0) == condition)
      return read(value.getOperand(generalArm));
  Term term = value.is<MulOp, DivOp, NegOp>() ? readProduct(value) : readOp(value);
  return term.varies ? term : whole;
}

/// `model`, with the limit at the tie of one test. `isTaken` says where another's has been taken.
static Value takeLimit(Models &models, SelectOp op, const Test &test, Formula model,
                       Formula isAtLimit, Formula &isTaken) {
  const Viewed &condition = test.comparison;
  // An inequality compares a size with 0.
  bool isSwapped = condition.is<LtOp>() || condition.getOperand(0).is<ConstantOp>();
  Viewed tested = condition.getOperand(isSwapped);
  Viewed bound = condition.getOperand(!isSwapped);
  if (Viewed inner = tested.is<AbsOp>() ? tested.getOperand(0) : getSquared(tested);
      inner && bound.getNumber() == 0)
    tested = inner;
  else if (!condition.is<EqOp, NeOp>() && bound.getNumber() != 0)
    return model;
  Sum sum = subtractSums(Sum::of(tested), Sum::of(bound));
  Sum::Term *own = llvm::find_if(
      sum.terms, [&](const Sum::Term &term) { return models.isActive(term.value.getSource()); });
  if (own == sum.terms.end() || getElementType(own->value.getSource()) != getElementType(op))
    return model;

  // Where the variable would be at the tie, given the others.
  ArrayBuilder &arrays = *model.arrays;
  Formula distance = model.with(arrays.fillLike(
      1 / own->weight * (model.with(tested.build(arrays)) - model.with(bound.build(arrays))),
      model));
  Formula origin = model.with(own->value.build(arrays)) - distance;
  unsigned ownArm = condition.is<EqOp, LeOp>() ? 2 : 1;
  unsigned generalArm = test.isNegated ? 3 - ownArm : ownArm;
  std::array<Guard, 2> guards = {{{op.getCondition(), generalArm}, {condition, ownArm}}};
  ArmReader reader(guards, sum, *own, [&](Formula e) { return origin + e; });
  Function limit = reader.cancel(reader.read(op->getOperand(generalArm)));
  if (!reader.hasCancelled)
    return model;

  if (condition != op.getCondition())
    isAtLimit = apply<AndOp>(isAtLimit, apply<EqOp>(fixed(distance), 0));
  Formula lost = reader.isTooLarge || isTaken ? models.getLost(model) : isTaken;
  Formula isTwice = std::exchange(isTaken, isTaken ? apply<OrOp>(isTaken, isAtLimit) : isAtLimit);
  auto mend = [&] {
    Formula value = reader.isTooLarge ? lost : limit(distance);
    value = isTwice ? apply<SelectOp>(isTwice, lost, value) : value;
    // A special arm that is not the limit makes a jump, which has no derivative to lose.
    Formula isJump = apply<LtOp>(1e-5 * (apply<AbsOp>(model) + 1e-3), apply<AbsOp>(value - model));
    return SmallVector<Value>{
        apply<SelectOp>(apply<AndOp>(isAtLimit, apply<NotOp>(isJump)), value, model)};
  };
  return arrays.ifElse(anyOf(isAtLimit), mend, [&] { return SmallVector<Value>{model}; })[0];
}

Value modelRemovableSingularities(Models &models, SelectOp op, Formula model, Formula isAtLimit) {
  Formula isTaken = model.with(Value());
  for (const Test &test : findTests(models, op.getCondition(), /*mayReduce=*/false))
    model = model.with(takeLimit(models, op, test, model, isAtLimit, isTaken));
  return model;
}

} // namespace tgraph
