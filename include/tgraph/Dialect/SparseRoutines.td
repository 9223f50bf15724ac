// The kernels for sparse matrices. `lib/Runtime/Sparse` implements each under the same name.

#ifndef TGRAPH_SPARSEROUTINES_TD
#define TGRAPH_SPARSEROUTINES_TD

include "tgraph/Dialect/Signatures.td"

defvar TGraph_Positions = [TGraph_Indices<"rows", ["Z"]>, TGraph_Indices<"columns", ["Z"]>];
defvar TGraph_Entries = !listconcat([TGraph_Data<"values", ["Z"]>], TGraph_Positions);
defvar TGraph_OnPatterns = TGraph_RoutineFacts<"Pattern">;

class TGraph_SparseDotRoutine<string routine> : TGraph_Signature<routine,
    !listconcat(TGraph_Entries, [TGraph_Data<"dense", ["N", "K"]>, TGraph_Extent<"height", "M">]),
    [TGraph_Data<"result", ["M", "K"]>], "Wide">;
class TGraph_SampledDotRoutine<string routine> : TGraph_Signature<routine,
    !listconcat(TGraph_Positions, [TGraph_Data<"lhs", ["M", "K"]>, TGraph_Data<"rhs", ["N", "K"]>]),
    [TGraph_Data<"result", ["Z"]>], "Wide">;
class TGraph_SparseProductRoutine<string routine> : TGraph_Signature<routine,
    !listconcat([TGraph_Data<"lhs", ["A"]>, TGraph_Indices<"lhsRows", ["A"]>,
                 TGraph_Indices<"lhsColumns", ["A"]>, TGraph_Data<"rhs", ["B"]>,
                 TGraph_Indices<"rhsRows", ["B"]>, TGraph_Indices<"rhsColumns", ["B"]>],
                TGraph_Positions),
    [TGraph_Data<"result", ["Z"]>], "Wide">;

def TGraph_MergePositionsRoutine : TGraph_Signature<"merge_positions",
    !listconcat(TGraph_Positions, [TGraph_Indices<"height">, TGraph_Indices<"width">]),
    [TGraph_Indices<"mergedRows", ["Z"]>, TGraph_Indices<"mergedColumns", ["Z"]>,
     TGraph_Indices<"places", ["Z"]>, TGraph_Indices<"count">], "Integers", TGraph_OnPatterns>;
def TGraph_ProductPositionsRoutine : TGraph_Signature<"product_positions",
    [TGraph_Indices<"lhsRows", ["A"]>, TGraph_Indices<"lhsColumns", ["A"]>,
     TGraph_Indices<"rhsRows", ["B"]>, TGraph_Indices<"rhsColumns", ["B"]>,
     TGraph_Extent<"room", "Z">],
    !listconcat(TGraph_Positions, [TGraph_Indices<"count">]), "Integers", TGraph_OnPatterns>;
def TGraph_SparseCorrelateRoutine : TGraph_Signature<"sparse_correlate",
    !listconcat(TGraph_Entries, [TGraph_Updated<"noise", ["K", "N"]>]),
    [TGraph_Data<"result", ["K", "N"]>]>;

// What depends on a pattern alone. lib/Runtime/Sparse/Plan.h describes it.
defvar TGraph_Plan = TGraph_Indices<"plan", ["A"]>;
defvar TGraph_SparseFactor = TGraph_Data<"factor", ["B"]>;

defvar TGraph_SparseRoutines = [
  TGraph_SparseDotRoutine<"sparse_dot">, TGraph_SparseDotRoutine<"absorbing_sparse_dot">,
  TGraph_SampledDotRoutine<"sampled_dot">, TGraph_SampledDotRoutine<"absorbing_sampled_dot">,
  TGraph_SparseProductRoutine<"sparse_product">,
  TGraph_SparseProductRoutine<"absorbing_sparse_product">,
  TGraph_MergePositionsRoutine, TGraph_ProductPositionsRoutine, TGraph_SparseCorrelateRoutine,
  TGraph_Signature<"compressed_dot",
    [TGraph_Data<"values", ["Z"]>, TGraph_Narrow<"counts", ["A"]>, TGraph_Narrow<"indices", ["Z"]>,
     TGraph_Data<"dense", ["N", "K"]>, TGraph_Extent<"height", "M">, TGraph_Flag<"byRows">,
     TGraph_Flag<"absorbing">],
    [TGraph_Data<"result", ["M", "K"]>], "Wide">,
  TGraph_Signature<"order_pattern",
    !listconcat(TGraph_Positions, [TGraph_Extent<"order", "N">]),
    [TGraph_Indices<"places", ["N"]>, TGraph_Indices<"planSize">, TGraph_Indices<"factorSize">],
    "Integers", TGraph_OnPatterns>,
  TGraph_Signature<"plan_factor",
    !listconcat(TGraph_Positions, [TGraph_Indices<"places", ["N"]>, TGraph_Extent<"size", "A">]),
    [TGraph_Plan], "Integers", TGraph_OnPatterns>,
  TGraph_Signature<"planned_factor",
    [TGraph_Plan, TGraph_Data<"values", ["Z"]>, TGraph_Extent<"size", "B">],
    [TGraph_SparseFactor], "Doubles">,
  TGraph_Signature<"planned_solve",
    [TGraph_Plan, TGraph_SparseFactor, TGraph_Updated<"rhs", ["N", "K"]>, TGraph_Flag<"half">],
    [TGraph_Data<"result", ["N", "K"]>], "Doubles">,
  TGraph_Signature<"planned_logdet",
    [TGraph_Plan, TGraph_SparseFactor], [TGraph_Data<"result">], "Doubles">,
  TGraph_Signature<"planned_inverse",
    [TGraph_Plan, TGraph_SparseFactor, TGraph_Data<"changes", ["K", "Z"]>],
    [TGraph_Data<"result", ["Z"]>], "Doubles">,
  TGraph_Signature<"planned_descent",
    !listconcat([TGraph_Plan], TGraph_Entries, [TGraph_Updated<"slope", ["N"]>]),
    [TGraph_Data<"step", ["N"]>], "Doubles">
];

#endif // TGRAPH_SPARSEROUTINES_TD
