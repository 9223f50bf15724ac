#include "Census.h"

#include "Analysis/FixedData.h"
#include "Dialect/Utils/Views.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/xxhash.h"

using namespace tgraph;

static constexpr int64_t kMaxSampledRows = 1 << 15;
static constexpr size_t kMaxSourceSteps = 64;

namespace {
/// The arrays that a value's rows are made from.
struct Samples {
  int64_t getLength() const {
    int64_t length = 0;
    for (ElementsAttr array : arrays)
      length = std::max(length, getShape(array.getType())[0]);
    return length;
  }

  SmallVector<ElementsAttr> arrays;
  /// If their rows were merged: the one that stands for each group.
  Value members;
};
} // namespace

static bool readsMembers(GatherOp gather) {
  auto used = gather.getIndices()[0].getDefiningOp<SubtensorOp>();
  auto routine = used ? used.getInput().getDefiningOp<RoutineOp>() : RoutineOp();
  return routine && routine.is(RoutineKind::Grouping);
}

/// Empty if some of them are not known.
static Samples findSamples(Value value) {
  Samples samples;
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Operation *op = sources[next].getDefiningOp();
    if (next > kMaxSourceSteps || isa_and_present<IotaOp>(op))
      return {};
    if (getRank(sources[next]) == 0)
      continue;
    if (auto gather = dyn_cast_if_present<GatherOp>(op); gather && readsMembers(gather)) {
      samples.members = gather.getIndices()[0];
      sources.insert(gather.getInput());
      continue;
    }
    if (op && !isa<ConstantOp>(op)) {
      sources.insert_range(op->getOperands().drop_front(isa<GatherOp>(op)));
      continue;
    }
    auto sample = dyn_cast_if_present<ElementsAttr>(
        op ? cast<ConstantOp>(op).getValue()
           : FixedData::getMark(cast<BlockArgument>(sources[next])));
    if (sample && getRank(sample.getType()) > 0)
      samples.arrays.push_back(sample);
  }
  return samples;
}

std::optional<int64_t> tgraph::estimateRows(Value tensor) {
  if (getShape(tensor)[0] != kDynamic)
    return getShape(tensor)[0];
  Samples samples = findSamples(tensor);
  if (samples.arrays.empty())
    return std::nullopt;
  int64_t rows = samples.getLength();
  return samples.members ? std::llround(estimateDistinctRows(samples.members, rows)) : rows;
}

/// Mixes each of the sample's first rows into its hash.
static bool hashRows(ElementsAttr sample, MutableArrayRef<uint64_t> hashes) {
  ArrayRef<char> bytes;
  std::optional<Numbers> numbers = readNumbers(sample);
  if (numbers)
    bytes = {reinterpret_cast<const char *>(numbers->data()), numbers->size_in_bytes()};
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(sample))
    bytes = resource.getData();
  else if (auto dense = dyn_cast<DenseElementsAttr>(sample))
    bytes = dense.getRawData();
  size_t width = bytes.size() / getShape(sample.getType())[0];
  for (auto [row, hash] : llvm::enumerate(hashes))
    hash = 31 * hash + llvm::xxh3_64bits(StringRef(bytes.data() + row * width, width));
  return !bytes.empty();
}

double tgraph::estimateDistinctRows(ArrayRef<Value> keys, int64_t rows) {
  SmallVector<Samples> samples = llvm::map_to_vector(keys, findSamples);
  int64_t unmerged = rows;
  for (const Samples &own : samples)
    unmerged = own.members ? own.getLength() : unmerged;
  SmallVector<uint64_t> hashes(std::min(unmerged, kMaxSampledRows));
  DenseSet<Attribute> seen;
  for (const Samples &own : samples) {
    bool isKnown = false;
    for (ElementsAttr array : own.arrays)
      if (getShape(array.getType())[0] >= std::max<int64_t>(unmerged, 1))
        isKnown |= !seen.insert(array).second || hashRows(array, hashes);
    if (!isKnown)
      return static_cast<double>(rows);
  }
  // The set reserves the largest keys.
  DenseSet<uint64_t> distinct(hashes.size());
  for (uint64_t hash : hashes)
    distinct.insert(hash >> 1);
  double share = distinct.size() / std::max<double>(1, hashes.size());
  return std::min<double>(share * unmerged, rows);
}

/// The sample of the constant or the fixed argument behind some views and casts, or null.
static ElementsAttr findViewedSample(Value value) {
  while (isView(value.getDefiningOp()) || value.getDefiningOp<CastOp>())
    value = value.getDefiningOp()->getOperand(0);
  auto constant = value.getDefiningOp<ConstantOp>();
  auto argument = dyn_cast<BlockArgument>(value);
  return dyn_cast_if_present<ElementsAttr>(constant   ? constant.getValue()
                                           : argument ? FixedData::getMark(argument)
                                                      : Attribute());
}

double tgraph::estimateNonzeroShare(Value matrix) {
  ElementsAttr sample = findViewedSample(matrix);
  if (!sample || sample.empty())
    return 1;
  auto count = static_cast<double>(sample.size());
  // The sign is left out, since a mask makes -0 of a negative entry.
  auto hasSize = [](Number x) { return (x.integer & INT64_MAX) != 0; };
  if (std::optional<Numbers> numbers = readNumbers(sample))
    return llvm::count_if(*numbers, hasSize) / count;
  auto resource = dyn_cast<DenseResourceElementsAttr>(sample);
  auto dense = dyn_cast<DenseElementsAttr>(sample);
  ArrayRef<char> data = resource ? resource.getData()
                        : dense  ? dense.getRawData()
                                 : ArrayRef<char>();
  size_t width = data.size() / sample.size();
  if (width == 0)
    return 1;
  int64_t nonzeros = 0;
  for (; !data.empty(); data = data.drop_front(width))
    nonzeros += (data[width - 1] & INT8_MAX) != 0 ||
                llvm::any_of(data.take_front(width - 1), std::identity());
  return static_cast<double>(nonzeros) / count;
}

std::optional<int64_t> tgraph::findSampledLength(Value tensor) {
  if (llvm::any_of(Viewed(tensor).getViews(), llvm::IsaPred<BroadcastOp>))
    return std::nullopt;
  ElementsAttr sample = findViewedSample(tensor);
  return sample && getRank(sample.getType()) > 0
             ? std::optional(*llvm::max_element(getShape(sample.getType())))
             : std::nullopt;
}
