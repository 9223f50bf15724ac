#include "Analysis/Upstream.h"
#include "tgraph/Dialect/Functions.h"
#include "tgraph/Transforms/Passes.h"

namespace tgraph {
#define GEN_PASS_DEF_PARTITIONPASS
#include "tgraph/Transforms/Passes.h.inc"

namespace {
/// What one function has in it, apart from what it calls.
struct Contents {
  explicit Contents(func::FuncOp function);

  bool isOwn;
  /// It has more than upstream's arithmetic, loops, branches and calls.
  bool looksForeign = false;
  /// An entry point could not have its types or its ops.
  bool needsHost;
};
} // namespace

Contents::Contents(func::FuncOp function)
    : isOwn(hasOwnOps(function)),
      needsHost(!hasEntryTypes(function) || !function.getBody().hasOneBlock()) {
  function.getBody().walk([&](Operation *op) {
    if (isa_and_present<TGraphDialect>(op->getDialect()))
      return;
    // A terminator, or an op in a body of scalars, goes with the op around it.
    if (isa<func::CallOp>(op) || op->hasTrait<OpTrait::IsTerminator>() ||
        isLinalgOnTensors(op->getParentOp()))
      return;
    needsHost |= !isAdoptable(op) && !hasLowering(op);
    looksForeign |=
        !llvm::is_contained({"arith", "math", "scf", "ub"}, op->getName().getDialectNamespace());
  });
  looksForeign |= needsHost;
}

/// The symbols of the module that `op` refers to, each with the op that does.
static SmallVector<std::pair<Operation *, Operation *>> findReferences(Operation *op,
                                                                       const SymbolTable &symbols) {
  SmallVector<std::pair<Operation *, Operation *>> references;
  op->walk([&](Operation *user) {
    if (!isa_and_present<TGraphDialect>(user->getDialect()))
      user->getAttrDictionary().walk([&](SymbolRefAttr name) {
        if (Operation *symbol = symbols.lookup(name.getRootReference()))
          references.emplace_back(symbol, user);
      });
  });
  return references;
}

/// A function that has ops of tgraph's is kept even if nothing could call it, to be refused later.
static void dropUnreached(ModuleOp module, const SymbolTable &symbols) {
  SetVector<Operation *> reached;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() && !isHostFunction(function) &&
        (hasEntryTypes(function) || hasOwnOps(function)))
      reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert_range(llvm::make_first_range(findReferences(reached[next], symbols)));
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<SymbolOpInterface>(op) && !isa<ModuleOp>(op) && !reached.contains(&op))
      op.erase();
}

void partition(ModuleOp module, bool standsAlone) {
  if (standsAlone)
    dropUnreached(module, SymbolTable(module));
  SymbolTable symbols(module);
  llvm::MapVector<Operation *, Contents> contents;
  DenseMap<Operation *, SmallVector<Operation *>> users;
  for (Operation &op : *module.getBody()) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      contents.try_emplace(function, function);
    for (auto [symbol, user] : findReferences(&op, symbols))
      users[symbol].push_back(user);
  }
  auto isEntry = [&](func::FuncOp function) {
    return standsAlone && function.isPublic() &&
           (hasEntryTypes(function) || contents.find(function)->second.isOwn);
  };
  auto isHosts = [&](func::FuncOp function) {
    const Contents &own = contents.find(function)->second;
    // With no host, whatever can be inlined is.
    bool isForeign = standsAlone ? own.needsHost : own.looksForeign;
    return isHostFunction(function) || (!own.isOwn && isForeign && !isEntry(function));
  };

  // A caller takes on what its callee has, unless the call stays and passes only numbers.
  auto pending = llvm::to_vector(module.getOps<func::FuncOp>());
  while (!pending.empty()) {
    func::FuncOp callee = pending.pop_back_val();
    bool staysCalled = isHosts(callee);
    Contents own = contents.find(callee)->second;
    for (Operation *user : users[callee]) {
      auto caller = user->getParentOfType<func::FuncOp>();
      auto *found = contents.find(caller);
      if (found == contents.end())
        continue;
      Contents &other = found->second;
      bool needsHost = staysCalled ? !isScalarCall(user) : own.needsHost;
      if ((needsHost && !other.needsHost) || (staysCalled && !other.looksForeign))
        pending.push_back(caller);
      other.needsHost |= needsHost;
      other.looksForeign |= staysCalled || needsHost;
    }
  }

  auto mark = UnitAttr::get(module.getContext());
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal() && isHosts(function))
      function->setDiscardableAttr(TGraphDialect::kHostAttr, mark);
  auto isHostsUse = [](Operation *user) {
    auto caller = user->getParentOfType<func::FuncOp>();
    return !caller || isHostFunction(caller) || !isa<func::CallOp>(user);
  };
  for (auto function : module.getOps<func::FuncOp>()) {
    if (isEntry(function))
      function->removeDiscardableAttr(TGraphDialect::kKeepSignatureAttr);
    else if (!isHostFunction(function) &&
             ((contents.find(function)->second.needsHost && function.isPublic()) ||
              llvm::any_of(users[function], isHostsUse)))
      function->setDiscardableAttr(TGraphDialect::kKeepSignatureAttr, mark);
  }
}

namespace {
struct PartitionPass : impl::PartitionPassBase<PartitionPass> {
  using Base::Base;

  void runOnOperation() override { partition(getOperation(), standsAlone); }
};
} // namespace
} // namespace tgraph
