#ifndef TGRAPH_CONTROLOPS_TD
#define TGRAPH_CONTROLOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_ScanOp : TGraph_RegionOp<"scan", [AttrSizedOperandSegments],
                                    ["getEntrySuccessorOperands"]> {
  let summary = "A loop over sequences, with carried state and stacked outputs";
  let description = [{
    Runs the body up to `steps` times. The body sees the step index, one row of each sequence, the
    carries, and any value defined outside. The results are the final carries, then the outputs: the
    rows that the steps gave, stacked after the output's prefix if it has one.

    A carry keeps its shape unless it is `resizable`, and all rows of an output have one shape;
    otherwise the op raises `ValueError`, as it does for a sequence that is too short. Negative
    steps raise `IndexError`. With no rows and no prefix, an output's dynamic extents are 0.

    An output with a prefix that keeps only its last three rows is written `outputs(tensor<?xf64>
    after %first : tensor<1xf64> last 3)`, and a carry that may change shape `%s = %start :
    tensor<1xf64> as tensor<?xf64> resizable`.

    ```mlir
    // %xs: tensor<3xf64> = [1, 2, 3]
    // %n: i64 = 3
    // %zero: f64 = 0
    %total, %sums = tgraph.scan %i < %n sequences(%x = %xs : tensor<3xf64>)
        carries(%sum = %zero : f64) outputs(tensor<?xf64>) {
      %next = tgraph.add %sum, %x : f64
      tgraph.next carries(%next : f64) rows(%next : f64)
    }
    // %total: f64 = 6
    // %sums: tensor<?xf64> = [1, 3, 6]
    ```
  }];
  let arguments = (ins I64:$steps, Variadic<TGraph_Tensor>:$sequences, Variadic<TGraph_Value>:$inits,
                       Variadic<TGraph_Tensor>:$prefixes, DenseBoolArrayAttr:$resizable,
                       DenseBoolArrayAttr:$prefixed, DenseI64ArrayAttr:$windows);
  let results = (outs Variadic<TGraph_Value>:$results);
  let regions = (region SizedRegion<1>:$region);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    NextOp getNext();
    ::mlir::BlockArgument getStepIndex() { return getBody()->getArgument(0); }
    ::mlir::Block::BlockArgListType getSequenceArgs() {
      return getBody()->getArguments().slice(1, getSequences().size());
    }
    ::mlir::Block::BlockArgListType getCarryArgs() {
      return getBody()->getArguments().take_back(getInits().size());
    }
    ::mlir::ResultRange getFinalCarries() { return getResults().take_front(getInits().size()); }
    ::mlir::ResultRange getOutputs() { return getResults().drop_front(getInits().size()); }

    /// One entry for each output, which is null where it has no prefix.
    ::llvm::SmallVector<::mlir::Value> getOutputPrefixes();
  }];
}

def TGraph_NextOp : TGraph_ShapedOpBase<"next", [AttrSizedOperandSegments, Terminator,
    HasParent<"ScanOp">, DeclareOpInterfaceMethods<RegionBranchTerminatorOpInterface>]> {
  let summary = "Ends a step of a scan";
  let description = [{
    Gives the next value of each carry, and a row for each output. The step on which `until` is true
    is kept, and is the last.

    ```mlir
    // %n: i64 = 100
    // %start: f64 = 1
    // %bound: f64 = 10
    %power = tgraph.scan %i < %n carries(%x = %start : f64) {
      %twice = tgraph.add %x, %x : f64
      %isLarge = tgraph.lt %bound, %twice : (f64, f64) -> i1
      tgraph.next carries(%twice : f64) until %isLarge
    }
    // %power: f64 = 16
    ```
  }];
  let arguments = (ins Variadic<TGraph_Value>:$carries, Variadic<TGraph_Array>:$rows,
                       Optional<I1>:$until);
  let assemblyFormat = [{
    (`carries` `(` $carries^ `:` type($carries) `)`)? (`rows` `(` $rows^ `:` type($rows) `)`)?
    (`until` $until^)? attr-dict
  }];
}

def TGraph_IfElseOp : TGraph_RegionOp<"ifelse", [NoRegionArguments],
                                      ["getEntrySuccessorRegions", "getRegionInvocationBounds"]> {
  let summary = "Runs one of two regions";
  let description = [{
    Each region yields a value for each result, of that result's rank and element type. An op in the
    region that is not taken does not run, and so cannot raise.

    ```mlir
    // %positive: i1 = true
    // %x: f64 = 2
    %y = tgraph.ifelse %positive -> f64 {
      %log = tgraph.log %x : f64
      tgraph.yield %log : f64
    } else {
      tgraph.yield %x : f64
    }
    // %y: f64 = 0.693147
    ```
  }];
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<TGraph_Value>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = "$condition (`->` type($results)^)? $thenRegion `else` $elseRegion attr-dict";
  let extraClassDeclaration = [{ YieldOp getYield(unsigned region); }];
}

