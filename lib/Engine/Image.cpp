#include "Image.h"

#include "CodeGen.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"

#include <chrono>

using namespace tgraph;
using Global = Image::Global;

StringRef Global::getBytes(const Fingerprint &source, std::string &scratch) const {
  if (kind == Kind::Resource) {
    ArrayRef<char> data = source.resources[positions[0]]->getData();
    return {data.data(), data.size()};
  }
  if (kind != Kind::Places)
    return bytes;
  scratch.clear();
  // A place that no op had at the start is left empty.
  for (int64_t position : positions)
    scratch.append(position < 0 ? "" : source.places[position]).push_back('\0');
  return scratch;
}

/// Makes each constant an external symbol, so that its data never passes through LLVM.
static std::vector<Global> takeGlobals(ModuleOp module, const Fingerprint &source) {
  DenseMap<StringRef, int64_t> places;
  for (auto [position, place] : llvm::enumerate(source.places))
    places[place] = position;
  DenseMap<AsmResourceBlob *, int64_t> resources;
  for (auto [position, blob] : llvm::enumerate(source.resources))
    resources[blob] = position;

  std::vector<Global> globals;
  for (auto op : module.getOps<LLVM::GlobalOp>()) {
    Global global{op.getName().str()};
    Attribute value = op.getValueOrNull();
    if (op.getName().starts_with(kOncePrefix)) {
      global.kind = Global::Kind::Once;
    } else if (op.getName().starts_with(kPlacesPrefix)) {
      global.kind = Global::Kind::Places;
      for (StringRef place : llvm::split(cast<StringAttr>(value).getValue().drop_back(), '\0'))
        global.positions.push_back(places.lookup_or(place, -1));
    } else if (op.getName() == kPtxName) {
      global.bytes = cast<StringAttr>(value).str();
    } else if (auto dense = dyn_cast<DenseElementsAttr>(value)) {
      // MLIR holds equal elements as one.
      for (int64_t copies = dense.isSplat() ? dense.size() : 1; copies > 0; --copies)
        global.bytes.append(dense.getRawData().begin(), dense.getRawData().end());
    } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
      if (auto own = resources.find(resource.getRawHandle().getBlob()); own != resources.end()) {
        global.kind = Global::Kind::Resource;
        global.positions = {own->second};
      } else {
        global.bytes.assign(resource.getData().begin(), resource.getData().end());
      }
      if (Attribute largest = op->removeDiscardableAttr(kLargestIndexAttr))
        global.largestIndex = cast<IntegerAttr>(largest).getInt();
    } else {
      continue;
    }
    op.removeValueAttr();
    op.setLinkage(LLVM::Linkage::External);
    globals.push_back(std::move(global));
  }
  return globals;
}

FailureOr<Image> Image::compile(ModuleOp module, const Fingerprint &source,
                                const PipelineOptions &options,
                                function_ref<void(PhaseReport)> afterPhase) {
  Image image;
  image.key = source.key;
  image.platform = source.platform;
  auto record = [&](PhaseReport report) {
    if (report.name == "legality")
      module.walk([&](ForeignOp op) { image.foreignIds.push_back(op.getIdAttr().getInt()); });
    for (const LimitReport &limit : report.limits) {
      auto place = llvm::find(source.places, limit.place);
      image.limitPlaces.push_back(place == source.places.end() ? -1
                                                               : place - source.places.begin());
    }
    image.phases.push_back(report);
    if (afterPhase)
      afterPhase(std::move(report));
  };
  PipelineOptions complete = options;
  complete.startAfter.clear();
  complete.stopAfter.clear();
  complete.standsAlone = true;
  if (failed(runPipeline(module, complete, record)))
    return failure();

  auto start = std::chrono::steady_clock::now();
  image.globals = takeGlobals(module, source);
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (StringRef name = function.getName(); function.isExternal())
      image.imports.push_back(name.str());
    else if (name.consume_front(kEntryPrefix))
      image.functions.push_back(name.str());
  }
  llvm::Expected<ObjectFiles> objects = emitObjects(module);
  if (!objects)
    return emitError(module.getLoc(), llvm::toString(objects.takeError()));
  image.objects = std::move(*objects);
  record(
      {"codegen", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
  return image;
}
