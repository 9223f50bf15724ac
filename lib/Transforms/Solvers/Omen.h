// A solver sees its function only at some points, and a pulse between them leaves no trace there.
// But a formula makes a pulse from something broad, as exp(-u * u) does from u. That is its omen.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H

#include "Courses.h"

namespace tgraph {

/// How far from 0 an exponent's function still changes.
constexpr double kEdgeWidth = 4;
/// The most elements of an omen whose crossings each get a step of their own.
constexpr int64_t kFewElements = 16;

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
    /// The size of a product of a high degree, whose flanks are steep far from its peak.
    Power,
    /// The logarithm of a product of many divisors, which bends where one is small.
    LogDeterminant,
    /// Its function repeats or looks up a table, so it may change by 1 at most.
    Phase,
    /// A whole number, which jumps.
    Count,
    /// How far each part of an inner equation's state has gone in all.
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
  /// Whether it may have many elements, each of which moves on its own.
  bool isOfManyElements() const;
  /// Its value in one of the copies, which is finite or NaN.
  Formula sample(const Copies &copies, size_t point) const;

  Role role;
  Values inputs;
  std::function<Formula(const Parts &inputs)> build;
  Course course;
  /// If set, this builds it instead, from a copy of the solver whose result is the input.
  Formula (*probe)(ArrayBuilder &arrays, Operation *solver) = nullptr;
  /// It is the threshold of a test, and that surely makes a jump, which costs steps in any case.
  bool isTest = false, isJump = false;
  /// It is a part of a table, which another table may pass by.
  bool isInterval = false;
};

/// What is made of an op's results.
struct Uses {
  bool feedOmen;
  /// Something that comes later divides by what moves.
  bool mayBeDivided;
  bool areInInnerSolver;
};

/// The omens of an op whose result moves, and not of those inside it.
SmallVector<Omen> findOmens(Operation *op, const Courses &courses, Uses uses);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H
