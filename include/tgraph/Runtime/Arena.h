#ifndef TGRAPH_RUNTIME_ARENA_H
#define TGRAPH_RUNTIME_ARENA_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tgraph::runtime {

/// The memory of one call. Released blocks wait in a free list per size class, so a loop or a
/// repeated call reaches malloc only until its working set exists. The arena knows every block it
/// handed out, which lets a failing call return without cleaning up.
class Arena {
public:
  static constexpr size_t kAlignment = 64;

  Arena() = default;
  Arena(const Arena &) = delete;
  Arena &operator=(const Arena &) = delete;
  ~Arena();

  /// Returns null when the system has no such block to give.
  void *allocate(size_t bytes);
  void release(void *data);

  /// Takes a block out of the arena; the new owner ends it with `freeDetached`.
  void detach(void *data);
  static void freeDetached(void *data);

  void releaseAll();
  /// Releases every block, and returns to the system those not worth keeping for the next call.
  void reset();

  /// Returns to the system every block that has been released.
  void trim();

  size_t getBlockCount() const { return blocks.size(); }

private:
  struct Block;
  static constexpr unsigned kSizeClasses = 256;

  void forget(Block *block);

  std::vector<Block *> blocks;
  std::array<Block *, kSizeClasses> freeLists{};
};

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_ARENA_H
