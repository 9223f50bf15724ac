// Discrete Fourier transforms, through KISS FFT. All compute in double, and none is scaled.

#include "Kernel.h"

#include <kissfft/kissfft.hh>

#include <bit>
#include <list>
#include <numbers>
#include <span>

namespace tgraph::runtime {
using Complex = std::complex<double>;

/// KISS FFT takes time in proportion to the sum of a length's prime factors.
static bool hasLargeFactor(int64_t length) {
  constexpr int64_t kLargestQuickFactor = 31;
  for (int64_t factor = 2; factor <= kLargestQuickFactor; ++factor)
    while (length % factor == 0)
      length /= factor;
  return length > 1;
}

static std::span<Complex> takeZeros(Workspace &workspace, int64_t length) {
  Vector<Complex> zeros = workspace.take<Complex>(length);
  zeros.fill(0);
  return {zeros.data, static_cast<size_t>(length)};
}

namespace {
/// The forward transform of one length.
class Plan {
public:
  explicit Plan(int64_t length);
  static const Plan &get(int64_t length);

  std::span<Complex> transform(Workspace &workspace, std::span<const Complex> signal) const;
  /// `exp(-i pi k / length)`, which joins the even and the odd half of a real signal.
  std::span<const Complex> getHalfTurns() const;

private:
  int64_t length;
  /// A length with a large factor becomes a convolution with a chirp, after Bluestein. These are
  /// empty for any other.
  std::vector<Complex> chirp, chirpSpectrum;
  kissfft<double> library;
  mutable std::vector<Complex> halfTurns;
};
} // namespace

Plan::Plan(int64_t length)
    : length(length),
      chirpSpectrum(hasLargeFactor(length) ? std::bit_ceil<uint64_t>(2 * length - 1) : 0),
      library(chirpSpectrum.empty() ? length : chirpSpectrum.size(), /*inverse=*/false) {
  size_t padded = chirpSpectrum.size();
  if (padded == 0)
    return;
  std::vector<Complex> wrapped(padded);
  // The square of k is reduced exactly, since the angle would lose its digits.
  for (int64_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), ++k) {
    chirp.push_back(std::polar(1.0, -std::numbers::pi * square / length));
    wrapped[k] = wrapped[(padded - k) % padded] = std::conj(chirp[k]) / static_cast<double>(padded);
  }
  library.transform(wrapped.data(), chirpSpectrum.data());
}

const Plan &Plan::get(int64_t length) {
  constexpr size_t kKeptPlans = 8;
  // A plan has scratch memory, so threads cannot share one.
  thread_local std::list<Plan> recent;
  if (auto found = std::ranges::find(recent, length, &Plan::length); found != recent.end())
    recent.splice(recent.begin(), recent, found);
  else
    recent.emplace_front(length);
  if (recent.size() > kKeptPlans)
    recent.pop_back();
  return recent.front();
}

std::span<Complex> Plan::transform(Workspace &workspace, std::span<const Complex> signal) const {
  std::span<Complex> spectrum = takeZeros(workspace, std::max(length, std::ssize(chirpSpectrum)));
  if (chirp.empty()) {
    library.transform(signal.data(), spectrum.data());
    return spectrum;
  }
  std::span<Complex> work = takeZeros(workspace, std::ssize(spectrum));
  std::ranges::transform(signal, chirp, work.begin(), std::multiplies());
  library.transform(work.data(), spectrum.data());
  // Between two conjugations, the forward transform is the inverse.
  std::ranges::transform(spectrum, chirpSpectrum, work.begin(),
                         [](Complex a, Complex b) { return std::conj(a * b); });
  library.transform(work.data(), spectrum.data());
  std::ranges::transform(spectrum, chirp, spectrum.begin(),
                         [](Complex a, Complex b) { return std::conj(a) * b; });
  return spectrum.first(length);
}

std::span<const Complex> Plan::getHalfTurns() const {
  for (int64_t k = std::ssize(halfTurns); k <= length; ++k)
    halfTurns.push_back(std::polar(1.0, -std::numbers::pi * k / length));
  return halfTurns;
}

