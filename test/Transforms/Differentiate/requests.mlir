// RUN: tgraph-opt %s --tgraph-differentiate | FileCheck %s --implicit-check-not=tgraph.vjp \
// RUN:   --implicit-check-not=tgraph.jvp --implicit-check-not=tgraph.batch
// RUN: %check-rules %s differentiate

// CHECK-LABEL: @both_modes(
// CHECK:       tgraph.cos
// CHECK:       tgraph.absorbing_mul
// FIRES: expand-request
// SPARES: drop-marker
// ARGS: 0.5; 3
// GIVES: sin(x); cos(x) * seed; cos(x) * seed
func.func @both_modes(%x: f64, %seed: f64) -> (f64, f64, f64) {
  %y, %tangent = tgraph.jvp %x along %seed : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %sine = tgraph.sin %a : f64
    tgraph.yield %sine : f64
  }
  %same, %cotangent = tgraph.vjp %x weighted %seed : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %sine = tgraph.sin %a : f64
    tgraph.yield %sine : f64
  }
  return %y, %tangent, %cotangent : f64, f64, f64
}

// The inner request must not take the outer one's argument for its own.
// FIRES: expand-request
// ARGS: 3
// GIVES: 2 * x
func.func @nested(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %product, %inner = tgraph.jvp %a along %one : (f64, f64) -> (f64, f64) {
    ^bb0(%b: f64):
      %ab = tgraph.mul %a, %b : f64
      tgraph.yield %ab : f64
    }
    %outer = tgraph.mul %a, %inner : f64
    tgraph.yield %outer : f64
  }
  return %slope : f64
}

// FIRES: drop-marker
// SPARES: expand-request
// ARGS: 3
// GIVES: x
func.func @marker_alone(%x: f64) -> f64 {
  %fixed = tgraph.stop_gradient %x : f64 -> f64
  return %fixed : f64
}

// ARGS: 0.5; 2
// GIVES: exp(x * y) * y + 1 / (3 * cbrt(x) ** 2)
func.func @upstream_ops(%x: f64, %y: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %value, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %product = arith.mulf %a, %y : f64
    %power = math.exp %product : f64
    %root = math.cbrt %a : f64
    %isPositive = arith.cmpf ogt, %a, %one : f64
    %sum = scf.if %isPositive -> f64 {
      scf.yield %a : f64
    } else {
      %both = arith.addf %power, %root : f64
      scf.yield %both : f64
    }
    tgraph.yield %sum : f64
  }
  return %slope : f64
}

// A read of a table adds to one entry of its sum, and not a whole table at each step.
// CHECK-LABEL: @table_in_a_loop(
// CHECK:       tgraph.scan
// CHECK:       tgraph.scan {{.*}} [[SUM:%[^ ]+]] = {{[^ ]+}} : tensor<100xf64>)
// CHECK:       tgraph.inc_subtensor [[SUM]][{{.*}}] add
// SPARES: checkpoint-loop
func.func @table_in_a_loop(%table: tensor<100xf64>, %places: tensor<3xi64>) -> tensor<100xf64> {
  %one = tgraph.constant 1.0 : f64
  %steps = tgraph.constant 3 : i64
  %y, %slope = tgraph.vjp %table weighted %one : (tensor<100xf64>, f64) -> (f64, tensor<100xf64>) {
  ^bb0(%t: tensor<100xf64>):
    %last = tgraph.scan %i < %steps sequences(%k = %places : tensor<3xi64>) carries(%p = %one : f64) {
      %entry = tgraph.subtensor %t[%k] : tensor<100xf64> -> f64
      %next = tgraph.mul %p, %entry : f64
      tgraph.next carries(%next : f64)
    }
    tgraph.yield %last : f64
  }
  return %slope : tensor<100xf64>
}

// FIRES: checkpoint-loop
// ARGS: [1, -1]; 10001
// GIVES: (n + 1) * x ** n
// ARGS: [2, 3]; 0
// GIVES: [1, 1]
func.func @long_loop(%x: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (tensor<?xf64>, f64) -> (f64, tensor<?xf64>) {
  ^bb0(%a: tensor<?xf64>):
    %power = tgraph.scan %i < %n carries(%p = %a : tensor<?xf64>) {
      %next = tgraph.mul %p, %a : tensor<?xf64>
      tgraph.next carries(%next : tensor<?xf64>)
    }
    %sum = tgraph.reduce %power <add over [0]> : tensor<?xf64> -> f64
    tgraph.yield %sum : f64
  }
  return %slope : tensor<?xf64>
}

