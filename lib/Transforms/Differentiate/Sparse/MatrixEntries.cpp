// Runs a linear function on all the columns of an identity matrix at once, and keeps of each array
// only the entries that its ops can reach. The function's own ops stay, on inputs of zero. They
// give the shapes and any offsets, and are otherwise dead.

#include "../Requests.h"
#include "Analysis/FixedData.h"
#include "Dialect/Utils/Views.h"
#include "Terms.h"
#include "Transforms/Utils/Branches/Branches.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace tgraph;

/// The count of terms could double at each op.
static constexpr size_t kMaxTerms = 8;

/// Which operands of the ops in a body are computed from a start, anywhere in its function.
static Dependence findOperandsFrom(Block &body, function_ref<bool(Value)> isStart) {
  SmallVector<Value> operands;
  body.walk([&](Operation *op) { llvm::append_range(operands, op->getOperands()); });
  return {body.getParentOp()->getParentOfType<func::FuncOp>().front(), operands, isStart,
          Dependence::Through::Elements};
}

static bool mayBeParameter(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
    return !FixedData::getMark(argument) &&
           !(function && function.getArgAttr(argument.getArgNumber(), TGraphDialect::kDataAttr));
  }
  return value.getDefiningOp()->getNumRegions() > 0 || value.getDefiningOp<ForeignOp>();
}

/// As the factors are that make a derivative lost.
static bool isAlwaysNan(Value value, unsigned depth = 8) {
  Operation *op = value.getDefiningOp();
  if (std::optional<double> number = matchScalar(value))
    return std::isnan(*number);
  if (depth == 0 ||
      !(isa_and_present<AddOp, NegOp, SinOp, CosOp, CastOp, AllocOp>(op) || movesElements(op)))
    return false;
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return isFloat(operand) && isAlwaysNan(operand, depth - 1);
  });
}

namespace {
class EntryFinder : TermBuilder {
public:
  EntryFinder(ArrayBuilder &arrays, MatrixEntriesOp op);
  FailureOr<SmallVector<Value>> build();

private:
  using Found = std::optional<Terms>;

  bool isLinear(Value value) const { return terms.contains(value); }
  bool openBranches();
  LogicalResult visit(Operation *op);
  Found findTerms(Operation *op);
  /// Of any array, even one that is not linear. A scalar stands for an array like `like`.
  Terms get(Value value, Value like = {});
  Terms mapValues(Terms own, function_ref<Value(const Term &)> map) const;

  Found findForElements(Operation *op);
  Terms findForTest(Operation *op);
  void turnIntoOffset(OpOperand &factor);
  Terms findForMove(Operation *op);
  Terms findForWrite(Operation *op, Update update, Value destinations);
  Terms findForBranch(IfElseOp op, unsigned number);

  MatrixEntriesOp request;
  Block &body;
  Dependence linear, movesWithPoint, fromParameters;
  /// Only for the values that have any.
  TermMap terms;
};
} // namespace

EntryFinder::EntryFinder(ArrayBuilder &arrays, MatrixEntriesOp op)
    : TermBuilder(arrays, arrays.index(0)), request(op), body(*op.getBody()),
      linear(
          body, body.back().getOperands(),
          [&](Value value) { return llvm::is_contained(body.getArguments(), value); },
          Dependence::Through::Elements),
      movesWithPoint(findOperandsFrom(
          body, [&](Value value) { return llvm::is_contained(op.getInputs(), value); })),
      fromParameters(findOperandsFrom(body, mayBeParameter)) {}

Terms EntryFinder::get(Value value, Value like) {
  if (!isLinear(value)) {
    Terms none;
    none.hasOffset = !isZeros(value);
    return none;
  }
  if (!like || getRank(value) == getRank(like))
    return terms.at(value);
  return pull(terms.at(value), value, [&](Value x) { return arrays.fillLike(x, like); });
}

Terms EntryFinder::mapValues(Terms own, function_ref<Value(const Term &)> map) const {
  for (Term &term : own)
    term.values = arrays.fillLike(map(term), term.columns);
  return own;
}

//===----------------------------------------------------------------------===//
// Element ops
//===----------------------------------------------------------------------===//

