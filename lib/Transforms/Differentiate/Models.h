// A model of a value is another formula for it, which has its derivatives where its own formula has
// a pole or a kink. The value is still computed as it was written.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MODELS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MODELS_H

#include "Lost.h"
#include "Transforms/Utils/Dependence.h"

#include "llvm/ADT/MapVector.h"

namespace tgraph {

/// The model that `op` gives a value, or null if it is any other op.
Value getModel(Operation *op);

/// Collects models for the values of a request's body, which does not change until `apply`.
class Models {
public:
  /// `alsoVarying` count as results, so that what leads to them is active too.
  explicit Models(Block &body, ArrayRef<Value> alsoVarying = {});

  /// Whether `value` has a derivative, as any part of a model is taken to.
  bool isActive(Value value) const { return activity.contains(value) || parts.contains(value); }
  Value lookup(Value value) const { return models.lookup(value); }
  /// The model must come before the value, and so cannot use it.
  void add(Value value, Value model);
  void addPart(Value value) { parts.insert(value); }
  /// Returns how many there were.
  size_t apply();

  /// NaN, with derivatives of NaN in all that this request or one around it varies.
  Formula getLost(Formula like);

  /// Moves the builder to just before `op`, or to just after whatever gives `value`.
  ArrayBuilder &before(Operation *op);
  ArrayBuilder &after(Value value);

  Block &body;
  /// Those with an active result, in order.
  SmallVector<Operation *> ops;

private:
  Dependence activity;
  OpBuilder builder;
  ArrayBuilder arrays;
  llvm::MapVector<Value, Value> models;
  DenseSet<Value> parts;
  std::optional<LostDerivative> lost;
};

// Each of these models some values of a request's body, and returns how many. `order` counts the
// request and those around it.

/// Products and powers of roots.
size_t modelRoots(Block &body);
/// Exponentials of logarithms, as in a mixture with a weight of 0, and quotients of quotients.
size_t modelLimits(Block &body);
/// Kinks that must agree on a side, and arms that are chosen at one point only.
size_t modelTies(Block &body, unsigned order);

/// The comparisons and signs of floats in `root`.
DenseSet<Operation *> findSteps(Operation *root);
/// Hides from `modelTies` those that are not `written`. A rule means its tests as they are.
void settleSteps(Operation *root, const DenseSet<Operation *> &written);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MODELS_H
