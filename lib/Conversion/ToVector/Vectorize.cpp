#include "Vectorize.h"

#include "../MathFunctions.h"
#include "Divisions.h"
#include "Nest.h"
#include "SummedLogs.h"
#include "Tables.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tgraph;

static constexpr int64_t kLongLoop = 128;
static constexpr int64_t kVeryLongLoop = 1024;
/// Twice the lanes take twice as long to compile, which only a very long loop repays on a larger
/// body.
static constexpr size_t kMaxDoubledOps = 120;
/// Unrolled, a nest has only constant offsets, so its small arrays can live in registers.
static constexpr size_t kMaxUnrolledOps = 56;

/// A reduction with no more ops waits on its accumulator, unless it has several.
static constexpr size_t kMaxBareReductionOps = 3;
static constexpr unsigned kAccumulators = 4;
static constexpr unsigned kMaxSeparateLoads = 16;

static bool dividesIntegers(Operation &op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
             arith::CeilDivUIOp, arith::FloorDivSIOp>(op);
}

static bool isSlow(Operation &op) { return dividesIntegers(op) || !getMathFunction(&op).empty(); }

namespace {
class Vectorizer {
public:
  Vectorizer(linalg::GenericOp nest, VectorEmitter &emit)
      : nest(nest), emit(emit), builder(emit.builder), positions(nest.getNumLoops()) {}

  void run();

private:
  using Accumulators = SmallVector<Value>;

  unsigned chooseWidth();
  /// The positions of the loops from `first` on, with `unknown` for an extent that is not static.
  int64_t countPositions(unsigned first, int64_t unknown) const;
  /// Whether the nest does nothing but look for one true or one false element.
  bool isSearch();
  void emitSearch(Value stop, Accumulators &state,
                  function_ref<Accumulators(Value, ValueRange)> body);
  void skipEmptyRows();
  Accumulators emitLoop(unsigned loop, SmallVector<Stream> streams, Accumulators accumulators);
  Accumulators emitLastLoop(ArrayRef<Stream> streams, Accumulators accumulators);
  Accumulators emitSteps(ArrayRef<Stream> streams, Value length, Accumulators accumulators);
  /// If the nest is a bare reduction, does most of a row with several accumulators. Returns the
  /// position that it reached.
  Value emitInterleavedSteps(ArrayRef<Stream> streams, Value length, Accumulators &accumulators);
  /// `remaining` counts the positions from this one on. It is null if all lanes are sure to have
  /// one.
  Accumulators emitStep(ArrayRef<Stream> streams, Value position, Value remaining,
                        ValueRange accumulators);
  Value emitBodyOp(Operation &op, Value position, Value mask);
  void emitFor(Value start, Value stop, int64_t step, Accumulators &state,
               function_ref<Accumulators(Value, ValueRange)> body);
  void finishReduction(const Stream &stream, Value accumulator);

  Value load(const Stream &stream, Value position, Value mask);
  void store(const Stream &stream, Value position, Value mask, Value value);
  Value loadScalar(const Stream &stream);
  Value loadEverySecond(Value first, Value mask, Value zero, unsigned alignment);
  Value getLanePointers(const Stream &stream, Value first) {
    Value offsets = emit.create<arith::MulIOp>(laneNumbers(), splat(stream.strides.back()));
    return offsetPointer(builder, emit.location, first, stream.element.getType(), offsets);
  }
  Value getLanePointer(const Stream &stream, Value first, int64_t lane) {
    Value offset = emit.create<arith::MulIOp>(index(lane), stream.strides.back());
    return offsetPointer(builder, emit.location, first, stream.element.getType(), offset);
  }
  /// LLVM moves an array to registers only if its vectors have a power of 2 for their length.
  bool goesByLanes(const Stream &stream) const;
  void fetchNextRow(const Stream &stream, Value first);
  /// Runs `contiguous` or `strided` with the pointer for the first lane.
  Value access(const Stream &stream, Value position, Type result,
               function_ref<Value(Value)> contiguous, function_ref<Value(Value)> strided);