EntryFinder::Found EntryFinder::findForElements(Operation *op) {
  Value result = op->getResult(0);
  auto varying = llvm::filter_to_vector(op->getOperands(), [&](Value x) { return isLinear(x); });
  bool isSum = isa<AddOp, SubOp, NegOp, SelectOp>(op) || isFloatCast(op);
  bool isMultiple = varying.size() == 1 && (isa<MulOp, AbsorbingMulOp>(op) ||
                                            (isa<DivOp>(op) && varying[0] == op->getOperand(0)));
  if (!(isSum || isMultiple) || !llvm::all_of(varying, [](Value x) { return isFloat(x); }))
    return findForTest(op);
  Terms sum;
  if (unsigned side = varying[0] != op->getOperand(0);
      isa<AbsorbingMulOp>(op) && isAlwaysNan(op->getOperand(1 - side))) {
    turnIntoOffset(op->getOpOperand(side));
    return sum;
  }
  for (OpOperand &operand : op->getOpOperands()) {
    auto isAdded = [&](OpOperand &other) { return isSum && isFloat(other.get()); };
    if (!isLinear(operand.get()) && !isAdded(operand))
      continue;
    add(sum, mapValues(get(operand.get(), result), [&](const Term &term) {
          if (isa<AddOp>(op) || (isa<SubOp>(op) && operand.getOperandNumber() == 0))
            return term.values;
          if (isa<SubOp>(op))
            return arrays.make<NegOp>(term.values);
          return rebuild(
              arrays, op, llvm::map_to_vector(op->getOpOperands(), [&](OpOperand &other) {
                if (&other == &operand)
                  return term.values;
                return isAdded(other) ? arrays.number(0, result) : sample(other.get(), term);
              }));
        }));
  }
  return sum;
}

/// A lost derivative is NaN in every input, which would make the matrix dense. As an offset, it
/// reaches the entries that its rows have anyway.
void EntryFinder::turnIntoOffset(OpOperand &factor) {
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPoint(factor.getOwner());
  Formula total(arrays, factor.get());
  for (const Term &term : terms.at(factor.get())) {
    Value sizes = arrays.make<AbsOp>(term.values);
    if (term.rows)
      sizes = arrays.reshape(addAtPlaces(arrays, sizes, term.rows, getSize(arrays, total)),
                             arrays.dims(total));
    total = total + total.with(sizes);
  }
  factor.set(arrays.shapeCast(total, factor.get().getType()));
}

/// The rules for poles and ties test their tangents, so such an op needs each entry whole.
Terms EntryFinder::findForTest(Operation *op) {
  Value result = op->getResult(0);
  SmallVector<Terms> matrices;
  for (Value operand : op->getOperands())
    if (isLinear(operand))
      matrices.push_back(get(operand, result));
  bool areAlike = llvm::all_of(matrices, [&](const Terms &own) {
    return own.size() == 1 && own[0].isAligned() && own[0].hasPositionsOf(matrices[0][0]);
  });
  SmallVector<Term> wholes =
      areAlike ? llvm::map_to_vector(matrices, [](const Terms &own) { return own[0]; })
               : overlay(matrices, result);
  Term term = wholes[0];
  auto getOffset = [&](Value array) {
    return sample(arrays.cast(array, getEntryType(array)), term);
  };
  const Term *next = wholes.begin();
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    if (!isLinear(operand))
      return sample(operand, term);
    Value values = (next++)->values;
    if (terms.at(operand).hasOffset)
      values = arrays.make<AddOp>(values, getOffset(operand));
    return arrays.cast(values, getElementType(operand));
  });
  Value values = arrays.cast(rebuild(arrays, op, operands), getEntryType(result));
  term.values = arrays.fillLike(arrays.make<SubOp>(values, getOffset(result)), term.columns);
  Terms own = {term};
  own.hasOffset = true;
  return own;
}

//===----------------------------------------------------------------------===//
// Ops that move elements
//===----------------------------------------------------------------------===//

Terms EntryFinder::findForMove(Operation *op) {
  Value input = op->getOperand(0);
  Terms own = get(input);
  if (keepsElementsInPlace(op) || isa<StopGradientOp, NoDerivativeOp>(op))
    return own;
  auto move = [&](Value x) { return replay(arrays, op, x); };
  auto shuffle = dyn_cast<DimShuffleOp>(op);
  auto isLong = [&](int64_t axis) {
    return axis != DimShuffleOp::kNewAxis && getShape(input)[axis] != 1;
  };
  if (!isa<ReshapeOp>(op) &&
      !(shuffle && llvm::is_sorted(llvm::filter_to_vector(shuffle.getOrder(), isLong))))
    return pull(own, input, move);
  // Each element keeps its number.
  for (Term &term : own)
    if (term.isAligned())
      term = {move(term.values), move(term.columns), {}};
  return own;
}

