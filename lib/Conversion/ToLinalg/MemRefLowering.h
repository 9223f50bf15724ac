#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_MEMREFLOWERING_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_MEMREFLOWERING_H

#include "FunctionLowering.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tgraph {

/// Lowers to upstream's dialects alone, with no context. The `data` of a buffer is a memref of rank
/// 0, memory comes from `memref.alloc`, and a failure is a `cf.assert`.
class MemRefLowering : public FunctionLowering {
public:
  MemRefLowering(OpBuilder &builder, SourceFunction &source, Block *entry, SymbolTable &symbols)
      : FunctionLowering(builder, source, entry, symbols) {
    hasContext = false;
  }

  void require(Index condition, const Complaint &complaint) override;
  void release(Storage storage) override;
  Value makeView(MemRefType type, Value data, ValueRange extents, ValueRange strides) override;
  Buffer moveRows(const Buffer &rows, Index first, Index end, Index capacity) override;
  Value lookUp(const Buffer &table, Value index, Value extent) override;
  void accumulate(const Buffer &table, Value index, Value extent, Value term) override;
  Value getAddress(ElementsAttr elements) override;

protected:
  /// What a pointer points into, and how many elements on.
  struct Origin {
    Value memory;
    Index offset = 0;
  };

  Value allocateOnHeap(Type element, ArrayRef<Index> shape) override;
  Value takeStackSlot(Type element, int64_t count) override;
  Value offsetData(Value data, Type element, Index offset) override;
  Value loadFrom(Value data, Type element) override;
  void storeTo(Value value, Value data) override;
  void checkEachIndex(const Buffer &dense, Index extent) override;
  void callKernel(Value routine, Value element, Value views) override;

  Value pointTo(Origin origin);
  /// Only a pointer to the start of its memory passes through a loop or a branch.
  Origin getOrigin(Value data) const { return origins.lookup_or(data, Origin{data}); }

private:
  Value toIndex(Index number);
  /// For the runtime, as an i64.
  Value takeAddress(Value data);

  DenseMap<Value, Origin> origins;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_MEMREFLOWERING_H
