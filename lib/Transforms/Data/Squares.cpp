#include "Squares.h"

#include "tgraph/Dialect/Derivatives.h"

using namespace tgraph;

/// Factoring takes as long as some hundreds of calls with this many.
static constexpr int64_t kMaxColumns = 256;

static size_t countReads(Value value) {
  return llvm::count_if(value.getUsers(), [](Operation *user) { return !isa<DimOp>(user); });
}

static SmallVector<Value> getVectors(Operation *op) {
  return llvm::filter_to_vector(op->getOperands(), [](Value v) { return getRank(v) > 0; });
}

/// Looks through scalings, since dividing each term would round it.
static Value findResidual(Value scaled, const FixedData &fixed) {
  for (Operation *op = nullptr;
       isa_and_present<MulOp, DivOp, NegOp>(op = scaled.getDefiningOp());) {
    SmallVector<Value> vectors = getVectors(op);
    const Value *inner = llvm::find_if(vectors, [&](Value vector) {
      return isa_and_present<AddOp, SubOp, MulOp, DivOp, NegOp>(vector.getDefiningOp()) &&
             countReads(vector) == 1 && !(isa<DivOp>(op) && vector == op->getOperand(1));
    });
    if (inner == vectors.end() || llvm::any_of(vectors, [&](Value v) { return fixed.contains(v); }))
      break;
    scaled = *inner;
  }
  return scaled;
}

LinearParts::LinearParts(ReduceOp sum, const FixedData &fixed) {
  if (sum.getCombiner() != Combiner::Add || getRank(sum.getInput()) != 1)
    return;
  // With each value, whether all rows have the same slope in it.
  SmallVector<std::pair<Value, bool>> pending = {{sum.getInput(), true}};
  while (!pending.empty()) {
    auto [value, isEven] = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (countReads(value) != 1)
      continue;
    if (fixed.contains(value) && isEven && getElementType(value).isF64())
      averaged.push_back(value);
    if (fixed.contains(value) ||
        !isa_and_present<AddOp, SubOp, NegOp, MulOp, DivOp, SelectOp, CheckOp>(op))
      continue;
    SmallVector<Value> vectors = getVectors(op);
    for (OpOperand &operand : op->getOpOperands()) {
      Value inner = operand.get();
      if (getRank(inner) == 0 || !isFloat(inner) ||
          (isa<DivOp>(op) && operand.getOperandNumber() == 1))
        continue;
      if (isa<MulOp>(op) && llvm::count(vectors, inner) == 2 && countReads(inner) == 2 &&
          getElementType(inner).isF64() && !fixed.contains(inner)) {
        if (Value residual = findResidual(inner, fixed); !llvm::is_contained(residuals, residual))
          residuals.push_back(residual);
        continue;
      }
      bool staysEven = isa<SelectOp>(op) ? getRank(op->getOperand(0)) == 0
                                         : isa<AddOp, SubOp>(op) || vectors.size() == 1;
      pending.emplace_back(inner, isEven && staysEven);
    }
  }
}

/// The product that `value` is, if that has a fixed matrix and one column of known length.
static DotOp findProduct(Value value, const FixedData &fixed) {
  auto shuffle = value.getDefiningOp<DimShuffleOp>();
  auto dot =
      shuffle && shuffle.getOrder()[0] == 0 ? shuffle.getInput().getDefiningOp<DotOp>() : DotOp();
  return dot && getRank(dot.getType()) == 2 && countReads(dot) == 1 && !dot.getAbsorbing() &&
                 fixed.contains(dot.getLhs()) && getShape(dot.getRhs())[0] != kDynamic &&
                 getShape(dot.getRhs())[1] == 1
             ? dot
             : DotOp();
}

bool Residual::expand(Value value, Term term, const FixedData &fixed, unsigned depth) {
  auto isVarying = [&](Value factor) { return getRank(factor) > 0 && !fixed.contains(factor); };
  auto addFactor = [&](Value factor, bool divides) {
    bool isColumn = getRank(factor) > 0 && fixed.contains(factor);
    (isColumn ? term.column : term.coefficient).push_back({factor, divides});
    data = isColumn ? factor : data;
  };
  bool isOwn = isVarying(value) && (depth == 0 || countReads(value) == 1) && depth < kMaxColumns;
  Operation *op = isOwn ? value.getDefiningOp() : nullptr;
  if (isa_and_present<AddOp, SubOp, NegOp>(op))
    return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
      Term own = term;
      own.isNegative ^= isa<NegOp>(op) || (isa<SubOp>(op) && operand.getOperandNumber() == 1);
      return expand(operand.get(), own, fixed, depth + 1);
    });
  if (isa_and_present<MulOp, DivOp>(op)) {
    Value inner;
    for (OpOperand &operand : op->getOpOperands()) {
      bool divides = isa<DivOp>(op) && operand.getOperandNumber() == 1;
      if (!inner && !divides && isVarying(operand.get()))
        inner = operand.get();
      else
        addFactor(operand.get(), divides);
    }
    if (inner)
      return expand(inner, term, fixed, depth + 1);
  } else if (DotOp product = op ? findProduct(value, fixed) : DotOp()) {
    term.product = product;
    data = product.getLhs();
  } else {
    addFactor(value, /*divides=*/false);
  }
  columnCount += term.product ? getShape(term.product.getRhs())[0] : 1;
  terms.push_back(std::move(term));
  return columnCount <= kMaxColumns;
}

