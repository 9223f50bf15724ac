#include "Kernels.h"

#include "Analysis/Device/Sides.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tgraph;

void tgraph::emitKernel(Emitter &emit, Index threads, function_ref<void(Value)> body) {
  if (threads.is(0))
    return;
  OpBuilder &builder = emit.builder;
  auto asIndex = [&](Index number) -> Value {
    return arith::IndexCastOp::create(builder, emit.location, builder.getIndexType(),
                                      emit.materialize(number));
  };
  std::array bounds = {asIndex(0), asIndex(threads), asIndex(1)};
  auto loop = scf::ParallelOp::create(builder, emit.location, bounds[0], bounds[1], bounds[2]);
  loop->setDiscardableAttr(kDeviceAttr, builder.getUnitAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  llvm::SaveAndRestore side(emit.isOnDevice, false);
  body(arith::IndexCastOp::create(builder, emit.location, builder.getI64Type(),
                                  loop.getInductionVars()[0]));
}

void tgraph::forEachPosition(Emitter &emit, ArrayRef<Index> shape,
                             function_ref<void(ArrayRef<Index>)> body) {
  emitKernel(emit, emit.sizeOf(shape), [&](Value thread) { body(unravel(emit, thread, shape)); });
}

Shape tgraph::unravel(Emitter &emit, Index flat, ArrayRef<Index> shape) {
  Shape position(shape.size(), 0);
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (axis == 0 || shape[axis].is(1)) {
      position[axis] = shape[axis].is(1) ? 0 : flat;
      continue;
    }
    Index outer = arith::DivUIOp::create(emit.builder, emit.location, emit.materialize(flat),
                                         emit.materialize(shape[axis]))
                      .getResult();
    position[axis] = emit.sub(flat, emit.mul(outer, shape[axis]));
    flat = outer;
  }
  return position;
}

Buffer tgraph::getEntry(Emitter &emit, Buffer buffer, ArrayRef<Index> position) {
  for (Index coordinate : position)
    buffer = emit.getRow(buffer, coordinate);
  return buffer;
}

Index tgraph::countFromStart(ShapeContext &shapes, Index index, Index extent) {
  return shapes.add(index, shapes.select(shapes.less(index, 0), extent, 0));
}

void tgraph::emitIf(Emitter &emit, Index condition, function_ref<void()> then,
                    function_ref<void()> otherwise) {
  if (condition.getConstant()) {
    if (function_ref<void()> taken = condition.is(0) ? otherwise : then)
      taken();
    return;
  }
  auto branching = scf::IfOp::create(emit.builder, emit.location, condition.getScalar(),
                                     /*withElseRegion=*/static_cast<bool>(otherwise));
  OpBuilder::InsertionGuard guard(emit.builder);
  emit.builder.setInsertionPointToStart(branching.thenBlock());
  then();
  if (!otherwise)
    return;
  emit.builder.setInsertionPointToStart(branching.elseBlock());
  otherwise();
}

bool tgraph::splitByReducedAxes(Emitter &emit, ArrayRef<Buffer> inputs,
                                ArrayRef<NestOutput> outputs, NestBody body) {
  std::map<SmallVector<unsigned>, SmallVector<size_t>> groups;
  SmallVector<size_t> mapped;
  for (auto [position, output] : llvm::enumerate(outputs)) {
    auto axes = llvm::filter_to_vector(llvm::seq(output.buffer.getRank()), [&](unsigned axis) {
      return output.buffer.strides[axis].is(0) && !output.buffer.shape[axis].is(1);
    });
    (axes.empty() ? mapped : groups[axes]).push_back(position);
  }
  if (groups.size() < 2)
    return false;
  // Those may overwrite an input, so they come last.
  groups.rbegin()->second.append(mapped);
  for (const SmallVector<size_t> &group : llvm::make_second_range(groups)) {
    auto pick = [&](auto &&all) {
      return llvm::map_to_vector(group, [&](size_t position) { return all[position]; });
    };
    emit.emitNest(inputs, pick(outputs),
                  [&](ValueRange elements) -> SmallVector<Value> { return pick(body(elements)); });
  }
  return true;
}

Allocation tgraph::findAny(Emitter &emit, const Buffer &buffer, unsigned kept,
                           function_ref<Index(Value)> test) {
  Allocation flags =
      emit.allocate(emit.builder.getI1Type(), ArrayRef(buffer.shape).take_front(kept));
  emit.copy(Buffer::splat(emit.arrays().truth(false)), flags.buffer);
  NestOutput output{flags.buffer, Combiner::Or};
  for (unsigned axis : llvm::seq(kept, buffer.getRank()))
    output.buffer.insertAxis(axis, buffer.shape[axis]);
  emit.emitNest(buffer, output, [&](ValueRange elements) {
    return SmallVector<Value>{emit.materializeCondition(test(elements[0]))};
  });
  return flags;
}

Allocation tgraph::download(Emitter &emit, const Buffer &dense) {
  llvm::SaveAndRestore side(emit.isOnDevice, false);
  Allocation copy = emit.allocate(dense.element, dense.shape);
  emit.callRuntime("tgraph_cuda_download", emit.builder.getI32Type(),
                   {copy.buffer.data, dense.data,
                    emit.materialize(emit.getByteCount(dense.element, dense.shape))});
  return copy;
}

Value tgraph::fetchScalar(Emitter &emit, const Buffer &buffer) {
  if (buffer.splatValue)
    return buffer.splatValue;
  Allocation copy = download(emit, emit.denseBuffer(buffer.data, buffer.element, {}));
  Value scalar = emit.load(copy.buffer);
  emit.release(copy.storage);
  return scalar;
}
