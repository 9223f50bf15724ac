#include "SummedLogs.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace tgraph;
using enum arith::CmpFPredicate;

/// More would not stay in registers.
static constexpr size_t kMaxProducts = 4;
static constexpr double kLargestProduct = 0x1p256;

Value SummedLogs::getInvariant(Value value) {
  auto [entry, isNew] = invariants.try_emplace(value);
  if (isNew)
    entry->second = hoistScalar(emit.builder, nest, value);
  return entry->second;
}

/// The form of the result of `op`, which is linear in those operands that have one.
SummedLogs::Form SummedLogs::combine(OpBuilder &inside, Operation *op,
                                     const DenseMap<Value, Form> &forms) {
  Location location = op->getLoc();
  auto get = [&](unsigned position) {
    return forms.lookup_or(op->getOperand(position), Form{op->getOperand(position), {}});
  };
  auto negate = [&](Form form) {
    form.rest = form.rest ? arith::NegFOp::create(inside, location, form.rest) : Value();
    for (Logarithm &own : form.logs)
      own.isNegated = !own.isNegated;
    return form;
  };
  auto orElse = [&](Value value, TypedAttr otherwise) {
    return value ? value : arith::ConstantOp::create(inside, location, otherwise);
  };
  if (isa<arith::NegFOp>(op))
    return negate(get(0));

  if (isa<arith::AddFOp, arith::SubFOp>(op)) {
    Form a = get(0);
    Form b = isa<arith::SubFOp>(op) ? negate(get(1)) : get(1);
    a.logs.append(b.logs);
    if (b.rest)
      a.rest = a.rest ? arith::AddFOp::create(inside, location, a.rest, b.rest) : b.rest;
    return a;
  }

  if (isa<arith::SelectOp>(op)) {
    auto choose = [&](Value a, Value b) -> Value {
      return arith::SelectOp::create(inside, location, op->getOperand(0), a, b);
    };
    auto getCondition = [&](const Logarithm *own) {
      return orElse(own ? own->condition : Value(), inside.getBoolAttr(own != nullptr));
    };
    Form a = get(1);
    Form b = get(2);
    for (Logarithm &own : a.logs) {
      auto *twin = llvm::find_if(b.logs, [&](const Logarithm &other) {
        return other.log == own.log && other.scale == own.scale && other.isNegated == own.isNegated;
      });
      bool hasTwin = twin != b.logs.end();
      own.condition = choose(getCondition(&own), getCondition(hasTwin ? twin : nullptr));
      if (hasTwin)
        b.logs.erase(twin);
    }
    for (Logarithm &own : b.logs)
      own.condition = choose(getCondition(nullptr), getCondition(&own));
    a.logs.append(b.logs);
    if (TypedAttr zero = inside.getF64FloatAttr(0); a.rest || b.rest)
      a.rest = choose(orElse(a.rest, zero), orElse(b.rest, zero));
    return a;
  }

  unsigned varying = forms.contains(op->getOperand(0)) ? 0 : 1;
  Form form = get(varying);
  Value other = op->getOperand(1 - varying);
  auto apply = [&](OpBuilder &builder, Value a, Value b) -> Value {
    return isa<arith::DivFOp>(op) ? builder.createOrFold<arith::DivFOp>(location, a, b)
                                  : builder.createOrFold<arith::MulFOp>(location, a, b);
  };
  form.rest = form.rest ? apply(inside, form.rest, other) : Value();
  for (Logarithm &own : form.logs) {
    Value one = emit.create<arith::ConstantOp>(inside.getF64FloatAttr(1));
    own.scale = apply(emit.builder, own.scale ? own.scale : one, getInvariant(other));
  }
  return form;
}

void SummedLogs::find(linalg::GenericOp given, ArrayRef<Stream> streams) {
  nest = given;
  auto isLog = [](Operation &op) {
    return isa<math::LogOp, math::Log1pOp>(op) && op.getResultTypes()[0].isF64();
  };
  if (llvm::none_of(*nest.getBody(), isLog))
    return;

  DenseMap<Operation *, Value> outputs;
  DenseSet<Operation *> onlySummed;
  for (const Stream &stream : streams) {
    if (isa_and_present<arith::AddFOp>(stream.combiner) && !stream.strides.back()) {
      outputs[stream.combiner] = stream.element;
      onlySummed.insert(stream.combiner);
    }
  }
  auto isSummed = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    unsigned position = use.getOperandNumber();
    if (!onlySummed.contains(user))
      return false;
    if (isa<arith::MulFOp>(user) || (isa<arith::DivFOp>(user) && position == 0))
      return static_cast<bool>(getInvariant(user->getOperand(1 - position)));
    return isa<arith::AddFOp, arith::SubFOp, arith::NegFOp>(user) ||
           (isa<arith::SelectOp>(user) && position > 0);
  };
  auto ops = llvm::to_vector(llvm::make_pointer_range(nest.getBody()->without_terminator()));
  for (Operation *op : llvm::reverse(ops))
    if (!op->use_empty() && llvm::all_of(op->getUses(), isSummed))
      onlySummed.insert(op);

  auto inside = OpBuilder::atBlockTerminator(nest.getBody());
  DenseMap<Value, Form> forms;
  auto hasForm = [&](Value value) { return forms.contains(value); };
  for (Operation *op : ops) {
    if (!onlySummed.contains(op) || (!isLog(*op) && llvm::none_of(op->getOperands(), hasForm)))
      continue;
    deferred.insert(op);
    Value old = outputs.lookup(op);
    Form form = isLog(*op) ? Form{{}, {{op}}}
                : old      ? forms.at(op->getOperand(op->getOperand(0) == old ? 1 : 0))
                           : combine(inside, op, forms);
    if (form.logs.size() + products.size() > kMaxProducts) {
      deferred.clear();
      sums.clear();
      products.clear();
      return;
    }
    if (!old) {
      forms[op->getResult(0)] = form;
      continue;
    }
    sums.push_back({old, op->getResult(0), form.rest});
    for (const Logarithm &own : form.logs)
      products.push_back({own, old, {}});
  }

  // An infinite scale makes NaN of terms whose product would not show it.
  for (Product &product : products) {
    product.floor = number(1 / kLargestProduct);
    if (!product.scale)
      continue;
    product.scale = emit.create<vector::BroadcastOp>(product.floor.getType(), product.scale);
    Value isFinite =
        emit.create<arith::CmpFOp>(OLT, emit.create<math::AbsFOp>(product.scale), number(INFINITY));
    product.floor = emit.create<arith::SelectOp>(isFinite, product.floor, number(INFINITY));
  }
}

