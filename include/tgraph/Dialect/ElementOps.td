#ifndef TGRAPH_ELEMENTOPS_TD
#define TGRAPH_ELEMENTOPS_TD

include "tgraph/Dialect/TGraphBase.td"

// The operands and the result of an op's example, each a vector of two elements.
class TGraph_Sample<list<string> inputList, string outputText, string elementType = "f64"> {
  list<string> inputs = inputList;
  string output = outputText;
  string element = elementType;
}

// The fields of `ElementFacts`, which says what each means. None has a default. An op whose
// `function` is empty needs a `compute` in ElementTable.cpp.
class TGraph_Facts<string cost, string function, bit onDevice, string sign, string pole,
                   string poleAt, string slope, string growth, string settling> {
  bit hasFormula = !empty(function);
  string text = "It costs about " # cost # " ns an element, and a GPU has "
      # !if(onDevice, "code", "no code") # " for it.";
  code cpp = "{" # cost # ", ElementFacts::Sign::" # sign # ", ElementFacts::Pole::" # pole
      # ", ElementFacts::Place::" # poleAt # ", ElementFacts::Slope::" # slope
      # ", ElementFacts::Growth::" # growth # ", ElementFacts::Settling::" # settling # ", "
      # !if(onDevice, "true", "false") # ", \"" # function # "\", "
      # !if(hasFormula, "compute", "nullptr") # "}";
}

// An instruction or two, which is linear in each operand but for kinks.
class TGraph_LinearFacts<string sign>
    : TGraph_Facts<cost = "0.1", function = "", onDevice = true, sign = sign, pole = "None",
                   poleAt = "Anywhere", slope = "Constant", growth = "Linear", settling = "Never">;

// An instruction or two, whose result changes only in steps.
def TGraph_StepFacts
    : TGraph_Facts<cost = "0.1", function = "", onDevice = true, sign = "Any", pole = "None",
                   poleAt = "Anywhere", slope = "None", growth = "Any", settling = "Any">;

