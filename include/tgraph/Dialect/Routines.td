// The kernels that the runtime has. `lib/Runtime/Routines` implements each under the same name.

#ifndef TGRAPH_ROUTINES_TD
#define TGRAPH_ROUTINES_TD

include "tgraph/Dialect/SparseRoutines.td"

// Each of these is also the signature of an op.
def TGraph_CholeskyRoutine : TGraph_Signature<"cholesky",
    [TGraph_Updated<"matrix", ["N", "N"]>],
    [TGraph_Data<"factor", ["N", "N"]>],
    facts = TGraph_RoutineFacts<"Cholesky", ["onDevice"]>>;
def TGraph_ExpmRoutine : TGraph_Signature<"expm",
    [TGraph_Updated<"matrix", ["N", "N"]>],
    [TGraph_Data<"result", ["N", "N"]>]>;
def TGraph_TriangularSylvesterRoutine : TGraph_Signature<"triangular_sylvester",
    [TGraph_Data<"lhs", ["M", "M"]>, TGraph_Data<"rhs", ["N", "N"]>,
     TGraph_Updated<"target", ["M", "N"]>],
    [TGraph_Data<"result", ["M", "N"]>]>;
def TGraph_LuFactorRoutine : TGraph_Signature<"lu_factor",
    [TGraph_Updated<"matrix", ["M", "N"]>],
    [TGraph_Data<"factors", ["M", "N"]>, TGraph_Indices<"pivots", ["Shorter"]>],
    facts = TGraph_RoutineFacts<"LuFactor", ["onDevice"]>>;
def TGraph_ApplyPivotsRoutine : TGraph_Signature<"apply_pivots",
    [TGraph_Indices<"pivots", ["K"]>, TGraph_Extent<"length", "N">],
    [TGraph_Indices<"order", ["N"]>], "Integers">;
def TGraph_EigRoutine : TGraph_Signature<"eig",
    [TGraph_Data<"matrix", ["N", "N"]>],
    [TGraph_Data<"realValues", ["N"]>, TGraph_Data<"imaginaryValues", ["N"]>,
     TGraph_Data<"realVectors", ["N", "N"]>, TGraph_Data<"imaginaryVectors", ["N", "N"]>]>;
def TGraph_SortRoutine : TGraph_Signature<"sort",
    [TGraph_Updated<"input", ["N"]>],
    [TGraph_Data<"result", ["N"]>], "Any">;
def TGraph_ArgsortRowsRoutine : TGraph_Signature<"argsort_rows",
    [TGraph_Data<"input", ["N", "K"]>],
    [TGraph_Indices<"order", ["N"]>], "Any">;
def TGraph_ArgmaxRoutine : TGraph_Signature<"argmax",
    [TGraph_Data<"input", ["N"]>],
    [TGraph_Indices<"position">], "Any",
    facts = TGraph_RoutineFacts<"Argmax">>;
def TGraph_RepeatPositionsRoutine : TGraph_Signature<"repeat_positions",
    [TGraph_Data<"counts", ["N"]>, TGraph_Extent<"total", "K">],
    [TGraph_Indices<"positions", ["K"]>], "Integers">;
def TGraph_FftRoutine : TGraph_Signature<"fft",
    [TGraph_Data<"real", ["M"]>, TGraph_Data<"imaginary", ["M"]>, TGraph_Extent<"length", "N">],
    [TGraph_Data<"realResult", ["N"]>, TGraph_Data<"imaginaryResult", ["N"]>]>;
def TGraph_IrfftRoutine : TGraph_Signature<"irfft",
    [TGraph_Data<"real", ["M"]>, TGraph_Data<"imaginary", ["M"]>, TGraph_Extent<"length", "N">],
    [TGraph_Data<"result", ["N"]>]>;

class TGraph_Gemm<string routine, list<string> flags> : TGraph_Signature<routine,
    [TGraph_Data<"alpha">, TGraph_Data<"beta">, TGraph_Updated<"c", ["M", "N"]>,
     TGraph_Data<"a", ["M", "K"]>, TGraph_Data<"b", ["K", "N"]>],
    [TGraph_Data<"result", ["M", "N"]>],
    facts = TGraph_RoutineFacts<"Gemm", ["onDevice"] # flags>>;

