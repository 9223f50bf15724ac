#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_DEMANDS_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_DEMANDS_H

#include "tgraph/Dialect/TGraphOps.h"

#include <map>

namespace tgraph {

/// When an op is needed, as a position in `Demands`.
using Demand = unsigned;
constexpr Demand kAlways = 0;

/// The demands of one block. Each is made of earlier ones, and equal ones mostly have one number.
class Demands {
public:
  /// A branch has a condition, and a union has members.
  struct Definition {
    Demand outer = kAlways;
    Value condition = {};
    bool side = false;
    std::vector<Demand> members = {};
  };

  /// When `outer` holds and `condition` is `side`.
  Demand getBranch(Demand outer, Value condition, bool side);
  /// When any of them holds. `op` is what they demand.
  Demand getUnion(ArrayRef<Demand> demands, Operation *op);

  const Definition &operator[](Demand demand) const { return definitions[demand]; }
  Demand size() const { return definitions.size(); }

private:
  bool isCovered(Demand demand, const DenseSet<Demand> &others, int &steps) const;

  std::vector<Definition> definitions = {{}};
  /// The false side. The true side has the next number.
  DenseMap<std::pair<Demand, Value>, Demand> branches;
  std::map<std::vector<Demand>, Demand> unions;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_DEMANDS_H