// The domain is the `ElementDomain` of operand types.
class TGraph_ElementOpBase<string mnemonic, string text, string domain, TGraph_Sample sample,
                           TGraph_Facts facts, list<Trait> traits = []>
    : TGraph_ShapedOpBase<mnemonic, traits # [TGraph_ElementOp, TGraph_TracesAxes]> {
  defvar type = "tensor<2x" # sample.element # ">";
  defvar isPredicate = !not(!empty(!filter(trait, traits, !eq(trait, TGraph_Predicate))));
  defvar resultType = !if(isPredicate, "tensor<2xi1>", type);
  defvar names = !foreach(i, !range(sample.inputs), ["%a", "%b", "%c", "%d", "%e"][i]);
  let summary = text;
  let description = "The operands are "
      # !cond(!eq(domain, "Float"): "floats", !eq(domain, "Number"): "integers or floats",
              !eq(domain, "Bits"): "bools or integers", true: "bools, integers or floats")
      # " of one type, and the result " # !if(isPredicate, "is bool", "has that type")
      # ". Tensors must have one shape, or the op raises `ValueError`.\n" # facts.text
      # "\n\n```mlir\n"
      # !interleave(!foreach(i, !range(names),
                             "// " # names[i] # ": " # type # " = " # sample.inputs[i] # "\n"), "")
      # "%y = tgraph." # mnemonic # " " # !interleave(names, ", ") # " : "
      # !if(isPredicate, "(" # !interleave(!foreach(name, names, type), ", ") # ") -> ", "")
      # resultType # "\n// %y: " # resultType # " = " # sample.output # "\n```";
  let results = (outs TGraph_Array:$result);
  let skipDefaultBuilders = 1;
  let hasCustomAssemblyFormat = 1;
  let hasFolder = 1;
  let extraClassDeclaration =
      !if(facts.hasFormula, "static Lanes compute(::llvm::ArrayRef<Lanes> x, ::mlir::Type result);", "")
      # "static constexpr ElementFacts kFacts = " # facts.cpp # ";";
  let extraClassDefinition = [{
    std::optional<AxisSources> $cppClass::traceAxis(int64_t axis) { return traceEachTensor(*this, axis); }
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
                     TGraph_Facts facts, list<Trait> traits = []>
    : TGraph_ElementOpBase<mnemonic, text, domain, sample, facts, traits> {
  let arguments = (ins TGraph_Array:$input);
}

class TGraph_BinaryOp<string mnemonic, string text, string domain, TGraph_Sample sample,
                      TGraph_Facts facts, list<Trait> traits = []>
    : TGraph_ElementOpBase<mnemonic, text, domain, sample, facts, traits> {
  let arguments = (ins TGraph_Array:$lhs, TGraph_Array:$rhs);
}

// Not Commutative, which would let any pass reorder three floats and so change their rounding.
class TGraph_VariadicOp<string mnemonic, string text, string domain, TGraph_Sample sample,
                        TGraph_Facts facts>
    : TGraph_ElementOpBase<mnemonic, text, domain, sample, facts> {
  let arguments = (ins Variadic<TGraph_Array>:$inputs);
}

class TGraph_FloatOp<string mnemonic, string text, TGraph_Sample sample, TGraph_Facts facts>
    : TGraph_UnaryOp<mnemonic, text, "Float", sample, facts>;

class TGraph_FloatPairOp<string mnemonic, string text, TGraph_Sample sample, TGraph_Facts facts>
    : TGraph_BinaryOp<mnemonic, text, "Float", sample, facts>;

class TGraph_BetaOp<string mnemonic, string text, TGraph_Sample sample, TGraph_Facts facts>
    : TGraph_ElementOpBase<mnemonic, text, "Float", sample, facts> {
  let arguments = (ins TGraph_Array:$a, TGraph_Array:$b, TGraph_Array:$x);
}

// A derivative of another op that has no formula in the others.
class TGraph_PartialOp<string function, list<string> parameters, TGraph_Sample sample,
                       TGraph_Facts facts>
    : TGraph_ElementOpBase<function # "_partial", "A partial derivative of `tgraph." # function
                           # "`, whose order in each operand is a decimal digit of `orders`",
                           "Float", sample, facts> {
  let arguments = !con((ins TGraph_Array:$orders),
                       !dag(ins, !foreach(name, parameters, TGraph_Array), parameters));
}

class TGraph_CompareOp<string mnemonic, string text, TGraph_Sample sample, list<Trait> traits = []>
    : TGraph_BinaryOp<mnemonic, text, "Any", sample, TGraph_StepFacts, traits # [TGraph_Predicate]>;

def TGraph_AddOp : TGraph_VariadicOp<"add", "Sum, from left to right; logical or on bools", "Any",
    TGraph_Sample<["[0.5, 2]", "[1, 3]", "[2.5, -1.5]"], "[4, 3.5]">,
    TGraph_LinearFacts<sign = "Sum">>;
def TGraph_MulOp : TGraph_VariadicOp<"mul", "Product, from left to right; logical and on bools", "Any",
    TGraph_Sample<["[0.5, 2]", "[2.5, -1.5]"], "[1.25, -3]">,
    TGraph_LinearFacts<sign = "Least">>;
def TGraph_AbsorbingMulOp : TGraph_BinaryOp<"absorbing_mul",
    "Product that is 0 wherever a factor is, even if the other is infinite or NaN", "Float",
    TGraph_Sample<["[0, 2]", "[inf, -1.5]"], "[0, -3]">,
    TGraph_LinearFacts<sign = "Any">, [Commutative]>;
def TGraph_SubOp : TGraph_BinaryOp<"sub", "Difference", "Number",
    TGraph_Sample<["[0.5, 2]", "[1, 3]"], "[-0.5, -1]">,
    TGraph_LinearFacts<sign = "Any">>;
def TGraph_DivOp : TGraph_FloatPairOp<"div", "Quotient of floats",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[2, 1.5]">,
    TGraph_Facts<cost = "0.3", function = "", onDevice = true, sign = "Least",
                 pole = "Power", poleAt = "UpToZero", slope = "NonZero", growth = "Bounded", settling = "Any">>;
def TGraph_FloorDivOp : TGraph_BinaryOp<"floor_div", "Quotient rounded down; 0 for an integer divisor of 0", "Number",
    TGraph_Sample<["[7, -7]", "[2, 2]"], "[3, -4]", "i64">,
    TGraph_Facts<cost = "1", function = "", onDevice = true, sign = "Any",
                 pole = "Power", poleAt = "UpToZero", slope = "None", growth = "Any", settling = "Any">>;
def TGraph_ModOp : TGraph_BinaryOp<"mod", "Remainder with the divisor's sign; 0 for an integer divisor of 0", "Number",
    TGraph_Sample<["[7, -7]", "[3, 3]"], "[1, 2]", "i64">,
    TGraph_Facts<cost = "1", function = "", onDevice = true, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Constant", growth = "Linear", settling = "Never">>;
def TGraph_PowOp : TGraph_BinaryOp<"pow", "Power; an integer exponent is read as unsigned", "Number",
    TGraph_Sample<["[4, 3]", "[0.5, 2]"], "[2, 9]">,
    TGraph_Facts<cost = "5", function = "pow", onDevice = true, sign = "First",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Power", settling = "Exponential">>;
def TGraph_MaximumOp : TGraph_BinaryOp<"maximum", "The larger operand, or NaN if either is", "Any",
    TGraph_Sample<["[1, nan]", "[2, 0]"], "[2, nan]">,
    TGraph_LinearFacts<sign = "Greatest">, [Commutative]>;
def TGraph_MinimumOp : TGraph_BinaryOp<"minimum", "The smaller operand, or NaN if either is", "Any",
    TGraph_Sample<["[1, nan]", "[2, 0]"], "[1, nan]">,
    TGraph_LinearFacts<sign = "Least">, [Commutative]>;
def TGraph_NegOp : TGraph_UnaryOp<"neg", "Negation", "Number",
    TGraph_Sample<["[2.5, -1.5]"], "[-2.5, 1.5]">,
    TGraph_LinearFacts<sign = "Any">>;
def TGraph_AbsOp : TGraph_UnaryOp<"abs", "Absolute value", "Number",
    TGraph_Sample<["[2.5, -1.5]"], "[2.5, 1.5]">,
    TGraph_Facts<cost = "0.1", function = "", onDevice = true, sign = "Magnitude",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Linear", settling = "Never">>;
def TGraph_SignOp : TGraph_UnaryOp<"sign", "-1, 0, 1 or NaN", "Number",
    TGraph_Sample<["[2.5, -1.5]"], "[1, -1]">,
    TGraph_StepFacts>;

def TGraph_LtOp : TGraph_CompareOp<"lt", "Less than",
    TGraph_Sample<["[1, 3]", "[2, 3]"], "[true, false]">>;
def TGraph_LeOp : TGraph_CompareOp<"le", "Less than or equal",
    TGraph_Sample<["[1, 3]", "[0, 3]"], "[false, true]">>;
def TGraph_EqOp : TGraph_CompareOp<"eq", "Equal",
    TGraph_Sample<["[1, nan]", "[1, nan]"], "[true, false]">, [Commutative]>;
def TGraph_NeOp : TGraph_CompareOp<"ne", "Not equal; true if either operand is NaN",
    TGraph_Sample<["[1, nan]", "[1, nan]"], "[false, true]">, [Commutative]>;
def TGraph_IsNanOp : TGraph_UnaryOp<"isnan", "Whether the input is NaN", "Any",
    TGraph_Sample<["[inf, nan]"], "[false, true]">,
    TGraph_StepFacts, [TGraph_Predicate]>;
def TGraph_IsInfOp : TGraph_UnaryOp<"isinf", "Whether the input is infinite", "Any",
    TGraph_Sample<["[inf, nan]"], "[true, false]">,
    TGraph_StepFacts, [TGraph_Predicate]>;

def TGraph_AndOp : TGraph_BinaryOp<"and", "Bitwise and", "Bits",
    TGraph_Sample<["[6, 5]", "[3, 1]"], "[2, 1]", "i64">,
    TGraph_StepFacts, [Commutative]>;
def TGraph_OrOp : TGraph_BinaryOp<"or", "Bitwise or", "Bits",
    TGraph_Sample<["[6, 5]", "[3, 1]"], "[7, 5]", "i64">,
    TGraph_StepFacts, [Commutative]>;
def TGraph_XorOp : TGraph_BinaryOp<"xor", "Bitwise exclusive or", "Bits",
    TGraph_Sample<["[6, 5]", "[3, 1]"], "[5, 4]", "i64">,
    TGraph_StepFacts, [Commutative]>;
def TGraph_NotOp : TGraph_UnaryOp<"not", "Bitwise complement", "Bits",
    TGraph_Sample<["[6, -1]"], "[-7, 0]", "i64">,
    TGraph_StepFacts>;

def TGraph_SelectOp : TGraph_ElementOpBase<"select", "Choice between two computed values", "Any",
    TGraph_Sample<[], "">,
    TGraph_LinearFacts<sign = "Least">> {
  let description = [{
    The condition is bool, and the other operands and the result have one element type. Tensors must
    have one shape, or the op raises `ValueError`. }] # TGraph_LinearFacts<"Any">.text # [{

    ```mlir
    // %c: tensor<2xi1> = [true, false]
    // %a: tensor<2xf64> = [0.5, 2]
    // %b: tensor<2xf64> = [1, 1.5]
    %y = tgraph.select %c, %a, %b : (tensor<2xi1>, tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
    // %y: tensor<2xf64> = [0.5, 1.5]
    ```
  }];
  let arguments = (ins TGraph_Array:$condition, TGraph_Array:$onTrue, TGraph_Array:$onFalse);
}

