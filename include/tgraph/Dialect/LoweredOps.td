// Ops that exist only between the stages of lowering.

#ifndef TGRAPH_LOWEREDOPS_TD
#define TGRAPH_LOWEREDOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_ViewOp : TGraph_Op<"view", [Pure, SameVariadicOperandSize]> {
  let summary = "A strided memref over a pointer (made by lowering)";
  let description = [{
    The operand of a `linalg.generic`. Vectorization reads the pointer and the strides, which count
    elements, straight from this op, so no memref descriptor reaches LLVM.
  }];
  let arguments = (ins AnyType:$data, Variadic<I64>:$extents, Variadic<I64>:$strides);
  let results = (outs AnyStridedMemRef:$result);
  let assemblyFormat = [{
    $data `[` $extents `]` `by` ` ` `[` $strides `]` attr-dict `:` type($data) `->` type($result)
  }];
  let hasVerifier = 1;
}

def TGraph_GuardOp : TGraph_Op<"guard", [MemoryEffects<[MemWrite]>]> {
  let summary = "Leaves the function with an error unless a condition holds (made by lowering)";
  let description = [{
    Becomes a branch once control flow is unstructured. With an empty `exception` it passes on a
    failure that the runtime has recorded.
  }];
  let arguments = (ins I1:$condition, Variadic<I64>:$details, StrAttr:$exception, StrAttr:$message);
  let assemblyFormat = "$condition `else` $exception $message (`(` $details^ `)`)? attr-dict";
}

#endif // TGRAPH_LOWEREDOPS_TD
