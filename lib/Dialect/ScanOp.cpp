#include "OpSupport.h"

using namespace tgraph;

NextOp ScanOp::getNext() {
  return getBody()->empty() ? NextOp() : dyn_cast<NextOp>(getBody()->back());
}

SmallVector<Value> ScanOp::getOutputPrefixes() {
  auto prefix = getPrefixes().begin();
  return llvm::map_to_vector(getPrefixed(), [&](bool has) { return has ? *prefix++ : Value(); });
}

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

ParseResult ScanOp::parse(OpAsmParser &parser, OperationState &state) {
  Builder &builder = parser.getBuilder();
  SmallVector<OpAsmParser::Argument> arguments(1);
  arguments[0].type = builder.getI64Type();
  OpAsmParser::UnresolvedOperand steps;
  if (parser.parseArgument(arguments[0]) || parser.parseLess() || parser.parseOperand(steps) ||
      parser.resolveOperand(steps, builder.getI64Type(), state.operands))
    return failure();

  auto parseList = [&](StringRef keyword, function_ref<ParseResult()> parseEntry) -> ParseResult {
    if (failed(parser.parseOptionalKeyword(keyword)))
      return success();
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseEntry);
  };
  auto parseTypedOperand = [&] {
    OpAsmParser::UnresolvedOperand operand;
    Type type;
    return failure(parser.parseOperand(operand) || parser.parseColonType(type) ||
                   parser.resolveOperand(operand, type, state.operands));
  };
  auto parseBinding = [&] {
    return failure(parser.parseArgument(arguments.emplace_back()) || parser.parseEqual() ||
                   failed(parseTypedOperand()));
  };

  int32_t sequences = 0;
  SmallVector<bool> resizable;
  SmallVector<bool> prefixed;
  SmallVector<int64_t> windows;
  auto parseSequence = [&]() -> ParseResult {
    if (failed(parseBinding()))
      return failure();
    Type type = state.operands.back().getType();
    if (getRank(type) == 0)
      return parser.emitError(arguments.back().ssaName.location, "a sequence needs an axis");
    arguments.back().type = getRowType(type);
    ++sequences;
    return success();
  };
  auto parseCarry = [&]() -> ParseResult {
    if (failed(parseBinding()))
      return failure();
    Type &type = arguments.back().type = state.operands.back().getType();
    if (succeeded(parser.parseOptionalKeyword("as")) && parser.parseType(type))
      return failure();
    resizable.push_back(succeeded(parser.parseOptionalKeyword("resizable")));
    state.addTypes(type);
    return success();
  };
  auto parseOutput = [&]() -> ParseResult {
    if (parser.parseType(state.types.emplace_back()))
      return failure();
    prefixed.push_back(succeeded(parser.parseOptionalKeyword("after")));
    if (prefixed.back() && failed(parseTypedOperand()))
      return failure();
    int64_t &window = windows.emplace_back(0);
    return succeeded(parser.parseOptionalKeyword("last")) ? parser.parseInteger(window) : success();
  };
  if (parseList("sequences", parseSequence) || parseList("carries", parseCarry) ||
      parseList("outputs", parseOutput) || parser.parseRegion(*state.addRegion(), arguments) ||
      parser.parseOptionalAttrDict(state.attributes))
    return failure();

  auto &properties = state.getOrAddProperties<Properties>();
  properties.resizable = builder.getDenseBoolArrayAttr(resizable);
  properties.prefixed = builder.getDenseBoolArrayAttr(prefixed);
  properties.windows = builder.getDenseI64ArrayAttr(windows);
  properties.operandSegmentSizes = {1, sequences, static_cast<int32_t>(resizable.size()),
                                    static_cast<int32_t>(llvm::count(prefixed, true))};
  return success();
}

void ScanOp::print(OpAsmPrinter &printer) {
  auto printList = [&](StringRef keyword, size_t count, function_ref<void(size_t)> printEntry) {
    if (count == 0)
      return;
    printer << ' ' << keyword << '(';
    llvm::interleaveComma(llvm::seq(count), printer, printEntry);
    printer << ')';
  };
  auto printTyped = [&](Value operand) { printer << operand << " : " << operand.getType(); };

  printer << ' ' << getStepIndex() << " < " << getSteps();
  printList("sequences", getSequences().size(), [&](size_t position) {
    printer << getSequenceArgs()[position] << " = ";
    printTyped(getSequences()[position]);
  });
  printList("carries", getInits().size(), [&](size_t position) {
    Value carry = getCarryArgs()[position];
    printer << carry << " = ";
    printTyped(getInits()[position]);
    if (carry.getType() != getInits()[position].getType())
      printer << " as " << carry.getType();
    if (getResizable()[position])
      printer << " resizable";
  });
  SmallVector<Value> prefixes = getOutputPrefixes();
  printList("outputs", prefixes.size(), [&](size_t position) {
    printer << getOutputs()[position].getType();
    if (prefixes[position]) {
      printer << " after ";
      printTyped(prefixes[position]);
    }
    if (int64_t window = getWindows()[position])
      printer << " last " << window;
  });
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
  printer.printOptionalAttrDict(llvm::to_vector((*this)->getDiscardableAttrs()));
}