def TGraph_YieldOp : TGraph_Op<"yield", [Pure, ReturnLike, Terminator,
    ParentOneOf<["BatchOp", "CustomDerivativeOp", "ElemwiseOp", "IfElseOp", "IntegrateOp",
                 "JacobianOp", "JvpOp", "LaplaceOp", "MatrixEntriesOp", "MinimizeOp", "OdeOp",
                 "OnceOp", "RootOp", "TilesOp", "VjpOp"]>]> {
  let summary = "Gives the results of a region";
  let description = [{
    There is a value for each result of the op that holds the region.

    ```mlir
    // %positive: i1 = false
    // %x: f64 = -2
    %y = tgraph.ifelse %positive -> f64 {
      %log = tgraph.log %x : f64
      tgraph.yield %log : f64
    } else {
      tgraph.yield %x : f64
    }
    // %y: f64 = -2
    ```
  }];
  let arguments = (ins Variadic<TGraph_Value>:$values);
  let assemblyFormat = "$values attr-dict (`:` type($values)^)?";
}

def TGraph_CheckOp : TGraph_ShapedOpBase<"check",
    [TGraph_TracesAxes, TGraph_Identity, TGraph_TakesTrailingAxes]> {
  let summary = "Gives a value back, or raises";
  let description = [{
    `{0}` and `{1}` in the message stand for the `details`, and `{{` for a brace. A detail is an
    i64, or is written `%t : f64`. A check whose result is not used does not run.

    ```mlir
    // %x: f64 = 2
    // %positive: i1 = true
    %y = tgraph.check %x if %positive else "ValueError" "the scale must be positive" : f64 -> f64
    // %y: f64 = 2
    ```
  }];
  let arguments = (ins TGraph_Value:$input, I1:$condition, Variadic<AnyTypeOf<[I64, F64]>>:$details,
                       StrAttr:$exception, StrAttr:$message);
  let results = (outs TGraph_Value:$result);
  let assemblyFormat = [{
    $input `if` $condition `else` $exception $message ``
    custom<Details>($details, type($details)) attr-dict `:` type($input) `->` type($result)
  }];
}

def TGraph_RandomOp : TGraph_ShapedOpBase<"random", [AttrSizedOperandSegments]> {
  let summary = "Draws from a distribution, as NumPy's Generator would";
  let description = [{
    Makes one draw for each position of `size`, in C order, and gives the generator's next state. A
    parameter is shared by all draws, or has `size` as its leading extents. Parameters and draws are
    f64 or i64, as the distribution says. A bad parameter raises `ValueError`.

    ```mlir
    // %rng: !tgraph.rng = 42
    // %mean: f64 = 10
    // %scale: tensor<2xf64> = [0.5, 2]
    // %n: i64 = 2
    %next, %z = tgraph.random "normal"(%mean, %scale) size [%n] from %rng
        : (f64, tensor<2xf64>) -> tensor<2xf64>
    // %z: tensor<2xf64> = [10.1524, 7.92003]
    ```
  }];
  let arguments = (ins TGraph_Rng:$rng, Variadic<TGraph_Array>:$parameters, Variadic<I64>:$size,
                       StrAttr:$distribution);
  let results = (outs TGraph_Rng:$next, TGraph_Array:$draws);
  let assemblyFormat = [{
    $distribution `(` $parameters `)` (`size` ` ` `[` $size^ `]`)? `from` $rng attr-dict
    `:` functional-type($parameters, $draws)
  }];
  let extraClassDeclaration = [{
    /// 1 if each draw takes a vector for this parameter, and otherwise 0.
    unsigned getCoreRank(::mlir::OpOperand &parameter);
  }];
}

def TGraph_ForeignOp : TGraph_Op<"foreign", [NoMemoryEffect]> {
  let summary = "A pure function that the host computes";
  let description = [{
    The host knows the function by `id`; `label` is for people. This is how a PyTensor Op without a
    lowering runs through its `perform`. With the id -1 and an empty list as its operand, it calls
    nothing: it stands for a generator or a host object that a branch did not make and nothing
    reads.

    ```mlir
    // %x: tensor<?xf64> = ...
    %sorted = tgraph.foreign 0 "Sort"(%x) : (tensor<?xf64>) -> tensor<?xf64>
    ```
  }];
  let arguments = (ins Variadic<TGraph_Value>:$inputs, I64Attr:$id, StrAttr:$label);
  let results = (outs Variadic<TGraph_Value>:$results);
  let assemblyFormat = "$id $label `(` $inputs `)` attr-dict `:` functional-type($inputs, $results)";
}

#endif // TGRAPH_CONTROLOPS_TD
