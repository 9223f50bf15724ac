#include "tgraph/Dialect/Limits.h"

#include "tgraph/Dialect/TGraphOps.h"

using namespace tgraph;

static LogicalResult checkRanks(TypeRange types, Location location) {
  for (Type type : types) {
    while (auto list = dyn_cast<ListType>(type))
      type = list.getItemType();
    if (getRank(type) > kMaxRank)
      return emitError(location) << "an array has " << getRank(type) << " axes, and the limit is "
                                 << kMaxRank;
  }
  return success();
}

// The errors are made from locations, because those made from an op would print all of it.
LogicalResult tgraph::checkLimits(ModuleOp module) {
  size_t ops = 0;
  SmallVector<std::pair<Region *, int64_t>> pending = {{&module.getBodyRegion(), -1}};
  while (!pending.empty()) {
    auto [region, depth] = pending.pop_back_val();
    if (std::cmp_greater(depth, kMaxNesting))
      return emitError(region->getLoc())
             << "loops and branches are nested more than " << kMaxNesting << " deep";
    for (Block &block : *region) {
      if (failed(checkRanks(block.getArgumentTypes(), region->getLoc())))
        return failure();
      for (Operation &op : block) {
        if (++ops > kMaxOps)
          return emitError(module.getLoc()) << "the module has more than " << kMaxOps << " ops";
        if (failed(checkRanks(op.getResultTypes(), op.getLoc())))
          return failure();
        for (Region &inner : op.getRegions())
          pending.emplace_back(&inner, depth + 1);
      }
    }
  }
  return success();
}
