#include "Tables.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace tgraph;

/// Where the lanes of an index can be read. Loading them again from their array is quicker than
/// waiting for the copy in `slot`, but a loop that writes indices may have overwritten them.
static Value findSource(VectorEmitter &emit, Operation *user, Value lanes, Value slot) {
  Type element = getElementTypeOrSelf(lanes);
  if (!element.isInteger(64) ||
      llvm::is_contained(user->getBlock()->back().getOperandTypes(), element))
    return slot;
  if (auto whole = lanes.getDefiningOp<LLVM::LoadOp>())
    return whole.getAddr();
  auto masked = lanes.getDefiningOp<LLVM::MaskedLoadOp>();
  if (!masked)
    return slot;
  Value isWhole = emit.create<vector::ReductionOp>(vector::CombiningKind::AND, masked.getMask());
  return emit.create<LLVM::SelectOp>(isWhole, masked.getData(), slot);
}

/// Through memory: loads are quicker than shuffles, which is what LLVM would make of plain ones.
static SmallVector<Value> takeLanes(VectorEmitter &emit, Operation *user, Value lanes) {
  OpBuilder &builder = emit.builder;
  Type element = getElementTypeOrSelf(lanes);
  auto top = OpBuilder::atBlockBegin(&user->getParentOfType<func::FuncOp>().front());
  Value slot = LLVM::AllocaOp::create(
      top, emit.location, top.getType<LLVM::LLVMPointerType>(), lanes.getType(),
      arith::ConstantOp::create(top, emit.location, top.getI64IntegerAttr(1)), /*alignment=*/64);
  LLVM::StoreOp::create(builder, emit.location, lanes, slot, /*alignment=*/8, /*isVolatile=*/true);
  Value source = findSource(emit, user, lanes, slot);
  return llvm::map_to_vector(llvm::seq<int64_t>(emit.width), [&](int64_t lane) -> Value {
    Value position = emit.create<arith::ConstantOp>(builder.getI64IntegerAttr(lane));
    return LLVM::LoadOp::create(builder, emit.location, element,
                                offsetPointer(builder, emit.location, source, element, position),
                                /*alignment=*/0, /*isVolatile=*/true);
  });
}

Value tgraph::emitLookup(VectorEmitter &emit, LookupOp op, Value index) {
  auto load = [&](Value scalar) {
    return emit.create<LLVM::LoadOp>(
        op.getType(),
        offsetPointer(emit.builder, emit.location, op.getTable(), op.getType(), scalar));
  };
  if (emit.width == 1)
    return load(index);
  // On most processors, a gather instruction is slower than its loads.
  return emit.create<vector::FromElementsOp>(emit.getValueType(op.getType()),
                                             llvm::map_to_vector(takeLanes(emit, op, index), load));
}

void tgraph::emitScalarAccumulate(VectorEmitter &emit, AccumulateOp op, Value index, Value term) {
  Value entry = offsetPointer(emit.builder, emit.location, op.getTable(), term.getType(), index);
  Value sum = emit.create<arith::AddFOp>(emit.create<LLVM::LoadOp>(term.getType(), entry), term);
  LLVM::StoreOp::create(emit.builder, emit.location, sum, entry);
}

static Value getEmptySum(VectorEmitter &emit, AccumulateOp op) {
  return emit.constant(FloatAttr::get(op.getValue().getType(), -0.0));
}

PendingSum PendingSum::start(VectorEmitter &emit, AccumulateOp op) {
  return {emit.create<arith::ConstantOp>(emit.builder.getI64IntegerAttr(0)), getEmptySum(emit, op)};
}

void PendingSum::flush(VectorEmitter &emit, AccumulateOp op) const {
  OpBuilder detached(op.getContext());
  OwningOpRef<arith::AddFOp> addition =
      arith::AddFOp::create(detached, emit.location, op.getValue(), op.getValue());
  emitScalarAccumulate(emit, op, index, emit.reduce(*addition, lanes));
}

PendingSum PendingSum::add(VectorEmitter &emit, AccumulateOp op, Value indices, Value terms,
                           Value mask) const {
  OpBuilder &builder = emit.builder;
  Value nothing = getEmptySum(emit, op);
  if (mask)
    terms = emit.create<arith::SelectOp>(mask, terms, nothing);
  auto findLanes = [&](Value wanted) {
    return emit.create<arith::CmpIOp>(arith::CmpIPredicate::eq, indices,
                                      emit.create<vector::BroadcastOp>(indices.getType(), wanted));
  };
  auto holdsInAll = [&](Value truths) {
    return emit.create<vector::ReductionOp>(vector::CombiningKind::AND, truths);
  };
  Value isCurrent = findLanes(index);
  auto keep = [&](OpBuilder &, Location location) {
    scf::YieldOp::create(builder, location,
                         ValueRange{index, emit.create<arith::AddFOp>(lanes, terms)});
  };
  Value last = emit.create<vector::ExtractOp>(indices, emit.width - 1);
  // One run ends here, and the last lane's starts.
  auto startRun = [&](OpBuilder &, Location location) {
    PendingSum{index, emit.create<arith::AddFOp>(
                          lanes, emit.create<arith::SelectOp>(isCurrent, terms, nothing))}
        .flush(emit, op);
    scf::YieldOp::create(builder, location,
                         ValueRange{last, emit.create<arith::SelectOp>(isCurrent, nothing, terms)});
  };
  auto addEach = [&](OpBuilder &, Location location) {
    for (auto [position, term] :
         llvm::zip(takeLanes(emit, op, indices), takeLanes(emit, op, terms)))
      emitScalarAccumulate(emit, op, position, term);
    scf::YieldOp::create(builder, location, ValueRange{index, lanes});
  };
  auto moveOn = [&](OpBuilder &, Location location) {
    Value hasTwoRuns = holdsInAll(emit.create<arith::OrIOp>(isCurrent, findLanes(last)));
    scf::YieldOp::create(
        builder, location,
        scf::IfOp::create(builder, location, hasTwoRuns, startRun, addEach).getResults());
  };
  auto choice = scf::IfOp::create(builder, emit.location, holdsInAll(isCurrent), keep, moveOn);
  return {choice.getResult(0), choice.getResult(1)};
}
