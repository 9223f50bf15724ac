// Placement is a minimum cut between two nodes that stand for the host and the device.

#include "Choice.h"

#include "Analysis/Device/Code.h"
#include "Costs.h"
#include "Dialect/Utils/Views.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

using namespace tgraph;

bool tgraph::isWholeView(Operation *op) {
  return (arrangesAxes(op) || isa_and_present<ReshapeOp>(op) || keepsElementsInPlace(op)) &&
         getRank(op->getOperand(0)) > 0 && getRank(op->getResult(0)) > 0;
}

void tgraph::forEachPlacedOp(func::FuncOp function, function_ref<void(Operation *)> visit) {
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    visit(op);
    return isa<ScanOp, IfElseOp>(op) && !runsOnDevice(op) ? WalkResult::advance()
                                                          : WalkResult::skip();
  });
}

namespace {
using Node = size_t;
constexpr Node kHost = 0;
constexpr Node kDevice = 1;

/// Nodes that each take a side, and what their choices cost.
class Network {
public:
  Node addNode() { return boost::add_vertex(graph); }

  void charge(Node node, SideCosts costs) {
    connect(kHost, node, costs.device);
    connect(node, kDevice, costs.host);
  }

  /// Paid once unless all of these are on one side.
  void chargeForParting(ArrayRef<Node> nodes, double cost) {
    if (llvm::all_equal(nodes))
      return;
    Node entry = addNode();
    Node exit = addNode();
    connect(entry, exit, cost);
    for (Node node : nodes) {
      connect(node, entry, cost);
      connect(exit, node, cost);
    }
  }

  void solve() {
    boost::boykov_kolmogorov_max_flow(
        graph, get(&Edge::capacity, graph), get(&Edge::residue, graph), get(&Edge::reverse, graph),
        get(&Vertex::predecessor, graph), get(&Vertex::tree, graph), get(&Vertex::distance, graph),
        get(boost::vertex_index, graph), kHost, kDevice);
  }

  /// A tie goes to the host.
  bool isOnDevice(Node node) const { return graph[node].tree == boost::white_color; }

private:
  using EdgeId =
      boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor;
  struct Vertex {
    EdgeId predecessor;
    boost::default_color_type tree;
    long distance;
  };
  struct Edge {
    double capacity, residue;
    EdgeId reverse;
  };

  void connect(Node from, Node to, double cost) {
    if (from == to || cost <= 0)
      return;
    // Whole numbers of this size add up exactly, so the flow comes to an end.
    constexpr double kLargest = 1e13;
    EdgeId forth =
        boost::add_edge(from, to, {std::ceil(std::min(cost, kLargest)), 0, {}}, graph).first;
    graph[forth].reverse = boost::add_edge(to, from, {0, 0, forth}, graph).first;
  }

  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Vertex, Edge> graph{2};
};

class Chooser {
public:
  Chooser(func::FuncOp function, bool takesAll) : function(function), takesAll(takesAll) {}
  DenseSet<OpOperand *> run();

private:
  void addControl(Operation *op);
  void add(Operation *op);
  Node addNode(Operation *op, SideCosts costs);
  void read(Value value, Node reader);
  bool isOnDevice(Node node) const { return takesAll ? node != kHost : network.isOnDevice(node); }

  func::FuncOp function;
  bool takesAll;
  Network network;
  llvm::MapVector<Operation *, Node> ops;
  SmallVector<std::pair<OpOperand *, Node>> sequences;
  /// Where it is missing, the host.
  DenseMap<Value, Node> makers;
  llvm::MapVector<Value, SmallVector<Node>> readers;
};
} // namespace

Node Chooser::addNode(Operation *op, SideCosts costs) {
  Node node = network.addNode();
  double runs = estimateRuns(op->getBlock());
  network.charge(node, {runs * costs.host, runs * costs.device});
  return node;
}

