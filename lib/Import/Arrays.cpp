// Array functions that are written in terms of other ops.

#include "Dialect/Utils/Views.h"
#include "tgraph/Import/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace tgraph;

static bool isAllZeros(Value array) {
  while (isFreeView(array.getDefiningOp()) || array.getDefiningOp<CastOp>())
    array = array.getDefiningOp()->getOperand(0);
  return matchScalar(array) == 0;
}

Value GraphBuilder::matmul(Operand lhs, Operand rhs, Type type) {
  unsigned batchRank = getRank(lhs.value) - 2;
  SmallVector<Value> factors = broadcastTogether({lhs, rhs}, batchRank);
  Value product = dot(cast(factors[0], type), cast(factors[1], type));
  if (llvm::none_of(factors, isAllZeros))
    return product;

  // Zeros stand for the gradient of an output that nothing reads. They must stay known as zeros,
  // to cancel factors that may be infinite.
  SmallVector<Value> extents = dims(product);
  for (unsigned axis : llvm::seq(batchRank + 1)) {
    Value left = dim(factors[0], axis + (axis == batchRank));
    Value right = dim(factors[1], axis);
    extents[0] =
        check(extents[0], make<EqOp>(left, right), "ValueError",
              "shape mismatch: cannot multiply along axes of lengths {0} and {1}", {left, right});
  }
  return alloc(number(0, product), extents);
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

/// The length of a range of integers of any types, or a number below 0 if it is empty.
static Value countIntegers(GraphBuilder &graph, Value start, Value stop, Value step) {
  Type i64 = graph.builder.getI64Type();
  Type ui64 = graph.builder.getIntegerType(64, /*isSigned=*/false);
  auto isLess = [&](Value a, Value b) {
    return graph.elemwise("lt", {{a}, {b}}, graph.builder.getI1Type());
  };
  Value zero = graph.index(0);
  bool isSignedRange = !llvm::is_contained({start.getType(), stop.getType(), step.getType()}, ui64);
  // This is the form that rules on sizes understand. It is exact unless the range crosses zero.
  Value difference = graph.make<SubOp>(graph.cast(start, i64), graph.cast(stop, i64));
  Value plain = graph.make<NegOp>(graph.make<FloorDivOp>(difference, graph.cast(step, i64)));
  if (isSignedRange && matchInteger(start) == 0 && matchInteger(step) > 0)
    return plain;

  Value descends = isLess(step, zero);
  auto towardsStop = [&](Value value) {
    Value bits = graph.cast(value, ui64);
    return graph.make<SelectOp>(descends, graph.make<NegOp>(bits), bits);
  };
  Value one = graph.constant(ui64, {1});
  Value lastOffset = graph.make<SubOp>(towardsStop(graph.make<NegOp>(difference)), one);
  Value count = graph.make<AddOp>(graph.make<FloorDivOp>(lastOffset, towardsStop(step)), one);
  Value hasElements = graph.make<SelectOp>(descends, isLess(stop, start), isLess(start, stop));
  Value wide = graph.make<SelectOp>(hasElements, graph.toIndex(count), zero);
  if (!isSignedRange)
    return wide;
  return graph.make<SelectOp>(graph.make<XorOp>(isLess(start, zero), isLess(stop, zero)), wide,
                              plain);
}

Value GraphBuilder::arange(Value start, Value stop, Value step, Type type) {
  step = check(step, make<NeOp>(step, number(0, step)), "ZeroDivisionError", "arange step is zero");
  Type working = start.getType().isUnsignedInteger(64) ? start.getType() : builder.getI64Type();
  Value count;
  if (isFloat(start) || isFloat(stop) || isFloat(step)) {
    working = builder.getF64Type();
    Value span = make<SubOp>(cast(stop, working), cast(start, working));
    count = make<CeilOp>(make<DivOp>(span, cast(step, working)));
    count = check(count, make<LtOp>(count, number(0x1p62, count)), "ValueError",
                  "arange: cannot compute length");
  } else {
    count = countIntegers(*this, start, stop, step);
  }
  Value positions = iota(toIndex(make<MaximumOp>(count, number(0, count))));

  // NumPy steps by the difference between the first two elements as they are stored.
  start = cast(start, working);
  Value first = cast(start, type);
  Value stride = make<SubOp>(cast(make<AddOp>(start, cast(step, working)), type), first);
  return make<AddOp>(first, make<MulOp>(cast(positions, type), stride));
}

Value GraphBuilder::convolve(Operand lhs, Operand rhs, Value full, Type type) {
  SmallVector<Value> x = broadcastTogether({lhs, rhs}, getRank(lhs.value) - 2);
  return create<ConvolveOp>(getDynamicArrayType(getRank(x[0]), type), cast(x[0], type),
                            cast(x[1], type), toBool(full));
}
