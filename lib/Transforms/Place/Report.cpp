#include "Analysis/Device/Code.h"
#include "Analysis/FixedData.h"
#include "Choice.h"
#include "Costs.h"
#include "Dialect/Utils/Remarks.h"
#include "Dialect/Utils/Views.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace tgraph;

static std::string describe(Operation *op) {
  if (auto routine = dyn_cast<RoutineOp>(op))
    return routine.getCallee().str();
  if (isa<ScanOp>(op))
    return "scan with a thread for each member";
  return op->getName().stripDialect().str();
}

static bool isWork(Operation *op) {
  if (isa<ScanOp>(op))
    return runsOnDevice(op);
  return touchesTensors(op) && !op->hasTrait<OpTrait::IsTerminator>() &&
         (!movesElements(op) || isa<GatherOp>(op)) &&
         !isa<ConstantOp, DimOp, ShapeOp, MakeVectorOp, IfElseOp, OnceOp, UploadOp, DownloadOp>(op);
}

static StringRef explainSide(Operation *op, bool takesAll) {
  if (runsOnDevice(op))
    return takesAll ? "on the device, as asked" : "on the device, which is quicker";
  return hasDeviceCode(op) ? "on the host, as launches and transfers would cost more"
                           : "on the host, for lack of device code";
}

/// Whether the device's copy is made by the first call alone.
static bool staysOnDevice(Value tensor) {
  auto upload = tensor.getDefiningOp<UploadOp>();
  if (!upload || !outlivesCall(upload.getInput()))
    return false;
  auto argument = dyn_cast<BlockArgument>(upload.getInput());
  return !argument || FixedData::getMark(argument);
}

static int64_t countWaits(Operation *op) {
  if (!runsOnDevice(op))
    return isa<DownloadOp>(op);
  int64_t waits = llvm::any_of(op->getResults(), [](Value result) { return getRank(result) == 0; });
  for (auto [indices, isWritten] : findIndices(op)) {
    // One to check them, and one to sort them.
    if (!staysOnDevice(indices))
      waits += isWritten && !combinesIndices(op) ? 2 : 1;
  }
  waits += combinesIndices(op);
  auto routine = dyn_cast<RoutineOp>(op);
  return waits + (routine && routine.is(RoutineKind::LuSolve));
}

namespace {
struct Traffic {
  int64_t uploads = 0;
  int64_t waits = 0;
};

/// The ops that are on one side for one reason.
struct Group {
  Operation *first = nullptr;
  std::map<std::string, int64_t> counts;
};
} // namespace

void tgraph::reportSides(func::FuncOp function, bool takesAll) {
  llvm::MapVector<StringRef, Group> groups;
  Traffic once;
  Traffic inLoops;
  bool usesDevice = false;
  forEachPlacedOp(function, [&](Operation *op) {
    Traffic &traffic = op->getParentOfType<ScanOp>() ? inLoops : once;
    traffic.uploads += isa<UploadOp>(op) && !staysOnDevice(op->getResult(0));
    traffic.waits += countWaits(op);
    if (auto scan = dyn_cast<ScanOp>(op); scan && !runsOnDevice(op))
      inLoops.waits += llvm::count_if(scan.getSequences(), [](Value sequence) {
        return getRank(sequence) == 1 && liesOnDevice(sequence);
      });
    usesDevice |= runsOnDevice(op) || isa<UploadOp>(op);
    if (!isWork(op))
      return;
    Group &group = groups[explainSide(op, takesAll)];
    group.first = group.first ? group.first : op;
    ++group.counts[describe(op)];
  });

  for (const auto &[reason, group] : groups) {
    auto names = llvm::map_to_vector(group.counts, [](const auto &entry) {
      return llvm::formatv("{0} ({1})", entry.first, entry.second).str();
    });
    remarkLimit(group.first, reason + ": " + llvm::join(names, ", "));
  }
  if (!usesDevice) {
    remarkLimit(function, "nothing runs on the device");
    return;
  }
  auto tell = [&](StringRef when, Traffic traffic) {
    remarkLimit(function, llvm::formatv("{0}, at most: uploads {1}, waits of the host {2}", when,
                                        traffic.uploads, traffic.waits));
  };
  // The end of a call is one more.
  ++once.waits;
  tell("in each call", once);
  if (inLoops.uploads + inLoops.waits > 0)
    tell("in each step of the loops", inLoops);
}