def TGraph_ClipOp : TGraph_ElementOpBase<"clip", "`low` if the input is below it, `high` if above that, or else the input", "Any",
    TGraph_Sample<["[2.5, -1.5]", "[0, 0]", "[1, 1]"], "[1, 0]">,
    TGraph_LinearFacts<sign = "Any">> {
  let arguments = (ins TGraph_Array:$input, TGraph_Array:$low, TGraph_Array:$high);
}

def TGraph_CastOp : TGraph_UnaryOp<"cast", "Conversion to another element type", "Any",
    TGraph_Sample<[], "">,
    TGraph_LinearFacts<sign = "Least">> {
  let description = [{
    Floats round towards zero on the way to an integer, and anything but zero is true. As in NumPy,
    a float outside the integer type's range gives an unspecified value.
    }] # TGraph_LinearFacts<"Any">.text # [{

    ```mlir
    // %a: tensor<2xf64> = [2.5, -1.5]
    %y = tgraph.cast %a : (tensor<2xf64>) -> tensor<2xi64>
    // %y: tensor<2xi64> = [2, -1]
    ```
  }];
}

def TGraph_FloorOp : TGraph_FloatOp<"floor", "Rounding down",
    TGraph_Sample<["[2.5, -1.5]"], "[2, -2]">,
    TGraph_StepFacts>;
