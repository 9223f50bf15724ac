func.func @main(%v: tensor<?xf64>) -> (f64, tensor<?xf64>, tensor<?xf64>, f64) {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %total = tgraph.logsumexp %v over [0] : tensor<?xf64> -> f64
  %shares = tgraph.softmax %v over [0] : tensor<?xf64> -> tensor<?xf64>
  %logs = tgraph.log_softmax %v over [0] : tensor<?xf64> -> tensor<?xf64>
  %clipped = tgraph.clip %total, %zero, %one : f64
  %tail = tgraph.log_ndtr %clipped : f64
  %both = tgraph.logaddexp %tail, %zero : f64
  return %total, %shares, %logs, %both : f64, tensor<?xf64>, tensor<?xf64>, f64
}
