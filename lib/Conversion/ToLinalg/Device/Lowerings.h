// The ops whose code on the device is not the loop nests that the host would run.

#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_DEVICE_LOWERINGS_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_DEVICE_LOWERINGS_H

#include "../FunctionLowering.h"
#include "Kernels.h"

namespace tgraph {

void lowerOnDevice(FunctionLowering &emit, GatherOp op, const Shape &shape);
void lowerOnDevice(FunctionLowering &emit, ScatterOp op, const Shape &shape);
void lowerOnDevice(FunctionLowering &emit, RoutineOp op);
void lowerOnDevice(FunctionLowering &emit, ScanOp op);

/// Starts a placed function. Any argument may be on the device, so this fetches those that the host
/// reads.
void startDevice(FunctionLowering &emit, Block &body);
/// A result of the function, where its caller wants it.
Buffer giveFromDevice(Emitter &emit, Buffer dense);

/// Runs `complain` on a copy on the host, unless all `indices` suit an axis of this extent.
void downloadIfOutOfRange(FunctionLowering &emit, Value indices, Index extent,
                          function_ref<void(const Buffer &)> complain);

/// A dense array of integers with the values of `indices`, for a `DeviceScatter`.
Buffer getIndicesToSort(FunctionLowering &emit, Value indices);

/// The scalar results of a nest on the device. They lie side by side, so the host waits only once.
/// On the host it has none.
class DeviceTotals {
public:
  DeviceTotals(FunctionLowering &emit, ArrayRef<OpResult> results,
               ArrayRef<ReductionAttr> reductions);

  /// For a nest of this shape.
  std::optional<NestOutput> find(Value result, ArrayRef<Index> shape);
  void bind();

private:
  Buffer locate(const Buffer &slots, Value result);

  FunctionLowering &emit;
  llvm::MapVector<Value, Combiner> combiners;
  Allocation memory;
};

/// Writes rows at indices that may repeat. The runtime sorts those, so that no two threads write
/// one entry, and the order of a sum is fixed.
class DeviceScatter {
public:
  /// `indices` are dense and in range. They are read only here.
  DeviceScatter(Emitter &emit, const Buffer &indices, Index extent);

  /// Both arrays have rows of `width` elements, and are dense, though `rows` may be a splat. This
  /// can be called once.
  void apply(const Buffer &table, const Buffer &rows, Index width, Update update);

private:
  Emitter *emit;
  /// As in `runtime::cuda::ScatterPlan`.
  Buffer order, runStarts, keyStarts, keys;
  Index runCount, keyCount;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_DEVICE_LOWERINGS_H
