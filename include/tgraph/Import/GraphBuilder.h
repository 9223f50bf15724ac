#ifndef TGRAPH_IMPORT_GRAPHBUILDER_H
#define TGRAPH_IMPORT_GRAPHBUILDER_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tgraph {

/// An array and the axes that its source declares to have length 1. Only those stretch, whatever
/// the compiler learns about the others.
struct Operand {
  bool stretches(unsigned axis) const { return axis < 64 && (stretchMask >> axis & 1); }
  bool stretchesFirst(unsigned axes) const {
    return std::cmp_less_equal(axes, std::countr_one(stretchMask));
  }

  Value value;
  uint64_t stretchMask = 0;
};

/// The operands of a PyTensor Scan, which keeps its state in whole buffers.
struct TappedScan {
  struct Buffer {
    Value rows;
    SmallVector<int64_t> readTaps;
    /// Empty unless the body writes in place at these taps (a mit-mot).
    SmallVector<int64_t> writeTaps;
    /// If set, `rows` is only the start of the buffer, and this many unwritten rows follow.
    Value unwritten;
  };
  struct State {
    Value init;
    Type type;
  };
  struct Stack {
    Value length;
    Type rowType;
  };

  Value steps;
  SmallVector<Value> sequences;
  /// Those written in place come first.
  SmallVector<Buffer> buffers;
  SmallVector<State> states;
  SmallVector<Stack> stacks;
  bool stops = false;
};

/// Builds a function from NumPy-style operations, making their broadcasting and conversions
/// explicit.
class GraphBuilder : public ArrayBuilder {
public:
  /// Starts `@main` in `module`.
  GraphBuilder(OpBuilder &builder, ModuleOp module);

  Value addArgument(Type type, bool isMutable);
  /// Ends the function, and moves into each branch of an ifelse what only that branch needs.
  void finish(ValueRange results);

  /// One op for each value, at the start of the function.
  Value pooledConstant(TypedAttr value);

  Value toIndex(Value scalar);
  Value toBool(Value array) { return cast(array, builder.getI1Type()); }

  /// The element op with this mnemonic, or one of "gt", "ge", "sqr", "reciprocal", "trigamma",
  /// "clip" and "second". `type` is the element type of the result.
  Value elemwise(StringRef name, ArrayRef<Operand> operands, Type type);
  /// As `numpy.broadcast_to`, with only declared axes stretching.
  Value broadcastTo(Operand operand, ValueRange extents);
  /// As `numpy.broadcast_to`: any axis that has length 1 at run time stretches.
  Value stretchTo(Value array, ValueRange extents);
  /// The extents that `arrays` stretch to at run time, leaving out `coreRanks` trailing axes.
  SmallVector<Value> getCommonExtents(ValueRange arrays, ArrayRef<unsigned> coreRanks);
  Value matmul(Operand lhs, Operand rhs, Type type);
  /// Accumulates in `accumulator`. Unless `mayBeEmpty`, an empty axis raises.
  Value reduceAs(Combiner combiner, Value input, ArrayRef<int64_t> axes, Type accumulator,
                 Type type, bool mayBeEmpty);
  SmallVector<Value> split(Value input, ValueRange lengths, unsigned axis);
  Value arange(Value start, Value stop, Value step, Type type);
  Value convolve(Operand lhs, Operand rhs, Value full, Type type);

  /// NumPy's indexing, where a subscript's `index` may be an integer array.
  Value read(Value input, ArrayRef<Subscript> subscripts);
  Value write(Update update, Value input, ArrayRef<Subscript> subscripts, Value value);

  /// Without a `size`, the parameters broadcast against each other.
  RandomOp random(StringRef distribution, Value rng, ArrayRef<Value> parameters,
                  std::optional<ValueRange> size);

  /// `buildBody` maps PyTensor's inner inputs, less the non-sequences, to its inner outputs.
  /// Returns the outer outputs.
  using BodyBuilder = function_ref<SmallVector<Value>(ValueRange)>;
  SmallVector<Value> tappedScan(const TappedScan &loop, BodyBuilder buildBody);

  /// One result of `mapOverBatch`, as the body gives it.
  struct Core {
    Type type;
    /// If known before the body runs. They give an empty batch its shape.
    std::optional<SmallVector<Value>> extents;
  };
  /// Runs `buildBody` at each position of the first `batchRank` axes, which broadcast.
  SmallVector<Value> mapOverBatch(ArrayRef<Operand> operands, unsigned batchRank,
                                  ArrayRef<Core> results, BodyBuilder buildBody);
  /// The same without a loop: the ops that `buildBody` makes for one position are each batched.
  /// It gives nothing if one of them cannot be, or if the body has no results.
  std::optional<SmallVector<Value>> vectorize(ArrayRef<Operand> operands, unsigned batchRank,
                                              BodyBuilder buildBody);

private:
  /// Stretches the first `rank` axes of the operands to one shape.
  SmallVector<Value> broadcastTogether(ArrayRef<Operand> operands, unsigned rank);
  SmallVector<Value> broadcastIndices(ValueRange arrays);
  Subscripts withIndexBounds(ArrayRef<Subscript> subscripts);
  /// `elemwise` on scalars and tensors of one shape.
  Value applyElementwise(StringRef name, SmallVector<Value> x, Type type);
  Value compare(StringRef opName, Value lhs, Value rhs);

  func::FuncOp function;
  SmallVector<unsigned> mutableArguments;
  DenseMap<Attribute, Value> constants;
};

/// Moves each op into the branches of ifelse ops, if nothing outside them needs it.
void sinkIntoBranches(Block &block);

} // namespace tgraph

#endif // TGRAPH_IMPORT_GRAPHBUILDER_H
