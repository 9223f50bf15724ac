#include "Inside.h"

namespace tgraph {

SmallVector<Block *, 2> getInnerBlocks(Operation *op) {
  // The copies of a carry that may change its shape could not be compared.
  auto loop = dyn_cast<ScanOp>(op);
  if (loop ? llvm::is_contained(loop.getResizable(), true)
           : !isa<IfElseOp, BatchOp, JvpOp, VjpOp, JacobianOp>(op))
    return {};
  return llvm::map_to_vector<2>(op->getRegions(), [](Region &region) { return &region.front(); });
}

void spreadFacts(Block &block, function_ref<void(Operation *)> visit,
                 function_ref<bool(Value, BlockArgument)> pass) {
  auto passAll = [&](ValueRange values, Block::BlockArgListType arguments) {
    bool isNews = false;
    for (auto [value, argument] : llvm::zip(values, arguments))
      isNews |= pass(value, argument);
    return isNews;
  };
  for (Operation &op : block.without_terminator()) {
    for (Block *inner : getInnerBlocks(&op)) {
      auto loop = dyn_cast<ScanOp>(op);
      // The operands line up with the arguments, if a loop's steps stand for its index.
      passAll(op.getOperands(), inner->getArguments());
      spreadFacts(*inner, visit, pass);
      while (loop && passAll(loop.getNext().getCarries(), loop.getCarryArgs()))
        spreadFacts(*inner, visit, pass);
    }
    visit(&op);
  }
}

Copies::Copies(const Variation &variation, const Parts &parameters, ArrayRef<Parts> arguments)
    : arrays(*arguments[0][0].arrays) {
  for (const Parts &own : arguments)
    variation.call(parameters, own, &points.emplace_back());
}

Formula Copies::get(size_t point, Value value) const {
  return {arrays, value ? points[point].lookupOrDefault(value) : value};
}

Formula Copies::fold(Value value, Formula (*combine)(Formula, Formula)) const {
  Formula all = get(0, value);
  for (size_t point : llvm::seq<size_t>(1, points.size()))
    all = combine(all, get(point, value));
  return all;
}

Formula Copies::partWays(IfElseOp op) const {
  return fold(op.getCondition(), operator|) & ~fold(op.getCondition(), operator&);
}

void Copies::run(Block &block) {
  for (IRMapping &own : points) {
    for (Operation &op : block.without_terminator()) {
      // Otherwise the clone would take the arguments of an earlier one for its own.
      op.walk([&](Block *inner) {
        for (Value argument : inner->getArguments())
          own.erase(argument);
      });
      refineTypes(arrays.builder, arrays.builder.clone(op, own));
    }
  }
}

void Copies::bindRows(ValueRange arguments, ValueRange stacks, Formula position) {
  for (auto [point, own] : llvm::enumerate(points))
    for (auto [argument, stack] : llvm::zip(arguments, stacks))
      own.map(argument, readRow(get(point, stack), position).value);
}

void Copies::enterLoop(ScanOp loop, Variables variables, function_ref<void(Block &)> inspect) {
  SmallVector<Parts> carries(points.size());
  for (auto [point, own] : llvm::enumerate(carries)) {
    for (Value start : loop.getInits())
      own.push_back(get(point, start));
    variables.add(own);
  }
  repeat(fold(loop.getSteps(), lesser), variables, [&](Formula step) {
    bindRows(loop.getSequenceArgs(), loop.getSequences(), step);
    for (auto [own, values] : llvm::zip(points, carries)) {
      own.map(loop.getStepIndex(), step.value);
      own.map(loop.getCarryArgs(), toValues(values));
    }
    run(*loop.getBody());
    inspect(*loop.getBody());
    for (auto [point, own] : llvm::enumerate(carries))
      for (auto [carry, next] : llvm::zip(own, loop.getNext().getCarries()))
        carry = get(point, next);
    Value until = loop.getNext().getUntil();
    return until ? fold(until, operator|) : step.with(until);
  });
}

void Copies::enter(Operation *op, const Variables &variables, function_ref<void(Block &)> inspect) {
  auto visit = [&](Region &region) {
    run(region.front());
    inspect(region.front());
  };
  Region &first = op->getRegion(0);
  if (auto loop = dyn_cast<ScanOp>(op)) {
    enterLoop(loop, variables, inspect);
  } else if (auto fork = dyn_cast<IfElseOp>(op)) {
    branch(fold(fork.getCondition(), operator&), variables, [&] { visit(first); });
    branch(~fold(fork.getCondition(), operator|), variables, [&] { visit(fork.getElseRegion()); });
  } else if (isa<BatchOp>(op)) {
    repeat({arrays, arrays.dim(get(0, op->getOperand(0)), 0)}, variables, [&](Formula row) {
      bindRows(first.getArguments(), op->getOperands(), row);
      visit(first);
      return row.with(Value());
    });
  } else {
    for (auto [point, own] : llvm::enumerate(points))
      for (auto [argument, input] : llvm::zip(first.getArguments(), op->getOperands()))
        own.map(argument, get(point, input).value);
    visit(first);
  }
}

} // namespace tgraph
