#include "Census.h"

#include "Analysis/FixedData.h"
#include "tgraph/Dialect/Constants.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/xxhash.h"

using namespace tgraph;

static constexpr int64_t kMaxSampledRows = 1 << 15;
static constexpr size_t kMaxSourceSteps = 64;

/// The arrays that a value's rows are made from. Nothing if some of those are not known.
static std::optional<SmallVector<ElementsAttr>> findSamples(Value value) {
  SmallVector<ElementsAttr> samples;
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Operation *op = sources[next].getDefiningOp();
    if (next > kMaxSourceSteps || isa_and_present<IotaOp>(op))
      return std::nullopt;
    if (getRank(sources[next]) == 0)
      continue;
    if (op && !isa<ConstantOp>(op)) {
      sources.insert_range(op->getOperands().drop_front(isa<GatherOp>(op)));
      continue;
    }
    auto sample = dyn_cast_if_present<ElementsAttr>(
        op ? cast<ConstantOp>(op).getValue()
           : FixedData::getMark(cast<BlockArgument>(sources[next])));
    if (sample && getRank(sample.getType()) > 0)
      samples.push_back(sample);
  }
  return samples;
}

std::optional<int64_t> tgraph::estimateRows(Value tensor) {
  if (getShape(tensor)[0] != kDynamic)
    return getShape(tensor)[0];
  std::optional<int64_t> rows;
  for (ElementsAttr sample : findSamples(tensor).value_or(SmallVector<ElementsAttr>()))
    rows = std::max(rows.value_or(0), getShape(sample.getType())[0]);
  return rows;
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
  SmallVector<uint64_t> hashes(std::min(rows, kMaxSampledRows));
  DenseSet<Attribute> seen;
  for (Value key : keys) {
    bool isKnown = false;
    for (ElementsAttr sample : findSamples(key).value_or(SmallVector<ElementsAttr>()))
      if (getShape(sample.getType())[0] >= std::max<int64_t>(rows, 1))
        isKnown |= !seen.insert(sample).second || hashRows(sample, hashes);
    if (!isKnown)
      return static_cast<double>(rows);
  }
  // The set reserves the largest keys.
  DenseSet<uint64_t> distinct(hashes.size());
  for (uint64_t hash : hashes)
    distinct.insert(hash >> 1);
  return distinct.size() * static_cast<double>(rows) / std::max<double>(1, hashes.size());
}
