#ifndef TGRAPH_MATRIXOPS_TD
#define TGRAPH_MATRIXOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_DotOp : TGraph_ShapedOpBase<"dot", [TGraph_TracesAxes]> {
  let summary = "Matrix product";
  let description = [{
    Multiplies over the last two axes. The operands have the same rank and the same leading extents.
    A vector is a matrix with an axis of length 1. Raises `ValueError` if the inner extents differ.
    An `absorbing` product multiplies its elements as `tgraph.absorbing_mul` does.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    // %b: tensor<2x1xf64> = [[2], [4]]
    %y = tgraph.dot %a, %b : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
    // %y: tensor<2x1xf64> = [[10], [22]]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$lhs, TGraph_Tensor:$rhs, UnitAttr:$absorbing);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    (`absorbing` $absorbing^)? $lhs `,` $rhs attr-dict `:` functional-type(operands, $result)
  }];
}

def TGraph_ConvolveOp : TGraph_ShapedOpBase<"convolve", [TGraph_Batchable]> {
  let summary = "Convolution, with no implementation chosen yet";
  let description = [{
    Convolves over the last two axes, with operands as for `tgraph.dot`. If `full`, the result has
    every position where the two overlap, and otherwise those where one lies inside the other. A
    gradient is again a convolution. A phase with the tag `convolution` must replace this op.

    ```mlir
    // %signal: tensor<1x3xf64> = [[1, 2, 3]]
    // %kernel: tensor<1x2xf64> = [[1, -1]]
    // %full: i1 = true
    %y = tgraph.convolve %signal, %kernel full %full
        : (tensor<1x3xf64>, tensor<1x2xf64>) -> tensor<1x?xf64>
    // %y: tensor<1x?xf64> = [[1, 1, 1, -3]]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$lhs, TGraph_Tensor:$rhs, I1:$full);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `full` $full attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($result)
  }];
}

def TGraph_AssumeOp : TGraph_ShapedOpBase<"assume", [TGraph_Batchable, TGraph_Identity]> {
  let summary = "Promises that the matrices in a tensor have a structure";
  let description = [{
    Gives its input back, unchecked. A matrix that is both `lower` and `upper` is diagonal.

    ```mlir
    // %m: tensor<2x2xf64> = [[2, 0], [1, 3]]
    %y = tgraph.assume %m is lower : tensor<2x2xf64> -> tensor<2x2xf64>
    // %y: tensor<2x2xf64> = [[2, 0], [1, 3]]
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, TGraph_Structure:$structure);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$input `is` $structure attr-dict `:` type($input) `->` type($result)";
}

#endif // TGRAPH_MATRIXOPS_TD
