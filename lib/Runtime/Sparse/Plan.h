// A sparse Cholesky factorisation by the multifrontal method (Duff and Reid, 1983). All that
// depends on the pattern alone is in a plan, which is an array of integers like any other.

#ifndef TGRAPH_LIB_RUNTIME_SPARSE_PLAN_H
#define TGRAPH_LIB_RUNTIME_SPARSE_PLAN_H

#include "Lines.h"

namespace tgraph::runtime {

/// Adjacent rows of the upper factor, which share the columns right of their own.
struct Supernode {
  int64_t getSpan() const { return width + rest; }

  /// Its first row, the count of its rows, and that of the columns right of those.
  int64_t first, width, rest;
  /// Where it starts in `Plan::columns` and `Plan::inParent`.
  int64_t list;
  /// Where its rows start in a factor, and where its update does in the scratch memory.
  int64_t panel, update;
  /// Or -1.
  int64_t lastChild, olderSibling;
};

/// A view of the integers that say how to factor any matrix with one pattern.
struct Plan {
  struct Header {
    /// Spells "tgraph/1", which other integers are unlikely to.
    int64_t mark = 0x746772617068'2F31;
    int64_t order = 0, entries = 0, nodes = 0, listed = 0;
    int64_t factorSize = 0, scratchSize = 0, widestSpan = 0, multiplications = 0;
  };

  /// Raises if the array cannot be a plan.
  explicit Plan(Vector<int64_t> array);
  /// Raises unless an array that goes with the plan has the length that it needs.
  static void requireLength(int64_t actual, int64_t needed) {
    require(actual == needed, "ValueError", "the array does not fit the plan of the factor");
  }

  /// Raises unless the array can be a factor with this plan.
  double *getData(Vector<double> factor) const {
    requireLength(factor.rowStride == 1 || factor.rows < 2 ? factor.rows : -1, header.factorSize);
    return factor.data;
  }

  /// A node's rows, from the diagonal block on.
  static Matrix<double> getPanel(const Supernode &node, double *factor) {
    return {factor + node.panel, node.width, node.getSpan(), node.getSpan(), 1};
  }
  /// The square that a node shares with its parent.
  static Matrix<double> getUpdate(const Supernode &node, double *scratch) {
    return {scratch + node.update, node.rest, node.rest, node.rest, 1};
  }

  /// Fills a factor's memory with the symmetric part of the matrix that has these entries.
  void assemble(Vector<double> values, double *factor) const;
  /// Adds the upper triangles of a node's children's updates to its panel and its own update.
  void collect(const Supernode &node, double *factor, double *scratch) const;

  Header header;
  /// Children come before their parents.
  std::span<const Supernode> nodes;
  /// For each row of the matrix, its place in the order of elimination.
  const int64_t *places;
  /// For each entry, twice its offset in a factor, and one more if it is on the diagonal.
  const int64_t *slots;
  /// The columns right of each node, and which of its parent's span each of those is.
  const int64_t *columns, *inParent;
};

/// For each row, its place in an order of elimination that makes little fill.
void findPlaces(Vector<int64_t> rows, Vector<int64_t> columns, Vector<int64_t> places);
/// It may reorder `places` in ways that make the same fill.
std::vector<int64_t> makePlan(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
                              Vector<int64_t> places);

/// Turns an assembled matrix into its factor. False if it is not positive definite.
bool factorInPlace(const Plan &plan, double *factor, double *scratch);
/// With `isHalf`, it solves with the upper factor alone, which correlates white noise.
void solveWithPlan(Workspace &workspace, const Plan &plan, const double *factor, Matrix<double> rhs,
                   bool isHalf);

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPARSE_PLAN_H
