#ifndef TGRAPH_TENSOROPS_TD
#define TGRAPH_TENSOROPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_ConstantOp : TGraph_Op<"constant", [ConstantLike, Pure, AllTypesMatch<["value", "result"]>,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "A constant array";
  let description = [{
    Large data is a `dense_resource`, which rewrites never read or copy.

    ```mlir
    %half = tgraph.constant 0.5 : f64
    %row = tgraph.constant dense<[1, 2, 3]> : tensor<3xi64>
    // %half: f64 = 0.5
    // %row: tensor<3xi64> = [1, 2, 3]
    ```
  }];
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def TGraph_AllocOp : TGraph_ShapedOpBase<"alloc", [TGraph_TracesAxes, TGraph_View]> {
  let summary = "A tensor filled with one value";
  let description = [{
    The fill is a scalar, and there is an extent for each axis. Raises `ValueError` for a negative
    extent. Takes memory only if something writes to it or returns it.

    ```mlir
    // %fill: f64 = 1.5
    // %n: i64 = 2
    %y = tgraph.alloc %fill to [%n, %n] : f64 -> tensor<?x?xf64>
    // %y: tensor<?x?xf64> = [[1.5, 1.5], [1.5, 1.5]]
    ```
  }];
  let arguments = (ins TGraph_Array:$fill, Variadic<I64>:$extents);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$fill `to` ` ` `[` $extents `]` attr-dict `:` type($fill) `->` type($result)";
}

def TGraph_IotaOp : TGraph_ShapedOpBase<"iota"> {
  let summary = "The vector 0, 1, ..., length - 1 of i64";
  let description = [{
    Raises `ValueError` for a negative length.

    ```mlir
    // %n: i64 = 3
    %y = tgraph.iota %n : tensor<?xi64>
    // %y: tensor<?xi64> = [0, 1, 2]
    ```
  }];
  let arguments = (ins I64:$length);
  let results = (outs 1DTensorOf<[I64]>:$result);
  let assemblyFormat = "$length attr-dict `:` type($result)";
  let hasVerifier = 0;
}

def TGraph_MakeVectorOp : TGraph_ShapedOpBase<"make_vector", [TGraph_Batchable]> {
  let summary = "A vector of the given scalars";
  let description = [{
    The operands have rank 0, and the result's element type.

    ```mlir
    // %a: f64 = 1
    // %b: f64 = 2
    %y = tgraph.make_vector(%a, %b) : (f64, f64) -> tensor<2xf64>
    // %y: tensor<2xf64> = [1, 2]
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$elements);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "`(` $elements `)` attr-dict `:` functional-type($elements, $result)";
}

def TGraph_DimShuffleOp : TGraph_ShapedOpBase<"dimshuffle",
    [TGraph_TracesAxes, TGraph_AxisView]> {
  let summary = "Reorders, adds and drops axes";
  let description = [{
    Each entry of `order` is an axis of the input, or `x` for a new axis of length 1. An axis left
    out must have length 1, or the op raises `ValueError`.

    ```mlir
    // %m: tensor<2x3xf64> = [[1, 2, 3], [4, 5, 6]]
    %y = tgraph.dimshuffle %m [1, x, 0] : tensor<2x3xf64> -> tensor<3x1x2xf64>
    // %y: tensor<3x1x2xf64> = [[[1, 4]], [[2, 5]], [[3, 6]]]
    ```
  }];
  let arguments = (ins TGraph_Array:$input, DenseI64ArrayAttr:$order);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input custom<AxisOrder>($order) attr-dict `:` type($input) `->` type($result)";
  let extraClassDeclaration = [{ static constexpr int64_t kNewAxis = -1; }];
}

def TGraph_BroadcastOp : TGraph_ShapedOpBase<"broadcast",
    [TGraph_TracesAxes, TGraph_AxisView, TGraph_TakesTrailingAxes]> {
  let summary = "Stretches axes of length 1";
  let description = [{
    Gives each of `axes` the matching extent. Such an axis must have length 1 or that extent
    already, or the op raises `ValueError`.

    ```mlir
    // %row: tensor<1x3xf64> = [[1, 2, 3]]
    // %n: i64 = 2
    %y = tgraph.broadcast %row axes [0] to [%n] : tensor<1x3xf64> -> tensor<?x3xf64>
    // %y: tensor<?x3xf64> = [[1, 2, 3], [1, 2, 3]]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, DenseI64ArrayAttr:$axes, Variadic<I64>:$extents);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    $input `axes` $axes `to` ` ` `[` $extents `]` attr-dict `:` type($input) `->` type($result)
  }];
}

