#ifndef TGRAPH_INDEXINGOPS_TD
#define TGRAPH_INDEXINGOPS_TD

include "tgraph/Dialect/TGraphBase.td"

// `layout` has a byte for each indexed axis that says which of `bounds` belong to it.
class TGraph_SlicingOp<string mnemonic, list<Trait> traits> : TGraph_ShapedOpBase<mnemonic, traits> {
  let extraClassDeclaration = [{
    /// One subscript for each axis of the input, with whole slices for those not written.
    Subscripts getSubscripts() {
      return decodeSubscripts(getLayout(), getBounds(), getRank(getInput()));
    }
  }];
}

def TGraph_SubtensorOp : TGraph_SlicingOp<"subtensor",
    [TGraph_TracesAxes, TGraph_View, TGraph_TakesTrailingAxes]> {
  let summary = "NumPy's basic indexing";
  let description = [{
    Each subscript is an index, which drops its axis, or a slice `start:stop:step`. Negative numbers
    count from the end. Slices are clamped; an index out of range raises `IndexError`, and a step of
    zero `ValueError`.

    ```mlir
    // %m: tensor<2x3xf64> = [[1, 2, 3], [4, 5, 6]]
    // %i: i64 = 1
    // %back: i64 = -1
    %y = tgraph.subtensor %m[%i, ::%back] : tensor<2x3xf64> -> tensor<?xf64>
    // %y: tensor<?xf64> = [6, 5, 4]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, Variadic<I64>:$bounds, DenseI8ArrayAttr:$layout);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = [{
    $input `` custom<Subscripts>($bounds, $layout) attr-dict `:` type($input) `->` type($result)
  }];
}

def TGraph_IncSubtensorOp : TGraph_SlicingOp<"inc_subtensor", [TGraph_Batchable]> {
  let summary = "The input with a subtensor replaced or incremented";
  let description = [{
    `value` is a scalar or has the subtensor's shape. The subscripts are as for `tgraph.subtensor`.

    ```mlir
    // %x: tensor<3xf64> = [1, 2, 3]
    // %i: i64 = 1
    // %v: f64 = 10
    %y = tgraph.inc_subtensor %x[%i:] add %v : (tensor<3xf64>, f64) -> tensor<3xf64>
    // %y: tensor<3xf64> = [1, 12, 13]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, TGraph_Array:$value, Variadic<I64>:$bounds,
                       DenseI8ArrayAttr:$layout, TGraph_Update:$update);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    $input `` custom<Subscripts>($bounds, $layout) $update $value attr-dict
    `:` `(` type($input) `,` type($value) `)` `->` type($result)
  }];
}

def TGraph_GatherOp : TGraph_ShapedOpBase<"gather",
    [TGraph_TracesAxes, TGraph_MovesElements, TGraph_TakesTrailingAxes]> {
  let summary = "Indexes the leading axes with arrays";
  let description = [{
    The indices are i64 tensors of one shape, and the result has that shape followed by the axes not
    indexed. Negative indices count from the end; one out of range raises `IndexError`.

    ```mlir
    // %x: tensor<3xf64> = [1, 2, 3]
    // %i: tensor<2xi64> = [-1, 0]
    %y = tgraph.gather %x[%i] : (tensor<3xf64>, tensor<2xi64>) -> tensor<2xf64>
    // %y: tensor<2xf64> = [3, 1]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, Variadic<TGraph_Tensor>:$indices);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$input `[` $indices `]` attr-dict `:` functional-type(operands, $result)";
}

def TGraph_ScatterOp : TGraph_ShapedOpBase<"scatter", [TGraph_Batchable]> {
  let summary = "The input with gathered positions replaced or incremented";
  let description = [{
    `value` is a scalar or has the shape that `tgraph.gather` would give. With repeated indices,
    `add` accumulates and `set` keeps the last.

    ```mlir
    // %x: tensor<3xf64> = [1, 2, 3]
    // %i: tensor<2xi64> = [0, 0]
    // %v: tensor<2xf64> = [10, 20]
    %y = tgraph.scatter %x[%i] add %v
        : (tensor<3xf64>, tensor<2xf64>, tensor<2xi64>) -> tensor<3xf64>
    // %y: tensor<3xf64> = [31, 2, 3]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, TGraph_Array:$value, Variadic<TGraph_Tensor>:$indices,
                       TGraph_Update:$update);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    $input `[` $indices `]` $update $value attr-dict `:` functional-type(operands, $result)
  }];
}

#endif // TGRAPH_INDEXINGOPS_TD
