// Products of a vector and a matrix with a few columns, as element ops. They fuse with the work on
// each row, so that a regression and its gradient read the matrix once.

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_NARROWPRODUCTSPASS
#include "tgraph/Transforms/Passes.h.inc"

/// A thread keeps a row and a total for each column in its registers.
static constexpr int64_t kMaxColumns = 32;
static constexpr int64_t kMinRows = 1024;

static bool isNarrow(int64_t rows, int64_t columns) {
  return columns > 1 && columns <= kMaxColumns && (rows == kDynamic || rows >= kMinRows);
}

/// Both products with one matrix then read the same slices.
static Value takeLine(ArrayBuilder &arrays, Value matrix, unsigned axis, int64_t position) {
  if (auto swap = matrix.getDefiningOp<DimShuffleOp>();
      swap && getRank(swap.getInput()) == 2 && llvm::equal(swap.getOrder(), std::array{1, 0}))
    return takeLine(arrays, swap.getInput(), 1 - axis, position);
  Subscripts subscripts(2);
  subscripts[axis] = Subscript::at(arrays.index(position));
  return arrays.subtensor(matrix, subscripts);
}

static Value unrollNarrowProduct(DotOp op, ArrayBuilder &arrays) {
  if (!isFloat(op) || getRank(op.getType()) != 2 || !llvm::is_contained(getShape(op), 1))
    return {};
  // The vector's axis of length 1 is also the result's.
  unsigned inner = getShape(op).back() == 1;
  Value matrix = op.getOperand(1 - inner);
  int64_t terms = getShape(matrix)[inner];
  int64_t entries = getShape(matrix)[1 - inner];
  bool addsLines = isNarrow(entries, terms);
  if (!addsLines && !isNarrow(terms, entries))
    return {};

  Value vector = arrays.dimshuffle(op.getOperand(inner), {1 - inner});
  vector = keepChecks(arrays, op, vector);
  SmallVector<Value> parts;
  for (int64_t k : llvm::seq(addsLines ? terms : entries)) {
    Value product = arrays.multiply(takeLine(arrays, matrix, addsLines ? inner : 1 - inner, k),
                                    addsLines ? arrays.row(vector, k) : vector, op.getAbsorbing());
    parts.push_back(addsLines ? product : arrays.reduce(Combiner::Add, product, {0}));
  }
  Value result = addsLines ? arrays.make<AddOp>(parts)
                           : arrays.makeVector(getElementType(op.getType()), parts);
  return arrays.expandDims(result, {inner});
}

static void addNarrowRules(Rules &rules) {
  addUselessRules(rules);
  rules.add("unroll-narrow-product", unrollNarrowProduct,
            "floats, a vector, and a long matrix with at most 32 static columns");
}

void populateNarrowProductsPatterns(RewritePatternSet &patterns) {
  populate(patterns, addNarrowRules);
}

namespace {
struct NarrowProductsPass
    : RulePass<impl::NarrowProductsPassBase<NarrowProductsPass>, addNarrowRules, DotOp> {};
} // namespace
} // namespace tgraph
