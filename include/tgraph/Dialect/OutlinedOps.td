// Ops whose region becomes a function of its own, which the runtime calls.

#ifndef TGRAPH_OUTLINEDOPS_TD
#define TGRAPH_OUTLINEDOPS_TD

include "tgraph/Dialect/TGraphBase.td"

class TGraph_OutlinedOp<string mnemonic, list<Trait> traits>
    : TGraph_Op<mnemonic, traits # [IsolatedFromAbove, RecursiveMemoryEffects, SingleBlock]> {
  let results = (outs Variadic<TGraph_Array>:$results);
  let regions = (region SizedRegion<1>:$region);
  let hasVerifier = 1;
}

def TGraph_OnceOp : TGraph_OutlinedOp<"once", []> {
  let summary = "Work on fixed data alone, which the first call does for all";
  let description = [{
    The region sees no value from outside but its `inputs`, and holds no `tgraph.foreign`. The inputs
    are arguments of the function that are marked `tgraph.fixed`. With any, the work is done once
    for each binding of those, or at each call if the caller has made no binding.

    With `while_same`, the inputs may be any arrays. Each call compares them with those for which the
    work was last done, and does it again if they differ.

    ```mlir
    %logs = tgraph.once -> tensor<2xf64> {
      %data = tgraph.constant dense<[1.0, 2.0]> : tensor<2xf64>
      %0 = tgraph.log %data : tensor<2xf64>
      tgraph.yield %0 : tensor<2xf64>
    }
    // %logs: tensor<2xf64> = [0, 0.693147]
    ```
  }];
  let arguments = (ins Variadic<TGraph_Array>:$inputs, UnitAttr:$whileSame);
  let assemblyFormat = [{
    (`while_same` $whileSame^)? ($inputs^ `:` type($inputs))? `->` type($results) $region attr-dict
  }];
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$results),
                            "build($_builder, $_state, results, ::mlir::ValueRange(), false);">];
}

def TGraph_TilesOp : TGraph_OutlinedOp<"tiles", [AttrSizedOperandSegments]> {
  let summary = "Runs the body on a few rows at a time, in several threads";
  let description = [{
    The body sees `tileRows` rows of each `split` tensor, that count for each `split` i64, and all
    of each `shared` operand. The results of the tiles are joined along their first axis, except for
    the last ones, which `reductions` combine element by element. A thread takes at least `taskRows`
    rows at once. The order of combining depends on these sizes alone.

    If the `split` operands differ in length, the body runs once on all of them.

    ```mlir
    // %x: tensor<?xf64> = [1, 2, 3]
    // %tileRows: i64 = 2
    // %taskRows: i64 = 2
    %total = tgraph.tiles of %tileRows tasks of %taskRows split(%x : tensor<?xf64>)
        reduce [<add>] -> f64 {
    ^bb0(%tile: tensor<?xf64>):
      %sum = tgraph.reduce %tile <add over [0]> : tensor<?xf64> -> f64
      tgraph.yield %sum : f64
    }
    // %total: f64 = 6
    ```
  }];
  let arguments = (ins I64:$tileRows, I64:$taskRows, Variadic<TGraph_Array>:$split,
                       Variadic<TGraph_Array>:$shared, OptionalAttr<TGraph_Reductions>:$reductions);
  let assemblyFormat = [{
    `of` $tileRows `tasks` `of` $taskRows `split` `(` $split `:` type($split) `)`
    (`shared` `(` $shared^ `:` type($shared) `)`)? (`reduce` $reductions^)? `->` type($results)
    $region attr-dict
  }];
  let extraClassDeclaration = [{
    /// The operands that the body's arguments stand for.
    ::mlir::OperandRange getInputs() { return getOperands().drop_front(2); }
    /// Nothing if the runtime cannot combine such elements in that way.
    static std::optional<runtime::TileJoin> findJoin(Combiner combiner, ::mlir::Type element);
    std::optional<runtime::TileJoin> getJoin(unsigned result);
  }];
}

#endif // TGRAPH_OUTLINEDOPS_TD
