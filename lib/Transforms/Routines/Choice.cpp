// The factorisations and routines that compute each `CoreOp`. A solve, an inverse and a determinant
// all start from `lu_factor`, so those of one matrix share it by being merged.

#include "Choice.h"

#include "Dialect/Utils/Batch.h"
#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Replace.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {

Results call(ArrayBuilder &arrays, StringRef name, SmallVector<Value> operands) {
  const CoreSignature &signature = *RoutineOp::findSignature(name);
  unsigned batchRank = signature.getBatchRank(operands);
  auto hasBatch = [&](size_t position) {
    return getRank(operands[position]) > signature.operands[position].getCoreRank();
  };
  if (int updated = signature.updatedOperand; updated >= 0 && batchRank > 0 && !hasBatch(updated)) {
    Value batched = operands[*llvm::find_if(llvm::seq(operands.size()), hasBatch)];
    Batch batch(arrays, ValueRange(arrays.dims(batched)).take_front(batchRank));
    operands[updated] = batch.spread(operands[updated], operands[updated]);
  }
  return arrays.routine(name, operands);
}

/// The same as `factorise(matrices)`, but a matrix that a batch repeats is factorised only once.
static Results factoriseOnce(ArrayBuilder &arrays, Value matrices,
                             function_ref<Results(Value)> factorise) {
  auto repeated = matrices.getDefiningOp<BroadcastOp>();
  if (!repeated || repeated.getAxes().empty() ||
      *llvm::max_element(repeated.getAxes()) >= getRank(matrices) - 2)
    return factorise(matrices);
  return llvm::map_to_vector<2>(factorise(repeated.getInput()), [&](Value factor) {
    return arrays.broadcast(factor, repeated.getAxes(), repeated.getExtents());
  });
}

static Results factoriseLu(ArrayBuilder &arrays, Value matrices) {
  return factoriseOnce(arrays, matrices, [&](Value a) { return call(arrays, "lu_factor", {a}); });
}

static Value getShorterSide(ArrayBuilder &arrays, Value matrices) {
  unsigned last = getRank(matrices) - 1;
  return arrays.make<MinimumOp>(arrays.dim(matrices, last - 1), arrays.dim(matrices, last));
}

static Value getLastExtent(ArrayBuilder &arrays, Value array, unsigned fromEnd = 0) {
  return arrays.dim(array, getRank(array) - 1 - fromEnd);
}

/// `values`, repeated along a new axis of `like`.
static Value repeatAlong(ArrayBuilder &arrays, Value values, Value like, int64_t axis) {
  return getRank(values) == 0
             ? values
             : arrays.broadcast(arrays.expandDims(values, axis), axis, arrays.dim(like, axis));
}

//===----------------------------------------------------------------------===//
// Solves
//===----------------------------------------------------------------------===//

static Results factoriseBands(ArrayBuilder &arrays, Value below, Value diagonal, Value above) {
  Value fill = arrays.make<MaximumOp>(
      arrays.make<SubOp>(getLastExtent(arrays, diagonal), arrays.index(2)), arrays.index(0));
  return call(arrays, "tridiagonal_factor", {below, diagonal, above, fill});
}

static Results factoriseTridiagonal(ArrayBuilder &arrays, Value matrix) {
  unsigned last = getRank(matrix) - 1;
  Value square = arrays.specifyShape(matrix, last, arrays.dim(matrix, last - 1), "ValueError");
  auto band = [&](int64_t offset) { return arrays.diagonal(square, offset, last - 1, last); };
  Value below = band(-1);
  Value diagonal = band(0);
  Results factors = factoriseBands(arrays, below, diagonal, band(1));
  Value &pivots = factors[1];
  Value isSingular =
      arrays.reduce(Combiner::Or, arrays.make<EqOp>(pivots, arrays.number(0, pivots)), last - 1);
  pivots = arrays.make<SelectOp>(repeatAlong(arrays, isSingular, pivots, last - 1),
                                 arrays.number(NAN, pivots), pivots);
  return factors;
}

