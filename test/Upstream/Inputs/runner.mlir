// Calls the function of runner.mlir, on an ordinary input and on one that fails.

llvm.mlir.global private @xs(dense<[1.0e-20, 1.0, 2.0, 3.0]> : tensor<4xf64>) : !llvm.array<4 x f64>
llvm.func @tgraph_runner_create_context() -> !llvm.ptr
llvm.func @tgraph_runner_destroy_context(!llvm.ptr)
llvm.func @tgraph_runner_create_generator(!llvm.ptr, i64) -> !llvm.ptr
llvm.func @tgraph_runner_print_failure(!llvm.ptr)

// Arguments and results are rows of 8-byte slots. A tensor takes its pointer, and then its extents.
!arguments = !llvm.struct<(ptr, i64, i64, ptr)>

func.func @call_with(%context: !llvm.ptr, %position: i64) {
  %one = arith.constant 1 : i64
  %length = arith.constant 4 : i64
  %seed = arith.constant 42 : i64
  %xs = llvm.mlir.addressof @xs : !llvm.ptr
  %rng = llvm.call @tgraph_runner_create_generator(%context, %seed) : (!llvm.ptr, i64) -> !llvm.ptr
  %0 = llvm.mlir.zero : !arguments
  %1 = llvm.insertvalue %xs, %0[0] : !arguments
  %2 = llvm.insertvalue %length, %1[1] : !arguments
  %3 = llvm.insertvalue %position, %2[2] : !arguments
  %4 = llvm.insertvalue %rng, %3[3] : !arguments
  %in = llvm.alloca %one x !arguments : (i64) -> !llvm.ptr
  %out = llvm.alloca %one x vector<4xf64> : (i64) -> !llvm.ptr
  llvm.store %4, %in : !arguments, !llvm.ptr
  %status = call @tgraph_entry_model(%context, %in, %out) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %failed = arith.trunci %status : i32 to i1
  scf.if %failed {
    llvm.call @tgraph_runner_print_failure(%context) : (!llvm.ptr) -> ()
  } else {
    %results = llvm.load %out : !llvm.ptr -> vector<4xf64>
    vector.print %results : vector<4xf64>
  }
  return
}

func.func @main() {
  %context = llvm.call @tgraph_runner_create_context() : () -> !llvm.ptr
  %first = arith.constant 0 : i64
  %beyond = arith.constant 9 : i64
  call @call_with(%context, %first) : (!llvm.ptr, i64) -> ()
  call @call_with(%context, %beyond) : (!llvm.ptr, i64) -> ()
  llvm.call @tgraph_runner_destroy_context(%context) : (!llvm.ptr) -> ()
  return
}
