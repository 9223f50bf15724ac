#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_FUNCTIONLOWERING_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_FUNCTIONLOWERING_H

#include "Analysis/Device/Sides.h"
#include "Analysis/Lifetimes.h"
#include "Emitter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tgraph {

/// What a function shares with the functions that its regions become.
struct SourceFunction {
  SourceFunction(func::FuncOp function, bool isInPipeline)
      : name(function.getName()), lifetimes(function), isInPipeline(isInPipeline) {}

  std::string nameLastGlobal() const {
    return ("tgraph_constant_" + name + "_" + Twine(globals.size())).str();
  }

  StringRef name;
  Lifetimes lifetimes;
  /// If not, a product becomes `linalg.matmul` or its kin, for another compiler to tune.
  bool isInPipeline;
  DenseMap<Attribute, Operation *> globals;
  unsigned outlinedCount = 0;
  /// Set once an error has been reported.
  bool hasFailed = false;
};

/// Gives `body` a new function with the signature of `runtime::EntryPoint`.
func::FuncOp lowerToFunction(SourceFunction &source, Block &body, const Twine &name,
                             SymbolTable &symbols);

/// Fills `lowered`, which has the type of `function` and no body yet.
void lowerKeepingSignature(SourceFunction &source, func::FuncOp function, func::FuncOp lowered,
                           SymbolTable &symbols);

/// The elements as a flat array of their stored type.
TypedAttr flatten(ElementsAttr value);

/// Attaches `LowerableOp` to tgraph's own ops.
void registerLowerings(DialectRegistry &registry);

/// Rebuilds one function op by op, keeping for each value the buffer that holds it and for each
/// root the storage that it owns.
class FunctionLowering : public Emitter {
public:
  FunctionLowering(OpBuilder &builder, SourceFunction &source, Block *entry, SymbolTable &symbols);

  void run(Block &body);

  Index extent(Value tensor, unsigned axis) override { return get(tensor).shape[axis]; }
  Index read(Value scalar) override { return getScalar(scalar); }
  void require(Index condition, const Complaint &complaint) override;

  /// A scalar comes back as a splat of rank 0.
  Buffer get(Value value);
  Value getScalar(Value value) { return scalars.at(value); }

  /// Checks the extents that `value`'s type declares, and loads it if it has rank 0.
  void bind(Value value, Buffer buffer);
  void bind(Value value, const Allocation &allocation);

  /// Dense memory holding `value` that the caller may keep: the value's own if its root ends here
  /// and `mayMove`, and otherwise a copy.
  Allocation take(Value value, bool mayMove, Placement placement = Placement::Anywhere);
  /// `take` for the operand that `result` starts from, as the buffer plan allows.
  Allocation takeFor(OpResult result, OpOperand &operand,
                     Placement placement = Placement::Anywhere);

  /// `value` in dense memory that lasts until the current op is done.
  Buffer getDense(Value value);
  /// The address of a global that holds these elements.
  virtual Value getAddress(ElementsAttr elements);

  /// Finds memory for the results of a loop over `operands`, and binds them after `emitLoops`.
  /// `reductions` has an entry, maybe null, for each result.
  using LoopEmitter = function_ref<void(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs)>;
  void lowerKernel(ValueRange operands, ArrayRef<OpResult> written,
                   ArrayRef<ReductionAttr> reductions, LoopEmitter emitLoops);
  /// Raises unless all `indices` suit an axis of this extent. Returns whether any may be negative.
  bool checkIndices(Value indices, Index extent);

  /// Lowers all but the terminator.
  void lowerBlock(Block &block);
  /// Ends what `terminator` was the last to read, and any of `inherited` that is still owned.
  void finishBlock(Operation *terminator, ValueRange inherited);

