// Ops move to their new functions first. Then each use of a value from another function becomes a
// load from the frame, a block of memory with the small arrays and a slot for each such value.

#include "Outline.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/ArrayBuilder.h"
#include "tgraph/Runtime/Arena.h"
#include "tgraph/Runtime/Context.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tgraph {

namespace {
class Splitter {
public:
  Splitter(func::FuncOp entry, SymbolTable &symbols, size_t maxOps, bool mayBeCold)
      : entry(entry), symbols(symbols), maxOps(maxOps), mayBeCold(mayBeCold),
        builder(entry.getContext()) {}

  void run();

private:
  void split(Block &block);
  void movePart(ArrayRef<Operation *> ops);
  void moveArrays();
  void reconnect(func::FuncOp function);
  Value bringTo(func::FuncOp function, Value value);
  Value getSlot(func::FuncOp function, int64_t slot, Location location);

  func::FuncOp entry;
  SymbolTable &symbols;
  size_t maxOps;
  bool mayBeCold;
  OpBuilder builder;
  Value frame;
  /// The frame can be written after this.
  Operation *frameGuard = nullptr;
  SmallVector<func::FuncOp> parts;
  DenseMap<Value, int64_t> slots;
  /// The arrays come before it.
  int64_t firstSlot = 0;
};
} // namespace

void Splitter::movePart(ArrayRef<Operation *> ops) {
  if (ops.empty())
    return;
  auto hasLoop = [](Operation *op) {
    return op
        ->walk([](Operation *inner) {
          return WalkResult(failure(isa<LoopLikeOpInterface, linalg::GenericOp>(inner)));
        })
        .wasInterrupted();
  };
  bool isCold =
      mayBeCold && !ops[0]->getParentOfType<LoopLikeOpInterface>() && llvm::none_of(ops, hasLoop);
  func::FuncOp part = parts.emplace_back(
      createPart(symbols, builder.getUnknownLoc(),
                 (isCold ? kColdPrefix : "tgraph_part_") + Twine(parts.size()), frame.getType()));
  builder.setInsertionPointAfter(ops.back());
  callPart(builder, part, {entry.getArgument(0), frame}, llvm::any_of(ops, canFail));
  Operation *end = &part.front().front();
  for (Operation *op : ops)
    op->moveBefore(end);
}

/// Whether another function can get this value. An embedder's op may make others, such as memrefs.
static bool canCross(Value value) {
  Operation *op = value.getDefiningOp();
  return isElementType(value.getType()) || isa<LLVM::LLVMPointerType>(value.getType()) ||
         isFreeToCopy(op) || isa_and_present<ViewOp>(op);
}

static bool readsOnlyWhatCanCross(Block &block) {
  auto check = [&](Operation *op) {
    return WalkResult(success(llvm::all_of(op->getOperands(), [&](Value operand) {
      Operation *definer = operand.getDefiningOp();
      Operation *owner = definer ? definer : operand.getParentBlock()->getParentOp();
      return canCross(operand) || block.findAncestorOpInBlock(*owner);
    })));
  };
  return !block.walk(check).wasInterrupted();
}

void Splitter::split(Block &block) {
  if (isa<linalg::GenericOp>(block.getParentOp()))
    return;
  SmallVector<std::pair<Operation *, size_t>> sized;
  size_t total = 0;
  for (Operation &op : block.without_terminator())
    if (!isFreeToCopy(&op) && !isa<LLVM::AllocaOp, ViewOp>(op) && &op != frame.getDefiningOp())
      total += sized.emplace_back(&op, countOps(&op)).second;
  if (total <= maxOps || !readsOnlyWhatCanCross(block))
    return;
  // The ops that read a value which cannot cross, and have yet to join its part.
  DenseSet<Operation *> awaited;
  SmallVector<Operation *> ops;
  size_t size = 0;
  for (auto [op, own] : sized) {
    if (size + own > maxOps && size > 0 && awaited.empty()) {
      movePart(std::exchange(ops, {}));
      size = 0;
    }
    ops.push_back(op);
    size += own;
    awaited.erase(op);
    for (Value result : llvm::make_filter_range(op->getResults(), std::not_fn(canCross)))
      for (Operation *user : result.getUsers())
        awaited.insert(block.findAncestorOpInBlock(*user));
  }
  movePart(ops);
}

Value Splitter::getSlot(func::FuncOp function, int64_t slot, Location location) {
  return LLVM::GEPOp::create(builder, location, frame.getType(), builder.getI64Type(),
                             function == entry ? frame : function.getArgument(1),
                             ArrayRef<LLVM::GEPArg>(static_cast<int32_t>(slot)));
}

