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

def TGraph_LookupOp : TGraph_Op<"lookup", [MemoryEffects<[MemRead]>]> {
  let summary = "Reads a table at an index that is in range (made by lowering)";
  let arguments = (ins AnyType:$table, I64:$index);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$table `[` $index `]` attr-dict `:` type($table) `->` type($result)";
}

def TGraph_AccumulateOp : TGraph_Op<"accumulate", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Adds to a table at an index that is in range (made by lowering)";
  let description = [{ The table need not show the sum until the loop ends. }];
  let arguments = (ins AnyType:$table, I64:$index, AnyFloat:$value);
  let assemblyFormat = "$table `[` $index `]` `add` $value attr-dict `:` type($table) `,` type($value)";
}

def TGraph_PackedOp : TGraph_Op<"packed", [Pure]> {
  let summary = "One maths function of several scalars, in a single call (made by lowering)";
  let arguments = (ins StrAttr:$function, Variadic<F64>:$inputs);
  let results = (outs Variadic<F64>:$results);
  let assemblyFormat = "$function `(` $inputs `)` attr-dict `:` type($results)";
  let hasVerifier = 1;
}

def TGraph_FunctionAddressOp : TGraph_Op<"function_address", [Pure]> {
  let summary = "A pointer to a `func.func`, for the runtime to call (made by lowering)";
  let arguments = (ins FlatSymbolRefAttr:$function);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$function attr-dict `:` type($result)";
}

#endif // TGRAPH_LOWEREDOPS_TD
