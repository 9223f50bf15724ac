#include "Plan.h"

#include <cstring>

namespace tgraph::runtime {

static constexpr int64_t kHeaderSize = sizeof(Plan::Header) / sizeof(int64_t);
static constexpr int64_t kNodeSize = sizeof(Supernode) / sizeof(int64_t);

Plan::Plan(Vector<int64_t> array) {
  require(array.rows >= kHeaderSize && array.rowStride == 1 && array(0) == header.mark,
          "ValueError", "the array is not the plan of a factor");
  std::memcpy(&header, array.data, sizeof(header));
  requireLength(array.rows, kHeaderSize + kNodeSize * header.nodes + header.order + header.entries +
                                2 * header.listed);
  nodes = {reinterpret_cast<const Supernode *>(array.data + kHeaderSize),
           static_cast<size_t>(header.nodes)};
  places = array.data + kHeaderSize + kNodeSize * header.nodes;
  slots = places + header.order;
  columns = slots + header.entries;
  inParent = columns + header.listed;
}

namespace {
class Planner {
public:
  Planner(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
          Vector<int64_t> given);
  std::vector<int64_t> write() const;

private:
  int64_t getEarlier(int64_t entry) const {
    return std::min(places[rows(entry)], places[columns(entry)]);
  }
  int64_t getLater(int64_t entry) const {
    return std::max(places[rows(entry)], places[columns(entry)]);
  }
  void findTree();
  void putChildrenFirst();
  void findSupernodes();
  void listColumns();
  void placeUpdates();

