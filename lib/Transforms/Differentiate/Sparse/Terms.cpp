#include "Terms.h"

namespace tgraph {

void TermBuilder::add(Terms &sum, const Terms &more) const {
  sum.hasOffset |= more.hasOffset;
  for (const Term &term : more) {
    auto *alike = llvm::find_if(sum, [&](const Term &own) { return own.hasPositionsOf(term); });
    if (alike == sum.end())
      sum.push_back(term);
    else
      alike->values = arrays.make<AddOp>(alike->values, term.values);
  }
}

Value TermBuilder::sample(Value array, const Term &term) const {
  return term.isAligned() || getRank(array) == 0
             ? array
             : arrays.gather(toVector(arrays, array), term.rows);
}

SmallVector<Term> TermBuilder::overlay(ArrayRef<Terms> matrices, Value like) const {
  SmallVector<Value> rows;
  SmallVector<Value> columns;
  for (const Terms &terms : matrices) {
    for (const Term &term : terms) {
      rows.push_back(toVector(arrays, term.rows ? term.rows : numberElements(arrays, like)));
      columns.push_back(toVector(arrays, term.columns));
    }
  }
  Entries all{{}, arrays.join(rows, 0), arrays.join(columns, 0), getSize(arrays, like), width};
  auto [merged, places] = all.merge(arrays);
  Value start = arrays.index(0);
  return llvm::map_to_vector(matrices, [&](const Terms &terms) {
    Value sums = arrays.alloc(arrays.number(0, terms[0].values), arrays.dim(merged.rows, 0));
    for (const Term &term : terms) {
      Value values = getRank(term.values) > 0 ? term.values : toVector(arrays, term.values);
      Value first = std::exchange(start, arrays.make<AddOp>(start, getSize(arrays, term.columns)));
      Value own = arrays.subtensor(places, Subscript::slice(first, start));
      own = getRank(values) > 1 ? arrays.reshape(own, arrays.dims(term.columns)) : own;
      sums = arrays.scatter(Update::Add, sums, own, values);
    }
    return Term{sums, merged.columns, merged.rows};
  });
}

Terms TermBuilder::pull(const Terms &terms, Value input, function_ref<Value(Value)> move) const {
  Terms moved;
  Terms listed;
  moved.hasOffset = terms.hasOffset;
  for (const Term &term : terms) {
    if (term.isAligned())
      moved.push_back({move(term.values), move(term.columns), {}});
    else
      listed.push_back(term);
  }
  if (listed.empty())
    return moved;
  // A repeat of a position would be repeated for each element that reads its row.
  Term whole = merge(listed, input);
  auto [entries, owners] = RowRuns(arrays, whole.rows, getSize(arrays, input))
                               .select(toVector(arrays, move(numberElements(arrays, input))));
  moved.push_back(
      {arrays.gather(whole.values, entries), arrays.gather(whole.columns, entries), owners});
  return moved;
}

Terms TermBuilder::push(const Terms &terms, Value destinations) const {
  Terms pushed = terms;
  for (Term &term : pushed) {
    if (term.isAligned() && getRank(destinations) == 0)
      term = {toVector(arrays, term.values), toVector(arrays, term.columns), {}};
    term.rows = arrays.fillLike(sample(destinations, term), term.columns);
  }
  return pushed;
}

Terms TermBuilder::multiply(const Entries &lhs, const Terms &terms, Value like,
                            Value rowLength) const {
  Term whole = merge(terms, like);
  Formula length(arrays, arrays.make<MaximumOp>(rowLength, arrays.index(1)));
  Formula rows = length.with(whole.rows);
  // A column of the right factor is a pair of a column of the array and one of its matrix.
  auto [pairs, places] =
      Entries{{}, apply<ModOp>(rows, length), whole.columns, length, width}.merge(arrays);
  Entries rhs{whole.values, apply<FloorDivOp>(rows, length), places, lhs.width,
              arrays.dim(pairs.rows, 0)};
  Entries product = lhs.multiply(arrays, rhs, /*isAbsorbing=*/true);
  Terms result = {
      {product.values, arrays.gather(pairs.columns, product.columns),
       rows.with(product.rows) * length + rows.with(arrays.gather(pairs.rows, product.columns))}};
  result.hasOffset = terms.hasOffset;
  return result;
}

} // namespace tgraph