// Each step appends the sum of the squares so far.
// ARGS: [0.5, 1]; 2
// GIVES: 2 * x * (1 + 2 * (x @ x))
func.func @growing_carry(%x: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %one = tgraph.constant 1.0 : f64
  %back = tgraph.constant -1 : i64
  %y, %slope = tgraph.vjp %x weighted %one : (tensor<?xf64>, f64) -> (f64, tensor<?xf64>) {
  ^bb0(%a: tensor<?xf64>):
    %all = tgraph.scan %i < %n carries(%v = %a : tensor<?xf64> resizable) {
      %squares = tgraph.mul %v, %v : tensor<?xf64>
      %sum = tgraph.reduce %squares <add over [0]> : tensor<?xf64> -> f64
      %more = tgraph.make_vector(%sum) : (f64) -> tensor<1xf64>
      %next = tgraph.join %v, %more along 0 : (tensor<?xf64>, tensor<1xf64>) -> tensor<?xf64>
      tgraph.next carries(%next : tensor<?xf64>)
    }
    %last = tgraph.subtensor %all[%back] : tensor<?xf64> -> f64
    tgraph.yield %last : f64
  }
  return %slope : tensor<?xf64>
}

// The window holds the end of the prefix when there are few steps.
// ARGS: [2, 3]; 1
// GIVES: [1, 2]
// ARGS: [2, 3]; 0
// GIVES: [1, 1]
// ARGS: [2, 3]; 5
// GIVES: [0, 3]
func.func @window(%x: tensor<2xf64>, %n: i64) -> tensor<2xf64> {
  %one = tgraph.constant 1.0 : f64
  %c1 = tgraph.constant 1 : i64
  %y, %slope = tgraph.vjp %x weighted %one : (tensor<2xf64>, f64) -> (f64, tensor<2xf64>) {
  ^bb0(%a: tensor<2xf64>):
    %second = tgraph.subtensor %a[%c1] : tensor<2xf64> -> f64
    %rows = tgraph.scan %i < %n outputs(tensor<?xf64> after %a : tensor<2xf64> last 3) {
      tgraph.next rows(%second : f64)
    }
    %sum = tgraph.reduce %rows <add over [0]> : tensor<?xf64> -> f64
    tgraph.yield %sum : f64
  }
  return %slope : tensor<2xf64>
}

// ARGS: [1, 2, 3]; 2
// GIVES: diag(exp(x))[:n]
// ARGS: [1, 2]; 2
// GIVES: diag(exp(x))
func.func @mode_at_run_time(%x: tensor<?xf64>, %n: i64) -> tensor<?x?xf64> {
  %jacobian = tgraph.jacobian %x : (tensor<?xf64>) -> tensor<?x?xf64> {
  ^bb0(%a: tensor<?xf64>):
    %powers = tgraph.exp %a : tensor<?xf64>
    %first = tgraph.subtensor %powers[:%n] : tensor<?xf64> -> tensor<?xf64>
    tgraph.yield %first : tensor<?xf64>
  }
  return %jacobian : tensor<?x?xf64>
}

// CHECK-LABEL: @members_last(
// CHECK:       tgraph.exp {{.*}} : tensor<2x3xf64>
// ARGS: [[1, 2], [3, 4], [5, 6]]
// GIVES: exp(x).sum(1)
func.func @members_last(%x: tensor<3x2xf64>) -> tensor<3xf64> {
  %sums = tgraph.batch members_last %x : (tensor<3x2xf64>) -> tensor<3xf64> {
  ^bb0(%row: tensor<2xf64>):
    %powers = tgraph.exp %row : tensor<2xf64>
    %sum = tgraph.reduce %powers <add over [0]> : tensor<2xf64> -> f64
    tgraph.yield %sum : f64
  }
  return %sums : tensor<3xf64>
}
