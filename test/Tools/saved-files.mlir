// Files as editors and NumPy save them.

// RUN: %python %S/Inputs/save_files.py %s %t
// RUN: tgraph-run %t/crlf.mlir --arg=%t/version2.npy | FileCheck %s
// RUN: tgraph-run %t/bom.mlir --arg=%t/version3.npy | FileCheck %s
// RUN: tgraph-opt %t/bom.mlir | tgraph-run --arg=%t/fortran-big-endian.npy | FileCheck %s
// CHECK: {{\[}}[-0, -1, -2], [-3, -4, -5]]
// RUN: tgraph-run %s --arg=%t/no-rows.npy | FileCheck %s --check-prefix=NO-ROWS
// NO-ROWS: []

// RUN: not tgraph-opt %t/utf16.mlir 2>&1 | FileCheck %s --check-prefix=UTF16
// UTF16: utf16.mlir{{.*}} is in UTF-16 or UTF-32; save it as UTF-8
// RUN: not tgraph-run %s --arg=%t/no-bytes.npy 2>&1 | FileCheck %s --check-prefix=NO-BYTES
// NO-BYTES: no-bytes.npy' is empty
// RUN: not tgraph-run %s --arg=%t/version9.npy 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: has version 9 of the .npy format
// RUN: not tgraph-run %s --arg=%t/objects.npy 2>&1 | FileCheck %s --check-prefix=OBJECTS
// OBJECTS: holds 'O', not 'f8'
// RUN: not tgraph-run %s --arg=%t/absent.npy 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: cannot be read: No such file

// A failure leaves the output as it was, even if it is the input.
// RUN: cp %s %t/own.mlir
// RUN: not tgraph-opt %t/own.mlir --tgraph-pipeline=cpu=abacus -o %t/own.mlir
// RUN: cmp %s %t/own.mlir

// An output that is a link stays one.
// RUN: ln -sf own.mlir %t/link.mlir && tgraph-opt %s -o %t/link.mlir && test -L %t/link.mlir
// RUN: tgraph-opt %s | cmp - %t/own.mlir

func.func @main(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %negated = tgraph.neg %m : tensor<?x?xf64>
  return %negated : tensor<?x?xf64>
}
