#include "tgraph/Dialect/ArrayBuilder.h"

using namespace tgraph;

/// A type for `refineTypes` to fill in.
static Type withRank(size_t rank, Value like) {
  return getDynamicArrayType(rank, getElementType(like));
}

static Type withoutExtents(Value value) { return withRank(getRank(value), value); }

Value ArrayBuilder::constant(TypedAttr value) {
  return ConstantOp::create(builder, location, value.getType(), value);
}

Value ArrayBuilder::constant(Type element, Number value) {
  return constant(makeConstantAttr(element, value));
}

Value ArrayBuilder::number(double value, Value like) {
  Type element = getElementType(like);
  return constant(element, makeNumber(element, value));
}

Value ArrayBuilder::index(int64_t value) { return constant(builder.getI64IntegerAttr(value)); }

Value ArrayBuilder::truth(bool value) { return constant(builder.getI1Type(), {value}); }

Value ArrayBuilder::element(StringRef opName, ValueRange operands, Type resultElement) {
  OperationState state(location, opName);
  if (state.name.hasTrait<Predicate>())
    resultElement = builder.getI1Type();
  else if (!resultElement)
    resultElement = getElementType(operands.back());
  unsigned rank = 0;
  for (Value operand : operands)
    rank = std::max(rank, getRank(operand));
  state.addOperands(operands);
  state.addTypes(getDynamicArrayType(rank, resultElement));
  Operation *op = builder.create(state);
  refineTypes(builder, op);

  // An op that folds is left for whoever removes dead code: a listener has already seen it.
  SmallVector<OpFoldResult, 1> folded;
  if (failed(op->fold(folded)) || folded.empty())
    return op->getResult(0);
  if (auto value = dyn_cast<Value>(folded[0]))
    return value;
  return constant(llvm::cast<TypedAttr>(llvm::cast<Attribute>(folded[0])));
}

Value ArrayBuilder::cast(Value input, Type type) {
  return getElementType(input) == type ? input : element(CastOp::getOperationName(), input, type);
}

Value ArrayBuilder::dim(Value tensor, unsigned axis) {
  int64_t extent = getShape(tensor)[axis];
  return extent != kDynamic ? index(extent)
                            : DimOp::create(builder, location, builder.getI64Type(), tensor, axis);
}

SmallVector<Value> ArrayBuilder::dims(Value array) {
  return llvm::map_to_vector(llvm::seq(getRank(array)),
                             [&](unsigned axis) { return dim(array, axis); });
}

Value ArrayBuilder::alloc(Value fill, ValueRange extents) {
  return extents.empty() ? fill : create<AllocOp>(withRank(extents.size(), fill), fill, extents);
}

Value ArrayBuilder::fillLike(Value value, Value like) {
  return getRank(value) > 0 ? value : alloc(value, dims(like));
}

Value ArrayBuilder::iota(Value length) { return create<IotaOp>(withRank(1, length), length); }

Value ArrayBuilder::makeVector(Type element, ValueRange elements) {
  return create<MakeVectorOp>(getDynamicArrayType(1, element), elements);
}

Value ArrayBuilder::dimshuffle(Value input, ArrayRef<int64_t> order) {
  if (llvm::equal(order, llvm::seq<int64_t>(getRank(input))))
    return input;
  return create<DimShuffleOp>(withRank(order.size(), input), input, order);
}

Value ArrayBuilder::expandDims(Value input, ArrayRef<int64_t> axes) {
  SmallVector<int64_t> order;
  int64_t kept = 0;
  for (size_t axis : llvm::seq(getRank(input) + axes.size()))
    order.push_back(llvm::is_contained(axes, axis) ? DimShuffleOp::kNewAxis : kept++);
  return dimshuffle(input, order);
}

Value ArrayBuilder::broadcast(Value input, ArrayRef<int64_t> axes, ValueRange extents) {
  return axes.empty() ? input : create<BroadcastOp>(withoutExtents(input), input, axes, extents);
}

