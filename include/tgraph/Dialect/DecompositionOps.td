// Matrix factorisations. Each gives the signs and the order that SciPy does.

#ifndef TGRAPH_DECOMPOSITIONOPS_TD
#define TGRAPH_DECOMPOSITIONOPS_TD

include "tgraph/Dialect/Routines.td"

def TGraph_EigenvalueRegion : I32EnumAttr<"EigenvalueRegion", "the eigenvalues that come first", [
    I32EnumAttrCase<"Unsorted", 0, "unsorted">, I32EnumAttrCase<"LeftHalf", 1, "left_half">,
    I32EnumAttrCase<"RightHalf", 2, "right_half">,
    I32EnumAttrCase<"InsideCircle", 3, "inside_circle">,
    I32EnumAttrCase<"OutsideCircle", 4, "outside_circle">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_CholeskyOp : TGraph_CoreOpBase<"cholesky", TGraph_CholeskyRoutine> {
  let summary = "The lower triangular L for which L @ L.T is the matrix";
  let details = [{
    It reads only the lower triangle. A matrix that is not positive definite gives NaN.

    ```mlir
    // %a: tensor<2x2xf64> = [[4, 2], [2, 10]]
    %l = tgraph.cholesky %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
    // %l: tensor<2x2xf64> = [[2, 0], [1, 3]]
    ```
  }];
}

def TGraph_LuOp : TGraph_CoreOpBase<"lu", TGraph_LuFactorRoutine> {
  let summary = "The LU factors, packed in one matrix, and the rows that were swapped";
  let details = [{
    L is below the diagonal, and has ones on it. Row i was swapped with row `pivots[i]`.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %factors, %pivots = tgraph.lu %a : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xi64>)
    // %factors: tensor<2x2xf64> = [[3, 4], [0.333333, 0.666667]]
    // %pivots: tensor<2xi64> = [1, 1]
    ```
  }];
}

def TGraph_ApplyPivotsOp : TGraph_CoreOpBase<"apply_pivots", TGraph_ApplyPivotsRoutine> {
  let summary = "The order that the swaps of `tgraph.lu` put rows in";
  let details = [{
    Raises `IndexError` for a pivot that is out of range.

    ```mlir
    // %pivots: tensor<2xi64> = [2, 2]
    // %n: i64 = 3
    %order = tgraph.apply_pivots %pivots, %n : (tensor<2xi64>, i64) -> tensor<?xi64>
    // %order: tensor<?xi64> = [2, 0, 1]
    ```
  }];
}

def TGraph_QrOp : TGraph_CoreOpBase<"qr",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["M", "N"]>],
      [TGraph_Data<"q", ["M", "Shorter"]>, TGraph_Data<"r", ["Shorter", "N"]>,
       TGraph_Indices<"order", ["N"]>]>,
    (ins UnitAttr:$full, UnitAttr:$pivoting), "(`full` $full^)? (`pivoting` $pivoting^)?", /*hasOwnShapeRule=*/1> {
  let summary = "An orthogonal Q and an upper triangular R whose product is the matrix";
  let details = [{
    If it is `full`, Q is square. With `pivoting`, the product is the columns in `order`; without,
    `order` means nothing.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %q, %r, %order = tgraph.qr %a pivoting
        : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xi64>)
    // %q: tensor<2x2xf64> = [[-0.447214, -0.894427], [-0.894427, 0.447214]]
    // %r: tensor<2x2xf64> = [[-4.47214, -3.1305], [0, 0.447214]]
    // %order: tensor<2xi64> = [1, 0]
    ```
  }];
}

def TGraph_HouseholderOp : TGraph_CoreOpBase<"householder",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["M", "N"]>],
      [TGraph_Data<"factors", ["M", "N"]>, TGraph_Data<"scales", ["Shorter"]>,
       TGraph_Indices<"order", ["N"]>]>,
    (ins UnitAttr:$pivoting), "(`pivoting` $pivoting^)?"> {
  let summary = "A QR factorisation in the packed form of LAPACK's geqrf";
  let details = [{
    R is on and above the diagonal, and the reflections that make Q are below it. `pivoting` and
    `order` are as for `tgraph.qr`.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %factors, %scales, %order = tgraph.householder %a pivoting
        : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2xi64>)
    // %factors: tensor<2x2xf64> = [[-4.47214, -3.1305], [0.618034, 0.447214]]
    // %scales: tensor<2xf64> = [1.44721, 0]
    // %order: tensor<2xi64> = [1, 0]
    ```
  }];
}

def TGraph_SvdOp : TGraph_CoreOpBase<"svd",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["M", "N"]>],
      [TGraph_Data<"u", ["M", "Shorter"]>, TGraph_Data<"values", ["Shorter"]>,
       TGraph_Data<"vt", ["Shorter", "N"]>]>,
    (ins UnitAttr:$full), "(`full` $full^)?", /*hasOwnShapeRule=*/1> {
  let summary = "The singular value decomposition";
  let details = [{
    The values descend. If it is `full`, `u` and `vt` are square. They are not computed if neither
    is used. Raises `LinAlgError` if an element is not finite.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %u, %values, %vt = tgraph.svd %a
        : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>)
    // %u: tensor<2x2xf64> = [[-0.404554, -0.914514], [-0.914514, 0.404554]]
    // %values: tensor<2xf64> = [5.46499, 0.365966]
    // %vt: tensor<2x2xf64> = [[-0.576048, -0.817416], [0.817416, -0.576048]]
    ```
  }];
}

