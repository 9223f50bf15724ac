#include "ScaleAndAdd.h"

#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"

namespace tgraph {

Value callProduct(ArrayBuilder &arrays, StringRef routine, Operation *op, Value lhs, Value rhs) {
  Value one = arrays.number(1, lhs);
  return arrays.routine(
      routine, {one, one, replaceWithFill(arrays, op, arrays.number(0, lhs)), lhs, rhs})[0];
}

namespace {
/// A product that nothing has been added to and that has one reader, perhaps through a dimshuffle.
struct LoneProduct {
  static std::optional<LoneProduct> of(Value value, Operation *reader) {
    auto shuffle = value.getDefiningOp<DimShuffleOp>();
    auto call = (shuffle ? shuffle.getInput() : value).getDefiningOp<RoutineOp>();
    if (!call || (!call.is(RoutineKind::Gemm) && !call.is(RoutineKind::Convolve)) ||
        !isFloat(value) || !value.hasOneUse() || !call->hasOneUse() ||
        call->getBlock() != reader->getBlock())
      return std::nullopt;
    auto zeros = call.getOperand(2).getDefiningOp<AllocOp>();
    if (!zeros || matchScalar(call.getOperand(1)) != 1 || getRank(call.getOperand(0)) > 0)
      return std::nullopt;
    // The fill may carry the checks of the op that the call replaced.
    Value fill = zeros.getFill();
    while (auto check = fill.getDefiningOp<CheckOp>())
      fill = check.getInput();
    return matchScalar(fill) == 0 ? std::optional(LoneProduct{call, shuffle, zeros}) : std::nullopt;
  }

  /// `scale * product + beta * term`, where `term` may be null.
  Value rebuild(ArrayBuilder &arrays, Value scale, Value beta, Value term) {
    SmallVector<Value> operands = call.getInputs();
    operands[0] = arrays.make<MulOp>(operands[0], scale);
    if (term) {
      auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(zeros.getType())));
      operands[1] = arrays.make<AddOp>(beta, zeros.getFill());
      operands[2] =
          arrays.specifyShape(unshuffle(arrays, term), axes, zeros.getExtents(), "ValueError");
    }
    Value result = arrays.routine(call.getCallee(), operands)[0];
    return shuffle ? arrays.dimshuffle(result, shuffle.getOrder()) : result;
  }

  /// A product with a vector saves little by a term, which would keep it from sharing a pass over
  /// its rows with the ops around it.
  bool isBetterAlone(Operation *sum) {
    bool hasVector =
        getShape(call.getOperand(4)).back() == 1 || getShape(call.getOperand(3)).end()[-2] == 1;
    return call.is(RoutineKind::Gemm) && hasVector &&
           (sumsOverRows() || llvm::any_of(sum->getUsers(), llvm::IsaPred<ElementOp, ReduceOp>));
  }

  /// Whether it is `x.T @ v` or `v @ x`.
  bool sumsOverRows() {
    Value lhs = call.getOperand(3);
    auto transpose = lhs.getDefiningOp<DimShuffleOp>();
    return getRank(lhs) == 2 &&
           (getShape(lhs)[0] == 1 || (getShape(call.getOperand(4))[1] == 1 && transpose &&
                                      transpose.getOrder().equals({1, 0})));
  }

  Value unshuffle(ArrayBuilder &arrays, Value term) {
    if (!shuffle)
      return term;
    SmallVector<int64_t> order(getRank(shuffle.getInput()), DimShuffleOp::kNewAxis);
    for (auto [position, axis] : llvm::enumerate(shuffle.getOrder()))
      if (axis != DimShuffleOp::kNewAxis)
        order[axis] = static_cast<int64_t>(position);
    return arrays.dimshuffle(term, order);
  }

  RoutineOp call;
  DimShuffleOp shuffle;
  AllocOp zeros;
};
} // namespace

/// The scalar and the tensor that `op` multiplies, or nulls.
static std::pair<Value, Value> matchScaling(Operation *op, ArrayBuilder &arrays) {
  if (isa_and_present<NegOp>(op))
    return {arrays.number(-1, op->getResult(0)), op->getOperand(0)};
  if (!isa_and_present<MulOp>(op))
    return {};
  SmallVector<Value> scalars;
  SmallVector<Value> tensors;
  for (Value factor : op->getOperands())
    (getRank(factor) > 0 ? tensors : scalars).push_back(factor);
  if (tensors.size() != 1 || scalars.empty())
    return {};
  return {arrays.make<MulOp>(scalars), tensors[0]};
}

static Value mergeAlpha(Operation *op, ArrayBuilder &arrays) {
  auto [scale, tensor] = matchScaling(op, arrays);
  std::optional<LoneProduct> product = tensor ? LoneProduct::of(tensor, op) : std::nullopt;
  return product ? product->rebuild(arrays, scale, {}, {}) : Value();
}

static Value mergeBeta(Operation *op, ArrayBuilder &arrays) {
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    std::optional<LoneProduct> product = LoneProduct::of(operand, op);
    if (product && product->isBetterAlone(op))
      continue;
    SmallVector<Value> others =
        product ? SmallVector<Value>(op->getOperands()) : SmallVector<Value>();
    llvm::erase(others, operand);
    if (llvm::none_of(others, [](Value other) { return getRank(other) > 0; }))
      continue;
    Value term = arrays.make<AddOp>(others);
    auto [beta, tensor] = matchScaling(term.getDefiningOp(), arrays);
    beta = tensor ? beta : arrays.number(1, term);
    bool subtracts = isa<SubOp>(op);
    return product->rebuild(arrays, arrays.number(subtracts && position == 1 ? -1 : 1, term),
                            subtracts && position == 0 ? arrays.make<NegOp>(beta) : beta,
                            tensor ? tensor : term);
  }
  return {};
}

void addScaleAndAddRules(Rules &rules) {
  rules.addForEach<MulOp, NegOp>("merge-alpha", mergeAlpha,
                                 "a scalar times a product that nothing else reads");
  rules.addForEach<AddOp, SubOp>("merge-beta", mergeBeta,
                                 "a tensor plus a product that nothing else reads");
}

} // namespace tgraph
