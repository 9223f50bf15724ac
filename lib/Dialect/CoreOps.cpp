// Ops that a `CoreSignature` describes.

#include "OpSupport.h"

using namespace tgraph;
using Kind = CoreSignature::Kind;

Type tgraph::getArgumentElement(const CoreSignature::Argument &argument, Type own) {
  unsigned width = argument.kind == Kind::Flag ? 1 : argument.kind == Kind::Narrow ? 32 : 64;
  return argument.kind == Kind::Data ? own : IntegerType::get(own.getContext(), width);
}

Type tgraph::getOwnElement(const CoreSignature &signature, ValueRange operands) {
  for (auto [operand, argument] : llvm::zip(operands, signature.operands))
    if (argument.kind == Kind::Data)
      return getElementType(operand);
  return IntegerType::get(operands[0].getContext(), 64);
}

unsigned CoreSignature::getBatchRank(ValueRange values) const {
  unsigned batchRank = 0;
  for (auto [value, argument] : llvm::zip(values, operands))
    if (!argument.isExtent() && getRank(value) > argument.getCoreRank())
      batchRank = std::max(batchRank, getRank(value) - argument.getCoreRank());
  return batchRank;
}

SmallVector<Type> CoreSignature::getResultTypes(ValueRange values) const {
  return llvm::map_to_vector(results, [&](const Argument &result) {
    return getDynamicArrayType(getBatchRank(values) + result.getCoreRank(),
                               getArgumentElement(result, getOwnElement(*this, values)));
  });
}

bool CoreSignature::allows(Type element) const {
  if (domain == Domain::Doubles)
    return element.isF64();
  if (isa<FloatType>(element))
    return domain != Domain::Integers;
  return domain == Domain::Wide ? element.isInteger(64) : domain != Domain::Floats;
}

LogicalResult tgraph::verifyCoreOp(CoreOp op) {
  const CoreSignature &signature = op.getSignature();
  Type own = getOwnElement(signature, op->getOperands());
  if (!signature.allows(own))
    return op.emitOpError() << "does not work on " << own;

  unsigned batchRank = signature.getBatchRank(op->getOperands());
  for (auto [position, type, argument] :
       llvm::enumerate(op->getOperandTypes(), signature.operands)) {
    bool isOverwritten = isa<RoutineOp>(op) && std::cmp_equal(position, signature.updatedOperand);
    bool isShared = signature.isAlwaysShared(argument) ||
                    (getRank(type) == argument.getCoreRank() && !isOverwritten);
    if (failed(expectArray(op, "operand #" + Twine(position), type,
                           argument.getCoreRank() + (isShared ? 0 : batchRank),
                           getArgumentElement(argument, own))))
      return failure();
  }
  for (auto [position, type, argument] : llvm::enumerate(op->getResultTypes(), signature.results))
    if (failed(expectArray(op, "result #" + Twine(position), type,
                           argument.getCoreRank() + batchRank, getArgumentElement(argument, own))))
      return failure();
  return success();
}

void tgraph::inferCoreShapes(CoreOp op, ShapeContext &shapes) {
  using Axis = CoreSignature::Axis;
  const CoreSignature &signature = op.getSignature();
  Shape batch;
  llvm::SmallDenseMap<Axis, Index> extents;
  for (auto [operand, argument] : llvm::zip(op->getOperands(), signature.operands)) {
    if (argument.isExtent()) {
      extents[argument.axes[0]] = shapes.checkedExtent(shapes.read(operand));
      continue;
    }
    unsigned batchRank = getRank(operand) - argument.getCoreRank();
    if (batch.empty())
      llvm::append_range(batch, llvm::drop_end(shapes.shapeOf(operand), argument.getCoreRank()));
    else if (batchRank > 0)
      shapes.unify(batch, operand);
    for (auto [axis, name] : llvm::enumerate(argument.axes)) {
      auto [known, isNew] = extents.try_emplace(name, shapes.extent(operand, batchRank + axis));
      if (!isNew)
        known->second = shapes.unify(known->second, operand, batchRank + axis);
    }
  }
  shapes.results.clear();
  for (const CoreSignature::Argument &result : signature.results) {
    Shape &shape = shapes.results.emplace_back(batch);
    for (Axis name : result.axes)
      shape.push_back(name == Axis::Shorter
                          ? shapes.min(extents.lookup(Axis::M), extents.lookup(Axis::N))
                          : extents.lookup(name));
  }
}

//===----------------------------------------------------------------------===//
// Extents that a signature cannot give
//===----------------------------------------------------------------------===//

void QrOp::inferShapes(ShapeContext &shapes) {
  inferCoreShapes(*this, shapes);
  Shape &q = shapes.results[0];
  if (getFull())
    q.back() = shapes.results[1].end()[-2] = q.end()[-2];
}

void SvdOp::inferShapes(ShapeContext &shapes) {
  inferCoreShapes(*this, shapes);
  if (!getFull())
    return;
  Shape &u = shapes.results[0];
  Shape &vt = shapes.results[2];
  u.back() = u.end()[-2];
  vt.end()[-2] = vt.back();
}

void TridiagonalFactorOp::inferShapes(ShapeContext &shapes) {
  inferCoreShapes(*this, shapes);
  shapes.results[3].back() = shapes.max(shapes.sub(shapes.results[1].back(), 2), 0);
}

void RealFftOp::inferShapes(ShapeContext &shapes) {
  inferCoreShapes(*this, shapes);
  Index length = shapes.max(shapes.read(getLength()), 0);
  for (Shape &shape : shapes.results)
    shape.back() = shapes.add(shapes.floorDiv(length, 2), 1);
}

//===----------------------------------------------------------------------===//
// Routines
//===----------------------------------------------------------------------===//

const CoreSignature *RoutineOp::findSignature(StringRef name) {
  static const auto byName = [] {
    llvm::StringMap<const CoreSignature *> all;
    for (const CoreSignature &signature : getSignatures())
      all[signature.name] = &signature;
    return all;
  }();
  return byName.lookup(name);
}

const CoreSignature &RoutineOp::getSignature() { return *findSignature(getCallee()); }

std::optional<runtime::KernelElement> RoutineOp::getKernelElement() {
  Type own = getOwnElement(getSignature(), getInputs());
  if (!getSignature().allows(own))
    return std::nullopt;
  if (isa<FloatType>(own))
    return own.isF32() ? runtime::F32 : runtime::F64;
  unsigned halvings = llvm::Log2_64(sizeof(int64_t) / getByteWidth(own));
  return runtime::KernelElement((isSigned(own) ? runtime::I64 : runtime::U64) + 2 * halvings);
}

LogicalResult RoutineOp::verify() {
  const CoreSignature *signature = findSignature(getCallee());
  if (!signature) {
    InFlightDiagnostic error = emitOpError()
                               << "has no routine '" << getCallee() << "'; there are ";
    llvm::interleaveComma(getSignatures(), error,
                          [&](const CoreSignature &known) { error << known.name; });
    return error;
  }
  if (getNumOperands() != signature->operands.size() ||
      getNumResults() != signature->results.size())
    return emitOpError() << "'" << getCallee() << "' has " << signature->operands.size()
                         << " operands and " << signature->results.size() << " results, not "
                         << getNumOperands() << " and " << getNumResults();
  return verifyCoreOp(*this);
}
