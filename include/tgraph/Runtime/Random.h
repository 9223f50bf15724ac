#ifndef TGRAPH_RUNTIME_RANDOM_H
#define TGRAPH_RUNTIME_RANDOM_H

#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Distributions.h"

#include <span>

namespace tgraph::runtime {

/// A source of random bits, laid out as NumPy's `bitgen_t`.
struct BitSource {
  void *state;
  uint64_t (*nextUint64)(void *state);
  uint32_t (*nextUint32)(void *state);
  double (*nextDouble)(void *state);
  uint64_t (*nextRaw)(void *state);
};

/// What a `!tgraph.rng` value is at run time.
class Generator : public Handle {
public:
  BitSource bits{};
};

/// NumPy's default bit generator.
class Pcg64 : public Generator {
public:
  struct State {
    __uint128_t value;
    __uint128_t increment;
    /// A 32-bit draw keeps the other half of its word for the next one.
    bool hasSpare;
    uint32_t spare;
  };

  /// The state of `numpy.random.default_rng(seed)`.
  static State seed(uint64_t seed);

  explicit Pcg64(const State &state);
  std::unique_ptr<Handle> clone() const override;

  State state;
};

/// L'Ecuyer and Touzin's combined recurrence, which gives 31 bits at each step.
class Mrg31k3p : public Generator {
public:
  /// The last three values of each component, newest first.
  using State = std::array<uint32_t, 6>;

  static constexpr std::array<uint32_t, 2> kModuli = {2147483647, 2147462579};

  /// Whether each component is below its modulus, and not all zeros.
  static bool isValid(const State &state);

  explicit Mrg31k3p(const State &state);
  std::unique_ptr<Handle> clone() const override;

  State state;
};

/// The parameters of one draw.
struct Parameters {
  double real(unsigned index) const { return values[index]->real; }
  int64_t integer(unsigned index) const { return values[index]->integer; }
  std::span<const Slot> vector(unsigned index) const { return {values[index], lengths[index]}; }

  std::array<const Slot *, 4> values;
  std::array<size_t, 4> lengths;
};

/// One parameter's values for consecutive draws, `stride` slots apart.
struct ParameterRun {
  const Slot *data;
  int64_t stride;
  /// Of one vector, or 1.
  int64_t length;
};

/// Makes `count` draws from the distribution at that position of `kDistributionSignatures`. Says
/// what is wrong with a parameter, or returns null.
const char *sample(int64_t position, BitSource &bits, const ParameterRun *runs, int64_t count,
                   Slot *out);

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_RANDOM_H