Value ArrayBuilder::reshape(Value input, ValueRange extents) {
  return create<ReshapeOp>(withRank(extents.size(), input), input, extents);
}

Value ArrayBuilder::join(ValueRange inputs, unsigned axis) {
  return inputs.size() == 1 ? inputs[0] : create<JoinOp>(withoutExtents(inputs[0]), inputs, axis);
}

Value ArrayBuilder::specifyShape(Value input, ArrayRef<int64_t> axes, ValueRange extents,
                                 StringRef exception) {
  if (axes.empty())
    return input;
  return create<SpecifyShapeOp>(withoutExtents(input), input, axes, extents, exception);
}

Value ArrayBuilder::shapeCast(Value input, Type type) {
  return input.getType() == type ? input : create<ShapeCastOp>(type, input);
}

Value ArrayBuilder::reduce(Combiner combiner, Value input, ArrayRef<int64_t> axes) {
  if (axes.empty())
    return input;
  return create<ReduceOp>(withRank(getRank(input) - axes.size(), input), input,
                          builder.getAttr<ReductionAttr>(combiner, axes));
}

Value ArrayBuilder::cumulate(Combiner combiner, Value input, unsigned axis) {
  return create<CumulateOp>(input.getType(), input, combiner, axis);
}

Value ArrayBuilder::dot(Value lhs, Value rhs) { return dot(lhs, rhs, /*isAbsorbing=*/false); }

Value ArrayBuilder::dot(Value lhs, Value rhs, bool isAbsorbing) {
  return create<DotOp>(withoutExtents(lhs), lhs, rhs, isAbsorbing);
}

Value ArrayBuilder::multiply(Value lhs, Value rhs, bool isAbsorbing) {
  return isAbsorbing ? make<AbsorbingMulOp>(lhs, rhs) : make<MulOp>(lhs, rhs);
}

SmallVector<int64_t> tgraph::getFrontOrder(ArrayRef<int64_t> moved, unsigned rank) {
  SmallVector<int64_t> order(moved);
  llvm::copy_if(llvm::seq<int64_t>(rank), std::back_inserter(order),
                [&](int64_t axis) { return !llvm::is_contained(moved, axis); });
  return order;
}

Value ArrayBuilder::eye(Value rows, Value columns, Value offset, Type type) {
  Value down = broadcast(expandDims(make<AddOp>(iota(rows), offset), 1), 1, columns);
  Value across = broadcast(expandDims(iota(columns), 0), 0, rows);
  return cast(make<EqOp>(down, across), type);
}

Value ArrayBuilder::diagonal(Value input, int64_t offset, unsigned first, unsigned second) {
  Value planes = dimshuffle(input, getFrontOrder({first, second}, getRank(input)));
  planes = subtensor(planes, {Subscript::slice(index(std::max<int64_t>(-offset, 0)), {}),
                              Subscript::slice(index(std::max<int64_t>(offset, 0)), {})});
  Value positions = iota(make<MinimumOp>(dim(planes, 0), dim(planes, 1)));
  Value entries = gather(planes, {positions, positions});
  unsigned rank = getRank(entries);
  return dimshuffle(entries, getFrontOrder(llvm::to_vector(llvm::seq<int64_t>(1, rank)), rank));
}

Value ArrayBuilder::transpose(Value input) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(getRank(input)));
  std::swap(order.end()[-2], order.back());
  return dimshuffle(input, order);
}

ResultRange ArrayBuilder::routine(StringRef name, ValueRange operands) {
  SmallVector<Type> types = RoutineOp::findSignature(name)->getResultTypes(operands);
  return create<RoutineOp>(types, operands, name).getResults();
}

Value ArrayBuilder::subtensor(Value input, ArrayRef<Subscript> subscripts) {
  SmallVector<int8_t> layout;
  SmallVector<Value> bounds;
  encodeSubscripts(subscripts, layout, bounds);
  if (layout.empty())
    return input;
  Type type = withRank(getRank(input) - llvm::count(layout, kIndexPart), input);
  return create<SubtensorOp>(type, input, bounds, layout);
}

