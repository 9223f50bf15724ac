#ifndef TGRAPH_DIALECT_SUBSCRIPT_H
#define TGRAPH_DIALECT_SUBSCRIPT_H

#include "tgraph/Dialect/Shapes.h"

namespace tgraph {

/// How basic indexing treats one axis: an index, or a slice whose missing parts are null.
struct Subscript {
  Value index, start, stop, step;

  static Subscript at(Value index) { return {index, {}, {}, {}}; }
  static Subscript slice(Value start, Value stop, Value step = {}) {
    return {{}, start, stop, step};
  }

  bool isWhole() const { return *this == Subscript{}; }
  bool operator==(const Subscript &) const = default;
};
using Subscripts = SmallVector<Subscript, 3>;

/// The bits of one byte of an op's `layout`, in the order of its `bounds`.
enum SubscriptPart : int8_t { kIndexPart = 1, kStartPart = 2, kStopPart = 4, kStepPart = 8 };

Subscripts decodeSubscripts(ArrayRef<int8_t> layout, ValueRange bounds, unsigned rank);
/// Leaves out trailing whole slices, so that equal subscripts have one encoding.
void encodeSubscripts(ArrayRef<Subscript> subscripts, SmallVectorImpl<int8_t> &layout,
                      SmallVectorImpl<Value> &bounds);

/// The positions `first + k * step` for k below `count`. `first` is in range only if there are any.
struct Progression {
  Index first, step, count;
};

/// The positions that `subscript` selects on an axis of length `extent`. Requires an index to be in
/// range and a step not to be zero.
Progression resolveSubscript(ShapeContext &shapes, const Subscript &subscript, Index extent);

struct ConstantProgression {
  int64_t first, step, count;
};

/// Nothing if a bound or the extent is not constant, or if the subscript would raise.
std::optional<ConstantProgression> resolveConstantSubscript(const Subscript &subscript,
                                                            int64_t extent);

constexpr StringLiteral kIndexOutOfBounds = "index {0} is out of bounds for an axis of size {1}";

/// Requires `index` to be in range, and counts it from the start.
Index resolveIndex(ShapeContext &shapes, Index index, Index extent);

} // namespace tgraph

#endif // TGRAPH_DIALECT_SUBSCRIPT_H
