// Functions of complex numbers, each of which is given as its real and its imaginary part.

#ifndef TGRAPH_COMPLEXOPS_TD
#define TGRAPH_COMPLEXOPS_TD

include "tgraph/Dialect/Routines.td"

def TGraph_UnaryComplexFunction : I32EnumAttr<"UnaryComplexFunction", "a function of one complex number", [
    I32EnumAttrCase<"Abs", 0, "abs">, I32EnumAttrCase<"Sqrt", 1, "sqrt">,
    I32EnumAttrCase<"Exp", 2, "exp">, I32EnumAttrCase<"Log", 3, "log">,
    I32EnumAttrCase<"Sin", 4, "sin">, I32EnumAttrCase<"Cos", 5, "cos">,
    I32EnumAttrCase<"Tan", 6, "tan">, I32EnumAttrCase<"Asin", 7, "asin">,
    I32EnumAttrCase<"Acos", 8, "acos">, I32EnumAttrCase<"Atan", 9, "atan">,
    I32EnumAttrCase<"Sinh", 10, "sinh">, I32EnumAttrCase<"Cosh", 11, "cosh">,
    I32EnumAttrCase<"Tanh", 12, "tanh">, I32EnumAttrCase<"Asinh", 13, "asinh">,
    I32EnumAttrCase<"Acosh", 14, "acosh">, I32EnumAttrCase<"Atanh", 15, "atanh">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_BinaryComplexFunction : I32EnumAttr<"BinaryComplexFunction", "a function of two complex numbers", [
    I32EnumAttrCase<"Div", 0, "div">, I32EnumAttrCase<"Pow", 1, "pow">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_ComplexUnaryOp : TGraph_CoreOpBase<"complex_unary",
    TGraph_Signature<"",
      [TGraph_Data<"real">, TGraph_Data<"imaginary">],
      [TGraph_Data<"realResult">, TGraph_Data<"imaginaryResult">]>,
    (ins TGraph_UnaryComplexFunction:$function), "$function"> {
  let summary = "A function of a complex number";
  let details = [{
    Branch cuts are those of C++'s `std::complex`.

    ```mlir
    // %x: f64 = 3
    // %y: f64 = 4
    %real, %imaginary = tgraph.complex_unary %x, %y sqrt : (f64, f64) -> (f64, f64)
    // %real: f64 = 2
    // %imaginary: f64 = 1
    ```
  }];
}

def TGraph_ComplexBinaryOp : TGraph_CoreOpBase<"complex_binary",
    TGraph_Signature<"",
      [TGraph_Data<"lhsReal">, TGraph_Data<"lhsImaginary">, TGraph_Data<"rhsReal">,
       TGraph_Data<"rhsImaginary">],
      [TGraph_Data<"realResult">, TGraph_Data<"imaginaryResult">]>,
    (ins TGraph_BinaryComplexFunction:$function), "$function"> {
  let summary = "A quotient or a power of complex numbers";
  let details = [{
    ```mlir
    // %a: f64 = 3
    // %b: f64 = 4
    // %c: f64 = 2
    // %d: f64 = 1
    %real, %imaginary = tgraph.complex_binary %a, %b, %c, %d div
        : (f64, f64, f64, f64) -> (f64, f64)
    // %real: f64 = 2
    // %imaginary: f64 = 1
    ```
  }];
}

def TGraph_FftOp : TGraph_CoreOpBase<"fft", TGraph_FftRoutine> {
  let summary = "The discrete Fourier transform";
  let details = [{
    The input is cut, or padded with zeros, to `length`. Raises `ValueError` unless that is
    positive.

    ```mlir
    // %x: tensor<2xf64> = [1, 2]
    // %y: tensor<2xf64> = [1, 0]
    // %n: i64 = 2
    %real, %imaginary = tgraph.fft %x, %y, %n
        : (tensor<2xf64>, tensor<2xf64>, i64) -> (tensor<?xf64>, tensor<?xf64>)
    // %real: tensor<?xf64> = [3, -1]
    // %imaginary: tensor<?xf64> = [1, 1]
    ```
  }];
}

def TGraph_RealFftOp : TGraph_CoreOpBase<"rfft",
    TGraph_Signature<"",
      [TGraph_Data<"input", ["M"]>, TGraph_Extent<"length", "N">],
      [TGraph_Data<"real", ["K"]>, TGraph_Data<"imaginary", ["K"]>]>,
    (ins), "", /*hasOwnShapeRule=*/1> {
  let summary = "The first half of the Fourier transform of real numbers";
  let details = [{
    k is n // 2 + 1. `length` is as for `tgraph.fft`.

    ```mlir
    // %x: tensor<3xf64> = [1, 2, 3]
    // %n: i64 = 4
    %real, %imaginary = tgraph.rfft %x, %n
        : (tensor<3xf64>, i64) -> (tensor<?xf64>, tensor<?xf64>)
    // %real: tensor<?xf64> = [6, -2, 2]
    // %imaginary: tensor<?xf64> = [0, -2, 0]
    ```
  }];
}

def TGraph_InverseRealFftOp : TGraph_CoreOpBase<"irfft", TGraph_IrfftRoutine> {
  let summary = "The inverse of `tgraph.rfft`, times the length";
  let details = [{
    Raises `ValueError` unless `length` is positive.

    ```mlir
    // %real: tensor<3xf64> = [6, -2, 2]
    // %imaginary: tensor<3xf64> = [0, -2, 0]
    // %n: i64 = 4
    %x = tgraph.irfft %real, %imaginary, %n
        : (tensor<3xf64>, tensor<3xf64>, i64) -> tensor<?xf64>
    // %x: tensor<?xf64> = [4, 8, 12, 0]
    ```
  }];
}

#endif // TGRAPH_COMPLEXOPS_TD
