// A value that is built from exponentials is `exp(log) * rest`, and both parts follow from those of
// its operands. Working them out once for each value takes linear time, whatever the spelling.

#include "Families.h"
#include "Splits.h"

namespace tgraph {

namespace {
/// What is known of a value's split before any op is made.
struct Form {
  /// The one exponential in it, or any of them. Null if there is nothing to split off.
  Value exponential = {};
  bool hasSeveral = false;
  /// The rest, if that is a known number and all factors are true exponentials.
  double weight = NAN;
  /// Whether it is a sum whose terms have weights, of either sign.
  bool isSum = false;
  /// Whether all that it has to split off costs more than an exponential does.
  bool isCostly = false;
  /// Whether it divides by such a thing. Only then is that worth splitting, outside a logarithm.
  bool hasCostlyDivisor = false;
};

class Splitter {
public:
  /// A logarithm also gains from other positive functions, and from sums.
  Splitter(MLIRContext *context, bool isForLogarithms)
      : builder(context), arrays(builder, builder.getUnknownLoc()),
        isForLogarithms(isForLogarithms) {}

  /// Ops must be visited after those that give their operands.
  Form visit(Operation *op);
  Form getForm(Value value) const;
  /// Leaves the builder before `user`.
  Split split(Value value, Operation *user);
  void remember(Value value, const Form &form, const Split &split) {
    forms[value] = form;
    splits[value] = split;
  }

  OpBuilder builder;
  ArrayBuilder arrays;

private:
  bool isPositiveFunction(Operation *op) const {
    return isa<ExpOp>(op) || (isForLogarithms && isa<SigmoidOp, ErfcOp, SoftmaxOp>(op));
  }
  bool grows(Operation *op) const {
    return isForLogarithms ? isGrowingFunction(op) : isa<I0Op, I1Op>(op);
  }
  Form getProductForm(Operation *op) const;
  Form getSumForm(Operation *op) const;
  Value takeLogarithm(Operation *function);
  Split splitProduct(Operation *op, ArrayRef<Split> parts);
  Split splitSum(Operation *op, ArrayRef<Split> parts);
  Split splitOp(Operation *op);

  bool isForLogarithms;
  DenseMap<Value, Form> forms;
  DenseMap<Value, Split> splits;
};
} // namespace

//===----------------------------------------------------------------------===//
// Forms
//===----------------------------------------------------------------------===//

static double getSign(Operation *op, unsigned position) {
  return isa<SubOp>(op) && position == 1 ? -1 : 1;
}

Form Splitter::getForm(Value value) const {
  if (auto found = forms.find(value); found != forms.end())
    return found->second;
  double number = isFloat(value) ? matchScalar(value).value_or(0) : 0;
  return {.weight = std::isnormal(number) ? number : NAN};
}

Form Splitter::getProductForm(Operation *op) const {
  Form product{.weight = isa<NegOp>(op) ? -1.0 : 1.0};
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    Form factor = getForm(operand);
    product.weight *= isa<DivOp>(op) && position == 1 ? 1 / factor.weight : factor.weight;
    product.isSum |= isa<NegOp>(op) && factor.isSum;
    if (!factor.exponential)
      continue;
    product.hasCostlyDivisor |=
        factor.hasCostlyDivisor || (factor.isCostly && isa<DivOp>(op) && position == 1);
    bool isWorthwhile = product.hasCostlyDivisor || !(factor.isCostly || product.isCostly);
    product.hasSeveral |= factor.hasSeveral || (isWorthwhile && product.exponential &&
                                                factor.exponential != product.exponential);
    if (!product.exponential || !factor.isCostly) {
      product.exponential = factor.exponential;
      product.isCostly = factor.isCostly;
    }
  }
  product.weight = std::isnormal(product.weight) ? product.weight : NAN;
  return product;
}

