// RUN: tgraph-opt %s --tgraph-solvers | FileCheck %s --implicit-check-not=tgraph.ode
// RUN: %check-rules %s solvers

!vector = tensor<?xf64>

// With no derivative around it, an equation is plain loops. Only a stiff step would take one.
// CHECK-LABEL: @doses(
// CHECK-NOT:   tgraph.custom_derivative
// CHECK:       tgraph.scan
// CHECK:       tgraph.scan
// CHECK-NOT:   tgraph.jvp
// CHECK:       "SolverError"
// FIRES: expand-solver
// ALWAYS: expand-solver
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: 0.5; [1, 3]
// GIVES: [exp(-k * t[0]), exp(-k * t[1]) + 4 * exp(-k * (t[1] - 2))]
func.func @doses(%k: f64, %t: !vector) -> !vector {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %when = tgraph.constant dense<2.0> : tensor<1xf64>
  %amount = tgraph.constant dense<4.0> : tensor<1xf64>
  %path, %failed = tgraph.ode explicit %one from %zero at %t jumps %when, %amount
      {rtol = 1.0e-14, atol = 0.0}
      : (f64, f64, !vector, tensor<1xf64>, tensor<1xf64>) -> (!vector, i1) {
  ^bb0(%time: f64, %y: f64):
    %loss = tgraph.mul %k, %y : f64
    %slope = tgraph.neg %loss : f64
    tgraph.yield %slope : f64
  }
  return %path : !vector
}

// A few parameters get a column each, in the same loops. The rule only reads those.
// CHECK-LABEL: @by_columns(
// CHECK:       tgraph.scan
// CHECK:       tgraph.custom_derivative
// CHECK-NOT:   tgraph.scan
// CHECK:       return
// FIRES: expand-solver
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: 0.5
// GIVES: -2 * exp(-2 * k)
func.func @by_columns(%k: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %times = tgraph.constant dense<2.0> : tensor<1xf64>
  %value, %gradient = tgraph.vjp %k weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%rate: f64):
    %path, %failed = tgraph.ode explicit %one from %zero at %times {rtol = 1.0e-14, atol = 0.0}
        : (f64, f64, tensor<1xf64>) -> (tensor<1xf64>, i1) {
    ^bb0(%time: f64, %y: f64):
      %loss = tgraph.mul %rate, %y : f64
      %slope = tgraph.neg %loss : f64
      tgraph.yield %slope : f64
    }
    %last = tgraph.reduce %path <add over [0]> : tensor<1xf64> -> f64
    tgraph.yield %last : f64
  }
  return %gradient : f64
}

// With any number of parameters, the rule solves the adjoint equation.
// CHECK-LABEL: @by_adjoint(
// CHECK:       tgraph.custom_derivative
// CHECK:       tgraph.scan
// FIRES: expand-solver
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: [0.5, 0.25]
// GIVES: [-2 * exp(-2 * (k[0] + k[1]))] * 2
func.func @by_adjoint(%k: !vector) -> !vector {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %times = tgraph.constant dense<2.0> : tensor<1xf64>
  %value, %gradient = tgraph.vjp %k weighted %one : (!vector, f64) -> (f64, !vector) {
  ^bb0(%rates: !vector):
    %path, %failed = tgraph.ode auto %one from %zero at %times {rtol = 1.0e-14, atol = 0.0}
        : (f64, f64, tensor<1xf64>) -> (tensor<1xf64>, i1) {
    ^bb0(%time: f64, %y: f64):
      %losses = tgraph.mul %rates, %y : (!vector, f64) -> !vector
      %loss = tgraph.reduce %losses <add over [0]> : !vector -> f64
      %slope = tgraph.neg %loss : f64
      tgraph.yield %slope : f64
    }
    %last = tgraph.reduce %path <add over [0]> : tensor<1xf64> -> f64
    tgraph.yield %last : f64
  }
  return %gradient : !vector
}

// The derivative of a root is not that of its loop.
// CHECK-LABEL: @cube_root(
// CHECK:       tgraph.scan
// CHECK:       tgraph.custom_derivative
// CHECK-NOT:   tgraph.scan
// CHECK:       return
// FIRES: expand-solver
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: 8
// GIVES: a ** (-2 / 3) / 3
func.func @cube_root(%a: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %value, %slope = tgraph.jvp %a along %one : (f64, f64) -> (f64, f64) {
  ^bb0(%target: f64):
    %x, %converged = tgraph.root newton %one : (f64) -> (f64, i1) {
    ^bb0(%u: f64):
      %cube = tgraph.mul %u, %u, %u : f64
      %excess = tgraph.sub %cube, %target : f64
      tgraph.yield %excess : f64
    }
    tgraph.yield %x : f64
  }
  return %slope : f64
}

// The search has inexact steps, and the result an exact factor.
// CHECK-LABEL: @counts(
// CHECK:       tgraph.scan
// CHECK:         tgraph.matrix_entries
// CHECK:         tgraph.sparse_descent
// CHECK:       tgraph.sparse_logdet
// CHECK:       "SolverError"
// FIRES: expand-solver
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: [3, 40]
// GIVES: log(y); sum(y * log(y) - y + log(2 * pi / y) / 2)
// ARGS: [3, 0]
// GIVES: SolverError
func.func @counts(%y: !vector) -> (!vector, f64) {
  %zero = tgraph.constant 0.0 : f64
  %n = tgraph.dim %y[0] : !vector
  %start = tgraph.alloc %zero to [%n] : f64 -> !vector
  %mode, %failed, %log_integral = tgraph.laplace %start : (!vector) -> (!vector, i1, f64) {
  ^bb0(%u: !vector):
    %rate = tgraph.exp %u : !vector
    %gain = tgraph.mul %u, %y : !vector
    %terms = tgraph.sub %gain, %rate : !vector
    %density = tgraph.reduce %terms <add over [0]> : !vector -> f64
    tgraph.yield %density : f64
  }
  return %mode, %log_integral : !vector, f64
}

// A pulse is watched for in a loop whose carry grows. It is far narrower than any step would be.
// CHECK-LABEL: @growing_carry(
// CHECK:       resizable
// FIRES: expand-solver
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: 37.3; [1000000]; 1
// GIVES: [sqrt(pi)]
func.func @growing_carry(%centre: f64, %t: !vector, %n: i64) -> !vector {
  %zero = tgraph.constant 0.0 : f64
  %none = tgraph.alloc %zero to [%n] : f64 -> !vector
  %path, %failed = tgraph.ode explicit %zero from %zero at %t {rtol = 1.0e-14, atol = 1.0e-15}
      : (f64, f64, !vector) -> (!vector, i1) {
  ^bb0(%time: f64, %y: f64):
    %all = tgraph.scan %i < %n carries(%v = %none : !vector resizable) {
      %sum = tgraph.reduce %v <add over [0]> : !vector -> f64
      %late = tgraph.add %time, %sum : f64
      %u = tgraph.sub %late, %centre : f64
      %square = tgraph.mul %u, %u : f64
      %exponent = tgraph.neg %square : f64
      %pulse = tgraph.exp %exponent : f64
      %more = tgraph.make_vector(%pulse) : (f64) -> tensor<1xf64>
      %next = tgraph.join %v, %more along 0 : (!vector, tensor<1xf64>) -> !vector
      tgraph.next carries(%next : !vector)
    }
    %slope = tgraph.reduce %all <add over [0]> : !vector -> f64
    tgraph.yield %slope : f64
  }
  return %path : !vector
}
