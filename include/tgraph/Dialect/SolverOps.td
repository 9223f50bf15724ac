// Solves, inverses and determinants. The phase `routines` chooses their factorisations.

#ifndef TGRAPH_SOLVEROPS_TD
#define TGRAPH_SOLVEROPS_TD

include "tgraph/Dialect/Routines.td"

def TGraph_SolveKind : I32EnumAttr<"SolveKind", "what a solve may take for granted", [
    I32EnumAttrCase<"General", 0, "general">,
    I32EnumAttrCase<"PositiveDefinite", 1, "positive_definite">,
    I32EnumAttrCase<"Tridiagonal", 2, "tridiagonal">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_SolveOp : TGraph_CoreOpBase<"solve",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["N", "N"]>, TGraph_Data<"rhs", ["N", "K"]>],
      [TGraph_Data<"result", ["N", "K"]>]>,
    (ins TGraph_SolveKind:$kind), "$kind"> {
  let summary = "The x for which matrix @ x = rhs";
  let details = [{
    A `positive_definite` solve reads only the lower triangle, and a `tridiagonal` one only three
    diagonals. A matrix that is singular, or not definite as it is said to be, gives NaN.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    // %b: tensor<2x1xf64> = [[2], [4]]
    %x = tgraph.solve %a, %b general : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
    // %x: tensor<2x1xf64> = [[0], [1]]
    ```
  }];
}

def TGraph_TriangularSolveOp : TGraph_CoreOpBase<"triangular_solve",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["N", "N"]>, TGraph_Data<"rhs", ["N", "K"]>],
      [TGraph_Data<"result", ["N", "K"]>]>,
    (ins UnitAttr:$lower, UnitAttr:$unitDiagonal), "(`lower` $lower^)? (`unit_diagonal` $unitDiagonal^)?"> {
  let summary = "A solve that reads one triangle of the matrix";
  let details = [{
    It reads the upper triangle unless it is `lower`. With `unit_diagonal`, it takes the diagonal
    for ones. A zero on the diagonal gives NaN.

    ```mlir
    // %l: tensor<2x2xf64> = [[2, 0], [1, 3]]
    // %b: tensor<2x1xf64> = [[2], [4]]
    %x = tgraph.triangular_solve %l, %b lower
        : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
    // %x: tensor<2x1xf64> = [[1], [1]]
    ```
  }];
}

def TGraph_InverseOp : TGraph_CoreOpBase<"inverse",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["M", "N"]>],
      [TGraph_Data<"result", ["M", "N"]>]>> {
  let summary = "The inverse of a matrix";
  let details = [{
    Raises `LinAlgError` if the matrix is singular or not square.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %y = tgraph.inverse %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
    // %y: tensor<2x2xf64> = [[-2, 1], [1.5, -0.5]]
    ```
  }];
}

def TGraph_PseudoInverseOp : TGraph_CoreOpBase<"pinv",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["M", "N"]>, TGraph_Data<"cutoff">],
      [TGraph_Data<"result", ["N", "M"]>]>> {
  let summary = "The Moore-Penrose inverse";
  let details = [{
    Singular values count as zero unless they exceed `cutoff` times the largest. Raises
    `LinAlgError` if an element is not finite.

    ```mlir
    // %a: tensor<2x3xf64> = [[1, 0, 1], [0, 2, 0]]
    // %cutoff: f64 = 1e-15
    %y = tgraph.pinv %a, %cutoff : (tensor<2x3xf64>, f64) -> tensor<3x2xf64>
    // %y: tensor<3x2xf64> = [[0.5, 0], [0, 0.5], [0.5, 0]]
    ```
  }];
}

def TGraph_DetOp : TGraph_CoreOpBase<"det",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["N", "N"]>],
      [TGraph_Data<"result">]>> {
  let summary = "The determinant";
  let details = [{
    As in NumPy, it is computed from its logarithm.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %y = tgraph.det %a : (tensor<2x2xf64>) -> f64
    // %y: f64 = -2
    ```
  }];
}

def TGraph_SLogDetOp : TGraph_CoreOpBase<"slogdet",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["N", "N"]>],
      [TGraph_Data<"sign">, TGraph_Data<"log">]>> {
  let summary = "The determinant's sign, and the logarithm of its magnitude";
  let details = [{
    A singular matrix gives 0 and -inf.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %sign, %log = tgraph.slogdet %a : (tensor<2x2xf64>) -> (f64, f64)
    // %sign: f64 = -1
    // %log: f64 = 0.693147
    ```
  }];
}