std::optional<Residual> Residual::read(Value vector, const FixedData &fixed) {
  Residual residual;
  residual.vector = vector;
  return residual.expand(vector, {}, fixed, 0) && residual.data ? std::optional(residual)
                                                                : std::nullopt;
}

SmallVector<Value> Residual::getVaryingFactors() const {
  SmallVector<Value> factors;
  for (const Term &term : terms)
    for (Factor factor : term.coefficient)
      if (getRank(factor.value) > 0)
        factors.push_back(factor.value);
  return factors;
}

Value Residual::multiply(ArrayBuilder &arrays, ArrayRef<Factor> factors, const IRMapping &copies) {
  Value product = arrays.constant(arrays.builder.getF64FloatAttr(1));
  for (Factor factor : llvm::reverse(factors)) {
    Value value = copies.lookupOrDefault(factor.value);
    product =
        factor.divides ? arrays.make<DivOp>(product, value) : arrays.make<MulOp>(product, value);
  }
  return product;
}

/// A scalar or a vector, as each of `count` rows.
static Value repeatAsRows(ArrayBuilder &arrays, Value row, int64_t count, Value length) {
  return getRank(row) == 0 ? arrays.alloc(row, {arrays.index(count), length})
                           : arrays.broadcast(arrays.expandDims(row, 0), 0, arrays.index(count));
}

Value Residual::buildColumns(ArrayBuilder &arrays, Value length) const {
  SmallVector<Value> blocks;
  for (Term term : terms) {
    int64_t count = term.product ? getShape(term.product.getRhs())[0] : 1;
    Value column = multiply(arrays, term.column, {});
    column = term.isNegative ? arrays.make<NegOp>(column) : column;
    Value block = repeatAsRows(arrays, column, count, length);
    blocks.push_back(
        term.product ? arrays.make<MulOp>(block, arrays.transpose(term.product.getLhs())) : block);
  }
  return arrays.join(blocks, 0);
}

Value Residual::build(ArrayBuilder &arrays, Value high, Value low, const IRMapping &copies) const {
  Value length = arrays.dim(high, 1);
  bool isShared = getVaryingFactors().empty();
  // Each block has a column for each row of the data, or one for them all.
  Value width = isShared ? arrays.index(1) : length;
  SmallVector<Value> blocks;
  SmallVector<Value> plainTerms;
  int64_t first = 0;
  for (Term term : terms) {
    int64_t count = term.product ? getShape(term.product.getRhs())[0] : 1;
    Value coefficient = multiply(arrays, term.coefficient, copies);
    Value block = repeatAsRows(arrays, coefficient, count, width);
    Value column;
    if (term.product) {
      Value weights = term.product.getRhs();
      block = arrays.make<MulOp>(block, arrays.broadcast(weights, 1, width));
      Value own = arrays.subtensor(
          high, Subscript::slice(arrays.index(first), arrays.index(first + count)));
      column = arrays.dimshuffle(arrays.dot(arrays.transpose(own), weights), 0);
    } else {
      column = arrays.row(high, first);
    }
    blocks.push_back(block);
    plainTerms.push_back(arrays.make<MulOp>(column, coefficient));
    first += count;
  }
  Value factors = arrays.broadcast(arrays.join(blocks, 0), 1, length);
  Value exact = arrays.routine("combine_exactly", {high, low, factors})[0];
  if (!arrays.builder.getBlock()->getParentOp()->hasTrait<Request>())
    return exact;
  // The derivative's terms do not cancel, so it is that of the plain sum.
  auto passOn = [](ValueRange arguments) { return SmallVector<Value>{arguments[1]}; };
  return buildCustomDerivative(arrays, exact, arrays.make<AddOp>(plainTerms), passOn, passOn)
      .getResult(0);
}
