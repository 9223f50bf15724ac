// Products with matrices in CSR and CSC format, whose lines are rows or columns.

#include "Products.h"

namespace tgraph::runtime {

template <typename T>
static const T *getAdjacent(Workspace &workspace, Vector<T> vector) {
  return vector.rowStride == 1 ? vector.data : workspace.copy(vector).data;
}

namespace {
template <typename T>
struct Compressed {
  /// The end of a short line is hard to predict. So each is handled as if it had this many entries,
  /// in a buffer that is filled or read in one long loop.
  static constexpr int64_t kShortLine = 8;
  static constexpr int64_t kBufferSize = 1024;

  void forEachLine(auto visit) const {
    for (int64_t line = 0, first = 0; line < lines; first += counts[line++])
      visit(line, first, first + counts[line]);
  }

  /// Runs of whole lines whose entries fit in a buffer.
  void forEachRun(auto visit) const {
    std::array<T, kBufferSize + kShortLine> buffer{};
    for (int64_t line = 0, first = 0; line < lines;) {
      int64_t endLine = line;
      int64_t count = 0;
      while (endLine < lines && count + counts[endLine] <= kBufferSize)
        count += counts[endLine++];
      visit(std::exchange(line, endLine), endLine, std::exchange(first, first + count), count,
            buffer.data());
    }
  }

  void addShortRows(const T *x, int64_t length, T *out, auto multiply) const;
  void addShortColumns(const T *x, T *out, int64_t length, auto multiply) const;
  void addLongRows(const T *x, int64_t length, T *out, auto multiply) const;
  void addLongColumns(const T *x, T *out, int64_t length, auto multiply) const;

  const T *values;
  const int32_t *indices, *counts;
  int64_t lines;
};
} // namespace

template <typename T>
void Compressed<T>::addShortRows(const T *x, int64_t length, T *out, auto multiply) const {
  using Bits = std::conditional_t<sizeof(T) == sizeof(uint64_t), uint64_t, uint32_t>;
  static constexpr Bits kAll = ~Bits{0};
  static constexpr std::array<Bits, 2 * kShortLine> kMasks = {kAll, kAll, kAll, kAll,
                                                              kAll, kAll, kAll, kAll};
  forEachRun([=, *this](int64_t row, int64_t endRow, int64_t first, int64_t count, T *terms) {
    for (int64_t k = 0; k < count; ++k)
      terms[k] = multiply(values[first + k], x[checkedIndex(indices[first + k], length)]);
    for (; row < endRow; terms += counts[row++]) {
      std::array<T, kShortLine / 2> sums{};
      int64_t done = 0;
      do {
        const Bits *masks = &kMasks[kShortLine - std::min(counts[row] - done, kShortLine)];
        for (int64_t k = 0; k < kShortLine; ++k)
          sums[k % sums.size()] +=
              std::bit_cast<T>(std::bit_cast<Bits>(terms[done + k]) & masks[k]);
      } while ((done += kShortLine) < counts[row]);
      out[row] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
  });
}

template <typename T>
void Compressed<T>::addShortColumns(const T *x, T *out, int64_t length, auto multiply) const {
  forEachRun([=, *this](int64_t column, int64_t end, int64_t first, int64_t count, T *factors) {
    for (T *next = factors; column < end; next += counts[column++]) {
      int64_t done = 0;
      do
        std::fill_n(next + done, kShortLine, x[column]);
      while ((done += kShortLine) < counts[column]);
    }
    for (int64_t k = 0; k < count; ++k)
      out[checkedIndex(indices[first + k], length)] += multiply(values[first + k], factors[k]);
  });
}

/// In several sums, which do not wait for each other.
template <typename T>
void Compressed<T>::addLongRows(const T *x, int64_t length, T *out, auto multiply) const {
  auto getTerm = [=, *this](int64_t k) {
    return multiply(values[k], x[checkedIndex(indices[k], length)]);
  };
  forEachLine([=](int64_t row, int64_t k, int64_t end) {
    std::array<T, 4> sums{};
    for (; k + 4 <= end; k += 4)
      for (int64_t part = 0; part < 4; ++part)
        sums[part] += getTerm(k + part);
    T sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; k < end; ++k)
      sum += getTerm(k);
    out[row] = sum;
  });
}

template <typename T>
void Compressed<T>::addLongColumns(const T *x, T *out, int64_t length, auto multiply) const {
  forEachLine([=, *this](int64_t column, int64_t first, int64_t end) {
    T factor = x[column];
#pragma unroll 4
    for (int64_t k = first; k < end; ++k)
      out[checkedIndex(indices[k], length)] += multiply(values[k], factor);
  });
}

/// `counts` has the number of entries in each row, or in each column.
template <typename T>
static void compressedDot(Workspace &workspace, Vector<T> values, Vector<int32_t> counts,
                          Vector<int32_t> indices, Matrix<T> dense, bool byRows, bool isAbsorbing,
                          Matrix<T> out) {
  Compressed<T> matrix{getAdjacent(workspace, values), getAdjacent(workspace, indices),
                       getAdjacent(workspace, counts),
                       std::min(counts.rows, byRows ? out.rows : dense.rows)};
  int64_t total = 0;
  int32_t bits = 0;
  for (int32_t count : std::span(matrix.counts, counts.rows)) {
    total += count;
    bits |= count;
  }
  require(bits >= 0 && total == values.rows, "ValueError",
          "repeats must not be negative, and must add up to the length");
  for (int64_t line = matrix.lines; line < counts.rows; ++line)
    if (counts(line) > 0)
      checkedIndex(line, matrix.lines);

  const T *x = dense.columns == 1 ? getAdjacent(workspace, dense) : nullptr;
  dense = withDenseRows(workspace, dense);
  bool areShort = bits < matrix.kBufferSize && total < 2 * matrix.kShortLine * matrix.lines;
  runProduct(out, isAbsorbing, [=](auto multiply) {
    int64_t assigned = x && byRows ? matrix.lines : 0;
    std::fill(out.data + assigned, out.data + out.rows * out.columns, 0);
    if (!x)
      matrix.forEachLine([=](int64_t line, int64_t first, int64_t end) {
        for (int64_t k = first; k < end; ++k) {
          int64_t across = checkedIndex(matrix.indices[k], byRows ? dense.rows : out.rows);
          addMultiple(&out(byRows ? line : across), matrix.values[k],
                      &dense(byRows ? across : line), out.columns, multiply);
        }
      });
    else if (byRows)
      areShort ? matrix.addShortRows(x, dense.rows, out.data, multiply)
               : matrix.addLongRows(x, dense.rows, out.data, multiply);
    else
      areShort ? matrix.addShortColumns(x, out.data, out.rows, multiply)
               : matrix.addLongColumns(x, out.data, out.rows, multiply);
  });
}

void addCompressedProducts(RoutineTable &table) {
  table.emplace_back("compressed_dot", kKernels<compressedDot<float>, compressedDot<double>,
                                                compressedDot<uint64_t>, compressedDot<uint64_t>>);
}

} // namespace tgraph::runtime
