// Ops that solve for something, given a function in a region. The phase `solvers` replaces them.

#ifndef TGRAPH_EQUATIONOPS_TD
#define TGRAPH_EQUATIONOPS_TD

include "tgraph/Dialect/TGraphBase.td"

def TGraph_OdeMethod : I32EnumAttr<"OdeMethod", "how an equation is stepped", [
    I32EnumAttrCase<"Auto", 0, "auto">, I32EnumAttrCase<"Explicit", 1, "explicit">,
    I32EnumAttrCase<"Stiff", 2, "stiff">]> {
  let cppNamespace = "::tgraph";
}

def TGraph_SearchMethod : I32EnumAttr<"SearchMethod", "how a root or a minimum is looked for", [
    I32EnumAttrCase<"Newton", 0, "newton">, I32EnumAttrCase<"Between", 1, "between">,
    I32EnumAttrCase<"Downhill", 2, "downhill">, I32EnumAttrCase<"Bfgs", 3, "bfgs">,
    I32EnumAttrCase<"LimitedBfgs", 4, "lbfgs">]> {
  let cppNamespace = "::tgraph";
}

// The region may use values from outside, and the results have derivatives in those too.
class TGraph_SolverOp<string mnemonic>
    : TGraph_ShapedOpBase<mnemonic, [TGraph_Marker<"Solver">, SingleBlock], RecursiveMemoryEffects> {
  let regions = (region SizedRegion<1>:$region);
}

class TGraph_Limits<string rtol, string atol, string steps> {
  dag arguments = (ins DefaultValuedAttr<F64Attr, rtol>:$rtol, DefaultValuedAttr<F64Attr, atol>:$atol,
                       DefaultValuedAttr<I64Attr, steps>:$max_steps);
}

def TGraph_OdeOp : TGraph_SolverOp<"ode"> {
  let summary = "The solution of an ordinary differential equation";
  let description = [{
    The body takes the time and the state, which are of f64, and yields the state's slope. The `path`
    has a row for each of `times`, which must not decrease or come before `origin`. Otherwise the op
    raises `ValueError`. `jumps` are some times and a row for each, which is added to the state then.
    A reading at such a time is the one before the jump.

    Each step's error is near `atol + rtol * abs(state)`, and so is that of each derivative. For a
    start and jumps that add up to less than 1, `atol` shrinks with them, or if they are 0, with the
    state's greatest size so far. It also shrinks for an element that starts as a trace, and is
    dropped for one that grows back by itself from below it. If a step underflows, `max_steps` do not
    reach the next time, or an element grows back from too little for a float, the op raises
    `SolverError`. If it is `quiet`, it gives NaN and sets `failed` instead.

    No step is longer than the `resolution`. One is needed, if only an infinite one, where a
    `tgraph.foreign` or a `tgraph.routine` reads a float that moves with the time or the state. The phase
    cannot see into those, and so cannot tell how brief a pulse they might make.

    ```mlir
    // %one: f64 = 1
    // %zero: f64 = 0
    // %times: tensor<2xf64> = [1, 2]
    %path, %failed = tgraph.ode auto %one from %zero at %times {rtol = 1.0e-9}
        : (f64, f64, tensor<2xf64>) -> (tensor<2xf64>, i1) {
    ^bb0(%t: f64, %y: f64):
      %slope = tgraph.neg %y : f64
      tgraph.yield %slope : f64
    }
    // %path: tensor<2xf64> = [0.367879, 0.135335]
    ```
  }];
  let arguments = !con((ins TGraph_Array:$start, TGraph_Array:$origin, TGraph_Tensor:$times,
                            Variadic<TGraph_Tensor>:$jumps, TGraph_OdeMethod:$method),
                       TGraph_Limits<"1e-6", "1e-8", "100000">.arguments,
                       (ins OptionalAttr<F64Attr>:$resolution, UnitAttr:$quiet));
  let results = (outs TGraph_Tensor:$path, I1:$failed);
  let assemblyFormat = [{
    $method $start `from` $origin `at` $times (`jumps` $jumps^)? attr-dict
    `:` functional-type(operands, results) $region
  }];
}

def TGraph_IntegrateOp : TGraph_SolverOp<"integrate"> {
  let summary = "The integral of a function of one variable";
  let description = [{
    The body takes an f64, and yields an array of those. A limit may be infinite, and the function may
    be singular there. The error of each element is within `atol` or `rtol` of it, or within the rounding
    of its terms, and so is that of each derivative. If `max_steps` panels do not get there, the op
    raises `SolverError`. If it is `quiet`, it gives NaN and sets `failed` instead.

    No two points are further apart than the `resolution`, which is needed where `tgraph.ode` needs it.
    With a finite one, an infinite range raises `ValueError`.

    ```mlir
    // %zero: f64 = 0
    // %four: f64 = 4
    %area, %failed = tgraph.integrate %zero to %four : (f64, f64) -> (f64, i1) {
    ^bb0(%t: f64):
      %root = tgraph.sqrt %t : f64
      tgraph.yield %root : f64
    }
    // %area: f64 = 5.33333
    ```
  }];
  let arguments = !con((ins TGraph_Array:$lower, TGraph_Array:$upper),
                       TGraph_Limits<"1e-8", "0.0", "10000">.arguments,
                       (ins OptionalAttr<F64Attr>:$resolution, UnitAttr:$quiet));
  let results = (outs TGraph_Array:$area, I1:$failed);
  let assemblyFormat = "$lower `to` $upper attr-dict `:` functional-type(operands, results) $region";
}