  Value index(int64_t value) {
    return emit.create<arith::ConstantOp>(builder.getI64IntegerAttr(value));
  }
  Value splat(Value scalar) {
    return emit.create<vector::BroadcastOp>(emit.getValueType(scalar.getType()), scalar);
  }
  Value laneNumbers() {
    return emit.create<arith::ConstantOp>(
        builder.getI64VectorAttr(llvm::to_vector(llvm::seq<int64_t>(emit.width))));
  }
  Value allLanes() { return emit.constant(builder.getBoolAttr(true)); }
  Type storedType(const Stream &stream) {
    return emit.getValueType(getStoredType(stream.element.getType()));
  }

  linalg::GenericOp nest;
  VectorEmitter &emit;
  OpBuilder &builder;
  SmallVector<Value> extents;
  /// The counter of each loop but the last.
  SmallVector<Value> positions;
  /// The loops from here on leave every reduced output in place, so accumulators stay in registers.
  unsigned firstAccumulating = 0;
  bool isUnrolled = false;
  /// Whether at least the loop around the one vector is.
  bool unrollsRow = false;
  /// Whether the body takes so long that the processor cannot fetch the next row by itself.
  bool fetchesAhead = false;
  /// Whether a vector has so many lanes that it would take longer to mask than to use.
  bool isTooWideToMask = false;
  DenseMap<Value, Value> vectors;
  DenseMap<Operation *, LaneDivision> divisions;
  SummedLogs logs{emit};
};
} // namespace

int64_t Vectorizer::countPositions(unsigned first, int64_t unknown) const {
  uint64_t count = 1;
  for (Value extent : llvm::drop_begin(extents, first))
    count = llvm::SaturatingMultiply<uint64_t>(count, getConstant(extent).value_or(unknown));
  return static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX));
}

unsigned Vectorizer::chooseWidth() {
  unsigned bits = 8;
  auto include = [&](TypeRange types) {
    for (Type type : types)
      bits = std::max(bits, type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0);
  };
  include(nest.getBody()->getArgumentTypes());
  for (Operation &op : *nest.getBody())
    include(op.getResultTypes());
  bool hasWide = bits == 64;
  unsigned lanes = emit.target.getVectorBits() / (hasWide ? 64 : 32);
  bool calls = llvm::any_of(*nest.getBody(), isSlow);
  // A short loop becomes one vector, which LLVM splits into registers without masks.
  int64_t length = getConstant(extents.back()).value_or(0);
  unsigned registers = !calls && nest->getParentOfType<LoopLikeOpInterface>() ? 4 : 2;
  if (length > 1 && std::cmp_less_equal(length, registers * lanes))
    return length;
  bool isLong = length == 0 ? extents.size() == 1 : length >= kLongLoop;
  if (!calls && (isSearch() ? isLong || length == 0 : isLong && bits < 32)) {
    isTooWideToMask = true;
    unsigned widest = emit.target.getVectorBits() / bits;
    return bits < 32 ? widest : kAccumulators * widest;
  }
  // A maths function is one long chain of steps, and two registers give it two to interleave.
  int64_t doubled = int64_t{2} * lanes;
  // A short row must not end in a whole register that is idle.
  isLong |= length > doubled && (length - 1) % doubled >= lanes &&
            countPositions(0, kLongLoop) >= kVeryLongLoop;
  size_t mostOps = length >= kVeryLongLoop ? 3 * kMaxDoubledOps : kMaxDoubledOps;
  return isLong && calls && hasWide && nest.getBody()->getOperations().size() <= mostOps ? 2 * lanes
                                                                                         : lanes;
}

bool Vectorizer::isSearch() {
  if (nest.getNumDpsInits() != 1)
    return false;
  Operation *combiner = nest.getBody()->back().getOperand(0).getDefiningOp();
  return isa_and_present<arith::AndIOp, arith::OrIOp>(combiner) &&
         isBool(combiner->getResultTypes()[0]) &&
         !nest.getIndexingMapsArray().back().isFunctionOfDim(extents.size() - 1) &&
         nest.getBody()->getOps<AccumulateOp>().empty();
}

