// Ops that exist only between the stages of lowering.

#ifndef TGRAPH_LOWEREDOPS_TD
#define TGRAPH_LOWEREDOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_ViewOp : TGraph_Op<"view", [Pure, SameVariadicOperandSize]> {
  let summary = "A strided memref over a pointer (made by lowering)";
  let description = [{
    There is an extent and a stride, in elements, for each axis. `--convert-tgraph-to-vector` reads
    them straight from this op, so no memref descriptor reaches LLVM. `--convert-tgraph-to-memref`
    makes a `memref.reinterpret_cast` of it.

    ```mlir
    // %data: !llvm.ptr = ...
    // %n: i64 = ...
    // %step: i64 = ...
    %view = tgraph.view %data[%n] by [%step] : !llvm.ptr -> memref<?xf64, strided<[?]>>
    ```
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
    With an empty `exception` it passes on a failure that the runtime has recorded. The passes
    `--convert-tgraph-to-cf` and `--convert-tgraph-to-llvm` make a branch of it.

    ```mlir
    // %fits: i1 = ...
    // %n: i64 = ...
    tgraph.guard %fits else "ValueError" "{0} is too long"(%n)
    ```
  }];
  let arguments = (ins I1:$condition, Variadic<I64>:$details, StrAttr:$exception, StrAttr:$message);
  let assemblyFormat = "$condition `else` $exception $message (`(` $details^ `)`)? attr-dict";
}

def TGraph_LookupOp : TGraph_Op<"lookup", [MemoryEffects<[MemRead]>]> {
  let summary = "Reads a table at an index that is in range (made by lowering)";
  let description = [{
    `extent` is the table's length. `--convert-tgraph-to-memref` makes a `memref.load` of it.

    ```mlir
    // %table: !llvm.ptr = ...
    // %i: i64 = ...
    // %n: i64 = ...
    %entry = tgraph.lookup %table[%i] of %n : !llvm.ptr -> f64
    ```
  }];
  let arguments = (ins AnyType:$table, I64:$index, Optional<I64>:$extent);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = [{
    $table `[` $index `]` (`of` $extent^)? attr-dict `:` type($table) `->` type($result)
  }];
}

def TGraph_AccumulateOp : TGraph_Op<"accumulate", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Adds to a table at an index that is in range (made by lowering)";
  let description = [{
    The table need not show the sum until the loop ends. `extent` is its length.

    ```mlir
    // %table: !llvm.ptr = ...
    // %i: i64 = ...
    // %n: i64 = ...
    // %term: f64 = ...
    tgraph.accumulate %table[%i] of %n add %term : !llvm.ptr, f64
    ```
  }];
  let arguments = (ins AnyType:$table, I64:$index, AnyFloat:$value, Optional<I64>:$extent);
  let assemblyFormat = [{
    $table `[` $index `]` (`of` $extent^)? `add` $value attr-dict `:` type($table) `,` type($value)
  }];
}

def TGraph_PackedOp : TGraph_Op<"packed", [Pure]> {
  let summary = "One maths function of several scalars, in a single call (made by lowering)";
  let description = [{
    There is a result for each input. `--tgraph-pack-calls` makes these.

    ```mlir
    // %a: f64 = ...
    // %b: f64 = ...
    %first, %second = tgraph.packed "tanh"(%a, %b) : f64, f64
    ```
  }];
  let arguments = (ins StrAttr:$function, Variadic<F64>:$inputs);
  let results = (outs Variadic<F64>:$results);
  let assemblyFormat = "$function `(` $inputs `)` attr-dict `:` type($results)";
  let hasVerifier = 1;
}

def TGraph_FunctionAddressOp : TGraph_Op<"function_address", [Pure]> {
  let summary = "A pointer to a `func.func`, for the runtime to call (made by lowering)";
  let description = [{
    ```mlir
    %address = tgraph.function_address @main : !llvm.ptr
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$function);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$function attr-dict `:` type($result)";
}

#endif // TGRAPH_LOWEREDOPS_TD
