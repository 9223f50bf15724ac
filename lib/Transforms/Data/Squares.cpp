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

/// The fixed matrix and the weights in `matrix @ weights` or `(matrix * weights).sum(1)`, or null.
static std::pair<Value, Value> findProduct(Value value, const FixedData &fixed) {
  Operation *op = value.getDefiningOp();
  if (!isa<DimShuffleOp, ReduceOp>(op) || getRank(op->getOperand(0)) != 2 ||
      countReads(op->getOperand(0)) != 1)
    return {};
  auto shuffle = dyn_cast<DimShuffleOp>(op);
  if (auto dot = op->getOperand(0).getDefiningOp<DotOp>();
      dot && shuffle && shuffle.getOrder()[0] == 0 && !dot.getAbsorbing() &&
      fixed.contains(dot.getLhs()) && getShape(dot.getRhs())[1] == 1)
    return {dot.getLhs(), dot.getRhs()};
  auto sum = dyn_cast<ReduceOp>(op);
  auto terms = op->getOperand(0).getDefiningOp<MulOp>();
  if (!sum || sum.getCombiner() != Combiner::Add || !sum.getAxes().equals(1) || !terms ||
      terms.getNumOperands() != 2)
    return {};
  for (unsigned side : {0, 1})
    if (auto rows = terms.getOperand(side).getDefiningOp<BroadcastOp>();
        rows && rows.getAxes().equals(0) && getShape(rows.getInput())[0] == 1 &&
        getRank(terms.getOperand(1 - side)) == 2 && fixed.contains(terms.getOperand(1 - side)))
      return {terms.getOperand(1 - side), rows.getInput()};
  return {};
}

static bool isVarying(Value value, const FixedData &fixed) {
  return getRank(value) > 0 && !fixed.contains(value);
}

/// Terms that are not products have no rounding error of their own. Two such may cancel exactly,
/// as in time - epoch, and would not if each were multiplied first.
static unsigned countExactTerms(Value value, const FixedData &fixed, unsigned depth) {
  Operation *op = isVarying(value, fixed) && depth < kMaxColumns && countReads(value) == 1
                      ? value.getDefiningOp()
                      : nullptr;
  if (!isa_and_present<AddOp, SubOp, NegOp>(op))
    return !op || !(isa<MulOp, DivOp>(op) || findProduct(value, fixed).first);
  unsigned count = 0;
  for (Value operand : op->getOperands())
    count += countExactTerms(operand, fixed, depth + 1);
  return count;
}

void Residual::addFactor(Factor factor, Term &term, const FixedData &fixed) {
  bool isColumn = getRank(factor.value) > 0 && fixed.contains(factor.value);
  (isColumn ? term.column : term.coefficient).push_back(factor);
  data = isColumn ? factor.value : data;
}

/// Gives `term` all but the first varying vector that multiplies, and returns that or null.
Value Residual::takeFactors(Operation *product, Term &term, const FixedData &fixed) {
  Value inner;
  for (OpOperand &operand : product->getOpOperands()) {
    bool divides = isa<DivOp>(product) && operand.getOperandNumber() == 1;
    if (!inner && !divides && isVarying(operand.get(), fixed))
      inner = operand.get();
    else
      addFactor({operand.get(), divides}, term, fixed);
  }
  return inner;
}

bool Residual::expand(Value value, Term term, const FixedData &fixed, unsigned depth) {
  bool isOwn =
      isVarying(value, fixed) && (value == vector || countReads(value) == 1) && depth < kMaxColumns;
  Operation *op = isOwn ? value.getDefiningOp() : nullptr;
  bool isScaled = !term.column.empty() || !term.coefficient.empty();
  if (isa_and_present<AddOp, SubOp>(op) && isScaled && countExactTerms(value, fixed, depth) > 1)
    op = nullptr;
  if (isa_and_present<AddOp, SubOp, NegOp>(op))
    return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
      Term own = term;
      own.isNegative ^= isa<NegOp>(op) || (isa<SubOp>(op) && operand.getOperandNumber() == 1);
      return expand(operand.get(), own, fixed, depth + 1);
    });
  if (isa_and_present<MulOp, DivOp>(op)) {
    if (Value inner = takeFactors(op, term, fixed))
      return expand(inner, term, fixed, depth + 1);
  } else if (auto [matrix, weights] = op ? findProduct(value, fixed) : std::pair<Value, Value>();
             matrix && getStaticSize(getShape(weights)) > 0) {
    data = term.matrix = matrix;
    term.weights = weights;
  } else {
    addFactor({value}, term, fixed);
  }
  columnCount += term.countColumns();
  terms.push_back(std::move(term));
  return columnCount <= kMaxColumns;
}

std::optional<Residual> Residual::read(Value vector, const FixedData &fixed) {
  Residual residual;
  residual.vector = vector;
  Value sum = vector;
  auto isVector = [&](Value factor) { return isVarying(factor, fixed); };
  for (Operation *op = sum.getDefiningOp();
       isa_and_present<MulOp, DivOp>(op) && (sum == vector || countReads(sum) == 1) &&
       llvm::any_of(op->getOperands().drop_back(isa<DivOp>(op)), isVector);
       op = sum.getDefiningOp())
    sum = residual.takeFactors(op, residual.outer, fixed);
  return residual.expand(sum, {}, fixed, 0) && residual.data ? std::optional(residual)
                                                             : std::nullopt;
}

SmallVector<Value> Residual::getVaryingFactors() const {
  SmallVector<Value> factors;
  for (const Term &term : llvm::concat<const Term>(terms, ArrayRef(outer)))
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
  for (const Term &term : terms) {
    int64_t count = term.countColumns();
    Value column = multiply(arrays, term.column, {});
    column = term.isNegative ? arrays.make<NegOp>(column) : column;
    Value block = repeatAsRows(arrays, column, count, length);
    blocks.push_back(term.matrix ? arrays.make<MulOp>(block, arrays.transpose(term.matrix))
                                 : block);
  }
  return arrays.join(blocks, 0);
}

Value Residual::buildScales(ArrayBuilder &arrays) const {
  return outer.column.empty() ? Value() : multiply(arrays, outer.column, {});
}

Value Residual::build(ArrayBuilder &arrays, Value high, Value low, const IRMapping &copies) const {
  Value length = arrays.dim(high, 1);
  bool isShared = getVaryingFactors().empty();
  // Each block has a column for each row of the data, or one for them all.
  Value width = isShared ? arrays.index(1) : length;
  SmallVector<Value> blocks;
  SmallVector<Value> plainTerms;
  int64_t first = 0;
  for (const Term &term : terms) {
    int64_t count = term.countColumns();
    Value coefficient = multiply(arrays, term.coefficient, copies);
    Value block = repeatAsRows(arrays, coefficient, count, width);
    Value column;
    if (term.matrix) {
      Value weights =
          getShape(term.weights)[1] == 1 ? term.weights : arrays.transpose(term.weights);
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
  Value sum = arrays.routine("combine_exactly", {high, low, factors})[0];
  // The derivative's terms do not cancel, so it is that of the plain sum.
  auto passOn = [](ValueRange arguments) { return SmallVector<Value>{arguments[1]}; };
  if (arrays.builder.getBlock()->getParentOp()->hasTrait<Request>())
    sum = buildCustomDerivative(arrays, sum, arrays.make<AddOp>(plainTerms), passOn, passOn)
              .getResult(0);
  return outer.coefficient.empty()
             ? sum
             : arrays.make<MulOp>(sum, multiply(arrays, outer.coefficient, copies));
}
