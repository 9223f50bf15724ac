// Value numbering cannot show two carries equal, because each depends on itself. Here all values
// that look alike start out equal, and are told apart only when their operands are.
//
// A value stands for a function of the step indices around it, outermost first. So nothing ties a
// class to one loop, and the results of equal loops are found equal too, however they are nested.

#include "Partition.h"
#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

namespace {
class ValueGraph {
public:
  explicit ValueGraph(Operation *root) {
    addBlock(root->getRegion(0).front(), 0);
    classes = refinePartition(std::move(classes), edges);
  }

  unsigned getClass(Value value) const { return classes[nodes.at(value.getAsOpaquePointer())]; }

private:
  enum class Role : uint8_t { Unique, Result, Branch, StepIndex, Row, Carry, FinalCarry, Output };
  /// A role, an op's name or a node's own address, properties, a type, and two numbers.
  using Label = std::tuple<unsigned, const void *, Attribute, Type, int64_t, unsigned>;

  unsigned getNode(const void *key) {
    auto [entry, isNew] = nodes.try_emplace(key, nodes.size());
    if (isNew)
      classes.push_back(0);
    return entry->second;
  }
  unsigned getNode(Value value) { return getNode(value.getAsOpaquePointer()); }

  void define(unsigned node, Label label, ValueRange operands, bool isOrderFree = false) {
    classes[node] = labels.try_emplace(label, labels.size()).first->second;
    for (auto [position, operand] : llvm::enumerate(operands))
      if (operand)
        edges.push_back(
            {node, isOrderFree ? 0 : static_cast<unsigned>(position), getNode(operand)});
  }
  void define(Value value, Role role, ValueRange operands, int64_t detail = 0, unsigned depth = 0) {
    const void *identity = role == Role::Unique ? value.getAsOpaquePointer() : nullptr;
    define(getNode(value),
           {static_cast<unsigned>(role), identity, {}, value.getType(), detail, depth}, operands);
  }

  void addBlock(Block &block, unsigned depth);
  void addLoop(const Loop &loop, unsigned depth);

  DenseMap<const void *, unsigned> nodes;
  DenseMap<Label, unsigned> labels;
  std::vector<unsigned> classes;
  std::vector<LabelledEdge> edges;
};
} // namespace

void ValueGraph::addLoop(const Loop &loop, unsigned depth) {
  ScanOp scan = loop.op;
  // The step index also stands for how long the loop runs.
  Value index = scan.getStepIndex();
  define(index, Role::StepIndex, {loop.steps, loop.until}, 0, depth);
  for (auto [tensor, row] : loop.sequences)
    define(row, Role::Row, tensor, 0, depth);
  for (const Loop::Carry &carry : loop.carries) {
    define(carry.argument, Role::Carry, {carry.init, carry.next}, carry.isResizable, depth);
    define(carry.result, Role::FinalCarry, {carry.argument, index});
  }
  for (const Loop::Output &output : loop.outputs)
    define(output.result, Role::Output, {output.row, output.prefix, index}, output.window);
  addBlock(*scan.getBody(), depth + 1);
}

void ValueGraph::addBlock(Block &block, unsigned depth) {
  if (!isa<ScanOp>(block.getParentOp()))
    for (Value argument : block.getArguments())
      define(argument, Role::Unique, {});
  for (Operation &op : block) {
    if (auto scan = dyn_cast<ScanOp>(op)) {
      addLoop(Loop(scan), depth);
    } else if (auto branch = dyn_cast<IfElseOp>(op)) {
      for (auto [result, a, b] : llvm::zip(op.getResults(), branch.getYield(0).getValues(),
                                           branch.getYield(1).getValues()))
        define(result, Role::Branch, {branch.getCondition(), a, b});
      for (Region &region : op.getRegions())
        addBlock(region.front(), depth);
    } else if (op.getNumRegions() > 0 || !isMemoryEffectFree(&op)) {
      for (Value result : op.getResults())
        define(result, Role::Unique, {});
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          if (!isa<ElemwiseOp>(op))
            addBlock(inner, depth);
    } else {
      bool commutes = isOrderFree(&op) && op.getNumOperands() == 2;
      for (OpResult result : op.getResults())
        define(getNode(result),
               {static_cast<unsigned>(Role::Result), op.getName().getAsOpaquePointer(),
                op.getPropertiesAsAttribute(), result.getType(), result.getResultNumber(), 0},
               op.getOperands(), commutes);
    }
  }
}

size_t tgraph::mergeCongruentValues(Operation *root) {
  ValueGraph graph(root);
  size_t merged = 0;
  root->walk([&](Block *block) {
    if (isa<ElemwiseOp>(block->getParentOp()))
      return;
    // Value numbering finishes the job for ops without regions.
    DenseMap<unsigned, Value> firsts;
    auto merge = [&](ValueRange values) {
      for (Value value : values) {
        auto [first, isNew] = firsts.try_emplace(graph.getClass(value), value);
        if (isNew || value.use_empty())
          continue;
        value.replaceAllUsesWith(first->second);
        ++merged;
      }
    };
    merge(block->getArguments());
    for (Operation &op : *block)
      if (isa<ScanOp, IfElseOp>(op))
        merge(op.getResults());
  });
  return merged;
}
