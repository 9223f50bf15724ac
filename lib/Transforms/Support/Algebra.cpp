#include "Algebra.h"

#include "tgraph/Dialect/IntegerRange.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <cmath>

namespace tgraph {

/// Bounds the cost of a match, so that a pass over a long chain stays linear.
static constexpr int kMaxOpsRead = 16;
static constexpr unsigned kMaxOperandsRead = 16;

template <typename... Ops>
static Operation *enter(Value value, int &budget) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<Ops...>(op) || budget == 0 || op->getNumOperands() > kMaxOperandsRead)
    return nullptr;
  --budget;
  return op;
}

/// Whether `number` is finite in `like`'s type, and has not lost precision by underflow.
static bool isOrdinary(double number, Value like) {
  return getElementType(like).isF32() ? std::isnormal(static_cast<float>(number))
                                      : std::isnormal(number);
}

//===----------------------------------------------------------------------===//
// Product
//===----------------------------------------------------------------------===//

static void collect(Product &product, Value value, bool isDivisor, int &budget) {
  double &coefficient = isDivisor ? product.divisor : product.scale;
  if (std::optional<double> number = matchScalar(value);
      number && isOrdinary(coefficient * *number, value)) {
    coefficient *= *number;
    ++product.constants;
    return;
  }
  Operation *op = enter<MulOp, DivOp, NegOp>(value, budget);
  if (!op) {
    (isDivisor ? product.denominators : product.numerators).push_back(value);
    return;
  }
  if (isa<NegOp>(op)) {
    product.scale = -product.scale;
    ++product.constants;
  }
  for (auto [position, operand] : llvm::enumerate(op->getOperands()))
    collect(product, operand, isDivisor != (isa<DivOp>(op) && position == 1), budget);
}

Product Product::of(Value value) {
  Product product;
  int budget = kMaxOpsRead;
  collect(product, value, false, budget);
  return product;
}

/// Scalars are multiplied together first, outside any loop.
static Value multiply(ArrayBuilder &arrays, double coefficient, ArrayRef<Value> factors,
                      Value like) {
  SmallVector<Value> scalars;
  if (coefficient != 1 || factors.empty())
    scalars.push_back(arrays.number(coefficient, like));
  SmallVector<Value> tensors;
  for (Value factor : factors)
    (getRank(factor) ? tensors : scalars).push_back(factor);
  auto times = [&](ValueRange values) {
    return values.size() == 1 ? values[0] : arrays.make<MulOp>(values);
  };
  if (!scalars.empty())
    tensors.insert(tensors.begin(), times(scalars));
  return times(tensors);
}

Value Product::build(ArrayBuilder &arrays, Value like) const {
  // Dividing by 3 is not multiplying by a third, but constants that divide exactly can merge.
  double quotient = scale / divisor;
  bool merges = isOrdinary(quotient, like) &&
                (!denominators.empty() || numerators.empty() ||
                 std::fma(makeNumber(getElementType(like), quotient).real(), divisor, -scale) == 0);
  double top = merges ? quotient : scale;
  bool negates = top == -1 && !numerators.empty();
  Value result = multiply(arrays, negates ? 1 : top, numerators, like);
  if (!merges || !denominators.empty())
    result = arrays.make<DivOp>(result, multiply(arrays, merges ? 1 : divisor, denominators, like));
  return negates ? arrays.make<NegOp>(result) : result;
}

Value Product::getMultipleOf(double coefficient) const {
  bool matches = getCoefficient() == coefficient && numerators.size() == 1 && denominators.empty();
  return matches ? numerators[0] : Value();
}

bool Product::cancel() {
  size_t before = numerators.size();
  llvm::erase_if(numerators, [&](Value factor) {
    return takeFactor(denominators, [&](Value other) { return other == factor ? other : Value(); });
  });
  return numerators.size() < before;
}

bool Product::hasSameFactors(const Product &other) const {
  return std::ranges::is_permutation(numerators, other.numerators) &&
         std::ranges::is_permutation(denominators, other.denominators);
}

Value takeFactor(SmallVectorImpl<Value> &factors, function_ref<Value(Value)> match) {
  for (Value &factor : factors) {
    if (Value matched = match(factor)) {
      factors.erase(&factor);
      return matched;
    }
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Sum
//===----------------------------------------------------------------------===//

static void collect(Sum &sum, Value value, double weight, int &budget) {
  if (std::optional<double> number = matchScalar(value)) {
    double total = sum.constant + weight * *number;
    if (total == 0 || isOrdinary(total, value)) {
      sum.constant = total;
      ++sum.constants;
      return;
    }
  }
  if (Operation *op = enter<AddOp, SubOp, NegOp>(value, budget)) {
    for (auto [position, operand] : llvm::enumerate(op->getOperands()))
      collect(sum, operand, isa<NegOp>(op) || (isa<SubOp>(op) && position == 1) ? -weight : weight,
              budget);
    return;
  }
  // A multiple of a sum is left whole: multiplying it out would change how it rounds.
  if (auto mul = value.getDefiningOp<MulOp>(); mul && mul.getNumOperands() == 2) {
    for (unsigned side : {0, 1}) {
      double scaled = weight * matchScalar(mul.getOperand(side)).value_or(0);
      if (isOrdinary(scaled, value)) {
        sum.terms.push_back({mul.getOperand(1 - side), scaled});
        return;
      }
    }
  }
  sum.terms.push_back({value, weight});
}

Sum Sum::of(Value value) {
  Sum sum;
  int budget = kMaxOpsRead;
  collect(sum, value, 1, budget);
  return sum;
}

Value Sum::build(ArrayBuilder &arrays, Value like) const {
  SmallVector<Value> added;
  SmallVector<Value> subtracted;
  for (auto [value, weight] : terms) {
    Value magnitude = std::abs(weight) == 1
                          ? value
                          : arrays.make<MulOp>(arrays.number(std::abs(weight), like), value);
    (weight > 0 ? added : subtracted).push_back(magnitude);
  }
  if (constant != 0 || terms.empty())
    added.push_back(arrays.number(constant, like));
  auto plus = [&](ValueRange values) {
    return values.size() == 1 ? values[0] : arrays.make<AddOp>(values);
  };
  if (subtracted.empty())
    return plus(added);
  return added.empty() ? arrays.make<NegOp>(plus(subtracted))
                       : arrays.make<SubOp>(plus(added), plus(subtracted));
}

bool Sum::cancel() {
  SmallVector<Term, 4> merged;
  for (const Term &term : terms) {
    auto *same =
        llvm::find_if(merged, [&](const Term &other) { return other.value == term.value; });
    if (same == merged.end())
      merged.push_back(term);
    else
      same->weight += term.weight;
  }
  size_t distinct = merged.size();
  llvm::erase_if(merged, [](const Term &term) { return term.weight == 0; });
  terms = merged;
  return terms.size() < distinct;
}

bool areOpposite(Value a, Value b) {
  Product first = Product::of(a);
  Product second = Product::of(b);
  if (first.getCoefficient() == -second.getCoefficient() && first.hasSameFactors(second))
    return true;
  Sum total = Sum::of(a);
  Sum other = Sum::of(b);
  total.terms.append(other.terms);
  total.cancel();
  return total.terms.empty() && total.constant == -other.constant;
}

//===----------------------------------------------------------------------===//
// LinearForm
//===----------------------------------------------------------------------===//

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

} // namespace tgraph