Form Splitter::getSumForm(Operation *op) const {
  Form sum{.isSum = true};
  SmallVector<double> signs;
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    Form term = getForm(operand);
    if (std::isnan(term.weight) && !term.isSum)
      return {};
    signs.push_back(term.weight / std::abs(term.weight) * getSign(op, position));
    sum.exponential = term.exponential ? term.exponential : sum.exponential;
  }
  if (!llvm::all_equal(signs))
    return {.isSum = true};
  sum.weight = signs[0];
  return sum;
}

Form Splitter::visit(Operation *op) {
  if (Value terms = getRunningTerms(op); terms && getForm(terms).exponential) {
    Value sums = op->getResult(0);
    return forms[sums] = {.exponential = sums, .weight = getForm(terms).weight, .isCostly = true};
  }
  if (op->getNumResults() != 1 || op->getNumOperands() == 0 || !isFloat(op->getResult(0)))
    return {};
  Value result = op->getResult(0);
  Form first = getForm(op->getOperand(0));
  Form form;
  if (isPositiveFunction(op)) {
    form = {.exponential = result, .weight = isa<ExpOp, SoftmaxOp>(op) ? 1 : NAN};
  } else if (grows(op)) {
    form = {.exponential = result, .weight = isa<CoshOp, I0Op>(op) ? 1 : NAN, .isCostly = true};
  } else if (isa<MulOp, DivOp, NegOp>(op)) {
    form = getProductForm(op);
  } else if (movesElements(op) || (isFloatCast(op) && isForLogarithms) ||
             Viewed(result).getSource() != result) {
    form = first;
    form.exponential = first.exponential ? result : Value();
  } else if (!isForLogarithms) {
    return {};
  } else if (isa<AddOp, SubOp>(op)) {
    form = getSumForm(op);
  } else if (isa<AbsOp, SqrtOp>(op)) {
    form = {.exponential = first.exponential, .weight = first.weight == 1 ? 1 : NAN};
  } else if (isSumAlongAxes(op) ? !std::isnan(first.weight)
                                : isa<PowOp>(op) && first.weight == 1 &&
                                      !std::isnan(getForm(op->getOperand(1)).weight) &&
                                      matchScalar(op->getOperand(1))) {
    form = {.exponential = first.exponential, .weight = first.weight};
  }
  if (form.exponential || form.isSum)
    forms[result] = form;
  return form;
}

//===----------------------------------------------------------------------===//
// Splits
//===----------------------------------------------------------------------===//

Value Splitter::takeLogarithm(Operation *function) {
  Value x = function->getOperand(0);
  if (isa<ExpOp>(function))
    return x;
  if (auto softmax = dyn_cast<SoftmaxOp>(function))
    return makeAlongAxes<LogSoftmaxOp>(arrays, x, softmax.getAxes());
  if (isa<SigmoidOp>(function))
    return arrays.make<NegOp>(arrays.make<SoftplusOp>(arrays.make<NegOp>(x)));
  Value head = arrays.make<Log1pOp>(arrays.make<NegOp>(arrays.make<ErfOp>(x)));
  Value tail =
      arrays.make<SubOp>(arrays.make<LogOp>(arrays.make<ErfcxOp>(x)), arrays.make<MulOp>(x, x));
  return arrays.make<SelectOp>(arrays.make<LtOp>(x, arrays.number(0.5, x)), head, tail);
}

Split Splitter::splitProduct(Operation *op, ArrayRef<Split> parts) {
  Value one = arrays.number(1, op->getResult(0));
  Value firstRest = parts[0].rest ? parts[0].rest : one;
  if (isa<NegOp>(op))
    return {parts[0].log, arrays.make<NegOp>(firstRest)};
  if (isa<DivOp>(op)) {
    auto [top, bottom] = std::pair(parts[0].log, parts[1].log);
    Value log = top && bottom ? arrays.make<SubOp>(top, bottom) : top;
    return {log ? log : arrays.make<NegOp>(bottom),
            parts[1].rest ? arrays.make<DivOp>(firstRest, parts[1].rest) : parts[0].rest};
  }
  auto getPresent = [&](Value Split::*member) {
    return llvm::filter_to_vector(llvm::map_range(parts, std::mem_fn(member)),
                                  [](Value part) { return static_cast<bool>(part); });
  };
  SmallVector<Value> rests = getPresent(&Split::rest);
  return {arrays.make<AddOp>(getPresent(&Split::log)),
          rests.empty() ? Value() : arrays.make<MulOp>(rests)};
}

