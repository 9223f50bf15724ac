#ifndef TGRAPH_LIB_ENGINE_IMAGE_H
#define TGRAPH_LIB_ENGINE_IMAGE_H

#include "Fingerprint.h"
#include "tgraph/Pipelines/Pipeline.h"

namespace tgraph {

/// Machine code that is not yet loaded. It serves any module with its key.
struct Image {
  /// Data that the object files refer to by name.
  struct Global {
    enum class Kind : uint8_t {
      Bytes,
      /// A `runtime::Once`.
      Once,
      /// One of the fingerprint's resources.
      Resource,
      /// A list of the fingerprint's places.
      Places
    };

    /// The bytes of any kind but `Once`. `scratch` holds them if nothing else does.
    StringRef getBytes(const Fingerprint &source, std::string &scratch) const;

    std::string name;
    Kind kind = Kind::Bytes;
    std::string bytes = {};
    /// Positions in the fingerprint.
    std::vector<int64_t> positions = {};
    /// What the code takes the largest element of a resource to be, or -1.
    int64_t largestIndex = -1;
  };

  /// Lowers `module`, whose fingerprint is `source`. Reports problems as diagnostics.
  static FailureOr<Image> compile(ModuleOp module, const Fingerprint &source,
                                  const PipelineOptions &options,
                                  function_ref<void(PhaseReport)> afterPhase);

  std::string encode() const;
  /// Nothing unless `bytes` is whole, and is code for `source` and its data.
  static std::optional<Image> decode(StringRef bytes, const Fingerprint &source);
  /// The same with no source, for bytes that hold all their data.
  static std::optional<Image> decodeAlone(StringRef bytes, StringRef platform);

  std::string key, platform;
  /// Whether the globals of every kind have their bytes.
  bool hasData = false;
  std::vector<std::string> objects;
  std::vector<Global> globals;
  /// Without `kEntryPrefix`.
  std::vector<std::string> functions;
  /// The functions that the code calls and does not define.
  std::vector<std::string> imports;
  std::vector<int64_t> foreignIds;
  /// Their times are not stored.
  std::vector<PhaseReport> phases;
  /// For each limit in `phases`, the position of its place in the fingerprint, or -1.
  std::vector<int64_t> limitPlaces;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_IMAGE_H
