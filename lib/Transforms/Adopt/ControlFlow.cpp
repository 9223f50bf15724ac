// The loops and branches of `scf`.

#include "Adopter.h"
#include "tgraph/Dialect/IntegerRange.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace tgraph {
namespace {
class RegionAdopter {
public:
  explicit RegionAdopter(Adopter &own) : own(own), builder(own.builder), arrays(own.arrays) {}

  SmallVector<Value> adopt(scf::IfOp op);
  SmallVector<Value> adopt(scf::IndexSwitchOp op, size_t firstCase = 0);
  SmallVector<Value> adopt(scf::ForOp op);
  SmallVector<Value> adopt(scf::WhileOp op);

private:
  /// Moves the ops of `block` to the builder's place, and gives its terminator's operands.
  SmallVector<Value> takeOps(Block &block, ValueRange arguments);
  /// `step` gives the next carries, and then the stop condition if there is one.
  SmallVector<Value> loop(Value steps, ValueRange inits, TypeRange types,
                          function_ref<SmallVector<Value>(Value, ValueRange)> step);

  Adopter &own;
  OpBuilder &builder;
  ArrayBuilder &arrays;
};
} // namespace

SmallVector<Value> RegionAdopter::takeOps(Block &block, ValueRange arguments) {
  for (auto [old, argument] : llvm::zip(block.getArguments(), arguments))
    old.replaceAllUsesWith(own.convert(argument, old.getType()));
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), block.getOperations(), block.begin(), std::prev(block.end()));
  return own.toOwn(block.back().getOperands());
}

SmallVector<Value> RegionAdopter::loop(Value steps, ValueRange inits, TypeRange types,
                                       function_ref<SmallVector<Value>(Value, ValueRange)> step) {
  ScanOperands operands{steps};
  for (auto [init, type] : llvm::zip(inits, types))
    operands.carries.push_back(
        {init, llvm::is_contained(getShape(type), kDynamic) ? type : Type()});
  ScanOp scan = arrays.scan(operands);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(scan.getBody());
  SmallVector<Value> next = step(scan.getStepIndex(), scan.getCarryArgs());
  Value until = next.size() > inits.size() ? next.pop_back_val() : Value();
  arrays.next(next, {}, until);
  return scan.getResults();
}

SmallVector<Value> RegionAdopter::adopt(scf::IfOp op) {
  return arrays.ifElse(
      op.getCondition(), [&] { return takeOps(*op.thenBlock(), {}); },
      [&] { return op.elseBlock() ? takeOps(*op.elseBlock(), {}) : SmallVector<Value>(); });
}

SmallVector<Value> RegionAdopter::adopt(scf::IndexSwitchOp op, size_t firstCase) {
  if (firstCase == op.getNumCases())
    return takeOps(op.getDefaultBlock(), {});
  return arrays.ifElse(
      arrays.make<EqOp>(own.toOwn(op.getArg()), arrays.index(op.getCases()[firstCase])),
      [&] { return takeOps(op.getCaseBlock(firstCase), {}); },
      [&] { return adopt(op, firstCase + 1); });
}

SmallVector<Value> RegionAdopter::adopt(scf::ForOp op) {
  Type i64 = builder.getI64Type();
  Type ui64 = builder.getIntegerType(64, /*isSigned=*/false);
  auto widen = [&](Value bound) {
    bound = own.toOwn(bound);
    Type natural =
        builder.getIntegerType(bound.getType().getIntOrFloatBitWidth(), /*isSigned=*/false);
    return op.getUnsignedCmp() ? arrays.cast(arrays.cast(bound, natural), ui64)
                               : arrays.cast(bound, i64);
  };
  Value start = widen(op.getLowerBound());
  Value stop = widen(op.getUpperBound());
  Value stride = widen(op.getStep());
  // The distance may need all 64 bits.
  Value one = arrays.constant(ui64, {1});
  Value last = arrays.make<SubOp>(arrays.cast(arrays.make<SubOp>(stop, start), ui64), one);
  Value count = arrays.make<AddOp>(arrays.make<FloorDivOp>(last, arrays.cast(stride, ui64)), one);
  Value steps =
      arrays.make<MulOp>(arrays.cast(arrays.make<LtOp>(start, stop), i64), arrays.cast(count, i64));
  return loop(steps, own.toOwn(op.getInitArgs()), op.getResultTypes(),
              [&](Value step, ValueRange carries) {
                SmallVector<Value> arguments = {arrays.make<AddOp>(
                    arrays.cast(start, i64), arrays.make<MulOp>(step, arrays.cast(stride, i64)))};
                llvm::append_range(arguments, carries);
                return takeOps(*op.getBody(), arguments);
              });
}

/// The first test comes before the loop, and each step ends with the next.
SmallVector<Value> RegionAdopter::adopt(scf::WhileOp op) {
  Region firstTest;
  IRMapping copies;
  op.getBefore().cloneInto(&firstTest, copies);
  SmallVector<Value> inits = takeOps(firstTest.front(), op.getInits());
  Value steps =
      arrays.make<MulOp>(arrays.cast(inits[0], builder.getI64Type()), arrays.index(kLargestSize));
  return loop(steps, ValueRange(inits).drop_front(), op.getResultTypes(),
              [&](Value, ValueRange carries) {
                SmallVector<Value> next =
                    takeOps(*op.getBeforeBody(), takeOps(*op.getAfterBody(), carries));
                next.push_back(arrays.make<NotOp>(next[0]));
                return SmallVector<Value>(llvm::drop_begin(next));
              });
}

SmallVector<Value> adoptControlFlow(Adopter &adopter, Operation *op) {
  return llvm::TypeSwitch<Operation *, SmallVector<Value>>(op)
      .Case<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(
          [&](auto op) { return RegionAdopter(adopter).adopt(op); });
}

} // namespace tgraph
