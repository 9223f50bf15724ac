// Fourier transforms along any axes, and convolutions.

#include "Conveniences.h"

namespace tgraph::numpy {

static Value checkLength(GraphBuilder &graph, Value length) {
  length = graph.toIndex(length);
  return graph.check(length, graph.make<LtOp>(graph.index(0), length), "ValueError",
                     "an FFT needs at least one point");
}

Value joinParts(GraphBuilder &graph, Complex z) {
  int64_t last = getRank(z.real);
  return graph.join({graph.expandDims(z.real, last), graph.expandDims(z.imaginary, last)}, last);
}

Complex fft(GraphBuilder &graph, Complex z, Value length, unsigned axis) {
  int64_t last = getRank(z.real) - 1;
  z = {moveAxis(graph, z.real, axis, last), moveAxis(graph, z.imaginary, axis, last)};
  auto op = apply<FftOp>(graph, z.real, z.imaginary, checkLength(graph, length));
  return {moveAxis(graph, op.getRealResult(), last, axis),
          moveAxis(graph, op.getImaginaryResult(), last, axis)};
}

/// Transforms along each axis that `lengths` names, but for the last.
static Complex transformOthers(GraphBuilder &graph, Complex z, ValueRange lengths) {
  unsigned axis = getRank(z.real) - lengths.size();
  for (Value length : lengths.drop_back())
    z = fft(graph, z, length, axis++);
  return z;
}

Complex rfftn(GraphBuilder &graph, Value x, ValueRange lengths) {
  auto op = apply<RealFftOp>(graph, x, checkLength(graph, lengths.back()));
  return transformOthers(graph, {op.getReal(), op.getImaginary()}, lengths);
}

Value irfftn(GraphBuilder &graph, Complex z, ValueRange lengths) {
  // With its parts swapped before and after, the forward transform is the inverse.
  Complex swapped = transformOthers(graph, {z.imaginary, z.real}, lengths);
  return apply<InverseRealFftOp>(graph, swapped.imaginary, swapped.real,
                                 checkLength(graph, lengths.back()));
}

Value convolve(GraphBuilder &graph, Value a, Value b, Value isFull) {
  Type type = promoteTypes(getElementType(a), getElementType(b));
  if (getRank(a) == 2)
    return graph.convolve({a}, {b}, isFull, type);
  Value row = graph.expandDims(a, 0);
  return graph.row(graph.convolve({row}, {graph.expandDims(b, 0)}, isFull, type), 0);
}

} // namespace tgraph::numpy
