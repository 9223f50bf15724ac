// The derivative of a solution is the solution of another problem of its kind, so the solver's
// tolerance holds for it too. A derivative of the solver's steps would have no such promise.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_SENSITIVITY_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_SENSITIVITY_H

#include "Variation.h"

namespace tgraph {

/// An equation or an integral, as a function of `Variation::varying`.
class Problem {
public:
  virtual ~Problem() = default;

  /// The jet of the op's result, as one part in each block.
  virtual Jet solve(const Jet &parameters) = 0;
  /// The result, and a function from its cotangent to those of the parameters.
  using Pull = std::function<Parts(Formula)>;
  virtual std::pair<Formula, Pull> solveForReverse(const Parts &parameters) = 0;
  /// How many numbers each direction of a forward derivative adds to the problem.
  virtual std::optional<int64_t> getStateSize() = 0;

  /// Of the first solution that was built.
  Value failed;
};

/// The op's result, with the derivatives that `variation` calls for.
Formula solveWithDerivatives(ArrayBuilder &arrays, Problem &problem, const Variation &variation);

/// A rule of a `tgraph.custom_derivative`, from its results and from their cotangents or the
/// inputs' tangents.
using DerivativeRule = function_ref<Parts(const Parts &results, const Parts &seeds)>;
/// `values`, with these rules for the `modes` that need them.
Parts withRules(const Parts &values, const Parts &inputs, ArrayRef<Variation::Mode> modes,
                DerivativeRule pull, DerivativeRule push);

/// From the parameters and a point, what is 0 at a solution.
using Residual = function_ref<Formula(const Parts &, Formula)>;
/// At a solution, the move that cancels a change of the residual, or the transpose of that map.
using Correction = function_ref<Formula(Formula solution, Formula change, bool isTransposed)>;
/// `solution`, with the derivatives of the implicit function.
Formula withImplicitRules(const Variation &variation, Formula solution, Residual residual,
                          Correction correct);

/// A constant by which to divide a direction, so that an absolute tolerance suits it.
Formula getMagnitude(const Parts &direction);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_SENSITIVITY_H