/// As `emitFor`, but it stops once the answer is known.
void Vectorizer::emitSearch(Value stop, Accumulators &state,
                            function_ref<Accumulators(Value, ValueRange)> body) {
  bool seeksTrue = nest.getBody()->back().getOperand(0).getDefiningOp<arith::OrIOp>();
  SmallVector<Value> start = {index(0), state[0]};
  auto test = [&](OpBuilder &, Location location, ValueRange carried) {
    Value soFar = emit.create<vector::ReductionOp>(
        seeksTrue ? vector::CombiningKind::OR : vector::CombiningKind::AND, carried[1]);
    Value isOpen =
        emit.create<arith::CmpIOp>(arith::CmpIPredicate::ne, soFar,
                                   emit.create<arith::ConstantOp>(builder.getBoolAttr(seeksTrue)));
    Value hasMore = emit.create<arith::CmpIOp>(arith::CmpIPredicate::slt, carried[0], stop);
    scf::ConditionOp::create(builder, location, emit.create<arith::AndIOp>(isOpen, hasMore),
                             carried);
  };
  auto step = [&](OpBuilder &, Location location, ValueRange carried) {
    Value found = body(carried[0], carried.drop_front())[0];
    scf::YieldOp::create(
        builder, location,
        ValueRange{emit.create<arith::AddIOp>(carried[0], index(emit.width)), found});
  };
  state = {
      scf::WhileOp::create(builder, emit.location, ValueRange(start).getTypes(), start, test, step)
          .getResult(1)};
}

/// An empty array may have an axis of any length, so a loop does not start around an empty one.
void Vectorizer::skipEmptyRows() {
  Value shortest;
  for (auto [loop, extent] : llvm::enumerate(llvm::reverse(extents))) {
    Value own = extent;
    std::optional<int64_t> constant = getConstant(own);
    if (shortest && constant.value_or(INT64_MAX) > kLongLoop)
      extent = emit.create<arith::SelectOp>(
          emit.create<arith::CmpIOp>(arith::CmpIPredicate::eq, shortest, index(0)), shortest, own);
    if (!constant && loop + 1 < extents.size())
      shortest = shortest ? emit.create<arith::MinSIOp>(shortest, own) : own;
  }
}

void Vectorizer::run() {
  builder.setInsertionPoint(nest);
  emit.location = nest.getLoc();
  Nest described(nest, emit);
  extents = std::move(described.extents);
  emit.width = chooseWidth();
  for (Stream &stream : described.streams) {
    // A row of sums that is one vector need not go through memory for each row of terms.
    if (extents.size() > 1 && getConstant(extents.back()) == emit.width && stream.yielded &&
        stream.strides.back() && !stream.strides.end()[-2] && !stream.element.use_empty())
      stream.combiner = stream.yielded.getDefiningOp();
    for (auto [loop, stride] : llvm::enumerate(ArrayRef(stream.strides).drop_back()))
      if (stream.combiner && stride)
        firstAccumulating = std::max<unsigned>(firstAccumulating, loop + 1);
  }

  uint64_t unrolledOps = nest.getBody()->getOperations().size();
  for (Value extent : ArrayRef(extents).drop_back())
    unrolledOps = llvm::SaturatingMultiply<uint64_t>(unrolledOps, getConstant(extent).value_or(-1));
  bool isOneVectorInLoop =
      getConstant(extents.back()) == emit.width && nest->getParentOfType<LoopLikeOpInterface>();
  isUnrolled = isOneVectorInLoop && unrolledOps <= (emit.width <= 4 ? 2 : 1) * kMaxUnrolledOps;
  unrollsRow = isOneVectorInLoop && extents.size() > 1 &&
               llvm::SaturatingMultiply<uint64_t>(nest.getBody()->getOperations().size(),
                                                  getConstant(extents.end()[-2]).value_or(-1)) <=
                   kMaxUnrolledOps;
  fetchesAhead = extents.size() == 2 && !getConstant(extents.back()) &&
                 nest.getBody()->getOperations().size() > kMaxUnrolledOps;

  // A product's rounding error takes a fused multiply-add to find.
  int64_t unknown = firstAccumulating == 0 ? kLongLoop : 1;
  if (emit.target.isa != runtime::VectorIsa::Sse2 && emit.width > 1 &&
      std::has_single_bit(emit.width) && countPositions(0, kLongLoop) >= kLongLoop &&
      countPositions(firstAccumulating, unknown) > int64_t{3} * emit.width)
    logs.find(nest, described.streams);

  for (auto [operand, element] : llvm::zip(nest.getInputs(), nest.getBody()->getArguments()))
    if (isElementType(operand.getType()))
      vectors[element] = splat(operand);
  for (Operation &op : *nest.getBody())
    for (Value operand : op.getOperands())
      if (operand.getParentBlock() != nest.getBody() && isElementType(operand.getType()))
        vectors[operand] = splat(operand);
  for (arith::DivUIOp op : nest.getBody()->getOps<arith::DivUIOp>())
    divisions.try_emplace(op, emit, op);

  skipEmptyRows();
  emitLoop(0, described.streams, {});
  emit.width = 1;
}

