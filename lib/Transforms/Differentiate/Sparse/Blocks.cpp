// A loop or a factorisation mixes its elements, except along some axes. The elements at one
// position of those are a group, whose results have an entry in every column that the group's
// inputs have. Groups do not disturb each other, so one run of the op serves a column of each.

#include "ApartAxes.h"
#include "Terms.h"
#include "tgraph/Dialect/Derivatives.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {

namespace {
struct Groups {
  /// The group of each element, as a vector.
  Value label(Value array) const;
  /// More than any of those.
  Value getBound(Value array) const;

  ArrayBuilder &arrays;
  SmallVector<ApartAxis, 2> axes;
  /// Its extents are the radices of the labels.
  Value first;
};
} // namespace

Value Groups::label(Value array) const {
  Formula labels(arrays, arrays.index(0));
  for (const ApartAxis &apart : axes) {
    auto others = llvm::to_vector(llvm::seq<int64_t>(getRank(array)));
    llvm::erase(others, apart.at(array));
    Formula positions = labels.with(arrays.iota(arrays.dim(array, apart.at(array))));
    labels = labels * labels.with(arrays.dim(first, apart.at(first))) +
             spreadAlong(positions, others, array);
  }
  return toVector(arrays, arrays.fillLike(labels, array));
}

Value Groups::getBound(Value array) const {
  Formula bound(arrays, arrays.index(1));
  for (const ApartAxis &apart : axes)
    bound = bound * bound.with(arrays.dim(first, apart.at(first))) +
            bound.with(arrays.dim(array, apart.at(array)));
  return bound;
}

/// The op's results for each row of the stacks, which have changes of its inputs.
static ResultRange runOnStacks(ArrayBuilder &arrays, Operation *op, ArrayRef<Value> inputs,
                               ValueRange stacks, ArrayRef<Value> results, const TermMap &terms) {
  return buildBatch(
             arrays, stacks,
             [&](ValueRange changes) {
               IRMapping copies;
               for (auto [input, change] : llvm::zip(inputs, changes)) {
                 Value moved =
                     terms.at(input).hasOffset
                         ? arrays.make<AddOp>(arrays.cast(input, getEntryType(input)), change)
                         : change;
                 copies.map(input, arrays.shapeCast(arrays.cast(moved, getElementType(input)),
                                                    input.getType()));
               }
               arrays.builder.clone(*op, copies);
               return llvm::map_to_vector(results, [&](Value result) {
                 return toVector(arrays, arrays.cast(copies.lookup(result), getEntryType(result)));
               });
             })
      .getResults();
}

void addDenseBlocks(const TermBuilder &builder, Operation *op, const Dependence &linear,
                    TermMap &terms) {
  ArrayBuilder &arrays = builder.arrays;
  SetVector<Value> used(llvm::from_range, op->getOperands());
  used.insert_range(getCaptures(op));
  auto inputs = llvm::filter_to_vector(used, [&](Value value) { return terms.contains(value); });
  Groups groups{arrays, findApartAxes(op, inputs, linear), inputs[0]};
  auto results = llvm::filter_to_vector(ValueRange(op->getResults()), [&](Value result) {
    return linear.contains(result) && (groups.axes.empty() || groups.axes[0].contains(result));
  });
  if (results.empty())
    return;

  SmallVector<Term> matrices;
  SmallVector<Value> labels;
  SmallVector<Value> columns;
  for (Value input : inputs) {
    const Term &whole = matrices.emplace_back(builder.merge(terms.at(input), input));
    labels.push_back(arrays.gather(groups.label(input), whole.rows));
    columns.push_back(whole.columns);
  }
  Value height = arrays.index(0);
  for (Value array : llvm::concat<Value>(inputs, results))
    height = arrays.make<MaximumOp>(height, groups.getBound(array));
  auto [needed, places] =
      Entries{{}, arrays.join(labels, 0), arrays.join(columns, 0), height, builder.width}.merge(
          arrays);
  RowRuns ofGroups(arrays, needed.rows, height);
  Value runs = arrays.make<SubOp>(numberElements(arrays, needed.rows),
                                  arrays.gather(ofGroups.starts, needed.rows));
  Value runCount = arrays.reduce(Combiner::Maximum, ofGroups.counts, 0);

  SmallVector<Value> stacks;
  Value start = arrays.index(0);
  for (auto [input, whole] : llvm::zip(inputs, matrices)) {
    Value first = std::exchange(start, arrays.make<AddOp>(start, arrays.dim(whole.rows, 0)));
    Value own = arrays.gather(runs, arrays.subtensor(places, Subscript::slice(first, start)));
    Value zeros = arrays.alloc(arrays.number(0, whole.values), {runCount, getSize(arrays, input)});
    SmallVector<Value> extents = {runCount};
    extents.append(arrays.dims(input));
    stacks.push_back(arrays.reshape(
        arrays.scatter(Update::Add, zeros, {own, whole.rows}, whole.values), extents));
  }

  bool hasOffset = llvm::any_of(used, [&](Value input) {
    return terms.contains(input) ? terms.at(input).hasOffset : linear.contains(input);
  });
  for (auto [result, stack] :
       llvm::zip(results, runOnStacks(arrays, op, inputs, stacks, results, terms))) {
    auto [entries, rows] = ofGroups.select(groups.label(result));
    Term term{arrays.gather(stack, {arrays.gather(runs, entries), rows}),
              arrays.gather(needed.columns, entries), rows};
    Terms &own = terms[result];
    own.hasOffset = hasOffset || !isFloat(result);
    if (own.hasOffset)
      term.values = arrays.make<SubOp>(
          term.values, builder.sample(arrays.cast(result, getEntryType(result)), term));
    own.push_back(term);
  }
}

} // namespace tgraph
