#include "OpSupport.h"
#include "tgraph/Dialect/Constants.h"

namespace tgraph {

/// `%a, %b : type` when every operand has the result's type, else `%a, %b : (types) -> type`.
ParseResult parseElementOp(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  Type type;
  if (parser.parseOperandList(operands) || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type))
    return failure();
  auto signature = dyn_cast<FunctionType>(type);
  if (!signature) {
    state.addTypes(type);
    return parser.resolveOperands(operands, type, state.operands);
  }
  state.addTypes(signature.getResults());
  return parser.resolveOperands(operands, signature.getInputs(), parser.getNameLoc(),
                                state.operands);
}

void printElementOp(OpAsmPrinter &printer, Operation *op) {
  printer << ' ' << op->getOperands();
  printer.printOptionalAttrDict(op->getAttrs());
  printer << " : ";
  Type type = op->getResultTypes()[0];
  if (llvm::all_of(op->getOperandTypes(), [&](Type operand) { return operand == type; }))
    printer << type;
  else
    printer.printFunctionalType(op);
}

/// Says what the domain holds if `type` is outside it, and otherwise returns null.
static const char *describeIfOutside(ElementDomain domain, Type type) {
  bool isReal = isa<FloatType>(type);
  if (domain == ElementDomain::Number && isBool(type))
    return "integers or floats";
  if (domain == ElementDomain::Float && !isReal)
    return "floats";
  return domain == ElementDomain::Bits && isReal ? "bools or integers" : nullptr;
}

LogicalResult verifyElementOp(Operation *op, ElementDomain domain) {
  if (op->getNumOperands() == 0)
    return op->emitOpError("needs at least one operand");
  Type i1 = IntegerType::get(op->getContext(), 1);
  Type element = getElementType(op->getOperand(isa<SelectOp>(op) ? 1 : 0));
  if (const char *expected = describeIfOutside(domain, element))
    return op->emitOpError() << "works on " << expected << ", not on " << element;

  unsigned rank = 0;
  for (auto [position, type] : llvm::enumerate(op->getOperandTypes())) {
    rank = rank ? rank : getRank(type);
    bool isCondition = position == 0 && isa<SelectOp>(op);
    if (failed(expectArray(op, "operand #" + Twine(position), type, getRank(type) ? rank : 0,
                           isCondition ? i1 : element)))
      return failure();
  }
  Type result = op->getResultTypes()[0];
  if (isa<CastOp>(op))
    element = getElementType(result);
  return expectArray(op, "the result", result, rank, op->hasTrait<Predicate>() ? i1 : element);
}

Shape unifyOperands(ValueRange operands, ShapeContext &shapes) {
  Shape shape;
  for (Value operand : operands) {
    if (shape.empty())
      shape = shapes.shapeOf(operand);
    else if (getRank(operand) > 0)
      shapes.unify(shape, operand);
  }
  return shape;
}

void inferElementShapes(Operation *op, ShapeContext &shapes) {
  shapes.results = {unifyOperands(op->getOperands(), shapes)};
}

/// As a constant, the zeros of `select(c, 1, 0)` would no longer be known for a mask's.
static bool isTensorMask(Operation *op) {
  auto isZero = [](Value arm) { return matchScalar(arm) == 0; };
  return isa<SelectOp>(op) && getRank(op->getOperand(0)) > 0 &&
         llvm::any_of(op->getOperands().drop_front(), isZero);
}

static Attribute foldConstants(Operation *op, ArrayRef<Attribute> constants) {
  if (llvm::is_contained(constants, Attribute()) || isTensorMask(op))
    return {};
  Type type = op->getResultTypes()[0];
  std::optional<int64_t> size = getStaticSize(getShape(type));
  if (!size)
    return {};
  SmallVector<Numbers> operands;
  for (auto [operand, constant] : llvm::zip(op->getOperands(), constants)) {
    std::optional<Numbers> numbers = readNumbers(constant);
    if (!numbers || (getRank(operand) > 0 && getShape(operand) != getShape(type)))
      return {};
    operands.push_back(std::move(*numbers));
  }

  Type operandElement = getElementType(op->getOperands().back());
  Numbers result(*size);
  SmallVector<Number> arguments(operands.size());
  for (auto [position, number] : llvm::enumerate(result)) {
    for (auto [argument, numbers] : llvm::zip(arguments, operands))
      argument = numbers[numbers.size() == 1 ? 0 : position];
    std::optional<Number> value =
        evaluateElementOp(op->getName(), arguments, operandElement, getElementType(type));
    if (!value)
      return {};
    number = *value;
  }
  return makeConstantAttr(type, result);
}

/// The operand that `op` gives back unchanged, if there is one.
static Value findUnchangedOperand(Operation *op) {
  Value first = op->getOperand(0);
  Value last = op->getOperands().back();
  if (isa<AddOp, MulOp, LogAddExpOp, CastOp>(op) && op->getNumOperands() == 1)
    return first;
  if (isa<MaximumOp, MinimumOp, AndOp, OrOp>(op) && first == last)
    return first;
  if (isa<NegOp, NotOp>(op) && first.getDefiningOp() &&
      first.getDefiningOp()->getName() == op->getName())
    return first.getDefiningOp()->getOperand(0);
  if (isa<SelectOp>(op)) {
    if (std::optional<int64_t> condition = matchInteger(first))
      return op->getOperand(*condition ? 1 : 2);
    return op->getOperand(1) == last ? last : Value();
  }
  return {};
}

bool isOrderFree(Operation *op) {
  if (isa<AddOp, MulOp, LogAddExpOp>(op))
    return op->getNumOperands() == 2 || !isFloat(op->getResult(0));
  return op->hasTrait<OpTrait::IsCommutative>();
}

/// Returns whether any operand moved.
static bool moveConstantsLast(Operation *op) {
  auto isComputed = [](Value operand) { return !operand.getDefiningOp<ConstantOp>(); };
  if (llvm::is_sorted(llvm::map_range(op->getOperands(), isComputed), std::greater()))
    return false;
  SmallVector<Value> operands = llvm::filter_to_vector(op->getOperands(), isComputed);
  llvm::copy_if(op->getOperands(), std::back_inserter(operands), std::not_fn(isComputed));
  op->setOperands(operands);
  return true;
}

OpFoldResult foldElementOp(Operation *op, ArrayRef<Attribute> constants) {
  if (Attribute folded = foldConstants(op, constants))
    return folded;
  Value unchanged = findUnchangedOperand(op);
  if (unchanged && unchanged.getType() == op->getResultTypes()[0])
    return unchanged;
  // The trait moves them itself, and would move them back, going by the old order.
  bool moves = !op->hasTrait<OpTrait::IsCommutative>() && isOrderFree(op) && moveConstantsLast(op);
  return moves ? op->getResult(0) : Value();
}

} // namespace tgraph
