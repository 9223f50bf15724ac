// A pair of vectors adds `torque / gap` to a derivative, where the torque is the rate at which the
// function changes as they turn. Equal values leave their vectors arbitrary, so a function that is
// smooth there has no torque, and the quotient is 0 / 0. L'Hopital's rule then gives it: spread the
// values at some speeds, and divide the rate of the torque by that of the gap. For V f(w) V' that
// is the divided difference of f, but it needs no knowledge of how the function is written.
//
// In full, the torque is 0 at the time t = -gap / speed when the pair meets. So `torque / gap` is
//
//     (torque' + torque'' t / 2 + ...) / speed,
//
// and k terms are right near the point to the order that k nested requests need.

#include "ClosePairs.h"

#include "SpectralFunction.h"

using namespace tgraph;
using Values = SpectralFunction::Values;
using Formulas = SpectralFunction::Formulas;

static constexpr StringLiteral kMarkerAttr = "tgraph.close_pairs";

namespace {
/// The part of the close pairs in the derivative of one function.
class ClosePairs : SpectralFunction {
public:
  ClosePairs(Sweep &sweep, const Readers &readers, const Dependence &activity, size_t order)
      : SpectralFunction(sweep, readers, activity), order(order) {}

  void mark();

private:
  SmallVector<Formulas> getCoefficients();
  Values pushTerms(ValueRange atValues, ArrayRef<Values> angles);
  Values pushForward(ValueRange tangents);
  Values pullBack(ValueRange weights);
  Values ifAnyIsClose(ValueRange likes, ArrayBuilder::BranchBuilder build);

  size_t order;
};
} // namespace

/// What multiplies the torque of each close pair, and then each of its rates.
SmallVector<Formulas> ClosePairs::getCoefficients() {
  // What reads the results may still be smooth at a tie, and the quotient then loses digits.
  bool isWhole = llvm::all_of(readers.uses, [](OpOperand *use) {
    return isa<YieldOp>(use->getOwner()) && use->getOwner()->getParentOp()->hasTrait<Request>();
  });
  SmallVector<Formulas> coefficients(order + 1);
  for (auto [pairs, isTie] : llvm::zip(allPairs, findTies(*this, order))) {
    const Spectrum &spectrum = *pairs.spectrum;
    Formula gap = spectrum.getGaps(pairs.turn, spectrum.values);
    Formula isApart = apply<AndOp>(spectrum.isClose(pairs.turn), apply<NotOp>(isTie));
    // A quotient with too few digits must not be finite.
    double epsilon = getEpsilon(gap);
    Formula error = (isWhole ? kRoundingUlps * epsilon : std::pow(epsilon, 2.0 / 3)) *
                    spectrum.addOverPairs(pairs.turn, apply<AbsOp>(spectrum.values));
    Formula known = apply<SelectOp>(apply<LtOp>(error, apply<AbsOp>(gap)), gap, NAN);
    coefficients[0].push_back(keepWhere(isApart, 1 / apply<SelectOp>(isApart, known, 1)));

    Formula speed = spectrum.getGaps(pairs.turn, gap.with(speeds[pairs.position]));
    Formula slowness = keepWhere(isTie, 1 / apply<SelectOp>(isTie, speed, 1));
    // A torque that is 0 only at this point must not hide a quotient that is missing.
    Formula quotient = coefficients[0].back();
    coefficients[1].push_back(apply<SelectOp>(apply<IsNanOp>(quotient), NAN, slowness));
    for (size_t rate : llvm::seq<size_t>(2, order + 1))
      coefficients[rate].push_back(-1.0 / rate * (coefficients[rate - 1].back() * gap * slowness));
  }
  return coefficients;
}

static Values addEach(ArrayBuilder &arrays, ValueRange as, ValueRange bs) {
  Values sums;
  for (auto [a, b] : llvm::zip(as, bs))
    sums.push_back(Formula(arrays, a) + Formula(arrays, b));
  return sums;
}

/// The change from turning by `angles[0]`, plus the rate of that from `angles[1]`, and so on.
Values ClosePairs::pushTerms(ValueRange atValues, ArrayRef<Values> angles) {
  size_t count = readers.results.size();
  auto function = [&](ValueRange atBases) { return evaluate(atValues, atBases); };
  Values first =
      buildJvp(arrays, bases, turnBases(angles[0]), function).getResults().take_back(count);
  if (angles.size() == 1)
    return first;
  Values rest = differentiate(
      atValues, [&](ValueRange moved) { return pushTerms(moved, angles.drop_front()); });
  return addEach(arrays, first, ArrayRef(rest).take_back(count));
}

Values ClosePairs::pushForward(ValueRange tangents) {
  Values amounts = getAmounts(tangents);
  SmallVector<Values> angles;
  for (const Formulas &coefficients : getCoefficients()) {
    Values &own = angles.emplace_back();
    for (auto [coefficient, amount] : llvm::zip(coefficients, amounts))
      own.push_back(chain(coefficient, coefficient.with(amount)));
  }
  return pushTerms(values, angles);
}