def TGraph_CeilOp : TGraph_FloatOp<"ceil", "Rounding up",
    TGraph_Sample<["[2.5, -1.5]"], "[3, -1]">,
    TGraph_StepFacts>;
def TGraph_TruncOp : TGraph_FloatOp<"trunc", "Rounding towards zero",
    TGraph_Sample<["[2.5, -1.5]"], "[2, -1]">,
    TGraph_StepFacts>;
def TGraph_RoundEvenOp : TGraph_FloatOp<"round_even", "Rounding with ties to even",
    TGraph_Sample<["[2.5, -1.5]"], "[2, -2]">,
    TGraph_StepFacts>;
def TGraph_RoundAwayOp : TGraph_FloatOp<"round_away", "Rounding with ties away from zero",
    TGraph_Sample<["[2.5, -1.5]"], "[3, -2]">,
    TGraph_StepFacts>;
def TGraph_RoundHalfOp : TGraph_FloatOp<"round_half", "The nearest number that float16 can hold",
    TGraph_Sample<["[0.1, 2049]"], "[0.0999756, 2048]">,
    TGraph_Facts<cost = "10", function = "round_half", onDevice = false, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Constant", growth = "Linear", settling = "Never">>;

def TGraph_SqrtOp : TGraph_FloatOp<"sqrt", "Square root",
    TGraph_Sample<["[4, -1]"], "[2, nan]">,
    TGraph_Facts<cost = "0.5", function = "", onDevice = true, sign = "Magnitude",
                 pole = "Root", poleAt = "UpToZero", slope = "NonZero", growth = "Power", settling = "Never">>;
def TGraph_ExpOp : TGraph_FloatOp<"exp", "Exponential",
    TGraph_Sample<["[0, 1]"], "[1, 2.71828]">,
    TGraph_Facts<cost = "1.2", function = "exp", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Exponential", settling = "Exponential">>;
def TGraph_Exp2Op : TGraph_FloatOp<"exp2", "Power of two",
    TGraph_Sample<["[1, 3]"], "[2, 8]">,
    TGraph_Facts<cost = "1.2", function = "exp2", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Exponential", settling = "Exponential">>;
def TGraph_Expm1Op : TGraph_FloatOp<"expm1", "exp(x) - 1, accurate for x near zero",
    TGraph_Sample<["[1e-10, 1]"], "[1e-10, 1.71828]">,
    TGraph_Facts<cost = "1.2", function = "expm1", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Exponential", settling = "Exponential">>;
def TGraph_LogOp : TGraph_FloatOp<"log", "Natural logarithm",
    TGraph_Sample<["[0, 2]"], "[-inf, 0.693147]">,
    TGraph_Facts<cost = "1.2", function = "log", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "UpToZero", slope = "NonZero", growth = "Logarithm", settling = "Never">>;
