module attributes {tgraph.version = 2} {
  func.func @main(%k: f64) -> (tensor<1xf64>, f64, f64, f64, i1) {
    %zero = tgraph.constant 0.0 : f64
    %one = tgraph.constant 1.0 : f64
    %ones = tgraph.constant dense<1.0> : tensor<1xf64>
    %zeros = tgraph.constant dense<0.0> : tensor<1xf64>
    %path, %0 = tgraph.ode stiff %one from %zero at %ones jumps %zeros, %ones {max_steps = 99, quiet}
        : (f64, f64, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>) -> (tensor<1xf64>, i1) {
    ^bb0(%t: f64, %y: f64):
      tgraph.yield %k : f64
    }
    %area, %1 = tgraph.integrate %zero to %k {rtol = 1.0e-9} : (f64, f64) -> (f64, i1) {
    ^bb0(%t: f64):
      tgraph.yield %t : f64
    }
    %root, %2 = tgraph.root newton %one : (f64) -> (f64, i1) {
    ^bb0(%u: f64):
      %excess = tgraph.sub %u, %k : f64
      tgraph.yield %excess : f64
    }
    %best, %3 = tgraph.minimize between %one, %k : (f64, f64) -> (f64, i1) {
    ^bb0(%u: f64):
      tgraph.yield %u : f64
    }
    %same, %failed = tgraph.recover %area : f64 -> f64
    %isLarge = tgraph.lt %one, %k : (f64, f64) -> i1
    %checked = tgraph.check %same if %isLarge else "ValueError" "{0} is small"(%k : f64) : f64 -> f64
    return %path, %checked, %root, %best, %failed : tensor<1xf64>, f64, f64, f64, i1
  }
}