  // Each of these gets the shapes that the op's rule gave, already guarded.
  void lower(ConstantOp op);
  void lower(DimOp op);
  void lower(AllocOp op, const Shape &shape);
  void lower(IotaOp op, const Shape &shape);
  void lower(DimShuffleOp op, const Shape &shape);
  void lower(BroadcastOp op, const Shape &shape);
  void lower(ReshapeOp op, const Shape &shape);
  void lower(JoinOp op, const Shape &shape);
  void lower(MakeVectorOp op, const Shape &shape);
  void lower(ShapeOp op, const Shape &shape);
  void lower(CheckOp op, const Shape &shape);
  void lower(SubtensorOp op, const Shape &shape);
  void lower(IncSubtensorOp op, const Shape &shape);
  void lower(GatherOp op, const Shape &shape);
  void lower(ScatterOp op, const Shape &shape);
  void lower(ElementOp op, const Shape &shape);
  void lower(ReduceOp op, const Shape &shape);
  void lower(DotOp op, const Shape &shape);
  void lower(RandomOp op, const Shape &shape);
  void lower(ElemwiseOp op);
  void lower(ForeignOp op);
  void lower(IfElseOp op);
  void lower(ScanOp op);
  void lower(RoutineOp op);
  void lower(OnceOp op);
  void lower(TilesOp op);
  void lower(UploadOp op);
  void lower(DownloadOp op);
  void lower(ListMakeOp op);
  void lower(ListLengthOp op);
  void lower(ListGetOp op);
  void lower(ListSpliceOp op);
  void lower(ListTakeOp op);
  void lower(ListFindOp op);

protected:
  virtual void checkEachIndex(const Buffer &dense, Index extent);
  virtual void callKernel(Value routine, Value element, Value views);
  /// Copies an op that tgraph has no code for.
  virtual void passThrough(Operation *op);
  /// A value in the form that such an op has for it, and the way back.
  virtual Value giveToHost(Value value);
  virtual void takeFromHost(Value value, Value own);

  SourceFunction &source;
  Operation *current = nullptr;
  DenseMap<Value, Value> scalars;

private:
  void lowerOp(Operation *op);
  void markPart(ArrayAttr label);
  void lowerForeign(Operation *op);
  void lowerLinalg(linalg::LinalgOp op);
  void lowerGemm(RoutineOp op);
  Allocation multiply(Buffer lhs, Buffer rhs, const Shape &shape, bool isAbsorbing);
  /// An op of `arith` or `math`, on scalars or tensors.
  void lowerUpstream(Operation *op);
  void releaseRoot(Value root);
  Index checkDeclared(Index actual, int64_t declared, unsigned axis);
  std::optional<Allocation> moveOut(Value value, Placement placement);
  /// The operand that `result` may overwrite, or null.
  OpOperand *getOverwritten(OpResult result);

  /// Memory for one result of a loop, which may be that of one of `operands`.
  Allocation allocateFor(OpResult result, const Shape &shape, ValueRange operands, bool byColumns);

  /// The calling convention, which `runtime::Slot` describes.
  void readValue(Slots &slots, Value value, std::optional<Storage::Kind> ownership);
  void writeValue(Slots &slots, const Buffer &buffer);
  /// Slots that hold `values` until the current op is done.
  Value passInSlots(ValueRange values);
  /// Binds `values` to what `call` writes to the slots that it is given.
  void receiveInSlots(ValueRange values, function_ref<void(Value slots)> call);

  Index getLength(Value list);

  /// The address of a new function that runs the op's region.
  Value outline(Operation *op);
  static int64_t countSlots(ValueRange values);

  /// The largest of `indices`, if it is a constant with none negative.
  std::optional<int64_t> getLargestPosition(Value indices);
  Buffer slice(Buffer buffer, ArrayRef<Subscript> subscripts);
  /// Calls `visit` with each entry of `table` that `indices` select, and the matching entry of
  /// `rows`. With `inAnyOrder`, neighbouring positions are visited far apart.
  void forEachIndexed(const Buffer &table, ValueRange indices, const Buffer &rows, bool inAnyOrder,
                      function_ref<void(const Buffer &entry, const Buffer &row)> visit);

  const Lifetimes &lifetimes;
  /// Before this op, the arguments are not overwritten. May be null.
  Operation *lastAllocation = nullptr;
  DenseMap<Value, Buffer> buffers;
  DenseMap<Value, SmallVector<Storage, 1>> owned;
  SmallVector<Storage> temporaries;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_FUNCTIONLOWERING_H