void Vectorizer::emitFor(Value start, Value stop, int64_t step, Accumulators &state,
                         function_ref<Accumulators(Value, ValueRange)> body) {
  if (isUnrolled || getConstant(stop) == 0) {
    for (int64_t position = getConstant(start).value_or(0); position < getConstant(stop);
         position += step)
      state = body(index(position), state);
    return;
  }
  // LLVM passes a vector from block to block as scalars, unless its length is a power of 2.
  auto resize = [&](ValueRange values, unsigned lanes) {
    return llvm::map_to_vector(values, [&](Value value) -> Value {
      if (!isa<VectorType>(value.getType()) || std::has_single_bit(emit.width))
        return value;
      auto mask = llvm::to_vector(llvm::seq<int64_t>(emit.width));
      mask.resize(lanes, vector::ShuffleOp::kPoisonIndex);
      return emit.create<vector::ShuffleOp>(value, value, mask);
    });
  };
  unsigned padded = std::bit_ceil(emit.width);
  auto emitBody = [&](OpBuilder &, Location location, Value counter, ValueRange carried) {
    scf::YieldOp::create(builder, location,
                         resize(body(counter, resize(carried, emit.width)), padded));
  };
  auto loop = scf::ForOp::create(builder, emit.location, start, stop, index(step),
                                 resize(state, padded), emitBody);
  state = resize(loop.getResults(), emit.width);
}

Vectorizer::Accumulators Vectorizer::emitLoop(unsigned loop, SmallVector<Stream> streams,
                                              Accumulators accumulators) {
  auto reduced =
      llvm::make_filter_range(streams, [](const Stream &s) { return s.combiner != nullptr; });
  if (loop == firstAccumulating) {
    for (const Stream &stream : reduced)
      accumulators.push_back(stream.strides.back()
                                 ? load(stream, index(0), {})
                                 : emit.constant(VectorEmitter::getNeutral(stream.combiner)));
    accumulators.append(logs.start());
  }

  if (loop + 1 == extents.size()) {
    accumulators = emitLastLoop(streams, accumulators);
  } else {
    llvm::SaveAndRestore unrolled(isUnrolled,
                                  isUnrolled || (unrollsRow && loop + 2 == extents.size()));
    emitFor(index(0), extents[loop], 1, accumulators, [&](Value position, ValueRange carried) {
      positions[loop] = position;
      SmallVector<Stream> inner = streams;
      for (Stream &stream : inner)
        if (Value stride = stream.strides[loop])
          stream.data = offsetPointer(builder, emit.location, stream.data, stream.element.getType(),
                                      emit.create<arith::MulIOp>(position, stride));
      return emitLoop(loop + 1, inner, carried);
    });
  }

  if (loop != firstAccumulating)
    return accumulators;
  ValueRange products = ArrayRef(accumulators).take_back(logs.getStateSize());
  for (auto [stream, accumulator] : llvm::zip(reduced, accumulators))
    finishReduction(stream, logs.settle(stream.element, accumulator, products));
  return {};
}

Vectorizer::Accumulators Vectorizer::emitLastLoop(ArrayRef<Stream> streams,
                                                  Accumulators accumulators) {
  for (const Stream &stream : streams)
    if (!stream.yielded && !stream.strides.back())
      vectors[stream.element] = splat(loadScalar(stream));

  // The state of each `tgraph.accumulate` follows those of the reductions and the logarithms.
  auto sums = llvm::to_vector(nest.getBody()->getOps<AccumulateOp>());
  for (AccumulateOp op : sums) {
    PendingSum pending = PendingSum::start(emit, op);
    accumulators.append({pending.index, pending.lanes});
  }

  Value length = extents.back();
  accumulators = emitSteps(streams, length, accumulators);

  for (AccumulateOp op : llvm::reverse(sums)) {
    Value lanes = accumulators.pop_back_val();
    PendingSum pending{accumulators.pop_back_val(), lanes};
    // With no positions, the table may be empty too.
    scf::IfOp::create(builder, emit.location,
                      emit.create<arith::CmpIOp>(arith::CmpIPredicate::sgt, length, index(0)),
                      [&](OpBuilder &, Location location) {
                        pending.flush(emit, op);
                        scf::YieldOp::create(builder, location);
                      });
  }
  return accumulators;
}

