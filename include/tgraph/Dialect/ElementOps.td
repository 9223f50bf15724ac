#ifndef TGRAPH_ELEMENTOPS_TD
#define TGRAPH_ELEMENTOPS_TD

include "tgraph/Dialect/TGraphBase.td"

// The operands and the result of an op's example, each a vector of two elements.
class TGraph_Sample<list<string> inputList, string outputText, string elementType = "f64"> {
  list<string> inputs = inputList;
  string output = outputText;
  string element = elementType;
}

def TGraph_Predicate : NativeOpTrait<"Predicate"> { let cppNamespace = "::tgraph"; }

// The domain is the `ElementDomain` of operand types. ElementTable.cpp gives each op its meaning.
class TGraph_ElementOpBase<string mnemonic, string text, string domain, TGraph_Sample sample,
                           list<Trait> traits = []>
    : TGraph_ShapedOpBase<mnemonic, traits # [TGraph_ElementOp, TGraph_Batchable]> {
  defvar type = "tensor<2x" # sample.element # ">";
  defvar isPredicate = !not(!empty(!filter(trait, traits, !eq(trait, TGraph_Predicate))));
  defvar resultType = !if(isPredicate, "tensor<2xi1>", type);
  defvar names = !foreach(i, !range(sample.inputs), ["%a", "%b", "%c", "%d", "%e"][i]);
  let summary = text;
  let description = "The operands are "
      # !cond(!eq(domain, "Float"): "floats", !eq(domain, "Number"): "integers or floats",
              !eq(domain, "Bits"): "bools or integers", true: "bools, integers or floats")
      # " of one type, and the result " # !if(isPredicate, "is bool", "has that type")
      # ". Tensors must have one shape, or the op raises `ValueError`.\n\n```mlir\n"
      # !interleave(!foreach(i, !range(names),
                             "// " # names[i] # ": " # type # " = " # sample.inputs[i] # "\n"), "")
      # "%y = tgraph." # mnemonic # " " # !interleave(names, ", ") # " : "
      # !if(isPredicate, "(" # !interleave(!foreach(name, names, type), ", ") # ") -> ", "")
      # resultType # "\n// %y: " # resultType # " = " # sample.output # "\n```";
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
    ::llvm::SmallVector<::mlir::Value> $cppClass::buildBatched(Batch &batch, ::mlir::ValueRange operands) {
      return batchElementOp(*this, batch, operands);
    }
    ::llvm::LogicalResult $cppClass::verify() {
      return verifyElementOp(*this, ElementDomain::}] # domain # [{);
    }
  }];
  let builders = [OpBuilder<(ins "::mlir::Type":$result, "::mlir::ValueRange":$operands), [{
    $_state.addTypes(result);
    $_state.addOperands(operands);
  }]>];
}

class TGraph_UnaryOp<string mnemonic, string text, string domain, TGraph_Sample sample,
                     list<Trait> traits = []>
    : TGraph_ElementOpBase<mnemonic, text, domain, sample, traits> {
  let arguments = (ins TGraph_Array:$input);
}

class TGraph_BinaryOp<string mnemonic, string text, string domain, TGraph_Sample sample,
                      list<Trait> traits = []>
    : TGraph_ElementOpBase<mnemonic, text, domain, sample, traits> {
  let arguments = (ins TGraph_Array:$lhs, TGraph_Array:$rhs);
}

// Not Commutative, which would let any pass reorder three floats and so change their rounding.
class TGraph_VariadicOp<string mnemonic, string text, string domain, TGraph_Sample sample>
    : TGraph_ElementOpBase<mnemonic, text, domain, sample> {
  let arguments = (ins Variadic<TGraph_Array>:$inputs);
}

class TGraph_FloatOp<string mnemonic, string text, TGraph_Sample sample>
    : TGraph_UnaryOp<mnemonic, text, "Float", sample>;

class TGraph_FloatPairOp<string mnemonic, string text, TGraph_Sample sample>
    : TGraph_BinaryOp<mnemonic, text, "Float", sample>;

class TGraph_BetaOp<string mnemonic, string text, TGraph_Sample sample>
    : TGraph_ElementOpBase<mnemonic, text, "Float", sample> {
  let arguments = (ins TGraph_Array:$a, TGraph_Array:$b, TGraph_Array:$x);
}

