// Ops that work on the last few axes of their operands, as NumPy's generalised ufuncs do. One
// signature gives such an op its operands, its verifier, its shape rule and its batching.

#ifndef TGRAPH_SIGNATURES_TD
#define TGRAPH_SIGNATURES_TD

include "tgraph/Dialect/TGraphBase.td"

// `kindName` is a `CoreSignature::Kind`, and each of `axisNames` a `CoreSignature::Axis`.
class TGraph_Argument<string argumentName, string kindName, list<string> axisNames, Type constraint> {
  string name = argumentName;
  Type type = constraint;
  bit isUpdated = 0;
  code cpp = "{CoreSignature::Kind::" # kindName # ", {"
      # !interleave(!foreach(axis, axisNames, "CoreSignature::Axis::" # axis), ", ") # "}}";
  defvar axes = !interleave(!foreach(axis, axisNames,
                                     !if(!eq(axis, "Shorter"), "min(m, n)", !tolower(axis))), ", ");
  string text = "`" # argumentName # "`" # !cond(!eq(kindName, "Extent"): " = " # axes,
      !eq(kindName, "Indices"): " (" # axes # ") of i64", !eq(kindName, "Flag"): " of i1",
      !eq(kindName, "Narrow"): " (" # axes # ") of i32",
      true: " (" # axes # ")");
}

// An array of the op's own element type.
class TGraph_Data<string name, list<string> axes = []>
    : TGraph_Argument<name, "Data", axes, TGraph_Array>;
// The same, for an operand whose memory a routine's first result starts as.
class TGraph_Updated<string name, list<string> axes> : TGraph_Data<name, axes> { let isUpdated = 1; }
class TGraph_Indices<string name, list<string> axes = []>
    : TGraph_Argument<name, "Indices", axes, TGraph_Array>;
class TGraph_Narrow<string name, list<string> axes>
    : TGraph_Argument<name, "Narrow", axes, TGraph_Array>;
class TGraph_Flag<string name> : TGraph_Argument<name, "Flag", [], TGraph_Array>;
// An i64 scalar that is the length of an axis.
class TGraph_Extent<string name, string axis> : TGraph_Argument<name, "Extent", [axis], TGraph_Array>;

// A `RoutineKind`, and the flags of `RoutineFacts` that hold, in their order there.
class TGraph_RoutineFacts<string kind, list<string> flags = []> {
  code cpp = "{.kind = RoutineKind::" # kind
      # !interleave(!foreach(flag, flags, ", ." # flag # " = true"), "") # "}";
}

// `routineName` is that of the runtime's kernel for this signature, or empty if it has none.
// `domain` is a `CoreSignature::Domain`.
class TGraph_Signature<string routineName, list<TGraph_Argument> operandList,
                       list<TGraph_Argument> resultList, string domain = "Floats",
                       TGraph_RoutineFacts facts = TGraph_RoutineFacts<"Other">> {
  string name = routineName;
  list<TGraph_Argument> operands = operandList;
  list<TGraph_Argument> results = resultList;
  defvar updated = !filter(i, !range(operandList), operandList[i].isUpdated) # [-1];
  code cpp = "CoreSignature{\"" # routineName # "\", CoreSignature::Domain::" # domain # ", {"
      # !interleave(!foreach(a, operandList, a.cpp), ", ") # "}, {"
      # !interleave(!foreach(a, resultList, a.cpp), ", ") # "}, " # !head(updated) # ", "
      # facts.cpp # "}";
  string shapes = !interleave(!foreach(a, operandList, a.text), ", ") # " → "
      # !interleave(!foreach(a, resultList, a.text), ", ");
  string elements = !cond(!eq(domain, "Floats"): "floats", !eq(domain, "Integers"): "bools or integers",
                          !eq(domain, "Doubles"): "f64",
                          !eq(domain, "Wide"): "floats or 64-bit integers", true: "any");
}

defvar TGraph_CoreTraits = [DeclareOpInterfaceMethods<TGraph_CoreOp>, TGraph_Batchable];

defvar TGraph_CoreMethods = [{
  ::llvm::SmallVector<::mlir::Value> $cppClass::buildBatched(Batch &batch, ::mlir::ValueRange operands) {
    return batchCoreOp(*this, batch, operands);
  }
}];

// `keywords` is the syntax of the `attributes`. An op whose extents depend on those, or on
// arithmetic, defines `inferShapes` itself.
class TGraph_CoreOpBase<string mnemonic, TGraph_Signature signature, dag attributes = (ins),
                        string keywords = "", bit hasOwnShapeRule = 0>
    : TGraph_ShapedOpBase<mnemonic, TGraph_CoreTraits> {
  code details = "";
  let description = "\n    Shapes: " # signature.shapes # ", after any batch axes. Elements: "
      # signature.elements # ".\n" # details;
  let arguments = !con(!dag(ins, !foreach(a, signature.operands, a.type),
                            !foreach(a, signature.operands, a.name)), attributes);
  let results = !dag(outs, !foreach(a, signature.results, a.type),
                     !foreach(a, signature.results, a.name));
  let assemblyFormat = "operands " # keywords # " attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = [{ static const CoreSignature &getStaticSignature(); }];
  let extraClassDefinition = TGraph_CoreMethods # [{
    ::llvm::LogicalResult $cppClass::verify() { return verifyCoreOp(*this); }
    const CoreSignature &$cppClass::getSignature() { return getStaticSignature(); }
    const CoreSignature &$cppClass::getStaticSignature() {
      static const CoreSignature signature = }] # signature.cpp # [{;
      return signature;
    }
  }] # !if(hasOwnShapeRule, "", [{
    void $cppClass::inferShapes(ShapeContext &shapes) { inferCoreShapes(*this, shapes); }
  }]);
}

#endif // TGRAPH_SIGNATURES_TD
