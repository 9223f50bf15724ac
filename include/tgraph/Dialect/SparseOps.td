// Ops on a sparse matrix, which is given as the value, row and column of each entry.

#ifndef TGRAPH_SPARSEOPS_TD
#define TGRAPH_SPARSEOPS_TD

include "tgraph/Dialect/Routines.td"

class TGraph_SparseProductOpBase<string mnemonic, TGraph_Signature signature>
    : TGraph_CoreOpBase<mnemonic, signature, (ins UnitAttr:$absorbing), "(`absorbing` $absorbing^)?">;

def TGraph_SparseDotOp
    : TGraph_SparseProductOpBase<"sparse_dot", TGraph_SparseDotRoutine<"sparse_dot">> {
  let summary = "A sparse matrix times a dense one";
  let details = [{
    Entries at one place add up. Raises `IndexError` for one that is out of range. An `absorbing`
    product multiplies its elements as `tgraph.absorbing_mul` does.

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

def TGraph_SampledDotOp
    : TGraph_SparseProductOpBase<"sampled_dot", TGraph_SampledDotRoutine<"sampled_dot">> {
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

def TGraph_SparseProductOp
    : TGraph_SparseProductOpBase<"sparse_product", TGraph_SparseProductRoutine<"sparse_product">> {
  let summary = "Some entries of the product of two sparse matrices";
  let details = [{
    Raises `IndexError` for a negative index.

    ```mlir
    // %x: tensor<2xf64> = [3, 5]
    // %i: tensor<2xi64> = [0, 1]
    // %j: tensor<2xi64> = [1, 1]
    %y = tgraph.sparse_product %x, %i, %j, %x, %i, %j, %i, %j
        : (tensor<2xf64>, tensor<2xi64>, tensor<2xi64>, tensor<2xf64>, tensor<2xi64>, tensor<2xi64>,
           tensor<2xi64>, tensor<2xi64>) -> tensor<2xf64>
    // %y: tensor<2xf64> = [15, 25]
    ```
  }];
}

def TGraph_ProductPositionsOp
    : TGraph_CoreOpBase<"product_positions", TGraph_ProductPositionsRoutine> {
  let summary = "Where the product of two sparse matrices has entries";
  let details = [{
    It counts them all, and gives as many as there is `room` for, row by row and then zeros. Raises
    `IndexError` for a negative index.

    ```mlir
    // %i: tensor<2xi64> = [0, 1]
    // %j: tensor<2xi64> = [1, 0]
    // %room: i64 = 2
    %rows, %columns, %count = tgraph.product_positions %i, %j, %i, %j, %room
        : (tensor<2xi64>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>, i64)
        -> (tensor<?xi64>, tensor<?xi64>, i64)
    // %rows: tensor<?xi64> = [0, 1]
    // %columns: tensor<?xi64> = [0, 1]
    // %count: i64 = 2
    ```
  }];
}

def TGraph_MergePositionsOp : TGraph_CoreOpBase<"merge_positions", TGraph_MergePositionsRoutine> {
  let summary = "The distinct positions of some entries, row by row";
  let details = [{
    There are `count` of them, and then zeros. `places` says which of them each entry has. Raises
    `IndexError` for one that is out of range.

    ```mlir
    // %i: tensor<3xi64> = [1, 0, 1]
    // %j: tensor<3xi64> = [0, 1, 0]
    // %two: i64 = 2
    %rows, %columns, %places, %count = tgraph.merge_positions %i, %j, %two, %two
        : (tensor<3xi64>, tensor<3xi64>, i64, i64) -> (tensor<3xi64>, tensor<3xi64>, tensor<3xi64>, i64)
    // %rows: tensor<3xi64> = [0, 1, 0]
    // %columns: tensor<3xi64> = [1, 0, 0]
    // %places: tensor<3xi64> = [1, 0, 1]
    // %count: i64 = 2
    ```
  }];
}

class TGraph_FactoringOp<string mnemonic, list<TGraph_Argument> others, TGraph_Argument result>
    : TGraph_CoreOpBase<mnemonic,
          TGraph_Signature<"", !listconcat(TGraph_Entries, others), [result], "Doubles",
                           TGraph_RoutineFacts<"Planned">>>;

def TGraph_SparseSolveOp : TGraph_FactoringOp<"sparse_solve",
    [TGraph_Data<"rhs", ["N", "K"]>], TGraph_Data<"result", ["N", "K"]>> {
  let summary = "Solves with a sparse positive definite matrix";
  let details = [{
    The matrix is the mean of the one with these entries and its transpose. If that is not positive
    definite, the result is NaN. Raises `IndexError` for an entry that is out of range. The ops on one
    matrix share a Cholesky factor, whose order of elimination depends on the positions alone. Those
    have no batch axes.

    ```mlir
    // %values: tensor<4xf64> = [2, 1, 1, 2]
    // %rows: tensor<4xi64> = [0, 0, 1, 1]
    // %columns: tensor<4xi64> = [0, 1, 0, 1]
    // %b: tensor<2x1xf64> = [[3], [0]]
    %x = tgraph.sparse_solve %values, %rows, %columns, %b
        : (tensor<4xf64>, tensor<4xi64>, tensor<4xi64>, tensor<2x1xf64>) -> tensor<2x1xf64>
    // %x: tensor<2x1xf64> = [[2], [-1]]
    ```
  }];
}

def TGraph_SparseLogDetOp : TGraph_FactoringOp<"sparse_logdet",
    [TGraph_Extent<"order", "N">], TGraph_Data<"result">> {
  let summary = "The log determinant of a sparse positive definite matrix";
  let details = [{
    The matrix is as for `tgraph.sparse_solve`.

    ```mlir
    // %values: tensor<4xf64> = [2, 1, 1, 2]
    // %rows: tensor<4xi64> = [0, 0, 1, 1]
    // %columns: tensor<4xi64> = [0, 1, 0, 1]
    // %order: i64 = 2
    %y = tgraph.sparse_logdet %values, %rows, %columns, %order
        : (tensor<4xf64>, tensor<4xi64>, tensor<4xi64>, i64) -> f64
    // %y: f64 = 1.09861
    ```
  }];
}

def TGraph_SparseInverseOp : TGraph_FactoringOp<"sparse_inverse",
    [TGraph_Data<"changes", ["K", "Z"]>, TGraph_Extent<"order", "N">], TGraph_Data<"result", ["Z"]>> {
  let summary = "The inverse of a sparse positive definite matrix, at its own entries";
  let details = [{
    That is the gradient of `tgraph.sparse_logdet`. It is differentiated once more along each row of
    `changes`, and each triples the work. Raises `ValueError` for more than 8 rows.

    ```mlir
    // %values: tensor<4xf64> = [2, 1, 1, 2]
    // %rows: tensor<4xi64> = [0, 0, 1, 1]
    // %columns: tensor<4xi64> = [0, 1, 0, 1]
    // %changes: tensor<1x4xf64> = [[9, 0, 0, 0]]
    // %order: i64 = 2
    %y = tgraph.sparse_inverse %values, %rows, %columns, %changes, %order
        : (tensor<4xf64>, tensor<4xi64>, tensor<4xi64>, tensor<1x4xf64>, i64) -> tensor<4xf64>
    // %y: tensor<4xf64> = [-4, 2, 2, -1]
    ```
  }];
}

def TGraph_SparseDescentOp : TGraph_FactoringOp<"sparse_descent",
    [TGraph_Data<"slope", ["N"]>], TGraph_Data<"step", ["N"]>> {
  let summary = "A step of Newton's method, with a sparse Hessian";
  let details = [{
    It solves as `tgraph.sparse_solve` does, but roughly, where iterations cost less than a factor.
    The smaller the slope, the more exact the step. If the matrix is not positive definite, its
    diagonal is raised until it is. The op has no derivative.

    ```mlir
    // %values: tensor<4xf64> = [2, 1, 1, 2]
    // %rows: tensor<4xi64> = [0, 0, 1, 1]
    // %columns: tensor<4xi64> = [0, 1, 0, 1]
    // %slope: tensor<2xf64> = [3, 0]
    %step = tgraph.sparse_descent %values, %rows, %columns, %slope
        : (tensor<4xf64>, tensor<4xi64>, tensor<4xi64>, tensor<2xf64>) -> tensor<2xf64>
    // %step: tensor<2xf64> = [2, -1]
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
