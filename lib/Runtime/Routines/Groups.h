#ifndef TGRAPH_RUNTIME_ROUTINES_GROUPS_H
#define TGRAPH_RUNTIME_ROUTINES_GROUPS_H

#include "Kernel.h"

namespace tgraph::runtime {

/// The rows that have each label, in their own order.
class Grouping {
public:
  Grouping(Workspace &workspace, Vector<int64_t> labels);

  Vector<int64_t> getRows(int64_t group) const {
    return rows.getRows(starts(group), starts(group + 1));
  }

  int64_t count = 0;

private:
  Vector<int64_t> rows;
  Vector<int64_t> starts = {};
};

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_ROUTINES_GROUPS_H
