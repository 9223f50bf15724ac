// The two modes of differentiation. Each asks the ops for their rules, and does the bookkeeping.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SWEEPS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SWEEPS_H

#include "HazardTrace.h"
#include "Lost.h"
#include "Transforms/Utils/Dependence.h"
#include "tgraph/Dialect/Derivatives.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tgraph {

class CotangentReach;

/// What the sweeps for one request share.
class Sweep {
public:
  /// For a sweep over the body of `request`. `hasFailed` is set once an error has been reported.
  Sweep(ArrayBuilder &arrays, bool &hasFailed, Operation *request);

  /// Where an operand with `Hazard::Singular` comes from a pole at this point.
  Formula isHit(Value operand) { return poles->hits.get(*this, operand); }
  /// Where one with `Hazard::AfterZero` comes from a steep zero.
  Formula isAfterZero(Value operand) { return poles->zeros.get(*this, operand); }
  /// `change`, or NaN where it is lost. So are its derivatives in `causes`, or with none, in
  /// anything.
  Formula loseWhere(Formula isLost, Formula change, ValueRange causes);
  /// `term`, which is `change` times `slope`. Where `varies`, the slope's 0 absorbs nothing.
  Formula exposeWhere(Formula varies, Formula change, Formula slope, Formula term);
  /// Reports the first op that a derivative cannot pass.
  void refuse(Operation *op, const Twine &reason = "");
  Value makeZeros(Value like) { return arrays.fillLike(arrays.number(0, like), like); }

  ArrayBuilder &arrays;
  bool &hasFailed;
  /// How many rules are being transposed around this sweep.
  unsigned openTransposes = 0;

private:
  struct Poles {
    explicit Poles(LostDerivative lost) : lost(std::move(lost)) {}

    LostDerivative lost;
    HazardTrace hits{Hazard::Pole, Hazard::Singular};
    HazardTrace zeros{Hazard::BeforePole, Hazard::AfterZero};
  };

  std::shared_ptr<Poles> poles;
};

/// Puts the tangents of each op right after it.
class ForwardSweep final : public Pushforward, public Sweep {
public:
  /// `isActive` says which values want a tangent.
  ForwardSweep(Sweep shared, function_ref<bool(Value)> isActive)
      : Sweep(std::move(shared)), isActive(isActive) {}

  void run(Block &block);

  ArrayBuilder &getBuilder() override { return arrays; }
  Value getTangent(Value operand) override { return tangents.lookup(operand); }
  Value getTangentOrZeros(Value operand) {
    return getTangent(operand) ? getTangent(operand) : makeZeros(operand);
  }
  void setTangent(Value result, Value tangent) override;

  function_ref<bool(Value)> isActive;

private:
  DenseMap<Value, Value> tangents;
};

/// Sweeps backwards over the ops before the builder, and puts the cotangents where it stands.
class ReverseSweep final : public Pullback, public Sweep {
public:
  ReverseSweep(Sweep shared, ValueRange ends, function_ref<bool(Value)> isStart);
  ReverseSweep(ReverseSweep &&) noexcept;
  ~ReverseSweep() override;

  /// Adds to the cotangent of an end. `weight` says where that counts, as `getReach` does, and null
  /// stands for everywhere.
  void seed(Value end, Value cotangent, Value weight = {});
  void run();
  bool isEnd(Value value) const { return seeded.contains(value); }
  /// Zero where the cotangent of `value` is zero all around the point. Null if no pole is left that
  /// could ask.
  Value getReach(Value value);
  /// Whether any element has been at a strong pole so far. A sweep inside another cannot tell.
  Value isPastStrongPole = arrays.truth(true);

  ArrayBuilder &getBuilder() override { return arrays; }
  bool isActive(Value value) override { return activity.contains(value); }
  Value getCotangent(Value result) override;
  void addCotangent(Value operand, Value term) override;
  void transpose(DifferentiableOp op) override;

  /// Adds to some elements only, which must not cost as much as all of them.
  using Write = std::function<Value(Value total)>;
  void addInPlace(Value operand, Write write);
  /// Adds a term that overwrites another cotangent, as late as it can: views of that are then dead.
  void addLater(Value operand, std::function<Value()> build);

  /// Removes the sum so far, which may be null, for a loop or a branch to go on with.
  Value take(Value value);
  Value takeOrZeros(Value value) {
    Value total = take(value);
    return total ? total : makeZeros(value);
  }
  /// Makes `total` the sum that later terms are added to.
  void resume(Value value, Value total) { sums[value].start = total; }

private:
  /// The terms stay apart from the start, so that a loop adds to its accumulator once in a step.
  struct Sum {
    Value start, terms;
    SmallVector<std::function<Value()>, 0> later;
    SmallVector<Write, 0> writes;
  };

  /// Over the same ops, with no cotangents.
  ReverseSweep(const ReverseSweep &other);

  void noteStrongPoles(Operation *op);

  Block *block;
  Operation *last;
  Dependence activity;
  DenseMap<Value, Sum> sums;
  DenseSet<Value> seeded;
  /// It is kept up as far as the first op with a pole.
  std::unique_ptr<CotangentReach> reach;
  Operation *firstPole = nullptr;
};

/// Builds a linear function of its arguments. A result of zero may be null.
using LinearMap = function_ref<SmallVector<Value>(ValueRange)>;
/// The transpose of `map`, whose arguments have the shapes of `likes`, applied to `weights`. Among
/// those and in the result, null stands for zero.
SmallVector<Value> applyTranspose(Sweep &sweep, ValueRange likes, LinearMap map,
                                  ArrayRef<Value> weights);

/// Copies a block's ops to where the builder stands, and gives the operands of its terminator.
SmallVector<Value> copyBlock(ArrayBuilder &arrays, Block &block, IRMapping &copies);
SmallVector<Value> copyBlock(ArrayBuilder &arrays, Block &block, ValueRange arguments);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SWEEPS_H
