// Ops that the runtime or the host carries out.

#include "Device/Lowerings.h"
#include "SmallSolvers.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Distributions.h"

using namespace tgraph;
using Distribution = runtime::DistributionSignature;

void FunctionLowering::lower(RandomOp op, const Shape &shape) {
  const Distribution *law = runtime::findDistribution(op.getDistribution());
  Allocation generator = takeFor(op->getResult(0), op.getRngMutable());
  Allocation draws = allocate(getElementType(op.getDraws()), shape);

  Storage runs = temporaries.emplace_back(allocateSlots(3 * std::ssize(law->parameters)));
  Slots slots(*this, runs.base);
  for (auto [parameter, kind] : llvm::zip(op.getParameters(), law->parameters)) {
    unsigned rank = getRank(parameter);
    bool isVector = Distribution::isVector(kind);
    Index length = isVector ? extent(parameter, rank - 1) : 1;
    slots.write(getDense(parameter).data);
    slots.write(materialize(rank > isVector ? length : 0));
    slots.write(materialize(length));
  }

  Index count = sizeOf(ArrayRef(shape).take_front(op.getSize().size()));
  callRuntime("tgraph_draw", builder.getI32Type(),
              {generator.buffer.data, materialize(law - runtime::kDistributionSignatures.data()),
               runs.base, materialize(count), draws.buffer.data});
  bind(op.getNext(), generator);
  bind(op.getDraws(), draws);
}

int64_t FunctionLowering::countSlots(ValueRange values) {
  int64_t count = 0;
  for (Value value : values)
    count += 1 + getRank(value);
  return count;
}

Value FunctionLowering::passInSlots(ValueRange values) {
  Value data = temporaries.emplace_back(allocateSlots(countSlots(values))).base;
  Slots slots(*this, data);
  for (Value value : values)
    writeValue(slots, getRank(value) > 0 ? getDense(value) : get(value));
  return data;
}

void FunctionLowering::receiveInSlots(ValueRange values, function_ref<void(Value)> call) {
  Value data = temporaries.emplace_back(allocateSlots(countSlots(values))).base;
  call(data);
  Slots slots(*this, data);
  for (Value value : values)
    readValue(slots, value, Storage::Kind::Arena);
}

void FunctionLowering::markPart(ArrayAttr label) {
  constexpr size_t kFields = 3;
  SmallVector<char> text;
  for (size_t field : llvm::seq(kFields)) {
    if (auto own = field < label.size() ? dyn_cast<StringAttr>(label[field]) : nullptr)
      llvm::replace_copy(own.getValue(), std::back_inserter(text), '\0', ' ');
    text.push_back('\0');
  }
  auto type = RankedTensorType::get(std::ssize(text), builder.getI8Type());
  callRuntime("tgraph_mark", {}, getAddress(DenseElementsAttr::getFromRawBuffer(type, text)));
}

static bool isStandIn(ForeignOp op) {
  return op.getIdAttr().getInt() == kStandInId && op.getNumOperands() == 1 &&
         op.getNumResults() == 1 && isa<ListType>(op.getOperandTypes()[0]) &&
         !isArrayType(op.getResultTypes()[0]);
}

void FunctionLowering::lower(ForeignOp op) {
  if (isStandIn(op)) {
    Allocation handle = clone(get(op.getOperand(0)));
    handle.buffer.element = op.getResultTypes()[0];
    bind(op.getResult(0), handle);
    return;
  }
  receiveInSlots(op.getResults(), [&](Value results) {
    callRuntime("tgraph_foreign", builder.getI32Type(),
                {materialize(op.getIdAttr().getInt()), passInSlots(op.getInputs()), results});
  });
}

/// Writes a `runtime::View` of an array with at most two axes.
static void writeView(Emitter &emit, Emitter::Slots &slots, Buffer core) {
  while (core.getRank() < 2) {
    core.shape.push_back(1);
    core.strides.push_back(1);
  }
  slots.write(core.data);
  for (Index number : llvm::concat<Index>(core.shape, core.strides))
    slots.write(emit.materialize(number));
}

void FunctionLowering::callKernel(Value routine, Value element, Value views) {
  callRuntime("tgraph_routine", builder.getI32Type(), {routine, element, views});
}

void FunctionLowering::lower(RoutineOp op) {
  if (isOnDevice) {
    lowerOnDevice(*this, op);
    return;
  }
  if (op.is(RoutineKind::Gemm) && !source.isInPipeline) {
    lowerGemm(op);
    return;
  }
  const CoreSignature &routine = op.getSignature();
  SmallVector<Shape> shapes(results);
  SmallVector<Allocation> allocations;
  SmallVector<Buffer> arrays;
  SmallVector<bool> areBatched;
  for (auto [operand, argument] : llvm::zip(op.getInputsMutable(), routine.operands)) {
    if (argument.isExtent())
      continue;
    Buffer &array = arrays.emplace_back(get(operand.get()));
    areBatched.push_back(array.getRank() > argument.getCoreRank());
    if (std::cmp_equal(operand.getOperandNumber(), routine.updatedOperand)) {
      array = allocations.emplace_back(takeFor(op->getResult(0), operand)).buffer;
    } else if (array.splatValue) {
      array.data = temporaries.emplace_back(allocate(array.element, {}).storage).base;
      store(std::exchange(array.splatValue, {}), array);
    }
  }
  for (size_t result : llvm::seq(allocations.size(), shapes.size())) {
    arrays.push_back(
        allocations.emplace_back(allocate(getElementType(op.getResult(result)), shapes[result]))
            .buffer);
    areBatched.push_back(true);
  }

  constexpr int64_t kSlotsPerView = sizeof(runtime::View) / sizeof(runtime::Slot);
  Value views = temporaries.emplace_back(allocateSlots(kSlotsPerView * std::ssize(arrays))).base;
  Index hasNoWork = op.getBatchRank() > 0;
  for (const Shape &shape : shapes)
    hasNoWork = hasNoWork.is(0) ? hasNoWork : both(hasNoWork, isEmpty(shape));
  auto descend = [&](auto &self, unsigned axis, ArrayRef<Buffer> outer) -> void {
    if (axis == op.getBatchRank()) {
      // Outside a loop, the call would save more time in compiling than it costs.
      if ((axis > 0 || op->getParentOfType<ScanOp>()) &&
          emitSmallSolver(*this, routine.facts, outer))
        return;
      Slots slots(*this, views);
      for (const Buffer &core : outer)
        writeView(*this, slots, core);
      callKernel(
          materialize(runtime::findKernelSet(routine.name) - runtime::getKernelSets().data()),
          materialize(*op.getKernelElement()), views);
      return;
    }
    emitFor(0, select(hasNoWork, 0, shapes[0][axis]), 1, {}, [&](Value position, ValueRange) {
      SmallVector<Buffer> inner(outer);
      for (auto [array, isBatched] : llvm::zip(inner, areBatched))
        array = isBatched ? getRow(array, position) : array;
      self(self, axis + 1, inner);
      return SmallVector<Value>();
    });
  };
  descend(descend, 0, arrays);
  for (auto [result, allocation] : llvm::zip(op.getResults(), allocations))
    bind(result, allocation);
}
