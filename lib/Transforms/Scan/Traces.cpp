// A stacked output need hold only the rows that its readers take.

#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

namespace {
/// A read of an output whose first subscript has constant bounds and no step.
struct RowRead {
  /// How many rows it needs at the end, if it needs no others.
  std::optional<int64_t> getTail() const {
    return first < 0 && stop.value_or(-1) < 0 ? std::optional(-first) : std::nullopt;
  }
  /// The same for the front.
  std::optional<int64_t> getHead() const {
    if (first < 0 || (!isIndex && stop.value_or(-1) < 0))
      return std::nullopt;
    return isIndex ? first + 1 : stop;
  }

  SubtensorOp op;
  bool isIndex;
  int64_t first;
  std::optional<int64_t> stop;
};
} // namespace

/// Nothing if the output has any other kind of user.
static std::optional<SmallVector<RowRead>> findReads(Value output) {
  // Small enough that sums of bounds cannot overflow.
  auto isSmall = [](Value bound) {
    return !bound || llvm::isInt<62>(matchInteger(bound).value_or(INT64_MAX));
  };
  SmallVector<RowRead> reads;
  for (Operation *user : output.getUsers()) {
    if (auto dim = dyn_cast<DimOp>(user); dim && (dim.getAxis() > 0 || dim.use_empty()))
      continue;
    auto read = dyn_cast<SubtensorOp>(user);
    Subscript rows = read ? read.getSubscripts()[0] : Subscript();
    Value first = rows.index ? rows.index : rows.start;
    if (rows.isWhole() || rows.step || !isSmall(first) || !isSmall(rows.stop))
      return std::nullopt;
    reads.push_back({read, static_cast<bool>(rows.index),
                     first ? matchInteger(first).value_or(0) : 0,
                     rows.stop ? matchInteger(rows.stop) : std::nullopt});
  }
  return reads;
}

/// The most rows that any of the reads needs, if each has a limit.
static std::optional<int64_t> getNeed(ArrayRef<RowRead> reads,
                                      std::optional<int64_t> (RowRead::*getOwn)() const) {
  std::optional<int64_t> need = 0;
  for (const RowRead &read : reads) {
    std::optional<int64_t> own = (read.*getOwn)();
    need = need && own ? std::max(need, own) : std::nullopt;
  }
  return need;
}

static int64_t countPrefixRows(const Loop::Output &output) {
  return output.prefix ? getShape(output.prefix)[0] : 0;
}

/// Answers `dim` of a loop that may stop early from a counter, which leaves the rows free to go.
static size_t countRows(Loop &loop) {
  SmallVector<std::pair<DimOp, size_t>> queries;
  for (auto [position, output] : llvm::enumerate(loop.outputs))
    for (Operation *user : output.result.getUsers())
      if (auto dim = dyn_cast<DimOp>(user);
          dim && dim.getAxis() == 0 && !dim.use_empty() && output.window == 0)
        queries.emplace_back(dim, position);
  if (!loop.until || queries.empty())
    return 0;

  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  Value one = arrays.index(1);
  Loop::Carry &counter = loop.addCarry(arrays.index(0));
  builder.setInsertionPoint(loop.op.getNext());
  counter.next = arrays.make<AddOp>(loop.op.getStepIndex(), one);
  loop.commit();
  for (auto [dim, position] : queries) {
    builder.setInsertionPoint(dim);
    Value prefix = loop.outputs[position].prefix;
    Value rows = arrays.make<MaximumOp>(counter.result, arrays.index(0));
    dim.replaceAllUsesWith(prefix ? arrays.make<AddOp>(rows, arrays.dim(prefix, 0)) : rows);
  }
  return queries.size();
}

/// Makes bounds negative if the output's length is static and every read is in its second half.
static void countFromEnd(Value output, MutableArrayRef<RowRead> reads) {
  int64_t length = getShape(output)[0];
  auto isLate = [&](const RowRead &read) {
    return read.getTail() || (read.first > length / 2 && read.first < length && read.stop != 0);
  };
  if (length == kDynamic || !llvm::all_of(reads, isLate))
    return;
  for (RowRead &read : reads) {
    if (read.getTail())
      continue;
    OpBuilder builder(read.op);
    ArrayBuilder arrays(builder, read.op.getLoc());
    read.first -= length;
    read.op.getBoundsMutable()[0].set(arrays.index(read.first));
    if (read.stop >= length) {
      read.stop.reset();
      read.op.getBoundsMutable().erase(1);
      SmallVector<int8_t> layout(read.op.getLayout());
      layout[0] = kStartPart;
      read.op.setLayout(layout);
    } else if (read.stop > 0) {
      read.op.getBoundsMutable()[1].set(arrays.index(*read.stop -= length));
    }
  }
}

