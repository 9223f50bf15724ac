#ifndef TGRAPH_DIALECT_TRAITS_H
#define TGRAPH_DIALECT_TRAITS_H

#include "tgraph/Dialect/Types.h"

#include "mlir/IR/OpDefinition.h"

namespace tgraph {

/// Marks an element op whose result is bool whatever its operands are.
template <typename ConcreteOp>
class Predicate : public OpTrait::TraitBase<ConcreteOp, Predicate> {};

/// Marks an op that asks for a transformation of its region, which the phase `differentiate` makes.
template <typename ConcreteOp>
class Request : public OpTrait::TraitBase<ConcreteOp, Request> {};

/// Marks an op that solves for something, given a function in its region. That function's last
/// argument has the shape of the op's first operand.
template <typename ConcreteOp>
class Solver : public OpTrait::TraitBase<ConcreteOp, Solver> {};

/// The op only keeps, moves, repeats or picks the elements of its first operand.
template <typename ConcreteOp>
class MovesElements : public OpTrait::TraitBase<ConcreteOp, MovesElements> {};

/// Such an op whose result is a view: strides into the memory of that operand, or one scalar.
template <typename ConcreteOp>
class NeedsNoMemory : public OpTrait::TraitBase<ConcreteOp, NeedsNoMemory> {};

/// A view that only reorders, adds, drops or stretches whole axes.
template <typename ConcreteOp>
class ArrangesAxes : public OpTrait::TraitBase<ConcreteOp, ArrangesAxes> {};

/// A view that gives the operand back, perhaps with another static shape.
template <typename ConcreteOp>
class KeepsElementsInPlace : public OpTrait::TraitBase<ConcreteOp, KeepsElementsInPlace> {};

/// The op counts axes from the first. Given a first operand with more axes at the end, it does
/// its work at each position of those.
template <typename ConcreteOp>
class TakesTrailingAxes : public OpTrait::TraitBase<ConcreteOp, TakesTrailingAxes> {};

// TGraphBase.td gives these their methods.
template <typename ConcreteOp>
class SharesPatterns : public OpTrait::TraitBase<ConcreteOp, SharesPatterns> {};
template <typename ConcreteOp>
class HasShapeRule : public OpTrait::TraitBase<ConcreteOp, HasShapeRule> {};

} // namespace tgraph

#endif // TGRAPH_DIALECT_TRAITS_H