Value Vectorizer::emitInterleavedSteps(ArrayRef<Stream> streams, Value length,
                                       Accumulators &accumulators) {
  Operation *combiner = nest.getNumDpsInits() == 1 ? streams.back().combiner : nullptr;
  if (!combiner || accumulators.size() != 1 || isTooWideToMask ||
      nest.getBody()->getOperations().size() > kMaxBareReductionOps ||
      llvm::any_of(*nest.getBody(), isSlow) || getConstant(length).value_or(kLongLoop) < kLongLoop)
    return index(0);
  int64_t step = int64_t{kAccumulators} * emit.width;
  Value stop = emit.create<arith::SubIOp>(length, emit.create<arith::RemUIOp>(length, index(step)));
  accumulators.resize(kAccumulators, emit.constant(VectorEmitter::getNeutral(combiner)));
  emitFor(index(0), stop, step, accumulators, [&](Value position, ValueRange carried) {
    Accumulators updated;
    for (Value own : carried) {
      updated.append(emitStep(streams, position, {}, own));
      position = emit.create<arith::AddIOp>(position, index(emit.width));
    }
    return updated;
  });
  while (accumulators.size() > 1) {
    Value last = accumulators.pop_back_val();
    accumulators[0] = emit.widen(combiner, {accumulators[0], last});
  }
  return stop;
}

Vectorizer::Accumulators Vectorizer::emitSteps(ArrayRef<Stream> streams, Value length,
                                               Accumulators accumulators) {
  std::optional<int64_t> staticLength = getConstant(length);
  if (staticLength == emit.width)
    return emitStep(streams, index(0), {}, accumulators);

  Value start = emitInterleavedSteps(streams, length, accumulators);
  bool hasTail = !staticLength || *staticLength % emit.width != 0;
  if (!isTooWideToMask && (!hasTail || emit.target.isa == runtime::VectorIsa::Avx512)) {
    emitFor(start, length, emit.width, accumulators, [&](Value position, ValueRange carried) {
      return emitStep(streams, position,
                      hasTail ? emit.create<arith::SubIOp>(length, position) : Value(), carried);
    });
    return accumulators;
  }

  // Before AVX-512, masks cost enough to be worth a second copy of the body.
  Value tail = emit.create<arith::RemUIOp>(length, index(emit.width));
  Value stop = emit.create<arith::SubIOp>(length, tail);
  auto emitWholeStep = [&](Value position, ValueRange carried) {
    return emitStep(streams, position, {}, carried);
  };
  if (isTooWideToMask && isSearch())
    emitSearch(stop, accumulators, emitWholeStep);
  else
    emitFor(start, stop, emit.width, accumulators, emitWholeStep);
  if (!hasTail)
    return accumulators;
  if (staticLength)
    return emitStep(streams, stop, tail, accumulators);
  auto choice = scf::IfOp::create(
      builder, emit.location, emit.create<arith::CmpIOp>(arith::CmpIPredicate::ne, tail, index(0)),
      [&](OpBuilder &, Location location) {
        scf::YieldOp::create(builder, location, emitStep(streams, stop, tail, accumulators));
      },
      [&](OpBuilder &, Location location) {
        scf::YieldOp::create(builder, location, accumulators);
      });
  return choice.getResults();
}

