#include "tgraph/Runtime/Arena.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

using namespace tgraph::runtime;

/// Sits just before the bytes that it describes.
struct Arena::Block {
  void *allocation;
  Block *nextFree;
  size_t position;
  unsigned sizeClass;
  bool usedSinceReset;

  void *data() { return this + 1; }
  static Block *of(void *data) { return static_cast<Block *>(data) - 1; }
};

/// Each doubling has four size classes, so rounding up wastes at most a quarter.
static constexpr unsigned classOf(size_t bytes) {
  size_t last = std::max(bytes, Arena::kAlignment) - 1;
  unsigned shift = std::bit_width(last) - 3;
  return 4 * shift + ((last >> shift) & 3);
}

static constexpr size_t capacityOf(unsigned sizeClass) {
  return size_t{5 + sizeClass % 4} << (sizeClass / 4);
}

static constexpr size_t kLargestBlock = size_t{1} << 60;
static constexpr unsigned kLargestKeptClass = classOf(size_t{64} << 20);

static constexpr size_t kHugeBlock = size_t{4} << 20;

/// Filling a large block through small pages spends most of its time in page faults.
static void askForHugePages(char *data, size_t bytes) {
  size_t skipped = -reinterpret_cast<uintptr_t>(data) % static_cast<size_t>(getpagesize());
  madvise(data + skipped, bytes - skipped, MADV_HUGEPAGE);
}

Arena::~Arena() {
  for (Block *block : blocks)
    std::free(block->allocation);
}

void *Arena::allocate(size_t bytes) {
  if (bytes > kLargestBlock)
    return nullptr;
  unsigned sizeClass = classOf(bytes);
  if (Block *block = freeLists[sizeClass]) {
    freeLists[sizeClass] = block->nextFree;
    block->usedSinceReset = true;
    return block->data();
  }

  // Aligned by hand: glibc reuses freed memory much better for malloc than for aligned_alloc.
  auto *allocation =
      static_cast<char *>(std::malloc(capacityOf(sizeClass) + sizeof(Block) + kAlignment));
  if (!allocation)
    return nullptr;
  if (bytes >= kHugeBlock)
    askForHugePages(allocation, bytes);
  size_t padding = -(reinterpret_cast<uintptr_t>(allocation) + sizeof(Block)) % kAlignment;
  blocks.push_back(new (allocation + padding)
                       Block{allocation, nullptr, blocks.size(), sizeClass, true});
  return blocks.back()->data();
}

void Arena::release(void *data) {
  Block *block = Block::of(data);
  if (block->sizeClass > kLargestKeptClass) {
    // Next to filling a block this large malloc is free, and keeping it would raise the peak.
    forget(block);
    std::free(block->allocation);
    return;
  }
  block->nextFree = freeLists[block->sizeClass];
  freeLists[block->sizeClass] = block;
}

void Arena::forget(Block *block) {
  blocks.back()->position = block->position;
  blocks[block->position] = blocks.back();
  blocks.pop_back();
}

void Arena::detach(void *data) { forget(Block::of(data)); }

void Arena::freeDetached(void *data) { std::free(Block::of(data)->allocation); }

void Arena::releaseAll() {
  for (Block *block : blocks)
    freeLists[block->sizeClass] = nullptr;
  for (size_t position = blocks.size(); position-- > 0;)
    release(blocks[position]->data());
}

void Arena::reset() {
  for (Block *block : blocks)
    freeLists[block->sizeClass] = nullptr;
  for (size_t position = blocks.size(); position-- > 0;) {
    Block *block = blocks[position];
    if (block->usedSinceReset) {
      block->usedSinceReset = false;
      release(block->data());
    } else {
      forget(block);
      std::free(block->allocation);
    }
  }
}

void Arena::trim() {
  for (Block *&first : freeLists) {
    while (Block *block = first) {
      first = block->nextFree;
      forget(block);
      std::free(block->allocation);
    }
  }
}
