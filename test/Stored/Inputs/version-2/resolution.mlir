module attributes {tgraph.version = 2} {
  func.func @main(%k: f64, %times: tensor<1xf64>) -> (tensor<1xf64>, f64) {
    %path, %0 = tgraph.ode auto %k from %k at %times {resolution = 0.25}
        : (f64, f64, tensor<1xf64>) -> (tensor<1xf64>, i1) {
    ^bb0(%t: f64, %y: f64):
      tgraph.yield %t : f64
    }
    %one = tgraph.constant 1.0 : f64
    %area, %1 = tgraph.integrate %one to %k {resolution = 0.5} : (f64, f64) -> (f64, i1) {
    ^bb0(%t: f64):
      tgraph.yield %t : f64
    }
    return %path, %area : tensor<1xf64>, f64
  }
}
