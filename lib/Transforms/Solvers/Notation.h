// What lets a numerical method read as it does on paper, while it builds ops.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_NOTATION_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_NOTATION_H

#include "Transforms/Utils/Formula.h"

namespace tgraph {

using Values = SmallVector<Value>;
/// One vector, in several arrays. Scalars among them stay in registers.
using Parts = SmallVector<Formula>;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// Near the least number whose reciprocal is finite.
constexpr double kTiny = 1e-300;

inline Formula makeReal(ArrayBuilder &arrays, double number) {
  return {arrays, arrays.constant(arrays.builder.getF64FloatAttr(number))};
}
inline Formula makeCount(ArrayBuilder &arrays, int64_t n) { return {arrays, arrays.index(n)}; }
inline Formula makeFlag(ArrayBuilder &arrays, bool is) { return {arrays, arrays.truth(is)}; }
Formula makeTable(ArrayBuilder &arrays, ArrayRef<double> numbers);
inline Formula toReal(Formula x) {
  return x.with(x.arrays->cast(x, x.arrays->builder.getF64Type()));
}

inline Formula operator<(Formula a, Formula b) { return apply<LtOp>(a, b); }
inline Formula operator<(Formula a, double b) { return apply<LtOp>(a, b); }
inline Formula operator<=(Formula a, Formula b) { return apply<LeOp>(a, b); }
inline Formula operator<=(Formula a, double b) { return apply<LeOp>(a, b); }
inline Formula operator>(Formula a, Formula b) { return b < a; }
inline Formula operator>(Formula a, double b) { return apply<LtOp>(b, a); }
inline Formula operator>=(Formula a, Formula b) { return b <= a; }
inline Formula operator>=(Formula a, double b) { return apply<LeOp>(b, a); }
inline Formula operator&(Formula a, Formula b) { return apply<AndOp>(a, b); }
inline Formula operator|(Formula a, Formula b) { return apply<OrOp>(a, b); }
inline Formula operator~(Formula x) { return apply<NotOp>(x); }

inline Formula isEqual(Formula a, auto b) { return apply<EqOp>(a, b); }
/// At least one of the two is a formula.
inline Formula choose(Formula condition, auto a, auto b) {
  return apply<SelectOp>(condition, a, b);
}
inline Formula lesser(Formula a, auto b) { return apply<MinimumOp>(a, b); }
inline Formula greater(Formula a, auto b) { return apply<MaximumOp>(a, b); }
inline Formula clamp(Formula x, auto low, auto high) { return lesser(greater(x, low), high); }
inline Formula abs(Formula x) { return apply<AbsOp>(x); }
inline Formula sqrt(Formula x) { return apply<SqrtOp>(x); }
inline Formula exp(Formula x) { return apply<ExpOp>(x); }
inline Formula log(Formula x) { return apply<LogOp>(x); }
inline Formula square(Formula x) { return x * x; }

Formula reduceAll(Combiner combiner, Formula x);
inline Formula sumAll(Formula x) { return reduceAll(Combiner::Add, x); }
inline Formula allOf(Formula truths) { return reduceAll(Combiner::And, truths); }
inline Formula zerosLike(Formula x) { return x.with(x.arrays->fillLike(x.with(0.0), x)); }
Formula countElements(Formula x);
/// Raises `ValueError` unless `x` has the shape of `like`.
Formula withShapeOf(Formula x, Value like);
/// Along the first axis. A bound may be null.
Formula sliceRows(Formula x, Value start, Value stop);
Formula readRow(Formula x, Value position);
/// All but the last element along the last axis, and all but the first.
std::pair<Formula, Formula> getNeighbours(Formula x);

Parts toParts(ArrayBuilder &arrays, ValueRange values);
Values toValues(ArrayRef<Formula> parts);

/// `map` on the first part of each list, on the second of each, and so on.
template <typename Map, typename... Lists>
Parts mapParts(Map map, ArrayRef<Formula> first, const Lists &...others) {
  return llvm::map_to_vector(llvm::seq(first.size()),
                             [&](size_t k) -> Formula { return map(first[k], others[k]...); });
}

/// `x + factor * y`.
Parts addScaled(const Parts &x, Formula factor, const Parts &y);
Parts scaleParts(Formula factor, const Parts &x);
Parts chooseParts(Formula condition, const Parts &a, const Parts &b);
/// Of all the elements. Parts of one shape are added before they are reduced.
Formula sumParts(const Parts &x);
Formula dotParts(const Parts &a, const Parts &b);
inline Formula getNorm(const Parts &x) { return sqrt(dotParts(x, x)); }

/// The parts as one vector, or as one matrix if they all end in the axes that `columns` counts.
Formula joinParts(const Parts &parts, Value columns = {});
/// The way back.
Parts splitLike(Formula joined, const Parts &like, Value columns = {});

/// The C++ variables that a loop or a branch assigns.
struct Variables : SmallVector<Formula *> {
  template <typename... Each>
  Variables(Each &...each) {
    (add(each), ...);
  }
  void add(Formula &variable) { push_back(&variable); }
  void add(Parts &parts) { llvm::append_range(*this, llvm::make_pointer_range(parts)); }
  void add(Variables &others) { append(others); }
};

/// A `tgraph.scan`. Inside `body` the variables are its carries, and afterwards its results. `body`
/// gives the condition to stop, or null. Whatever it has put in `rows` is stacked there.
///
/// It must assign to a `Parts` with `assign`, which keeps the addresses. The last variables may
/// change their shapes within those of `resizableTypes` that are not null.
void repeat(Formula steps, const Variables &variables, function_ref<Formula(Formula step)> body,
            Parts *rows = nullptr, ArrayRef<Type> resizableTypes = {});
/// A `tgraph.ifelse`, whose results are what each side leaves in the variables.
void branch(
    Formula condition, const Variables &variables, function_ref<void()> onTrue,
    function_ref<void()> onFalse = [] {});
inline void assign(Parts &variable, const Parts &value) { llvm::copy(value, variable.begin()); }

/// A `tgraph.batch` along the last axis of each of `stacks`, and of each result.
Parts mapLastAxis(const Parts &stacks, function_ref<Parts(const Parts &)> map);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_NOTATION_H