/// For an op whose operands are an array, and a value to write at these of its places.
Terms EntryFinder::findForWrite(Operation *op, Update update, Value destinations) {
  Value input = op->getOperand(0);
  Terms kept = get(input);
  Terms written = get(op->getOperand(1), destinations);
  if (update == Update::Set) {
    // The last write to each place wins.
    Value numbers = numberElements(arrays, destinations);
    Value winners =
        arrays.scatter(Update::Set, arrays.alloc(arrays.index(-1), getSize(arrays, input)),
                       toVector(arrays, destinations), toVector(arrays, numbers));
    auto keepWinners = [&](const Terms &own, Value places, Value wanted) {
      if (own.empty())
        return own;
      Value found = arrays.gather(winners, toVector(arrays, places));
      Value wins = arrays.make<EqOp>(arrays.reshape(found, arrays.dims(places)), wanted);
      return mapValues(own, [&](const Term &term) -> Value {
        return keepWhere({arrays, sample(wins, term)}, {arrays, term.values});
      });
    };
    kept = keepWinners(kept, numberElements(arrays, input), arrays.index(-1));
    if (isa<ScatterOp>(op))
      written = keepWinners(written, destinations, numbers);
  }
  add(kept, push(written, destinations));
  return kept;
}

/// Both sides count, and `placeLazyOps` leaves each one's values to its own branch.
Terms EntryFinder::findForBranch(IfElseOp op, unsigned number) {
  Terms sum;
  for (unsigned side : {0, 1}) {
    add(sum, mapValues(get(op.getYield(side).getOperand(number)), [&](const Term &term) {
          std::array sides = {term.values,
                              arrays.fillLike(arrays.number(0, term.values), term.columns)};
          return arrays.ifElse(
              op.getCondition(), [&] { return SmallVector<Value>{sides[side]}; },
              [&] { return SmallVector<Value>{sides[1 - side]}; })[0];
        }));
  }
  return sum;
}

//===----------------------------------------------------------------------===//
// The walk
//===----------------------------------------------------------------------===//

/// Nothing for an op that has no rule.
EntryFinder::Found EntryFinder::findTerms(Operation *op) {
  Value result = op->getResult(0);
  if (isa<ElementOp>(op))
    return findForElements(op);
  auto isMovingIndex = [&](Value operand) {
    return getElementType(operand).isInteger(64) &&
           (isLinear(operand) || movesWithPoint.contains(operand));
  };
  if (op->getNumRegions() > 0 ||
      (!isa<CheckOp>(op) && llvm::any_of(op->getOperands(), isMovingIndex)))
    return std::nullopt;
  auto getPlaces = [&] { return numberElements(arrays, result); };
  auto pushParts = [&](function_ref<Value(unsigned, Value)> getDestinations) {
    Terms sum;
    for (auto [number, part] : llvm::enumerate(op->getOperands()))
      add(sum, push(get(part), getDestinations(number, part)));
    return sum;
  };
  return llvm::TypeSwitch<Operation *, Found>(op)
      .Case([&](AllocOp fill) { return get(fill.getFill(), result); })
      .Case([&](ReduceOp sum) -> Found {
        if (sum.getCombiner() != Combiner::Add || !isFloat(result))
          return std::nullopt;
        Value input = sum.getInput();
        return push(
            get(input),
            arrays.fillLike(spreadAlong({arrays, getPlaces()}, sum.getAxes(), input), input));
      })
      .Case([&](MakeVectorOp) {
        return pushParts([&](unsigned number, Value) { return arrays.index(number); });
      })
      .Case([&](JoinOp join) {
        Subscripts slice(join.getAxis() + 1, Subscript());
        Value start = arrays.index(0);
        return pushParts([&](unsigned, Value part) {
          Value stop = arrays.make<AddOp>(start, arrays.dim(part, join.getAxis()));
          slice.back() = Subscript::slice(std::exchange(start, stop), stop);
          return arrays.subtensor(getPlaces(), slice);
        });
      })
      .Case([&](IncSubtensorOp write) {
        return findForWrite(op, write.getUpdate(),
                            arrays.subtensor(getPlaces(), write.getSubscripts()));
      })
      .Case([&](ScatterOp write) {
        return findForWrite(op, write.getUpdate(), arrays.gather(getPlaces(), write.getIndices()));
      })
      .Case<DotOp, SparseDotOp, SampledDotOp, ConvolveOp>([&](auto) -> Found {
        auto varying =
            llvm::filter_to_vector(op->getOperands(), [&](Value x) { return isLinear(x); });
        if (varying.size() > 1)
          return std::nullopt;
        return findForProduct(*this, op, varying[0], get(varying[0]), fromParameters);
      })
      .Default([&](Operation *) -> Found {
        bool isMove = movesElements(op) || isa<StopGradientOp, NoDerivativeOp>(op);
        return isMove && isLinear(op->getOperand(0)) ? Found(findForMove(op)) : std::nullopt;
      });
}

