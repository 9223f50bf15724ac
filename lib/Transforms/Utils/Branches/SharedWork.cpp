#include "SharedWork.h"

#include "Analysis/Schedule.h"
#include "Branches.h"

#include <set>

using namespace tgraph;

GuardBuilder::GuardBuilder(Block &block, const Demands &demands, DenseMap<Operation *, Demand> ops)
    : builder(OpBuilder::atBlockTerminator(&block)), arrays(builder, block.getParentOp()->getLoc()),
      shared(std::move(ops)), tests(demands.size()) {
  BitVector isNeeded(demands.size());
  for (Demand demand : llvm::make_second_range(shared))
    isNeeded.set(demand);
  for (Demand demand : llvm::reverse(llvm::seq(demands.size()))) {
    if (!isNeeded[demand])
      continue;
    isNeeded.set(demands[demand].outer);
    for (Demand member : demands[demand].members)
      isNeeded.set(member);
  }
  for (Demand demand : isNeeded.set_bits())
    if (demand != kAlways)
      addTest(demand, demands[demand]);
}

void GuardBuilder::addTest(Demand demand, const Demands::Definition &definition) {
  OpBuilder::InsertionGuard restore(builder);
  Value &test = tests[demand];
  if (Value condition = definition.condition) {
    Block *block = builder.getInsertionBlock();
    if (Operation *producer = condition.getDefiningOp(); producer && producer->getBlock() == block)
      builder.setInsertionPointAfter(producer);
    else
      builder.setInsertionPointToStart(block);
    // Always a new op, whose stand-in is false where the outer demand does not hold.
    Location place = condition.getLoc();
    test = definition.side
               ? Value(AndOp::create(builder, place, condition.getType(),
                                     ValueRange{condition, condition}))
               : NotOp::create(builder, place, condition.getType(), ValueRange{condition});
    shared[test.getDefiningOp()] = definition.outer;
  }
  for (Demand member : definition.members) {
    if (!test) {
      test = tests[member];
      continue;
    }
    test = OrOp::create(builder, test.getLoc(), test.getType(), ValueRange{test, tests[member]});
    unionTests.insert(test.getDefiningOp());
  }
  outcomes[test] = test;
}

SmallVector<Value> GuardBuilder::getExports(const Piece &piece) const {
  llvm::SmallPtrSet<Operation *, 16> inside;
  for (Operation *op : piece)
    op->walk([&](Operation *inner) { inside.insert(inner); });
  SmallVector<Value> exports;
  for (Operation *op : piece)
    llvm::copy_if(op->getResults(), std::back_inserter(exports), [&](Value result) {
      return outcomes.contains(result) || llvm::any_of(result.getUsers(), [&](Operation *user) {
               return !inside.contains(user);
             });
    });
  return exports;
}

Value GuardBuilder::makeStandIn(Value like) {
  Type type = like.getType();
  if (isa<ListType>(type))
    return ListMakeOp::create(builder, arrays.location, type, ValueRange());
  if (!isArrayType(type)) {
    Value empty = ListMakeOp::create(builder, arrays.location,
                                     builder.getType<ListType>(builder.getF64Type()), ValueRange());
    return arrays.create<ForeignOp>(type, empty, kStandInId, "stand-in").getResult(0);
  }
  auto extents = llvm::map_to_vector(
      getShape(type), [&](int64_t n) { return arrays.index(std::max<int64_t>(n, 0)); });
  // A large array would take time to fill.
  if (ShapedType::isStaticShape(getShape(type)) &&
      getStaticSize(getShape(type)).value_or(INT64_MAX) > kMaxFoldedElements)
    llvm::fill(extents, arrays.index(0));
  return arrays.alloc(arrays.number(0, like), extents);
}

ResultRange GuardBuilder::guard(Value condition, const Piece &piece, ArrayRef<Value> exports,
                                ArrayBuilder::BranchBuilder buildElse) {
  auto run = [&] {
    for (Operation *op : piece)
      op->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
    return SmallVector<Value>(exports);
  };
  return arrays.ifElse(condition, run, buildElse);
}

void GuardBuilder::redirect(OpOperand &use, Value replacement) {
  if (getShape(use.get()) != getShape(replacement))
    casts.emplace_back(&use, use.get().getType());
  use.set(replacement);
}

void GuardBuilder::replace(Value original, Value replacement) {
  for (OpOperand &use : llvm::make_early_inc_range(original.getUses()))
    if (!replacement.getDefiningOp()->isAncestor(use.getOwner()))
      redirect(use, replacement);
  if (auto test = outcomes.find(original); test != outcomes.end())
    test->second = replacement;
}

