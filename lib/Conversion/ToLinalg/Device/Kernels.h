// The parts from which work on the device is built.

#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_DEVICE_KERNELS_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_DEVICE_KERNELS_H

#include "../Emitter.h"

namespace tgraph {

/// Emits an `scf.parallel` for the device. `body` emits scalar code, which can neither allocate nor
/// raise.
void emitKernel(Emitter &emit, Index threads, function_ref<void(Value thread)> body);
/// A kernel with a thread for each position in `shape`.
void forEachPosition(Emitter &emit, ArrayRef<Index> shape,
                     function_ref<void(ArrayRef<Index> position)> body);

/// The position that comes `flat`th in C order.
Shape unravel(Emitter &emit, Index flat, ArrayRef<Index> shape);
/// What is left of `buffer` once its leading axes are fixed.
Buffer getEntry(Emitter &emit, Buffer buffer, ArrayRef<Index> position);
/// For an index that is in range, and may be negative.
Index countFromStart(ShapeContext &shapes, Index index, Index extent);

/// Emits only the branch that is taken, if that is known. `otherwise` may be null.
void emitIf(Emitter &emit, Index condition, function_ref<void()> then,
            function_ref<void()> otherwise = {});

/// The threads of a kernel can share out only one set of reduced axes. If the outputs have several,
/// this emits a nest for each, and returns true.
bool splitByReducedAxes(Emitter &emit, ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs,
                        NestBody body);

/// For each position along the first `kept` axes, whether any element there passes the test.
Allocation findAny(Emitter &emit, const Buffer &buffer, unsigned kept,
                   function_ref<Index(Value element)> test);

/// A dense copy on the host, for which it waits.
Allocation download(Emitter &emit, const Buffer &dense);
/// The one element of an array on the device.
Value fetchScalar(Emitter &emit, const Buffer &buffer);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_DEVICE_KERNELS_H