Value Vectorizer::emitBodyOp(Operation &op, Value position, Value mask) {
  if (auto lookup = dyn_cast<LookupOp>(op))
    return emitLookup(emit, lookup, vectors.at(lookup.getIndex()));
  if (auto counter = dyn_cast<linalg::IndexOp>(op))
    return counter.getDim() + 1 < extents.size()
               ? splat(positions[counter.getDim()])
               : emit.create<arith::AddIOp>(splat(position), laneNumbers());
  auto operands = llvm::map_to_vector(op.getOperands(), [&](Value v) { return vectors.at(v); });
  if (isa<arith::IndexCastOp>(op))
    return operands[0];
  // A lane past the end must not trap.
  if (mask && dividesIntegers(op) && getConstant(op.getOperand(1)).value_or(0) <= 0)
    operands[1] = emit.create<arith::SelectOp>(
        mask, operands[1], emit.constant(builder.getOneAttr(op.getResultTypes()[0])));
  return divisions.contains(&op) ? divisions.at(&op).divide(emit, operands[0], operands[1])
                                 : emit.widen(&op, operands);
}

Vectorizer::Accumulators Vectorizer::emitStep(ArrayRef<Stream> streams, Value position,
                                              Value remaining, ValueRange accumulators) {
  Value mask = remaining ? emit.create<arith::CmpIOp>(arith::CmpIPredicate::slt, laneNumbers(),
                                                      splat(remaining))
                         : Value();
  auto accumulator = accumulators.begin();
  for (const Stream &stream : streams) {
    if (stream.combiner)
      vectors[stream.element] = *accumulator++;
    else if (stream.strides.back() && !stream.element.use_empty())
      vectors[stream.element] = load(stream, position, mask);
  }

  for (Operation &op : nest.getBody()->without_terminator())
    if (!isa<AccumulateOp>(op) && !logs.defers(&op)) {
      Value result = emitBodyOp(op, position, mask);
      vectors[op.getResult(0)] = result;
    }
  Accumulators products =
      logs.step(vectors, {accumulator, accumulator + logs.getStateSize()}, mask);
  accumulator += logs.getStateSize();

  Accumulators updated;
  for (const Stream &stream : streams) {
    if (!stream.combiner)
      continue;
    Value value = vectors.at(stream.yielded);
    updated.push_back(mask ? emit.create<arith::SelectOp>(mask, value, vectors.at(stream.element))
                           : value);
  }
  updated.append(products);
  for (const Stream &stream : streams)
    if (stream.yielded && !stream.combiner)
      store(stream, position, mask, vectors.at(stream.yielded));
  for (AccumulateOp op : nest.getBody()->getOps<AccumulateOp>()) {
    PendingSum pending = PendingSum{accumulator[0], accumulator[1]}.add(
        emit, op, vectors.at(op.getIndex()), vectors.at(op.getValue()), mask);
    updated.append({pending.index, pending.lanes});
    accumulator += 2;
  }
  return updated;
}

void Vectorizer::finishReduction(const Stream &stream, Value accumulator) {
  if (stream.strides.back()) {
    store(stream, index(0), {}, accumulator);
    return;
  }
  Value total = emit.reduce(stream.combiner, accumulator);
  llvm::SaveAndRestore scalars(emit.width, 1U);
  total = emit.widen(stream.combiner, {loadScalar(stream), total});
  LLVM::StoreOp::create(builder, emit.location, toStored(builder, emit.location, total),
                        stream.data);
}

Value Vectorizer::loadScalar(const Stream &stream) {
  Type element = stream.element.getType();
  return fromStored(builder, emit.location,
                    emit.create<LLVM::LoadOp>(getStoredType(element), stream.data), element);
}

bool Vectorizer::goesByLanes(const Stream &stream) const {
  Value base = stream.data;
  while (auto offset = base.getDefiningOp<LLVM::GEPOp>())
    base = offset.getBase();
  return emit.width % 3 == 0 && emit.width <= 9 && base.getDefiningOp<LLVM::AllocaOp>();
}

Value Vectorizer::access(const Stream &stream, Value position, Type result,
                         function_ref<Value(Value)> contiguous,
                         function_ref<Value(Value)> strided) {
  Type element = stream.element.getType();
  Value stride = stream.strides.back();
  Value first = offsetPointer(builder, emit.location, stream.data, element,
                              emit.create<arith::MulIOp>(position, stride));
  if (std::optional<int64_t> constant = getConstant(stride))
    return constant == 1 && !goesByLanes(stream) ? contiguous(first) : strided(first);

  // A stride that is known only at run time is usually 1.
  auto yield = [&](Value value) {
    scf::YieldOp::create(builder, emit.location, result ? ValueRange(value) : ValueRange());
  };
  auto choice = scf::IfOp::create(
      builder, emit.location,
      emit.create<arith::CmpIOp>(arith::CmpIPredicate::eq, stride, index(1)),
      [&](OpBuilder &, Location) { yield(contiguous(first)); },
      [&](OpBuilder &, Location) { yield(strided(first)); });
  return result ? choice.getResult(0) : Value();
}