class TGraph_TriangularSolve<string routine, list<string> flags> : TGraph_Signature<routine,
    [TGraph_Data<"matrix", ["N", "N"]>, TGraph_Updated<"rhs", ["N", "K"]>],
    [TGraph_Data<"result", ["N", "K"]>],
    facts = TGraph_RoutineFacts<"TriangularSolve", ["onDevice"] # flags>>;

class TGraph_LuSolve<string routine, list<string> flags> : TGraph_Signature<routine,
    [TGraph_Data<"factors", ["N", "N"]>, TGraph_Indices<"pivots", ["N"]>,
     TGraph_Updated<"rhs", ["N", "K"]>],
    [TGraph_Data<"result", ["N", "K"]>],
    facts = TGraph_RoutineFacts<"LuSolve", ["onDevice"] # flags>>;

defvar TGraph_Routines = [
  TGraph_CholeskyRoutine, TGraph_ExpmRoutine, TGraph_TriangularSylvesterRoutine,
  TGraph_LuFactorRoutine, TGraph_ApplyPivotsRoutine, TGraph_EigRoutine, TGraph_SortRoutine,
  TGraph_ArgsortRowsRoutine, TGraph_ArgmaxRoutine, TGraph_RepeatPositionsRoutine, TGraph_FftRoutine,
  TGraph_IrfftRoutine,
  TGraph_Signature<"convolve",
    [TGraph_Data<"alpha">, TGraph_Data<"beta">, TGraph_Updated<"c", ["M", "N"]>,
     TGraph_Data<"a", ["A", "B"]>, TGraph_Data<"b", ["C", "D"]>],
    [TGraph_Data<"result", ["M", "N"]>], "Wide",
    facts = TGraph_RoutineFacts<"Convolve", ["onDevice"]>>,
  TGraph_Signature<"lu_inverse",
    [TGraph_Data<"factors", ["M", "N"]>, TGraph_Indices<"pivots", ["K"]>],
    [TGraph_Data<"result", ["M", "N"]>],
    facts = TGraph_RoutineFacts<"LuInverse">>,
  TGraph_Signature<"lu_slogdet",
    [TGraph_Data<"factors", ["N", "N"]>, TGraph_Indices<"pivots", ["N"]>],
    [TGraph_Data<"sign">, TGraph_Data<"log">],
    facts = TGraph_RoutineFacts<"LuLogDeterminant">>,
  TGraph_Signature<"tridiagonal_factor",
    [TGraph_Data<"below", ["A"]>, TGraph_Data<"diagonal", ["N"]>, TGraph_Data<"above", ["A"]>,
     TGraph_Extent<"fillLength", "B">],
    [TGraph_Data<"below", ["A"]>, TGraph_Data<"diagonal", ["N"]>, TGraph_Data<"above", ["A"]>,
     TGraph_Data<"fill", ["B"]>, TGraph_Indices<"pivots", ["N"]>]>,
  TGraph_Signature<"tridiagonal_solve",
    [TGraph_Data<"below", ["A"]>, TGraph_Data<"diagonal", ["N"]>, TGraph_Data<"above", ["A"]>,
     TGraph_Data<"fill", ["B"]>, TGraph_Indices<"pivots", ["N"]>, TGraph_Updated<"rhs", ["N", "K"]>,
     TGraph_Flag<"transposed">],
    [TGraph_Data<"result", ["N", "K"]>]>,
  TGraph_Signature<"qr_factor",
    [TGraph_Updated<"matrix", ["M", "N"]>, TGraph_Flag<"pivoting">],
    [TGraph_Data<"factors", ["M", "N"]>, TGraph_Data<"scales", ["Shorter"]>,
     TGraph_Indices<"order", ["N"]>]>,
  TGraph_Signature<"qr_basis",
    [TGraph_Data<"factors", ["M", "N"]>, TGraph_Data<"scales", ["A"]>,
     TGraph_Extent<"columns", "K">],
    [TGraph_Data<"q", ["M", "K"]>]>,
  TGraph_Signature<"svd",
    [TGraph_Data<"matrix", ["M", "N"]>, TGraph_Extent<"left", "A">, TGraph_Extent<"right", "B">],
    [TGraph_Data<"u", ["M", "A"]>, TGraph_Data<"values", ["Shorter"]>,
     TGraph_Data<"vt", ["B", "N"]>]>,
  TGraph_Signature<"singular_values",
    [TGraph_Data<"matrix", ["M", "N"]>],
    [TGraph_Data<"values", ["Shorter"]>]>,
  TGraph_Signature<"eigh",
    [TGraph_Data<"matrix", ["N", "N"]>, TGraph_Flag<"lower">, TGraph_Flag<"divides">,
     TGraph_Extent<"count", "K">],
    [TGraph_Data<"values", ["N"]>, TGraph_Data<"vectors", ["N", "K"]>]>,
  TGraph_Signature<"generalised_eigh",
    [TGraph_Data<"a", ["N", "N"]>, TGraph_Data<"b", ["N", "N"]>, TGraph_Flag<"lower">,
     TGraph_Extent<"count", "K">],
    [TGraph_Data<"values", ["N"]>, TGraph_Data<"vectors", ["N", "K"]>]>,
  TGraph_Signature<"schur",
    [TGraph_Updated<"matrix", ["N", "N"]>, TGraph_Indices<"first">],
    [TGraph_Data<"form", ["N", "N"]>, TGraph_Data<"vectors", ["N", "N"]>]>,
  TGraph_Signature<"qz",
    [TGraph_Data<"a", ["N", "N"]>, TGraph_Data<"b", ["N", "N"]>, TGraph_Indices<"first">],
    [TGraph_Data<"aForm", ["N", "N"]>, TGraph_Data<"bForm", ["N", "N"]>, TGraph_Data<"real", ["N"]>,
     TGraph_Data<"imaginary", ["N"]>, TGraph_Data<"beta", ["N"]>, TGraph_Data<"q", ["N", "N"]>,
     TGraph_Data<"z", ["N", "N"]>]>,
  TGraph_Signature<"search_sorted",
    [TGraph_Data<"sorted", ["N"]>, TGraph_Data<"keys", ["K"]>, TGraph_Flag<"right">],
    [TGraph_Indices<"positions", ["K"]>], "Any">,
  TGraph_Signature<"rfft",
    [TGraph_Data<"input", ["M"]>, TGraph_Indices<"length">, TGraph_Extent<"count", "K">],
    [TGraph_Data<"real", ["K"]>, TGraph_Data<"imaginary", ["K"]>]>,
  TGraph_Signature<"argmin", [TGraph_Data<"input", ["N"]>], [TGraph_Indices<"position">], "Any">,
  TGraph_Signature<"group_rows",
    [TGraph_Indices<"labels", ["N"]>, TGraph_Data<"keys", ["N", "K"]>],
    [TGraph_Indices<"labels", ["N"]>, TGraph_Indices<"members", ["N"]>,
     TGraph_Indices<"sizes", ["N"]>, TGraph_Indices<"count">], "Any",
    facts = TGraph_RoutineFacts<"Grouping">>,
  TGraph_Signature<"factor_groups",
    [TGraph_Indices<"labels", ["N"]>, TGraph_Data<"columns", ["K", "N"]>, TGraph_Extent<"room", "M">],
    [TGraph_Data<"high", ["K", "M"]>, TGraph_Data<"low", ["K", "M"]>, TGraph_Indices<"members", ["M"]>,
     TGraph_Data<"weights", ["M"]>, TGraph_Indices<"count">], "Doubles",
    facts = TGraph_RoutineFacts<"Grouping">>,
  TGraph_Signature<"factor_scaled_groups",
    [TGraph_Indices<"labels", ["N"]>, TGraph_Data<"columns", ["K", "N"]>, TGraph_Data<"scales", ["N"]>,
     TGraph_Extent<"room", "M">],
    [TGraph_Data<"high", ["K", "M"]>, TGraph_Data<"low", ["K", "M"]>, TGraph_Indices<"members", ["M"]>,
     TGraph_Data<"weights", ["M"]>, TGraph_Indices<"count">], "Doubles",
    facts = TGraph_RoutineFacts<"Grouping">>,
  TGraph_Signature<"combine_exactly",
    [TGraph_Data<"high", ["K", "M"]>, TGraph_Data<"low", ["K", "M"]>, TGraph_Data<"factors", ["K", "M"]>],
    [TGraph_Data<"sums", ["M"]>], "Doubles">,
  TGraph_Signature<"fold_chains",
    [TGraph_Data<"operands", ["N"]>, TGraph_Indices<"steps", ["K"]>, TGraph_Indices<"ends", ["M"]>],
    [TGraph_Data<"results", ["M"]>]>,
  TGraph_Gemm<"gemm", []>,
  TGraph_Gemm<"absorbing_gemm", ["isAbsorbing"]>,
  TGraph_TriangularSolve<"solve_lower", ["isLower"]>,
  TGraph_TriangularSolve<"solve_upper", []>,
  TGraph_TriangularSolve<"solve_unit_lower", ["isLower", "hasUnitDiagonal"]>,
  TGraph_TriangularSolve<"solve_unit_upper", ["hasUnitDiagonal"]>,
  TGraph_LuSolve<"lu_solve", []>,
  TGraph_LuSolve<"lu_solve_transposed", ["isTransposed"]>
] # TGraph_SparseRoutines
  # !foreach(name, ["abs", "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh",
                  "cosh", "tanh", "asinh", "acosh", "atanh"],
  TGraph_Signature<"complex_" # name,
    [TGraph_Data<"real">, TGraph_Data<"imaginary">],
    [TGraph_Data<"real">, TGraph_Data<"imaginary">]>)
  # !foreach(name, ["div", "pow"],
  TGraph_Signature<"complex_" # name,
    [TGraph_Data<"lhsReal">, TGraph_Data<"lhsImaginary">, TGraph_Data<"rhsReal">,
     TGraph_Data<"rhsImaginary">],
    [TGraph_Data<"real">, TGraph_Data<"imaginary">]>);

