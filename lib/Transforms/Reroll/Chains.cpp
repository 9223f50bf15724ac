// Every step of a chain is exactly `value * factor + term`. Chains of about one length then make a
// loop over two tables, with a column for each chain.

#include "Chains.h"

#include "tgraph/Dialect/Constants.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace tgraph;
using runtime::ChainStep;

/// One more loop takes about as long to compile as this many idle steps take in all the calls.
static constexpr int64_t kMaxPadding = 4096;

namespace {
/// Positions in the pool, and the signs of the terms.
struct Tables {
  SmallVector<int64_t> starts, factors, terms;
  Numbers signs;
};
} // namespace

static Value runChains(ArrayBuilder &arrays, Columns &columns, Value pool, const Tables &tables) {
  int64_t width = std::ssize(tables.starts);
  std::array shape = {std::ssize(tables.factors) / width, width};
  auto read = [&](ArrayRef<int64_t> positions) {
    return arrays.reshape(arrays.gather(pool, columns.indexTable(positions)),
                          {arrays.index(shape[0]), arrays.index(width)});
  };
  Value signs =
      arrays.constant(makeConstantAttr(getArrayType(shape, getElementType(pool)), tables.signs));
  Value start = arrays.gather(pool, columns.indexTable(tables.starts));
  ScanOp loop = arrays.scan({arrays.index(shape[0]),
                             {read(tables.factors), arrays.make<MulOp>(read(tables.terms), signs)},
                             {{start}}});
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(loop.getBody());
  Value product = arrays.make<MulOp>(loop.getCarryArgs()[0], loop.getSequenceArgs()[0]);
  arrays.next(arrays.make<AddOp>(product, loop.getSequenceArgs()[1]), {});
  return loop.getResult(0);
}

Value tgraph::foldChainsInLoops(ArrayBuilder &arrays, Columns &columns, ArrayRef<Value> operands,
                                ArrayRef<ChainStep> steps, ArrayRef<int64_t> ends) {
  SmallVector<Value> scalars(operands);
  for (double number : {1.0, -1.0, -0.0})
    scalars.push_back(arrays.number(number, operands[0]));
  auto [pool, positions] = columns.pool(scalars);
  auto [one, minusOne, zero] =
      std::tuple(positions.end()[-3], positions.end()[-2], positions.back());

  auto getFirst = [&](int64_t chain) { return chain == 0 ? 0 : ends[chain - 1]; };
  auto getLength = [&](int64_t chain) { return ends[chain] - getFirst(chain); };
  auto order = llvm::to_vector(llvm::seq(std::ssize(ends)));
  std::ranges::sort(order, {}, [&](int64_t chain) { return std::pair(-getLength(chain), chain); });

  SmallVector<Value> results;
  for (ArrayRef<int64_t> rest = order; !rest.empty();) {
    int64_t longest = getLength(rest.front());
    int64_t allowance = kMaxPadding;
    ArrayRef<int64_t> group = rest.take_while(
        [&](int64_t chain) { return (allowance += 2 * getLength(chain) - longest) >= 0; });
    rest = rest.drop_front(group.size());

    Tables tables;
    for (int64_t chain : group)
      tables.starts.push_back(positions[getFirst(chain)]);
    for (int64_t row : llvm::seq<int64_t>(1, longest)) {
      for (int64_t chain : group) {
        bool isIdle = row >= getLength(chain);
        ChainStep step = isIdle ? ChainStep::Add : steps[getFirst(chain) + row];
        int64_t own = isIdle ? zero : positions[getFirst(chain) + row];
        bool multiplies = step == ChainStep::Multiply;
        tables.factors.push_back(multiplies                        ? own
                                 : step == ChainStep::SubtractFrom ? minusOne
                                                                   : one);
        tables.terms.push_back(multiplies ? zero : own);
        tables.signs.push_back(Number::ofReal(step == ChainStep::Subtract ? -1 : 1));
      }
    }
    results.push_back(runChains(arrays, columns, pool, tables));
  }
  return arrays.gather(arrays.join(results, 0), columns.indexTable(invertPermutationVector(order)));
}