def TGraph_Log2Op : TGraph_FloatOp<"log2", "Logarithm to base 2",
    TGraph_Sample<["[0.5, 2]"], "[-1, 1]">,
    TGraph_Facts<cost = "2", function = "log2", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "UpToZero", slope = "NonZero", growth = "Logarithm", settling = "Never">>;
def TGraph_Log10Op : TGraph_FloatOp<"log10", "Logarithm to base 10",
    TGraph_Sample<["[100, 2]"], "[2, 0.30103]">,
    TGraph_Facts<cost = "2", function = "log10", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "UpToZero", slope = "NonZero", growth = "Logarithm", settling = "Never">>;
def TGraph_Log1pOp : TGraph_FloatOp<"log1p", "log(1 + x), accurate for x near zero",
    TGraph_Sample<["[1e-10, 1]"], "[1e-10, 0.693147]">,
    TGraph_Facts<cost = "1.2", function = "", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "BelowZero", slope = "NonZero", growth = "Logarithm", settling = "Never">>;
def TGraph_SigmoidOp : TGraph_FloatOp<"sigmoid", "1 / (1 + exp(-x))",
    TGraph_Sample<["[0, 2]"], "[0.5, 0.880797]">,
    TGraph_Facts<cost = "1.2", function = "", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Bounded", settling = "Exponential">>;
def TGraph_SoftplusOp : TGraph_FloatOp<"softplus", "log(1 + exp(x)), without overflow",
    TGraph_Sample<["[0, 800]"], "[0.693147, 800]">,
    TGraph_Facts<cost = "3", function = "", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Linear", settling = "Exponential">>;
def TGraph_Log1mexpOp : TGraph_FloatOp<"log1mexp", "log(1 - exp(x)), accurate for all negative x",
    TGraph_Sample<["[-1e-10, -1]"], "[-23.0259, -0.458675]">,
    TGraph_Facts<cost = "3", function = "", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Exponential">>;
def TGraph_LogAddExpOp : TGraph_VariadicOp<"logaddexp", "log(exp(a) + exp(b) + ...), without overflow", "Float",
    TGraph_Sample<["[0, 800]", "[0, 800]"], "[0.693147, 800.693]">,
    TGraph_Facts<cost = "4", function = "", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Linear", settling = "Exponential">>;

def TGraph_SinOp : TGraph_FloatOp<"sin", "Sine",
    TGraph_Sample<["[0.5, 2]"], "[0.479426, 0.909297]">,
    TGraph_Facts<cost = "1.2", function = "sin", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_CosOp : TGraph_FloatOp<"cos", "Cosine",
    TGraph_Sample<["[0.5, 2]"], "[0.877583, -0.416147]">,
    TGraph_Facts<cost = "1.2", function = "cos", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_TanOp : TGraph_FloatOp<"tan", "Tangent",
    TGraph_Sample<["[0.5, 2]"], "[0.546302, -2.18504]">,
    TGraph_Facts<cost = "2", function = "tan", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Any">>;
def TGraph_AsinOp : TGraph_FloatOp<"asin", "Inverse sine",
    TGraph_Sample<["[0.25, -0.5]"], "[0.25268, -0.523599]">,
    TGraph_Facts<cost = "2", function = "asin", onDevice = true, sign = "Any",
                 pole = "Root", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Any">>;
def TGraph_AcosOp : TGraph_FloatOp<"acos", "Inverse cosine",
    TGraph_Sample<["[0.25, -0.5]"], "[1.31812, 2.0944]">,
    TGraph_Facts<cost = "2", function = "acos", onDevice = true, sign = "Any",
                 pole = "Root", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Any">>;
def TGraph_AtanOp : TGraph_FloatOp<"atan", "Inverse tangent",
    TGraph_Sample<["[0.5, 2]"], "[0.463648, 1.10715]">,
    TGraph_Facts<cost = "2", function = "atan", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Bounded", settling = "Any">>;
def TGraph_Atan2Op : TGraph_FloatPairOp<"atan2", "Angle of the point (rhs, lhs)",
    TGraph_Sample<["[1, 3]", "[2.5, -1.5]"], "[0.380506, 2.03444]">,
    TGraph_Facts<cost = "3", function = "atan2", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Bounded", settling = "Any">>;
def TGraph_SinhOp : TGraph_FloatOp<"sinh", "Hyperbolic sine",
    TGraph_Sample<["[0.5, 2]"], "[0.521095, 3.62686]">,
    TGraph_Facts<cost = "9", function = "sinh", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Exponential", settling = "Never">>;
