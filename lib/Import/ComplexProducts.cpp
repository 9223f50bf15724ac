#include "tgraph/Import/ComplexProducts.h"

#include "Conveniences.h"

namespace tgraph::numpy {

static Complex multiplyParts(GraphBuilder &graph, Complex a, Complex b) {
  auto times = [&](Value x, Value y) { return graph.make<MulOp>(x, y); };
  return {graph.make<SubOp>(times(a.real, b.real), times(a.imaginary, b.imaginary)),
          graph.make<AddOp>(times(a.real, b.imaginary), times(a.imaginary, b.real))};
}

/// The two outputs of a loop whose body `buildStep` fills.
static Complex runLoop(ArrayBuilder &arrays, const ScanOperands &operands,
                       function_ref<void(ScanOp)> buildStep) {
  ScanOp loop = arrays.scan(operands);
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(loop.getBody());
    buildStep(loop);
  }
  refineTypes(arrays.builder, loop);
  return {loop.getOutputs()[0], loop.getOutputs()[1]};
}

Complex multiplyRows(GraphBuilder &graph, Complex z) {
  ArrayBuilder &arrays = graph;
  ScanOperands operands{graph.dim(z.real, 0), {z.real, z.imaginary}};
  for (double part : {1, 0}) {
    Value start =
        arrays.alloc(graph.number(part, z.real), ValueRange(graph.dims(z.real)).drop_front());
    operands.carries.push_back({start});
    operands.outputs.push_back({start.getType(), graph.expandDims(start, 0)});
  }
  return runLoop(graph, operands, [&](ScanOp loop) {
    ValueRange before = loop.getCarryArgs();
    ValueRange row = loop.getSequenceArgs();
    auto [real, imaginary] = multiplyParts(graph, {before[0], before[1]}, {row[0], row[1]});
    arrays.next({real, imaginary}, {real, imaginary});
  });
}

namespace {
/// A row or a column that holds a pivot.
struct Line {
  Line(ArrayBuilder &arrays, Value isOpen, Value position) {
    Value positions = arrays.iota(arrays.dim(isOpen, 0));
    Value isEarlier = arrays.make<AndOp>(isOpen, arrays.make<LtOp>(positions, position));
    swaps = arrays.reduce(Combiner::Add, arrays.cast(isEarlier, position.getType()), 0);
    staysOpen = arrays.make<AndOp>(isOpen, arrays.make<NeOp>(positions, position));
  }

  /// How many would bring it before all the open lines.
  Value swaps;
  Value staysOpen;
};
} // namespace

/// One step of Gaussian elimination. It takes the largest element that is left, so that no division
/// magnifies the rounding errors of a derivative, however near the matrix is to singular.
static void eliminate(GraphBuilder &graph, ScanOp loop) {
  ArrayBuilder &arrays = graph;
  ValueRange state = loop.getCarryArgs();
  Complex a{state[0], state[1]};
  Value order = loop.getSteps();
  Value isOpen = graph.make<AndOp>(repeatAlong(graph, state[2], a.real, 1),
                                   repeatAlong(graph, state[3], a.real, 0));
  Value sizes = graph.make<AddOp>(graph.make<AbsOp>(a.real), graph.make<AbsOp>(a.imaginary));
  Value place = graph.apply<ArgMaxOp>(
      ravel(graph, graph.make<SelectOp>(isOpen, sizes, graph.number(-1, sizes))));
  Subscript row = Subscript::at(graph.make<FloorDivOp>(place, order));
  Subscript column = Subscript::at(graph.make<ModOp>(place, order));
  auto read = [&](ArrayRef<Subscript> at) {
    return Complex{arrays.subtensor(a.real, at), arrays.subtensor(a.imaginary, at)};
  };

  // If only zeros are left, the last pivot keeps the product at 0, and a nudge to the others gives
  // the limit of its derivatives.
  Complex pivot = read({row, column});
  Value zero = graph.number(0, sizes);
  Value nudge = graph.number(getElementType(sizes).isF64() ? 0x1p-250 : 0x1p-30, sizes);
  Value nudged = graph.make<AddOp>(
      pivot.real,
      graph.make<SelectOp>(isZero(graph, arrays.subtensor(sizes, {row, column})), nudge, zero));
  Value isLast = graph.make<EqOp>(graph.make<AddOp>(loop.getStepIndex(), graph.index(1)), order);
  Complex below = read({{}, column});
  Complex across = read(row);
  auto ratios = graph.apply<ComplexBinaryOp>(below.real, below.imaginary, nudged, pivot.imaginary,
                                             BinaryComplexFunction::Div);
  auto spread = [&](Value real, Value imaginary, int64_t axis) {
    return Complex{repeatAlong(graph, real, a.real, axis),
                   repeatAlong(graph, imaginary, a.real, axis)};
  };
  Complex update =
      multiplyParts(graph, spread(ratios.getRealResult(), ratios.getImaginaryResult(), 1),
                    spread(across.real, across.imaginary, 0));

  Line rows(arrays, state[2], row.index);
  Line columns(arrays, state[3], column.index);
  Value parity = graph.make<ModOp>(graph.make<AddOp>(rows.swaps, columns.swaps), graph.index(2));
  Value sign =
      graph.make<SelectOp>(isZero(graph, parity), graph.number(1, sizes), graph.number(-1, sizes));
  arrays.next({graph.make<SubOp>(a.real, update.real),
               graph.make<SubOp>(a.imaginary, update.imaginary), rows.staysOpen, columns.staysOpen},
              {graph.make<MulOp>(sign, graph.make<SelectOp>(isLast, pivot.real, nudged)),
               graph.make<MulOp>(sign, pivot.imaginary)});
}

Complex factorDeterminant(GraphBuilder &graph, Complex a) {
  ArrayBuilder &arrays = graph;
  Value order = graph.dim(a.real, 0);
  ScanOperands operands{order};
  Value noPivots = arrays.alloc(graph.number(0, a.real), graph.index(0));
  for (Value part : {a.real, a.imaginary}) {
    operands.carries.push_back({arrays.specifyShape(part, {0, 1}, {order, order}, "LinAlgError")});
    operands.outputs.push_back({getElementType(part), noPivots});
  }
  operands.carries.append(2, {arrays.alloc(graph.truth(true), order)});
  return runLoop(graph, operands, [&](ScanOp loop) { eliminate(graph, loop); });
}

} // namespace tgraph::numpy
