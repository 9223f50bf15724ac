#ifndef TGRAPH_ENGINE_CACHE_H
#define TGRAPH_ENGINE_CACHE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace tgraph {

/// A folder of compiled code that processes share without locks. Whatever goes wrong with it is
/// only a miss. It is not used if anyone but this user could write to it.
class Cache {
public:
  /// The entries that were used longest ago are removed to stay within `maxBytes`.
  Cache(std::string folder, uint64_t maxBytes) : folder(std::move(folder)), maxBytes(maxBytes) {}

  /// A key is this many hexadecimal digits.
  static constexpr size_t kKeyDigits = 64;

  std::optional<std::string> read(llvm::StringRef key) const;
  void write(llvm::StringRef key, llvm::StringRef bytes) const;

private:
  std::string folder;
  uint64_t maxBytes;
};

} // namespace tgraph

#endif // TGRAPH_ENGINE_CACHE_H