static Results choose(ArrayBuilder &arrays, SolveOp op) {
  Value matrix = op.getMatrix();
  if (op.getKind() == SolveKind::PositiveDefinite) {
    Value lower =
        factoriseOnce(arrays, matrix, [&](Value a) { return call(arrays, "cholesky", {a}); })[0];
    Value half = call(arrays, "solve_lower", {lower, op.getRhs()})[0];
    return call(arrays, "solve_upper", {arrays.transpose(lower), half});
  }
  if (op.getKind() == SolveKind::Tridiagonal) {
    SmallVector<Value> operands =
        factoriseOnce(arrays, matrix, [&](Value a) { return factoriseTridiagonal(arrays, a); });
    operands.append({op.getRhs(), arrays.truth(false)});
    return call(arrays, "tridiagonal_solve", operands);
  }
  // A gradient solves with the transpose, which needs no factorisation of its own.
  Value transposed = getTransposed(matrix);
  Results factors = factoriseLu(arrays, transposed ? transposed : matrix);
  return call(arrays, transposed ? "lu_solve_transposed" : "lu_solve",
              {factors[0], factors[1], op.getRhs()});
}

static Results choose(ArrayBuilder &arrays, TriangularSolveOp op) {
  static constexpr std::array kNames = {"solve_upper", "solve_lower", "solve_unit_upper",
                                        "solve_unit_lower"};
  return call(arrays, kNames[op.getLower() + 2 * op.getUnitDiagonal()], op.getOperands());
}

static Results choose(ArrayBuilder &arrays, TridiagonalFactorOp op) {
  return factoriseBands(arrays, op.getBelow(), op.getDiagonal(), op.getAbove());
}

static Results choose(ArrayBuilder &arrays, InverseOp op) {
  return call(arrays, "lu_inverse", factoriseLu(arrays, op.getMatrix()));
}

static Results choose(ArrayBuilder &arrays, SLogDetOp op) {
  return call(arrays, "lu_slogdet", factoriseLu(arrays, op.getMatrix()));
}

static Results choose(ArrayBuilder &arrays, DetOp op) { return {splitDeterminant(op, arrays)}; }

static Results choose(ArrayBuilder &arrays, PseudoInverseOp op) {
  Value matrix = op.getMatrix();
  Value cutoff = op.getCutoff();
  if (getRank(matrix) < getRank(op.getResult()))
    matrix = Batch(arrays, arrays.dims(cutoff)).spread(matrix, matrix);
  auto svd = arrays.apply<SvdOp>(matrix, /*full=*/false);
  Value values = svd.getValues();
  int64_t last = getRank(values) - 1;
  Value least = arrays.make<MulOp>(cutoff, arrays.reduce(Combiner::Maximum, values, last));
  Value weights = arrays.make<SelectOp>(
      arrays.make<LtOp>(repeatAlong(arrays, least, values, last), values),
      arrays.make<DivOp>(arrays.number(1, values), values), arrays.number(0, values));
  Value v = arrays.transpose(svd.getVt());
  return {arrays.dot(arrays.make<MulOp>(v, repeatAlong(arrays, weights, v, last)),
                     arrays.transpose(svd.getU()))};
}

//===----------------------------------------------------------------------===//
// Decompositions
//===----------------------------------------------------------------------===//

static Results choose(ArrayBuilder &arrays, QrOp op) {
  Value matrix = op.getMatrix();
  Results packed = call(arrays, "qr_factor", {matrix, arrays.truth(op.getPivoting())});
  Value count = op.getFull() ? getLastExtent(arrays, matrix, 1) : getShorterSide(arrays, matrix);
  Subscripts rows(getRank(matrix) - 1);
  rows.back() = Subscript::slice({}, count);
  return {call(arrays, "qr_basis", {packed[0], packed[1], count})[0],
          keepUpperTriangle(arrays, arrays.subtensor(packed[0], rows)), packed[2]};
}

