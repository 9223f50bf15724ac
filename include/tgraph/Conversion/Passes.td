#ifndef TGRAPH_CONVERSION_PASSES_TD
#define TGRAPH_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def CpuOption : Option<"cpu", "cpu", "std::string", "\"host\"",
                       "The processor to generate code for, by its LLVM name">;

def ConvertToLinalg : Pass<"convert-tgraph-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Gives tensors memory, and turns their ops into linalg and scf";
  let description = [{
    Each function `@f` of tgraph's becomes `@tgraph_entry_f(context, arguments, results) -> status`.
    Small static tensors go on the stack and the others in the call's arena, until their last use.
    Every shape rule becomes a `tgraph.guard`.

    A function that [keeps its signature](tools.md#in-a-host-compiler) gets `memref.alloc` and
    `cf.assert` instead, and no op of the LLVM dialect. Ops of other dialects in it stay, as do all
    functions that have no op of tgraph's.

    Slices, transposes and broadcasts become strides. Element ops on scalars stay as they are. Each
    op is lowered through its `LowerableOp` interface. `--convert-tgraph-to-upstream` then removes
    what is left of the dialect.
  }];
  let options = [Option<"inPipeline", "in-pipeline", "bool", "false",
                        "The phases have partitioned and legalized the module, and tgraph's "
                        "outliner and vectoriser follow, so the stack has no limit, and products "
                        "are plain nests or calls of BLAS">];
}

def ConvertToArith : Pass<"convert-tgraph-to-arith", "::mlir::ModuleOp"> {
  let summary = "Turns element ops on scalars into arith and math";
  let description = [{
    A special function that `math` lacks becomes a call such as `tgraph_gamma`. Unsigned types
    become signless. Upstream's lowering to LLVM makes `log(1 + x)` of `math.log1p`, which is 0 at
    1e-20, so `log1p` and `expm1` are written in forms that keep their digits.
  }];
  let options = [Option<"keepLog1pAndExpm1", "keep-log1p-expm1", "bool", "false",
                        "Emit math.log1p and math.expm1, for a consumer that calls a library">];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
                           "::mlir::math::MathDialect", "::tgraph::TGraphDialect"];
}

def ConvertToMemRef : Pass<"convert-tgraph-to-memref", "::mlir::ModuleOp"> {
  let summary = "Turns views and table accesses into memref ops";
  let description = [{
    A `tgraph.view` becomes a `memref.reinterpret_cast` of its pointer, which upstream's
    `--reconcile-unrealized-casts` frees of its descriptor at the end. `tgraph.lookup` and
    `tgraph.accumulate` become loads and stores.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect"];
}

def ConvertToControlFlow : Pass<"convert-tgraph-to-cf", "::mlir::ModuleOp"> {
  let summary = "Turns guards into branches to an error exit";
  let description = [{
    The `scf` ops around a `tgraph.guard` become blocks, since nothing can branch out of a region.
    All other loops stay structured. `tgraph.function_address` becomes `func.constant`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

def ConvertToGpu : Pass<"convert-tgraph-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Turns the loops that are placed on the device into GPU kernels";
  let description = [{
    Takes each `linalg.generic` and `scf.parallel` that is marked `tgraph.device`, and leaves a
    `gpu.launch_func` of a kernel with bare pointers and a grid-stride loop. Equal kernels are
    shared. A reduction is a tree of launches whose shape depends on the extents alone, with no
    atomics and no barriers, so its result repeats.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::tgraph::TGraphDialect"];
}

def AssembleKernels : Pass<"tgraph-assemble-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns GPU kernels into PTX, and their launches into calls of the runtime";
  let description = [{
    Follows `--convert-tgraph-to-gpu`. The kernels go through the NVVM dialect, in a library that is
    loaded only now. Their PTX becomes the global `@tgraph_ptx`, which the driver compiles at the
    first call. A kernel with maths functions needs NVIDIA's libdevice.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::tgraph::TGraphDialect"];
}

def PackCalls : Pass<"tgraph-pack-calls", "::mlir::func::FuncOp"> {
  let summary = "Makes one vector call of up to four scalar calls to a maths function";
  let description = [{
    Reorders each run of scalar ops so that independent calls meet. Every width of a maths function
    gives the same bits, so no result changes.
  }];
  let options = [Option<"maxOps", "max-ops", "unsigned", "20000",
                        "Longer runs are left alone, as they are compiled with little effort">];
  let dependentDialects = ["::tgraph::TGraphDialect"];
}

def Outline : Pass<"tgraph-outline", "::mlir::ModuleOp"> {
  let summary = "Splits a large lowered function into small ones";
  let description = [{
    LLVM's time grows faster than the size of a function. Each loop nest becomes a function, which
    nests that differ only in their operands share. The rest is cut into parts that pass values
    through one block of memory. When much of it is outside any loop, those parts are named
    `tgraph_cold_*`, and code generation spends little effort on them.

    The small arrays move from the stack to that block. So a function with more than 64 kB of them
    counts as large too.
  }];
  let options = [
    Option<"maxOps", "max-ops", "unsigned", "600", "The most ops in one part">,
    Option<"minOps", "min-ops", "unsigned", "2000", "Smaller functions are left whole">,
    Option<"coldOps", "cold-ops", "unsigned", "10000", "How many ops outside loops count as much">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::tgraph::TGraphDialect"];
}

def ConvertToVector : Pass<"convert-tgraph-to-vector", "::mlir::ModuleOp"> {
  let summary = "Turns loop nests into vector loops, and element ops into arithmetic";
  let description = [{
    The last loop of each `linalg.generic` runs a register at a time, with a mask for its tail.
    Without AVX-512, the tail is a step of its own, so that the others need no mask. A short static
    loop becomes a single vector. Maths functions become calls, and a long sum of logarithms becomes
    the logarithm of a product. It first does what `--convert-tgraph-to-arith` does, and takes any
    nest on strided memrefs with a body of `arith` and `math`. Every other linalg op on memrefs
    becomes upstream's scalar loops.
  }];
  let options = [CpuOption];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
                           "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect", "::mlir::affine::AffineDialect",
                           "::mlir::memref::MemRefDialect", "::tgraph::TGraphDialect"];
}

def ConvertToLLVM : Pass<"convert-tgraph-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Finishes lowering to the LLVM dialect";
  let description = [{
    Applies the upstream conversions, turns each `tgraph.guard` into a branch to an error exit,
    and names the processor on each function, because vector calls depend on it.
  }];
  let options = [CpuOption];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

#endif // TGRAPH_CONVERSION_PASSES_TD
