#include "tgraph/Engine/Executable.h"

#include "Jit.h"
#include "Signature.h"

#include <chrono>

using namespace tgraph;
using Clock = std::chrono::steady_clock;

struct Executable::Parts {
  /// Sets the image and its origin, if there is one to reuse.
  bool find(const Fingerprint &source, const Reuse &reuse) {
    std::optional<Image> found = Image::decode(reuse.saved, source);
    bool isSaved = found.has_value();
    if (!isSaved && reuse.cache)
      found = Image::decode(reuse.cache->read(source.key).value_or(""), source);
    if (!found)
      return false;
    origin = isSaved ? Origin::Saved : Origin::Cached;
    image = std::move(*found);
    return true;
  }

  llvm::StringMap<Signature> signatures;
  Origin origin = Origin::Compiled;
  Image image;
  LoadedImage loaded;
};

Executable::Executable() : parts(std::make_unique<Parts>()) {}
Executable::~Executable() = default;

std::unique_ptr<Executable> Executable::compile(ModuleOp module, const PipelineOptions &options,
                                                function_ref<void(PhaseReport)> afterPhase,
                                                const Reuse &reuse) {
  Clock::time_point start = Clock::now();
  FailureOr<Target> target = Target::lookup(options.cpu, module.getLoc());
  if (failed(target))
    return nullptr;
  if (!target->runsOnHost()) {
    emitError(module.getLoc()) << "code for '" << options.cpu << "' cannot run on this processor";
    return nullptr;
  }
  FailureOr<Fingerprint> source = takeFingerprint(module, options, *target);
  if (failed(source))
    return nullptr;
  std::unique_ptr<Executable> executable(new Executable());
  Parts &parts = *executable->parts;
  for (auto function : module.getOps<func::FuncOp>())
    if (std::optional<Signature> signature = Signature::of(function))
      parts.signatures[function.getName()] = std::move(*signature);

  if (parts.find(*source, reuse)) {
    if (afterPhase)
      llvm::for_each(parts.image.phases, afterPhase);
  } else {
    Clock::time_point paused = Clock::now();
    FailureOr<Image> image = Image::compile(module, *source, options, afterPhase);
    if (failed(image))
      return nullptr;
    start += Clock::now() - paused;
    parts.image = std::move(*image);
    if (reuse.cache)
      reuse.cache->write(source->key, parts.image.encode());
  }

  if (llvm::Error error = parts.loaded.load(parts.image, *source)) {
    emitError(module.getLoc(), llvm::toString(std::move(error)));
    return nullptr;
  }
  if (afterPhase)
    afterPhase({"link", std::chrono::duration<double>(Clock::now() - start).count()});
  return executable;
}

std::unique_ptr<Executable> Executable::load(StringRef saved, StringRef cpu) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler silence(&context, [](Diagnostic &) {});
  FailureOr<Target> target = Target::lookup(cpu, UnknownLoc::get(&context));
  if (failed(target) || !target->runsOnHost())
    return nullptr;
  std::optional<Image> image = Image::decodeAlone(saved, identifyPlatform(*target));
  if (!image)
    return nullptr;
  std::unique_ptr<Executable> executable(new Executable());
  Parts &parts = *executable->parts;
  parts.origin = Origin::Saved;
  parts.image = std::move(*image);
  return llvm::errorToBool(parts.loaded.load(parts.image, {})) ? nullptr : std::move(executable);
}

std::optional<runtime::Function> Executable::getFunction(StringRef name) const {
  auto signature = parts->signatures.find(name);
  if (signature == parts->signatures.end() || !lookup(name))
    return std::nullopt;
  return runtime::Function{lookup(name), signature->second.arguments, signature->second.results};
}

runtime::EntryPoint Executable::lookup(StringRef function) const {
  return parts->loaded.entryPoints.lookup(function);
}

ArrayRef<int64_t> Executable::getForeignIds() const { return parts->image.foreignIds; }
Executable::Origin Executable::getOrigin() const { return parts->origin; }

std::string Executable::save(bool withData) const {
  if (!withData)
    return parts->image.encode();
  Image whole = parts->image;
  whole.hasData = true;
  for (auto [global, content] : llvm::zip_equal(whole.globals, parts->loaded.contents))
    global.bytes = content;
  return whole.encode();
}

size_t Executable::getDataSize() const {
  return llvm::sum_of(llvm::map_range(parts->loaded.contents, std::mem_fn(&StringRef::size)),
                      size_t{0});
}
