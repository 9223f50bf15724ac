// Products with a sparse matrix, which is given as the value, row and column of each entry.

#ifndef TGRAPH_SPARSEOPS_TD
#define TGRAPH_SPARSEOPS_TD

include "tgraph/Dialect/Routines.td"

def TGraph_SparseDotOp : TGraph_CoreOpBase<"sparse_dot", TGraph_SparseDotRoutine> {
  let summary = "A sparse matrix times a dense one";
  let details = [{
    Entries at one place add up. Raises `IndexError` for one that is out of range.

    ```mlir
    // %values: tensor<2xf64> = [3, 5]
    // %rows: tensor<2xi64> = [0, 1]
    // %columns: tensor<2xi64> = [1, 1]
    // %b: tensor<2x1xf64> = [[2], [4]]
    // %height: i64 = 2
    %y = tgraph.sparse_dot %values, %rows, %columns, %b, %height
        : (tensor<2xf64>, tensor<2xi64>, tensor<2xi64>, tensor<2x1xf64>, i64) -> tensor<?x1xf64>
    // %y: tensor<?x1xf64> = [[12], [20]]
    ```
  }];
}

def TGraph_SampledDotOp : TGraph_CoreOpBase<"sampled_dot", TGraph_SampledDotRoutine> {
  let summary = "Some entries of lhs @ rhs.T";
  let details = [{
    Raises `IndexError` for an entry that is out of range.

    ```mlir
    // %rows: tensor<2xi64> = [0, 1]
    // %columns: tensor<2xi64> = [1, 1]
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    // %b: tensor<2x2xf64> = [[2, 0], [1, 3]]
    %y = tgraph.sampled_dot %rows, %columns, %a, %b
        : (tensor<2xi64>, tensor<2xi64>, tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2xf64>
    // %y: tensor<2xf64> = [7, 15]
    ```
  }];
}

def TGraph_SparseCorrelateOp : TGraph_CoreOpBase<"sparse_correlate", TGraph_SparseCorrelateRoutine> {
  let summary = "Gives rows of white noise a sparse precision matrix";
  let details = [{
    Each row is solved with a Cholesky factor of that matrix. Raises `LinAlgError` unless it is
    positive definite.

    ```mlir
    // %values: tensor<2xf64> = [4, 4]
    // %rows: tensor<2xi64> = [0, 1]
    // %columns: tensor<2xi64> = [0, 1]
    // %noise: tensor<1x2xf64> = [[1, 1]]
    %y = tgraph.sparse_correlate %values, %rows, %columns, %noise
        : (tensor<2xf64>, tensor<2xi64>, tensor<2xi64>, tensor<1x2xf64>) -> tensor<1x2xf64>
    // %y: tensor<1x2xf64> = [[0.5, 0.5]]
    ```
  }];
}

#endif // TGRAPH_SPARSEOPS_TD
