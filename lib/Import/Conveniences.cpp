#include "Conveniences.h"

#include "Dialect/Utils/Matrices.h"

namespace tgraph::numpy {

SmallVector<int64_t> getAxes(Value array) {
  return llvm::to_vector(llvm::seq<int64_t>(getRank(array)));
}

Type getFloatType(ValueRange arrays) {
  Builder types(arrays[0].getContext());
  bool isSingle = llvm::all_of(arrays, [](Value array) { return getElementType(array).isF32(); });
  return isSingle ? Type(types.getF32Type()) : types.getF64Type();
}

Type getWorkingType(const CoreSignature &signature, ValueRange operands) {
  Builder types(operands[0].getContext());
  SmallVector<Value> data;
  for (auto [operand, argument] : llvm::zip(operands, signature.operands))
    if (argument.kind == CoreSignature::Kind::Data)
      data.push_back(operand);
  if (data.empty())
    return types.getI64Type();
  if (signature.domain == CoreSignature::Domain::Floats)
    return getFloatType(data);
  Type common = getElementType(data[0]);
  for (Value operand : data)
    common = promoteTypes(common, getElementType(operand));
  return signature.allows(common) ? common : types.getI64Type();
}

Value asFloat(GraphBuilder &graph, Value array) { return graph.cast(array, getFloatType(array)); }

Value all(GraphBuilder &graph, Value conditions) {
  return graph.reduce(Combiner::And, conditions, getAxes(conditions));
}

Value any(GraphBuilder &graph, Value conditions) {
  return graph.reduce(Combiner::Or, conditions, getAxes(conditions));
}

Value isZero(GraphBuilder &graph, Value array) {
  return graph.make<EqOp>(array, graph.number(0, array));
}

Value require(GraphBuilder &graph, Value value, Value conditions, StringRef exception,
              StringRef message) {
  return graph.check(value, all(graph, conditions), exception, message);
}

Value multiplyExtents(GraphBuilder &graph, ValueRange extents) {
  return extents.empty() ? graph.index(1) : graph.make<MulOp>(extents);
}

Value ravel(GraphBuilder &graph, Value array) {
  if (getRank(array) <= 1)
    return getRank(array) == 1 ? array : graph.expandDims(array, 0);
  return graph.reshape(array, multiplyExtents(graph, graph.dims(array)));
}

Value moveAxis(GraphBuilder &graph, Value array, int64_t from, int64_t to) {
  SmallVector<int64_t> order = getAxes(array);
  llvm::erase(order, from);
  order.insert(order.begin() + to, from);
  return graph.dimshuffle(array, order);
}

Value repeatAlong(GraphBuilder &graph, Value array, Value like, int64_t axis) {
  return graph.broadcast(graph.expandDims(array, axis), axis, graph.dim(like, axis));
}

Value mirrorLower(GraphBuilder &graph, Value matrix) {
  return graph.make<SelectOp>(makeLowerMask(graph, matrix), matrix, graph.transpose(matrix));
}

} // namespace tgraph::numpy
