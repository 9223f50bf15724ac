#include "Jet.h"

#include "Dialect/Utils/Matrices.h"
#include "tgraph/Dialect/Derivatives.h"

namespace tgraph {

Parts flatten(ArrayRef<Parts> jet) {
  Parts parts;
  for (const Parts &block : jet)
    parts.append(block);
  return parts;
}

Jet toJet(ArrayRef<Formula> parts, size_t blocks) {
  Jet jet;
  size_t size = parts.size() / blocks;
  for (size_t block : llvm::seq(blocks))
    jet.emplace_back(parts.slice(block * size, size));
  return jet;
}

Jet concatenate(ArrayRef<Parts> first, ArrayRef<Parts> second) {
  Jet both(first.take_front(second.size()));
  for (auto [block, more] : llvm::zip(both, second))
    block.append(more);
  return both;
}

Jet takeLast(Jet &jet, size_t count) {
  Jet taken;
  for (Parts &block : jet) {
    taken.emplace_back(ArrayRef(block).take_back(count));
    block.pop_back_n(count);
  }
  return taken;
}

Jet readRows(const Jet &jet, Formula position) {
  return llvm::map_to_vector<2>(jet, [&](const Parts &block) {
    return mapParts([&](Formula rows) { return readRow(rows, position); }, block);
  });
}

Jet lift(PartsFunction function, ArrayRef<Parts> arguments) {
  if (arguments.size() == 1)
    return {function(arguments[0])};
  size_t half = arguments.size() / 2;
  Parts points = flatten(arguments.take_front(half));
  Parts tangents = flatten(arguments.drop_front(half));
  ArrayBuilder &arrays = *points[0].arrays;
  auto push = [&](const Parts &direction) {
    ResultRange results =
        buildJvp(arrays, toValues(points), toValues(direction), [&](ValueRange x) {
          return toValues(flatten(lift(function, toJet(toParts(arrays, x), half))));
        }).getResults();
    return toParts(arrays, results);
  };
  if (getRank(tangents[0]) == getRank(points[0]))
    return toJet(push(tangents), arguments.size());
  Jet results = lift(function, arguments.take_front(half));
  size_t count = half * results[0].size();
  results.append(toJet(mapLastAxis(tangents,
                                   [&](const Parts &column) {
                                     return Parts(ArrayRef<Formula>(push(column)).take_back(count));
                                   }),
                       half));
  return results;
}

Parts pullBack(PartsFunction function, const Parts &points, const Parts &weights) {
  ArrayBuilder &arrays = *weights[0].arrays;
  VjpOp request = buildVjp(arrays, toValues(points), toValues(weights),
                           [&](ValueRange x) { return toValues(function(toParts(arrays, x))); });
  return toParts(arrays, request.getResults().take_back(points.size()));
}

Formula getJacobian(function_ref<Formula(Formula)> function, Formula point) {
  ArrayBuilder &arrays = *point.arrays;
  JacobianOp request = buildJacobian(arrays, point.value, getElementType(point), [&](ValueRange x) {
    return Values{function(point.with(x[0]))};
  });
  request.setMode(JacobianMode::Forward);
  return point.with(request.getResult());
}

void buildOutermost(ArrayBuilder &arrays, function_ref<void()> build) {
  Block *block = arrays.builder.getInsertionBlock();
  Block::iterator end = arrays.builder.getInsertionPoint();
  Operation *before = end == block->begin() ? nullptr : &*std::prev(end);
  build();
  block->walk<WalkOrder::PreOrder>(
      before ? std::next(before->getIterator()) : block->begin(), end, [&](Operation *op) {
        if (!isa<JvpOp, VjpOp, JacobianOp>(op) && !op->hasTrait<Solver>())
          return WalkResult::advance();
        op->setDiscardableAttr(kOutermostAttr, arrays.builder.getUnitAttr());
        return WalkResult::skip();
      });
}

} // namespace tgraph
