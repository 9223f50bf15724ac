#include "Notation.h"

#include "tgraph/Dialect/Derivatives.h"

namespace tgraph {

Formula makeTable(ArrayBuilder &arrays, ArrayRef<double> numbers) {
  auto type = RankedTensorType::get(std::ssize(numbers), arrays.builder.getF64Type());
  return {arrays, arrays.constant(DenseElementsAttr::get(type, numbers))};
}

Formula reduceAll(Combiner combiner, Formula x) {
  return x.with(x.arrays->reduce(combiner, x, llvm::to_vector(llvm::seq<int64_t>(getRank(x)))));
}

Formula countElements(Formula x) {
  Formula count = makeCount(*x.arrays, 1);
  for (Value extent : x.arrays->dims(x))
    count = count * x.with(extent);
  return count;
}

Formula withShapeOf(Formula x, Value like) {
  if (x.value.getType() == like.getType() && getStaticSize(getShape(like)))
    return x;
  return x.with(x.arrays->specifyShape(x, llvm::to_vector(llvm::seq<int64_t>(getRank(like))),
                                       x.arrays->dims(like), "ValueError"));
}

Formula sliceRows(Formula x, Value start, Value stop) {
  return x.with(x.arrays->subtensor(x, Subscript::slice(start, stop)));
}

Formula readRow(Formula x, Value position) {
  return x.with(x.arrays->subtensor(x, Subscript::at(position)));
}

std::pair<Formula, Formula> getNeighbours(Formula x) {
  auto slice = [&](Value start, Value stop) {
    Subscripts place(getRank(x) - 1);
    place.push_back(Subscript::slice(start, stop));
    return x.with(x.arrays->subtensor(x, place));
  };
  return {slice({}, x.arrays->index(-1)), slice(x.arrays->index(1), {})};
}

Parts toParts(ArrayBuilder &arrays, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return Formula(arrays, value); });
}

Values toValues(ArrayRef<Formula> parts) {
  return llvm::map_to_vector(parts, [](Formula part) { return part.value; });
}

Parts addScaled(const Parts &x, Formula factor, const Parts &y) {
  return mapParts([&](Formula a, Formula b) { return a + factor * b; }, x, y);
}

Parts scaleParts(Formula factor, const Parts &x) {
  return mapParts([&](Formula part) { return factor * part; }, x);
}

Parts chooseParts(Formula condition, const Parts &a, const Parts &b) {
  return mapParts([&](Formula x, Formula y) { return choose(condition, x, y); }, a, b);
}

Formula sumParts(const Parts &x) {
  Parts totals;
  for (Formula part : x) {
    auto *alike = llvm::find_if(totals, [&](Formula total) {
      return total.value.getType() == part.value.getType() && getStaticSize(getShape(part));
    });
    if (alike == totals.end())
      totals.push_back(part);
    else
      *alike = *alike + part;
  }
  Formula sum = sumAll(totals[0]);
  for (Formula total : llvm::drop_begin(totals))
    sum = sum + sumAll(total);
  return sum;
}

Formula dotParts(const Parts &a, const Parts &b) {
  return sumParts(mapParts([](Formula x, Formula y) { return x * y; }, a, b));
}

static Formula countRows(Formula part, Value columns) {
  return columns ? apply<FloorDivOp>(countElements(part), part.with(columns)) : countElements(part);
}

Formula joinParts(const Parts &parts, Value columns) {
  ArrayBuilder &arrays = *parts[0].arrays;
  Values flat;
  for (Formula part : parts) {
    Values extents = {countRows(part, columns)};
    if (columns)
      extents.push_back(columns);
    Value array =
        getRank(part) > 0 ? part.value : arrays.makeVector(getElementType(part), part.value);
    flat.push_back(getRank(array) == 1 && !columns ? array : arrays.reshape(array, extents));
  }
  return {arrays, arrays.join(flat, 0)};
}

Parts splitLike(Formula joined, const Parts &like, Value columns) {
  ArrayBuilder &arrays = *joined.arrays;
  Formula start = makeCount(arrays, 0);
  return mapParts(
      [&](Formula model) {
        Formula first = std::exchange(start, start + countRows(model, columns));
        if (getRank(model) > 0)
          return joined.with(arrays.reshape(sliceRows(joined, first, start), arrays.dims(model)));
        return columns ? readRow(readRow(joined, first), arrays.index(0)) : readRow(joined, first);
      },
      like);
}

static Values read(const Variables &variables) {
  return llvm::map_to_vector(variables, [](Formula *variable) { return variable->value; });
}

static void write(const Variables &variables, ValueRange values) {
  for (auto [variable, value] : llvm::zip_first(variables, values))
    variable->value = value;
}

void repeat(Formula steps, const Variables &variables, function_ref<Formula(Formula)> body,
            Parts *rows, ArrayRef<Type> resizableTypes) {
  ArrayBuilder &arrays = *steps.arrays;
  ScanOperands operands{steps};
  for (Value start : read(variables))
    operands.carries.push_back({start});
  for (auto [carry, type] :
       llvm::zip(llvm::reverse(operands.carries), llvm::reverse(resizableTypes)))
    carry.resizableType = type;
  // The types of the outputs are not known until the body has been built.
  ScanOp draft = arrays.scan(operands);
  Values stacked;
  Value until;
  arrays.builder.setInsertionPointToEnd(draft.getBody());
  write(variables, draft.getCarryArgs());
  until = body({arrays, draft.getStepIndex()});
  if (rows)
    stacked = toValues(*rows);
  for (Value row : stacked)
    operands.outputs.push_back({row.getType()});

  arrays.builder.setInsertionPoint(draft);
  ScanOp loop = arrays.scan(operands);
  loop.getRegion().takeBody(draft.getRegion());
  draft.erase();
  arrays.builder.setInsertionPointToEnd(loop.getBody());
  arrays.next(read(variables), stacked, until);
  arrays.builder.setInsertionPointAfter(loop);
  refineTypes(arrays.builder, loop);
  write(variables, loop.getFinalCarries());
  if (rows)
    *rows = toParts(arrays, loop.getOutputs());
}

void branch(Formula condition, const Variables &variables, function_ref<void()> onTrue,
            function_ref<void()> onFalse) {
  if (std::optional<int64_t> known = matchInteger(condition)) {
    (*known ? onTrue : onFalse)();
    return;
  }
  Values before = read(variables);
  auto run = [&](function_ref<void()> side) {
    write(variables, before);
    side();
    return read(variables);
  };
  write(variables, condition.arrays->ifElse(
                       condition, [&] { return run(onTrue); }, [&] { return run(onFalse); }));
}

Parts mapLastAxis(const Parts &stacks, function_ref<Parts(const Parts &)> map) {
  ArrayBuilder &arrays = *stacks[0].arrays;
  auto firsts = llvm::map_to_vector(stacks, [&](Value stack) {
    return arrays.dimshuffle(stack, getFrontOrder(getRank(stack) - 1, getRank(stack)));
  });
  BatchOp batch = buildBatch(arrays, firsts,
                             [&](ValueRange rows) { return toValues(map(toParts(arrays, rows))); });
  batch.setMembersLast(true);
  return llvm::map_to_vector(batch.getResults(), [&](Value stack) {
    auto own = llvm::to_vector(llvm::seq<int64_t>(1, getRank(stack)));
    return Formula(arrays, arrays.dimshuffle(stack, getFrontOrder(own, getRank(stack))));
  });
}

} // namespace tgraph
