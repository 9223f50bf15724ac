#ifndef TGRAPH_BASE_TD
#define TGRAPH_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TGraph_Dialect : Dialect {
  let name = "tgraph";
  let cppNamespace = "::tgraph";
  let summary = "Tensor graphs with NumPy's semantics";
  let description = [{
    - **Elements** are `i1` (bool), `i8` to `i64` (signed), `ui8` to `ui64`, `f32` and `f64`.
      Integers wrap. No op converts implicitly.
    - **An array** is a scalar or a ranked tensor. A scalar and a rank-0 tensor are interchangeable.
    - **Static extents are facts, not instructions.** Replacing `?` by a number never changes what
      an op does, and a declared extent that does not follow from the operands is checked at run
      time. Only `tgraph.broadcast` stretches an axis.
    - **Values, not buffers.** No op writes to an operand.
    - **Ops that can raise** are removed when dead, but never moved to where they would not have
      run. Errors carry the name of a Python exception.
    - **A function's argument** may have a `tgraph.name`, which is any text, and may be
      `tgraph.mutable`, which lets the function overwrite it. One marked `tgraph.data` is no
      parameter, so a sparse derivative may leave out the entries that its zeros cancel.
    - **A function marked `tgraph.lazy`** runs an op only if a branch that is taken needs it,
      wherever the op stands. The importer makes these, and the phase `scan` takes the mark off.
    - **A function marked `tgraph.host`** is another compiler's, and stays as it is. One marked
      `tgraph.keep_signature` is lowered to a function of the same name and type.
    - **The format** has version 2. Bytecode records that. Text may say so with `tgraph.version` on
      the module, and has version 1 if it does not. A newer version is refused.

    In each example, the comments above the code give its inputs, and those below give its results.
    [The rationale](rationale.md) says why the dialect is as it is.
  }];
  // Result shapes are reified as `index` values.
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let extraClassDeclaration = [{
    /// Raise it, and add an upgrade, whenever stored IR would no longer read or mean the same.
    static constexpr uint64_t kVersion = 2;
    static constexpr ::llvm::StringLiteral kVersionAttr = "tgraph.version";
    static constexpr ::llvm::StringLiteral kNameAttr = "tgraph.name";
    /// Marks an argument that many calls give one value. An array here is a sample of such values.
    static constexpr ::llvm::StringLiteral kFixedAttr = "tgraph.fixed";
    static constexpr ::llvm::StringLiteral kDataAttr = "tgraph.data";
    /// Marks a function whose ops run only if a branch that is taken needs them.
    static constexpr ::llvm::StringLiteral kLazyAttr = "tgraph.lazy";
    static constexpr ::llvm::StringLiteral kHostAttr = "tgraph.host";
    static constexpr ::llvm::StringLiteral kKeepSignatureAttr = "tgraph.keep_signature";

    static ::llvm::LogicalResult
    checkVersion(uint64_t version, ::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError);
  }];
  let hasCanonicalizer = 1;
  let hasOperationAttrVerify = 1;
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

def TGraph_Rng : TypeDef<TGraph_Dialect, "Rng"> {
  let mnemonic = "rng";
  let summary = "random generator state";
  let description = [{ A value: two draws from the same state give the same numbers. }];
}

def TGraph_List : TypeDef<TGraph_Dialect, "List"> {
  let mnemonic = "list";
  let summary = "list";
  let description = [{
    A list of arrays of one rank and element type, or of such lists: `!tgraph.list<tensor<?xf64>>`.
    Inside a function, a list may also hold generators or host objects.
  }];
  let parameters = (ins "::mlir::Type":$itemType);
  let assemblyFormat = "`<` $itemType `>`";
  let genVerifyDecl = 1;
}