def TGraph_ReshapeOp : TGraph_ShapedOpBase<"reshape", [TGraph_Batchable, TGraph_View]> {
  let summary = "The same elements, in C order, with another shape";
  let description = [{
    One extent may be negative, and then takes what the others leave. Raises `ValueError` if the
    sizes differ.

    ```mlir
    // %m: tensor<2x3xf64> = [[1, 2, 3], [4, 5, 6]]
    // %rest: i64 = -1
    %y = tgraph.reshape %m to [%rest] : tensor<2x3xf64> -> tensor<?xf64>
    // %y: tensor<?xf64> = [1, 2, 3, 4, 5, 6]
    ```
  }];
  let arguments = (ins TGraph_Array:$input, Variadic<I64>:$extents);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input `to` ` ` `[` $extents `]` attr-dict `:` type($input) `->` type($result)";
}

def TGraph_JoinOp : TGraph_ShapedOpBase<"join", [TGraph_TracesAxes]> {
  let summary = "Concatenation along an axis";
  let description = [{
    The inputs have one rank and element type. Raises `ValueError` if the other axes differ.

    ```mlir
    // %a: tensor<2xf64> = [0.5, 2]
    // %b: tensor<3xf64> = [1, 2, 3]
    %y = tgraph.join %a, %b along 0 : (tensor<2xf64>, tensor<3xf64>) -> tensor<5xf64>
    // %y: tensor<5xf64> = [0.5, 2, 1, 2, 3]
    ```
  }];
  let arguments = (ins Variadic<TGraph_Tensor>:$inputs, I64Attr:$axis);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$inputs `along` $axis attr-dict `:` functional-type($inputs, $result)";
}

def TGraph_DimOp : TGraph_Op<"dim", [Pure, TGraph_Batchable]> {
  let summary = "The length of one axis";
  let description = [{
    Canonicalization answers this from the shapes of the input's operands, so the array itself is
    not computed for it.

    ```mlir
    // %m: tensor<?x3xf64> = [[1, 2, 3], [4, 5, 6]]
    %rows = tgraph.dim %m[0] : tensor<?x3xf64>
    // %rows: i64 = 2
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, I64Attr:$axis);
  let results = (outs I64:$result);
  let assemblyFormat = "$input `[` $axis `]` attr-dict `:` type($input)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def TGraph_ShapeOp : TGraph_ShapedOpBase<"shape", [TGraph_Batchable]> {
  let summary = "The lengths of all axes, as a vector";
  let description = [{
    The result has an element for each axis of the input.

    ```mlir
    // %m: tensor<2x3xf64> = [[1, 2, 3], [4, 5, 6]]
    %y = tgraph.shape %m : tensor<2x3xf64> -> tensor<2xi64>
    // %y: tensor<2xi64> = [2, 3]
    ```
  }];
  let arguments = (ins TGraph_Array:$input);
  let results = (outs 1DTensorOf<[I64]>:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 0;
}

def TGraph_SpecifyShapeOp : TGraph_ShapedOpBase<"specify_shape",
    [TGraph_TracesAxes, TGraph_Identity, TGraph_TakesTrailingAxes]> {
  let summary = "Asserts the lengths of some axes";
  let description = [{
    Raises the named exception unless each of `axes` has the matching extent.

    ```mlir
    // %x: tensor<?xf64> = [1, 2, 3]
    // %n: i64 = 3
    %y = tgraph.specify_shape %x axes [0] are [%n] else "AssertionError"
        : tensor<?xf64> -> tensor<?xf64>
    // %y: tensor<?xf64> = [1, 2, 3]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, DenseI64ArrayAttr:$axes, Variadic<I64>:$extents,
                       StrAttr:$exception);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    $input `axes` $axes `are` ` ` `[` $extents `]` `else` $exception attr-dict
    `:` type($input) `->` type($result)
  }];
}