void GuardBuilder::append(const Piece &piece) {
  Value test = getTest(piece.front());
  if (!test) {
    for (Operation *op : piece)
      op->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
    return;
  }
  arrays.location = piece.back()->getLoc();
  SmallVector<Value> exports = getExports(piece);
  ResultRange results = guard(outcomes.at(test), piece, exports, [&] {
    return llvm::map_to_vector(exports, [&](Value value) { return makeStandIn(value); });
  });
  for (auto [original, result] : llvm::zip(exports, results))
    replace(original, result);
}

void GuardBuilder::finish() {
  for (auto [use, type] : casts) {
    builder.setInsertionPoint(use->getOwner());
    use->set(arrays.shapeCast(use->get(), type));
  }
}

namespace {
/// Puts each op after those that it uses and after its test, keeping those of one demand together.
class Agenda {
public:
  Agenda(Block &block, const GuardBuilder &guards);

  /// Empty if no op is ready.
  Piece takePiece();
  /// The tests that are left and all that they wait for, less the tests of unions.
  SmallVector<Operation *> takeCycles();

private:
  struct Entry {
    Operation *op;
    SmallVector<unsigned, 2> inputs = {}, users = {};
    unsigned waitingFor = 0;
    bool isTaken = false;
  };

  void makeReady(unsigned position) {
    ready.emplace(guards->getDemand(entries[position].op), position);
  }
  void release(unsigned position);

  const GuardBuilder *guards;
  std::vector<Entry> entries;
  DenseMap<Operation *, unsigned> positions;
  std::set<std::pair<Demand, unsigned>> ready;
};
} // namespace

Agenda::Agenda(Block &block, const GuardBuilder &guards) : guards(&guards) {
  for (Operation &op : block.without_terminator()) {
    positions[&op] = entries.size();
    entries.push_back({&op});
  }
  for (auto [position, entry] : llvm::enumerate(entries)) {
    auto waitFor = [&](Operation *producer) {
      entries[entry.inputs.emplace_back(positions.at(producer))].users.push_back(position);
      ++entry.waitingFor;
    };
    forEachProducer(entry.op, waitFor);
    if (Value test = guards.getTest(entry.op))
      waitFor(test.getDefiningOp());
    if (entry.waitingFor == 0)
      makeReady(position);
  }
}

void Agenda::release(unsigned position) {
  entries[position].isTaken = true;
  for (unsigned user : entries[position].users)
    if (--entries[user].waitingFor == 0 && !entries[user].isTaken)
      makeReady(user);
}

Piece Agenda::takePiece() {
  Piece piece;
  if (ready.empty())
    return piece;
  Demand demand = ready.begin()->first;
  for (auto next = ready.begin(); next != ready.end() && next->first == demand;
       next = ready.lower_bound({demand, 0})) {
    unsigned position = ready.extract(next).value().second;
    piece.push_back(entries[position].op);
    release(position);
  }
  return piece;
}

SmallVector<Operation *> Agenda::takeCycles() {
  SmallVector<unsigned> pending;
  for (Value test : guards->getTests())
    if (test)
      pending.push_back(positions.at(test.getDefiningOp()));
  BitVector isInCycle(entries.size());
  while (!pending.empty()) {
    unsigned position = pending.pop_back_val();
    if (entries[position].isTaken || isInCycle[position])
      continue;
    isInCycle.set(position);
    pending.append(entries[position].inputs);
  }
  SmallVector<Operation *> ops;
  for (unsigned position : isInCycle.set_bits()) {
    if (guards->isUnionTest(entries[position].op))
      continue;
    entries[position].isTaken = true;
    ops.push_back(entries[position].op);
  }
  for (Operation *op : ops)
    release(positions.at(op));
  return ops;
}

void tgraph::guardSharedWork(Block &block, const Demands &demands,
                             DenseMap<Operation *, Demand> shared) {
  GuardBuilder guards(block, demands, std::move(shared));
  Agenda agenda(block, guards);
  auto appendWhatIsReady = [&] {
    for (Piece piece = agenda.takePiece(); !piece.empty(); piece = agenda.takePiece())
      guards.append(piece);
  };
  appendWhatIsReady();
  if (SmallVector<Operation *> cycles = agenda.takeCycles(); !cycles.empty()) {
    guards.appendInRounds(cycles);
    appendWhatIsReady();
  }
  guards.finish();
}
