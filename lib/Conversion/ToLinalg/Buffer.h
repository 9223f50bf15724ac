#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_BUFFER_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_BUFFER_H

#include "tgraph/Dialect/Shapes.h"

namespace tgraph {

/// A piece of memory, or a handle, that someone must end.
struct Storage {
  enum class Kind : uint8_t {
    Arena,
    Device,
    Handle,
    /// A stack slot, which can be used again once released.
    Stack,
    /// The stack slot of a carry, seen from the body: it may be overwritten but not released.
    Carry,
    /// A mutable argument, or a tile's part of a result: the same, and it may be returned as it is.
    Caller,
  };

  Kind kind = Kind::Arena;
  Value base;
};

/// Where the elements of an array are. It exists only at compile time.
struct Buffer {
  /// An array whose elements all equal `value`, which needs no memory.
  static Buffer splat(Value value, ArrayRef<Index> shape = {}) {
    return {value.getType(), Shape(shape), Shape(shape.size(), 0), {}, {}, value};
  }

  unsigned getRank() const { return shape.size(); }
  /// Whether the elements lie in C order without gaps.
  bool isDense() const;
  /// Whether one step along `outer` goes exactly past all of `inner`.
  bool areAdjacent(unsigned outer, unsigned inner) const;

  /// Adds an axis along which the elements repeat.
  void insertAxis(unsigned axis, Index extent);
  void eraseAxis(unsigned axis);

  Type element;
  Shape shape;
  /// In elements.
  Shape strides;
  /// The first element, or the handle. Null for a splat.
  Value data;
  /// The start of the memory that `data` points into.
  Value base;
  Value splatValue = {};
};

/// Whether vectors along rows of this shape would be mostly empty, and those along columns full.
bool hasShortRows(ArrayRef<Index> shape);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_BUFFER_H