// A derivative of another op that has no formula in the others.
class TGraph_PartialOp<string function, list<string> parameters, TGraph_Sample sample>
    : TGraph_ElementOpBase<function # "_partial", "A partial derivative of `tgraph." # function
                           # "`, whose order in each operand is a decimal digit of `orders`",
                           "Float", sample> {
  let arguments = !con((ins TGraph_Array:$orders),
                       !dag(ins, !foreach(name, parameters, TGraph_Array), parameters));
}

class TGraph_CompareOp<string mnemonic, string text, TGraph_Sample sample, list<Trait> traits = []>
    : TGraph_BinaryOp<mnemonic, text, "Any", sample, traits # [TGraph_Predicate]>;

def TGraph_AddOp : TGraph_VariadicOp<"add", "Sum, from left to right; logical or on bools", "Any",
    TGraph_Sample<["[0.5, 2]", "[1, 3]", "[2.5, -1.5]"], "[4, 3.5]">>;
def TGraph_MulOp : TGraph_VariadicOp<"mul", "Product, from left to right; logical and on bools", "Any",
    TGraph_Sample<["[0.5, 2]", "[2.5, -1.5]"], "[1.25, -3]">>;
def TGraph_AbsorbingMulOp : TGraph_BinaryOp<"absorbing_mul",
    "Product that is 0 wherever a factor is, even if the other is infinite or NaN", "Float",
    TGraph_Sample<["[0, 2]", "[inf, -1.5]"], "[0, -3]">, [Commutative]>;
def TGraph_SubOp : TGraph_BinaryOp<"sub", "Difference", "Number",
    TGraph_Sample<["[0.5, 2]", "[1, 3]"], "[-0.5, -1]">>;
def TGraph_DivOp : TGraph_FloatPairOp<"div", "Quotient of floats",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[2, 1.5]">>;
def TGraph_FloorDivOp : TGraph_BinaryOp<"floor_div", "Quotient rounded down; 0 for an integer divisor of 0", "Number",
    TGraph_Sample<["[7, -7]", "[2, 2]"], "[3, -4]", "i64">>;
def TGraph_ModOp : TGraph_BinaryOp<"mod", "Remainder with the divisor's sign; 0 for an integer divisor of 0", "Number",
    TGraph_Sample<["[7, -7]", "[3, 3]"], "[1, 2]", "i64">>;
def TGraph_PowOp : TGraph_BinaryOp<"pow", "Power; an integer exponent is read as unsigned", "Number",
    TGraph_Sample<["[4, 3]", "[0.5, 2]"], "[2, 9]">>;
def TGraph_MaximumOp : TGraph_BinaryOp<"maximum", "The larger operand, or NaN if either is", "Any",
    TGraph_Sample<["[1, nan]", "[2, 0]"], "[2, nan]">, [Commutative]>;
def TGraph_MinimumOp : TGraph_BinaryOp<"minimum", "The smaller operand, or NaN if either is", "Any",
    TGraph_Sample<["[1, nan]", "[2, 0]"], "[1, nan]">, [Commutative]>;
def TGraph_NegOp : TGraph_UnaryOp<"neg", "Negation", "Number",
    TGraph_Sample<["[2.5, -1.5]"], "[-2.5, 1.5]">>;
def TGraph_AbsOp : TGraph_UnaryOp<"abs", "Absolute value", "Number",
    TGraph_Sample<["[2.5, -1.5]"], "[2.5, 1.5]">>;
def TGraph_SignOp : TGraph_UnaryOp<"sign", "-1, 0, 1 or NaN", "Number",
    TGraph_Sample<["[2.5, -1.5]"], "[1, -1]">>;

def TGraph_LtOp : TGraph_CompareOp<"lt", "Less than",
    TGraph_Sample<["[1, 3]", "[2, 3]"], "[true, false]">>;
def TGraph_LeOp : TGraph_CompareOp<"le", "Less than or equal",
    TGraph_Sample<["[1, 3]", "[0, 3]"], "[false, true]">>;
def TGraph_EqOp : TGraph_CompareOp<"eq", "Equal",
    TGraph_Sample<["[1, nan]", "[1, nan]"], "[true, false]">, [Commutative]>;
def TGraph_NeOp : TGraph_CompareOp<"ne", "Not equal; true if either operand is NaN",
    TGraph_Sample<["[1, nan]", "[1, nan]"], "[false, true]">, [Commutative]>;
