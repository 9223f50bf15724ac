// O'Neill's PCG XSL-RR 128/64 generator and her seed mixer, with NumPy's constants.

#include "tgraph/Runtime/Random.h"

#include <bit>

using namespace tgraph::runtime;

static __uint128_t join(uint64_t high, uint64_t low) { return __uint128_t{high} << 64 | low; }

static void advance(Pcg64::State &state) {
  state.value = state.value * join(0x2360ed051fc65da4, 0x4385df649fccf645) + state.increment;
}

static uint64_t nextUint64(void *opaque) {
  auto &state = *static_cast<Pcg64::State *>(opaque);
  advance(state);
  auto high = static_cast<uint64_t>(state.value >> 64);
  return std::rotr(high ^ static_cast<uint64_t>(state.value), static_cast<int>(high >> 58));
}

static uint32_t nextUint32(void *opaque) {
  auto &state = *static_cast<Pcg64::State *>(opaque);
  state.hasSpare = !state.hasSpare;
  if (!state.hasSpare)
    return state.spare;
  uint64_t word = nextUint64(opaque);
  state.spare = word >> 32;
  return static_cast<uint32_t>(word);
}

static double nextDouble(void *opaque) {
  return static_cast<double>(nextUint64(opaque) >> 11) * 0x1p-53;
}

namespace {
/// A hash whose key moves on with every word.
struct RollingHash {
  uint32_t operator()(uint32_t word) {
    word ^= key;
    key *= multiplier;
    word *= key;
    return word ^ word >> 16;
  }

  uint32_t key;
  uint32_t multiplier;
};
} // namespace

Pcg64::State Pcg64::seed(uint64_t seed) {
  RollingHash absorb{0x43b0d7e5, 0x931e8875};
  std::array<uint32_t, 4> pool = {absorb(static_cast<uint32_t>(seed)), absorb(seed >> 32),
                                  absorb(0), absorb(0)};
  for (uint32_t &source : pool) {
    for (uint32_t &target : pool) {
      if (&source == &target)
        continue;
      target = 0xca01f9dd * target - 0x4973f715 * absorb(source);
      target ^= target >> 16;
    }
  }

  RollingHash squeeze{0x8b51f9dd, 0x58f38ded};
  std::array<uint64_t, 4> words{};
  for (unsigned half = 0; half < 8; ++half)
    words[half / 2] |= uint64_t{squeeze(pool[half % 4])} << 32 * (half % 2);

  State state{0, join(words[2], words[3]) << 1 | 1, false, 0};
  advance(state);
  state.value += join(words[0], words[1]);
  advance(state);
  return state;
}

Pcg64::Pcg64(const State &state) : state(state) {
  bits = {&this->state, nextUint64, nextUint32, nextDouble, nextUint64};
}

std::unique_ptr<Handle> Pcg64::clone() const { return std::make_unique<Pcg64>(state); }
