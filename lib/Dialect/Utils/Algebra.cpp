#include "Algebra.h"

#include "tgraph/Dialect/IntegerRange.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <cmath>

namespace tgraph {

/// Whether `number` is finite in this type, and has not lost precision by underflow.
static bool isOrdinary(double number, Type type) {
  return type.isF32() ? std::isnormal(static_cast<float>(number)) : std::isnormal(number);
}

static Type getElementType(const Viewed &value) {
  const auto *cast = llvm::find_if(value.getViews(), llvm::IsaPred<CastOp>);
  return getElementType(cast == value.getViews().end() ? value.getSource() : (*cast)->getResult(0));
}

/// Calls `visit` on each leaf of a tree of `Ops`, from left to right, and says whether it is
/// inverted: a divisor or a subtracted term. `visit` also gets the negations in a product.
template <typename... Ops>
static void readTree(const Viewed &root, Reach reach,
                     function_ref<void(const Viewed &, bool isInverted)> visit,
                     function_ref<void()> negate = {}) {
  SmallVector<std::pair<Viewed, bool>, 8> stack = {{root, false}};
  unsigned operandsLeft = kNearOperands;
  // Repeated squaring has exponentially many leaves, so a whole read enters an op once on each
  // side.
  DenseSet<std::pair<Operation *, unsigned>> entered;
  while (!stack.empty()) {
    auto [value, isInverted] = stack.pop_back_val();
    Operation *op = value.getOp();
    if (negate && value.is<SubOp>() && value.getOperand(0).getNumber() == 0) {
      negate();
      stack.emplace_back(value.getOperand(1), isInverted);
      continue;
    }
    if (!isa_and_present<NegOp, Ops...>(op) ||
        (reach == Reach::Near ? op->getNumOperands() > operandsLeft
                              : !entered.insert({op, isInverted}).second)) {
      visit(value, isInverted);
      continue;
    }
    operandsLeft -= op->getNumOperands();
    if (isa<NegOp>(op) && negate)
      negate();
    for (unsigned position : llvm::reverse(llvm::seq(op->getNumOperands()))) {
      bool inverts = isa<NegOp>(op) ? !negate : isa<DivOp, SubOp>(op) && position == 1;
      stack.emplace_back(value.getOperand(position), isInverted != inverts);
    }
  }
}

/// Combines the values that are not null. A long list goes in blocks by position, so that lists
/// that differ in a few nulls, as `total - x` does for each x, share all but a few of their blocks.
template <typename Op>
static Value combine(ArrayBuilder &arrays, ArrayRef<Value> values) {
  constexpr size_t kBlocks = 16;
  SmallVector<Value> parts;
  size_t size = values.size() <= kNearOperands ? 1 : kBlocks;
  while (size * kBlocks < values.size() && size > 1)
    size *= kBlocks;
  for (; !values.empty(); values = values.drop_front(std::min(size, values.size())))
    if (Value part = size == 1 ? values[0] : combine<Op>(arrays, values.take_front(size)))
      parts.push_back(part);
  if (parts.size() < 2)
    return parts.empty() ? Value() : parts[0];
  return arrays.make<Op>(parts);
}

namespace {
/// Compares the values that the keys point to.
struct ByValue : DenseMapInfo<const Viewed *> {
  static unsigned getHashValue(const Viewed *value) { return hash_value(*value); }
  static bool isEqual(const Viewed *a, const Viewed *b) {
    auto isReserved = [](const Viewed *key) {
      return key == getEmptyKey() || key == getTombstoneKey();
    };
    return a == b || (!isReserved(a) && !isReserved(b) && *a == *b);
  }
};

template <typename Entry>
using ViewedMap = llvm::SmallDenseMap<const Viewed *, Entry, 16, ByValue>;
} // namespace

//===----------------------------------------------------------------------===//
// Product
//===----------------------------------------------------------------------===//

Product Product::of(const Viewed &value, Reach reach) {
  Product product;
  Type type = value ? getElementType(value) : Type();
  auto visit = [&](const Viewed &factor, bool isDivisor) {
    double &coefficient = isDivisor ? product.divisor : product.scale;
    std::optional<double> number = factor.getNumber();
    if (number && isOrdinary(coefficient * *number, type)) {
      coefficient *= *number;
      ++product.constants;
    } else {
      (isDivisor ? product.denominators : product.numerators).push_back(factor);
    }
  };
  readTree<MulOp, DivOp>(value, reach, visit, [&] {
    product.scale = -product.scale;
    ++product.constants;
  });
  return product;
}

bool Product::mayHaveFactor(Operation *op, function_ref<bool(Operation *)> isWanted) {
  SmallVector<Operation *, kNearOperands> stack = {op};
  for (unsigned left = 2 * kNearOperands; !stack.empty(); --left) {
    Operation *factor = stack.pop_back_val();
    if (left == 0 || isWanted(factor))
      return true;
    unsigned inner = isa<MulOp, DivOp, NegOp, SubOp>(factor)        ? factor->getNumOperands()
                     : movesElements(factor) || isa<CastOp>(factor) ? 1
                                                                    : 0;
    for (Value operand : factor->getOperands().take_front(inner))
      if (Operation *producer = operand.getDefiningOp())
        stack.push_back(producer);
  }
  return false;
}

/// Scalars are multiplied together first, outside any loop.
static Value multiply(ArrayBuilder &arrays, double coefficient, ArrayRef<Viewed> factors,
                      Value like) {
  SmallVector<Value> scalars = {coefficient == 1 ? Value() : arrays.number(coefficient, like)};
  SmallVector<Value> tensors = {Value()};
  for (const Viewed &factor : factors) {
    Value value = factor.build(arrays);
    scalars.push_back(value && getRank(value) == 0 ? value : Value());
    tensors.push_back(value && getRank(value) > 0 ? value : Value());
  }
  tensors[0] = combine<MulOp>(arrays, scalars);
  Value product = combine<MulOp>(arrays, tensors);
  return product ? product : arrays.number(1, like);
}

Value Product::build(ArrayBuilder &arrays, Value like) const {
  auto isPresent = [](const Viewed &factor) { return static_cast<bool>(factor); };
  bool hasTop = llvm::any_of(numerators, isPresent);
  bool hasBottom = llvm::any_of(denominators, isPresent);
  // Dividing by 3 is not multiplying by a third, but constants that divide exactly can merge.
  Type type = getElementType(like);
  double quotient = scale / divisor;
  bool merges =
      isOrdinary(quotient, type) &&
      (hasBottom || !hasTop || std::fma(makeNumber(type, quotient).real(), divisor, -scale) == 0);
  double top = merges ? quotient : scale;
  bool negates = top == -1 && hasTop;
  Value result = multiply(arrays, negates ? 1 : top, numerators, like);
  if (!merges || hasBottom)
    result = arrays.make<DivOp>(result, multiply(arrays, merges ? 1 : divisor, denominators, like));
  return negates ? arrays.make<NegOp>(result) : result;
}

Viewed Product::getMultipleOf(double coefficient) const {
  bool matches = getCoefficient() == coefficient && numerators.size() == 1 && denominators.empty();
  return matches ? numerators[0] : Viewed();
}

bool Product::cancel() {
  if (denominators.empty())
    return false;
  ViewedMap<SmallVector<Viewed *, 1>> divisors;
  for (Viewed &divisor : denominators)
    divisors[&divisor].push_back(&divisor);
  SmallVector<Viewed *> cancelled;
  for (Viewed &factor : numerators)
    if (auto found = divisors.find(&factor); found != divisors.end() && !found->second.empty())
      cancelled.append({&factor, found->second.pop_back_val()});
  for (Viewed *factor : cancelled)
    *factor = {};
  return !cancelled.empty();
}

bool Product::hasSameFactors(const Product &other) const {
  return std::ranges::is_permutation(numerators, other.numerators) &&
         std::ranges::is_permutation(denominators, other.denominators);
}

//===----------------------------------------------------------------------===//
// Sum
//===----------------------------------------------------------------------===//

/// A multiple of a sum is left whole: multiplying it out would change how it rounds.
static Sum::Term readTerm(const Viewed &value, double weight) {
  if (value.is<MulOp>() && value.getOp()->getNumOperands() == 2) {
    for (unsigned side : {0, 1}) {
      double scaled = weight * matchScalar(value.getOp()->getOperand(side)).value_or(0);
      if (isOrdinary(scaled, getElementType(value)))
        return {value.getOperand(1 - side), scaled};
    }
  }
  return {value, weight};
}

Sum Sum::of(const Viewed &value, Reach reach) {
  Sum sum;
  readTree<AddOp, SubOp>(value, reach, [&](const Viewed &term, bool isSubtracted) {
    double weight = isSubtracted ? -1 : 1;
    if (std::optional<double> number = term.getNumber()) {
      double total = sum.constant + weight * *number;
      if (total == 0 || isOrdinary(total, getElementType(value))) {
        sum.constant = total;
        ++sum.constants;
        return;
      }
    }
    sum.terms.push_back(readTerm(term, weight));
  });
  return sum;
}

Value Sum::build(ArrayBuilder &arrays, Value like) const {
  SmallVector<Value> added;
  SmallVector<Value> subtracted;
  for (const auto &[value, weight] : terms) {
    Value magnitude = weight == 0 ? Value() : value.build(arrays);
    if (magnitude && std::abs(weight) != 1)
      magnitude = arrays.make<MulOp>(arrays.number(std::abs(weight), like), magnitude);
    added.push_back(weight > 0 ? magnitude : Value());
    subtracted.push_back(weight < 0 ? magnitude : Value());
  }
  added.push_back(constant == 0 ? Value() : arrays.number(constant, like));
  Value plus = combine<AddOp>(arrays, added);
  Value minus = combine<AddOp>(arrays, subtracted);
  if (!minus)
    return plus ? plus : arrays.number(0, like);
  return plus ? arrays.make<SubOp>(plus, minus) : arrays.make<NegOp>(minus);
}

bool Sum::cancel() {
  if (llvm::all_of(terms, [&](const Term &term) { return term.weight * terms[0].weight > 0; }))
    return false;
  ViewedMap<Term *> firsts;
  for (Term &term : terms)
    if (auto [first, isNew] = firsts.try_emplace(&term.value, &term); !isNew)
      first->second->weight += std::exchange(term.weight, 0);
  return llvm::any_of(firsts, [](const auto &first) { return first.second->weight == 0; });
}

bool areOpposite(const Viewed &a, const Viewed &b) {
  if (a.getOperandOf<NegOp>() == b || b.getOperandOf<NegOp>() == a)
    return true;
  Product first = Product::of(a);
  Product second = Product::of(b);
  if (first.getCoefficient() == -second.getCoefficient() && first.hasSameFactors(second))
    return true;
  Sum total = Sum::of(a);
  Sum other = Sum::of(b);
  total.terms.append(other.terms);
  total.cancel();
  return total.constant == -other.constant &&
         llvm::all_of(total.terms, [](const Sum::Term &term) { return term.weight == 0; });
}

//===----------------------------------------------------------------------===//
// LinearForm
//===----------------------------------------------------------------------===//

/// Bounds the cost of a match. A form that is read in part is still exact.
static constexpr int kMaxOpsRead = 16;

template <typename... Ops>
static Operation *enter(Value value, int &budget) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<Ops...>(op) || budget == 0 || op->getNumOperands() > kMaxOpsRead)
    return nullptr;
  --budget;
  return op;
}

