// The abstract convolution, by cuDNN.

#include "Calls.h"

#include <optional>

namespace tgraph::runtime {
using namespace cuda;

namespace {
struct Geometry {
  Matrices signal, kernel;
  int64_t rowPadding, columnPadding;
};
} // namespace

/// cuDNN pads both ends alike, and cannot crop.
static std::optional<Geometry> findGeometry(const Matrices &out, const Matrices &signal,
                                            const Matrices &kernel) {
  int64_t rows = out.rows - 1 + kernel.rows - signal.rows;
  int64_t columns = out.columns - 1 + kernel.columns - signal.columns;
  if (signal.isEmpty() || kernel.isEmpty() || rows < 0 || columns < 0 || rows % 2 || columns % 2)
    return std::nullopt;
  return Geometry{signal, kernel, rows / 2, columns / 2};
}

template <typename Descriptor>
static auto create(const Entry<Descriptor **> &make, const Entry<Descriptor *> &destroy) {
  Descriptor *descriptor = nullptr;
  make(&descriptor);
  return std::unique_ptr<Descriptor, int (*)(Descriptor *)>(descriptor, destroy.unchecked);
}

/// Signals that share a kernel are a batch of images. Otherwise each kernel is a channel.
template <typename T>
static void convolve(Session &session, const Matrices &out, const Geometry &geometry, T alpha,
                     T beta) {
  const auto &[signal, kernel, rowPadding, columnPadding] = geometry;
  const DnnApi &api = getDnnApi();
  int type = sizeof(T) == sizeof(float) ? kDnnFloat : kDnnDouble;
  int images = kernel.count == 1 ? narrow(signal.count) : 1;
  int groups = narrow(signal.count) / images;
  auto describe = [&](const Matrices &matrices, int channels) {
    auto tensor = create(api.cudnnCreateTensorDescriptor, api.cudnnDestroyTensorDescriptor);
    api.cudnnSetTensor4dDescriptor(tensor.get(), kChannelsFirst, type, images, channels,
                                   narrow(matrices.rows), narrow(matrices.columns));
    return tensor;
  };
  auto input = describe(signal, groups);
  auto output = describe(out, narrow(kernel.count));
  auto filter = create(api.cudnnCreateFilterDescriptor, api.cudnnDestroyFilterDescriptor);
  api.cudnnSetFilter4dDescriptor(filter.get(), type, kChannelsFirst, narrow(kernel.count), 1,
                                 narrow(kernel.rows), narrow(kernel.columns));
  auto how = create(api.cudnnCreateConvolutionDescriptor, api.cudnnDestroyConvolutionDescriptor);
  api.cudnnSetConvolution2dDescriptor(how.get(), narrow(rowPadding), narrow(columnPadding), 1, 1, 1,
                                      1, kFlipsFilter, type);
  api.cudnnSetConvolutionGroupCount(how.get(), groups);
  api.cudnnSetConvolutionMathType(how.get(), kFullPrecision);

  // This algorithm sums the products themselves, and in a fixed order.
  Dnn dnn = session.getDnn();
  size_t bytes = 0;
  api.cudnnGetConvolutionForwardWorkspaceSize(dnn, input.get(), filter.get(), how.get(),
                                              output.get(), kImplicitGemm, &bytes);
  void *work = session.allocate(bytes);
  // Where only the scale has a batch, every member is the same convolution.
  for (int64_t member = 0; member < out.count; member += images * kernel.count)
    api.cudnnConvolutionForward(dnn, &alpha, input.get(), signal.data, filter.get(), kernel.data,
                                how.get(), kImplicitGemm, work, bytes, &beta, output.get(),
                                out.data + member * out.getStride() * out.width);
  session.release(work);
}

int32_t tgraph_cuda_convolve(Context *context, const Matrices *operands, double alpha,
                             double beta) {
  const Matrices &out = operands[0];
  if (out.isEmpty())
    return 0;
  Matrices large = operands[1];
  Matrices small = operands[2];
  if (small.rows * small.columns > large.rows * large.columns)
    std::swap(large, small);
  std::optional<Geometry> geometry = findGeometry(out, large, small);
  if (!geometry)
    geometry = findGeometry(out, small, large);
  return runGuarded(context, "convolve", {operands, 3}, [&](Session &session) {
    constexpr unsigned char kByteOfNan = 0xff;
    if (!geometry)
      session.fill(out.data, kByteOfNan, out.getBytes());
    else if (out.width == sizeof(float))
      convolve(session, out, *geometry, static_cast<float>(alpha), static_cast<float>(beta));
    else
      convolve(session, out, *geometry, alpha, beta);
  });
}

} // namespace tgraph::runtime
