#ifndef TGRAPH_ELEMENTOPS_TD
#define TGRAPH_ELEMENTOPS_TD

include "tgraph/Dialect/TGraphBase.td"

// The domain is the `ElementDomain` of operand types. ElementTable.cpp gives each op its meaning.
class TGraph_ElementOpBase<string mnemonic, string text, string domain, list<Trait> traits = []>
    : TGraph_ShapedOpBase<mnemonic, traits # [TGraph_ElementOp]> {
  let summary = text;
  let results = (outs TGraph_Array:$result);
  let skipDefaultBuilders = 1;
  let hasCustomAssemblyFormat = 1;
  let hasFolder = 1;
  let extraClassDefinition = [{
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser, ::mlir::OperationState &state) {
      return parseElementOp(parser, state);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) { printElementOp(printer, *this); }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return foldElementOp(*this, adaptor.getOperands());
    }
    void $cppClass::inferShapes(ShapeContext &shapes) { inferElementShapes(*this, shapes); }
    ::llvm::LogicalResult $cppClass::verify() {
      return verifyElementOp(*this, ElementDomain::}] # domain # [{);
    }
  }];
  let builders = [OpBuilder<(ins "::mlir::Type":$result, "::mlir::ValueRange":$operands), [{
    $_state.addTypes(result);
    $_state.addOperands(operands);
  }]>];
}

def TGraph_Predicate : NativeOpTrait<"Predicate"> { let cppNamespace = "::tgraph"; }

class TGraph_UnaryOp<string mnemonic, string text, string domain, list<Trait> traits = []>
    : TGraph_ElementOpBase<mnemonic, text, domain, traits> {
  let arguments = (ins TGraph_Array:$input);
}

class TGraph_BinaryOp<string mnemonic, string text, string domain, list<Trait> traits = []>
    : TGraph_ElementOpBase<mnemonic, text, domain, traits> {
  let arguments = (ins TGraph_Array:$lhs, TGraph_Array:$rhs);
}

// Not Commutative, which would let any pass reorder three floats and so change their rounding.
class TGraph_VariadicOp<string mnemonic, string text, string domain = "Any">
    : TGraph_ElementOpBase<mnemonic, text, domain> {
  let arguments = (ins Variadic<TGraph_Array>:$inputs);
}

class TGraph_FloatOp<string mnemonic, string text> : TGraph_UnaryOp<mnemonic, text, "Float">;

class TGraph_FloatPairOp<string mnemonic, string text> : TGraph_BinaryOp<mnemonic, text, "Float">;

class TGraph_BetaOp<string mnemonic, string text> : TGraph_ElementOpBase<mnemonic, text, "Float"> {
  let arguments = (ins TGraph_Array:$a, TGraph_Array:$b, TGraph_Array:$x);
}

class TGraph_CompareOp<string mnemonic, string text, list<Trait> traits = []>
    : TGraph_BinaryOp<mnemonic, text, "Any", traits # [TGraph_Predicate]>;

def TGraph_AddOp : TGraph_VariadicOp<"add", "Sum, from left to right; logical or on bools">;
def TGraph_MulOp : TGraph_VariadicOp<"mul", "Product, from left to right; logical and on bools">;
def TGraph_SubOp : TGraph_BinaryOp<"sub", "Difference", "Number">;
def TGraph_DivOp : TGraph_FloatPairOp<"div", "Quotient of floats">;
def TGraph_FloorDivOp : TGraph_BinaryOp<"floor_div", "Quotient rounded down; 0 for an integer divisor of 0", "Number">;
def TGraph_ModOp : TGraph_BinaryOp<"mod", "Remainder with the divisor's sign; 0 for an integer divisor of 0", "Number">;
def TGraph_PowOp : TGraph_BinaryOp<"pow", "Power; an integer exponent is read as unsigned", "Number">;
def TGraph_MaximumOp : TGraph_BinaryOp<"maximum", "The larger operand, or NaN if either is", "Any", [Commutative]>;
def TGraph_MinimumOp : TGraph_BinaryOp<"minimum", "The smaller operand, or NaN if either is", "Any", [Commutative]>;
def TGraph_NegOp : TGraph_UnaryOp<"neg", "Negation", "Number">;
def TGraph_AbsOp : TGraph_UnaryOp<"abs", "Absolute value", "Number">;
def TGraph_SignOp : TGraph_UnaryOp<"sign", "-1, 0, 1 or NaN", "Number">;

