#include "tgraph/Runtime/Arena.h"

#include <gtest/gtest.h>

#include <cstring>

using tgraph::runtime::Arena;

TEST(Arena, BlocksAreAlignedAndApart) {
  Arena arena;
  std::vector<std::pair<char *, size_t>> blocks;
  for (size_t bytes : {1, 63, 64, 65, 80, 81, 1000, 100000}) {
    auto *data = static_cast<char *>(arena.allocate(bytes));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(data) % Arena::kAlignment, 0U);
    std::memset(data, static_cast<int>(blocks.size()), bytes);
    blocks.emplace_back(data, bytes);
  }
  for (size_t position = 0; position < blocks.size(); ++position) {
    auto [data, bytes] = blocks[position];
    EXPECT_EQ(std::string(data, bytes), std::string(bytes, static_cast<char>(position)));
  }
}

TEST(Arena, ALoopReusesItsBlocks) {
  Arena arena;
  void *carried = arena.allocate(5000);
  for (int step = 0; step < 100; ++step)
    arena.release(std::exchange(carried, arena.allocate(5000)));
  EXPECT_EQ(arena.getBlockCount(), 2U);
}

TEST(Arena, ResetKeepsOnlyWhatTheLastCallUsed) {
  Arena arena;
  void *first = arena.allocate(300);
  arena.allocate(9000);
  arena.reset();
  EXPECT_EQ(arena.allocate(300), first);
  arena.reset();
  EXPECT_EQ(arena.getBlockCount(), 1U);
}

TEST(Arena, ADetachedBlockOutlivesTheArena) {
  char *data = nullptr;
  {
    Arena arena;
    data = static_cast<char *>(arena.allocate(4));
    std::memcpy(data, "abc", 4);
    arena.detach(data);
    EXPECT_EQ(arena.getBlockCount(), 0U);
  }
  EXPECT_STREQ(data, "abc");
  Arena::freeDetached(data);
}

TEST(Arena, RefusesWhatNoMachineHas) { EXPECT_EQ(Arena().allocate(size_t{1} << 62), nullptr); }
