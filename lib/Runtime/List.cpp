#include "tgraph/Runtime/Symbols.h"

#include <algorithm>
#include <cmath>

namespace tgraph::runtime {

std::unique_ptr<Handle> List::clone() const {
  auto copy = std::make_unique<List>(rank, width, isFloat);
  copy->items = items;
  return copy;
}

std::shared_ptr<const List::Item> List::makeItem(const Slot *slots) const {
  auto item = std::make_shared<Item>();
  item->slots.assign(slots, slots + 1 + rank);
  if (width == 0) {
    item->list = static_cast<Handle *>(slots->pointer)->clone();
    item->slots[0].pointer = item->list.get();
    return item;
  }
  int64_t size = width;
  for (Slot extent : std::span(slots + 1, rank))
    size *= extent.integer;
  const char *data = static_cast<const char *>(rank == 0 ? slots : slots->pointer);
  item->bytes.assign(data, data + size);
  if (rank > 0)
    item->slots[0].pointer = item->bytes.data();
  return item;
}

template <typename Real>
static bool haveEqualFloats(const List::Item &a, const List::Item &b) {
  auto read = [](const List::Item &item) {
    return std::span(reinterpret_cast<const Real *>(item.bytes.data()),
                     item.bytes.size() / sizeof(Real));
  };
  return std::ranges::equal(
      read(a), read(b), [](Real x, Real y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

bool List::areEqual(const Item &a, const Item &b) const {
  if (width == 0) {
    const auto &inner = static_cast<const List &>(*a.list);
    return std::ranges::equal(inner.items, static_cast<const List &>(*b.list).items,
                              [&](const auto &x, const auto &y) { return inner.areEqual(*x, *y); });
  }
  if (!std::ranges::equal(std::span(a.slots).subspan(1), std::span(b.slots).subspan(1), {},
                          &Slot::integer, &Slot::integer))
    return false;
  if (!isFloat)
    return a.bytes == b.bytes;
  return width == sizeof(float) ? haveEqualFloats<float>(a, b) : haveEqualFloats<double>(a, b);
}

/// Returns a status.
template <typename Action>
static int32_t guardMemory(Context *context, Action action) {
  try {
    action();
  } catch (const std::bad_alloc &) {
    context->fail("MemoryError", "cannot allocate memory for a list");
    return 1;
  }
  return 0;
}

Handle *tgraph_list_create(Context *context, int64_t rank, int64_t width, int64_t isFloat) {
  Handle *list = nullptr;
  guardMemory(context,
              [&] { list = context->adopt(std::make_unique<List>(rank, width, isFloat)); });
  return list;
}

int32_t tgraph_list_append(Context *context, List *list, const Slot *item) {
  return guardMemory(context, [&] { list->items.push_back(list->makeItem(item)); });
}

void tgraph_list_length(Context *, const List *list, Slot *length) {
  length->integer = std::ssize(list->items);
}

int32_t tgraph_list_get(Context *context, const List *list, int64_t position, Slot *item) {
  const List::Item &stored = *list->items[position];
  std::ranges::copy(stored.slots, item);
  if (stored.list)
    return guardMemory(context, [&] { item->pointer = context->adopt(stored.list->clone()); });
  if (list->rank == 0)
    return 0;
  item->pointer = tgraph_allocate(context, std::ssize(stored.bytes), 1);
  if (item->pointer)
    std::ranges::copy(stored.bytes, static_cast<char *>(item->pointer));
  return !item->pointer;
}

int32_t tgraph_list_splice(Context *context, List *list, int64_t start, int64_t stop,
                           const List *inserted) {
  return guardMemory(context, [&] {
    List::Items &items = list->items;
    items.insert(items.erase(items.begin() + start, items.begin() + stop), inserted->items.begin(),
                 inserted->items.end());
  });
}

int32_t tgraph_list_take(Context *context, List *list, const int64_t *positions, int64_t count) {
  std::span wanted(positions, count);
  auto isInRange = [&](int64_t k) { return k >= 0 && k < std::ssize(list->items); };
  if (!std::ranges::all_of(wanted, isInRange)) {
    context->fail("IndexError", "list index out of range");
    return 1;
  }
  return guardMemory(context, [&] {
    List::Items taken(count);
    std::ranges::transform(wanted, taken.begin(), [&](int64_t k) { return list->items[k]; });
    list->items = std::move(taken);
  });
}

int32_t tgraph_list_find(Context *context, const List *list, const Slot *item, Slot *found) {
  return guardMemory(context, [&] {
    std::shared_ptr<const List::Item> sought = list->makeItem(item);
    auto matches = [&](const auto &other) { return list->areEqual(*sought, *other); };
    auto first = std::ranges::find_if(list->items, matches);
    found[0].integer = first - list->items.begin();
    found[1].integer = std::count_if(first, list->items.end(), matches);
  });
}

} // namespace tgraph::runtime
