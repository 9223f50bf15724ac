#include "Outline.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

namespace tgraph {

namespace {
/// A loop, with the views that it reads.
struct Kernel {
  explicit Kernel(Operation *loop);

  SmallVector<Operation *, 4> ops;
  /// One for each use of a value from outside.
  SmallVector<OpOperand *> captures;
  /// Equal for kernels that do the same to their captures.
  std::string form;
};
} // namespace

Kernel::Kernel(Operation *loop) {
  for (Value operand : loop->getOperands())
    if (auto view = operand.getDefiningOp<ViewOp>(); view && !llvm::is_contained(ops, view))
      ops.push_back(view);
  ops.push_back(loop);

  auto note = [&](const void *word) {
    form.append(reinterpret_cast<const char *>(&word), sizeof(word));
  };
  DenseMap<Value, size_t> numbers;
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      note(value.getType().getAsOpaquePointer());
      numbers.try_emplace(value, numbers.size() + 1);
    }
  };
  for (Operation *top : ops) {
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      note(op->getName().getAsOpaquePointer());
      note(op->getAttrDictionary().getAsOpaquePointer());
      // An error must name its own line.
      if (isa<GuardOp>(op))
        note(op->getLoc().getAsOpaquePointer());
      for (OpOperand &operand : op->getOpOperands()) {
        size_t number = numbers.lookup(operand.get());
        note(number ? reinterpret_cast<const void *>(number)
                    : operand.get().getType().getAsOpaquePointer());
        if (!number)
          captures.push_back(&operand);
      }
      define(op->getResults());
      for (Region &region : op->getRegions())
        define(region.getArguments());
      note(nullptr);
    });
  }
}

/// One function for kernels of one form. A constant that they all have stays a constant.
static void outline(ArrayRef<Kernel> kernels, func::FuncOp caller, SymbolTable &symbols) {
  const Kernel &model = kernels[0];
  // Uses that have the same value in every kernel share a parameter.
  llvm::MapVector<ArrayRef<Value>, SmallVector<size_t, 1>> columns;
  std::vector<SmallVector<Value, 1>> values(model.captures.size());
  for (auto [position, column] : llvm::enumerate(values)) {
    for (const Kernel &kernel : kernels)
      column.push_back(kernel.captures[position]->get());
    columns[column].push_back(position);
  }
  auto isParameter = [&](ArrayRef<Value> column) {
    return !llvm::all_equal(column) ||
           !(isFreeToCopy(column[0].getDefiningOp()) || column[0] == caller.getArgument(0));
  };
  auto parameters = llvm::filter_to_vector(llvm::make_first_range(columns), isParameter);
  Location location = model.ops.back()->getLoc();
  func::FuncOp part = createPart(symbols, location, "tgraph_kernel",
                                 llvm::map_to_vector(parameters, [](ArrayRef<Value> column) {
                                   return getSignlessType(column[0].getType());
                                 }));

  OpBuilder builder = OpBuilder::atBlockBegin(&part.front());
  SmallVector<Value> inside(model.captures.size());
  unsigned argument = 0;
  for (auto &[column, positions] : columns) {
    Value own = part.getArgument(0);
    if (isParameter(column))
      own = changeSignedness(builder, location, part.getArgument(++argument), column[0].getType());
    else if (Operation *constant = column[0].getDefiningOp())
      own = builder.clone(*constant)->getResult(0);
    for (size_t position : positions)
      inside[position] = own;
  }
  IRMapping copies;
  for (Operation *op : model.ops)
    builder.clone(*op, copies);
  for (auto [capture, own] : llvm::zip(model.captures, inside))
    copies.lookup(capture->getOwner())->setOperand(capture->getOperandNumber(), own);

  bool mayFail = canFail(part);
  for (auto [position, kernel] : llvm::enumerate(kernels)) {
    builder.setInsertionPoint(kernel.ops.back());
    SmallVector<Value> arguments = {caller.getArgument(0)};
    for (ArrayRef<Value> column : parameters)
      arguments.push_back(changeSignedness(builder, location, column[position],
                                           getSignlessType(column[position].getType())));
    callPart(builder, part, arguments, mayFail);
    for (Operation *op : llvm::reverse(kernel.ops))
      if (op->use_empty())
        op->erase();
  }
}

void shareKernels(func::FuncOp function, SymbolTable &symbols, size_t maxOps) {
  llvm::StringMap<size_t> positions;
  std::vector<std::vector<Kernel>> groups;
  auto holdsNest = [](Operation *op) {
    return op->walk([](linalg::GenericOp) { return WalkResult::interrupt(); }).wasInterrupted();
  };
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isPlainLoop =
        isa<scf::ForOp>(op) && op->getNumResults() == 0 && !holdsNest(op) && countOps(op) <= maxOps;
    // A nest inside a loop is likely to be short, and a call would cost as much.
    if (!isPlainLoop &&
        !(isa<linalg::GenericOp>(op) && !op->getParentOfType<LoopLikeOpInterface>()))
      return WalkResult::advance();
    Kernel kernel(op);
    auto [entry, isNew] = positions.try_emplace(kernel.form, groups.size());
    (isNew ? groups.emplace_back() : groups[entry->second]).push_back(std::move(kernel));
    return WalkResult::skip();
  });
  for (const std::vector<Kernel> &group : groups)
    outline(group, function, symbols);
}

} // namespace tgraph
