// The loops that take a differential equation through its intervals, and choose their steps.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_INTEGRATOR_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_INTEGRATOR_H

#include "Pulses.h"
#include "Steps.h"

namespace tgraph {

/// A step's moment and state, at a share of the way between its ends.
using Chord = function_ref<std::pair<Moment, Parts>(Formula share)>;

struct Equation {
  /// The equation on an interval.
  std::function<Flow(Formula interval)> getFlow;
  /// There is at least one interval.
  Formula intervalCount;
  /// The length of them all.
  Formula duration;
  Parts start;
  /// The state at the start of an interval, from that at the end of the last.
  std::function<Parts(Formula interval, const Parts &state)> enter;
  /// Where in a step the slope has a jump that moves, or NaN. It may be null.
  std::function<Formula(const Flow &, Chord)> findJump;
  /// What a step may have passed over. It may be null.
  std::function<Pulses::Verdict(Chord)> judge;
  OdeMethod method;
  double rtol;
  Formula atol;
  int64_t maxSteps;
  /// Whether the solution is, or serves, a derivative.
  bool isForDerivative;
  bool hasJumps;
  /// The most time that one step may take. It may be null.
  Value longestStep = {};
  /// The `atol` of each element of the first parts, which is less for one that starts as a trace.
  Parts ownAtols = {};
  /// If this holds, nothing tells the units but the state's own size so far. It may be null.
  Value startsFromNothing = {};
  /// Whether to solve again if an element grows back from below its `atol`. It may be null.
  Value mayRegrow = {};
};

enum class Fault : uint8_t { None, TooManySteps, Underflow, HiddenJump, LostTrace };

struct Solution {
  /// Each part has a row for the end of each interval.
  Parts ends;
  Parts last;
  /// A `Fault`, and the time at which it came.
  Formula fault, reached;
};

Solution solveEquation(const Equation &equation);

/// Every step of a solution. Each array has a row for each.
struct Steps {
  Formula intervals, fractions, lengths;
  /// Whether it ends its interval.
  Formula areLast;
  Parts before, after;
  std::array<Parts, 3> curve;
};

/// The solution's `ends` are not filled in.
std::pair<Solution, Steps> recordEquation(const Equation &equation);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_INTEGRATOR_H