//===----------------------------------------------------------------------===//
// Verification and shapes
//===----------------------------------------------------------------------===//

LogicalResult ScanOp::verify() {
  if (getResizable().size() != getInits().size() || getWindows().size() != getPrefixed().size() ||
      std::cmp_not_equal(llvm::count(getPrefixed(), true), getPrefixes().size()) ||
      getNumResults() != getInits().size() + getPrefixed().size())
    return emitOpError("has lists of carries, prefixes and results that do not match");
  SmallVector<Type> expected = {IntegerType::get(getContext(), 64)};
  llvm::append_range(expected, llvm::map_range(getSequences().getTypes(), getRowType));
  llvm::append_range(expected, getFinalCarries().getTypes());
  if (!llvm::equal(getBody()->getArgumentTypes(), expected))
    return emitOpError() << "body must take " << expected;
  if (!getNext())
    return emitOpError("body must end with 'tgraph.next'");

  for (auto [position, init, carry] : llvm::enumerate(getInits(), getFinalCarries()))
    if (failed(expectLike(*this, "the start of carry #" + Twine(position), init.getType(),
                          carry.getType())))
      return failure();
  for (auto [position, prefix, output] : llvm::enumerate(getOutputPrefixes(), getOutputs())) {
    if (getRank(output) == 0)
      return emitOpError() << "output #" << position << " needs an axis, but is "
                           << output.getType();
    if (getWindows()[position] < 0 || getWindows()[position] > INT32_MAX)
      return emitOpError() << "output #" << position << " cannot keep " << getWindows()[position]
                           << " rows";
    if (prefix && failed(expectLike(*this, "the prefix of output #" + Twine(position),
                                    prefix.getType(), output.getType())))
      return failure();
  }
  return success();
}

void ScanOp::inferShapes(ShapeContext &shapes) {
  Index steps = shapes.read(getSteps());
  shapes.require(shapes.lessEqual(0, steps), {"IndexError", kNegativeSteps, steps});
  for (Value sequence : getSequences()) {
    Index length = shapes.extent(sequence, 0);
    shapes.require(shapes.lessEqual(steps, length),
                   {"ValueError", "a sequence of length {0} is too short for {1} steps", length,
                    steps, sequence});
  }

  shapes.results.clear();
  for (auto [init, isResizable] : llvm::zip(getInits(), getResizable()))
    shapes.results.push_back(isResizable ? Shape(getRank(init)) : shapes.shapeOf(init));

  // Until the body is complete, nothing says whether the loop may stop early.
  NextOp next = getNext();
  Index rows = next && !next.getUntil() ? shapes.max(steps, 0) : Index();
  for (auto [position, prefix, output] : llvm::enumerate(getOutputPrefixes(), getOutputs())) {
    Shape &shape =
        shapes.results.emplace_back(prefix ? shapes.shapeOf(prefix) : Shape(getRank(output)));
    shape[0] = prefix ? shapes.add(shape[0], rows) : rows;
    if (int64_t window = getWindows()[position])
      shape[0] = shapes.min(shape[0], window);
    if (!prefix && next)
      for (auto [axis, extent] : llvm::enumerate(getShape(next.getRows()[position])))
        shape[axis + 1] = extent == kDynamic ? Index() : extent;
  }
}

LogicalResult NextOp::verify() {
  ScanOp scan = getParentOp();
  if (getCarries().size() != scan.getInits().size() || getRows().size() != scan.getOutputs().size())
    return emitOpError() << "gives " << getCarries().size() << " carries and " << getRows().size()
                         << " rows to a scan with " << scan.getInits().size() << " carries and "
                         << scan.getOutputs().size() << " outputs";
  for (auto [position, value, carry] : llvm::enumerate(getCarries(), scan.getCarryArgs()))
    if (failed(expectLike(*this, "carry #" + Twine(position), value.getType(), carry.getType())))
      return failure();
  for (auto [position, row, output] : llvm::enumerate(getRows(), scan.getOutputs()))
    if (failed(expectLike(*this, "row #" + Twine(position), row.getType(),
                          getRowType(output.getType()))))
      return failure();
  return success();
}

void NextOp::inferShapes(ShapeContext &shapes) {
  ScanOp scan = getParentOp();
  for (auto [value, carry, isResizable] :
       llvm::zip(getCarries(), scan.getCarryArgs(), scan.getResizable())) {
    for (auto [axis, extent] : llvm::enumerate(getShape(carry)))
      if (!isResizable || extent != kDynamic)
        shapes.unify(shapes.extent(carry, axis), value, axis);
  }
  shapes.results.clear();
}
