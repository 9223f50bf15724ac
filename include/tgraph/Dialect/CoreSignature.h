#ifndef TGRAPH_DIALECT_CORESIGNATURE_H
#define TGRAPH_DIALECT_CORESIGNATURE_H

#include "tgraph/Dialect/Types.h"
#include "tgraph/Runtime/Routines.h"

#include "mlir/IR/ValueRange.h"

namespace tgraph {

/// What passes may know of a routine. Of one whose kind is `Other`, they know only the signature.
struct RoutineFacts {
  enum class Kind : uint8_t {
    Other,
    Gemm,
    Convolve,
    Cholesky,
    TriangularSolve,
    LuFactor,
    LuSolve,
    LuInverse,
    LuLogDeterminant,
    Argmax,
    /// It hashes or factors every row of a data set.
    Grouping,
    /// It sorts or orders the positions of a sparse matrix.
    Pattern,
    /// An op that needs a plan for such positions, which a batch must therefore share.
    Planned,
  };

  Kind kind = Kind::Other;
  /// Whether cuBLAS, cuSOLVER or cuDNN can do its work on floats.
  bool onDevice = false;
  bool isAbsorbing = false;
  bool isLower = false;
  bool hasUnitDiagonal = false;
  bool isTransposed = false;
};
using RoutineKind = RoutineFacts::Kind;

/// What a `CoreOp` takes and gives, apart from any batch axes. Signatures.td writes these.
struct CoreSignature {
  /// Axes of one name have one length. `Shorter` is the smaller of `M` and `N`.
  enum class Axis : uint8_t { M, N, K, A, B, C, D, Z, Shorter };
  /// `Data` has the op's own element type, `Indices` are i64, `Narrow` ones i32, and a `Flag` is
  /// i1. An `Extent` is an i64 scalar that is the length of its one axis.
  enum class Kind : uint8_t { Data, Indices, Narrow, Flag, Extent };
  /// The element types that `Data` may have. `Wide` is floats and 64-bit integers.
  enum class Domain : uint8_t { Floats, Wide, Integers, Any, Doubles };
  using Element = runtime::KernelElement;

  struct Argument {
    bool isExtent() const { return kind == Kind::Extent; }
    unsigned getCoreRank() const { return isExtent() ? 0 : axes.size(); }

    Kind kind;
    SmallVector<Axis, 2> axes;
  };

  bool isAlwaysShared(const Argument &operand) const {
    return operand.isExtent() ||
           (facts.kind == RoutineKind::Planned && operand.kind == Kind::Indices);
  }
  /// The most batch axes that any of these operands has.
  unsigned getBatchRank(ValueRange values) const;
  /// With dynamic extents.
  SmallVector<Type> getResultTypes(ValueRange values) const;
  bool allows(Type element) const;

  /// The routine that has this signature, or empty.
  StringRef name;
  Domain domain;
  std::vector<Argument> operands, results;
  /// The operand whose memory the routine's first result starts as, or -1.
  int updatedOperand;
  RoutineFacts facts;
};

/// The element type of an operand or a result, where `Data` has `own`.
Type getArgumentElement(const CoreSignature::Argument &argument, Type own);
/// The element type of the `Data` among these operands.
Type getOwnElement(const CoreSignature &signature, ValueRange operands);

} // namespace tgraph

#endif // TGRAPH_DIALECT_CORESIGNATURE_H
