// RUN: %on-double tgraph-run %s --device=cuda --include=fast_run,place-all --arg='[1, 2, 3]' | FileCheck %s
// CHECK: 14

// It never runs on the CPU instead.
// RUN: not env CUDA_VISIBLE_DEVICES= tgraph-run %s --device=cuda --arg='[1, 2, 3]' 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: RuntimeError: {{no NVIDIA driver was found|NVIDIA's driver finds no GPU}}

// RUN: not tgraph-opt %s --tgraph-pipeline=device=gpu 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown device 'gpu'; the devices are cpu, cuda

func.func @main(%x: tensor<?xf64>) -> f64 {
  %square = tgraph.mul %x, %x : tensor<?xf64>
  %sum = tgraph.reduce %square <add over [0]> : tensor<?xf64> -> f64
  return %sum : f64
}