  Workspace &workspace;
  Vector<int64_t> rows, columns;
  int64_t order;
  Plan::Header header;
  /// For each row of the factor, its parent in the elimination tree or `order`, and its entries.
  std::vector<int64_t> parents, counts;
  std::vector<int64_t> places, nodeOfRow, listed, inParent, slots;
  std::vector<Supernode> nodes;
};
} // namespace

Planner::Planner(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
                 Vector<int64_t> given)
    : workspace(workspace), rows(rows), columns(columns), order(given.rows), places(order) {
  require(findExtent({rows, columns, given}) <= order, "IndexError",
          "a sparse index is out of bounds");
  std::vector<bool> isTaken(order);
  for (int64_t k = 0; k < order; ++k) {
    require(!isTaken[given(k)], "ValueError", "two rows have one place");
    isTaken[places[k] = given(k)] = true;
  }
  findTree();
  putChildrenFirst();
  findSupernodes();
  listColumns();
  placeUpdates();
  header.order = order;
  header.entries = rows.rows;
  header.nodes = std::ssize(nodes);
  header.listed = std::ssize(listed);
}

/// A column of the factor has an entry in each row on the paths up from those of the matrix.
void Planner::findTree() {
  constexpr int64_t kColumnsBetweenPolls = 256;
  Lines above(workspace, order, rows.rows, [&](int64_t entry) { return getLater(entry); });
  parents.assign(order, order);
  counts.assign(order, 1);
  std::vector<int64_t> lastSeen(order, -1);
  for (int64_t column = 0; column < order; ++column) {
    if (column % kColumnsBetweenPolls == 0)
      workspace.poll();
    lastSeen[column] = column;
    for (int64_t entry : above[column]) {
      for (int64_t row = getEarlier(entry); lastSeen[row] != column; row = parents[row]) {
        lastSeen[row] = column;
        ++counts[row];
        parents[row] = std::min(parents[row], column);
      }
    }
  }
}

/// Each subtree becomes a run of rows. The fullest child comes last, where it can join its parent.
void Planner::putChildrenFirst() {
  Lines children(workspace, order + 1, order, [&](int64_t row) { return parents[row]; });
  std::vector<int64_t> sizes(order + 1, 1);
  for (int64_t row = 0; row < order; ++row)
    sizes[parents[row]] += sizes[row];
  std::vector<int64_t> moved(order + 1, order);
  for (int64_t parent = order; parent >= 0; --parent) {
    std::ranges::sort(children[parent], std::greater(),
                      [&](int64_t row) { return std::pair(counts[row], row); });
    int64_t end = moved[parent];
    for (int64_t child : children[parent]) {
      moved[child] = end - 1;
      end -= sizes[child];
    }
  }
  std::vector<int64_t> oldParents = parents;
  std::vector<int64_t> oldCounts = counts;
  for (int64_t row = 0; row < order; ++row) {
    parents[moved[row]] = moved[oldParents[row]];
    counts[moved[row]] = oldCounts[row];
    places[row] = moved[places[row]];
  }
}

/// Some stored zeros cost less than many narrow nodes do.
void Planner::findSupernodes() {
  constexpr int64_t kEntriesPerZero = 5;
  nodeOfRow.assign(order + 1, -1);
  for (int64_t row = 0, zeros = 0; row < order; ++row) {
    bool joins = row > 0 && parents[row - 1] == row;
    if (joins) {
      int64_t width = nodes.back().width;
      zeros += width * (counts[row] - nodes.back().rest);
      joins = kEntriesPerZero * zeros <= (width + 1) * (counts[row] + width / 2);
    }
    if (!joins) {
      nodes.push_back({row, 0, 0, 0, 0, 0, -1, -1});
      zeros = 0;
    }
    ++nodes.back().width;
    nodes.back().rest = counts[row] - 1;
    nodeOfRow[row] = std::ssize(nodes) - 1;
  }
}

void Planner::listColumns() {
  Lines own(workspace, std::ssize(nodes), rows.rows,
            [&](int64_t entry) { return nodeOfRow[getEarlier(entry)]; });
  std::vector<int64_t> lastSeen(order, -1);
  std::vector<int64_t> inSpan(order);
  slots.resize(rows.rows);
  for (int64_t number = 0; number < std::ssize(nodes); ++number) {
    Supernode &node = nodes[number];
    int64_t end = node.first + node.width;
    auto forEachOfChildren = [&](auto visit) {
      for (int64_t child = node.lastChild; child >= 0; child = nodes[child].olderSibling)
        for (int64_t k = 0; k < nodes[child].rest; ++k)
          visit(nodes[child].list + k);
    };
    auto add = [&](int64_t column) {
      if (column >= end && std::exchange(lastSeen[column], number) != number)
        listed.push_back(column);
    };
    node.list = std::ssize(listed);
    forEachOfChildren([&](int64_t k) { add(listed[k]); });
    for (int64_t entry : own[number])
      add(getLater(entry));
    std::sort(listed.begin() + node.list, listed.end());

    std::iota(inSpan.begin() + node.first, inSpan.begin() + end, 0);
    for (int64_t k = 0; k < node.rest; ++k)
      inSpan[listed[node.list + k]] = node.width + k;
    inParent.resize(listed.size());
    forEachOfChildren([&](int64_t k) { inParent[k] = inSpan[listed[k]]; });

    int64_t span = node.getSpan();
    node.panel = std::exchange(header.factorSize, header.factorSize + node.width * span);
    for (int64_t entry : own[number])
      slots[entry] = 2 * (node.panel + inSpan[getEarlier(entry)] * span + inSpan[getLater(entry)]) +
                     (rows(entry) == columns(entry));
    header.widestSpan = std::max(header.widestSpan, span);
    header.multiplications += node.width * (node.width * node.width / 3 + span * node.rest) / 2;
    if (int64_t parent = nodeOfRow[parents[end - 1]]; parent >= 0)
      node.olderSibling = std::exchange(nodes[parent].lastChild, number);
  }
}

/// On two stacks, which the levels of the tree take in turn. So no update has to be moved.
void Planner::placeUpdates() {
  std::vector<bool> isOdd(nodes.size());
  for (int64_t number = std::ssize(nodes) - 1; number >= 0; --number)
    for (int64_t child = nodes[number].lastChild; child >= 0; child = nodes[child].olderSibling)
      isOdd[child] = !isOdd[number];
  std::array<int64_t, 2> tops{};
  std::array<int64_t, 2> peaks{};
  for (size_t number = 0; number < nodes.size(); ++number) {
    Supernode &node = nodes[number];
    bool side = isOdd[number];
    node.update = std::exchange(tops[side], tops[side] + node.rest * node.rest);
    peaks[side] = std::max(peaks[side], tops[side]);
    for (int64_t child = node.lastChild; child >= 0; child = nodes[child].olderSibling)
      tops[!side] = nodes[child].update;
  }
  for (size_t number = 0; number < nodes.size(); ++number)
    nodes[number].update += isOdd[number] ? peaks[0] : 0;
  header.scratchSize = peaks[0] + peaks[1];
}

std::vector<int64_t> Planner::write() const {
  std::vector<int64_t> plan;
  auto append = [&](auto numbers) { plan.insert(plan.end(), numbers.begin(), numbers.end()); };
  append(std::bit_cast<std::array<int64_t, kHeaderSize>>(header));
  for (const Supernode &node : nodes)
    append(std::bit_cast<std::array<int64_t, kNodeSize>>(node));
  for (const std::vector<int64_t> *list : {&places, &slots, &listed, &inParent})
    append(std::span(*list));
  return plan;
}

std::vector<int64_t> makePlan(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
                              Vector<int64_t> places) {
  return Planner(workspace, rows, columns, places).write();
}

static void orderPattern(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
                         Vector<int64_t> places, Vector<int64_t> planSize,
                         Vector<int64_t> factorSize) {
  findPlaces(rows, columns, places);
  std::vector<int64_t> plan = makePlan(workspace, rows, columns, places);
  planSize(0) = std::ssize(plan);
  factorSize(0) = Plan({plan.data(), planSize(0), 1, 1, 1}).header.factorSize;
}

static void planFactor(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
                       Vector<int64_t> places, Vector<int64_t> out) {
  std::vector<int64_t> plan = makePlan(workspace, rows, columns, places);
  Plan::requireLength(out.rows, std::ssize(plan));
  std::ranges::copy(plan, out.data);
}

void addSparsePlans(RoutineTable &table) {
  table.emplace_back("order_pattern", kIntegerKernels<orderPattern>);
  table.emplace_back("plan_factor", kIntegerKernels<planFactor>);
}

} // namespace tgraph::runtime
