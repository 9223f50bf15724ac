// Constants and structured control flow of upstream's dialects become tgraph's own, which mean the
// same. Their arithmetic stays, since tgraph's rules may round differently.

#include "Upstream.h"
#include "tgraph/Dialect/IntegerRange.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"

namespace tgraph {

namespace {
/// tgraph has no `index`, so such a value passes through its loops and branches as an i64.
class Adopter {
public:
  explicit Adopter(Operation *op) : builder(op), arrays(builder, op->getLoc()) {}

  SmallVector<Value> adopt(scf::IfOp op);
  SmallVector<Value> adopt(scf::IndexSwitchOp op, size_t firstCase = 0);
  SmallVector<Value> adopt(scf::ForOp op);
  SmallVector<Value> adopt(scf::WhileOp op);

  Value convert(Value value, Type type);

private:
  Value toOwn(Value value) {
    return value.getType().isIndex() ? convert(value, builder.getI64Type()) : value;
  }
  SmallVector<Value> toOwn(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return toOwn(value); });
  }
  /// Moves the ops of `block` to the builder's place, and gives its terminator's operands.
  SmallVector<Value> takeOps(Block &block, ValueRange arguments);
  /// `step` gives the next carries, and then the stop condition if there is one.
  SmallVector<Value> loop(Value steps, ValueRange inits, TypeRange types,
                          function_ref<SmallVector<Value>(Value, ValueRange)> step);

  OpBuilder builder;
  ArrayBuilder arrays;
};
} // namespace

Value Adopter::convert(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (type.isIndex() || value.getType().isIndex())
    return builder.createOrFold<arith::IndexCastOp>(arrays.location, type, value);
  return arrays.shapeCast(arrays.cast(value, getElementType(type)), type);
}

SmallVector<Value> Adopter::takeOps(Block &block, ValueRange arguments) {
  for (auto [old, argument] : llvm::zip(block.getArguments(), arguments))
    old.replaceAllUsesWith(convert(argument, old.getType()));
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), block.getOperations(), block.begin(), std::prev(block.end()));
  return toOwn(block.back().getOperands());
}

SmallVector<Value> Adopter::loop(Value steps, ValueRange inits, TypeRange types,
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

SmallVector<Value> Adopter::adopt(scf::IfOp op) {
  return arrays.ifElse(
      op.getCondition(), [&] { return takeOps(*op.thenBlock(), {}); },
      [&] { return op.elseBlock() ? takeOps(*op.elseBlock(), {}) : SmallVector<Value>(); });
}

SmallVector<Value> Adopter::adopt(scf::IndexSwitchOp op, size_t firstCase) {
  if (firstCase == op.getNumCases())
    return takeOps(op.getDefaultBlock(), {});
  return arrays.ifElse(
      arrays.make<EqOp>(toOwn(op.getArg()), arrays.index(op.getCases()[firstCase])),
      [&] { return takeOps(op.getCaseBlock(firstCase), {}); },
      [&] { return adopt(op, firstCase + 1); });
}

SmallVector<Value> Adopter::adopt(scf::ForOp op) {
  Type i64 = builder.getI64Type();
  Type ui64 = builder.getIntegerType(64, /*isSigned=*/false);
  auto widen = [&](Value bound) {
    bound = toOwn(bound);
    Type own = builder.getIntegerType(bound.getType().getIntOrFloatBitWidth(), /*isSigned=*/false);
    return op.getUnsignedCmp() ? arrays.cast(arrays.cast(bound, own), ui64)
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
  return loop(steps, toOwn(op.getInitArgs()), op.getResultTypes(),
              [&](Value step, ValueRange carries) {
                SmallVector<Value> arguments = {arrays.make<AddOp>(
                    arrays.cast(start, i64), arrays.make<MulOp>(step, arrays.cast(stride, i64)))};
                llvm::append_range(arguments, carries);
                return takeOps(*op.getBody(), arguments);
              });
}

/// The first test comes before the loop, and each step ends with the next.
SmallVector<Value> Adopter::adopt(scf::WhileOp op) {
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

static bool passesOnlyOwnTypes(Operation *op) {
  auto isOwn = [](Type type) { return type.isIndex() || isValueType(type); };
  return llvm::all_of(op->getOperandTypes(), isOwn) && llvm::all_of(op->getResultTypes(), isOwn);
}

/// Returns whether it replaced the op.
static bool adoptControlFlow(Operation *op) {
  if (!passesOnlyOwnTypes(op))
    return false;
  Adopter adopter(op);
  SmallVector<Value> results = llvm::TypeSwitch<Operation *, SmallVector<Value>>(op)
                                   .Case<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(
                                       [&](auto op) { return adopter.adopt(op); });
  for (auto [old, result] : llvm::zip(op->getResults(), results))
    old.replaceAllUsesWith(adopter.convert(result, old.getType()));
  op->erase();
  return true;
}

static bool adoptConstant(arith::ConstantOp op) {
  TypedAttr value = op.getValue();
  if (!isArrayType(op.getType()) ||
      !isa<IntegerAttr, FloatAttr, DenseElementsAttr, DenseResourceElementsAttr>(value))
    return false;
  IRRewriter(op).replaceOpWithNewOp<ConstantOp>(op, op.getType(), value);
  return true;
}

/// `--remove-dead-values` leaves these where nothing depends on the value.
static bool adoptPoison(ub::PoisonOp op) {
  if (!isArrayType(op.getType()))
    return false;
  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op.getLoc());
  auto extents = llvm::map_to_vector(getShape(op.getType()), [&](int64_t extent) {
    return arrays.index(std::max<int64_t>(extent, 0));
  });
  Value zeros = arrays.alloc(arrays.number(0, op), extents);
  op.replaceAllUsesWith(arrays.shapeCast(zeros, op.getType()));
  op.erase();
  return true;
}

void adoptUpstreamOps(Operation *root, RewriteCounts &counts) {
  root->walk([&](Operation *op) {
    if (auto constant = dyn_cast<arith::ConstantOp>(op))
      counts.count("adopt-constant", adoptConstant(constant));
    else if (auto poison = dyn_cast<ub::PoisonOp>(op))
      counts.count("adopt-constant", adoptPoison(poison));
    else if (isa<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(op))
      counts.count("adopt-control-flow", adoptControlFlow(op));
  });
}

} // namespace tgraph
