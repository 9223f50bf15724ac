// Finding the rows of a data set that are equal. A label is the number of a row's group.

#include "Groups.h"

#include <cstring>
#include <numeric>

namespace tgraph::runtime {

static constexpr uint64_t kFirstTableSize = 8;
static constexpr int64_t kRowsBetweenPolls = 1 << 16;

Grouping::Grouping(Workspace &workspace, Vector<int64_t> labels)
    : rows(workspace.take<int64_t>(labels.rows)) {
  labels.forEach([&](int64_t label, int64_t, int64_t) {
    require(label >= 0 && label < labels.rows, "IndexError", "a group's label is out of bounds");
    count = std::max(count, label + 1);
  });
  starts = workspace.take<int64_t>(count + 2);
  starts.fill(0);
  labels.forEach([&](int64_t label, int64_t, int64_t) { ++starts(label + 2); });
  std::partial_sum(starts.data, starts.data + starts.rows, starts.data);
  labels.forEach([&](int64_t label, int64_t row, int64_t) { rows(starts(label + 1)++) = row; });
}

template <typename T>
static uint64_t getBits(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(value));
  return bits;
}

/// Parts each group by the bits of `keys`. The parts of a group get consecutive labels.
template <typename T>
static void groupRows(Workspace &workspace, Vector<int64_t> labels, Matrix<T> keys,
                      Vector<int64_t> finer, Vector<int64_t> members, Vector<int64_t> sizes,
                      Vector<int64_t> count) {
  Grouping groups(workspace, labels);
  // Only as much of this is touched as the distinct rows need.
  uint64_t maxSize = std::bit_ceil<uint64_t>(4 * keys.rows + kFirstTableSize);
  int64_t *table = workspace.take<int64_t>(static_cast<int64_t>(maxSize)).data;
  uint64_t size = 0;
  auto areEqual = [&](int64_t a, int64_t b) {
    for (int64_t column = 0; column < keys.columns; ++column)
      if (getBits(keys(a, column)) != getBits(keys(b, column)))
        return false;
    return true;
  };
  auto findSlot = [&](int64_t row) -> int64_t & {
    uint64_t hash = 0;
    for (int64_t column = 0; column < keys.columns; ++column) {
      hash ^= getBits(keys(row, column));
      hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    }
    uint64_t slot = hash >> std::countl_zero(size - 1);
    while (table[slot] >= 0 && !areEqual(members(table[slot]), row))
      slot = (slot + 1) & (size - 1);
    return table[slot];
  };
  members.fill(0);
  sizes.fill(0);
  count(0) = 0;
  for (int64_t group = 0; group < groups.count; ++group) {
    int64_t first = count(0);
    size = 0;
    groups.getRows(group).forEach([&](int64_t row, int64_t, int64_t) {
      if (std::cmp_greater_equal(2 * (count(0) - first), size)) {
        size = std::max(2 * size, kFirstTableSize);
        std::fill_n(table, size, -1);
        for (int64_t label = first; label < count(0); ++label)
          findSlot(members(label)) = label;
      }
      if (row % kRowsBetweenPolls == 0)
        workspace.poll();
      int64_t &label = findSlot(row);
      if (label < 0)
        members(label = count(0)++) = row;
      ++sizes(finer(row) = label);
    });
  }
}

void addGroups(RoutineTable &table) { table.emplace_back("group_rows", TGRAPH_FOR_ALL(groupRows)); }

} // namespace tgraph::runtime
