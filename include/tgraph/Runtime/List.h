#ifndef TGRAPH_RUNTIME_LIST_H
#define TGRAPH_RUNTIME_LIST_H

#include "tgraph/Runtime/Context.h"

namespace tgraph::runtime {

/// What a `!tgraph.list` value is at run time. Items never change, so copies of a list share them.
class List : public Handle {
public:
  struct Item {
    /// The item as compiled code would pass it, pointing into the members below.
    std::vector<Slot> slots;
    std::vector<char> bytes;
    std::unique_ptr<Handle> list;
  };
  using Items = std::vector<std::shared_ptr<const Item>>;

  /// Items are arrays of this rank whose elements take `width` bytes, or lists if `width` is 0.
  List(int64_t rank, int64_t width, bool isFloat) : rank(rank), width(width), isFloat(isFloat) {}
  std::unique_ptr<Handle> clone() const override;

  /// Copies the value in `slots`.
  std::shared_ptr<const Item> makeItem(const Slot *slots) const;
  /// As PyTensor compares values: NaN equals NaN.
  bool areEqual(const Item &a, const Item &b) const;

  int64_t rank, width;
  bool isFloat;
  Items items;
};

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_LIST_H