def TGraph_ExpmOp : TGraph_CoreOpBase<"expm", TGraph_ExpmRoutine> {
  let summary = "The matrix exponential";
  let details = [{
    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [0, 3]]
    %y = tgraph.expm %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
    // %y: tensor<2x2xf64> = [[2.71828, 17.3673], [0, 20.0855]]
    ```
  }];
}

def TGraph_SylvesterOp : TGraph_CoreOpBase<"triangular_sylvester", TGraph_TriangularSylvesterRoutine> {
  let summary = "The x for which lhs @ x + x @ rhs = target";
  let details = [{
    `lhs` and `rhs` are in the form that `tgraph.schur` gives.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [0, 3]]
    // %b: tensor<2x2xf64> = [[2, 1], [0, 4]]
    // %c: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %x = tgraph.triangular_sylvester %a, %b, %c
        : (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
    // %x: tensor<2x2xf64> = [[-0.0666667, 0.219048], [0.6, 0.485714]]
    ```
  }];
}

def TGraph_TridiagonalFactorOp : TGraph_CoreOpBase<"tridiagonal_factor",
    TGraph_Signature<"",
      [TGraph_Data<"below", ["A"]>, TGraph_Data<"diagonal", ["N"]>, TGraph_Data<"above", ["A"]>],
      [TGraph_Data<"belowFactor", ["A"]>, TGraph_Data<"diagonalFactor", ["N"]>,
       TGraph_Data<"aboveFactor", ["A"]>, TGraph_Data<"fill", ["B"]>,
       TGraph_Indices<"pivots", ["N"]>]>,
    (ins), "", /*hasOwnShapeRule=*/1> {
  let summary = "The LU factors of a tridiagonal matrix, as LAPACK's gttrf gives them";
  let details = [{
    Raises `ValueError` unless a is n - 1. b is n - 2, and the pivots count from 1.

    ```mlir
    // %below: tensor<2xf64> = [1, 2]
    // %diagonal: tensor<3xf64> = [4, 5, 6]
    // %above: tensor<2xf64> = [1, 2]
    %l, %d, %u, %fill, %pivots = tgraph.tridiagonal_factor %below, %diagonal, %above
        : (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>)
        -> (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>, tensor<1xf64>, tensor<3xi64>)
    // %l: tensor<2xf64> = [0.25, 0.421053]
    // %d: tensor<3xf64> = [4, 4.75, 5.15789]
    // %u: tensor<2xf64> = [1, 2]
    // %fill: tensor<1xf64> = [0]
    // %pivots: tensor<3xi64> = [1, 2, 3]
    ```
  }];
}

def TGraph_TridiagonalSolveOp : TGraph_CoreOpBase<"tridiagonal_solve",
    TGraph_Signature<"",
      [TGraph_Data<"below", ["A"]>, TGraph_Data<"diagonal", ["N"]>, TGraph_Data<"above", ["A"]>,
       TGraph_Data<"fill", ["B"]>, TGraph_Indices<"pivots", ["N"]>, TGraph_Data<"rhs", ["N", "K"]>],
      [TGraph_Data<"result", ["N", "K"]>]>,
    (ins UnitAttr:$transposed), "(`transposed` $transposed^)?"> {
  let summary = "A solve with the results of `tgraph.tridiagonal_factor`";
  let details = [{
    If it is `transposed`, it solves with the transpose of the matrix.

    ```mlir
    // %l: tensor<2xf64> = [0.25, 0.421053]
    // %d: tensor<3xf64> = [4, 4.75, 5.15789]
    // %u: tensor<2xf64> = [1, 2]
    // %fill: tensor<1xf64> = [0]
    // %pivots: tensor<3xi64> = [1, 2, 3]
    // %b: tensor<3x1xf64> = [[1], [2], [3]]
    %x = tgraph.tridiagonal_solve %l, %d, %u, %fill, %pivots, %b
        : (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>, tensor<1xf64>, tensor<3xi64>, tensor<3x1xf64>)
        -> tensor<3x1xf64>
    // %x: tensor<3x1xf64> = [[0.204082], [0.183673], [0.438776]]
    ```
  }];
}

#endif // TGRAPH_SOLVEROPS_TD
