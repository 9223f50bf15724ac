#include "OpSupport.h"

using namespace tgraph;
using runtime::TileJoin;

static LogicalResult verifyYield(Operation *op) {
  Block &body = op->getRegion(0).front();
  auto yield = body.empty() ? YieldOp() : dyn_cast<YieldOp>(body.back());
  if (!yield || yield.getNumOperands() != op->getNumResults())
    return op->emitOpError() << "must yield one value for each of its " << op->getNumResults()
                             << " results";
  for (auto [position, actual, type] :
       llvm::enumerate(yield.getOperandTypes(), op->getResultTypes()))
    if (failed(expectLike(op, "yielded value #" + Twine(position), actual, type)))
      return failure();
  // The runtime runs the region apart from the host.
  WalkResult walk = op->walk([](ForeignOp) { return WalkResult::interrupt(); });
  return walk.wasInterrupted() ? op->emitOpError("may not hold a 'tgraph.foreign'") : success();
}

static LogicalResult verifyArguments(Operation *op, ValueRange inputs) {
  Block &body = op->getRegion(0).front();
  if (body.getNumArguments() != inputs.size())
    return op->emitOpError() << "has " << inputs.size() << " inputs, but its body takes "
                             << body.getNumArguments();
  for (auto [position, input, argument] : llvm::enumerate(inputs, body.getArguments()))
    if (failed(expectLike(op, "argument #" + Twine(position), argument.getType(), input.getType())))
      return failure();
  return success();
}

LogicalResult OnceOp::verify() {
  return success(succeeded(verifyArguments(*this, getInputs())) && succeeded(verifyYield(*this)));
}

std::optional<TileJoin> TilesOp::findJoin(Combiner combiner, Type element) {
  if (isBool(element) && (combiner == Combiner::And || combiner == Combiner::Or))
    return combiner == Combiner::And ? TileJoin::All : TileJoin::Any;
  if (element.isF64() && (combiner == Combiner::Maximum || combiner == Combiner::Minimum))
    return combiner == Combiner::Maximum ? TileJoin::MaxF64 : TileJoin::MinF64;
  if (combiner != Combiner::Add)
    return std::nullopt;
  if (isa<FloatType>(element))
    return element.isF64() ? TileJoin::AddF64 : TileJoin::AddF32;
  return element.isInteger(64) ? std::optional(TileJoin::AddI64) : std::nullopt;
}

std::optional<TileJoin> TilesOp::getJoin(unsigned result) {
  ArrayRef<ReductionAttr> reductions = getReductions().value_or(ArrayRef<ReductionAttr>());
  unsigned stacked = getNumResults() - reductions.size();
  if (result < stacked)
    return getRank(getResult(result)) > 0 ? std::optional(TileJoin::Stack) : std::nullopt;
  ReductionAttr reduction = reductions[result - stacked];
  return reduction.getAxes().empty()
             ? findJoin(reduction.getCombiner(), getElementType(getResult(result)))
             : std::nullopt;
}

LogicalResult TilesOp::verify() {
  if (getSplit().empty())
    return emitOpError("needs an operand to split");
  for (Type type : getSplit().getTypes())
    if (getRank(type) == 0 && !type.isSignlessInteger(64))
      return emitOpError() << "cannot split " << type;
  if (failed(verifyArguments(*this, getInputs())))
    return failure();
  if (getReductions() && getReductions()->size() > getNumResults())
    return emitOpError("has more reductions than results");
  for (unsigned result : llvm::seq(getNumResults()))
    if (!getJoin(result))
      return emitOpError() << "cannot join the tiles of result #" << result;
  return verifyYield(*this);
}
