// RUN: tgraph-opt %s --tgraph-fusion=max-ops=1 --verify-diagnostics -o /dev/null
// RUN: grep -v expected- %s | tgraph-opt --tgraph-fusion -o /dev/null 2>&1 | count 0

// A limit is reported once for each function, where it is first reached.
func.func @twice(%v: tensor<?xf64>, %m: tensor<?x?xf64>) -> (tensor<?xf64>, tensor<?x?xf64>) {
  %a = tgraph.exp %v : tensor<?xf64>
  // expected-remark @below {{a loop of more than 1 ops was cut into several}}
  %b = tgraph.sin %a : tensor<?xf64>
  %c = tgraph.exp %m : tensor<?x?xf64>
  %d = tgraph.sin %c : tensor<?x?xf64>
  return %b, %d : tensor<?xf64>, tensor<?x?xf64>
}

func.func @again(%v: tensor<?xf64>) -> tensor<?xf64> {
  %a = tgraph.exp %v : tensor<?xf64>
  // expected-remark @below {{a loop of more than 1 ops was cut into several}}
  %b = tgraph.sin %a : tensor<?xf64>
  return %b : tensor<?xf64>
}