Values ClosePairs::pullBack(ValueRange weights) {
  SmallVector<Formulas> coefficients = getCoefficients();
  SmallVector<Values> cotangents = pullToBases(values, weights, order);
  Values totals;
  // Where a pair has no quotient, a torque of 0 says nothing, unless neither vector is read.
  for (auto [pairs, quotient] : llvm::zip(allPairs, coefficients[0])) {
    Formula size = pairs.spectrum->addOverPairs(pairs.turn, measureColumns(pairs, cotangents[0]));
    totals.push_back(
        keepWhere(apply<AndOp>(apply<IsNanOp>(quotient), apply<NeOp>(size, 0)), size.with(NAN)));
  }
  for (auto [ofRate, rates] : llvm::zip(coefficients, cotangents))
    for (auto [total, coefficient, torque] : llvm::zip(totals, ofRate, getTorques(rates)))
      total = torque.with(total) + chain(coefficient, torque);
  return applyTranspose(
      sweep, matrices, [&](ValueRange tangents) { return getAmounts(tangents); }, totals);
}

/// What `build` gives, or zeros.
Values ClosePairs::ifAnyIsClose(ValueRange likes, ArrayBuilder::BranchBuilder build) {
  Value isAny = arrays.truth(false);
  for (const Pairs &pairs : allPairs) {
    Value isClose = pairs.spectrum->isClose(pairs.turn);
    auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(isClose)));
    isAny = arrays.make<OrOp>(isAny, arrays.reduce(Combiner::Or, isClose, axes));
  }
  Values results = arrays.ifElse(isAny, build, [&] {
    return llvm::map_to_vector(likes, [&](Value like) { return sweep.makeZeros(like); });
  });
  for (auto [result, like] : llvm::zip(results, likes))
    if (getRank(like) > 0)
      result = arrays.create<ShapeHintOp>(like.getType(), result, arrays.dims(like));
  return results;
}

void ClosePairs::mark() {
  ArrayRef<Value> results = readers.results.getArrayRef();
  size_t count = results.size();
  Values inputs(results);
  inputs.append(matrices);
  auto pull = [&](ValueRange arguments) {
    Values cotangents = arguments.drop_front(count);
    cotangents.append(
        ifAnyIsClose(matrices, [&] { return pullBack(arguments.drop_front(count)); }));
    return cotangents;
  };
  auto push = [&](ValueRange arguments) {
    auto build = [&] { return pushForward(arguments.drop_front(2 * count)); };
    return addEach(arrays, arguments.slice(count, count), ifAnyIsClose(results, build));
  };
  CustomDerivativeOp marker = buildCustomDerivative(arrays, results, inputs, pull, push);
  marker->setDiscardableAttr(kMarkerAttr, arrays.builder.getUnitAttr());
  IRMapping marked;
  marked.map(results, marker.getResults());
  for (OpOperand *use : readers.uses)
    use->set(marked.lookup(use->get()));
}

size_t tgraph::markClosePairs(Operation *request) {
  llvm::SetVector<Block *> blocks;
  request->walk([&](Operation *op) {
    if (hasSpectrum(op))
      blocks.insert(op->getBlock());
  });
  if (blocks.empty())
    return 0;
  Block &body = request->getRegion(0).front();
  Dependence activity(body, body.back().getOperands(),
                      [&](Value value) { return llvm::is_contained(body.getArguments(), value); });
  auto hasActiveVectors = [&](Operation *op) {
    return llvm::any_of(op->getResults(), [&](Value result) {
      return getRank(result) > getRank(op->getResult(isa<SvdOp>(op))) && activity.contains(result);
    });
  };
  // All are found first, because the activity does not know the markers.
  SmallVector<Readers, 1> functions;
  for (Block *block : blocks)
    llvm::append_range(functions, findReaders(*block, activity));
  llvm::erase_if(functions, [&](const Readers &readers) {
    return llvm::none_of(readers.decompositions, hasActiveVectors);
  });
  for (const Readers &readers : functions) {
    OpBuilder builder(readers.end);
    ArrayBuilder arrays(builder, readers.decompositions[0]->getLoc());
    bool hasFailed = false;
    Sweep sweep(arrays, hasFailed, request);
    ClosePairs(sweep, readers, activity, countDerivatives(&body.back())).mark();
  }
  return functions.size();
}

void tgraph::unmarkClosePairs(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](CustomDerivativeOp op) {
    if (!op->hasAttr(kMarkerAttr))
      return WalkResult::advance();
    OpBuilder builder(op);
    for (auto [result, value] : llvm::zip(op.getResults(), op.getValues()))
      result.replaceAllUsesWith(
          ArrayBuilder(builder, op.getLoc()).shapeCast(value, result.getType()));
    op.erase();
    return WalkResult::skip();
  });
}
