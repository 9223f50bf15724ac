#include "Partition.h"

#include "llvm/ADT/MapVector.h"

#include <map>

using namespace llvm;
using tgraph::LabelledEdge;

namespace {
using Nodes = SmallVector<unsigned, 2>;

struct Partition {
  explicit Partition(std::vector<unsigned> initial)
      : classOf(std::move(initial)), positions(classOf.size()) {
    for (auto [node, id] : enumerate(classOf)) {
      members.resize(std::max<size_t>(members.size(), id + 1));
      positions[node] = members[id].size();
      members[id].push_back(node);
    }
  }

  /// The largest part keeps the class's number. The others become new classes, at the end.
  void split(unsigned id, ArrayRef<Nodes> parts) {
    size_t untouched = members[id].size();
    for (const Nodes &part : parts)
      untouched -= part.size();
    const Nodes *largest = std::ranges::max_element(parts, {}, &Nodes::size);
    if (largest->size() <= untouched)
      largest = nullptr;
    for (const Nodes &part : parts)
      if (&part != largest)
        moveOut(id, part);
    if (!largest || untouched == 0)
      return;
    moveOut(id, *largest);
    std::swap(members[id], members.back());
    for (size_t changed : {size_t{id}, members.size() - 1})
      for (unsigned node : members[changed])
        classOf[node] = changed;
  }

  void moveOut(unsigned id, const Nodes &part) {
    for (auto [position, node] : enumerate(part)) {
      unsigned last = members[id].back();
      members[id][positions[node]] = last;
      positions[last] = positions[node];
      members[id].pop_back();
      positions[node] = position;
      classOf[node] = members.size();
    }
    members.push_back(part);
  }

  std::vector<unsigned> classOf;
  /// Where each node is among the members of its class.
  std::vector<unsigned> positions;
  std::vector<Nodes> members;
};
} // namespace

std::vector<unsigned> tgraph::refinePartition(std::vector<unsigned> classOf,
                                              ArrayRef<LabelledEdge> edges) {
  std::vector<SmallVector<LabelledEdge, 2>> incoming(classOf.size());
  for (const LabelledEdge &edge : edges)
    incoming[edge.to].push_back(edge);

  Partition partition(std::move(classOf));
  for (size_t splitter = 0; splitter < partition.members.size(); ++splitter) {
    using Labels = SmallVector<unsigned, 2>;
    MapVector<unsigned, Labels> labelsOf;
    for (unsigned node : partition.members[splitter])
      for (const LabelledEdge &edge : incoming[node])
        labelsOf[edge.from].push_back(edge.label);

    MapVector<unsigned, std::map<Labels, Nodes>> touched;
    for (auto &[node, labels] : labelsOf) {
      llvm::sort(labels);
      touched[partition.classOf[node]][labels].push_back(node);
    }
    for (auto &[id, parts] : touched)
      partition.split(id, to_vector(make_second_range(parts)));
  }
  return std::move(partition.classOf);
}
