#ifndef TGRAPH_SOFTMAXOPS_TD
#define TGRAPH_SOFTMAXOPS_TD

include "tgraph/Dialect/TGraphBase.td"

// The phase `stabilize` makes these, and `expand` writes them out.
class TGraph_SoftmaxOpBase<string mnemonic>
    : TGraph_ShapedOpBase<mnemonic, [TGraph_TracesAxes, TGraph_TakesTrailingAxes]> {
  let arguments = (ins TGraph_Tensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input `over` $axes attr-dict `:` type($input) `->` type($result)";
}

def TGraph_LogSumExpOp : TGraph_SoftmaxOpBase<"logsumexp"> {
  let summary = "log(sum(exp(x))) along some axes, without overflow";
  let description = [{
    The input is of floats. The axes are in increasing order, and the result lacks them. An empty
    axis gives -inf.

    ```mlir
    // %m: tensor<2x2xf64> = [[0, 0], [800, 801]]
    %y = tgraph.logsumexp %m over [1] : tensor<2x2xf64> -> tensor<2xf64>
    // %y: tensor<2xf64> = [0.693147, 801.313]
    ```
  }];
}

def TGraph_SoftmaxOp : TGraph_SoftmaxOpBase<"softmax"> {
  let summary = "exp(x) over its sum along some axes, without overflow";
  let description = [{
    The input is of floats, and the axes are in increasing order.

    ```mlir
    // %m: tensor<2x2xf64> = [[0, 0], [800, 801]]
    %y = tgraph.softmax %m over [1] : tensor<2x2xf64> -> tensor<2x2xf64>
    // %y: tensor<2x2xf64> = [[0.5, 0.5], [0.268941, 0.731059]]
    ```
  }];
}

def TGraph_LogSoftmaxOp : TGraph_SoftmaxOpBase<"log_softmax"> {
  let summary = "The logarithm of `tgraph.softmax`, without underflow";
  let description = [{
    The input is of floats, and the axes are in increasing order.

    ```mlir
    // %m: tensor<2x2xf64> = [[0, 0], [800, 801]]
    %y = tgraph.log_softmax %m over [1] : tensor<2x2xf64> -> tensor<2x2xf64>
    // %y: tensor<2x2xf64> = [[-0.693147, -0.693147], [-1.31326, -0.313262]]
    ```
  }];
}

#endif // TGRAPH_SOFTMAXOPS_TD
