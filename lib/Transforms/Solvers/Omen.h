// A solver sees its function only at some points, and a pulse between them leaves no trace there.
// But a formula makes a pulse from something broad, as exp(-u * u) does from u. That is its omen.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H

#include "Courses.h"

namespace tgraph {

/// How far from 0 an exponent's function still changes.
constexpr double kEdgeWidth = 4;

struct Omen {
  enum class Role : uint8_t {
    /// Its function changes within a few units of 0, and hardly at all beyond.
    Exponent,
    /// Its function changes where it is 0.
    Threshold,
    Divisor,
    /// The distance to the nearest of many thresholds, whose crossings another omen counts.
    Margin,
    /// The distance between neighbours that may change places.
    Gap,
    /// One between neighbours that must be followed to their closest.
    Clearance,
    /// A product of a high degree, which may be level on both sides of a peak or a dip.
    Power,
    /// The logarithm of a product of many divisors, which bends where one is small.
    LogDeterminant,
    /// Its function repeats or looks up a table, so it may change by 1 at most.
    Phase,
    /// A whole number, which jumps.
    Count,
    /// The ledgers of an inner equation, such as how far its state has gone in all.
    Travel,
  };

  bool isCyclic() const { return role == Role::Phase || role == Role::Count; }
  bool isPlainEdge() const { return role == Role::Exponent && !course.isCurved; }
  /// An exponent that jumps a little does no harm.
  bool isChoppy() const { return course.isChoppy && role != Role::Exponent && role != Role::Power; }
  /// Whether its size says how far it is from making a difference.
  bool hasCrest() const {
    return !isCyclic() && role != Role::Margin && role != Role::Power && !probe;
  }
  /// Its value in one of the copies, which is finite or NaN.
  Formula sample(const Copies &copies, size_t point) const;

  Operation *op;
  Role role;
  Values inputs;
  std::function<Formula(const Parts &inputs)> build;
  Course course;
  /// If set, this builds it instead, from a copy of the solver whose result is the input.
  Formula (*probe)(ArrayBuilder &arrays, Operation *solver) = nullptr;
  /// It is the threshold of a test, and that surely makes a jump, which costs steps in any case.
  bool isTest = false, isJump = false;
  /// It is a difference of its inputs or of their elements, and is rounded as they are.
  bool isDifference = false;
  /// It is a part of a table, which another table may pass by.
  bool isInterval = false;
  /// It has many elements, and what is made of one never meets what is made of another. So their
  /// crossings cannot cancel, and need no step each.
  bool staysApart = false;
};

/// What is made of an op's results.
struct Uses {
  bool feedOmen;
  /// Something that comes later divides by what moves.
  bool mayBeDivided;
  bool areInInnerSolver;
  /// Two of their elements may go into one number.
  bool areMixed;
};

/// The omens of an op whose result moves, and not of those inside it.
SmallVector<Omen> findOmens(Operation *op, const Courses &courses, Uses uses);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H
