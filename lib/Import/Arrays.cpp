// Array functions that are written in terms of other ops.

#include "tgraph/Import/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace tgraph;

Value GraphBuilder::matmul(Operand lhs, Operand rhs, Type type) {
  SmallVector<Value> factors = broadcastTogether({lhs, rhs}, getRank(lhs.value) - 2);
  return dot(cast(factors[0], type), cast(factors[1], type));
}

Value GraphBuilder::reduceAs(Combiner combiner, Value input, ArrayRef<int64_t> axes,
                             Type accumulator, Type type, bool mayBeEmpty) {
  Value result = cast(reduce(combiner, cast(input, accumulator), axes), type);
  for (int64_t axis : mayBeEmpty ? ArrayRef<int64_t>() : axes)
    result = check(result, make<LtOp>(index(0), dim(input, axis)), "ValueError",
                   ("zero-size array to reduction operation " + stringifyCombiner(combiner) +
                    " which has no identity")
                       .str());
  return result;
}

Value GraphBuilder::cumulate(Combiner combiner, Value input, unsigned axis) {
  SmallVector<int64_t> order = getFrontOrder(axis, getRank(input));
  Value rows = dimshuffle(input, order);
  Type type = getElementType(input);
  SmallVector<Value> extents = dims(rows);
  Value start =
      alloc(constant(type, getIdentity(combiner, type)), ValueRange(extents).drop_front());
  // An empty prefix gives the result its shape when there are no rows.
  Value noRows = subtensor(rows, Subscript::slice({}, index(0)));

  ScanOp loop = scan({extents[0], {rows}, {{start}}, {{start.getType(), noRows}}});
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(loop.getBody());
    Value total =
        element(getCombinerOpName(combiner), {loop.getCarryArgs()[0], loop.getSequenceArgs()[0]});
    next(total, total);
  }
  refineTypes(builder, loop);
  return dimshuffle(loop.getOutputs()[0], invertPermutationVector(order));
}

SmallVector<Value> GraphBuilder::split(Value input, ValueRange lengths, unsigned axis) {
  SmallVector<Value> ends = {index(0)};
  Value shortest = ends[0];
  for (Value length : lengths) {
    ends.push_back(make<AddOp>(ends.back(), length));
    shortest = make<MinimumOp>(shortest, length);
  }
  Value extent = dim(input, axis);
  input = check(input, make<EqOp>(ends.back(), extent), "ValueError",
                "Split sizes sum to {0}; expected {1}", {ends.back(), extent});
  input =
      check(input, make<EqOp>(shortest, ends[0]), "ValueError", "Split sizes cannot be negative");

  Subscripts subscripts(axis + 1);
  return llvm::map_to_vector(llvm::seq(lengths.size()), [&](size_t part) {
    subscripts[axis] = Subscript::slice(ends[part], ends[part + 1]);
    return subtensor(input, subscripts);
  });
}

Value GraphBuilder::arange(Value start, Value stop, Value step, Type type) {
  bool isReal = isFloat(start) || isFloat(stop) || isFloat(step);
  Type working = isReal ? Type(builder.getF64Type()) : builder.getI64Type();
  start = cast(start, working);
  stop = cast(stop, working);
  step = cast(step, working);
  step = check(step, make<NeOp>(step, number(0, step)), "ZeroDivisionError", "arange step is zero");
  Value count = isReal ? make<CeilOp>(make<DivOp>(make<SubOp>(stop, start), step))
                       : make<NegOp>(make<FloorDivOp>(make<SubOp>(start, stop), step));
  if (isReal)
    count = check(count, make<LtOp>(count, number(0x1p62, count)), "ValueError",
                  "arange: cannot compute length");
  Value positions = iota(toIndex(make<MaximumOp>(count, number(0, count))));

  // NumPy steps by the difference between the first two elements as they are stored.
  Value first = cast(start, type);
  Value stride = make<SubOp>(cast(make<AddOp>(start, step), type), first);
  return make<AddOp>(first, make<MulOp>(cast(positions, type), stride));
}

Value GraphBuilder::convolve(Operand lhs, Operand rhs, Value full, Type type) {
  SmallVector<Value> x = broadcastTogether({lhs, rhs}, getRank(lhs.value) - 2);
  return create<ConvolveOp>(getDynamicArrayType(getRank(x[0]), type), cast(x[0], type),
                            cast(x[1], type), toBool(full));
}