Value ArrayBuilder::row(Value input, int64_t position) {
  return subtensor(input, Subscript::at(index(position)));
}

Value ArrayBuilder::incSubtensor(Update update, Value input, ArrayRef<Subscript> subscripts,
                                 Value value) {
  if (getRank(input) == 0)
    return update == Update::Set ? value : make<AddOp>(input, value);
  SmallVector<int8_t> layout;
  SmallVector<Value> bounds;
  encodeSubscripts(subscripts, layout, bounds);
  return create<IncSubtensorOp>(withoutExtents(input), input, value, bounds, layout, update);
}

Value ArrayBuilder::gather(Value input, ValueRange indices) {
  size_t rank = getRank(indices[0]) + getRank(input) - indices.size();
  return create<GatherOp>(withRank(rank, input), input, indices);
}

Value ArrayBuilder::scatter(Update update, Value input, ValueRange indices, Value value) {
  return create<ScatterOp>(withoutExtents(input), input, value, indices, update);
}

Value ArrayBuilder::check(Value input, Value condition, StringRef exception, StringRef message,
                          ValueRange details) {
  if (matchInteger(condition) == 1)
    return input;
  return create<CheckOp>(input.getType(), input, condition, details, exception, message);
}

ScanOp ArrayBuilder::scan(const ScanOperands &operands) {
  SmallVector<Type> types;
  SmallVector<Value> inits;
  SmallVector<bool> resizable;
  for (auto [init, resizableType] : operands.carries) {
    types.push_back(resizableType ? resizableType : init.getType());
    inits.push_back(init);
    resizable.push_back(static_cast<bool>(resizableType));
  }
  SmallVector<Value> prefixes;
  SmallVector<bool> prefixed;
  SmallVector<int64_t> windows;
  for (auto [rowType, prefix, window] : operands.outputs) {
    windows.push_back(window);
    types.push_back(getDynamicArrayType(getRank(rowType) + 1, getElementType(rowType)));
    prefixed.push_back(static_cast<bool>(prefix));
    if (prefix)
      prefixes.push_back(prefix);
  }
  auto scan = ScanOp::create(builder, location, types, operands.steps, operands.sequences, inits,
                             prefixes, resizable, prefixed, windows);

  Block &body = scan.getRegion().emplaceBlock();
  body.addArgument(builder.getI64Type(), location);
  for (Value sequence : operands.sequences)
    body.addArgument(getRowType(sequence.getType()), location);
  for (Value carry : scan.getFinalCarries())
    body.addArgument(carry.getType(), location);
  return scan;
}

NextOp ArrayBuilder::next(ValueRange carries, ValueRange rows, Value until) {
  return create<NextOp>(carries, rows, until);
}

ResultRange ArrayBuilder::ifElse(Value condition, BranchBuilder buildThen,
                                 BranchBuilder buildElse) {
  // The result types come from the branches, so the regions are built first.
  auto placeholder = IfElseOp::create(builder, location, TypeRange(), condition);
  for (auto [region, build] :
       llvm::zip(placeholder->getRegions(), std::array{buildThen, buildElse})) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&region.emplaceBlock());
    YieldOp::create(builder, location, build());
  }
  auto types = llvm::map_to_vector(placeholder.getYield(0).getValues(), withoutExtents);
  auto op = IfElseOp::create(builder, location, types, condition);
  op.getThenRegion().takeBody(placeholder.getThenRegion());
  op.getElseRegion().takeBody(placeholder.getElseRegion());
  IRRewriter(builder).eraseOp(placeholder);
  refineTypes(builder, op);
  return op.getResults();
}

std::string tgraph::escapeMessage(StringRef text) {
  std::string message;
  for (char character : text)
    message.append(character == '{' ? 2 : 1, character);
  return message;
}