void Vectorizer::fetchNextRow(const Stream &stream, Value first) {
  Value next =
      offsetPointer(builder, emit.location, first, stream.element.getType(), stream.strides[0]);
  LLVM::Prefetch::create(builder, emit.location, next, /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

/// As one load of twice the width, which is quicker than a gather. The mask skips the gaps.
Value Vectorizer::loadEverySecond(Value first, Value mask, Value zero, unsigned alignment) {
  Value gaps = emit.constant(builder.getZeroAttr(builder.getI1Type()));
  Value wideMask = emit.create<vector::InterleaveOp>(mask, gaps);
  Value wideZero = emit.create<vector::InterleaveOp>(zero, zero);
  Value wide =
      emit.create<LLVM::MaskedLoadOp>(wideZero.getType(), first, wideMask, wideZero, alignment);
  return vector::DeinterleaveOp::create(builder, emit.location, wide).getRes1();
}

Value Vectorizer::load(const Stream &stream, Value position, Value mask) {
  Type type = storedType(stream);
  auto alignment = static_cast<unsigned>(getByteWidth(stream.element.getType()));
  Value zero = emit.constant(builder.getZeroAttr(getStoredType(stream.element.getType())));
  Value stored = access(
      stream, position, type,
      [&](Value pointer) {
        if (fetchesAhead && stream.strides[0])
          fetchNextRow(stream, pointer);
        return mask ? emit.create<LLVM::MaskedLoadOp>(type, pointer, mask, zero, alignment)
                    : emit.create<LLVM::LoadOp>(type, pointer, alignment);
      },
      [&](Value first) {
        if (mask && emit.width > 1 && getConstant(stream.strides.back()) == 2)
          return loadEverySecond(first, mask, zero, alignment);
        if (mask || emit.width > kMaxSeparateLoads)
          return emit.create<LLVM::masked_gather>(type, getLanePointers(stream, first),
                                                  mask ? mask : allLanes(), zero, alignment);
        // On most processors, a gather instruction is slower than its loads.
        return emit.create<vector::FromElementsOp>(
            type, llvm::map_to_vector(llvm::seq<int64_t>(emit.width), [&](int64_t lane) {
              return emit.create<LLVM::LoadOp>(getElementTypeOrSelf(type),
                                               getLanePointer(stream, first, lane));
            }));
      });
  return fromStored(builder, emit.location, stored, stream.element.getType());
}

void Vectorizer::store(const Stream &stream, Value position, Value mask, Value value) {
  Value stored = toStored(builder, emit.location, value);
  auto alignment = static_cast<unsigned>(getByteWidth(stream.element.getType()));
  // LLVM would turn a select that may keep the old value into a masked store, which AMD's are slow
  // at.
  bool isVolatile = emit.target.isa == runtime::VectorIsa::Avx2 &&
                    getConstant(extents.back()) != emit.width &&
                    stored.getDefiningOp<arith::SelectOp>();
  access(
      stream, position, {},
      [&](Value pointer) {
        if (mask)
          LLVM::MaskedStoreOp::create(builder, emit.location, stored, pointer, mask, alignment);
        else
          LLVM::StoreOp::create(builder, emit.location, stored, pointer, alignment, isVolatile);
        return Value();
      },
      [&](Value first) {
        if (!mask && emit.width <= kMaxSeparateLoads) {
          for (int64_t lane : llvm::seq(emit.width))
            LLVM::StoreOp::create(builder, emit.location,
                                  emit.create<vector::ExtractOp>(stored, lane),
                                  getLanePointer(stream, first, lane));
          return Value();
        }
        LLVM::masked_scatter::create(builder, emit.location, stored, getLanePointers(stream, first),
                                     mask ? mask : allLanes(), alignment);
        return Value();
      });
}

LogicalResult tgraph::vectorize(linalg::GenericOp nest, VectorEmitter &emit) {
  if (!Nest::canDescribe(nest))
    return failure();
  Vectorizer(nest, emit).run();
  return success();
}
