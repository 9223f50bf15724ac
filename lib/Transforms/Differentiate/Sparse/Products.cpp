// A product with one linear factor is a sparse matrix times that factor's own.

#include "Terms.h"

namespace tgraph {

static Terms findForDot(const TermBuilder &builder, DotOp op, Value varying, const Terms &terms,
                        const Dependence &fromParameters) {
  ArrayBuilder &arrays = builder.arrays;
  bool isLeft = varying == op.getLhs();
  Value other = isLeft ? op.getRhs() : op.getLhs();
  auto turn = [&](Value x) { return isLeft ? arrays.transpose(x) : x; };
  auto turnTerms = [&](const Terms &own, Value like) {
    return isLeft ? builder.pull(own, like, turn) : own;
  };
  Formula matrices(arrays, turn(other));
  Formula rhs = matrices.with(turn(varying));

  // The matrices of a batch make one that is block diagonal.
  Value inner = getLength(matrices);
  Value height = arrays.make<MulOp>(ValueRange(arrays.dims(matrices)).drop_back());
  Entries lhs = Entries::ofDense(arrays, arrays.reshape(matrices, {height, inner}),
                                 /*keepsZeros=*/fromParameters.contains(other));
  if (getRank(matrices) > 2) {
    Value rows = arrays.make<MaximumOp>(getLength(matrices, 1), arrays.index(1));
    Value shifts = arrays.make<MulOp>(arrays.make<FloorDivOp>(lhs.rows, rows), inner);
    lhs.columns = arrays.make<AddOp>(lhs.columns, shifts);
  }
  return turnTerms(builder.multiply(lhs, turnTerms(terms, varying), rhs, getLength(rhs)), turn(op));
}

static Terms scaleTerms(const TermBuilder &builder, Terms terms, Formula factors) {
  for (Term &term : terms)
    term.values = chain(factors.with(term.values), factors.with(builder.sample(factors, term)));
  return terms;
}

static Terms findForSparseDot(const TermBuilder &builder, SparseDotOp op, Value varying,
                              const Terms &terms) {
  ArrayBuilder &arrays = builder.arrays;
  Value dense = op.getDense();
  Entries matrix{op.getValues(), op.getRows(), op.getColumns(), op.getHeight(),
                 arrays.dim(dense, 0)};
  if (varying == dense)
    return builder.multiply(matrix, terms, dense, arrays.dim(dense, 1));
  Formula factors(arrays, arrays.gather(dense, matrix.columns));
  Terms products =
      builder.pull(terms, varying, [&](Value x) { return asColumns(factors.with(x), factors); });
  return builder.push(scaleTerms(builder, products, factors),
                      arrays.gather(numberElements(arrays, op), matrix.rows));
}

static Terms findForSampledDot(const TermBuilder &builder, SampledDotOp op, Value varying,
                               const Terms &terms) {
  ArrayBuilder &arrays = builder.arrays;
  bool isLeft = varying == op.getLhs();
  Value rows = isLeft ? op.getRows() : op.getColumns();
  Formula factors(arrays, isLeft ? arrays.gather(op.getRhs(), op.getColumns())
                                 : arrays.gather(op.getLhs(), op.getRows()));
  Terms products = builder.pull(terms, varying, [&](Value x) { return arrays.gather(x, rows); });
  return builder.push(scaleTerms(builder, products, factors),
                      asColumns(factors.with(numberElements(arrays, op)), factors));
}

/// Each element of the result has a term for each tap of the smaller operand, unless that falls
/// outside the larger.
static Terms findForConvolution(const TermBuilder &builder, ConvolveOp op, Value varying,
                                const Terms &terms) {
  ArrayBuilder &arrays = builder.arrays;
  Formula result(arrays, op);
  Formula own = result.with(varying);
  Formula other = result.with(varying == op.getLhs() ? op.getRhs() : op.getLhs());
  auto getExtent = [](Formula x, unsigned fromEnd) { return x.with(getLength(x, fromEnd)); };
  auto countTaps = [&](unsigned fromEnd) {
    return apply<MinimumOp>(getExtent(own, fromEnd), getExtent(other, fromEnd));
  };
  auto takeDigit = [](Formula &number, Formula radix) {
    radix = apply<MaximumOp>(radix, 1);
    return apply<ModOp>(std::exchange(number, apply<FloorDivOp>(number, radix)), radix);
  };
  Formula allTaps = countTaps(0) * countTaps(1);
  Formula rows = result.with(arrays.iota(allTaps * result.with(getSize(arrays, op))));
  Formula taps = takeDigit(rows, allTaps);

  Formula rest = rows;
  Formula fits = result.with(arrays.truth(true));
  std::array places = {rows.with(0.0), rows.with(0.0)};
  std::array strides = {rows.with(1.0), rows.with(1.0)};
  for (unsigned fromEnd : {0, 1}) {
    std::array extents = {getExtent(own, fromEnd), getExtent(other, fromEnd)};
    Formula margin = apply<FloorDivOp>(extents[0] + extents[1] - getExtent(result, fromEnd) - 1, 2);
    Formula total = takeDigit(rest, getExtent(result, fromEnd)) + margin;
    Formula tap = takeDigit(taps, countTaps(fromEnd));
    Formula inOwn = apply<SelectOp>(apply<LeOp>(extents[0], extents[1]), tap, total - tap);
    for (auto [side, index] : llvm::enumerate(std::array{inOwn, total - inOwn})) {
      fits = apply<AndOp>(fits,
                          apply<AndOp>(apply<LeOp>(0, index), apply<LtOp>(index, extents[side])));
      places[side] = places[side] + index * strides[side];
      strides[side] = strides[side] * extents[side];
    }
  }
  Entries all{places[1] + rest * strides[1], rows, places[0] + rest * strides[0],
              getSize(arrays, op), getSize(arrays, own)};
  Entries lhs = all.take(arrays, findNonzeros(arrays, fits));
  lhs.values = arrays.gather(toVector(arrays, other), lhs.values);
  return builder.multiply(lhs, terms, varying, arrays.index(1));
}

std::optional<Terms> findForProduct(const TermBuilder &builder, Operation *op, Value varying,
                                    const Terms &terms, const Dependence &fromParameters) {
  if (auto dot = dyn_cast<DotOp>(op))
    return findForDot(builder, dot, varying, terms, fromParameters);
  if (auto convolution = dyn_cast<ConvolveOp>(op))
    return findForConvolution(builder, convolution, varying, terms);
  if (cast<CoreOp>(op).getSignature().getBatchRank(op->getOperands()) > 0)
    return std::nullopt;
  if (auto sampled = dyn_cast<SampledDotOp>(op))
    return findForSampledDot(builder, sampled, varying, terms);
  return findForSparseDot(builder, cast<SparseDotOp>(op), varying, terms);
}

} // namespace tgraph