def TGraph_IsNanOp : TGraph_UnaryOp<"isnan", "Whether the input is NaN", "Any",
    TGraph_Sample<["[inf, nan]"], "[false, true]">, [TGraph_Predicate]>;
def TGraph_IsInfOp : TGraph_UnaryOp<"isinf", "Whether the input is infinite", "Any",
    TGraph_Sample<["[inf, nan]"], "[true, false]">, [TGraph_Predicate]>;

def TGraph_AndOp : TGraph_BinaryOp<"and", "Bitwise and", "Bits",
    TGraph_Sample<["[6, 5]", "[3, 1]"], "[2, 1]", "i64">, [Commutative]>;
def TGraph_OrOp : TGraph_BinaryOp<"or", "Bitwise or", "Bits",
    TGraph_Sample<["[6, 5]", "[3, 1]"], "[7, 5]", "i64">, [Commutative]>;
def TGraph_XorOp : TGraph_BinaryOp<"xor", "Bitwise exclusive or", "Bits",
    TGraph_Sample<["[6, 5]", "[3, 1]"], "[5, 4]", "i64">, [Commutative]>;
def TGraph_NotOp : TGraph_UnaryOp<"not", "Bitwise complement", "Bits",
    TGraph_Sample<["[6, -1]"], "[-7, 0]", "i64">>;

def TGraph_SelectOp : TGraph_ElementOpBase<"select", "Choice between two computed values", "Any",
    TGraph_Sample<[], "">> {
  let description = [{
    The condition is bool, and the other operands and the result have one element type. Tensors must
    have one shape, or the op raises `ValueError`.

    ```mlir
    // %c: tensor<2xi1> = [true, false]
    // %a: tensor<2xf64> = [0.5, 2]
    // %b: f64 = 1.5
    %y = tgraph.select %c, %a, %b : (tensor<2xi1>, tensor<2xf64>, f64) -> tensor<2xf64>
    // %y: tensor<2xf64> = [0.5, 1.5]
    ```
  }];
  let arguments = (ins TGraph_Array:$condition, TGraph_Array:$onTrue, TGraph_Array:$onFalse);
}

def TGraph_ClipOp : TGraph_ElementOpBase<"clip", "`low` if the input is below it, `high` if above that, or else the input", "Any",
    TGraph_Sample<["[2.5, -1.5]", "[0, 0]", "[1, 1]"], "[1, 0]">> {
  let arguments = (ins TGraph_Array:$input, TGraph_Array:$low, TGraph_Array:$high);
}

def TGraph_CastOp : TGraph_UnaryOp<"cast", "Conversion to another element type", "Any",
    TGraph_Sample<[], "">> {
  let description = [{
    Floats round towards zero on the way to an integer, and anything but zero is true. As in NumPy,
    a float outside the integer type's range gives an unspecified value.

    ```mlir
    // %a: tensor<2xf64> = [2.5, -1.5]
    %y = tgraph.cast %a : (tensor<2xf64>) -> tensor<2xi64>
    // %y: tensor<2xi64> = [2, -1]
    ```
  }];
}

def TGraph_FloorOp : TGraph_FloatOp<"floor", "Rounding down",
    TGraph_Sample<["[2.5, -1.5]"], "[2, -2]">>;
def TGraph_CeilOp : TGraph_FloatOp<"ceil", "Rounding up",
    TGraph_Sample<["[2.5, -1.5]"], "[3, -1]">>;
def TGraph_TruncOp : TGraph_FloatOp<"trunc", "Rounding towards zero",
    TGraph_Sample<["[2.5, -1.5]"], "[2, -1]">>;
def TGraph_RoundEvenOp : TGraph_FloatOp<"round_even", "Rounding with ties to even",
    TGraph_Sample<["[2.5, -1.5]"], "[2, -2]">>;
def TGraph_RoundAwayOp : TGraph_FloatOp<"round_away", "Rounding with ties away from zero",
    TGraph_Sample<["[2.5, -1.5]"], "[3, -2]">>;
def TGraph_RoundHalfOp : TGraph_FloatOp<"round_half", "The nearest number that float16 can hold",
    TGraph_Sample<["[0.1, 2049]"], "[0.0999756, 2048]">>;

def TGraph_SqrtOp : TGraph_FloatOp<"sqrt", "Square root",
    TGraph_Sample<["[4, -1]"], "[2, nan]">>;
def TGraph_ExpOp : TGraph_FloatOp<"exp", "Exponential",
    TGraph_Sample<["[0, 1]"], "[1, 2.71828]">>;
