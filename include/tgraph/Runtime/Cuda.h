// What the compiler and the runtime share about NVIDIA's GPUs.

#ifndef TGRAPH_RUNTIME_CUDA_H
#define TGRAPH_RUNTIME_CUDA_H

#include <cstdint>
#include <string>
#include <vector>

namespace tgraph::runtime::cuda {

/// Where libdevice is sought, and the libraries that the system's loader does not find.
std::vector<std::string> getFolders();
void addFolder(std::string folder);

/// Dense integers on the device.
struct IndexArray {
  void *data;
  int64_t count;
  /// The bytes of an element.
  int64_t width;
  int64_t isUnsigned;
};

/// The positions of a scatter, sorted by their indices and cut into runs that one thread adds up.
/// The arrays are on the device, in one block that starts at `order`.
struct ScatterPlan {
  int64_t *order;
  /// Into `order`, with one more for the end.
  int64_t *runStarts;
  /// Into the runs, with one more for the end.
  int64_t *keyStarts;
  /// The distinct indices, counted from the start.
  int64_t *keys;
  int64_t runCount, keyCount;
};

/// Dense matrices on the device, one after another. One alone serves a whole batch.
struct Matrices {
  char *data;
  /// The bytes of an element: 4 or 8.
  int64_t width;
  int64_t count, rows, columns;
  /// Whether they are stored by columns.
  int64_t isTransposed;

  bool isEmpty() const { return count == 0 || rows == 0 || columns == 0; }
  int64_t getBytes() const { return count * rows * columns * width; }
  /// In elements.
  int64_t getStride() const { return count == 1 ? 0 : rows * columns; }
};

} // namespace tgraph::runtime::cuda

#endif // TGRAPH_RUNTIME_CUDA_H