static int64_t multiplyAdd(int64_t total, int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(total) +
                              static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

void LinearForm::add(const LinearForm &other, int64_t weight) {
  constant = multiplyAdd(constant, other.constant, weight);
  opsRead += other.opsRead;
  for (auto [value, factor] : other.terms) {
    auto *same = llvm::find_if(terms, [&](auto term) { return term.first == value; });
    int64_t &total = (same == terms.end() ? terms.emplace_back(value, 0) : *same).second;
    total = multiplyAdd(total, factor, weight);
  }
  llvm::erase_if(terms, [](auto term) { return term.second == 0; });
}

static LinearForm readLinear(Value value, int &budget) {
  if (std::optional<int64_t> number = matchInteger(value))
    return {*number};
  LinearForm form{0, {}, 1};
  if (Operation *op = enter<AddOp, SubOp, NegOp>(value, budget)) {
    for (auto [position, operand] : llvm::enumerate(op->getOperands()))
      form.add(readLinear(operand, budget),
               isa<NegOp>(op) || (isa<SubOp>(op) && position == 1) ? -1 : 1);
    return form;
  }
  if (Operation *op = enter<MulOp>(value, budget); op && op->getNumOperands() == 2) {
    for (unsigned side : {0, 1}) {
      if (std::optional<int64_t> weight = matchInteger(op->getOperand(side))) {
        form.add(readLinear(op->getOperand(1 - side), budget), *weight);
        return form;
      }
    }
  }
  return {0, {{value, 1}}};
}

LinearForm LinearForm::of(Value value) {
  int budget = kMaxOpsRead;
  return readLinear(value, budget);
}

unsigned LinearForm::countOps() const {
  unsigned ops = llvm::count_if(terms, [](auto term) { return term.second != 1; });
  return ops + (terms.size() + (constant != 0) > 1);
}

Value LinearForm::build(ArrayBuilder &arrays) const {
  SmallVector<Value> parts;
  for (auto [value, weight] : terms) {
    if (weight == 1 || weight == -1)
      parts.push_back(weight == 1 ? value : arrays.make<NegOp>(value));
    else
      parts.push_back(arrays.make<MulOp>(arrays.index(weight), value));
  }
  if (constant != 0 || terms.empty())
    parts.push_back(arrays.index(constant));
  return parts.size() == 1 ? parts[0] : arrays.make<AddOp>(parts);
}

bool LinearForm::isSize() const {
  std::optional<int64_t> largest = constant;
  for (auto [value, weight] : terms) {
    if (!largest || weight < 0 || getRank(value) > 0)
      return false;
    llvm::ConstantRange range = getIntegerRange(value);
    if (!range.isAllNonNegative())
      return false;
    largest = llvm::checkedMulAdd(range.getSignedMax().getSExtValue(), weight, *largest);
  }
  return constant >= 0 && largest;
}

ElementFacts::Sign getSignRule(Operation *op) {
  using enum ElementFacts::Sign;
  if (auto element = dyn_cast_if_present<ElementOp>(op))
    return element.getFacts().sign;
  if (isa_and_present<SoftmaxOp>(op))
    return Positive;
  return movesElements(op) || isa_and_present<ReduceOp, CumulateOp, DotOp, JoinOp, MakeVectorOp>(op)
             ? Least
             : Any;
}

} // namespace tgraph