void Chooser::read(Value value, Node reader) {
  while (isWholeView(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  if (getRank(value) > 0 && !suitsBothSides(value))
    readers[value].push_back(reader);
}

void Chooser::addControl(Operation *op) {
  auto scan = dyn_cast<ScanOp>(op);
  for (Value result : op->getResults())
    if (getRank(result) > 0)
      makers[result] = network.addNode();
  if (!scan)
    return;
  for (auto [carry, result] : llvm::zip(scan.getCarryArgs(), scan.getFinalCarries()))
    makers[carry] = Node(makers.lookup(result));
  double steps = estimateRuns(scan.getBody());
  for (Value output : scan.getOutputs())
    network.charge(makers[output], {0, steps * kLaunchCost});
  for (auto [row, sequence] : llvm::zip(scan.getSequenceArgs(), scan.getSequencesMutable())) {
    Node node = makers[row] = network.addNode();
    network.charge(node, {0, getRank(row) == 0 ? steps * kLatency : 0});
    sequences.emplace_back(&sequence, node);
    read(sequence.get(), node);
  }
}

void Chooser::add(Operation *op) {
  if (isWholeView(op) || isa<DimOp, ShapeOp>(op))
    return;
  Node node = kHost;
  if (hasDeviceCode(op)) {
    auto scan = dyn_cast<ScanOp>(op);
    SideCosts costs = estimateSides(op);
    if (scan) {
      for (Operation &inner : scan.getBody()->without_terminator())
        costs.host += estimateSides(&inner).host * estimateRuns(scan.getBody()) /
                      estimateRuns(scan->getBlock());
      // Until the choice is made, so that the walk stays out of it.
      op->setDiscardableAttr(kDeviceAttr, UnitAttr::get(op->getContext()));
    }
    node = ops[op] = addNode(op, costs);
    for (Value result : op->getResults())
      makers[result] = node;
    for (Value tensor : scan ? findCapturedTensors(scan) : SmallVector<Value>())
      read(tensor, node);
  } else if (isa<ScanOp, IfElseOp>(op)) {
    addControl(op);
  }
  for (OpOperand &operand : op->getOpOperands()) {
    if (OpResult result = getFedResult(operand))
      read(operand.get(), makers.lookup(result));
    else if (isa<func::ReturnOp>(op))
      // The caller may want it on the device.
      network.charge(makers.lookup(operand.get()), {0, getRank(operand.get()) > 0 ? kLatency : 0});
    else if (node != kHost || !isa<ScanOp>(op))
      read(operand.get(), node);
  }
}

DenseSet<OpOperand *> Chooser::run() {
  forEachPlacedOp(function, [&](Operation *op) { add(op); });
  for (auto &[value, nodes] : readers) {
    nodes.push_back(makers.lookup(value));
    // An argument may be on the device already, and the others stay there.
    if (!outlivesCall(value))
      network.chargeForParting(nodes,
                               estimateRuns(value.getParentBlock()) * estimateTransfer(value));
    else if (isa<BlockArgument>(value))
      network.chargeForParting(nodes, kLatency);
  }
  if (!takesAll)
    network.solve();

  Builder builder(function.getContext());
  for (auto [op, node] : ops) {
    if (isOnDevice(node))
      op->setDiscardableAttr(kDeviceAttr, builder.getUnitAttr());
    else
      op->removeDiscardableAttr(kDeviceAttr);
  }
  forEachPlacedOp(function, [&](Operation *op) {
    if (!isa<ScanOp, IfElseOp>(op) || ops.contains(op))
      return;
    auto marks = llvm::map_to_vector(
        op->getResults(), [&](Value result) { return isOnDevice(makers.lookup(result)); });
    if (llvm::is_contained(marks, true))
      op->setDiscardableAttr(kDeviceAttr, builder.getDenseBoolArrayAttr(marks));
  });
  DenseSet<OpOperand *> onDevice;
  for (auto [sequence, node] : sequences)
    if (isOnDevice(node))
      onDevice.insert(sequence);
  return onDevice;
}

DenseSet<OpOperand *> tgraph::chooseSides(func::FuncOp function, bool takesAll) {
  return Chooser(function, takesAll).run();
}