def TGraph_LtOp : TGraph_CompareOp<"lt", "Less than">;
def TGraph_LeOp : TGraph_CompareOp<"le", "Less than or equal">;
def TGraph_EqOp : TGraph_CompareOp<"eq", "Equal", [Commutative]>;
def TGraph_NeOp : TGraph_CompareOp<"ne", "Not equal; true if either operand is NaN", [Commutative]>;
def TGraph_IsNanOp : TGraph_UnaryOp<"isnan", "Whether the input is NaN", "Any", [TGraph_Predicate]>;
def TGraph_IsInfOp : TGraph_UnaryOp<"isinf", "Whether the input is infinite", "Any", [TGraph_Predicate]>;

def TGraph_AndOp : TGraph_BinaryOp<"and", "Bitwise and", "Bits", [Commutative]>;
def TGraph_OrOp : TGraph_BinaryOp<"or", "Bitwise or", "Bits", [Commutative]>;
def TGraph_XorOp : TGraph_BinaryOp<"xor", "Bitwise exclusive or", "Bits", [Commutative]>;
def TGraph_NotOp : TGraph_UnaryOp<"not", "Bitwise complement", "Bits">;

def TGraph_SelectOp : TGraph_ElementOpBase<"select", "Choice between two computed values", "Any"> {
  let arguments = (ins TGraph_Array:$condition, TGraph_Array:$onTrue, TGraph_Array:$onFalse);
}

def TGraph_ClipOp : TGraph_ElementOpBase<"clip", "`low` if the input is below it, `high` if above that, or else the input", "Any"> {
  let arguments = (ins TGraph_Array:$input, TGraph_Array:$low, TGraph_Array:$high);
}

def TGraph_CastOp : TGraph_UnaryOp<"cast", "Conversion to another element type", "Any"> {
  let description = [{
    Floats round towards zero on the way to an integer, and anything but zero is true. As in NumPy,
    a float outside the integer type's range gives an unspecified value.
  }];
}

def TGraph_FloorOp : TGraph_FloatOp<"floor", "Rounding down">;
def TGraph_CeilOp : TGraph_FloatOp<"ceil", "Rounding up">;
def TGraph_TruncOp : TGraph_FloatOp<"trunc", "Rounding towards zero">;
def TGraph_RoundEvenOp : TGraph_FloatOp<"round_even", "Rounding with ties to even">;
def TGraph_RoundAwayOp : TGraph_FloatOp<"round_away", "Rounding with ties away from zero">;
def TGraph_RoundHalfOp : TGraph_FloatOp<"round_half", "The nearest number that float16 can hold">;

def TGraph_SqrtOp : TGraph_FloatOp<"sqrt", "Square root">;
def TGraph_ExpOp : TGraph_FloatOp<"exp", "Exponential">;
def TGraph_Exp2Op : TGraph_FloatOp<"exp2", "Power of two">;
def TGraph_Expm1Op : TGraph_FloatOp<"expm1", "exp(x) - 1, accurate for x near zero">;
def TGraph_LogOp : TGraph_FloatOp<"log", "Natural logarithm">;
def TGraph_Log2Op : TGraph_FloatOp<"log2", "Logarithm to base 2">;
def TGraph_Log10Op : TGraph_FloatOp<"log10", "Logarithm to base 10">;
def TGraph_Log1pOp : TGraph_FloatOp<"log1p", "log(1 + x), accurate for x near zero">;
def TGraph_SigmoidOp : TGraph_FloatOp<"sigmoid", "1 / (1 + exp(-x))">;
def TGraph_SoftplusOp : TGraph_FloatOp<"softplus", "log(1 + exp(x)), without overflow">;
def TGraph_Log1mexpOp : TGraph_FloatOp<"log1mexp", "log(1 - exp(x)), accurate for all negative x">;
def TGraph_LogAddExpOp : TGraph_VariadicOp<"logaddexp", "log(exp(a) + exp(b) + ...), without overflow", "Float">;

