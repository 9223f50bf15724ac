// RUN: tgraph-opt %s --convert-tgraph-to-linalg --split-input-file --verify-diagnostics

func.func @wrong_side(%x: tensor<?xf64>) -> tensor<?xf64> attributes {tgraph.device} {
  // expected-error @+1 {{needs operand #0 on the device}}
  %exp = tgraph.exp %x {tgraph.device} : tensor<?xf64>
  return %exp : tensor<?xf64>
}

// -----

func.func @not_placed(%x: tensor<?xf64>) -> tensor<?xf64> {
  // expected-error @+1 {{uses the device outside a function marked tgraph.device}}
  %there = tgraph.upload %x : tensor<?xf64>
  return %there : tensor<?xf64>
}

// -----

func.func @no_code(%x: tensor<?xf64>) -> tensor<?xf64> attributes {tgraph.device} {
  %there = tgraph.upload %x : tensor<?xf64>
  // expected-error @+1 {{has no device code}}
  %bessel = tgraph.j0 %there {tgraph.device} : tensor<?xf64>
  return %bessel : tensor<?xf64>
}