/// At fixed offsets in the frame, all the arrays of a loop need only one register.
void Splitter::moveArrays() {
  constexpr int64_t kLine = runtime::Arena::kAlignment / sizeof(runtime::Slot);
  for (auto [array, bytes] : findArrays(entry)) {
    auto length = static_cast<int64_t>(llvm::divideCeil(bytes, sizeof(runtime::Slot)));
    auto first =
        static_cast<int64_t>(llvm::alignTo(firstSlot, std::clamp<int64_t>(length, 1, kLine)));
    array.replaceAllUsesWith(getSlot(entry, first, array.getLoc()));
    array.erase();
    firstSlot = first + length;
  }
}

static func::FuncOp getFunction(Value value) {
  return value.getParentRegion()->getParentOfType<func::FuncOp>();
}

/// The value as `function` sees it, at the builder's place.
Value Splitter::bringTo(func::FuncOp function, Value value) {
  func::FuncOp definer = getFunction(value);
  if (definer == function)
    return value;
  if (value == entry.getArgument(0) || value == frame)
    return function.getArgument(value == frame ? 1 : 0);
  auto address = value.getDefiningOp<LLVM::GEPOp>();
  if (Operation *op = value.getDefiningOp();
      isFreeToCopy(op) || isa_and_present<ViewOp>(op) || (address && address.getBase() == frame)) {
    auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value v) { return bringTo(function, v); });
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    return copy->getResult(0);
  }

  Location location = value.getLoc();
  Type stored = getSignlessType(value.getType());
  auto [slot, isNew] = slots.try_emplace(value, firstSlot + slots.size());
  if (isNew) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(value);
    if (llvm::is_contained(entry.getArguments(), value))
      builder.setInsertionPointAfter(frameGuard);
    LLVM::StoreOp::create(builder, location, changeSignedness(builder, location, value, stored),
                          getSlot(definer, slot->second, location));
  }
  Value loaded =
      LLVM::LoadOp::create(builder, location, stored, getSlot(function, slot->second, location));
  return changeSignedness(builder, location, loaded, value.getType());
}

void Splitter::reconnect(func::FuncOp function) {
  // A view whose users have moved would load its operands before the part that computes them.
  function.walk([](ViewOp view) {
    if (view.use_empty())
      view.erase();
  });
  DenseMap<std::pair<Block *, Value>, Value> brought;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    // The body of a nest holds nothing but element ops.
    Operation *user = isa<linalg::GenericOp>(op->getParentOp()) ? op->getParentOp() : op;
    for (OpOperand &operand : op->getOpOperands()) {
      if (operand.get().getParentBlock() == op->getBlock())
        continue;
      builder.setInsertionPoint(user);
      Value &own = brought[{user->getBlock(), operand.get()}];
      operand.set(own = own ? own : bringTo(function, operand.get()));
    }
  });
}

void Splitter::run() {
  builder.setInsertionPointToStart(&entry.front());
  ArrayBuilder arrays(builder, entry.getLoc());
  Value slotCount = arrays.index(0);
  frame = callExternal(builder, entry.getLoc(), symbols, "tgraph_allocate",
                       entry.getArgument(0).getType(),
                       {entry.getArgument(0), slotCount, arrays.index(sizeof(runtime::Slot))});
  entry.walk([&](Block *block) { split(*block); });

  builder.setInsertionPointAfterValue(frame);
  Value isThere =
      LLVM::ICmpOp::create(builder, entry.getLoc(), LLVM::ICmpPredicate::ne, frame,
                           LLVM::ZeroOp::create(builder, entry.getLoc(), frame.getType()));
  frameGuard = GuardOp::create(builder, entry.getLoc(), isThere, ValueRange(), "", "");
  moveArrays();
  // A part comes before the function that calls it.
  for (func::FuncOp part : parts)
    reconnect(part);
  reconnect(entry);
  builder.setInsertionPoint(entry.front().getTerminator());
  callExternal(builder, entry.getLoc(), symbols, "tgraph_release", {},
               {entry.getArgument(0), frame});
  slotCount.getDefiningOp<ConstantOp>().setValueAttr(
      builder.getI64IntegerAttr(firstSlot + slots.size()));
}

void splitBlocks(func::FuncOp function, SymbolTable &symbols, size_t maxOps, bool mayBeCold) {
  Splitter(function, symbols, maxOps, mayBeCold).run();
}

} // namespace tgraph
