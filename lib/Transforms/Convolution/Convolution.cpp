// The implementations of `tgraph.convolve`, one to a phase.

#include "Dialect/Utils/Extents.h"
#include "Transforms/Utils/Phase.h"
#include "Transforms/Utils/ScaleAndAdd.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVUNROLLEDPASS
#define GEN_PASS_DEF_CONVDIRECTPASS
#include "tgraph/Transforms/Passes.h.inc"

/// The sum of each tap of `kernel` times a shifted window of `signal`, which is at least as large.
static Value sumOverTaps(ArrayBuilder &arrays, ConvolveOp op, Value signal, Value kernel) {
  int64_t rowAxis = getRank(kernel) - 2;
  SmallVector<Value> extents = arrays.dims(op);
  SmallVector<Value> terms;
  for (int64_t tap : llvm::seq(getShape(kernel)[rowAxis] * getShape(kernel).back())) {
    std::array position = {tap / getShape(kernel).back(), tap % getShape(kernel).back()};
    Subscripts window(rowAxis + 2);
    Subscripts weight(rowAxis + 2);
    for (auto [axis, offset] : llvm::zip(llvm::seq(rowAxis, rowAxis + 2), position)) {
      weight[axis] = Subscript::at(arrays.index(offset));
      window[axis] = Subscript::slice(arrays.index(getShape(kernel)[axis] - 1 - offset),
                                      offset > 0 ? arrays.index(-offset) : Value());
    }
    Value factor = arrays.subtensor(kernel, weight);
    if (rowAxis > 0)
      factor = arrays.broadcast(arrays.expandDims(factor, {rowAxis, rowAxis + 1}),
                                {rowAxis, rowAxis + 1}, ValueRange(extents).take_back(2));
    terms.push_back(arrays.make<MulOp>(factor, arrays.subtensor(signal, window)));
  }
  return arrays.make<AddOp>(terms);
}

/// A valid convolution with a few taps becomes element ops, which fuse with whatever scales or adds
/// to them.
static Value unrollConvolution(ConvolveOp op, ArrayBuilder &arrays) {
  constexpr int64_t kMaxTaps = 16;
  if (matchInteger(op.getFull()) != 0)
    return {};
  for (unsigned side : {1, 0}) {
    Value signal = op.getOperand(1 - side);
    ArrayRef<int64_t> taps = getShape(op.getOperand(side)).take_back(2);
    ArrayRef<int64_t> room = getShape(signal).take_back(2);
    int64_t count = getStaticSize(taps).value_or(0);
    if (count > 0 && count <= kMaxTaps && room[0] >= taps[0] && room[1] >= taps[1])
      return keepChecks(arrays, op, sumOverTaps(arrays, op, signal, op.getOperand(side)));
  }
  return {};
}

static Value convolutionAsRoutine(ConvolveOp op, ArrayBuilder &arrays) {
  Type type = getElementType(op.getType());
  Type wide = isFloat(op) ? type : arrays.builder.getI64Type();
  return arrays.cast(callProduct(arrays, "convolve", op, arrays.cast(op.getLhs(), wide),
                                 arrays.cast(op.getRhs(), wide)),
                     type);
}

static void addUnrolledRules(Rules &rules) {
  addCanonicalRules(rules);
  rules.add("unroll-convolution", unrollConvolution,
            "a valid convolution with at most 16 static taps");
}

static void addDirectRules(Rules &rules) {
  addUselessRules(rules);
  rules.add("convolution-as-routine", convolutionAsRoutine);
  addScaleAndAddRules(rules);
}

void populateConvUnrolledPatterns(RewritePatternSet &patterns) {
  populate(patterns, addUnrolledRules);
}

void populateConvDirectPatterns(RewritePatternSet &patterns) { populate(patterns, addDirectRules); }

namespace {
struct ConvUnrolledPass
    : RulePass<impl::ConvUnrolledPassBase<ConvUnrolledPass>, addUnrolledRules, ConvolveOp> {};
struct ConvDirectPass
    : RulePass<impl::ConvDirectPassBase<ConvDirectPass>, addDirectRules, ConvolveOp> {};
} // namespace
} // namespace tgraph
