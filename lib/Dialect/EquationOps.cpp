#include "OpSupport.h"

using namespace tgraph;

static LogicalResult expectReals(Operation *op, const Twine &role, Type type, unsigned rank) {
  return expectArray(op, role, type, rank, Float64Type::get(op->getContext()));
}

/// Checks that the body maps arrays of these ranks to one of `resultRank`.
template <typename Op>
static LogicalResult verifySteps(Op op, ArrayRef<unsigned> ranks, unsigned resultRank) {
  if (op.getMaxStepsAttr().getInt() < 1)
    return op.emitOpError("needs at least one step");
  Block &body = *op.getBody();
  if (body.empty() || !isa<YieldOp>(body.back()) || body.back().getNumOperands() != 1)
    return op.emitOpError("must end its region with a 'tgraph.yield' of one value");
  if (body.getNumArguments() != ranks.size())
    return op.emitOpError() << "needs " << ranks.size() << " region arguments, but has "
                            << body.getNumArguments();
  for (auto [position, type, rank] : llvm::enumerate(body.getArgumentTypes(), ranks))
    if (failed(expectReals(op, "region argument #" + Twine(position), type, rank)))
      return failure();
  return expectReals(op, "the yielded value", body.back().getOperand(0).getType(), resultRank);
}

/// The same, and the tolerances.
template <typename Op>
static LogicalResult verifySolver(Op op, ArrayRef<unsigned> ranks, unsigned resultRank) {
  double rtol = op.getRtol().convertToDouble();
  double atol = op.getAtol().convertToDouble();
  if (!std::isfinite(rtol + atol) || rtol < 0 || atol < 0 || rtol + atol == 0)
    return op.emitOpError("needs finite tolerances that are not negative, and not both 0");
  return verifySteps(op, ranks, resultRank);
}

template <typename Op>
static LogicalResult verifyResolution(Op op) {
  std::optional<APFloat> resolution = op.getResolution();
  if (!resolution || resolution->convertToDouble() > 0)
    return success();
  return op.emitOpError("needs a positive resolution");
}

LogicalResult OdeOp::verify() {
  unsigned rank = getRank(getStart());
  OperandRange jumps = getJumps();
  if (!jumps.empty() && jumps.size() != 2)
    return emitOpError("needs the times of its jumps, and their amounts");
  return success(
      succeeded(expectReals(*this, "the start", getStart().getType(), rank)) &&
      succeeded(expectReals(*this, "the origin", getOrigin().getType(), 0)) &&
      succeeded(expectReals(*this, "the times", getTimes().getType(), 1)) &&
      (jumps.empty() ||
       (succeeded(expectReals(*this, "the times of the jumps", jumps[0].getType(), 1)) &&
        succeeded(expectReals(*this, "the amounts of the jumps", jumps[1].getType(), rank + 1)))) &&
      succeeded(expectReals(*this, "the path", getPath().getType(), rank + 1)) &&
      succeeded(verifySolver(*this, {0, rank}, rank)) && succeeded(verifyResolution(*this)));
}

void OdeOp::inferShapes(ShapeContext &shapes) {
  Shape path = shapes.shapeOf(getStart());
  if (!getJumps().empty()) {
    shapes.unify(shapes.extent(getJumps()[0], 0), getJumps()[1], 0);
    shapes.unify(path, getJumps()[1], 1);
  }
  path.insert(path.begin(), shapes.extent(getTimes(), 0));
  shapes.results = {path, {}};
}

LogicalResult IntegrateOp::verify() {
  unsigned rank = getRank(getArea());
  return success(succeeded(expectReals(*this, "the lower limit", getLower().getType(), 0)) &&
                 succeeded(expectReals(*this, "the upper limit", getUpper().getType(), 0)) &&
                 succeeded(expectReals(*this, "the area", getArea().getType(), rank)) &&
                 succeeded(verifySolver(*this, 0, rank)) && succeeded(verifyResolution(*this)));
}

void IntegrateOp::inferShapes(ShapeContext &shapes) {
  Shape area;
  for (int64_t extent : getShape(getBody()->back().getOperand(0)))
    area.push_back(extent == kDynamic ? Index() : extent);
  shapes.results = {area, {}};
}

template <typename Op>
static LogicalResult verifySearch(Op op, unsigned resultRank) {
  size_t count = op.getStarts().size();
  bool isDownhill = op.getMethod() == SearchMethod::Downhill;
  bool isOnLine = isDownhill || op.getMethod() == SearchMethod::Between;
  if (count != 1U + isOnLine && !(isDownhill && count == 3))
    return op.emitOpError() << "cannot search by '" << stringifyEnum(op.getMethod()) << "' from "
                            << count << " points";
  unsigned rank = isOnLine ? 0 : getRank(op.getSolution());
  for (auto [position, type] : llvm::enumerate(op.getStarts().getTypes()))
    if (failed(expectReals(op, "start #" + Twine(position), type, rank)))
      return failure();
  return success(succeeded(expectReals(op, "the solution", op.getSolution().getType(), rank)) &&
                 succeeded(verifySolver(op, rank, resultRank)));
}

LogicalResult RootOp::verify() {
  if (getMethod() != SearchMethod::Newton && getMethod() != SearchMethod::Between)
    return emitOpError("searches by 'newton' or 'between'");
  return verifySearch(*this, getRank(getSolution()));
}

void RootOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getStarts()[0]), {}};
}

LogicalResult MinimizeOp::verify() { return verifySearch(*this, 0); }

void MinimizeOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getStarts()[0]), {}};
}

LogicalResult LaplaceOp::verify() {
  return success(succeeded(expectReals(*this, "the start", getStart().getType(), 1)) &&
                 succeeded(expectReals(*this, "the mode", getMode().getType(), 1)) &&
                 succeeded(verifySteps(*this, 1, 0)));
}

void LaplaceOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getStart()), {}, {}};
}

LogicalResult RecoverOp::verify() {
  return expectLike(*this, "the result", getResult().getType(), getInput().getType());
}

void RecoverOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getInput()), {}};
}
