#include "Transforms/Scan/Partition.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

using tgraph::LabelledEdge;

/// Renumbers the classes in order of first appearance.
template <typename Key>
static std::vector<unsigned> normalize(const std::vector<Key> &keys) {
  std::map<Key, unsigned> numbers;
  std::vector<unsigned> classes;
  classes.reserve(keys.size());
  for (const Key &key : keys)
    classes.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  return classes;
}

static std::vector<unsigned> refineSlowly(std::vector<unsigned> classes,
                                          const std::vector<LabelledEdge> &edges) {
  for (size_t round = 0; round < classes.size(); ++round) {
    std::vector<std::pair<unsigned, std::multiset<std::pair<unsigned, unsigned>>>> signatures(
        classes.size());
    for (size_t node = 0; node < classes.size(); ++node)
      signatures[node].first = classes[node];
    for (auto [from, label, to] : edges)
      signatures[from].second.emplace(label, classes[to]);
    classes = normalize(signatures);
  }
  return classes;
}

TEST(Partition, AgreesWithRoundByRoundRefinement) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    unsigned size = 1 + below(24);
    std::vector<unsigned> classes;
    std::vector<LabelledEdge> edges;
    for (unsigned node = 0; node < size; ++node) {
      classes.push_back(below(8) / 7);
      for (unsigned edge = 0; edge <= seed % 2; ++edge)
        edges.push_back({node, edge * (seed / 2 % 2), below(size)});
    }
    classes = normalize(classes);
    ASSERT_EQ(normalize(tgraph::refinePartition(classes, edges)), refineSlowly(classes, edges))
        << "seed " << seed;
  }
}