/// `log + log|weight|`, where `log` may be null.
static Value addWeight(ArrayBuilder &arrays, Value log, double weight, Value like) {
  Value number = arrays.number(std::log(std::abs(weight)), like);
  if (!log)
    return number;
  return std::abs(weight) == 1 ? log : arrays.make<AddOp>(log, number);
}

Split Splitter::splitSum(Operation *op, ArrayRef<Split> parts) {
  Value result = op->getResult(0);
  double weight = getForm(result).weight;
  Value rest = weight == 1 ? Value() : arrays.number(weight, result);
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    Value exponents = arrays.fillLike(parts[0].log, reduce.getInput());
    // A sum of float32 that is only widened while it is added up.
    Value narrow = getOperandOf<CastOp>(reduce.getInput());
    if (narrow && llvm::all_of(op->getUsers(), isFloatCast))
      exponents = arrays.cast(exponents, getElementType(narrow));
    return {arrays.cast(makeAlongAxes<LogSumExpOp>(arrays, exponents, reduce.getAxes()),
                        getElementType(result)),
            rest};
  }
  SmallVector<Value> exponents;
  for (auto [operand, part] : llvm::zip(op->getOperands(), parts))
    exponents.push_back(addWeight(arrays, part.log, getForm(operand).weight, result));
  return {arrays.make<LogAddExpOp>(exponents), rest};
}

Split Splitter::splitOp(Operation *op) {
  if (isPositiveFunction(op))
    return {takeLogarithm(op)};
  if (grows(op))
    return splitGrowingFunction(arrays, op);
  if (Value terms = getRunningTerms(op)) {
    Split parts = splits.lookup(terms);
    double weight = getForm(terms).weight;
    if (std::isnan(weight))
      return splitRunningSums(arrays, cast<CumulateOp>(op), parts);
    return {splitRunningSums(arrays, cast<CumulateOp>(op), {parts.log}).log,
            weight == 1 ? Value() : arrays.number(weight, terms)};
  }
  auto parts = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return getForm(operand).exponential ? splits.lookup(operand) : Split{{}, operand};
  });
  auto [log, rest] = parts[0];
  if (isa<MulOp, DivOp, NegOp>(op))
    return splitProduct(op, parts);
  if (isa<AddOp, SubOp, ReduceOp>(op))
    return splitSum(op, parts);
  if (isa<PowOp>(op))
    return {arrays.make<MulOp>(log, op->getOperand(1))};
  if (isa<AbsOp, SqrtOp>(op))
    return {isa<AbsOp>(op) ? log : arrays.make<MulOp>(log, arrays.number(0.5, log)),
            rest ? rebuild(arrays, op, rest) : Value()};
  return {replay(arrays, op, log), rest ? replay(arrays, op, rest) : Value()};
}

