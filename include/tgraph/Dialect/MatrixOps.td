#ifndef TGRAPH_MATRIXOPS_TD
#define TGRAPH_MATRIXOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_DotOp : TGraph_ShapedOpBase<"dot"> {
  let summary = "Matrix product";
  let description = [{
    Multiplies over the last two axes. The operands have the same rank and the same leading
    extents. A vector is a matrix with an axis of length 1.
  }];
  let arguments = (ins TGraph_Tensor:$lhs, TGraph_Tensor:$rhs);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` functional-type(operands, $result)";
}

def TGraph_ConvolveOp : TGraph_ShapedOpBase<"convolve"> {
  let summary = "Convolution, with no implementation chosen yet";
  let description = [{
    Convolves over the last two axes, with operands as for `tgraph.dot`. If `full`, the result has
    every position where the two overlap, and otherwise those where one lies inside the other. A
    gradient is again a convolution. A phase with the tag `convolution` must replace this op.

    ```mlir
    %y = tgraph.convolve %signal, %kernel full %false
        : (tensor<1x?xf64>, tensor<1x3xf64>) -> tensor<1x?xf64>
    ```
  }];
  let arguments = (ins TGraph_Tensor:$lhs, TGraph_Tensor:$rhs, I1:$full);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `full` $full attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($result)
  }];
}

def TGraph_AssumeOp : TGraph_ShapedOpBase<"assume"> {
  let summary = "Promises that the matrices in a tensor have a structure";
  let description = [{
    Gives its input back, unchecked. A matrix that is both `lower` and `upper` is diagonal.

    ```mlir
    %factor = tgraph.assume %m is lower : tensor<?x?xf64> -> tensor<?x?xf64>
    ```
  }];
  let arguments = (ins TGraph_Tensor:$input, TGraph_Structure:$structure);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$input `is` $structure attr-dict `:` type($input) `->` type($result)";
}

def TGraph_RoutineOp : TGraph_ShapedOpBase<"routine"> {
  let summary = "A function from the runtime's table, such as a factorisation or a sort";
  let description = [{
    The routine's signature gives the trailing axes of each operand and result. Axes before those
    are a batch: all results have it, and an operand either has it or is shared. The routines are
    listed in [the architecture page](architecture.md#routines).

    ```mlir
    %x = tgraph.routine "solve_lower"(%l, %b) : (tensor<3x3xf64>, tensor<?x3x1xf64>) -> tensor<?x3x1xf64>
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs, StrAttr:$callee);
  let results = (outs Variadic<TGraph_Array>:$results);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $results)";
  let extraClassDeclaration = [{
    const runtime::Routine &getRoutine() { return *runtime::findRoutine(getCallee()); }
    unsigned getBatchRank() { return getRank(getResult(0)) - getRoutine().results[0].getCoreRank(); }
    /// Which of the routine's kernels suits the operands, if any can.
    std::optional<runtime::Routine::Element> getKernelElement();
  }];
}

#endif // TGRAPH_MATRIXOPS_TD
