// Routines that NVIDIA's libraries do. Kernels around each call give it the host's meaning wherever
// the library's differs: at zeros, infinities and matrices that cannot be factored.

#include "Lowerings.h"
#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Cuda.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tgraph;

namespace {
/// An operand or a result, in a layout that the libraries take.
struct Batched {
  /// It has all the batch axes, with strides of 0 if it is shared.
  Buffer buffer;
  bool isTransposed = false;
  bool isShared = false;

  Index getRows() const { return buffer.shape.end()[-2]; }
  Index getColumns() const { return buffer.shape.back(); }
};

class LibraryCall {
public:
  LibraryCall(FunctionLowering &emit, RoutineOp op)
      : emit(emit), op(op), shapes(emit.results),
        batch(ArrayRef(shapes[0]).take_front(op.getBatchRank())),
        element(getElementType(op.getResult(0))) {}
  void run();

private:
  /// The operand with all the batch axes.
  Buffer spread(Buffer buffer, unsigned coreRank);
  Batched getMatrices(unsigned operand, bool mayBeTransposed);
  Allocation takeUpdated() {
    return emit.takeFor(op->getResult(0), op->getOpOperand(op.getSignature().updatedOperand));
  }
  void call(StringRef function, ArrayRef<Batched> operands, ValueRange others);
  Value toDouble(Value scalar) { return emit.arrays().cast(scalar, emit.builder.getF64Type()); }
  Value number(double value) { return emit.arrays().constant(element, makeNumber(element, value)); }
  /// A batch of empty matrices may be too long to have a flag for each.
  void emitUnlessEmpty(const Buffer &matrices, function_ref<void()> work) {
    emitIf(emit, emit.less(0, emit.sizeOf(matrices.shape)), work);
  }
  Buffer getDiagonal(Buffer matrices);
  /// Fills each matrix whose flag is set with NaN. With `keepsLower`, clears the rest's upper part.
  void spoil(const Buffer &matrices, const Allocation &flags, bool keepsLower);

  Value sumAbsorbing(const Buffer &a, const Buffer &b, Index row, Index column);
  Value sumTaps(const Buffer &a, const Buffer &b, Index row, Index column);
  Index libraryAgrees(const Batched &a, const Batched &b);
  void emitProduct();
  void emitCholesky();
  void solveTriangular(Batched matrices, const Buffer &rhs, bool isLower, bool hasUnitDiagonal);
  void emitLuFactor();
  void swapRows(const Buffer &pivots, const Buffer &rhs, bool undoes);
  void emitLuSolve(bool isTransposed);

  FunctionLowering &emit;
  RoutineOp op;
  SmallVector<Shape> shapes;
  Shape batch;
  Type element;
};
} // namespace

static Buffer transposeLast(Buffer buffer) {
  std::swap(buffer.shape.back(), buffer.shape.end()[-2]);
  std::swap(buffer.strides.back(), buffer.strides.end()[-2]);
  return buffer;
}

Buffer LibraryCall::spread(Buffer buffer, unsigned coreRank) {
  if (buffer.getRank() == coreRank)
    for (auto [axis, extent] : llvm::enumerate(batch))
      buffer.insertAxis(axis, extent);
  return buffer;
}

Batched LibraryCall::getMatrices(unsigned operand, bool mayBeTransposed) {
  Buffer buffer = emit.get(op.getOperand(operand));
  bool isTransposed = mayBeTransposed && !buffer.isDense() && transposeLast(buffer).isDense();
  return {spread(isTransposed ? buffer : emit.getDense(op.getOperand(operand)), 2), isTransposed,
          buffer.getRank() == 2};
}

void LibraryCall::call(StringRef function, ArrayRef<Batched> operands, ValueRange others) {
  constexpr int64_t kSlots = sizeof(runtime::cuda::Matrices) / sizeof(runtime::Slot);
  Storage described = emit.allocateSlots(kSlots * std::ssize(operands));
  Emitter::Slots slots(emit, described.base);
  for (const Batched &operand : operands) {
    slots.write(operand.buffer.data);
    for (Index field : {Index(getByteWidth(element)), operand.isShared ? 1 : emit.sizeOf(batch),
                        operand.getRows(), operand.getColumns(), Index(operand.isTransposed)})
      slots.write(emit.materialize(field));
  }
  SmallVector<Value> arguments = {described.base};
  llvm::append_range(arguments, others);
  emit.callRuntime(function, emit.builder.getI32Type(), arguments);
  emit.release(described);
}