def TGraph_RoutineOp : TGraph_ShapedOpBase<"routine", TGraph_CoreTraits> {
  let summary = "A call of one of the runtime's kernels";
  let description = [{
    The phases `routines` and `blas` choose these for ops such as `tgraph.solve` and `tgraph.dot`.
    Write those ops rather than this one, because the other phases know what they mean.

    A routine's signature names the last axes of each operand and result. Any axes before those are
    a batch. All results have it, and an operand either has it or is shared, except for the operand
    that the routine overwrites, which must have it.

    ```mlir
    // %l: tensor<2x2xf64> = [[2, 0], [1, 3]]
    // %b: tensor<2x1xf64> = [[2], [4]]
    %x = tgraph.routine "solve_lower"(%l, %b) : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
    // %x: tensor<2x1xf64> = [[1], [1]]
    ```

    | Routine | Shapes | Elements |
    |---|---|---|
    }] # !interleave(!foreach(routine, TGraph_Routines,
        "| `" # routine.name # "` | " # routine.shapes # " | " # routine.elements # " |"), "\n    ");
  let arguments = (ins Variadic<TGraph_Array>:$inputs, StrAttr:$callee);
  let results = (outs Variadic<TGraph_Array>:$results);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $results)";
  let extraClassDeclaration = [{
    /// The signatures of all routines.
    static ::llvm::ArrayRef<CoreSignature> getSignatures();
    /// Null for an unknown name.
    static const CoreSignature *findSignature(::llvm::StringRef name);

    const RoutineFacts &getFacts() { return getSignature().facts; }
    bool is(RoutineKind kind) { return getFacts().kind == kind; }
    unsigned getBatchRank() { return getRank(getResult(0)) - getSignature().results[0].getCoreRank(); }
    /// Which of the routine's kernels suits the operands, if any can.
    std::optional<runtime::KernelElement> getKernelElement();
  }];
  let extraClassDefinition = TGraph_CoreMethods # [{
    void $cppClass::inferShapes(ShapeContext &shapes) { inferCoreShapes(*this, shapes); }
    ::llvm::ArrayRef<CoreSignature> $cppClass::getSignatures() {
      static const std::vector<CoreSignature> signatures = {
        }] # !interleave(!foreach(routine, TGraph_Routines, routine.cpp), ",\n") # [{};
      return signatures;
    }
  }];
}

#endif // TGRAPH_ROUTINES_TD