def TGraph_Exp2Op : TGraph_FloatOp<"exp2", "Power of two",
    TGraph_Sample<["[1, 3]"], "[2, 8]">>;
def TGraph_Expm1Op : TGraph_FloatOp<"expm1", "exp(x) - 1, accurate for x near zero",
    TGraph_Sample<["[1e-10, 1]"], "[1e-10, 1.71828]">>;
def TGraph_LogOp : TGraph_FloatOp<"log", "Natural logarithm",
    TGraph_Sample<["[0, 2]"], "[-inf, 0.693147]">>;
def TGraph_Log2Op : TGraph_FloatOp<"log2", "Logarithm to base 2",
    TGraph_Sample<["[0.5, 2]"], "[-1, 1]">>;
def TGraph_Log10Op : TGraph_FloatOp<"log10", "Logarithm to base 10",
    TGraph_Sample<["[100, 2]"], "[2, 0.30103]">>;
def TGraph_Log1pOp : TGraph_FloatOp<"log1p", "log(1 + x), accurate for x near zero",
    TGraph_Sample<["[1e-10, 1]"], "[1e-10, 0.693147]">>;
def TGraph_SigmoidOp : TGraph_FloatOp<"sigmoid", "1 / (1 + exp(-x))",
    TGraph_Sample<["[0, 2]"], "[0.5, 0.880797]">>;
def TGraph_SoftplusOp : TGraph_FloatOp<"softplus", "log(1 + exp(x)), without overflow",
    TGraph_Sample<["[0, 800]"], "[0.693147, 800]">>;
def TGraph_Log1mexpOp : TGraph_FloatOp<"log1mexp", "log(1 - exp(x)), accurate for all negative x",
    TGraph_Sample<["[-1e-10, -1]"], "[-23.0259, -0.458675]">>;
def TGraph_LogAddExpOp : TGraph_VariadicOp<"logaddexp", "log(exp(a) + exp(b) + ...), without overflow", "Float",
    TGraph_Sample<["[0, 800]", "[0, 800]"], "[0.693147, 800.693]">>;

def TGraph_SinOp : TGraph_FloatOp<"sin", "Sine",
    TGraph_Sample<["[0.5, 2]"], "[0.479426, 0.909297]">>;
def TGraph_CosOp : TGraph_FloatOp<"cos", "Cosine",
    TGraph_Sample<["[0.5, 2]"], "[0.877583, -0.416147]">>;
def TGraph_TanOp : TGraph_FloatOp<"tan", "Tangent",
    TGraph_Sample<["[0.5, 2]"], "[0.546302, -2.18504]">>;
def TGraph_AsinOp : TGraph_FloatOp<"asin", "Inverse sine",
    TGraph_Sample<["[0.25, -0.5]"], "[0.25268, -0.523599]">>;
def TGraph_AcosOp : TGraph_FloatOp<"acos", "Inverse cosine",
    TGraph_Sample<["[0.25, -0.5]"], "[1.31812, 2.0944]">>;
def TGraph_AtanOp : TGraph_FloatOp<"atan", "Inverse tangent",
    TGraph_Sample<["[0.5, 2]"], "[0.463648, 1.10715]">>;
def TGraph_Atan2Op : TGraph_FloatPairOp<"atan2", "Angle of the point (rhs, lhs)",
    TGraph_Sample<["[1, 3]", "[2.5, -1.5]"], "[0.380506, 2.03444]">>;
def TGraph_SinhOp : TGraph_FloatOp<"sinh", "Hyperbolic sine",
    TGraph_Sample<["[0.5, 2]"], "[0.521095, 3.62686]">>;
def TGraph_CoshOp : TGraph_FloatOp<"cosh", "Hyperbolic cosine",
    TGraph_Sample<["[0.5, 2]"], "[1.12763, 3.7622]">>;
def TGraph_TanhOp : TGraph_FloatOp<"tanh", "Hyperbolic tangent",
    TGraph_Sample<["[0.5, 2]"], "[0.462117, 0.964028]">>;
def TGraph_AsinhOp : TGraph_FloatOp<"asinh", "Inverse hyperbolic sine",
    TGraph_Sample<["[0.5, 2]"], "[0.481212, 1.44364]">>;