def TGraph_EighOp : TGraph_CoreOpBase<"eigh",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["N", "N"]>],
      [TGraph_Data<"values", ["N"]>, TGraph_Data<"vectors", ["N", "N"]>]>,
    (ins UnitAttr:$lower, UnitAttr:$divideAndConquer), "(`lower` $lower^)? (`divide_and_conquer` $divideAndConquer^)?"> {
  let summary = "The eigenvalues and eigenvectors of a symmetric matrix";
  let details = [{
    It reads the upper triangle unless it is `lower`. The values ascend, and the vectors are not
    computed unless they are used. `divide_and_conquer` chooses LAPACK's syevd, as NumPy does,
    rather than syevr, and the vectors' signs may differ between those. Raises `ValueError` if an
    element is not finite.

    ```mlir
    // %a: tensor<2x2xf64> = [[4, 2], [2, 10]]
    %values, %vectors = tgraph.eigh %a lower
        : (tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2x2xf64>)
    // %values: tensor<2xf64> = [3.39445, 10.6056]
    // %vectors: tensor<2x2xf64> = [[-0.957092, 0.289784], [0.289784, 0.957092]]
    ```
  }];
}

def TGraph_GeneralisedEighOp : TGraph_CoreOpBase<"generalised_eigh",
    TGraph_Signature<"",
      [TGraph_Data<"a", ["N", "N"]>, TGraph_Data<"b", ["N", "N"]>],
      [TGraph_Data<"values", ["N"]>, TGraph_Data<"vectors", ["N", "N"]>]>,
    (ins UnitAttr:$lower), "(`lower` $lower^)?"> {
  let summary = "The values w and vectors v for which a @ v = w * b @ v";
  let details = [{
    It is like `tgraph.eigh`, and also raises `LinAlgError` unless `b` is positive definite.

    ```mlir
    // %a: tensor<2x2xf64> = [[4, 2], [2, 10]]
    // %b: tensor<2x2xf64> = [[1, 0], [0, 4]]
    %values, %vectors = tgraph.generalised_eigh %a, %b lower
        : (tensor<2x2xf64>, tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2x2xf64>)
    // %values: tensor<2xf64> = [2, 4.5]
    // %vectors: tensor<2x2xf64> = [[0.447214, -0.894427], [-0.447214, -0.223607]]
    ```
  }];
}

def TGraph_EigOp : TGraph_CoreOpBase<"eig", TGraph_EigRoutine> {
  let summary = "The eigenvalues and eigenvectors of any matrix, in their real and imaginary parts";
  let details = [{
    Raises `LinAlgError` if an element is not finite.

    ```mlir
    // %a: tensor<2x2xf64> = [[0, -1], [1, 0]]
    %wr, %wi, %vr, %vi = tgraph.eig %a
        : (tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>)
    // %wr: tensor<2xf64> = [0, 0]
    // %wi: tensor<2xf64> = [1, -1]
    // %vr: tensor<2x2xf64> = [[0.707107, 0.707107], [0, 0]]
    // %vi: tensor<2x2xf64> = [[0, 0], [-0.707107, 0.707107]]
    ```
  }];
}

def TGraph_SchurOp : TGraph_CoreOpBase<"schur",
    TGraph_Signature<"",
      [TGraph_Data<"matrix", ["N", "N"]>],
      [TGraph_Data<"form", ["N", "N"]>, TGraph_Data<"vectors", ["N", "N"]>]>,
    (ins TGraph_EigenvalueRegion:$first), "$first"> {
  let summary = "The real Schur form";
  let details = [{
    The matrix is `vectors @ form @ vectors.T`. The form is upper triangular, but for a block of
    order 2 for each complex pair of eigenvalues.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %form, %vectors = tgraph.schur %a unsorted
        : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>)
    // %form: tensor<2x2xf64> = [[-0.372281, -1], [0, 5.37228]]
    // %vectors: tensor<2x2xf64> = [[-0.824565, -0.565767], [0.565767, -0.824565]]
    ```
  }];
}

def TGraph_QzOp : TGraph_CoreOpBase<"qz",
    TGraph_Signature<"",
      [TGraph_Data<"a", ["N", "N"]>, TGraph_Data<"b", ["N", "N"]>],
      [TGraph_Data<"aForm", ["N", "N"]>, TGraph_Data<"bForm", ["N", "N"]>,
       TGraph_Data<"real", ["N"]>, TGraph_Data<"imaginary", ["N"]>, TGraph_Data<"beta", ["N"]>,
       TGraph_Data<"q", ["N", "N"]>, TGraph_Data<"z", ["N", "N"]>]>,
    (ins TGraph_EigenvalueRegion:$first), "$first"> {
  let summary = "The real Schur form of a pair of matrices";
  let details = [{
    Each matrix is `q @ form @ z.T`. The eigenvalues are `(real + i * imaginary) / beta`.

    ```mlir
    // %a: tensor<2x2xf64> = [[1, 2], [0, 3]]
    // %b: tensor<2x2xf64> = [[2, 1], [0, 4]]
    %s, %t, %real, %imaginary, %beta, %q, %z = tgraph.qz %a, %b unsorted
        : (tensor<2x2xf64>, tensor<2x2xf64>)
        -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>)
    // %s: tensor<2x2xf64> = [[1, 2], [0, 3]]
    // %t: tensor<2x2xf64> = [[2, 1], [0, 4]]
    // %real: tensor<2xf64> = [1, 3]
    // %imaginary: tensor<2xf64> = [0, 0]
    // %beta: tensor<2xf64> = [2, 4]
    // %q: tensor<2x2xf64> = [[1, 0], [0, 1]]
    // %z: tensor<2x2xf64> = [[1, 0], [0, 1]]
    ```
  }];
}

#endif // TGRAPH_DECOMPOSITIONOPS_TD
