// Ops that ask for derivatives and batches, and ops that say how to differentiate a value. The
// phase `differentiate` replaces them all.

#ifndef TGRAPH_DERIVATIVEOPS_TD
#define TGRAPH_DERIVATIVEOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_Request : NativeOpTrait<"Request"> { let cppNamespace = "::tgraph"; }

def TGraph_JacobianMode : I32EnumAttr<"JacobianMode", "how a Jacobian is swept", [
    I32EnumAttrCase<"Forward", 0, "forward">, I32EnumAttrCase<"Reverse", 1, "reverse">]> {
  let cppNamespace = "::tgraph";
}

// The body is a function with an argument for each of `inputs`. It may use values from outside.
class TGraph_RequestOp<string mnemonic, list<Trait> traits = []>
    : TGraph_Op<mnemonic, traits # [TGraph_Request, RecursiveMemoryEffects, SingleBlock]> {
  let regions = (region SizedRegion<1>:$region);
  let hasVerifier = 1;
}

def TGraph_JvpOp : TGraph_RequestOp<"jvp", [SameVariadicOperandSize]> {
  let summary = "A function's results, and its derivative in one direction";
  let description = [{
    The body is a function of floats, at the point `inputs`. A value from outside it counts as a
    constant, even if it is an input too. Each tangent has its input's shape, or the op raises
    `ValueError`. The results are what the body yields, and then the tangent of each of those.

    ```mlir
    // %x: f64 = 3
    // %dx: f64 = 0.5
    %y, %dy = tgraph.jvp %x along %dx : (f64, f64) -> (f64, f64) {
    ^bb0(%a: f64):
      %square = tgraph.mul %a, %a : f64
      tgraph.yield %square : f64
    }
    // %y: f64 = 9
    // %dy: f64 = 3
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs, Variadic<TGraph_Array>:$tangents);
  let results = (outs Variadic<TGraph_Array>:$results);
  let assemblyFormat = [{
    $inputs `along` $tangents attr-dict `:` functional-type(operands, $results) $region
  }];
}

def TGraph_VjpOp : TGraph_RequestOp<"vjp", [AttrSizedOperandSegments]> {
  let summary = "A function's results, and the gradient of their weighted sum";
  let description = [{
    The body is as for `tgraph.jvp`. The weights are the `cotangents`, which have the shapes of what
    the body yields, or the op raises `ValueError`. The results are what the body yields, and then
    the gradient in each input. A weight of zero contributes nothing, even where a partial
    derivative is infinite or NaN.

    ```mlir
    // %x: tensor<2xf64> = [0, 4]
    // %weights: tensor<2xf64> = [0, 1]
    %y, %gradient = tgraph.vjp %x weighted %weights
        : (tensor<2xf64>, tensor<2xf64>) -> (tensor<2xf64>, tensor<2xf64>) {
    ^bb0(%a: tensor<2xf64>):
      %root = tgraph.sqrt %a : tensor<2xf64>
      tgraph.yield %root : tensor<2xf64>
    }
    // %y: tensor<2xf64> = [0, 2]
    // %gradient: tensor<2xf64> = [0, 0.25]
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs, Variadic<TGraph_Array>:$cotangents);
  let results = (outs Variadic<TGraph_Array>:$results);
  let assemblyFormat = [{
    $inputs `weighted` $cotangents attr-dict `:` functional-type(operands, $results) $region
  }];
}

def TGraph_JacobianOp : TGraph_RequestOp<"jacobian"> {
  let summary = "The matrix of all partial derivatives of a function";
  let description = [{
    The body is as for `tgraph.jvp`. The matrix has a row for each element that the body yields, and
    a column for each element of the inputs, in C order. It is found `forward`, by columns, or in
    `reverse`, by rows. Left to choose, the op takes whichever are fewer, or the rows if the body
    has a `tgraph.custom_derivative`.

    ```mlir
    // %x: tensor<2xf64> = [1, 3]
    %jacobian = tgraph.jacobian %x : (tensor<2xf64>) -> tensor<2x2xf64> {
    ^bb0(%a: tensor<2xf64>):
      %square = tgraph.mul %a, %a : tensor<2xf64>
      tgraph.yield %square : tensor<2xf64>
    }
    // %jacobian: tensor<2x2xf64> = [[2, 0], [0, 6]]
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs, OptionalAttr<TGraph_JacobianMode>:$mode);
  let results = (outs 2DTensorOf<[F32, F64]>:$result);
  let assemblyFormat = "($mode^)? $inputs attr-dict `:` functional-type($inputs, $result) $region";
}

def TGraph_MatrixEntriesOp : TGraph_RequestOp<"matrix_entries"> {
  let summary = "The sparse matrix of a linear function";
  let description = [{
    The body is a linear function of arrays with the shapes of `inputs`, and rows and columns are as
    for `tgraph.jacobian`. Around a `tgraph.jvp`, this gives a sparse Jacobian. Each position that the
    body's ops can reach has one entry, row by row. So the positions depend on shapes and indices,
    and not on values. An index that depends on `inputs` may reach anywhere.

    ```mlir
    // %x: tensor<3xf64> = [1, 0, 3]
    %values, %rows, %columns, %height = tgraph.matrix_entries %x
        : (tensor<3xf64>) -> (tensor<?xf64>, tensor<?xi64>, tensor<?xi64>, i64) {
    ^bb0(%change: tensor<3xf64>):
      %scaled = tgraph.mul %x, %change : tensor<3xf64>
      tgraph.yield %scaled : tensor<3xf64>
    }
    // %values: tensor<?xf64> = [1, 0, 3]
    // %rows: tensor<?xi64> = [0, 1, 2]
    // %columns: tensor<?xi64> = [0, 1, 2]
    // %height: i64 = 3
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs);
  let results = (outs 1DTensorOf<[F32, F64]>:$values, 1DTensorOf<[I64]>:$rows,
                      1DTensorOf<[I64]>:$columns, I64:$height);
  let assemblyFormat = "$inputs attr-dict `:` functional-type($inputs, results) $region";
}

def TGraph_BatchOp : TGraph_RequestOp<"batch"> {
  let summary = "A function applied to each row of its inputs";
  let description = [{
    The inputs have one length, or the op raises `ValueError`. The body sees a row of each, and what
    it yields is stacked. Its ops each get one more axis where they can, and otherwise run in a
    loop. The new axis comes first, or last with `members_last`, which is quicker for a few members
    with short rows. The results are the same.

    ```mlir
    // %x: tensor<2x2xf64> = [[1, 2], [3, 4]]
    %sums = tgraph.batch %x : (tensor<2x2xf64>) -> tensor<2xf64> {
    ^bb0(%row: tensor<2xf64>):
      %sum = tgraph.reduce %row <add over [0]> : tensor<2xf64> -> f64
      tgraph.yield %sum : f64
    }
    // %sums: tensor<2xf64> = [3, 7]
    ```
  }];
  let arguments = (ins Variadic<TGraph_Tensor>:$inputs, UnitAttr:$membersLast);
  let results = (outs Variadic<TGraph_Tensor>:$results);
  let assemblyFormat = [{
    (`members_last` $membersLast^)? $inputs attr-dict `:` functional-type($inputs, $results) $region
  }];
}

def TGraph_StopGradientOp : TGraph_ShapedOpBase<"stop_gradient", [TGraph_Batchable]> {
  let summary = "Gives its input back, as a constant for every derivative";
  let description = [{
    ```mlir
    // %x: f64 = 3
    // %one: f64 = 1
    %y, %slope = tgraph.jvp %x along %one : (f64, f64) -> (f64, f64) {
    ^bb0(%a: f64):
      %fixed = tgraph.stop_gradient %a : f64 -> f64
      %square = tgraph.mul %a, %fixed : f64
      tgraph.yield %square : f64
    }
    // %slope: f64 = 3
    ```
  }];
  let arguments = (ins TGraph_Array:$input);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def TGraph_NoDerivativeOp : TGraph_ShapedOpBase<"no_derivative", [TGraph_Batchable]> {
  let summary = "Gives its input back, and refuses to be differentiated";
  let description = [{
    If a derivative has to pass through it, compilation fails with the `reason`.

    ```mlir
    // %x: f64 = 3
    %y = tgraph.no_derivative %x "the table is too coarse" : f64 -> f64
    // %y: f64 = 3
    ```
  }];
  let arguments = (ins TGraph_Array:$input, StrAttr:$reason);
  let results = (outs TGraph_Array:$result);
  let assemblyFormat = "$input $reason attr-dict `:` type($input) `->` type($result)";
}

def TGraph_CustomDerivativeOp : TGraph_ShapedOpBase<"custom_derivative",
    [AttrSizedOperandSegments], RecursiveMemoryEffects> {
  let summary = "Gives values back, with derivatives of its own";
  let description = [{
    For derivatives, the results depend on `inputs` alone, however `values` were computed. The
    `pullback` takes the results and then their cotangents, and yields a cotangent for each input.
    The `pushforward` takes the results and then the inputs' tangents, and yields a tangent for each
    result. Without one, the pullback is transposed, and so must be linear in the cotangents.

    ```mlir
    // %x: f64 = 2.5
    // %one: f64 = 1
    %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
    ^bb0(%a: f64):
      %whole = tgraph.floor %a : f64
      %through = tgraph.custom_derivative %whole of %a : (f64, f64) -> f64 pullback {
      ^bb0(%result: f64, %cotangent: f64):
        tgraph.yield %cotangent : f64
      }
      tgraph.yield %through : f64
    }
    // %y: f64 = 2
    // %slope: f64 = 1
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$values, Variadic<TGraph_Array>:$inputs);
  let results = (outs Variadic<TGraph_Array>:$results);
  let regions = (region SizedRegion<1>:$pullback, MaxSizedRegion<1>:$pushforward);
  let assemblyFormat = [{
    $values `of` $inputs attr-dict `:` functional-type(operands, $results)
    `pullback` $pullback (`pushforward` $pushforward^)?
  }];
}

#endif // TGRAPH_DERIVATIVEOPS_TD
