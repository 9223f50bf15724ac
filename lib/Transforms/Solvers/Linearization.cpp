#include "Linearization.h"

namespace tgraph {

Linearization::Linearization(PartsFunction function, const Parts &point) : values(function(point)) {
  if (getRank(point[0]) > 0) {
    entries = {getJacobian([&](Formula x) { return function({x})[0]; }, point[0])};
    return;
  }
  for (size_t column : llvm::seq(point.size())) {
    Parts direction(point.size(), point[0].with(0.0));
    direction[column] = point[0].with(1.0);
    entries.append(lift(function, {point, direction})[1]);
  }
}

Parts Linearization::multiply(const Parts &x, bool isTransposed) const {
  if (getRank(x[0]) > 0) {
    Formula matrix = isTransposed ? transposed(entries[0]) : entries[0];
    return {sumAlong(matrix * asRows(x[0], matrix), 1)};
  }
  size_t n = x.size();
  Parts product(n, x[0].with(Value()));
  for (size_t row : llvm::seq(n))
    for (size_t k : llvm::seq(n))
      product[row] = product[row] + entries[isTransposed ? row * n + k : k * n + row] * x[k];
  return product;
}

Parts Linearization::getColumnNorms() const {
  if (getRank(entries[0]) > 0)
    return {sqrt(sumAlong(square(entries[0]), 0))};
  return llvm::map_to_vector(toJet(entries, values.size()), getNorm);
}

Formula Linearization::getLogDeterminant() const {
  ArrayBuilder &arrays = *entries[0].arrays;
  Value matrix = entries[0];
  if (getRank(matrix) == 0 && entries.size() == 1)
    return log(abs(entries[0]));
  if (getRank(matrix) == 0)
    matrix = arrays.reshape(joinParts(entries), Values(2, arrays.index(std::ssize(values))));
  return {arrays, arrays.apply<SLogDetOp>(matrix).getLog()};
}

Parts Linearization::solve(const Parts &sides, bool isTransposed) const {
  ArrayBuilder &arrays = *sides[0].arrays;
  if (getRank(entries[0]) > 0) {
    Value matrix = isTransposed ? transposed(entries[0]) : entries[0];
    bool isVector = getRank(sides[0]) == 1;
    Value x = arrays.apply<SolveOp>(
        matrix, isVector ? arrays.expandDims(sides[0], 1) : sides[0].value, SolveKind::General);
    return {{arrays, isVector ? arrays.dimshuffle(x, 0) : x}};
  }
  size_t n = sides.size();
  SmallVector<Parts> rows(n);
  for (auto [i, row] : llvm::enumerate(rows)) {
    for (size_t k : llvm::seq(n))
      row.push_back(entries[isTransposed ? i * n + k : k * n + i]);
    row.push_back(sides[i]);
  }
  for (size_t k : llvm::seq(n)) {
    for (Parts &other : llvm::drop_begin(rows, k + 1)) {
      Formula isLarger = abs(other[k]) > abs(rows[k][k]);
      other = chooseParts(isLarger, std::exchange(rows[k], chooseParts(isLarger, other, rows[k])),
                          other);
    }
    rows[k] = scaleParts(1 / rows[k][k], rows[k]);
    for (Parts &other : llvm::drop_begin(rows, k + 1))
      other = addScaled(other, -other[k], rows[k]);
  }
  Parts x = llvm::map_to_vector(rows, [](const Parts &row) { return row.back(); });
  for (size_t row = n; row-- > 0;)
    for (size_t k : llvm::seq(row + 1, n))
      x[row] = x[row] - rows[row][k] * x[k];
  return x;
}

void Linearization::shift(double diagonal, Formula factor) {
  entries = scaleParts(factor, entries);
  if (getRank(entries[0]) > 0)
    entries[0] = entries[0] + keepWhere(isOnDiagonal(entries[0]), factor.with(diagonal));
  else
    for (size_t k = 0; k < entries.size(); k += values.size() + 1)
      entries[k] = entries[k] + diagonal;
}

} // namespace tgraph
