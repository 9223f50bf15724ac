#include "SmallSolvers.h"

using namespace tgraph;

/// Of order² × columns. Beyond it, a call costs little beside the work.
static constexpr int64_t kMaxWork = 64;
static constexpr int64_t kMaxOrderByRows = 6;
static constexpr int64_t kMinColumnsByRows = 4;

namespace {
/// A static matrix in registers.
class Entries {
public:
  Entries(Emitter &emit, const Buffer &buffer)
      : emit(emit), buffer(buffer), rows(*buffer.shape[0].getConstant()),
        columns(*buffer.shape[1].getConstant()), values(rows * columns) {}

  Value &operator()(int64_t row, int64_t column) {
    Value &value = values[row * columns + column];
    return value = value ? value : emit.load(locate(row, column));
  }

  /// Writes NaN throughout unless `isValid`.
  void store(Value isValid) {
    ArrayBuilder arrays = emit.arrays();
    for (auto [offset, value] : llvm::enumerate(values))
      emit.store(arrays.make<SelectOp>(isValid, value, arrays.number(NAN, value)),
                 locate(offset / columns, offset % columns));
  }

  Emitter &emit;
  const Buffer &buffer;
  int64_t rows, columns;

private:
  Buffer locate(int64_t row, int64_t column) {
    return emit.getRow(emit.getRow(buffer, row), column);
  }

  SmallVector<Value, 16> values;
};
} // namespace

static void emitCholesky(ArrayBuilder arrays, Entries a) {
  Value zero = arrays.number(0, a(0, 0));
  Value isValid = arrays.truth(true);
  for (int64_t row : llvm::seq(a.rows)) {
    for (int64_t column : llvm::seq(row + 1)) {
      Value rest = a(row, column);
      for (int64_t k : llvm::seq(column))
        rest = arrays.make<SubOp>(rest, arrays.make<MulOp>(a(row, k), a(column, k)));
      if (column == row)
        isValid = arrays.make<AndOp>(isValid, arrays.make<LtOp>(zero, rest));
      a(row, column) =
          column == row ? arrays.make<SqrtOp>(rest) : arrays.make<DivOp>(rest, a(column, column));
    }
    for (int64_t column : llvm::seq(row + 1, a.columns))
      a(row, column) = zero;
  }
  a.store(isValid);
}

static void emitTriangularSolve(ArrayBuilder arrays, Entries a, Entries b, bool isLower) {
  Value isValid = arrays.truth(true);
  for (int64_t step : llvm::seq(a.rows)) {
    int64_t row = isLower ? step : a.rows - 1 - step;
    int64_t firstKnown = isLower ? 0 : row + 1;
    isValid =
        arrays.make<AndOp>(isValid, arrays.make<NeOp>(a(row, row), arrays.number(0, a(row, row))));
    for (int64_t column : llvm::seq(b.columns)) {
      Value rest = b(row, column);
      for (int64_t k : llvm::seq(firstKnown, firstKnown + step))
        rest = arrays.make<SubOp>(rest, arrays.make<MulOp>(a(row, k), b(k, column)));
      b(row, column) = arrays.make<DivOp>(rest, a(row, row));
    }
  }
  b.store(isValid);
}

/// A row at a time, so that the columns fill vectors.
static void emitSolveByRows(Emitter &emit, Entries a, const Buffer &b, bool isLower) {
  ArrayBuilder arrays = emit.arrays();
  Value isValid = arrays.truth(true);
  for (int64_t row : llvm::seq(a.rows))
    isValid =
        arrays.make<AndOp>(isValid, arrays.make<NeOp>(a(row, row), arrays.number(0, a(row, row))));
  for (int64_t step : llvm::seq(a.rows)) {
    int64_t row = isLower ? step : a.rows - 1 - step;
    Buffer target = emit.getRow(b, row);
    Value divisor = arrays.make<SelectOp>(isValid, a(row, row), arrays.number(NAN, a(row, row)));
    SmallVector<Buffer> inputs = {target, Buffer::splat(divisor, target.shape)};
    for (int64_t k : isLower ? llvm::seq(row) : llvm::seq(row + 1, a.rows))
      inputs.append({Buffer::splat(a(row, k), target.shape), emit.getRow(b, k)});
    emit.emitNest(inputs, NestOutput{target}, [&](ValueRange x) {
      Value rest = x[0];
      for (size_t k = 2; k < x.size(); k += 2)
        rest = arrays.make<SubOp>(rest, arrays.make<MulOp>(x[k], x[k + 1]));
      return SmallVector<Value>{arrays.make<DivOp>(rest, x[1])};
    });
  }
}

bool tgraph::emitSmallSolver(Emitter &emit, const RoutineFacts &routine,
                             ArrayRef<Buffer> matrices) {
  if (routine.kind != RoutineKind::Cholesky &&
      (routine.kind != RoutineKind::TriangularSolve || routine.hasUnitDiagonal))
    return false;
  auto getExtent = [](Index extent) {
    return std::clamp<int64_t>(extent.getConstant().value_or(0), 0, kMaxWork + 1);
  };
  int64_t order = getExtent(matrices.back().shape[0]);
  int64_t columns = getExtent(matrices.back().shape[1]);
  bool goesByRows = routine.kind != RoutineKind::Cholesky && order <= kMaxOrderByRows &&
                    columns >= kMinColumnsByRows && columns <= kMaxWork;
  if (order * columns == 0 || (order * order * columns > kMaxWork && !goesByRows) ||
      !llvm::all_of(matrices[0].shape, [&](Index extent) { return extent.is(order); }))
    return false;
  if (routine.kind == RoutineKind::Cholesky)
    emitCholesky(emit.arrays(), {emit, matrices[0]});
  else if (goesByRows)
    emitSolveByRows(emit, {emit, matrices[0]}, matrices[1], routine.isLower);
  else
    emitTriangularSolve(emit.arrays(), {emit, matrices[0]}, {emit, matrices[1]}, routine.isLower);
  return true;
}