def TGraph_ShapeHintOp : TGraph_ShapedOpBase<"shape_hint",
    [TGraph_Batchable, TGraph_Identity]> {
  let summary = "Says how to get a tensor's shape without computing the tensor";
  let description = [{
    Gives its input back. `tgraph.dim` of the result is answered from `extents`, which are not
    checked and are otherwise never computed.

    ```mlir
    // %x: tensor<?xf64> = [1, 2, 3]
    // %n: i64 = 3
    %y = tgraph.shape_hint %x is [%n] : tensor<?xf64> -> tensor<?xf64>
    %length = tgraph.dim %y[0] : tensor<?xf64>
    // %length: i64 = 3
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, Variadic<I64>:$extents);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$input `is` ` ` `[` $extents `]` attr-dict `:` type($input) `->` type($result)";
}

def TGraph_ShapeCastOp : TGraph_ShapedOpBase<"shape_cast",
    [TGraph_TracesAxes, TGraph_Identity, TGraph_TakesTrailingAxes]> {
  let summary = "The same array under another static type";
  let description = [{
    Adds or forgets static extents, or converts between a scalar and a rank-0 tensor. Raises
    `ValueError` if an extent that it adds is wrong.

    ```mlir
    // %x: tensor<?xf64> = [1, 2, 3]
    %y = tgraph.shape_cast %x : tensor<?xf64> -> tensor<3xf64>
    // %y: tensor<3xf64> = [1, 2, 3]
    ```
  }];
  let arguments = (ins TGraph_Array:$input);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasFolder = 1;
}

def TGraph_ReduceOp : TGraph_ShapedOpBase<"reduce",
    [TGraph_TracesAxes, TGraph_TakesTrailingAxes]> {
  let summary = "Combines the elements along some axes";
  let description = [{
    Combines in the input's element type, in any order. An empty axis gives the combiner's identity,
    which for `maximum` and `minimum` is the end of the type's range. The axes are in increasing
    order, and the result lacks them.

    ```mlir
    // %m: tensor<2x3xf64> = [[1, 2, 3], [4, 5, 6]]
    %sums = tgraph.reduce %m <add over [1]> : tensor<2x3xf64> -> tensor<2xf64>
    // %sums: tensor<2xf64> = [6, 15]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, TGraph_Reduction:$reduction);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input $reduction attr-dict `:` type($input) `->` type($result)";
  let extraClassDeclaration = [{
    Combiner getCombiner() { return getReduction().getCombiner(); }
    ::llvm::ArrayRef<int64_t> getAxes() { return getReduction().getAxes(); }
  }];
}

def TGraph_CumulateOp : TGraph_ShapedOpBase<"cumulate",
    [TGraph_TracesAxes, TGraph_TakesTrailingAxes]> {
  let summary = "Running totals along one axis";
  let description = [{
    Each element is the combination of the input's elements up to it, in order and in their own
    type. The phase `expand` writes it out as loops.

    ```mlir
    // %m: tensor<2x3xf64> = [[1, 2, 3], [4, 5, 6]]
    %y = tgraph.cumulate %m add along 1 : tensor<2x3xf64> -> tensor<2x3xf64>
    // %y: tensor<2x3xf64> = [[1, 3, 6], [4, 9, 15]]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, TGraph_Combiner:$combiner, I64Attr:$axis);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$input $combiner `along` $axis attr-dict `:` type($input) `->` type($result)";
}

def TGraph_ElemwiseOp : TGraph_ShapedOpBase<"elemwise", [IsolatedFromAbove, SingleBlock]> {
  let summary = "Fused element ops and reductions: one loop nest";
  let description = [{
    Runs the body at each position of the tensor operands, which have one shape. The body holds only
    element ops and constants, on scalars. The last results are reduced, one for each entry of
    `reductions`; the others have the operands' shape.

    A vector of floats that the body sees whole is a table. The body may read it with
    `tgraph.subtensor`, or else add to it with one `tgraph.inc_subtensor` and yield that, which
    gives the table after all positions. The index is an element of a tensor operand.

    ```mlir
    // %x: tensor<3xf64> = [1, 2, 3]
    // %k: f64 = 2
    %scaled, %total = tgraph.elemwise %x, %k reduce [<add over [0]>]
        : (tensor<3xf64>, f64) -> (tensor<3xf64>, f64) {
    ^bb0(%a: f64, %b: f64):
      %product = tgraph.mul %a, %b : f64
      tgraph.yield %product, %product : f64, f64
    }
    // %scaled: tensor<3xf64> = [2, 4, 6]
    // %total: f64 = 12
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs, OptionalAttr<TGraph_Reductions>:$reductions);
  let results = (outs Variadic<TGraph_Array>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $inputs (`reduce` $reductions^)? attr-dict `:` functional-type($inputs, $results) $region
  }];
  let extraClassDeclaration = [{
    /// Null for a result that is not reduced.
    ReductionAttr getReduction(unsigned result);
    bool isTable(unsigned operand) { return getRank(getBody()->getArgument(operand)) > 0; }
    /// The operands that are not tables.
    ::llvm::SmallVector<::mlir::Value> getMappedInputs();
    /// Whether each element of the results needs only that element of the operands.
    bool isPointwise() { return !getReductionsAttr() && getMappedInputs().size() == getNumOperands(); }
    /// The table that a result is the last state of, or null.
    ::mlir::OpOperand *getUpdatedTable(unsigned result);
  }];
}

#endif // TGRAPH_TENSOROPS_TD
