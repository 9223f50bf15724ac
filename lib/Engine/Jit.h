#ifndef TGRAPH_LIB_ENGINE_JIT_H
#define TGRAPH_LIB_ENGINE_JIT_H

#include "Image.h"
#include "tgraph/Runtime/Once.h"

#include <deque>

namespace tgraph {

/// An image that is linked into this process, with its data.
class LoadedImage {
public:
  LoadedImage();
  LoadedImage(const LoadedImage &) = delete;
  LoadedImage &operator=(const LoadedImage &) = delete;
  ~LoadedImage();

  /// Takes the data of the resources that the image uses.
  llvm::Error load(const Image &image, const Fingerprint &source);

  llvm::StringMap<runtime::EntryPoint> entryPoints;
  /// The bytes of each of the image's globals.
  std::vector<StringRef> contents;

private:
  struct Linker;

  llvm::Error defineGlobals(const Image &image, const Fingerprint &source);

  std::unique_ptr<Linker> linker;
  std::vector<AsmResourceBlob> constants;
  std::deque<runtime::Once> precomputed;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_JIT_H
