// Array functions that are too irregular for loop nests: linear algebra, sorting and the like.

#ifndef TGRAPH_RUNTIME_ROUTINES_H
#define TGRAPH_RUNTIME_ROUTINES_H

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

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

/// The element types that a routine may have a kernel for. A bool is a `U8`.
enum KernelElement : uint8_t { F32, F64, I64, U64, I32, U32, I16, U16, I8, U8 };

struct KernelSet {
  struct Kernels {
    /// Null for an element type that the routine lacks. One on indices alone has that for i64.
    std::array<Kernel, U8 + 1> byElement;
    /// How many each takes.
    int viewCount;
  };

  /// That of a routine in Dialect/Routines.td, which has its signature.
  std::string_view name;
  Kernels kernels;
};

std::span<const KernelSet> getKernelSets();

/// Null for an unknown name.
const KernelSet *findKernelSet(std::string_view name);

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
