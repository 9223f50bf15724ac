#include "Demands.h"

#include "Dialect/Utils/Remarks.h"

using namespace tgraph;

/// How far a union is simplified. One that is left longer still holds exactly when it should.
static constexpr int kMaxSteps = 32;

Demand Demands::getBranch(Demand outer, Value condition, bool side) {
  auto [entry, isNew] = branches.try_emplace({outer, condition}, size());
  if (isNew)
    definitions.insert(definitions.end(), {{outer, condition, false}, {outer, condition, true}});
  return entry->second + side;
}

/// Whether `demand` holds only when one of `others` that it is made of does.
bool Demands::isCovered(Demand demand, const DenseSet<Demand> &others, int &steps) const {
  auto holds = [&](Demand part) { return others.contains(part) || isCovered(part, others, steps); };
  const Definition &own = definitions[demand];
  return demand != kAlways && steps-- > 0 &&
         (own.condition ? holds(own.outer) : llvm::all_of(own.members, holds));
}

Demand Demands::getUnion(ArrayRef<Demand> demands, Operation *op) {
  if (llvm::all_equal(demands))
    return demands.front();
  DenseSet<Demand> seen;
  DenseSet<Demand> kept;
  for (SmallVector<Demand> pending(demands); !pending.empty();) {
    Demand demand = pending.pop_back_val();
    const Definition &own = definitions[demand];
    if (demand == kAlways)
      return kAlways;
    if (!seen.insert(demand).second)
      continue;
    if (!own.condition && own.members.size() <= kMaxSteps)
      llvm::append_range(pending, own.members);
    else if (own.condition && kept.erase(own.side ? demand - 1 : demand + 1))
      pending.push_back(own.outer);
    else
      kept.insert(demand);
  }

  std::vector<Demand> members;
  llvm::copy_if(kept, std::back_inserter(members), [&](Demand demand) {
    int steps = kMaxSteps;
    bool isNeedless = isCovered(demand, kept, steps);
    if (steps < 0)
      remarkLimit(op, "work for branches more than " + Twine(kMaxSteps) +
                          " deep may test conditions needlessly");
    return !isNeedless;
  });
  if (members.size() == 1)
    return members.front();
  llvm::sort(members);
  auto [entry, isNew] = unions.try_emplace(members, size());
  if (isNew)
    definitions.push_back({.members = std::move(members)});
  return entry->second;
}
