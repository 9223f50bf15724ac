#include "tgraph/Runtime/Random.h"

namespace tgraph::runtime {

/// A number from 1 to 2³¹ - 1.
static uint64_t step(void *opaque) {
  auto &x = *static_cast<Mrg31k3p::State *>(opaque);
  auto [firstModulus, secondModulus] = Mrg31k3p::kModuli;
  auto first = static_cast<uint32_t>(((1ULL << 22) * x[1] + 129ULL * x[2]) % firstModulus);
  auto second = static_cast<uint32_t>((32768ULL * x[3] + 32769ULL * x[5]) % secondModulus);
  x = {first, x[0], x[1], second, x[3], x[4]};
  return first > second ? first - second : first + firstModulus - second;
}

/// Joins the top bits of several steps.
template <typename Word, int Steps, int BitsPerStep>
static Word nextWord(void *state) {
  uint64_t word = 0;
  for (int k = 0; k < Steps; ++k)
    word = word << BitsPerStep | step(state) >> (31 - BitsPerStep);
  return static_cast<Word>(word);
}

static double nextDouble(void *state) { return static_cast<double>(step(state)) * 0x1p-31; }

bool Mrg31k3p::isValid(const State &state) {
  auto isComponent = [](uint32_t a, uint32_t b, uint32_t c, uint32_t modulus) {
    return a < modulus && b < modulus && c < modulus && (a | b | c) != 0;
  };
  return isComponent(state[0], state[1], state[2], kModuli[0]) &&
         isComponent(state[3], state[4], state[5], kModuli[1]);
}

Mrg31k3p::Mrg31k3p(const State &state) : state(state) {
  bits = {&this->state, nextWord<uint64_t, 3, 22>, nextWord<uint32_t, 2, 16>, nextDouble, step};
}

std::unique_ptr<Handle> Mrg31k3p::clone() const { return std::make_unique<Mrg31k3p>(state); }

} // namespace tgraph::runtime