class TGraph_SearchOp<string mnemonic, TGraph_Limits limits> : TGraph_SolverOp<mnemonic> {
  let arguments = !con((ins Variadic<TGraph_Array>:$starts, TGraph_SearchMethod:$method),
                       limits.arguments);
  let results = (outs TGraph_Array:$solution, I1:$converged);
  let assemblyFormat = "$method $starts attr-dict `:` functional-type($starts, results) $region";
}

def TGraph_RootOp : TGraph_SearchOp<"root", TGraph_Limits<"1.49012e-8", "0.0", "400">> {
  let summary = "Where a function is zero";
  let description = [{
    The body takes an array of f64, and yields one of its shape. `newton` searches from one start, in
    a trust region. `between` takes two scalars at which the function has opposite signs, and
    otherwise gives NaN. The solution is within `atol + rtol * abs(solution)` of the root. If
    `max_steps` do not find one, it is the best point so far, `converged` is false, and each
    derivative is NaN.

    ```mlir
    // %start: f64 = 1
    // %two: f64 = 2
    %x, %converged = tgraph.root newton %start : (f64) -> (f64, i1) {
    ^bb0(%u: f64):
      %square = tgraph.mul %u, %u : f64
      %excess = tgraph.sub %square, %two : f64
      tgraph.yield %excess : f64
    }
    // %x: f64 = 1.41421
    // %converged: i1 = true
    ```
  }];
}

def TGraph_MinimizeOp : TGraph_SearchOp<"minimize", TGraph_Limits<"1.48e-8", "1e-5", "15000">> {
  let summary = "Where a function has a local minimum";
  let description = [{
    The body takes an array of f64, and yields a scalar. `bfgs`, `lbfgs` and `newton` search from one
    start, until the gradient is within `atol` and the step within `rtol`. For a scalar, `between`
    stays within two bounds, and `downhill` starts from two points, or from three that bracket a
    minimum. Those two have their tolerances, and all have their failures, as `tgraph.root` does.

    ```mlir
    // %start: f64 = 0
    // %two: f64 = 2
    %x, %converged = tgraph.minimize bfgs %start : (f64) -> (f64, i1) {
    ^bb0(%u: f64):
      %growth = tgraph.exp %u : f64
      %gain = tgraph.mul %two, %u : f64
      %cost = tgraph.sub %growth, %gain : f64
      tgraph.yield %cost : f64
    }
    // %x: f64 = 0.693147
    // %converged: i1 = true
    ```
  }];
}

def TGraph_LaplaceOp : TGraph_SolverOp<"laplace"> {
  let summary = "Integrates a density by Laplace's method";
  let description = [{
    The body takes a vector of f64, and yields a log density. Newton's method finds its `mode` from
    `start`, with a sparse Hessian. `log_integral` is that of the normal curve which has the same value
    and curvature there. If `max_steps` do not find a point with no slope and a negative definite
    Hessian, the op raises `SolverError`. If it is `quiet`, it gives NaN and sets `failed` instead.

    ```mlir
    // %start: tensor<1xf64> = [0]
    // %two: f64 = 2
    %mode, %failed, %log_integral = tgraph.laplace %start
        : (tensor<1xf64>) -> (tensor<1xf64>, i1, f64) {
    ^bb0(%u: tensor<1xf64>):
      %rate = tgraph.exp %u : tensor<1xf64>
      %gain = tgraph.mul %u, %two : (tensor<1xf64>, f64) -> tensor<1xf64>
      %terms = tgraph.sub %gain, %rate : tensor<1xf64>
      %density = tgraph.reduce %terms <add over [0]> : tensor<1xf64> -> f64
      tgraph.yield %density : f64
    }
    // %mode: tensor<1xf64> = [0.693147]
    // %log_integral: f64 = -0.0413407
    ```
  }];
  let arguments = (ins TGraph_Tensor:$start, DefaultValuedAttr<I64Attr, "200">:$max_steps,
                       UnitAttr:$quiet);
  let results = (outs TGraph_Tensor:$mode, I1:$failed, F64:$log_integral);
  let assemblyFormat = "$start attr-dict `:` functional-type(operands, results) $region";
}

def TGraph_RecoverOp : TGraph_ShapedOpBase<"recover"> {
  let summary = "Gives its input back, and says whether a solver behind it failed";
  let description = [{
    Each `tgraph.ode`, `tgraph.integrate` and `tgraph.laplace` that the input is computed from becomes
    `quiet`, unless it is inside a derivative that this op is outside. A sampler can then reject the
    point, even if the NaN did not get as far as the log density.

    ```mlir
    // %zero: f64 = 0
    // %one: f64 = 1
    %area, %unread = tgraph.integrate %zero to %one : (f64, f64) -> (f64, i1) {
    ^bb0(%t: f64):
      %pole = tgraph.div %one, %t : f64
      tgraph.yield %pole : f64
    }
    %same, %failed = tgraph.recover %area : f64 -> f64
    // %failed: i1 = true
    ```
  }];
  let arguments = (ins TGraph_Array:$input);
  let results = (outs TGraph_Array:$result, I1:$failed);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

#endif // TGRAPH_EQUATIONOPS_TD
