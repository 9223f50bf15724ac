#ifndef TGRAPH_RUNTIME_TILES_H
#define TGRAPH_RUNTIME_TILES_H

#include <cstdint>

namespace tgraph::runtime {

/// How the results of two tiles become one.
enum class TileJoin : uint8_t { Stack, AddF64, AddF32, AddI64, MaxF64, MinF64, All, Any };

/// A split operand or a result of a `tgraph.tiles`.
struct TileValue {
  int64_t rank;
  /// The bytes of one element.
  int64_t width;
  /// A `TileJoin`, for a result.
  int64_t join;
};

/// What the runtime knows of a `tgraph.tiles`. A `TileValue` follows for each split operand, and
/// then for each result.
struct TileLayout {
  int64_t splitCount;
  int64_t resultCount;
  int64_t argumentSlots;
};

/// Keeps tiles on the calling thread, unless `OMP_NUM_THREADS` is set. For a process that is one of
/// several workers.
void preferOneThread();

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_TILES_H
