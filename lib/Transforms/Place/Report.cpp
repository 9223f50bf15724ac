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

namespace {
struct Traffic {
  void add(Operation *op);

  int64_t uploads = 0;
  int64_t waits = 0;
};

/// The ops that are on one side for one reason.
struct Group {
  Operation *first = nullptr;
  std::map<std::string, int64_t> counts;
};
} // namespace

/// A batched routine of NVIDIA's is sent the addresses of each operand's members.
static int64_t countAddressLists(RoutineOp op) {
  if (op.is(RoutineKind::Gemm) || op.is(RoutineKind::Convolve) || getRank(op.getResult(0)) <= 2)
    return 0;
  if (op.is(RoutineKind::Cholesky) || op.is(RoutineKind::LuFactor))
    return 1;
  return op.is(RoutineKind::TriangularSolve) ? 2 : 4;
}

void Traffic::add(Operation *op) {
  // A caller with an argument on the device gets its results there.
  if (isa<func::ReturnOp>(op))
    uploads += llvm::count_if(op->getOperands(), [](Value result) {
      return getRank(result) > 0 && (!liesOnDevice(result) || result.getDefiningOp<UploadOp>());
    });
  uploads += isa<UploadOp>(op) && !staysOnDevice(op->getResult(0));
  waits += isa<DownloadOp>(op);
  if (!runsOnDevice(op))
    return;
  waits += llvm::any_of(op->getResults(), [](Value result) { return getRank(result) == 0; });
  bool combines = combinesIndices(op);
  uploads += combines;
  waits += combines;
  for (auto [indices, isWritten] : findIndices(op)) {
    if (staysOnDevice(getUnwidened(indices)))
      continue;
    // The host waits to check them. It may also fetch and sort them, and send their order back.
    bool isSorted = isWritten && !combines;
    waits += 1 + isSorted;
    uploads += isSorted;
  }
  if (auto routine = dyn_cast<RoutineOp>(op)) {
    uploads += countAddressLists(routine);
    waits += routine.is(RoutineKind::LuSolve);
  }
}

void tgraph::reportSides(func::FuncOp function, bool takesAll) {
  llvm::MapVector<StringRef, Group> groups;
  Traffic once;
  Traffic inLoops;
  bool usesDevice = false;
  forEachPlacedOp(function, [&](Operation *op) {
    (op->getParentOfType<ScanOp>() ? inLoops : once).add(op);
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
