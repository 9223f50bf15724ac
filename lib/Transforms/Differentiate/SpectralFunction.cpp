#include "SpectralFunction.h"

using namespace tgraph;
using Values = SpectralFunction::Values;
using Formulas = SpectralFunction::Formulas;

/// Any speeds will do that differ and keep the order. The largest values move the least.
static Value chooseSpeeds(const Spectrum &spectrum) {
  Formula values = fixed(spectrum.values);
  ArrayBuilder &arrays = *values.arrays;
  Formula places = values.with(arrays.iota(getLength(values)));
  places = isa<SvdOp>(spectrum.op) ? -1 - places : places - values.with(getLength(values));
  Formula largest = spectrum.getLargest(values);
  return withBatchOf(values.with(arrays.cast(places, getElementType(values))), values) *
         apply<SelectOp>(apply<EqOp>(largest, 0), 1, largest);
}

SpectralFunction::SpectralFunction(Sweep &sweep, const Readers &readers, const Dependence &activity)
    : sweep(sweep), arrays(sweep.arrays), readers(readers) {
  for (Operation *op : readers.decompositions)
    spectra.emplace_back(arrays, op, [&](Value value) { return activity.contains(value); });
  for (auto [position, spectrum] : llvm::enumerate(spectra)) {
    for (Spectrum::Turn turn : spectrum.turns)
      allPairs.push_back({&spectrum, turn, position, bases.size()});
    llvm::append_range(matrices, spectrum.op->getOperands());
    values.push_back(spectrum.values);
    speeds.push_back(chooseSpeeds(spectrum));
    llvm::append_range(bases, spectrum.bases);
  }
}

Values SpectralFunction::evaluate(ValueRange atValues, ValueRange atBases) const {
  IRMapping copies;
  auto replace = [&](Value result, Value value) {
    copies.map(result, arrays.shapeCast(value, result.getType()));
  };
  for (auto [spectrum, own] : llvm::zip(spectra, atValues)) {
    replace(spectrum.getValuesResult(), own);
    for (size_t side : llvm::seq(spectrum.bases.size()))
      replace(spectrum.getBasisResult(side), spectrum.asResult(side, {arrays, atBases[side]}));
    atBases = atBases.drop_front(spectrum.bases.size());
  }
  for (Operation *op : readers.ops)
    arrays.builder.clone(*op, copies);
  return llvm::map_to_vector(readers.results, [&](Value result) { return copies.lookup(result); });
}

Values SpectralFunction::differentiate(ValueRange atValues, RequestBody function) const {
  return buildJvp(arrays, atValues, speeds, function).getResults();
}

SmallVector<Values> SpectralFunction::pullToBases(ValueRange atValues, ValueRange weights,
                                                  size_t rates) const {
  if (rates == 0) {
    auto function = [&](ValueRange atBases) { return evaluate(atValues, atBases); };
    return {buildVjp(arrays, bases, weights, function).getResults().take_back(bases.size())};
  }
  Values flat = differentiate(atValues, [&](ValueRange moved) {
    Values lower;
    for (const Values &cotangents : pullToBases(moved, weights, rates - 1))
      lower.append(cotangents);
    return lower;
  });
  SmallVector<Values> all;
  for (size_t rate : llvm::seq(rates))
    all.emplace_back(ArrayRef(flat).slice(rate * bases.size(), bases.size()));
  all.emplace_back(ArrayRef(flat).take_back(bases.size()));
  return all;
}

Values SpectralFunction::turnBases(ValueRange angles) const {
  Values tangents;
  for (const Spectrum &spectrum : spectra) {
    auto own = llvm::map_to_vector(angles.take_front(spectrum.turns.size()),
                                   [&](Value angle) { return Formula(arrays, angle); });
    llvm::append_range(tangents, spectrum.turnBases(own));
    angles = angles.drop_front(own.size());
  }
  return tangents;
}

Formulas SpectralFunction::getTorques(ValueRange cotangents) const {
  auto likes = llvm::map_to_vector(allPairs, [](const Pairs &pairs) -> Value {
    return pairs.spectrum->getGaps(pairs.turn, pairs.spectrum->values);
  });
  return llvm::map_to_vector(
      applyTranspose(
          sweep, likes, [&](ValueRange angles) { return turnBases(angles); }, Values(cotangents)),
      [&](Value torques) { return Formula(arrays, torques); });
}

Values SpectralFunction::getAmounts(ValueRange tangents) const {
  Values amounts;
  for (const Spectrum &spectrum : spectra) {
    Values own = tangents.take_front(spectrum.op->getNumOperands());
    llvm::append_range(amounts, spectrum.getChange(own).amounts);
    tangents = tangents.drop_front(own.size());
  }
  return amounts;
}

Formula SpectralFunction::measureColumns(const Pairs &pairs, ValueRange cotangents) const {
  Formula total(arrays, {});
  for (auto [basis, cotangent] :
       llvm::zip(pairs.spectrum->bases, cotangents.drop_front(pairs.firstBasis))) {
    int64_t down = getRank(basis) - 2;
    total = total + basis.with(arrays.reduce(Combiner::Maximum, apply<AbsOp>(basis), down)) *
                        sumAlong(apply<AbsOp>(basis.with(cotangent)), down);
  }
  return total;
}
