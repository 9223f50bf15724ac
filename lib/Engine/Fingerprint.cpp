// MLIR's own fingerprints hash addresses, and printing a module takes longer than loading its code.

#include "Fingerprint.h"

#include "Conversion/ToGpu/Assembler.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/Limits.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

#include <link.h>
#include <random>

using namespace tgraph;

/// The linker's hash of the binary that holds this code, or nothing if it wrote none.
static std::string findBuildId() {
  std::string id;
  auto visit = [](dl_phdr_info *binary, size_t, void *result) {
    ArrayRef segments(binary->dlpi_phdr, binary->dlpi_phnum);
    uintptr_t here = reinterpret_cast<uintptr_t>(&findBuildId) - binary->dlpi_addr;
    if (llvm::none_of(segments, [&](const ElfW(Phdr) & s) { return here - s.p_vaddr < s.p_memsz; }))
      return 0;
    for (const ElfW(Phdr) &segment : segments) {
      const auto *next = reinterpret_cast<const char *>(binary->dlpi_addr + segment.p_vaddr);
      for (const char *end = next + segment.p_memsz; segment.p_type == PT_NOTE && next < end;) {
        const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(next);
        const char *content = next + sizeof(*note) + llvm::alignTo(note->n_namesz, 4);
        if (note->n_type == NT_GNU_BUILD_ID)
          static_cast<std::string *>(result)->assign(content, note->n_descsz);
        next = content + llvm::alignTo(note->n_descsz, 4);
      }
    }
    return 1;
  };
  dl_iterate_phdr(visit, &id);
  return id;
}

/// Without a build ID, no other process can be known to have the same compiler.
static const std::string &getCompilerIdentity() {
  static const std::string identity = [] {
    std::string id = findBuildId();
    for (std::random_device random; id.size() < 8;)
      id.push_back(static_cast<char>(random()));
    return id;
  }();
  return identity;
}

namespace {
class Hasher {
public:
  void addNumber(uint64_t number) { words.push_back(number); }
  void addText(StringRef text) {
    addNumber(text.size());
    flush();
    digest.update(text);
  }
  void addOp(Operation *op);

  /// Whether the code will hold the text of the locations, and so serves no others.
  bool readsLocations = false;

  Fingerprint finish() {
    flush();
    result.key = llvm::toHex(digest.final(), /*LowerCase=*/true);
    return std::move(result);
  }

private:
  void flush() {
    digest.update(
        StringRef(reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint64_t)));
    words.clear();
  }
  /// Adds the number that stands for this object, and says whether it is new.
  bool addIdentity(const void *object) {
    auto [entry, isNew] = identities.try_emplace(object, identities.size());
    addNumber(entry->second);
    return isNew;
  }
  template <typename Printable>
  void addPrinted(Printable printable) {
    std::string text;
    llvm::raw_string_ostream(text) << printable;
    addText(text);
  }
  void addType(Type type) {
    if (addIdentity(type.getAsOpaquePointer()))
      addPrinted(type);
  }
  void addAttribute(Attribute attribute);
  void addLocation(Location location);
  void define(Value value) {
    addIdentity(value.getAsOpaquePointer());
    addType(value.getType());
  }

  llvm::BLAKE3 digest;
  std::vector<uint64_t> words;
  DenseMap<const void *, uint64_t> identities;
  DenseMap<Location, uint64_t> locationNumbers;
  llvm::StringMap<uint64_t> placeNumbers;
  Fingerprint result;
};
} // namespace

void Hasher::addAttribute(Attribute attribute) {
  if (!addIdentity(attribute.getAsOpaquePointer()))
    return;
  if (auto real = dyn_cast<FloatAttr>(attribute);
      real && real.getType().getIntOrFloatBitWidth() <= 64) {
    addNumber(0);
    addType(real.getType());
    addNumber(real.getValue().bitcastToAPInt().getZExtValue());
  } else if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute)) {
    addNumber(1);
    addType(dense.getType());
    addNumber(dense.isSplat());
    addText({dense.getRawData().data(), dense.getRawData().size()});
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    addNumber(2);
    addType(resource.getType());
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (addIdentity(blob) && blob)
      result.resources.push_back(blob);
    addNumber(blob ? blob->getData().size() : UINT64_MAX);
  } else {
    addNumber(3);
    addPrinted(attribute);
  }
}

void Hasher::addLocation(Location location) {
  auto [entry, isNew] = locationNumbers.try_emplace(location);
  if (isNew) {
    if (readsLocations)
      addPrinted(location);
    auto [place, isNewPlace] =
        placeNumbers.try_emplace(describePlace(location), placeNumbers.size());
    if (isNewPlace)
      result.places.push_back(place->getKey().str());
    entry->second = 2 * place->second + place->getKey().empty();
  }
  addNumber(entry->second);
}

void Hasher::addOp(Operation *op) {
  constexpr size_t kWordsPerUpdate = 8192;
  if (words.size() > kWordsPerUpdate)
    flush();
  if (addIdentity(op->getName().getAsOpaquePointer()))
    addText(op->getName().getStringRef());
  addLocation(op->getLoc());

  NamedAttrList attributes(op->getRawDictionaryAttrs());
  if (op->getPropertiesStorageSize() > 0)
    op->getName().populateInherentAttrs(op, attributes);
  for (size_t count :
       std::initializer_list<size_t>{attributes.getAttrs().size(), op->getNumOperands(),
                                     op->getNumResults(), op->getNumRegions()})
    addNumber(count);
  for (NamedAttribute attribute : attributes) {
    addAttribute(attribute.getName());
    addAttribute(attribute.getValue());
  }
  for (Value operand : op->getOperands())
    addIdentity(operand.getAsOpaquePointer());
  for (Value value : op->getResults())
    define(value);

  for (Region &region : op->getRegions()) {
    addNumber(region.getBlocks().size());
    for (Block &block : region) {
      addNumber(block.getNumArguments());
      for (BlockArgument argument : block.getArguments()) {
        define(argument);
        addLocation(argument.getLoc());
      }
      addNumber(block.getOperations().size());
      for (Operation &inner : block)
        addOp(&inner);
    }
  }
}

std::string tgraph::identifyPlatform(const Target &target) {
  Hasher hasher;
  hasher.addText(getCompilerIdentity());
  hasher.addText(target.tunedCpu + llvm::join(target.features, ""));
  return hasher.finish().key;
}

FailureOr<Fingerprint> tgraph::takeFingerprint(ModuleOp module, PipelineOptions options,
                                               const Target &target) {
  options.startAfter.clear();
  options.stopAfter.clear();
  llvm::Expected<std::vector<Phase>> phases = PhaseRegistry::global().resolve(options);
  if (!phases)
    return emitError(module.getLoc(), llvm::toString(phases.takeError()));
  if (failed(checkLimits(module)))
    return failure();

  Hasher hasher;
  std::string platform = identifyPlatform(target);
  hasher.addText(platform);
  hasher.addNumber(options.verifyEach);
  if (options.device == "cuda")
    hasher.addText(identifyAssembler());
  hasher.addNumber(phases->size());
  for (const Phase &phase : *phases)
    hasher.addText(phase.name);
  hasher.readsLocations = std::ranges::find(*phases, "profile", &Phase::name) != phases->end();
  hasher.addOp(module);
  Fingerprint fingerprint = hasher.finish();
  fingerprint.platform = std::move(platform);
  return fingerprint;
}
