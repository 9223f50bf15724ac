// The gradient of a value with several users is a sum, that of a broadcast is a reduction, and that
// of a read is a write. Each hides what would cancel, so a factor moves inside to meet its partner.

#include "Dialect/Utils/Views.h"
#include "Families.h"

namespace tgraph {

namespace {
struct Factor {
  Value applyTo(ArrayBuilder &arrays, Value other) const {
    Value own = arrays.cast(value.build(arrays), getElementType(other));
    return isDivisor ? arrays.make<DivOp>(other, own) : arrays.make<MulOp>(other, own);
  }

  Viewed value;
  bool isDivisor;
};

/// A sum, with the factors of each term that lie under any masks.
struct Terms {
  Terms(const Viewed &value, Reach reach);

  Sum sum;
  SmallVector<Product, 2> products;
};
} // namespace

static Viewed peelMasks(Viewed value) {
  while (std::optional<unsigned> arm = getLiveArm(value.getOp()))
    value = value.getOperand(*arm);
  return value;
}

Terms::Terms(const Viewed &value, Reach reach) : sum(Sum::of(peelMasks(value), reach)) {
  for (const Sum::Term &term : sum.terms)
    products.push_back(Product::of(peelMasks(term.value), reach));
}

//===----------------------------------------------------------------------===//
// Reductions and writes
//===----------------------------------------------------------------------===//

/// The operand that a sum along axes or a write into zeros is linear in, or null.
static OpOperand *getContent(Operation *op) {
  if (isSumAlongAxes(op))
    return &op->getOpOperand(0);
  return isa_and_present<IncSubtensorOp, ScatterOp>(op) && isZeros(op->getOperand(0))
             ? &op->getOpOperand(1)
             : nullptr;
}

/// A factor of `container`, lined up with its content. Null if the views between are in the way.
static Viewed lineUp(ArrayBuilder &arrays, const Viewed &container, const Viewed &factor) {
  if (factor.isScalar())
    return factor;
  Value source = container.getSource();
  if (getRank(source) == 0 || !container.keepsOrder())
    return {};
  Value value = factor.build(arrays);
  if (getRank(value) == 0)
    return value;
  if (llvm::any_of(container.getViews(), llvm::IsaPred<ReshapeOp, DimShuffleOp>))
    value = arrays.reshape(value, arrays.dims(source));
  return llvm::TypeSwitch<Operation *, Viewed>(container.getOp())
      .Case([&](ReduceOp sum) { return spread(arrays, value, sum.getAxes(), sum.getInput()); })
      .Case([&](IncSubtensorOp write) { return arrays.subtensor(value, write.getSubscripts()); })
      .Case([&](ScatterOp write) { return arrays.gather(value, write.getIndices()); });
}

//===----------------------------------------------------------------------===//
// Whether a factor has a partner
//===----------------------------------------------------------------------===//

static bool meetsDirectly(ArrayBuilder &arrays, const Product &term, const Factor &factor) {
  const Viewed &own = factor.value;
  if (factor.isDivisor)
    return llvm::any_of(term.numerators, [&](const Viewed &top) {
      return top == own || getStableQuotient(arrays, top, own);
    });
  auto divides = [&](const Viewed &bottom) {
    return bottom == own || getStableQuotient(arrays, own, bottom);
  };
  auto absorbs = [&](const Viewed &other) {
    return getStableProduct(arrays, own, other) || getStableProduct(arrays, other, own);
  };
  return llvm::any_of(term.denominators, divides) || llvm::any_of(term.numerators, absorbs);
}

/// A multiplier must meet some term. A divisor must meet all, or there would be more divisions.
static bool isEnough(const Terms &terms, const Factor &factor,
                     function_ref<bool(const Product &)> meets) {
  return factor.isDivisor ? terms.sum.constant == 0 && !terms.products.empty() &&
                                llvm::all_of(terms.products, meets)
                          : llvm::any_of(terms.products, meets);
}

static bool meetsContent(ArrayBuilder &arrays, const Viewed &container, Factor factor) {
  OpOperand *content = getContent(container.getOp());
  factor.value = content ? lineUp(arrays, container, factor.value) : Viewed();
  if (factor.value)
    factor.value = arrays.cast(factor.value.build(arrays), getElementType(content->get()));
  return factor.value &&
         isEnough(Terms(content->get(), Reach::Whole), factor,
                  [&](const Product &term) { return meetsDirectly(arrays, term, factor); });
}

static bool meets(ArrayBuilder &arrays, const Product &term, const Factor &factor) {
  return meetsDirectly(arrays, term, factor) ||
         llvm::any_of(term.numerators,
                      [&](const Viewed &other) { return meetsContent(arrays, other, factor); });
}

//===----------------------------------------------------------------------===//
// Moving it
//===----------------------------------------------------------------------===//

/// The terms that the factor does not meet stay together.
static Value moveIntoSum(ArrayBuilder &arrays, const Terms &terms, const Factor &factor,
                         Value like) {
  Sum met;
  Sum others{terms.sum.constant};
  for (auto [term, product] : llvm::zip(terms.sum.terms, terms.products)) {
    if (meets(arrays, product, factor))
      met.terms.push_back({factor.applyTo(arrays, term.value.build(arrays)), term.weight});
    else
      others.terms.push_back(term);
  }
  if (others.constant != 0 || !others.terms.empty())
    met.terms.push_back({factor.applyTo(arrays, others.build(arrays, like)), 1});
  return met.build(arrays, like);
}

static Value moveIntoMask(ArrayBuilder &arrays, const Viewed &mask, unsigned liveArm,
                          const Factor &factor) {
  Value live = factor.applyTo(arrays, mask.getOperand(liveArm).build(arrays));
  Value condition = arrays.cast(mask.getOperand(0).build(arrays), arrays.builder.getI1Type());
  Value zero = arrays.number(0, live);
  return arrays.make<SelectOp>(condition, liveArm == 1 ? live : zero, liveArm == 1 ? zero : live);
}

static Value moveIntoContent(ArrayBuilder &arrays, const Viewed &container, Factor factor) {
  OpOperand *content = getContent(container.getOp());
  factor.value = lineUp(arrays, container, factor.value);
  SmallVector<Value> operands = container.getOp()->getOperands();
  operands[content->getOperandNumber()] = factor.applyTo(arrays, content->get());
  return container.withSource(rebuild(arrays, container.getOp(), operands)).build(arrays);
}

/// Replaces a numerator of `op`'s product, and one other factor, by what `move` makes of the two.
static Value moveFactor(Operation *op, ArrayBuilder &arrays, Product product, Viewed *target,
                        function_ref<Value(const Factor &)> move) {
  for (bool isDivisor : {false, true}) {
    for (Viewed &factor : isDivisor ? product.denominators : product.numerators) {
      if (Value moved = factor == *target ? Value() : move({factor, isDivisor})) {
        factor = {};
        *llvm::find(product.numerators, *target) = moved;
        return product.build(arrays, op->getResult(0));
      }
    }
  }
  return {};
}

/// (a / x + b) * x -> a + b * x, and (a * x + b * x) / x -> a + b, under any masks.
Value distribute(Operation *op, ArrayBuilder &arrays, Reach reach) {
  Value result = op->getResult(0);
  if (!isFloat(result) || !Product::mayHaveFactor(op, llvm::IsaPred<AddOp, SubOp, SelectOp>))
    return {};
  Product product = Product::of(result, reach);
  if (product.numerators.size() + product.denominators.size() < 2)
    return {};
  for (Viewed &target : product.numerators) {
    std::optional<unsigned> liveArm = getLiveArm(target.getOp());
    if (!liveArm && !target.is<AddOp, SubOp>())
      continue;
    Terms terms(target, reach);
    auto move = [&](const Factor &factor) {
      if (!isEnough(terms, factor,
                    [&](const Product &term) { return meets(arrays, term, factor); }))
        return Value();
      return liveArm ? moveIntoMask(arrays, target, *liveArm, factor)
                     : moveIntoSum(arrays, terms, factor, result);
    };
    if (Value moved = moveFactor(op, arrays, product, &target, move))
      return moved;
  }
  return {};
}

/// sum(g / z[None, :], 0) * z -> sum(g, 0), and zeros[i].inc(g / z[i]) * z -> zeros[i].inc(g).
static Value cancelInside(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  if (!isFloat(result) || !Product::mayHaveFactor(op, getContent))
    return {};
  Product product = Product::of(result);
  for (Viewed &target : product.numerators) {
    auto move = [&](const Factor &factor) {
      return meetsContent(arrays, target, factor) ? moveIntoContent(arrays, target, factor)
                                                  : Value();
    };
    if (Value moved =
            getContent(target.getOp()) ? moveFactor(op, arrays, product, &target, move) : Value())
      return moved;
  }
  return {};
}

void addDistributionRules(Rules &rules) {
  rules.addForEach<MulOp, DivOp>(
      "distribute",
      [](Operation *op, ArrayBuilder &arrays) { return distribute(op, arrays, Reach::Near); },
      "a factor that cancels against the terms of a sum");
  rules.addForEach<MulOp, DivOp>("cancel-inside", cancelInside,
                                 "a factor that cancels inside a sum or an increment");
}

} // namespace tgraph
