#ifndef TGRAPH_TRANSFORMS_PASSES_TD
#define TGRAPH_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class TGraph_Phase<string name> : Pass<"tgraph-" # name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::tgraph::TGraphDialect"];
}

def PartitionPass : Pass<"tgraph-partition", "::mlir::ModuleOp"> {
  let summary = "Marks which functions are a host compiler's, and which must keep their signatures";
  let description = [{
    A function with no op of tgraph's is marked `tgraph.host` if it has more than upstream's
    arithmetic, loops and branches on arrays, or calls such a function. One of tgraph's is marked
    `tgraph.keep_signature` if the host refers to it, or if it has types or ops that an entry point
    cannot have.
  }];
  let options = [Option<"standsAlone", "stands-alone", "bool", "false",
                        "There is no host: each public function on tgraph's values is an entry "
                        "point, and what none of them needs is dropped">];
}

def InlinePass : Pass<"tgraph-inline", "::mlir::ModuleOp"> {
  let summary = "Replaces each call by the callee's body";
  let description = [{
    Then drops the private functions that nothing refers to. Recursion is an error. The host's
    functions keep their calls, and are called and not inlined.
  }];
}

def AdoptPass : TGraph_Phase<"adopt"> {
  let summary = "Turns upstream's constants, loops, branches and tensor ops into tgraph's own";
  let description = [{
    `arith.constant` becomes `tgraph.constant`, `scf.for` and `scf.while` become `tgraph.scan`, and
    `scf.if` and `scf.index_switch` become `tgraph.ifelse`. `ub.poison` becomes zeros. The
    [common ops of `tensor`](tools.md#upstreams-passes-and-dialects) become views and writes, and
    those of `math` that have no lowering are written in others. The other ops of `arith`, `math` and
    `linalg` stay, so no rule changes how they round.
  }];
}

def MergePass : TGraph_Phase<"merge"> {
  let summary = "Makes equal computations one value";
  let description = [{
    Numbers values in one forward sweep, folds, hoists constants and removes dead ops. Operands of
    a commutative op may be in any order. Every phase that rewrites does this as it goes.
  }];
}

def UselessPass : TGraph_Phase<"useless"> {
  let summary = "Removes ops that do nothing, and answers shape queries";
  let description = [{
    Drops broadcasts, reshapes, slices, casts and checks that give their input back, and takes the
    branch of an ifelse whose condition is known. Each `tgraph.dim` is answered from the extents of
    operands, so no array is computed for its shape.
  }];
}

def CanonicalizePass : TGraph_Phase<"canonicalize"> {
  let summary = "Brings the graph to the form that later phases match";
  let description = [{
    Folds constants of up to 4096 elements, cancels terms and factors, computes on small operands
    before broadcasting them, merges slices where the bounds get no bigger, and forwards writes to
    reads. It also moves [masks](numerics.md#masks) past the products that use them.

    ```mlir
    %p = tgraph.mul %x, %y : f64
    %q = tgraph.div %p, %x : f64   // becomes %y
    ```
  }];
}

def StabilizePass : TGraph_Phase<"stabilize"> {
  let summary = "Replaces formulas that overflow or cancel";
  let description = [{
    Matches on sums and products as wholes, so any spelling, operand order, view or number of terms
    works, in values and in their naive gradients. Sums of exponentials become `tgraph.logaddexp`,
    `tgraph.logsumexp`, `tgraph.softmax` and `tgraph.log_softmax`.

    ```mlir
    %e = tgraph.exp %x : f64
    %s = tgraph.add %one, %e : f64
    %y = tgraph.log %s : f64       // becomes tgraph.softplus %x
    ```
  }];
}

def DataPass : TGraph_Phase<"data"> {
  let summary = "Uses the repeats in fixed data to compute on fewer rows";
  let description = [{
    Fixed data are constants, and arguments that are marked `tgraph.fixed`. This phase adds work on
    them, which `precompute` then moves out of the call, so leaving that out leaves this out too.

    - A sum over rows runs on the distinct rows, with weights.
    - A sum of squares that is linear in some columns runs on their QR factor, one for each group of
      rows that agree in the other columns.
    - A costly function runs once for each distinct value, or before a gather.
    - Work on matrices that rows take from a table runs on the table, and the rows that take one
      matrix are solved together.
    - A costly arm of a select on fixed data runs only where it is chosen.

    It looks at the data only to judge what these would save. [The page on numerics](numerics.md#fixed-data)
    says how they round.
  }];
}

def TrianglesPass : TGraph_Phase<"triangles"> {
  let summary = "Computes only the half of a matrix that its Cholesky factor reads";
  let description = [{
    A costly formula of element ops that nothing else needs becomes a loop over bands of rows, each
    as far as the diagonal. This is for the kernels of Gaussian processes, from order 96 on.
  }];
}

def SolversPass : TGraph_Phase<"solvers"> {
  let summary = "Writes equations, integrals, roots, minima and modes as loops";
  let description = [{
    Each solver's function is copied into its steps, so that they fuse. Where a derivative will pass,
    the loops get a `tgraph.custom_derivative`, which solves for that too. The result asks for
    derivatives and batches, so `differentiate` must follow. [The guide](solvers.md) has the methods.
  }];
}

def DifferentiatePass : TGraph_Phase<"differentiate"> {
  let summary = "Makes the derivatives and batches that ops ask for";
  let description = [{
    Replaces each `tgraph.jvp`, `tgraph.vjp`, `tgraph.jacobian`, `tgraph.matrix_entries` and
    `tgraph.batch`, from the inside out, and then drops the ops that only steer derivatives. In a
    pipeline, a function that has such ops is simplified before this pass, and stabilised again after it.
    [The guide](derivatives.md) has the rules.
  }];
  let options = [Option<"maxTapeBytes", "max-tape-bytes", "int64_t", "32 << 20",
                        "A loop whose tape would be larger is checkpointed">];
}

def ExpandPass : TGraph_Phase<"expand"> {
  let summary = "Writes out running totals, logsumexp, softmax and complex arithmetic";
  let description = [{
    The largest exponent comes off all the others first. A sum, its logarithm and its shares then
    have one maximum and one set of exponentials between them. A running total becomes a loop. Along
    the last axis of a large array, that finishes each row before the next. A complex quotient,
    exponential, square root or absolute value becomes real element ops.
  }];
  let options = [Option<"forDevice", "for-device", "bool", "false",
                        "A running total always takes a whole slice at each step">];
}

def LiftRandomPass : TGraph_Phase<"lift-random"> {
  let summary = "Moves sizes, dimshuffles and subtensors into the parameters of draws";
  let description = [{
    Only the numbers that are read get drawn. That changes the stream, so this phase runs only
    when it is asked for by name.
  }];
}

def StructurePass : TGraph_Phase<"structure"> {
  let summary = "Uses what is known of matrices to do less linear algebra";
  let description = [{
    Finds triangular and diagonal matrices, and reads `tgraph.assume`. Their solves, inverses,
    determinants and products need no LU factorisation. An inverse that is only multiplied becomes
    a solve.
  }];
}

def SparseDataPass : TGraph_Phase<"sparse-data"> {
  let summary = "Multiplies a fixed matrix that is mostly zeros as a sparse one";
  let description = [{
    The dense product stays in a branch, for other data with more entries, and for a factor that is
    not finite, which a zero must turn into NaN.
  }];
}

def RoutinesPass : TGraph_Phase<"routines"> {
  let summary = "Chooses the factorisations and routines for linear algebra, sorting and the like";
  let description = [{
    Each such op becomes one or more `tgraph.routine` ops. The solves, the inverse and the
    determinant of one matrix, and the solves with its transpose, share one LU factorisation.
    Eigenvectors and singular vectors are computed only if they are used.
  }];
}

def ScanPass : TGraph_Phase<"scan"> {
  let summary = "Shrinks loops, merges them, and moves work out of them";
  let description = [{
    Drops what is unused or constant, merges congruent carries and sibling loops, keeps only the
    rows and steps that are read, and computes invariant and per-sequence work before the loop.
    Nothing raises from a loop that does not run. The recurrence of a hidden Markov model runs on
    probabilities, and again on their logarithms only if one came near underflow.
  }];
  let options = [Option<"onlyShrink", "only-shrink", "bool", "false",
                        "Leaves each loop's own work in it, as a derivative wants">];
}

def HoistGuardsPass : TGraph_Phase<"hoist-guards"> {
  let summary = "Applies a scalar condition after the sums that it guards";
  let description = [{
    A log density is `select(all(valid), terms, -inf)`. With the select moved past the sum, one loop
    gives both the condition and the terms. `canonicalize` does the same for its gradient's mask.
  }];
}

def NarrowProductsPass : TGraph_Phase<"narrow-products"> {
  let summary = "Writes the product of a vector and a narrow matrix as element ops, for a GPU";
  let description = [{
    For a long matrix with at most 32 static columns. Those ops fuse, so a regression and its
    gradient read the matrix once, where cuBLAS would read it for each.
  }];
}

def BlasPass : TGraph_Phase<"blas"> {
  let summary = "Hands large products to BLAS";
  let description = [{
    A `tgraph.dot` becomes the routine `gemm`, which calls gemm, gemv or ger as the shapes suit. A
    scalar factor moves into its alpha, and an added term into its beta. Small products stay.
  }];
}

def ConvUnrolledPass : TGraph_Phase<"conv-unrolled"> {
  let summary = "Implements small convolutions as element ops";
  let description = [{ For a valid convolution with static extents and at most 16 taps. }];
}

def ConvDirectPass : TGraph_Phase<"conv-direct"> {
  let summary = "Implements any convolution as a routine";
  let description = [{ A scalar factor moves into its alpha, and an added term into its beta. }];
}

def SpecializePass : TGraph_Phase<"specialize"> {
  let summary = "Chooses cheaper forms";
  let description = [{
    Small powers become products and roots, gradients reuse quotients, constants leave sums,
    products of vectors become reductions that can fuse, and increments of zeros chain into one
    buffer.
  }];
}

def UncanonicalizePass : TGraph_Phase<"uncanonicalize"> {
  let summary = "Gives up canonical forms that cost extra ops";
  let description = [{
    `-max(-x)` becomes `min(x)`, and `a + -b` becomes `a - b`. Terms of a sum that are divided by one
    scalar are multiplied by its reciprocal.
  }];
}

def ScalarizePass : TGraph_Phase<"scalarize"> {
  let summary = "Turns rank-0 tensors and vectors of scalars into scalars";
  let description = [{
    Retypes every rank-0 tensor, in signatures and loops too. Element ops and reductions over
    `tgraph.make_vector` and `tgraph.shape` become scalar ops.
  }];
}

def PrecomputePass : TGraph_Phase<"precompute"> {
  let summary = "Moves costly work on fixed data into a `tgraph.once`";
  let description = [{
    Work that is cheaper to repeat than to read from memory stays, and so does a result of more than
    64 MB. Work on the positions of a sparse matrix that are not fixed is kept for as long as their
    indices and shapes stay the same.
  }];
}

def RerollPass : TGraph_Phase<"reroll"> {
  let summary = "Turns repeated expressions into ops over tables";
  let description = [{
    Finds expressions that differ only in their constants and operands, by hashing, and computes
    those that do not depend on each other together, with one more axis. Long sums and products of
    any length become one routine over a table of steps, and round as before. A batch is rolled only
    if that gives less code, so irregular code stays as it is.
  }];
  let options = [Option<"minOps", "min-ops", "unsigned", "1000", "Smaller blocks are left alone">,
                 Option<"onlyDerivatives", "only-derivatives", "bool", "false",
                        "Rolls only what is still to be differentiated">];
}

def PlainFirstPass : TGraph_Phase<"plain-first"> {
  let summary = "Tries the absorbing products of scalar code as plain ones";
  let description = [{
    A small loop, or a long line of scalar ops, runs with `tgraph.mul` in the place of each
    `tgraph.absorbing_mul`. The two differ only where the first gives NaN, so if no result has a
    NaN, it is right. Otherwise the code runs again as it was written.
  }];
}

def FusionPass : TGraph_Phase<"fusion"> {
  let summary = "Groups element ops and reductions into `tgraph.elemwise` ops";
  let description = [{
    Ops fuse when they share an operand or one feeds the other, and no path between them leaves the
    group. No op is duplicated, so a value never rounds in two ways.
  }];
  let options = [Option<"maxOps", "max-ops", "unsigned", "256", "The most ops in one body">];
}

def PostFusionPass : TGraph_Phase<"post-fusion"> {
  let summary = "Moves scalar constants, gathers and scatters into fused bodies";
}

def TilePass : TGraph_Phase<"tile"> {
  let summary = "Groups loops over the same rows into `tgraph.tiles` ops";
  let description = [{
    Fused loops and products with a vector that feed each other row by row then pass over the data
    once, with temporaries that stay in cache, in as many threads as pay. Loops too short or too
    light to gain are left alone.
  }];
}

def LegalizePass : TGraph_Phase<"legalize"> {
  let summary = "Rewrites whatever lowering has no code for";
  let description = [{
    Drops shape hints, which no later phase reads, puts the ops of a lazy function in their
    branches, and applies the rules of `adopt`, `expand` and `routines` to what those phases have
    not seen.
  }];
}

def LegalityPass : Pass<"tgraph-legality", "::mlir::ModuleOp"> {
  let summary = "Reports whatever cannot be lowered";
  let description = [{ Also verifies the module. It changes nothing. }];
}

def DrawPass : Pass<"tgraph-draw", "::mlir::ModuleOp"> {
  let summary = "Writes a picture of the module in Graphviz's language";
  let description = [{
    Each op is a box, each region a frame, and each use of a value an arrow. A scalar constant is
    written in the boxes of its users. The module does not change.
  }];
  let options = [Option<"file", "file", "std::string", "\"-\"",
                        "Where to write it (default: the standard output)">];
}

def PlacePass : TGraph_Phase<"place"> {
  let summary = "Decides which ops run on the GPU, and moves arrays between the two memories";
  let description = [{
    Each op has a cost on either side, and each array that crosses has one too. A minimum cut
    finds the cheapest placement. Ops on the device are marked `tgraph.device`, and an array
    crosses at most once, through `tgraph.upload` or `tgraph.download`. Scalars and shapes stay on
    the host. A function that is marked already is left alone. Remarks say what runs where.
  }];
  let options = [Option<"all", "all", "bool", "false",
                        "Place every op that has device code on the device, whatever it costs">];
}

def InPlacePass : TGraph_Phase<"in-place"> {
  let summary = "The buffer plan: decides which results overwrite an operand";
  let description = [{
    A result takes over the memory of an operand that nothing reads later. The plan covers element
    ops, writes, scan carries and generators, and is recorded in `tgraph.overwrites`. An argument
    is overwritten only if it is marked `tgraph.mutable`, and only once nothing more can raise.
  }];
}

def ProfilePass : TGraph_Phase<"profile"> {
  let summary = "Marks the parts of a function that a profile times";
  let description = [{
    Each loop and routine is a part, and so is each stretch of smaller ops between them. A part's
    first op gets `tgraph.part`, which says what it does, for which variables, and at which line.
    Lowering reads the clock there. This phase runs only when it is asked for by name.
  }];
}

#endif // TGRAPH_TRANSFORMS_PASSES_TD
