#include "../Requests.h"
#include "../Sweeps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// With no steps, only a row of a known shape would give the result its own.
static bool isPlainStack(const Loop::Output &output) {
  return output.window == 0 && getStaticSize(getShape(output.row));
}

static void replaceByBatch(const Loop &loop) {
  ScanOp scan = loop.op;
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  Value steps = checkSteps(arrays, loop.steps, loop.steps);
  SmallVector<Value> inputs = {arrays.iota(steps)};
  for (auto [tensor, row] : loop.sequences)
    inputs.push_back(arrays.subtensor(tensor, Subscript::slice({}, steps)));
  BatchOp batch = buildBatch(
      arrays, inputs, [&](ValueRange rows) { return copyBlock(arrays, *scan.getBody(), rows); });
  for (auto [output, rows] : llvm::zip(loop.outputs, batch.getResults())) {
    Value result = output.result;
    Value whole = output.prefix ? arrays.join({output.prefix, rows}, 0) : rows;
    result.replaceAllUsesWith(arrays.shapeCast(whole, result.getType()));
  }
  scan.erase();
}

size_t tgraph::batchStatelessLoops(Operation *root) {
  size_t batched = 0;
  root->walk([&](ScanOp scan) {
    Loop loop(scan);
    if (!scan->getParentOfType<MatrixEntriesOp>() || !loop.carries.empty() || loop.until ||
        !llvm::all_of(loop.outputs, isPlainStack) || !isMemoryEffectFree(scan))
      return;
    replaceByBatch(loop);
    ++batched;
  });
  return batched;
}
