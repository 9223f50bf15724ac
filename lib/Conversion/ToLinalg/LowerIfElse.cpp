#include "Forwarding.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tgraph;

void FunctionLowering::lower(IfElseOp op) {
  SmallVector<Forwarding> forwardings;
  for (Value result : op.getResults()) {
    Forwarding &forwarding = forwardings.emplace_back(getStaticShape(result));
    llvm::SaveAndRestore side(isOnDevice, forwarding.isOnDevice = liesOnDevice(result));
    if (auto slot = getRank(result) ? allocateOnStack(getElementType(result), forwarding.shape)
                                    : std::nullopt)
      forwarding.slot = slot->buffer;
  }

  // Each branch inherits the memory that ends here. A stack slot stays reserved until both have
  // been emitted.
  SmallVector<Value> inherited;
  SmallVector<SmallVector<Storage, 1>> inheritance;
  SmallVector<Storage> slots;
  for (Value root : lifetimes.getEndingAt(op)) {
    if (root.getDefiningOp() == op)
      continue;
    inherited.push_back(root);
    for (Storage &storage : inheritance.emplace_back(owned.lookup(root))) {
      if (storage.kind == Storage::Kind::Stack) {
        slots.push_back(storage);
        storage.kind = Storage::Kind::Carry;
      }
    }
  }

  std::array<Region, 2> branches;
  SmallVector<Type> types;
  for (auto [branch, region] : llvm::zip(branches, op->getRegions())) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&branch.emplaceBlock());
    for (auto [root, storage] : llvm::zip(inherited, inheritance))
      owned[root] = storage;
    lowerBlock(region.front());
    SmallVector<Value> sent = send(*this, forwardings, current->getOperands());
    finishBlock(current, inherited);
    types = llvm::to_vector(scf::YieldOp::create(builder, location, sent).getOperandTypes());
  }
  location = op.getLoc();
  auto branching = scf::IfOp::create(builder, location, types, getScalar(op.getCondition()),
                                     /*addThenBlock=*/false, /*addElseBlock=*/false);
  branching.getThenRegion().takeBody(branches[0]);
  branching.getElseRegion().takeBody(branches[1]);

  for (Storage slot : slots)
    release(slot);
  ValueRange arrived = branching.getResults();
  for (auto [forwarding, result] : llvm::zip(forwardings, op.getResults()))
    forwarding.receive(*this, result, arrived, Storage::Kind::Stack);
}