def TGraph_SinOp : TGraph_FloatOp<"sin", "Sine">;
def TGraph_CosOp : TGraph_FloatOp<"cos", "Cosine">;
def TGraph_TanOp : TGraph_FloatOp<"tan", "Tangent">;
def TGraph_AsinOp : TGraph_FloatOp<"asin", "Inverse sine">;
def TGraph_AcosOp : TGraph_FloatOp<"acos", "Inverse cosine">;
def TGraph_AtanOp : TGraph_FloatOp<"atan", "Inverse tangent">;
def TGraph_Atan2Op : TGraph_FloatPairOp<"atan2", "Angle of the point (rhs, lhs)">;
def TGraph_SinhOp : TGraph_FloatOp<"sinh", "Hyperbolic sine">;
def TGraph_CoshOp : TGraph_FloatOp<"cosh", "Hyperbolic cosine">;
def TGraph_TanhOp : TGraph_FloatOp<"tanh", "Hyperbolic tangent">;
def TGraph_AsinhOp : TGraph_FloatOp<"asinh", "Inverse hyperbolic sine">;
def TGraph_AcoshOp : TGraph_FloatOp<"acosh", "Inverse hyperbolic cosine">;
def TGraph_AtanhOp : TGraph_FloatOp<"atanh", "Inverse hyperbolic tangent">;

def TGraph_ErfOp : TGraph_FloatOp<"erf", "Error function">;
def TGraph_ErfcOp : TGraph_FloatOp<"erfc", "1 - erf(x), accurate for large x">;
def TGraph_ErfcxOp : TGraph_FloatOp<"erfcx", "exp(x * x) * erfc(x), without underflow">;
def TGraph_ErfinvOp : TGraph_FloatOp<"erfinv", "Inverse of erf">;
def TGraph_ErfcinvOp : TGraph_FloatOp<"erfcinv", "Inverse of erfc">;
def TGraph_LogNdtrOp : TGraph_FloatOp<"log_ndtr", "Logarithm of the normal distribution function, accurate in both tails">;
def TGraph_NdtriExpOp : TGraph_FloatOp<"ndtri_exp", "The normal quantile of exp(x)">;
def TGraph_OwensTOp : TGraph_FloatPairOp<"owens_t", "Owen's T function">;

def TGraph_GammaOp : TGraph_FloatOp<"gamma", "Gamma function">;
def TGraph_LgammaOp : TGraph_FloatOp<"lgamma", "Logarithm of the gamma function's magnitude">;
def TGraph_DigammaOp : TGraph_FloatOp<"digamma", "Derivative of lgamma">;
def TGraph_PolygammaOp : TGraph_FloatPairOp<"polygamma", "Derivative number lhs of digamma">;
def TGraph_GammaincOp : TGraph_FloatPairOp<"gammainc", "Regularised lower incomplete gamma function">;
def TGraph_GammainccOp : TGraph_FloatPairOp<"gammaincc", "Regularised upper incomplete gamma function">;
def TGraph_GammaincinvOp : TGraph_FloatPairOp<"gammaincinv", "Inverse of gammainc in rhs">;
def TGraph_GammainccinvOp : TGraph_FloatPairOp<"gammainccinv", "Inverse of gammaincc in rhs">;
def TGraph_BetaincOp : TGraph_BetaOp<"betainc", "Regularised incomplete beta function">;
def TGraph_BetaincinvOp : TGraph_BetaOp<"betaincinv", "Inverse of betainc in x">;

def TGraph_J0Op : TGraph_FloatOp<"j0", "Bessel function J of order 0">;
def TGraph_J1Op : TGraph_FloatOp<"j1", "Bessel function J of order 1">;
def TGraph_JvOp : TGraph_FloatPairOp<"jv", "Bessel function J of order lhs">;
def TGraph_I0Op : TGraph_FloatOp<"i0", "Bessel function I of order 0">;
def TGraph_I1Op : TGraph_FloatOp<"i1", "Bessel function I of order 1">;
def TGraph_IveOp : TGraph_FloatPairOp<"ive", "Bessel function I of order lhs, times exp(-|rhs|)">;
def TGraph_KveOp : TGraph_FloatPairOp<"kve", "Bessel function K of order lhs, times exp(rhs)">;

def TGraph_Hyp2f1Op : TGraph_ElementOpBase<"hyp2f1", "Gauss's hypergeometric function", "Float"> {
  let arguments = (ins TGraph_Array:$a, TGraph_Array:$b, TGraph_Array:$c, TGraph_Array:$z);
}

#endif // TGRAPH_ELEMENTOPS_TD