Buffer LibraryCall::getDiagonal(Buffer matrices) {
  matrices.strides.back() = emit.add(matrices.strides.back(), matrices.strides.end()[-2]);
  matrices.eraseAxis(batch.size());
  return matrices;
}

void LibraryCall::spoil(const Buffer &matrices, const Allocation &flags, bool keepsLower) {
  forEachPosition(emit, matrices.shape, [&](ArrayRef<Index> at) {
    Buffer entry = getEntry(emit, matrices, at);
    auto clearUpper = [&] {
      emitIf(emit, emit.less(at.end()[-2], at.back()), [&] { emit.store(number(0), entry); });
    };
    emitIf(
        emit, emit.load(getEntry(emit, flags.buffer, at.drop_back(2))),
        [&] { emit.store(number(NAN), entry); }, keepsLower ? clearUpper : function_ref<void()>());
  });
  emit.release(flags.storage);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// It stops at a NaN, which is what an entry that needs this usually is.
Value LibraryCall::sumAbsorbing(const Buffer &a, const Buffer &b, Index row, Index column) {
  ArrayBuilder arrays = emit.arrays();
  auto test = [&](OpBuilder &builder, Location location, ValueRange state) {
    Index goesOn =
        emit.both(emit.less(state[0], b.shape[0]), arrays.make<EqOp>(state[1], state[1]));
    scf::ConditionOp::create(builder, location, emit.materializeCondition(goesOn), state);
  };
  auto step = [&](OpBuilder &builder, Location location, ValueRange state) {
    Value term = arrays.make<AbsorbingMulOp>(emit.load(getEntry(emit, a, {row, state[0]})),
                                             emit.load(getEntry(emit, b, {state[0], column})));
    SmallVector<Value> next = {emit.materialize(emit.add(state[0], 1)),
                               arrays.make<AddOp>(state[1], term)};
    scf::YieldOp::create(builder, location, next);
  };
  SmallVector<Value> start = {arrays.index(0), number(0)};
  return scf::WhileOp::create(emit.builder, emit.location, ValueRange(start).getTypes(), start,
                              test, step)
      .getResult(1);
}

/// One entry of the middle of the full convolution.
Value LibraryCall::sumTaps(const Buffer &a, const Buffer &b, Index row, Index column) {
  using Step = function_ref<Value(Index inA, Index inB, Value sum)>;
  auto overTaps = [&](unsigned axis, Index position, Value start, Step step) {
    Index full = emit.sub(emit.add(a.shape[axis], b.shape[axis]), 1);
    Index at = emit.add(position, emit.floorDiv(emit.sub(full, shapes[0][batch.size() + axis]), 2));
    Index end = emit.add(at, 1);
    return emit.emitFor(emit.max(emit.sub(end, a.shape[axis]), 0), emit.min(b.shape[axis], end), 1,
                        start, [&](Value tap, ValueRange sum) {
                          return SmallVector<Value>{step(emit.sub(at, tap), tap, sum[0])};
                        })[0];
  };
  return overTaps(0, row, number(0), [&](Index rowOfA, Index rowOfB, Value outer) {
    return overTaps(1, column, outer, [&](Index columnOfA, Index columnOfB, Value sum) {
      ArrayBuilder arrays = emit.arrays();
      return arrays.make<AddOp>(
          sum, arrays.make<MulOp>(emit.load(getEntry(emit, a, {rowOfA, columnOfA})),
                                  emit.load(getEntry(emit, b, {rowOfB, columnOfB}))));
    });
  });
}

/// cuDNN pads with zeros, which make NaN of an infinite tap.
Index LibraryCall::libraryAgrees(const Batched &a, const Batched &b) {
  if (op.is(RoutineKind::Gemm))
    return op.getFacts().isAbsorbing ? 0 : emit.less(0, a.getColumns());
  auto isValid = [&](const Batched &signal, const Batched &kernel) {
    auto fits = [&](Index length, Index taps, Index result) {
      return emit.both(emit.less(0, taps), emit.equal(emit.add(result, taps), emit.add(length, 1)));
    };
    return emit.both(fits(signal.getRows(), kernel.getRows(), shapes[0].end()[-2]),
                     fits(signal.getColumns(), kernel.getColumns(), shapes[0].back()));
  };
  return emit.either(isValid(a, b), isValid(b, a));
}

void LibraryCall::emitProduct() {
  ArrayBuilder arrays = emit.arrays();
  Buffer alpha = emit.get(op.getOperand(0));
  Buffer beta = emit.get(op.getOperand(1));
  Batched a = getMatrices(3, op.is(RoutineKind::Gemm));
  Batched b = getMatrices(4, op.is(RoutineKind::Gemm));
  auto isConstant = [](const Buffer &buffer, double value) {
    return buffer.splatValue && matchScalar(buffer.splatValue) == value;
  };
  bool addsNothing = isConstant(emit.get(op.getOperand(2)), 0) && isConstant(beta, 1);
  Allocation result = addsNothing ? emit.allocate(element, shapes[0]) : takeUpdated();
  auto multiply = [&](const Buffer &into, Value scale, Value weight) {
    call(op.is(RoutineKind::Gemm) ? "tgraph_cuda_gemm" : "tgraph_cuda_convolve", {{into}, a, b},
         {toDouble(scale), toDouble(weight)});
  };

  // A library takes a factor of zero to mean that its term is not wanted, even if it holds NaN.
  Index isDirect = 0;
  if (alpha.splatValue && beta.splatValue) {
    Value size = arrays.make<AbsOp>(alpha.splatValue);
    Index isNormal = emit.both(arrays.make<LeOp>(number(std::numeric_limits<float>::min()), size),
                               arrays.make<LtOp>(size, number(INFINITY)));
    isDirect = emit.both(emit.both(isNormal, arrays.make<NeOp>(beta.splatValue, number(0))),
                         libraryAgrees(a, b));
  }
  auto throughKernel = [&] {
    Allocation product = addsNothing ? Allocation{result.buffer, {Storage::Kind::Caller, {}}}
                                     : emit.allocate(element, shapes[0]);
    multiply(product.buffer, number(1), number(0));
    forEachPosition(emit, shapes[0], [&](ArrayRef<Index> at) {
      ArrayRef<Index> member = at.drop_back(2);
      Buffer entry = getEntry(emit, product.buffer, at);
      if (op.is(RoutineKind::Convolve) || op.getFacts().isAbsorbing)
        emitIf(emit, arrays.make<IsNanOp>(emit.load(entry)), [&] {
          auto sum = op.is(RoutineKind::Gemm) ? &LibraryCall::sumAbsorbing : &LibraryCall::sumTaps;
          emit.store((this->*sum)(getEntry(emit, a.buffer, member),
                                  getEntry(emit, b.buffer, member), at.end()[-2], at.back()),
                     entry);
        });
      auto scale = [&](const Buffer &factor, const Buffer &term) {
        return arrays.make<MulOp>(emit.load(getEntry(emit, spread(factor, 0), member)),
                                  emit.load(term));
      };
      Buffer target = getEntry(emit, result.buffer, at);
      Value value = scale(alpha, entry);
      emit.store(addsNothing ? value : arrays.make<AddOp>(value, scale(beta, target)), target);
    });
    emit.release(product.storage);
  };
  emitIf(
      emit, isDirect,
      [&] { multiply(result.buffer, alpha.splatValue, addsNothing ? number(0) : beta.splatValue); },
      throughKernel);
  emit.bind(op.getResult(0), result);
}

//===----------------------------------------------------------------------===//
// Factorisations and solves
//===----------------------------------------------------------------------===//

void LibraryCall::emitCholesky() {
  Allocation factor = takeUpdated();
  emitUnlessEmpty(factor.buffer, [&] {
    Allocation status = emit.allocate(emit.builder.getI32Type(), batch);
    call("tgraph_cuda_cholesky", Batched{factor.buffer}, status.buffer.data);
    Allocation failed = findAny(emit, getDiagonal(factor.buffer), batch.size(),
                                [&](Value entry) { return emit.arrays().make<IsNanOp>(entry); });
    emit.emitNest(status.buffer, NestOutput{failed.buffer, Combiner::Or}, [&](ValueRange codes) {
      ArrayBuilder arrays = emit.arrays();
      return SmallVector<Value>{arrays.make<NeOp>(codes[0], arrays.number(0, codes[0]))};
    });
    emit.release(status.storage);
    spoil(factor.buffer, failed, /*keepsLower=*/true);
  });
  emit.bind(op.getResult(0), factor);
}

void LibraryCall::solveTriangular(Batched matrices, const Buffer &rhs, bool isLower,
                                  bool hasUnitDiagonal) {
  call("tgraph_cuda_solve", {matrices, {rhs}},
       {emit.materialize(isLower), emit.materialize(hasUnitDiagonal)});
  if (hasUnitDiagonal)
    return;
  emitUnlessEmpty(rhs, [&] {
    spoil(rhs,
          findAny(emit, getDiagonal(matrices.buffer), batch.size(),
                  [&](Value entry) { return emit.arrays().make<EqOp>(entry, number(0)); }),
          /*keepsLower=*/false);
  });
}

void LibraryCall::emitLuFactor() {
  Allocation columns = emit.clone(transposeLast(emit.get(op.getOperand(0))));
  Batched matrices{transposeLast(columns.buffer), /*isTransposed=*/true};
  Allocation swaps = emit.allocate(emit.builder.getI32Type(), shapes[1]);
  call("tgraph_cuda_lu", matrices, swaps.buffer.data);
  emit.bind(op.getResult(0), emit.clone(matrices.buffer));
  emit.release(columns.storage);

  // They count from 1. A matrix with NaN in it may leave any number.
  Allocation pivots = emit.allocate(emit.builder.getI64Type(), shapes[1]);
  emit.emitNest(swaps.buffer, NestOutput{pivots.buffer}, [&](ValueRange swap) {
    Index row = emit.arrays().cast(swap[0], emit.builder.getI64Type());
    return SmallVector<Value>{
        emit.materialize(emit.sub(emit.max(emit.min(row, matrices.getRows()), 1), 1))};
  });
  emit.release(swaps.storage);
  emit.bind(op.getResult(1), pivots);
}

/// A thread for each column.
void LibraryCall::swapRows(const Buffer &pivots, const Buffer &rhs, bool undoes) {
  Buffer columns = transposeLast(rhs);
  Index order = columns.shape.back();
  forEachPosition(emit, ArrayRef(columns.shape).drop_back(), [&](ArrayRef<Index> at) {
    Buffer column = getEntry(emit, columns, at);
    Buffer own = getEntry(emit, pivots, at.drop_back());
    emit.emitFor(0, order, 1, {}, [&](Value step, ValueRange) {
      Index row = undoes ? emit.sub(emit.sub(order, 1), step) : step;
      Buffer here = emit.getRow(column, row);
      Buffer there = emit.getRow(column, emit.load(emit.getRow(own, row)));
      Value held = emit.load(here);
      emit.store(emit.load(there), here);
      emit.store(held, there);
      return SmallVector<Value>();
    });
  });
}

void LibraryCall::emitLuSolve(bool isTransposed) {
  Batched factors = getMatrices(0, /*mayBeTransposed=*/true);
  Buffer pivots = spread(emit.get(op.getOperand(1)), 1);
  Allocation isAnyBad = findAny(emit, pivots, 0, [&](Value pivot) {
    return emit.either(emit.less(pivot, 0), emit.lessEqual(factors.getRows(), pivot));
  });
  emit.require(emit.arrays().make<NotOp>(fetchScalar(emit, isAnyBad.buffer)),
               {"IndexError", "a pivot is out of bounds"});
  emit.release(isAnyBad.storage);

  Allocation result = takeUpdated();
  if (isTransposed)
    factors = {transposeLast(factors.buffer), !factors.isTransposed, factors.isShared};
  else
    swapRows(pivots, result.buffer, /*undoes=*/false);
  solveTriangular(factors, result.buffer, /*isLower=*/true, /*hasUnitDiagonal=*/!isTransposed);
  solveTriangular(factors, result.buffer, /*isLower=*/false, /*hasUnitDiagonal=*/isTransposed);
  if (isTransposed)
    swapRows(pivots, result.buffer, /*undoes=*/true);
  emit.bind(op.getResult(0), result);
}

void LibraryCall::run() {
  const RoutineFacts &facts = op.getFacts();
  if (op.is(RoutineKind::Cholesky)) {
    emitCholesky();
  } else if (op.is(RoutineKind::LuFactor)) {
    emitLuFactor();
  } else if (op.is(RoutineKind::LuSolve)) {
    emitLuSolve(facts.isTransposed);
  } else if (op.is(RoutineKind::TriangularSolve)) {
    Allocation result = takeUpdated();
    solveTriangular(getMatrices(0, /*mayBeTransposed=*/true), result.buffer, facts.isLower,
                    facts.hasUnitDiagonal);
    emit.bind(op.getResult(0), result);
  } else {
    emitProduct();
  }
}

void tgraph::lowerOnDevice(FunctionLowering &emit, RoutineOp op) { LibraryCall(emit, op).run(); }
