// How arguments, results and other values cross between the two memories.

#include "Analysis/FixedData.h"
#include "Lowerings.h"

using namespace tgraph;

static Value countBytes(Emitter &emit, const Buffer &buffer) {
  return emit.materialize(emit.getByteCount(buffer.element, buffer.shape));
}

void tgraph::startDevice(FunctionLowering &emit, Block &body) {
  emit.callRuntime("tgraph_cuda_start", emit.builder.getI32Type(), {});
  for (Value argument : body.getArguments()) {
    if (getRank(argument) == 0 ||
        llvm::all_of(argument.getUsers(), llvm::IsaPred<UploadOp, DimOp, ShapeOp>))
      continue;
    Buffer buffer = emit.get(argument);
    buffer.base = buffer.data = emit.callRuntime("tgraph_cuda_host_argument", emit.getPointerType(),
                                                 {buffer.data, countBytes(emit, buffer)});
    emit.bind(argument, buffer);
  }
}

Buffer tgraph::giveFromDevice(Emitter &emit, Buffer dense) {
  dense.data = emit.callRuntime("tgraph_cuda_result", emit.getPointerType(),
                                {dense.data, countBytes(emit, dense)});
  return dense;
}

void FunctionLowering::lower(UploadOp op) {
  Value input = op.getInput();
  if (get(input).splatValue) {
    bind(op, get(input));
    return;
  }
  Buffer dense = getDense(input);
  Value bytes = countBytes(*this, dense);
  if (!outlivesCall(input)) {
    llvm::SaveAndRestore side(isOnDevice, true);
    Allocation copy = allocate(dense.element, dense.shape);
    callRuntime("tgraph_cuda_upload", builder.getI32Type(), {copy.buffer.data, dense.data, bytes});
    bind(op, copy);
    return;
  }
  auto argument = dyn_cast<BlockArgument>(input);
  auto once = input.getDefiningOp<OnceOp>();
  bool isBound = argument || (once && !once.getInputs().empty());
  Value data = argument && !FixedData::getMark(argument)
                   ? callRuntime("tgraph_cuda_argument", getPointerType(), {dense.data, bytes})
                   : callRuntime("tgraph_cuda_resident", getPointerType(),
                                 {createOnce(source.name + "_upload"), materialize(isBound),
                                  dense.data, bytes});
  bind(op, denseBuffer(data, dense.element, dense.shape));
}

void FunctionLowering::lower(DownloadOp op) {
  llvm::SaveAndRestore side(isOnDevice, true);
  if (get(op.getInput()).splatValue)
    bind(op, get(op.getInput()));
  else
    bind(op, download(*this, getDense(op.getInput())));
}

DeviceTotals::DeviceTotals(FunctionLowering &emit, ArrayRef<OpResult> results,
                           ArrayRef<ReductionAttr> reductions)
    : emit(emit) {
  for (auto [result, reduction] : llvm::zip(results, reductions))
    if (emit.isOnDevice && getRank(result) == 0)
      combiners[result] = reduction.getCombiner();
  if (combiners.empty())
    return;
  memory = emit.allocate(emit.builder.getI64Type(), Index(std::ssize(combiners)));
  emitKernel(emit, 1, [&](Value) {
    for (auto [result, combiner] : combiners)
      emit.store(emit.arrays().constant(result.getType(), getIdentity(combiner, result.getType())),
                 locate(memory.buffer, result));
  });
}

Buffer DeviceTotals::locate(const Buffer &slots, Value result) {
  Buffer slot = emit.getRow(slots, combiners.find(result) - combiners.begin());
  slot.element = result.getType();
  return slot;
}

std::optional<NestOutput> DeviceTotals::find(Value result, ArrayRef<Index> shape) {
  if (!combiners.contains(result))
    return std::nullopt;
  NestOutput output{locate(memory.buffer, result), combiners[result]};
  for (auto [axis, extent] : llvm::enumerate(shape))
    output.buffer.insertAxis(axis, extent);
  return output;
}

void DeviceTotals::bind() {
  if (combiners.empty())
    return;
  Allocation copy = download(emit, memory.buffer);
  for (Value result : llvm::make_first_range(combiners))
    emit.bind(result, Buffer::splat(emit.load(locate(copy.buffer, result))));
  emit.release(copy.storage);
  emit.release(memory.storage);
}
