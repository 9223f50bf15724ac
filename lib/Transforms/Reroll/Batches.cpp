// Of the forms that have units ready, the one that lies earliest in the graph on average goes
// first. That leaves later forms time to collect their units (Neubig, Goldberg and Dyer, 2017).

#include "Analysis/Schedule.h"
#include "Units.h"

#include <set>

namespace tgraph {

namespace {
struct Form {
  double getMeanLevel() const { return totalLevel / count; }

  double totalLevel = 0;
  double count = 0;
  SmallVector<const Unit *, 0> ready;
};

struct Dependences {
  unsigned level = 0;
  unsigned waitingFor = 0;
  SmallVector<unsigned, 2> users;
};
} // namespace

static std::vector<Dependences> findDependences(ArrayRef<Unit> units) {
  std::vector<Dependences> dependences(units.size());
  DenseMap<Operation *, unsigned> unitOfRoot(units.size());
  for (auto [position, unit, own] : llvm::enumerate(units, dependences)) {
    for (Operation *op : unit.ops) {
      forEachProducer(op, [&](Operation *producer) {
        auto found = unitOfRoot.find(producer);
        if (found == unitOfRoot.end())
          return;
        dependences[found->second].users.push_back(position);
        own.level = std::max(own.level, dependences[found->second].level + 1);
        ++own.waitingFor;
      });
    }
    unitOfRoot[unit.ops.back()] = position;
  }
  return dependences;
}

void forEachBatch(ArrayRef<Unit> units, function_ref<void(ArrayRef<const Unit *>)> visit) {
  std::vector<Dependences> dependences = findDependences(units);
  DenseMap<unsigned, Form> forms;
  for (auto [unit, own] : llvm::zip(units, dependences)) {
    // Units with no form go at once, and each by itself.
    forms[unit.form].totalLevel += unit.form ? own.level + 1 : 0;
    ++forms[unit.form].count;
  }

  std::set<std::pair<double, unsigned>> agenda;
  auto makeReady = [&](const Unit &unit) {
    Form &form = forms[unit.form];
    if (form.ready.empty())
      agenda.emplace(form.getMeanLevel(), unit.form);
    form.ready.push_back(&unit);
  };
  for (auto [unit, own] : llvm::zip(units, dependences))
    if (own.waitingFor == 0)
      makeReady(unit);

  while (!agenda.empty()) {
    unsigned form = agenda.extract(agenda.begin()).value().second;
    SmallVector<const Unit *, 0> batch = std::exchange(forms[form].ready, {});
    llvm::sort(batch);
    if (form)
      visit(batch);
    for (const Unit *unit : batch) {
      if (!form)
        visit(unit);
      for (unsigned user : dependences[unit - units.data()].users)
        if (--dependences[user].waitingFor == 0)
          makeReady(units[user]);
    }
  }
}

} // namespace tgraph