SmallVector<Value> SummedLogs::start() const {
  SmallVector<Value> state;
  while (state.size() < getStateSize())
    state.append({number(1), number(0)});
  return state;
}

Value SummedLogs::settle(Value sum, Value accumulator, ValueRange state) const {
  for (auto [position, product] : llvm::enumerate(products)) {
    if (product.sum != sum)
      continue;
    Value high = state[2 * position];
    Value log = emit.create<arith::AddFOp>(
        emit.call("log", high), emit.create<arith::DivFOp>(state[2 * position + 1], high));
    if (product.scale)
      log = emit.create<arith::SelectOp>(emit.create<arith::CmpFOp>(OEQ, log, number(0)), log,
                                         emit.create<arith::MulFOp>(product.scale, log));
    accumulator = product.isNegated ? emit.create<arith::SubFOp>(accumulator, log)
                                    : emit.create<arith::AddFOp>(accumulator, log);
  }
  return accumulator;
}

SmallVector<Value> SummedLogs::step(Vectors &vectors, ValueRange state, Value mask) const {
  if (products.empty())
    return {};
  SmallVector<Value> next;
  Value fits = emit.constant(emit.builder.getBoolAttr(true));
  for (auto [position, product] : llvm::enumerate(products)) {
    bool addsOne = isa<math::Log1pOp>(product.log);
    Value operand = vectors.at(product.log->getOperand(0));
    for (Value holds : {mask, vectors.lookup(product.condition)})
      if (holds)
        operand = emit.create<arith::SelectOp>(holds, operand, number(addsOne ? 0 : 1));
    Value factor = addsOne ? emit.create<arith::AddFOp>(operand, number(1)) : operand;
    Value high = state[2 * position];
    Value rounded = emit.create<arith::MulFOp>(high, factor);
    Value lost = emit.create<LLVM::FMAOp>(high, factor, emit.create<arith::NegFOp>(rounded));
    if (addsOne)
      lost = emit.create<LLVM::FMAOp>(
          high, emit.create<arith::SubFOp>(operand, emit.create<arith::SubFOp>(factor, number(1))),
          lost);
    next.append({rounded, emit.create<LLVM::FMAOp>(state[2 * position + 1], factor, lost)});
    for (auto [less, more] :
         {std::pair(product.floor, rounded), std::pair(rounded, number(kLargestProduct))})
      fits = emit.create<arith::AndIOp>(fits, emit.create<arith::CmpFOp>(OLT, less, more));
  }

  auto multiply = [&](OpBuilder &builder, Location location) {
    for (const Sum &sum : sums) {
      Value old = vectors.at(sum.old);
      next.append({old, sum.rest ? emit.create<arith::AddFOp>(old, vectors.at(sum.rest)) : old});
    }
    scf::YieldOp::create(builder, location, next);
  };
  auto addLogs = [&](OpBuilder &builder, Location location) {
    for (const Sum &sum : sums)
      vectors[sum.old] = settle(sum.old, vectors.at(sum.old), state);
    for (Operation *op : deferred)
      vectors[op->getResult(0)] = emit.widen(
          op, llvm::map_to_vector(op->getOperands(), [&](Value v) { return vectors.at(v); }));
    SmallVector<Value> results = start();
    for (const Sum &sum : sums)
      results.append({vectors.at(sum.old), vectors.at(sum.yielded)});
    scf::YieldOp::create(builder, location, results);
  };
  Value allFit = emit.create<vector::ReductionOp>(vector::CombiningKind::AND, fits);
  SmallVector<Value> results =
      scf::IfOp::create(emit.builder, emit.location, allFit, multiply, addLogs).getResults();
  for (const Sum &sum : llvm::reverse(sums)) {
    vectors[sum.yielded] = results.pop_back_val();
    vectors[sum.old] = results.pop_back_val();
  }
  return results;
}