LogicalResult EntryFinder::visit(Operation *op) {
  auto results =
      llvm::filter_to_vector(op->getResults(), [&](Value x) { return linear.contains(x); });
  auto hasTerms = [&](Value x) { return isLinear(x); };
  if (results.empty() ||
      (llvm::none_of(op->getOperands(), hasTerms) && llvm::none_of(getCaptures(op), hasTerms)))
    return success();
  if (!llvm::all_of(results, [](Value result) { return isArrayType(result.getType()); }))
    return emitError(op->getLoc())
           << "'" << op->getName() << "' has no derivative that is sparse: it does not give arrays";
  arrays.location = op->getLoc();
  arrays.builder.setInsertionPointAfter(op);
  auto keep = [&](Value result, Terms own) {
    if (own.size() > kMaxTerms)
      own.assign(1, merge(own, result));
    if (!own.empty())
      terms[result] = std::move(own);
  };
  if (auto branch = dyn_cast<IfElseOp>(op); branch && !linear.contains(branch.getCondition())) {
    for (OpResult result : results)
      keep(result, findForBranch(branch, result.getResultNumber()));
  } else if (Found found = op->getNumResults() == 1 ? findTerms(op) : std::nullopt) {
    keep(results[0], *found);
  } else {
    addDenseBlocks(*this, op, linear, terms);
  }
  return success();
}

/// Moves the ops of branches out, since the positions of both sides are needed.
bool EntryFinder::openBranches() {
  bool hasAny = false;
  for (Operation *op = &body.back(); op; op = op->getPrevNode()) {
    auto branch = dyn_cast<IfElseOp>(op);
    if (!branch || linear.contains(branch.getCondition()) ||
        llvm::none_of(branch.getResults(), [&](Value result) { return linear.contains(result); }))
      continue;
    hasAny = true;
    for (Region &side : op->getRegions()) {
      auto &ops = side.front().getOperations();
      body.getOperations().splice(op->getIterator(), ops, ops.begin(), std::prev(ops.end()));
    }
  }
  return hasAny;
}

FailureOr<SmallVector<Value>> EntryFinder::build() {
  bool hasBranches = openBranches();
  auto ops = llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  SmallVector<Value> zeros;
  for (auto [argument, input] : llvm::zip(body.getArguments(), request.getInputs())) {
    auto fill = [&](double x) { return arrays.fillLike(arrays.number(x, input), input); };
    terms[argument] = {{fill(1), arrays.make<AddOp>(numberElements(arrays, input), width), {}}};
    width = arrays.make<AddOp>(width, getSize(arrays, input));
    zeros.push_back(arrays.shapeCast(fill(0), argument.getType()));
  }
  auto yield = cast<YieldOp>(body.back());
  for (Operation *op : ops)
    if (failed(visit(op)))
      return failure();

  arrays.builder.setInsertionPoint(yield);
  arrays.location = request.getLoc();
  Type element = getElementType(request.getValues());
  Value none = arrays.iota(arrays.index(0));
  Terms all = {{arrays.cast(none, element), none, none}};
  Value height = arrays.index(0);
  SmallVector<Value> offsets;
  for (Value result : yield.getValues()) {
    Terms own =
        mapValues(get(result), [&](const Term &term) { return arrays.cast(term.values, element); });
    add(all, push(own, arrays.make<AddOp>(numberElements(arrays, result), height)));
    height = arrays.make<AddOp>(height, getSize(arrays, result));
    offsets.push_back(toVector(arrays, arrays.cast(result, element)));
  }
  Value offset = arrays.join(offsets, 0);
  if (all.size() > 1)
    all.erase(all.begin());
  Term whole = merge(all, offset);
  if (all.hasOffset)
    whole.values = arrays.make<AddOp>(whole.values, sample(offset, whole));
  yield.getValuesMutable().assign({whole.values, whole.rows, whole.columns, height});

  if (hasBranches)
    placeLazyOps(body);
  for (auto [argument, zero] : llvm::zip(body.getArguments(), zeros))
    argument.replaceAllUsesWith(zero);
  arrays.builder.setInsertionPoint(request);
  request->getBlock()->getOperations().splice(request->getIterator(), body.getOperations(),
                                              body.begin(), body.back().getIterator());
  return SmallVector<Value>(body.back().getOperands());
}

FailureOr<SmallVector<Value>> tgraph::expandRequest(ArrayBuilder &arrays, MatrixEntriesOp op) {
  return EntryFinder(arrays, op).build();
}
