#include "Matrices.h"

namespace tgraph {

Value getTransposed(Value value) {
  auto shuffle = value.getDefiningOp<DimShuffleOp>();
  if (!shuffle || getRank(value) < 2)
    return {};
  auto order = llvm::to_vector(shuffle.getOrder());
  std::swap(order.end()[-2], order.back());
  return llvm::equal(order, llvm::seq<int64_t>(getRank(shuffle.getInput()))) ? shuffle.getInput()
                                                                             : Value();
}

Value makeLowerMask(ArrayBuilder &arrays, Value like, int64_t offset) {
  SmallVector<Value> extents = arrays.dims(like);
  auto positionsAlong = [&](int64_t axis, int64_t shift) {
    auto others = llvm::to_vector(llvm::seq(std::ssize(extents)));
    llvm::erase(others, axis);
    Value line = arrays.make<AddOp>(arrays.iota(extents[axis]), arrays.index(shift));
    return arrays.broadcast(arrays.expandDims(line, others), others,
                            llvm::map_to_vector(others, [&](int64_t k) { return extents[k]; }));
  };
  Value columns = positionsAlong(std::ssize(extents) - 1, 0);
  return arrays.make<LeOp>(columns, positionsAlong(std::ssize(extents) - 2, offset));
}

Value keepUpperTriangle(ArrayBuilder &arrays, Value matrices) {
  Value isBelow = makeLowerMask(arrays, matrices, -1);
  return arrays.make<SelectOp>(isBelow, arrays.number(0, matrices), matrices);
}

SmallVector<Operation *> findDerivativesAround(Operation *op) {
  SmallVector<Operation *> requests;
  while (!op->hasAttr(kOutermostAttr) && (op = op->getParentOp()))
    if (isa<JvpOp, VjpOp, JacobianOp>(op))
      requests.push_back(op);
  return requests;
}

Value splitDeterminant(DetOp op, ArrayBuilder &arrays) {
  auto parts = arrays.apply<SLogDetOp>(op.getMatrix());
  return arrays.make<MulOp>(parts.getSign(), arrays.make<ExpOp>(parts.getLog()));
}

} // namespace tgraph
