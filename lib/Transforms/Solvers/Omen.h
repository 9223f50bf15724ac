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
    /// The logarithm of a product of many divisors, which bends where one is small.
    LogDeterminant,
    /// Its function repeats or looks up a table, so it may change by 1 at most.
    Phase,
    /// A whole number, which jumps.
    Count,
  };

  bool isCyclic() const { return role == Role::Phase || role == Role::Count; }
  bool isPlainEdge() const { return role == Role::Exponent && !course.isCurved; }
  /// Whether it may have many elements, each of which moves on its own.
  bool isOfManyElements() const;
  /// Its value in one of the copies, which is finite or NaN.
  Formula sample(const Copies &copies, size_t point) const;

  Role role;
  Values inputs;
  std::function<Formula(const Parts &inputs)> build;
  Course course;
};

/// What is made of an op's results.
struct Uses {
  bool feedOmen;
  /// Something that comes later divides by what moves.
  bool mayBeDivided;
};

/// The omens of an op whose result moves, and not of those inside it.
SmallVector<Omen> findOmens(Operation *op, const Courses &courses, Uses uses);
/// Whether it could make a pulse that has none.
bool isOpaque(Operation *op, const Courses &courses);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_OMEN_H
