#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_EMITTER_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_EMITTER_H

#include "../Memory.h"
#include "Buffer.h"
#include "tgraph/Dialect/ArrayBuilder.h"

#include <map>

namespace tgraph {

/// Memory, and how to find the elements in it.
struct Allocation {
  Buffer buffer;
  Storage storage;
};

/// The result of a loop nest: written, or combined with what is there.
struct NestOutput {
  Buffer buffer;
  /// With a combiner, an axis of stride 0 is reduced.
  std::optional<Combiner> combiner = std::nullopt;
};

/// Gives one value for each output, from one element of each input.
using NestBody = function_ref<SmallVector<Value>(ValueRange elements)>;

/// Emits the body of one lowered function: guards, memory, runtime calls and loop nests. The
/// virtual methods are all that depends on its being an entry point, whose `data` are raw pointers.
class Emitter : public EmittingShapeContext {
public:
  enum class Placement : uint8_t { Anywhere, Arena };

  /// `entry` has the context as its first argument.
  Emitter(OpBuilder &builder, Block *entry, SymbolTable &symbols);

  ArrayBuilder arrays() { return {builder, location}; }
  Type getPointerType() { return builder.getType<LLVM::LLVMPointerType>(); }

  void require(Index condition, const Complaint &complaint) override;

  /// Calls a runtime function with the context and `arguments`. If it returns a pointer or a
  /// status, passes a failure on.
  Value callRuntime(StringRef name, Type result, ValueRange arguments);

  Buffer denseBuffer(Value data, Type element, ArrayRef<Index> shape);
  Allocation allocate(Type element, ArrayRef<Index> shape,
                      Placement placement = Placement::Anywhere);
  /// Nothing if the shape is too large for the stack or not static, or on the device.
  std::optional<Allocation> allocateOnStack(Type element, ArrayRef<Index> shape);
  /// Stack space for passing `count` slots to the runtime.
  Storage allocateSlots(int64_t count);
  virtual void release(Storage storage);
  Storage::Kind getHeapKind() const {
    return isOnDevice ? Storage::Kind::Device : Storage::Kind::Arena;
  }
  /// The address of a new `runtime::Once`.
  Value createOnce(const Twine &name);
  /// The bytes of an array of this shape, or -1 if that overflows.
  Index getByteCount(Type element, ArrayRef<Index> shape);

  /// Whether an array of this shape has no elements.
  Index isEmpty(ArrayRef<Index> shape);

  /// The same elements, starting `offset` further on.
  Buffer advance(Buffer buffer, Index offset);
  /// One entry along the first axis.
  Buffer getRow(const Buffer &buffer, Index position);
  /// The first element.
  Value load(const Buffer &buffer);
  void store(Value value, const Buffer &buffer);

  /// Reads or writes a run of `runtime::Slot`s.
  class Slots {
  public:
    Slots(Emitter &emitter, Value data) : emitter(emitter), data(data) {}
    Value read(Type type) { return emitter.load(next(type)); }
    void write(Value value) { emitter.store(value, next(value.getType())); }

  private:
    Buffer next(Type type);

    Emitter &emitter;
    Value data;
    int64_t position = 0;
  };

  /// A memref of a buffer that is not a splat.
  Value getView(const Buffer &buffer);
  virtual Value makeView(MemRefType type, Value data, ValueRange extents, ValueRange strides);

  /// Dense memory for `capacity` rows, which starts with those of `rows` from `first` up to `end`.
  /// The memory of `rows` is given up.
  virtual Buffer moveRows(const Buffer &rows, Index first, Index end, Index capacity);
  /// An entry of a dense vector, at an index that is in range. A loop nest's body may use these.
  virtual Value lookUp(const Buffer &table, Value index, Value extent);
  virtual void accumulate(const Buffer &table, Value index, Value extent, Value term);

  /// Emits a `linalg.generic`. All operands have the same shape.
  void emitNest(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs, NestBody body);
  /// `source` has the target's shape, or rank 0. The two must not overlap.
  void copy(Buffer source, const Buffer &target, Update update = Update::Set);
  /// A dense copy of an array, or a copy of a handle.
  Allocation clone(const Buffer &source, Placement placement = Placement::Anywhere);

  /// Emits `for (i = start; i < stop; i += step)`, and returns the final state.
  using LoopBody = function_ref<SmallVector<Value>(Value counter, ValueRange state)>;
  ValueRange emitFor(Index start, Index stop, Index step, ValueRange state, LoopBody body);

  SymbolTable &symbols;
  /// Where arrays are allocated, and where loop nests run.
  bool isOnDevice = false;
  /// Whether the runtime can be called.
  bool hasContext = true;

protected:
  virtual Value allocateOnHeap(Type element, ArrayRef<Index> shape);
  virtual Value takeStackSlot(Type element, int64_t count);
  virtual Value offsetData(Value data, Type element, Index offset);
  virtual Value loadFrom(Value data, Type element);
  virtual void storeTo(Value value, Value data);

  Block *entry;
  int64_t stackBytes = 0;
  bool mayUseStack = true;
  /// It need not be if `--tgraph-outline` follows, which moves the slots off a full stack.
  bool isStackLimited = true;

private:
  DenseMap<Value, int64_t> stackSlotBytes;
  std::map<int64_t, SmallVector<Value>> freeStackSlots;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_EMITTER_H
