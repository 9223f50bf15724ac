// A Cholesky factorisation reads half of its matrix. A costly formula for that, such as the kernel
// of a Gaussian process, becomes a loop over bands of rows, each as far as the diagonal. A
// derivative then also takes one band at a time, which stays in cache.

#include "Analysis/Cost.h"
#include "Analysis/FixedData.h"
#include "Dialect/Utils/Views.h"
#include "Transforms/Structure/Structure.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/OwnFormula.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_TRIANGLESPASS
#include "tgraph/Transforms/Passes.h.inc"

static constexpr int64_t kBandRows = 8;
static constexpr int64_t kMinOrder = 96;
/// In nanoseconds for each element.
static constexpr double kMinFormulaCost = 1;

/// The slice is taken before a broadcast, so that its cotangent is no matrix.
static Value takeBand(ArrayBuilder &arrays, Value matrix, Subscripts band, ValueRange extents) {
  auto repeated = matrix.getDefiningOp<BroadcastOp>();
  if (!repeated || llvm::any_of(repeated.getAxes(), [&](int64_t axis) {
        return getShape(repeated.getInput())[axis] != 1;
      }))
    return arrays.specifyShape(arrays.subtensor(matrix, band), {0, 1}, extents, "ValueError");
  SmallVector<Value> own(extents);
  SmallVector<Value> stretched;
  for (int64_t axis : repeated.getAxes()) {
    band[axis] = {};
    stretched.push_back(std::exchange(own[axis], arrays.index(1)));
  }
  Value line =
      arrays.specifyShape(arrays.subtensor(repeated.getInput(), band), {0, 1}, own, "ValueError");
  return arrays.broadcast(line, repeated.getAxes(), stretched);
}

static Value computeInBands(ArrayBuilder &arrays, const OwnFormula &formula) {
  SmallVector<Value> extents = arrays.dims(formula.inputs[0]);
  Value zeros = arrays.alloc(arrays.number(0, formula.result), extents);
  for (Value input : formula.inputs)
    zeros = arrays.specifyShape(zeros, {0, 1}, arrays.dims(input), "ValueError");
  Value height = arrays.index(kBandRows);
  Value steps =
      arrays.make<FloorDivOp>(arrays.make<AddOp>(extents[0], arrays.index(kBandRows - 1)), height);
  ScanOp loop = arrays.scan({steps, {}, {{zeros}}});
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(loop.getBody());
    Value top = arrays.make<MulOp>(loop.getStepIndex(), height);
    Value bottom = arrays.make<MinimumOp>(arrays.make<AddOp>(top, height), extents[0]);
    Value width = arrays.make<MinimumOp>(bottom, extents[1]);
    Subscripts band = {Subscript::slice(top, bottom), Subscript::slice({}, width)};
    std::array sizes = {arrays.make<SubOp>(bottom, top), width};
    Value values = formula.copy(arrays.builder,
                                [&](Value input) { return takeBand(arrays, input, band, sizes); });
    // What lies above the diagonal must not reach a derivative.
    Value rows = arrays.expandDims(arrays.make<AddOp>(arrays.iota(sizes[0]), top), 1);
    Value isRead =
        arrays.make<LeOp>(arrays.broadcast(arrays.expandDims(arrays.iota(width), 0), 0, sizes[0]),
                          arrays.broadcast(rows, 1, width));
    values = arrays.make<SelectOp>(isRead, values, arrays.number(0, values));
    arrays.next(arrays.incSubtensor(Update::Add, loop.getCarryArgs()[0], band, values), {});
  }
  refineTypes(arrays.builder, loop);
  return loop.getFinalCarries()[0];
}

static bool halveFormula(CholeskyOp op, const FixedData &fixed) {
  OpOperand *use = &op.getMatrixMutable();
  while (use->get().hasOneUse() &&
         isa_and_present<SpecifyShapeOp, ShapeCastOp, CheckOp>(use->get().getDefiningOp()))
    use = &use->get().getDefiningOp()->getOpOperand(0);
  Value matrix = use->get();
  if (getRank(matrix) != 2 || fixed.contains(matrix) || countDerivatives(op) > 1 ||
      getStaticSize(getShape(matrix)).value_or(INT64_MAX) < kMinOrder * kMinOrder ||
      getStructure(matrix) != Structure::None)
    return false;
  // `precompute` takes those out of the call.
  OwnFormula formula(*use, [&](Operation *inner) {
    return fixed.contains(inner->getResult(0)) && estimateElementCost(inner) > kArithmeticCost;
  });
  if (formula.estimateCost() < kMinFormulaCost)
    return false;
  OpBuilder builder(use->getOwner());
  ArrayBuilder arrays(builder, matrix.getLoc());
  use->set(arrays.shapeCast(computeInBands(arrays, formula), matrix.getType()));
  return true;
}

namespace {
struct TrianglesPass : RulePass<impl::TrianglesPassBase<TrianglesPass>, addNoRules, CholeskyOp> {
  void transform() override {
    placeLazyOps(getOperation());
    FixedData fixed(getOperation());
    SmallVector<CholeskyOp> factors;
    getOperation().walk([&](CholeskyOp op) {
      if (FixedData::runsAlways(op->getBlock()))
        factors.push_back(op);
    });
    if (count("lower-half-only",
              llvm::count_if(factors, [&](CholeskyOp op) { return halveFormula(op, fixed); })))
      applyRules();
  }
};
} // namespace
} // namespace tgraph