def TGraph_AcoshOp : TGraph_FloatOp<"acosh", "Inverse hyperbolic cosine",
    TGraph_Sample<["[1, 3]"], "[0, 1.76275]">>;
def TGraph_AtanhOp : TGraph_FloatOp<"atanh", "Inverse hyperbolic tangent",
    TGraph_Sample<["[0.25, -0.5]"], "[0.255413, -0.549306]">>;

def TGraph_ErfOp : TGraph_FloatOp<"erf", "Error function",
    TGraph_Sample<["[0.5, 2]"], "[0.5205, 0.995322]">>;
def TGraph_ErfcOp : TGraph_FloatOp<"erfc", "1 - erf(x), accurate for large x",
    TGraph_Sample<["[0.5, 2]"], "[0.4795, 0.00467773]">>;
def TGraph_ErfcxOp : TGraph_FloatOp<"erfcx", "exp(x * x) * erfc(x), without underflow",
    TGraph_Sample<["[0.5, 100]"], "[0.61569, 0.00564161]">>;
def TGraph_ErfinvOp : TGraph_FloatOp<"erfinv", "Inverse of erf",
    TGraph_Sample<["[0.25, -0.5]"], "[0.225312, -0.476936]">>;
def TGraph_ErfcinvOp : TGraph_FloatOp<"erfcinv", "Inverse of erfc",
    TGraph_Sample<["[0.25, 0.9]"], "[0.81342, 0.088856]">>;
def TGraph_LogNdtrOp : TGraph_FloatOp<"log_ndtr", "Logarithm of the normal distribution function, accurate in both tails",
    TGraph_Sample<["[-40, 0]"], "[-804.608, -0.693147]">>;
def TGraph_NdtriExpOp : TGraph_FloatOp<"ndtri_exp", "The normal quantile of exp(x)",
    TGraph_Sample<["[-800, -1]"], "[-39.8847, -0.337475]">>;
def TGraph_OwensTOp : TGraph_FloatPairOp<"owens_t", "Owen's T function",
    TGraph_Sample<["[0.5, 2]", "[1, 3]"], "[0.106671, 0.0113751]">>;

def TGraph_GammaOp : TGraph_FloatOp<"gamma", "Gamma function",
    TGraph_Sample<["[0.5, 5]"], "[1.77245, 24]">>;
def TGraph_LgammaOp : TGraph_FloatOp<"lgamma", "Logarithm of the gamma function's magnitude",
    TGraph_Sample<["[0.5, 5]"], "[0.572365, 3.17805]">>;
def TGraph_DigammaOp : TGraph_FloatOp<"digamma", "Derivative of lgamma",
    TGraph_Sample<["[0.5, 2]"], "[-1.96351, 0.422784]">>;
def TGraph_PolygammaOp : TGraph_FloatPairOp<"polygamma", "Derivative number lhs of digamma",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[4.9348, 0.493939]">>;
def TGraph_GammaincOp : TGraph_FloatPairOp<"gammainc", "Regularised lower incomplete gamma function",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.393469, 0.323324]">>;
def TGraph_GammainccOp : TGraph_FloatPairOp<"gammaincc", "Regularised upper incomplete gamma function",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.606531, 0.676676]">>;
def TGraph_LogGammaincOp : TGraph_FloatPairOp<"log_gammainc", "Logarithm of gammainc, accurate in both tails",
    TGraph_Sample<["[1, 300]", "[0.5, 2]"], "[-0.932752, -1208.96]">>;
def TGraph_LogGammainccOp : TGraph_FloatPairOp<"log_gammaincc", "Logarithm of gammaincc, accurate in both tails",
    TGraph_Sample<["[1, 3]", "[0.5, 2000]"], "[-0.5, -1985.49]">>;
def TGraph_GammaincinvOp : TGraph_FloatPairOp<"gammaincinv", "Inverse of gammainc in rhs",
    TGraph_Sample<["[1, 3]", "[0.25, 0.9]"], "[0.287682, 5.32232]">>;
def TGraph_GammainccinvOp : TGraph_FloatPairOp<"gammainccinv", "Inverse of gammaincc in rhs",
    TGraph_Sample<["[1, 3]", "[0.25, 0.9]"], "[1.38629, 1.10207]">>;
def TGraph_BetaincOp : TGraph_BetaOp<"betainc", "Regularised incomplete beta function",
    TGraph_Sample<["[1, 3]", "[0.5, 2]", "[0.25, 0.9]"], "[0.133975, 0.9477]">>;
