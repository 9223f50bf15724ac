#ifndef TGRAPH_SOFTMAXOPS_TD
#define TGRAPH_SOFTMAXOPS_TD

include "tgraph/Dialect/TGraphBase.td"

// The phase `stabilize` makes these, and `expand` writes them out.
class TGraph_SoftmaxOpBase<string mnemonic> : TGraph_ShapedOpBase<mnemonic> {
  let arguments = (ins TGraph_Tensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input `over` $axes attr-dict `:` type($input) `->` type($result)";
}

def TGraph_LogSumExpOp : TGraph_SoftmaxOpBase<"logsumexp"> {
  let summary = "log(sum(exp(x))) along some axes, without overflow";
  let description = [{
    The axes are in increasing order, and the result lacks them. An empty axis gives -inf.

    ```mlir
    %totals = tgraph.logsumexp %m over [1] : tensor<?x3xf64> -> tensor<?xf64>
    ```
  }];
}

def TGraph_SoftmaxOp : TGraph_SoftmaxOpBase<"softmax"> {
  let summary = "exp(x) over its sum along some axes, without overflow";
  let description = [{
    ```mlir
    %shares = tgraph.softmax %m over [1] : tensor<?x3xf64> -> tensor<?x3xf64>
    ```
  }];
}

def TGraph_LogSoftmaxOp : TGraph_SoftmaxOpBase<"log_softmax"> {
  let summary = "The logarithm of `tgraph.softmax`, without underflow";
}

#endif // TGRAPH_SOFTMAXOPS_TD