def TGraph_CoshOp : TGraph_FloatOp<"cosh", "Hyperbolic cosine",
    TGraph_Sample<["[0.5, 2]"], "[1.12763, 3.7622]">,
    TGraph_Facts<cost = "4", function = "cosh", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Exponential", settling = "Never">>;
def TGraph_TanhOp : TGraph_FloatOp<"tanh", "Hyperbolic tangent",
    TGraph_Sample<["[0.5, 2]"], "[0.462117, 0.964028]">,
    TGraph_Facts<cost = "1.2", function = "tanh", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Bounded", settling = "Exponential">>;
def TGraph_AsinhOp : TGraph_FloatOp<"asinh", "Inverse hyperbolic sine",
    TGraph_Sample<["[0.5, 2]"], "[0.481212, 1.44364]">,
    TGraph_Facts<cost = "9", function = "asinh", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Never">>;
def TGraph_AcoshOp : TGraph_FloatOp<"acosh", "Inverse hyperbolic cosine",
    TGraph_Sample<["[1, 3]"], "[0, 1.76275]">,
    TGraph_Facts<cost = "6", function = "acosh", onDevice = true, sign = "Any",
                 pole = "Root", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Any">>;
def TGraph_AtanhOp : TGraph_FloatOp<"atanh", "Inverse hyperbolic tangent",
    TGraph_Sample<["[0.25, -0.5]"], "[0.255413, -0.549306]">,
    TGraph_Facts<cost = "3", function = "atanh", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "Anywhere", slope = "NonZero", growth = "Any", settling = "Any">>;

def TGraph_ErfOp : TGraph_FloatOp<"erf", "Error function",
    TGraph_Sample<["[0.5, 2]"], "[0.5205, 0.995322]">,
    TGraph_Facts<cost = "2", function = "erf", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Bounded", settling = "Gaussian">>;
def TGraph_ErfcOp : TGraph_FloatOp<"erfc", "1 - erf(x), accurate for large x",
    TGraph_Sample<["[0.5, 2]"], "[0.4795, 0.00467773]">,
    TGraph_Facts<cost = "2", function = "erfc", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Bounded", settling = "Gaussian">>;
def TGraph_ErfcxOp : TGraph_FloatOp<"erfcx", "exp(x * x) * erfc(x), without underflow",
    TGraph_Sample<["[0.5, 100]"], "[0.61569, 0.00564161]">,
    TGraph_Facts<cost = "1.2", function = "erfcx", onDevice = true, sign = "Positive",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_ErfinvOp : TGraph_FloatOp<"erfinv", "Inverse of erf",
    TGraph_Sample<["[0.25, -0.5]"], "[0.225312, -0.476936]">,
    TGraph_Facts<cost = "6", function = "erfinv", onDevice = true, sign = "Any",
                 pole = "Slow", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_ErfcinvOp : TGraph_FloatOp<"erfcinv", "Inverse of erfc",
    TGraph_Sample<["[0.25, 0.9]"], "[0.81342, 0.088856]">,
    TGraph_Facts<cost = "7", function = "erfcinv", onDevice = true, sign = "Any",
                 pole = "Slow", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LogNdtrOp : TGraph_FloatOp<"log_ndtr", "Logarithm of the normal distribution function, accurate in both tails",
    TGraph_Sample<["[-40, 0]"], "[-804.608, -0.693147]">,
    TGraph_Facts<cost = "8", function = "", onDevice = true, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "NonZero", growth = "Square", settling = "Gaussian">>;
def TGraph_NdtriExpOp : TGraph_FloatOp<"ndtri_exp", "The normal quantile of exp(x)",
    TGraph_Sample<["[-800, -1]"], "[-39.8847, -0.337475]">,
    TGraph_Facts<cost = "50", function = "ndtri_exp", onDevice = false, sign = "Any",
                 pole = "Slow", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_OwensTOp : TGraph_FloatPairOp<"owens_t", "Owen's T function",
    TGraph_Sample<["[0.5, 2]", "[1, 3]"], "[0.106671, 0.0113751]">,
    TGraph_Facts<cost = "300", function = "owens_t", onDevice = false, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;

