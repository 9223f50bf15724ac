// Array functions that are too irregular for loop nests: linear algebra, sorting and the like.

#ifndef TGRAPH_RUNTIME_ROUTINES_H
#define TGRAPH_RUNTIME_ROUTINES_H

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tgraph::runtime {

/// An operand or a result of one call. A vector is one column, and a scalar has one row.
struct View {
  void *data;
  int64_t rows, columns;
  /// In elements.
  int64_t rowStride, columnStride;
};

class Workspace;

/// Takes the operands other than extents, and then the results other than an updated operand.
using Kernel = void (*)(Workspace &, const View *);

struct Routine {
  /// What `T` may stand for, in the order of `kernels`. A bool is a `U8`.
  enum Element : uint8_t { F32, F64, I64, U64, I32, U32, I16, U16, I8, U8 };
  using Kernels = std::array<Kernel, U8 + 1>;

  struct Argument {
    /// An i64 scalar that is the length of the axis that `axes` names.
    bool isExtent() const { return element == '#'; }
    unsigned getCoreRank() const { return isExtent() ? 0 : axes.size(); }

    /// `T` for the routine's own element type, `i` for i64, and `b` for bool.
    char element;
    /// A letter for each axis. `p` is the smaller of `m` and `n`.
    std::string axes;
  };

  /// `signature` reads like "T(n,n) *T(n,k) #m -> T(n,k)". The star marks the operand that the
  /// first result starts as.
  Routine(std::string_view name, std::string_view signature, Kernels kernels);

  std::string_view name, signature;
  std::vector<Argument> operands, results;
  int updatedOperand = -1;
  /// How many a kernel takes.
  int viewCount = 0;
  /// Null for an element type that it lacks. A routine with no `T` has the kernel for i64.
  Kernels kernels;
};

std::span<const Routine> getRoutines();

/// Null for an unknown name.
const Routine *findRoutine(std::string_view name);

/// How the routine "fold_chains" joins the next operand to the value so far. Its table holds
/// `kChainSteps` times the operand's position, plus one of these.
enum class ChainStep : uint8_t { Add, Subtract, SubtractFrom, Multiply };
constexpr int64_t kChainSteps = 4;

/// Gives the address of a BLAS or LAPACK function such as "dgemm", or null. Integers have 32 bits.
using LapackResolver = void *(*)(const char *name);

/// Replaces the default, which opens the system's LAPACK. It is asked when a function first runs.
void setLapackResolver(LapackResolver resolver);

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_ROUTINES_H
