// ARGS: [1, 2]
// GIVES: diag(2 * x); 2 * x * x; x
func.func @requests(%x: tensor<2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>) {
  %one = tgraph.constant 1.0 : f64
  %jacobian = tgraph.jacobian reverse %x : (tensor<2xf64>) -> tensor<2x2xf64> {
  ^bb0(%a: tensor<2xf64>):
    %square = tgraph.mul %a, %a : tensor<2xf64>
    tgraph.yield %square : tensor<2xf64>
  }
  %tangents, %slopes = tgraph.batch members_last %x : (tensor<2xf64>) -> (tensor<2xf64>, tensor<2xf64>) {
  ^bb0(%row: f64):
    %y, %tangent = tgraph.jvp %row along %row : (f64, f64) -> (f64, f64) {
    ^bb0(%a: f64):
      %square = tgraph.mul %a, %a : f64
      tgraph.yield %square : f64
    }
    %z, %slope = tgraph.vjp %row weighted %one : (f64, f64) -> (f64, f64) {
    ^bb0(%a: f64):
      %fixed = tgraph.stop_gradient %a : f64 -> f64
      %marked = tgraph.no_derivative %fixed "it is fixed" : f64 -> f64
      %same = tgraph.custom_derivative %marked of %a : (f64, f64) -> f64 pullback {
      ^bb0(%result: f64, %cotangent: f64):
        tgraph.yield %cotangent : f64
      } pushforward {
      ^bb0(%result: f64, %change: f64):
        tgraph.yield %change : f64
      }
      %product = tgraph.mul %same, %marked : f64
      tgraph.yield %product : f64
    }
    tgraph.yield %tangent, %slope : f64, f64
  }
  return %jacobian, %tangents, %slopes : tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>
}

func.func @elements(%orders: f64, %x: f64, %m: tensor<2x2xf64>) {
  %0 = tgraph.absorbing_mul %x, %x : f64
  %1 = tgraph.log_gammainc %x, %x : f64
  %2 = tgraph.log_gammaincc %x, %x : f64
  %3 = tgraph.log_betainc %x, %x, %x : f64
  %4 = tgraph.log_betaincc %x, %x, %x : f64
  %5 = tgraph.log_gammainc_partial %orders, %x, %x : f64
  %6 = tgraph.log_gammaincc_partial %orders, %x, %x : f64
  %7 = tgraph.log_betainc_partial %orders, %x, %x, %x : f64
  %8 = tgraph.log_betaincc_partial %orders, %x, %x, %x : f64
  %9 = tgraph.jv_partial %orders, %x, %x : f64
  %10 = tgraph.ive_partial %orders, %x, %x : f64
  %11 = tgraph.kve_partial %orders, %x, %x : f64
  %12 = tgraph.hyp2f1_partial %orders, %x, %x, %x, %x : f64
  %product = tgraph.dot absorbing %m, %m : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  return
}