static Results choose(ArrayBuilder &arrays, SvdOp op) {
  Value matrix = op.getMatrix();
  if (op.getU().use_empty() && op.getVt().use_empty())
    return {op.getU(), call(arrays, "singular_values", {matrix})[0], op.getVt()};
  if (op.getFull())
    return call(arrays, "svd",
                {matrix, getLastExtent(arrays, matrix, 1), getLastExtent(arrays, matrix)});
  Value count = getShorterSide(arrays, matrix);
  return call(arrays, "svd", {matrix, count, count});
}

static Value countEigenvectors(ArrayBuilder &arrays, Operation *op) {
  return op->getResult(1).use_empty() ? arrays.index(0) : getLastExtent(arrays, op->getOperand(0));
}

static Results choose(ArrayBuilder &arrays, EighOp op) {
  return call(arrays, "eigh",
              {op.getMatrix(), arrays.truth(op.getLower()), arrays.truth(op.getDivideAndConquer()),
               countEigenvectors(arrays, op)});
}

static Results choose(ArrayBuilder &arrays, GeneralisedEighOp op) {
  return call(arrays, "generalised_eigh",
              {op.getA(), op.getB(), arrays.truth(op.getLower()), countEigenvectors(arrays, op)});
}

static Results choose(ArrayBuilder &arrays, RealFftOp op) {
  Value count = arrays.make<AddOp>(
      arrays.make<FloorDivOp>(arrays.make<MaximumOp>(op.getLength(), arrays.index(0)),
                              arrays.index(2)),
      arrays.index(1));
  return call(arrays, "rfft", {op.getInput(), op.getLength(), count});
}

static Results chooseRoutines(ArrayBuilder &arrays, CoreOp op) {
  if (Results results = chooseSparseRoutines(arrays, op); !results.empty())
    return results;
  // A routine takes as further operands what the op has as attributes.
  auto callWith = [&](StringRef name, ValueRange further) {
    SmallVector<Value> operands = op->getOperands();
    llvm::append_range(operands, further);
    return call(arrays, name, operands);
  };
  auto first = [&](auto op) { return arrays.index(static_cast<int64_t>(op.getFirst())); };
  return llvm::TypeSwitch<Operation *, Results>(op)
      .Case<SolveOp, TriangularSolveOp, TridiagonalFactorOp, InverseOp, SLogDetOp, DetOp,
            PseudoInverseOp, QrOp, SvdOp, EighOp, GeneralisedEighOp, RealFftOp>(
          [&](auto op) { return choose(arrays, op); })
      .Case([&](TridiagonalSolveOp op) {
        return callWith("tridiagonal_solve", arrays.truth(op.getTransposed()));
      })
      .Case([&](HouseholderOp op) { return callWith("qr_factor", arrays.truth(op.getPivoting())); })
      .Case([&](SchurOp op) { return callWith("schur", first(op)); })
      .Case([&](QzOp op) { return callWith("qz", first(op)); })
      .Case(
          [&](SearchSortedOp op) { return callWith("search_sorted", arrays.truth(op.getRight())); })
      .Case<ComplexUnaryOp, ComplexBinaryOp>([&](auto op) {
        return callWith(("complex_" + stringifyEnum(op.getFunction())).str(), {});
      })
      .Default([&](Operation *) { return callWith(op.getSignature().name, {}); });
}

static LogicalResult callRoutines(CoreOp op, PatternRewriter &rewriter) {
  if (isa<RoutineOp>(op))
    return rewriter.notifyMatchFailure(op, "it is a routine already");
  ArrayBuilder arrays(rewriter, op.getLoc());
  Results results = chooseRoutines(arrays, op);
  // A result that nothing reads may not have been computed.
  for (auto [old, result] : llvm::zip(op->getResults(), results))
    if (!old.use_empty())
      rewriter.replaceAllUsesWith(old, adaptReplacement(rewriter, old, result));
  rewriter.eraseOp(op);
  return success();
}

void addRoutineRules(Rules &rules) { rules.add("call-routines", callRoutines); }

} // namespace tgraph