Split Splitter::split(Value value, Operation *user) {
  auto isPending = [&](Value part) { return getForm(part).exponential && !splits.contains(part); };
  for (SmallVector<Value> stack = {value}; !stack.empty();) {
    Operation *op = stack.back().getDefiningOp();
    size_t size = stack.size();
    if (isPending(stack.back()) && !isPositiveFunction(op) && !grows(op))
      llvm::copy_if(op->getOperands(), std::back_inserter(stack), isPending);
    if (stack.size() > size || !isPending(stack.pop_back_val()))
      continue;
    builder.setInsertionPoint(op);
    arrays.location = op->getLoc();
    Split parts = splitOp(op);
    splits[op->getResult(0)] = parts;
  }
  builder.setInsertionPoint(user);
  arrays.location = user->getLoc();
  return splits.lookup(value);
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

/// log(p - n) -> log(p) + log1mexp(log(n) - log(p)), for sums of exponentials p and n.
static Value logOfDifference(Splitter &splitter, LogOp op) {
  Sum sum = Sum::of(op.getInput(), Reach::Whole);
  std::array<Sum, 2> sides = {Sum{std::max(sum.constant, 0.0)}, Sum{std::max(-sum.constant, 0.0)}};
  for (const Sum::Term &term : sum.terms) {
    double weight = splitter.getForm(term.value.getSource()).weight;
    if (std::isnan(weight))
      return {};
    bool isNegative = weight * term.weight < 0;
    sides[isNegative].terms.push_back({term.value, isNegative ? -term.weight : term.weight});
  }
  if (sides[0].terms.empty() || (sides[1].terms.empty() && sides[1].constant == 0))
    return {};
  ArrayBuilder &arrays = splitter.arrays;
  arrays.builder.setInsertionPoint(op);
  arrays.location = op.getLoc();
  Value positive = arrays.make<LogOp>(sides[0].build(arrays, op));
  Value negative = arrays.make<LogOp>(sides[1].build(arrays, op));
  return arrays.make<AddOp>(positive,
                            arrays.make<Log1mexpOp>(subtractExponents(arrays, negative, positive)));
}

static Value takeLogarithm(Splitter &splitter, Operation *op) {
  ArrayBuilder &arrays = splitter.arrays;
  Value input = op->getOperand(0);
  Form form = splitter.getForm(input);
  if (auto log1p = dyn_cast<Log1pOp>(op); log1p && !form.exponential) {
    arrays.builder.setInsertionPoint(op);
    arrays.location = op->getLoc();
    return takeLogarithmOfTanh(arrays, log1p);
  }
  if (!form.exponential)
    return form.isSum ? logOfDifference(splitter, cast<LogOp>(op)) : Value();
  if (isa<LogOp>(op)) {
    auto [log, rest] = splitter.split(input, op);
    return rest ? arrays.make<AddOp>(log, arrays.make<LogOp>(rest)) : log;
  }
  if (form.weight == -1)
    return arrays.make<Log1mexpOp>(splitter.split(input, op).log);
  if (!(form.weight > 0))
    return {};
  return arrays.make<SoftplusOp>(
      addWeight(arrays, splitter.split(input, op).log, form.weight, input));
}

size_t takeLogarithms(Operation *root) {
  Splitter splitter(root->getContext(), /*isForLogarithms=*/true);
  size_t taken = 0;
  root->walk([&](Operation *op) {
    splitter.visit(op);
    if (Value log =
            isa<LogOp, Log1pOp>(op) && !op->use_empty() ? takeLogarithm(splitter, op) : Value()) {
      op->getResult(0).replaceAllUsesWith(splitter.arrays.fillLike(log, op->getOperand(0)));
      ++taken;
    }
  });
  return taken;
}

size_t mergeExponentials(Operation *root) {
  Splitter splitter(root->getContext(), /*isForLogarithms=*/false);
  size_t merged = 0;
  root->walk([&](Operation *op) {
    Form form = splitter.visit(op);
    if (!form.hasSeveral)
      return;
    Split parts = splitter.split(op->getResult(0), op);
    Value exponential = splitter.arrays.make<ExpOp>(parts.log);
    Value product = parts.rest ? splitter.arrays.make<MulOp>(parts.rest, exponential) : exponential;
    op->getResult(0).replaceAllUsesWith(product);
    splitter.remember(product, {.exponential = exponential}, parts);
    ++merged;
  });
  return merged;
}

} // namespace tgraph