static void requirePoints(int64_t length) {
  require(length > 0, "ValueError", "an FFT needs at least one point");
}

/// As in NumPy, each of these cuts its operand or pads it with zeros to fit the length.
template <typename T>
static void fft(Workspace &workspace, Vector<T> x, Vector<T> y, Vector<T> real,
                Vector<T> imaginary) {
  requirePoints(real.rows);
  std::span<Complex> signal = takeZeros(workspace, real.rows);
  for (int64_t k = 0; k < std::min(x.rows, real.rows); ++k)
    signal[k] = {x(k), y(k)};
  std::span<Complex> spectrum = Plan::get(real.rows).transform(workspace, signal);
  for (int64_t k = 0; k < real.rows; ++k) {
    real(k) = spectrum[k].real();
    imaginary(k) = spectrum[k].imag();
  }
}

/// An even length takes half the work, with neighbours paired into complex numbers.
template <typename T>
static void realFft(Workspace &workspace, Vector<T> x, int64_t length, Vector<T> real,
                    Vector<T> imaginary) {
  requirePoints(length);
  require(real.rows == length / 2 + 1, "ValueError", "the spectrum has the wrong length");
  bool isEven = length % 2 == 0;
  std::span<Complex> signal = takeZeros(workspace, isEven ? length / 2 : length);
  for (int64_t k = 0; k < std::min(x.rows, length); ++k)
    reinterpret_cast<double *>(signal.data())[isEven ? k : 2 * k] = x(k);
  int64_t half = std::ssize(signal);
  const Plan &plan = Plan::get(half);
  std::span<Complex> spectrum = plan.transform(workspace, signal);
  std::span<const Complex> turns = isEven ? plan.getHalfTurns() : std::span<const Complex>();
  for (int64_t k = 0; k < real.rows; ++k) {
    Complex value = spectrum[k == half ? 0 : k];
    if (isEven) {
      Complex mirror = std::conj(spectrum[k == 0 ? 0 : half - k]);
      value = 0.5 * (value + mirror) + Complex(0, -0.5) * turns[k] * (value - mirror);
    }
    real(k) = value.real();
    imaginary(k) = k == 0 || 2 * k == length ? 0 : value.imag();
  }
}

template <typename T>
static void inverseRealFft(Workspace &workspace, Vector<T> real, Vector<T> imaginary, Vector<T> x) {
  int64_t length = x.rows;
  requirePoints(length);
  auto read = [&](int64_t k) {
    bool isReal = k == 0 || 2 * k == length;
    return k < real.rows ? Complex(real(k), isReal ? 0 : imaginary(k)) : 0;
  };
  bool isEven = length % 2 == 0;
  int64_t half = isEven ? length / 2 : length;
  std::span<Complex> conjugates = takeZeros(workspace, half);
  const Plan &plan = Plan::get(half);
  std::span<const Complex> turns = isEven ? plan.getHalfTurns() : std::span<const Complex>();
  for (int64_t k = 0; k < half; ++k) {
    if (isEven) {
      Complex value = std::conj(read(k)), mirror = read(half - k);
      conjugates[k] = value + mirror + Complex(0, -1) * turns[k] * (value - mirror);
    } else {
      conjugates[k] = 2 * k < length ? std::conj(read(k)) : read(length - k);
    }
  }
  std::span<Complex> signal = plan.transform(workspace, conjugates);
  for (int64_t k = 0; k < length; ++k)
    x(k) = !isEven ? signal[k].real() : k % 2 == 0 ? signal[k / 2].real() : -signal[k / 2].imag();
}

void addFourierTransforms(RoutineTable &table) {
  table.emplace_back("fft", kKernels<fft<float>, fft<double>>);
  table.emplace_back("rfft", kKernels<realFft<float>, realFft<double>>);
  table.emplace_back("irfft", kKernels<inverseRealFft<float>, inverseRealFft<double>>);
}

} // namespace tgraph::runtime
