#ifndef TGRAPH_TRANSFORMS_DATA_STEPS_H
#define TGRAPH_TRANSFORMS_DATA_STEPS_H

#include "Rows.h"
#include "tgraph/Dialect/Rules.h"

namespace tgraph {

/// What a step needs in order to add work on the data.
class DataWork {
public:
  explicit DataWork(func::FuncOp function) : function(function), fixed(function) {}

  /// A place after all of the fixed data and before everything else.
  OpBuilder getBuilder();

  func::FuncOp function;
  FixedData fixed;

private:
  Operation *firstVarying = nullptr;
};

/// Fewer rows take too little time to matter.
constexpr int64_t kMinDataRows = 64;
/// The most that a plan may cost, as a share of the formula as written.
constexpr double kMaxCostShare = 0.7;

struct MergeCounts {
  size_t merged = 0;
  size_t factored = 0;
};

/// Makes reductions over the rows of fixed data run on fewer rows, with weights.
MergeCounts mergeRows(DataWork &work);
/// Computes costly element ops once for each distinct value. Returns how many it changed.
size_t evaluateOnDistinctValues(DataWork &work);
/// Computes the costly arm of a select on fixed data only where it is chosen. Returns how many.
size_t restrictToChosenArms(DataWork &work);
/// Solves together the rows that take one matrix from a table. Returns how many solves it changed.
size_t solveByGroups(DataWork &work);
/// Multiplies a vector by each fixed matrix of a weighted sum. Returns how many products it split.
size_t splitCombinations(DataWork &work);
void addGatherRules(Rules &rules);
void addTableRules(Rules &rules);

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_DATA_STEPS_H