/// output[k:] needs no prefix of k rows.
static bool dropPrefix(Loop &loop, Loop::Output &output, ArrayRef<RowRead> reads) {
  int64_t length = countPrefixRows(output);
  auto skipsPrefix = [&](const RowRead &read) {
    return read.first >= length && !read.isIndex && read.stop.value_or(-1) < 0;
  };
  if (length <= 0 || !llvm::all_of(reads, skipsPrefix))
    return false;
  // An empty prefix still gives the rows their shape when no step runs.
  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  output.prefix = arrays.subtensor(output.prefix, Subscript::slice({}, arrays.index(0)));
  for (RowRead read : reads)
    read.op.getBoundsMutable()[0].set(arrays.index(read.first - length));
  return true;
}

/// A carry whose final value is the output's last row, if there is any row.
static size_t getCarryOfRows(Loop &loop, const Loop::Output &output,
                             const DenseMap<Value, size_t> &carryOfNext) {
  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  Value row = output.row;
  if (int64_t length = countPrefixRows(output); length > 0) {
    // This is most often a carry that the loop has already, and the two will be found congruent.
    loop.addCarry(arrays.row(output.prefix, length - 1)).next = row;
  } else if (auto found = carryOfNext.find(row); found != carryOfNext.end()) {
    return found->second;
  } else {
    auto extents = llvm::map_to_vector(
        getShape(row), [&](int64_t n) { return arrays.index(std::max<int64_t>(n, 0)); });
    Type resizableType = getStaticSize(getShape(row)) ? Type() : row.getType();
    loop.addCarry(arrays.alloc(arrays.number(0, row), extents), resizableType).next = row;
  }
  return loop.carries.size() - 1;
}

static void readFromCarry(Value last, Value steps, bool mayBeEmpty, SubtensorOp read) {
  OpBuilder builder(read);
  ArrayBuilder arrays(builder, read.getLoc());
  Value zero = arrays.index(0);
  if (mayBeEmpty)
    last = arrays.check(last, arrays.make<LtOp>(zero, steps), "IndexError", kIndexOutOfBounds,
                        {arrays.index(-1), zero});
  read.replaceAllUsesWith(arrays.subtensor(last, ArrayRef(read.getSubscripts()).drop_front()));
}

size_t tgraph::shortenTraces(ScanOp scan) {
  Loop loop(scan);
  if (size_t counted = countRows(loop))
    return counted;

  DenseMap<Value, size_t> carryOfNext;
  for (auto [position, carry] : llvm::enumerate(loop.carries))
    carryOfNext.try_emplace(carry.next, position);
  struct LastRow {
    SubtensorOp read;
    size_t carry;
    bool mayBeEmpty;
  };
  SmallVector<LastRow> lastRows;
  size_t shortened = 0;
  for (Loop::Output &output : loop.outputs) {
    std::optional<SmallVector<RowRead>> reads = findReads(output.result);
    if (!reads || reads->empty() || output.window > 0)
      continue;
    countFromEnd(output.result, *reads);
    std::optional<int64_t> tail = getNeed(*reads, &RowRead::getTail);
    if (!tail) {
      shortened += dropPrefix(loop, output, *reads);
      continue;
    }
    ++shortened;
    if (tail > 1 || countPrefixRows(output) == kDynamic ||
        !llvm::all_of(*reads, std::mem_fn(&RowRead::isIndex))) {
      output.window = *tail;
      continue;
    }
    size_t carry = getCarryOfRows(loop, output, carryOfNext);
    for (const RowRead &read : *reads)
      lastRows.push_back({read.op, carry, countPrefixRows(output) == 0});
  }
  if (shortened > 0)
    loop.commit();
  for (auto [read, carry, mayBeEmpty] : lastRows)
    readFromCarry(loop.carries[carry].result, loop.steps, mayBeEmpty, read);
  return shortened;
}

size_t tgraph::shortenSteps(ScanOp scan) {
  Loop loop(scan);
  if (!llvm::all_of(scan.getFinalCarries(), std::mem_fn(&Value::use_empty)))
    return 0;
  // One step stays, as it may be what gives the rows their shape.
  int64_t needed = 1;
  for (const Loop::Output &output : loop.outputs) {
    std::optional<SmallVector<RowRead>> reads = findReads(output.result);
    std::optional<int64_t> head = reads ? getNeed(*reads, &RowRead::getHead) : std::nullopt;
    if (!head || output.window > 0)
      return 0;
    needed = std::max(needed, *head - std::max<int64_t>(countPrefixRows(output), 0));
  }
  auto capped = loop.steps.getDefiningOp<MinimumOp>();
  if (matchInteger(capped ? capped.getRhs() : loop.steps).value_or(INT64_MAX) <= needed)
    return 0;
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  loop.steps = arrays.make<MinimumOp>(loop.steps, arrays.index(needed));
  loop.commit();
  return 1;
}