def TGraph_Object : TypeDef<TGraph_Dialect, "Object"> {
  let mnemonic = "object";
  let summary = "host object";
  let description = [{ A value of the host's that only `tgraph.foreign` can look inside. }];
}

def TGraph_Scalar : Type<CPred<"::tgraph::isElementType($_self)">,
                         "bool, integer, f32 or f64 scalar">;
def TGraph_Array : Type<CPred<"::tgraph::isArrayType($_self)">,
                        "scalar or ranked tensor of bool, integer, f32 or f64">;
def TGraph_Tensor : Type<CPred<"::tgraph::isArrayType($_self) && ::tgraph::getRank($_self) > 0">,
                         "tensor of bool, integer, f32 or f64 with at least one axis">;
def TGraph_Value : Type<CPred<"::tgraph::isValueType($_self)">, "array, list, generator or host object">;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

def TGraph_Combiner : I32EnumAttr<"Combiner", "how a reduction joins two elements", [
    I32EnumAttrCase<"Add", 0, "add">, I32EnumAttrCase<"Mul", 1, "mul">,
    I32EnumAttrCase<"Maximum", 2, "maximum">, I32EnumAttrCase<"Minimum", 3, "minimum">,
    I32EnumAttrCase<"And", 4, "and">, I32EnumAttrCase<"Or", 5, "or">,
    I32EnumAttrCase<"Xor", 6, "xor">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_Update : I32EnumAttr<"Update", "how a write meets the old element", [
    I32EnumAttrCase<"Set", 0, "set">, I32EnumAttrCase<"Add", 1, "add">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_Structure : I32BitEnumAttr<"Structure", "what is known of a matrix", [
    I32BitEnumAttrCaseNone<"None", "general">, I32BitEnumAttrCaseBit<"Lower", 0, "lower">,
    I32BitEnumAttrCaseBit<"Upper", 1, "upper">,
    I32BitEnumAttrCaseBit<"PositiveDefinite", 2, "positive_definite">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_Reduction : AttrDef<TGraph_Dialect, "Reduction"> {
  let mnemonic = "reduction";
  let summary = "a combiner and the axes that it removes, in increasing order";
  let parameters = (ins EnumParameter<TGraph_Combiner>:$combiner, 
                        OptionalArrayRefParameter<"int64_t">:$axes);
  let assemblyFormat = "`<` $combiner (`over` ` ` `[` $axes^ `]`)? `>`";
}

def TGraph_Reductions : ArrayOfAttr<TGraph_Dialect, "Reductions", "reductions", "ReductionAttr"> {
  let assemblyFormat = "`[` (`]`) : ($value^ `]`)?";
}

//===----------------------------------------------------------------------===//
// Interfaces
//===----------------------------------------------------------------------===//

def TGraph_ShapedOp : OpInterface<"ShapedOp"> {
  let cppNamespace = "::tgraph";
  let description = [{
    States once what an op demands of its operands' extents, and the extents of its results. The
    verifier, static refinement, `tgraph.dim` and the run-time checks all read it, each through its
    own `ShapeContext`.
  }];
  let methods = [InterfaceMethod<"", "void", "inferShapes", (ins "::tgraph::ShapeContext &":$shapes)>];
  // Shape rules may rely on the ranks that the op's own verifier checks.
  let verifyWithRegions = 1;
  let verify = "return ::tgraph::verifyShapes($_op);";
}

def TGraph_ElementOp : OpInterface<"ElementOp"> {
  let cppNamespace = "::tgraph";
  let description = [{
    Applies a scalar function at each position. Tensor operands have one shape, and a scalar
    operand stands for itself everywhere.
  }];
  let methods = [StaticInterfaceMethod<"", "const ::tgraph::ElementFacts &", "getFacts", (ins),
                                       "return ConcreteOp::kFacts;">];
}

def TGraph_CoreOp : OpInterface<"CoreOp"> {
  let cppNamespace = "::tgraph";
  let description = [{
    An op with a signature that names the last axes of each operand and result. Any axes before
    those are a batch. All results have the batch, and an operand either has it or is shared.
  }];
  let methods = [InterfaceMethod<"", "const ::tgraph::CoreSignature &", "getSignature">];
}

def TGraph_BatchableOp : OpInterface<"BatchableOp"> {
  let cppNamespace = "::tgraph";
  let description = [{
    Says how axes pass through an op: those that it has, and new ones along which the operands of
    many such ops are stacked.
  }];
  let methods = [InterfaceMethod<[{
      Builds the op on `operands`. Each has either the axes of `batch` before those of the op's own
      operand, or that operand's rank, and then all members share it. The same holds for each
      result. Gives no results if this op cannot be batched on such operands.
    }], "::llvm::SmallVector<::mlir::Value>", "buildBatched",
    (ins "::tgraph::Batch &":$batch, "::mlir::ValueRange":$operands)>,
    InterfaceMethod<[{
      Where an axis of the op's one result comes from, if each position along it is made by itself.
      The op then gives any selection of those positions from the same selection of its operands'.
      Nothing if positions may mix there.
    }], "std::optional<::tgraph::AxisSources>", "traceAxis", (ins "int64_t":$axis), "",
    "return std::nullopt;">];
}

def TGraph_DifferentiableOp : OpInterface<"DifferentiableOp"> {
  let cppNamespace = "::tgraph";
  let description = [{
    An op that the phase `differentiate` has rules for. It may be of any dialect. That phase
    attaches this interface to tgraph's own ops, and to those of `arith` and `math`.
  }];
  let methods = [
    InterfaceMethod<"Gives the results their tangents, which are linear in those of the operands.",
                    "void", "pushForward", (ins "::tgraph::Pushforward &":$sweep)>,
    InterfaceMethod<[{
      Adds to the operands' cotangents. An op that has no cheaper way calls `sweep.transpose`.
    }], "void", "pullBack", (ins "::tgraph::Pullback &":$sweep)>];
}

def TGraph_LowerableOp : OpInterface<"LowerableOp"> {
  let cppNamespace = "::tgraph";
  let description = [{
    An op that `--convert-tgraph-to-linalg` can lower. It may be of any dialect, and must have no
    memory effects. Lowering attaches this interface to tgraph's own ops.
  }];
  let methods = [InterfaceMethod<"Emits upstream ops that compute every result.", "void", "lower",
                                 (ins "::tgraph::Lowering &":$lowering)>];
}

defvar TGraph_Batchable = DeclareOpInterfaceMethods<TGraph_BatchableOp>;
defvar TGraph_TracesAxes = DeclareOpInterfaceMethods<TGraph_BatchableOp, ["traceAxis"]>;

//===----------------------------------------------------------------------===//
// Traits, which Traits.h describes
//===----------------------------------------------------------------------===//

class TGraph_Marker<string name> : NativeOpTrait<name> { let cppNamespace = "::tgraph"; }

def TGraph_Predicate : TGraph_Marker<"Predicate">;
def TGraph_MovesElements : TGraph_Marker<"MovesElements">;
def TGraph_TakesTrailingAxes : TGraph_Marker<"TakesTrailingAxes">;
def TGraph_View : TraitList<[TGraph_MovesElements, TGraph_Marker<"NeedsNoMemory">]>;
def TGraph_AxisView : TraitList<[TGraph_View, TGraph_Marker<"ArrangesAxes">]>;
def TGraph_Identity : TraitList<[TGraph_View, TGraph_Marker<"KeepsElementsInPlace">]>;

//===----------------------------------------------------------------------===//
// Op base classes
//===----------------------------------------------------------------------===//

class TGraph_Trait<string name, code declaration, code definition>
    : NativeOpTrait<name, [], declaration, definition> {
  let cppNamespace = "::tgraph";
}

// One pattern often serves many ops, so each op picks its own from one list.
def TGraph_SharesPatterns : TGraph_Trait<"SharesPatterns", "", [{
  void $cppClass::getCanonicalizationPatterns(::mlir::RewritePatternSet &patterns,
                                              ::mlir::MLIRContext *) {
    addCanonicalizationPatternsOf(getOperationName(), patterns);
  }
}]>;

// Answers upstream's questions from the op's shape rule.
def TGraph_HasShapeRule : TGraph_Trait<"HasShapeRule", [{
  ::mlir::Speculation::Speculatability getSpeculatability();
  ::llvm::LogicalResult reifyResultShapes(::mlir::OpBuilder &, ::mlir::ReifiedRankedShapedTypeDims &);
}], [{
  ::mlir::Speculation::Speculatability $cppClass::getSpeculatability() {
    return findSpeculatability(*this);
  }
  ::llvm::LogicalResult $cppClass::reifyResultShapes(::mlir::OpBuilder &builder,
                                                     ::mlir::ReifiedRankedShapedTypeDims &shapes) {
    return reifyShapes(*this, builder, shapes);
  }
}]>;

class TGraph_Op<string mnemonic, list<Trait> traits = []>
    : Op<TGraph_Dialect, mnemonic, traits # [TGraph_SharesPatterns]> {
  let hasCanonicalizer = 1;
}

// Such an op may be speculated wherever its types and constant operands show that it cannot raise.
class TGraph_ShapedOpBase<string mnemonic, list<Trait> traits = [], Trait effects = NoMemoryEffect>
    : TGraph_Op<mnemonic, traits # [effects, DeclareOpInterfaceMethods<TGraph_ShapedOp>,
                                    TGraph_HasShapeRule, ConditionallySpeculatable,
                                    ReifyRankedShapedTypeOpInterface]> {
  let hasVerifier = 1;
}

// An op whose regions may hold ops of any dialect, and so has their effects.
class TGraph_RegionOp<string mnemonic, list<Trait> traits, list<string> branchMethods>
    : TGraph_ShapedOpBase<mnemonic, traits # [SingleBlock,
          DeclareOpInterfaceMethods<RegionBranchOpInterface, branchMethods # ["areTypesCompatible"]>],
          RecursiveMemoryEffects>;

#endif // TGRAPH_BASE_TD