def TGraph_GammaOp : TGraph_FloatOp<"gamma", "Gamma function",
    TGraph_Sample<["[0.5, 5]"], "[1.77245, 24]">,
    TGraph_Facts<cost = "20", function = "gamma", onDevice = true, sign = "Any",
                 pole = "Power", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LgammaOp : TGraph_FloatOp<"lgamma", "Logarithm of the gamma function's magnitude",
    TGraph_Sample<["[0.5, 5]"], "[0.572365, 3.17805]">,
    TGraph_Facts<cost = "3", function = "lgamma", onDevice = true, sign = "Any",
                 pole = "Logarithm", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Never">>;
def TGraph_DigammaOp : TGraph_FloatOp<"digamma", "Derivative of lgamma",
    TGraph_Sample<["[0.5, 2]"], "[-1.96351, 0.422784]">,
    TGraph_Facts<cost = "3", function = "digamma", onDevice = true, sign = "Any",
                 pole = "Power", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_PolygammaOp : TGraph_FloatPairOp<"polygamma", "Derivative number lhs of digamma",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[4.9348, 0.493939]">,
    TGraph_Facts<cost = "130", function = "polygamma", onDevice = false, sign = "Any",
                 pole = "Power", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_GammaincOp : TGraph_FloatPairOp<"gammainc", "Regularised lower incomplete gamma function",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.393469, 0.323324]">,
    TGraph_Facts<cost = "14", function = "gammainc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Bounded", settling = "Exponential">>;
def TGraph_GammainccOp : TGraph_FloatPairOp<"gammaincc", "Regularised upper incomplete gamma function",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.606531, 0.676676]">,
    TGraph_Facts<cost = "14", function = "gammaincc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Bounded", settling = "Exponential">>;
def TGraph_LogGammaincOp : TGraph_FloatPairOp<"log_gammainc", "Logarithm of gammainc, accurate in both tails",
    TGraph_Sample<["[1, 300]", "[0.5, 2]"], "[-0.932752, -1208.96]">,
    TGraph_Facts<cost = "13", function = "log_gammainc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Exponential">>;
def TGraph_LogGammainccOp : TGraph_FloatPairOp<"log_gammaincc", "Logarithm of gammaincc, accurate in both tails",
    TGraph_Sample<["[1, 3]", "[0.5, 2000]"], "[-0.5, -1985.49]">,
    TGraph_Facts<cost = "13", function = "log_gammaincc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Exponential">>;
def TGraph_GammaincinvOp : TGraph_FloatPairOp<"gammaincinv", "Inverse of gammainc in rhs",
    TGraph_Sample<["[1, 3]", "[0.25, 0.9]"], "[0.287682, 5.32232]">,
    TGraph_Facts<cost = "350", function = "gammaincinv", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_GammainccinvOp : TGraph_FloatPairOp<"gammainccinv", "Inverse of gammaincc in rhs",
    TGraph_Sample<["[1, 3]", "[0.25, 0.9]"], "[1.38629, 1.10207]">,
    TGraph_Facts<cost = "350", function = "gammainccinv", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_BetaincOp : TGraph_BetaOp<"betainc", "Regularised incomplete beta function",
    TGraph_Sample<["[1, 3]", "[0.5, 2]", "[0.25, 0.9]"], "[0.133975, 0.9477]">,
    TGraph_Facts<cost = "18", function = "betainc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LogBetaincOp : TGraph_BetaOp<"log_betainc", "Logarithm of betainc, accurate in both tails",
    TGraph_Sample<["[1, 900]", "[0.5, 1]", "[0.25, 0.25]"], "[-2.01011, -1247.66]">,
    TGraph_Facts<cost = "25", function = "log_betainc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LogBetainccOp : TGraph_BetaOp<"log_betaincc", "Logarithm of 1 - betainc, accurate in both tails",
    TGraph_Sample<["[1, 1]", "[0.5, 900]", "[0.25, 0.75]"], "[-0.143841, -1247.66]">,
    TGraph_Facts<cost = "25", function = "log_betaincc", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_BetaincinvOp : TGraph_BetaOp<"betaincinv", "Inverse of betainc in x",
    TGraph_Sample<["[1, 3]", "[0.5, 2]", "[0.25, 0.9]"], "[0.4375, 0.857441]">,
    TGraph_Facts<cost = "1100", function = "betaincinv", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;

