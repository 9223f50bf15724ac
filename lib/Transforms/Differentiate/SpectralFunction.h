#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRALFUNCTION_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRALFUNCTION_H

#include "MatrixRules.h"
#include "SpectralReaders.h"
#include "Spectrum.h"

namespace tgraph {

/// What reads some decompositions, as a function of their values and their bases. A list with an
/// entry for each basis or each turn runs over all the spectra.
class SpectralFunction {
public:
  using Values = SmallVector<Value>;
  using Formulas = SmallVector<Formula>;

  /// The pairs of one turn.
  struct Pairs {
    const Spectrum *spectrum;
    Spectrum::Turn turn;
    /// The spectrum's place among the others, and that of its first basis.
    size_t position, firstBasis;
  };

  /// The error of a computed value, in units of the last place of the largest.
  static constexpr double kRoundingUlps = 16;

  SpectralFunction(Sweep &sweep, const Readers &readers, const Dependence &activity);

  Values evaluate(ValueRange atValues, ValueRange atBases) const;
  /// The results of `function`, and then their rates as the values spread.
  Values differentiate(ValueRange atValues, RequestBody function) const;
  /// The cotangents of the bases, and then their first few rates.
  SmallVector<Values> pullToBases(ValueRange atValues, ValueRange weights, size_t rates) const;

  /// The amounts of each turn, from the tangents of the matrices.
  Values getAmounts(ValueRange tangents) const;
  /// The tangents of the bases, from the angles of each turn.
  Values turnBases(ValueRange angles) const;
  /// The transpose of that.
  Formulas getTorques(ValueRange cotangents) const;
  /// For each value, the size of the terms that its vectors add to a torque.
  Formula measureColumns(const Pairs &pairs, ValueRange cotangents) const;

  Sweep &sweep;
  ArrayBuilder &arrays;
  const Readers &readers;
  SmallVector<Spectrum, 2> spectra;
  SmallVector<Pairs> allPairs;
  Values matrices, values, speeds, bases;
};

/// For each turn, the close pairs at which the function is smooth, and for which a series with
/// `order` terms is better than a quotient.
SmallVector<Formula> findTies(const SpectralFunction &function, size_t order);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRALFUNCTION_H
