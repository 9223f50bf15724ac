#include "Analysis/Cost.h"
#include "Transforms/Utils/Phase.h"

#include "llvm/ADT/StringExtras.h"

namespace tgraph {
#define GEN_PASS_DEF_PROFILEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// In nanoseconds. To time less would mostly time the clock.
static constexpr double kMinPartCost = 10;
/// How many times longer an op takes on a scalar than on one lane of a vector.
static constexpr double kScalarSlowdown = 4;
static constexpr size_t kMaxListed = 3;

namespace {
/// Some texts, each with the estimated time that it stands for.
class Ranking {
public:
  void add(StringRef text, double cost) {
    if (!text.empty())
      costs[text.str()] += cost;
  }
  std::string listFirst(size_t count) const {
    SmallVector<std::pair<std::string, double>> sorted(costs.begin(), costs.end());
    llvm::sort(sorted,
               [](auto &a, auto &b) { return std::tie(b.second, a) < std::tie(a.second, b); });
    sorted.truncate(std::min(count, sorted.size()));
    return llvm::join(llvm::make_first_range(sorted), ", ");
  }

private:
  std::map<std::string, double> costs;
};
} // namespace

static double estimateOwnCost(Operation *op) {
  double cost = 0;
  op->walk([&](Operation *inner) { cost += estimateElementCost(inner); });
  double elements = 1;
  if (double each = estimateElementCost(op); each > 0)
    elements = estimateCost(op, kGuessedLength) / each;
  return cost * std::max(elements, kScalarSlowdown);
}

static bool isPart(Operation *op) {
  return isa<RoutineOp, ForeignOp, RandomOp, ScanOp, IfElseOp, TilesOp, OnceOp>(op) ||
         (!isa<ElementOp>(op) && estimateOwnCost(op) >= kMinPartCost);
}

static std::string describeShape(Value array) {
  return llvm::join(llvm::map_range(getShape(array),
                                    [](int64_t extent) {
                                      return extent == kDynamic ? "?" : std::to_string(extent);
                                    }),
                    "x");
}

static std::string describeWork(Operation *op) {
  auto withShapes = [](StringRef name, ValueRange arrays) {
    auto shapes = llvm::map_to_vector(arrays, describeShape);
    llvm::erase(shapes, "");
    return shapes.empty() ? name.str() : (name + " " + llvm::join(shapes, ", ")).str();
  };
  return llvm::TypeSwitch<Operation *, std::string>(op)
      .Case([&](ElemwiseOp loop) {
        Ranking functions;
        for (Operation &inner : *loop.getBody())
          if (double cost = estimateElementCost(&inner);
              isa<ElementOp>(inner) && cost > kProductCost)
            functions.add(inner.getName().stripDialect(), cost);
        std::string names = functions.listFirst(kMaxListed);
        Value domain = *llvm::max_element(loop.getMappedInputs(),
                                          [](Value a, Value b) { return getRank(a) < getRank(b); });
        return withShapes("loop", domain) + (names.empty() ? "" : " with " + names);
      })
      .Case([&](RoutineOp routine) {
        return withShapes(routine.getCallee(), routine.getInputs().take_back(2));
      })
      .Case([&](DotOp product) { return withShapes("product", product.getOperands()); })
      .Case([](ForeignOp foreign) { return (foreign.getLabel() + " in the host").str(); })
      .Case([](RandomOp draw) { return ("draws from " + draw.getDistribution()).str(); })
      .Case([](ScanOp) { return "steps of a scan"; })
      .Case([](IfElseOp) { return "branch"; })
      .Case([](TilesOp) { return "sharing out tiles"; })
      .Case([](OnceOp) { return "work on fixed data"; })
      .Default([&](Operation *) {
        return withShapes(op->getName().stripDialect(), op->getResults().take_front());
      });
}

/// Makes one part of these neighbours, and credits it to whatever in them should take longest.
static void markPart(ArrayRef<Operation *> ops, StringRef work) {
  Ranking variables;
  Ranking places;
  auto credit = [&](Operation *op) {
    double cost = estimateElementCost(op);
    if (auto name = op->getLoc()->findInstanceOf<NameLoc>())
      variables.add(name.getName(), cost);
    if (auto file = op->getLoc()->findInstanceOf<FileLineColLoc>())
      places.add((file.getFilename().getValue() + ":" + Twine(file.getLine())).str(), cost);
  };
  for (Operation *op : ops)
    op->walk(credit);
  std::string variable = variables.listFirst(kMaxListed);
  std::string place = places.listFirst(1);
  ops[0]->setDiscardableAttr(kPartAttr, Builder(ops[0]).getStrArrayAttr({work, variable, place}));
}

namespace {
struct ProfilePass : impl::ProfilePassBase<ProfilePass>, RewriteCounts {
  void runOnOperation() override {
    // Only an entry point has a context to keep the times in.
    if (!isHostFunction(getOperation()) && !keepsSignature(getOperation()))
      markBlock(getOperation().front());
  }

  void markBlock(Block &block) {
    Operation *parent = block.getParentOp();
    auto ops = llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
    if (parent != getOperation() && llvm::none_of(ops, isPart))
      return;
    for (ArrayRef<Operation *> rest = ops; !rest.empty();) {
      ArrayRef<Operation *> small = rest.take_until(isPart);
      bool isFirst = parent == getOperation() && rest.size() == ops.size();
      if (!small.empty() &&
          (isFirst || llvm::sum_of(llvm::map_range(small, estimateOwnCost), 0.0) >= kMinPartCost))
        add(small, isa<ScanOp>(parent) ? "small ops in a scan" : "small ops");
      rest = rest.drop_front(small.size());
      if (rest.empty())
        break;
      Operation *op = rest.consume_front();
      add(op, describeWork(op));
      if (isa<ScanOp, IfElseOp, TilesOp>(op))
        for (Region &region : op->getRegions())
          markBlock(region.front());
    }
  }

  void add(ArrayRef<Operation *> ops, StringRef work) {
    markPart(ops, work);
    count("timed-part");
  }
};
} // namespace
} // namespace tgraph