def TGraph_J0Op : TGraph_FloatOp<"j0", "Bessel function J of order 0",
    TGraph_Sample<["[0.5, 2]"], "[0.93847, 0.223891]">,
    TGraph_Facts<cost = "5", function = "j0", onDevice = false, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_J1Op : TGraph_FloatOp<"j1", "Bessel function J of order 1",
    TGraph_Sample<["[0.5, 2]"], "[0.242268, 0.576725]">,
    TGraph_Facts<cost = "5", function = "j1", onDevice = false, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_JvOp : TGraph_FloatPairOp<"jv", "Bessel function J of order lhs",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.242268, 0.128943]">,
    TGraph_Facts<cost = "110", function = "jv", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_I0Op : TGraph_FloatOp<"i0", "Bessel function I of order 0",
    TGraph_Sample<["[0.5, 2]"], "[1.06348, 2.27959]">,
    TGraph_Facts<cost = "7", function = "i0", onDevice = false, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_I1Op : TGraph_FloatOp<"i1", "Bessel function I of order 1",
    TGraph_Sample<["[0.5, 2]"], "[0.257894, 1.59064]">,
    TGraph_Facts<cost = "7", function = "i1", onDevice = false, sign = "Any",
                 pole = "None", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_IveOp : TGraph_FloatPairOp<"ive", "Bessel function I of order lhs, times exp(-|rhs|)",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[0.156421, 0.0287912]">,
    TGraph_Facts<cost = "300", function = "ive", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_KveOp : TGraph_FloatPairOp<"kve", "Bessel function K of order lhs, times exp(rhs)",
    TGraph_Sample<["[1, 3]", "[0.5, 2]"], "[2.73101, 4.78357]">,
    TGraph_Facts<cost = "260", function = "kve", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;

def TGraph_Hyp2f1Op : TGraph_ElementOpBase<"hyp2f1", "Gauss's hypergeometric function", "Float",
    TGraph_Sample<["[0.5, 2]", "[1, 3]", "[4, 4]", "[0.25, -0.5]"], "[1.03387, 0.537675]">,
    TGraph_Facts<cost = "300", function = "hyp2f1", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">> {
  let arguments = (ins TGraph_Array:$a, TGraph_Array:$b, TGraph_Array:$c, TGraph_Array:$z);
}

def TGraph_LogGammaincPartialOp : TGraph_PartialOp<"log_gammainc", ["a", "x"],
    TGraph_Sample<["[10, 1]", "[1, 1]", "[0.5, 0.5]"], "[-1.24395, 1.54149]">,
    TGraph_Facts<cost = "23", function = "log_gammainc_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LogGammainccPartialOp : TGraph_PartialOp<"log_gammaincc", ["a", "x"],
    TGraph_Sample<["[10, 1]", "[1, 1]", "[0.5, 0.5]"], "[0.806979, -1]">,
    TGraph_Facts<cost = "23", function = "log_gammaincc_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LogBetaincPartialOp : TGraph_PartialOp<"log_betainc", ["a", "b", "x"],
    TGraph_Sample<["[100, 101]", "[3, 3]", "[1, 1]", "[0.5, 0.5]"], "[-0.693147, 2]">,
    TGraph_Facts<cost = "170", function = "log_betainc_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_LogBetainccPartialOp : TGraph_PartialOp<"log_betaincc", ["a", "b", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[3, 3]", "[0.5, 0.5]"], "[-0.693147, -2]">,
    TGraph_Facts<cost = "170", function = "log_betaincc_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_JvPartialOp : TGraph_PartialOp<"jv", ["v", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[2, 2]"], "[-0.0561808, 0.541424]">,
    TGraph_Facts<cost = "2000", function = "jv_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_IvePartialOp : TGraph_PartialOp<"ive", ["v", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[2, 2]"], "[-0.135325, 0.0799396]">,
    TGraph_Facts<cost = "5000", function = "ive_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_KvePartialOp : TGraph_PartialOp<"kve", ["v", "x"],
    TGraph_Sample<["[10, 11]", "[1, 1]", "[2, 2]"], "[0.420784, -0.306346]">,
    TGraph_Facts<cost = "4000", function = "kve_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "UpToZero", slope = "Any", growth = "Any", settling = "Any">>;
def TGraph_Hyp2f1PartialOp : TGraph_PartialOp<"hyp2f1", ["a", "b", "c", "z"],
    TGraph_Sample<["[1000, 2000]", "[1, 1]", "[3, 3]", "[3, 3]", "[0.5, 0.5]"], "[1.38629, 0.960906]">,
    TGraph_Facts<cost = "2300", function = "hyp2f1_partial", onDevice = false, sign = "Any",
                 pole = "Any", poleAt = "Anywhere", slope = "Any", growth = "Any", settling = "Any">>;

#endif // TGRAPH_ELEMENTOPS_TD