def TGraph_LogBetaincOp : TGraph_BetaOp<"log_betainc", "Logarithm of betainc, accurate in both tails",
    TGraph_Sample<["[1, 3000]", "[0.5, 1]", "[0.25, 0.5]"], "[-2.01011, -2079.44]">>;
def TGraph_LogBetainccOp : TGraph_BetaOp<"log_betaincc", "Logarithm of 1 - betainc, accurate in both tails",
    TGraph_Sample<["[1, 1]", "[0.5, 3000]", "[0.25, 0.5]"], "[-0.143841, -2079.44]">>;
def TGraph_BetaincinvOp : TGraph_BetaOp<"betaincinv", "Inverse of betainc in x",
    TGraph_Sample<["[1, 3]", "[0.5, 2]", "[0.25, 0.9]"], "[0.4375, 0.857441]">>;

def TGraph_J0Op : TGraph_FloatOp<"j0", "Bessel function J of order 0",
    TGraph_Sample<["[0.5, 2]"], "[0.93847, 0.223891]">>;
def TGraph_J1Op : TGraph_FloatOp<"j1", "Bessel function J of order 1",
    TGraph_Sample<["[0.5, 2]"], "[0.242268, 0.576725]">>;
def TGraph_JvOp : TGraph_FloatPairOp<"jv", "Bessel function J of order lhs",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.242268, 0.128943]">>;
def TGraph_I0Op : TGraph_FloatOp<"i0", "Bessel function I of order 0",
    TGraph_Sample<["[0.5, 2]"], "[1.06348, 2.27959]">>;
def TGraph_I1Op : TGraph_FloatOp<"i1", "Bessel function I of order 1",
    TGraph_Sample<["[0.5, 2]"], "[0.257894, 1.59064]">>;
def TGraph_IveOp : TGraph_FloatPairOp<"ive", "Bessel function I of order lhs, times exp(-|rhs|)",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.156421, 0.0287912]">>;
def TGraph_KveOp : TGraph_FloatPairOp<"kve", "Bessel function K of order lhs, times exp(rhs)",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[2.73101, 4.78357]">>;

def TGraph_Hyp2f1Op : TGraph_ElementOpBase<"hyp2f1", "Gauss's hypergeometric function", "Float",
    TGraph_Sample<["[0.5, 2]", "[1, 3]", "[4, 4]", "[0.25, -0.5]"], "[1.03387, 0.537675]">> {
  let arguments = (ins TGraph_Array:$a, TGraph_Array:$b, TGraph_Array:$c, TGraph_Array:$z);
}

def TGraph_LogGammaincPartialOp : TGraph_PartialOp<"log_gammainc", ["a", "x"],
    TGraph_Sample<["[10, 1]", "[1, 1]", "[0.5, 0.5]"], "[-1.24395, 1.54149]">>;
def TGraph_LogGammainccPartialOp : TGraph_PartialOp<"log_gammaincc", ["a", "x"],
    TGraph_Sample<["[10, 1]", "[1, 1]", "[0.5, 0.5]"], "[0.806979, -1]">>;
def TGraph_LogBetaincPartialOp : TGraph_PartialOp<"log_betainc", ["a", "b", "x"],
    TGraph_Sample<["[100, 101]", "[3, 3]", "[1, 1]", "[0.5, 0.5]"], "[-0.693147, 2]">>;
def TGraph_LogBetainccPartialOp : TGraph_PartialOp<"log_betaincc", ["a", "b", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[3, 3]", "[0.5, 0.5]"], "[-0.693147, -2]">>;
def TGraph_JvPartialOp : TGraph_PartialOp<"jv", ["v", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[2, 2]"], "[-0.0561808, 0.541424]">>;
def TGraph_IvePartialOp : TGraph_PartialOp<"ive", ["v", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[2, 2]"], "[-0.135325, 0.0799396]">>;
def TGraph_KvePartialOp : TGraph_PartialOp<"kve", ["v", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[2, 2]"], "[0.420784, -0.306346]">>;
def TGraph_Hyp2f1PartialOp : TGraph_PartialOp<"hyp2f1", ["a", "b", "c", "z"],
    TGraph_Sample<["[1000, 2000]", "[1, 1]", "[3, 3]", "[3, 3]", "[0.5, 0.5]"], "[1.38629, 0.960906]">>;

#endif // TGRAPH_ELEMENTOPS_TD
