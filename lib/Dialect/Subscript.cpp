#include "OpSupport.h"

namespace tgraph {

/// The members of a subscript, in the order of the `SubscriptPart` bits.
static constexpr std::array kParts = {&Subscript::index, &Subscript::start, &Subscript::stop,
                                      &Subscript::step};

Subscripts decodeSubscripts(ArrayRef<int8_t> layout, ValueRange bounds, unsigned rank) {
  Subscripts subscripts(rank);
  auto bound = bounds.begin();
  for (auto [subscript, parts] : llvm::zip(subscripts, layout))
    for (auto [bit, member] : llvm::enumerate(kParts))
      if (parts >> bit & 1)
        subscript.*member = *bound++;
  return subscripts;
}

void encodeSubscripts(ArrayRef<Subscript> subscripts, SmallVectorImpl<int8_t> &layout,
                      SmallVectorImpl<Value> &bounds) {
  while (!subscripts.empty() && subscripts.back().isWhole())
    subscripts = subscripts.drop_back();
  for (const Subscript &subscript : subscripts) {
    int parts = 0;
    for (auto [bit, member] : llvm::enumerate(kParts)) {
      if (subscript.*member) {
        parts |= 1 << bit;
        bounds.push_back(subscript.*member);
      }
    }
    layout.push_back(static_cast<int8_t>(parts));
  }
}

Index resolveIndex(ShapeContext &shapes, Index index, Index extent) {
  Index fromEnd = shapes.less(index, 0);
  Index position = fromEnd.is(0) ? index : shapes.add(index, shapes.select(fromEnd, extent, 0));
  Index belowEnd = fromEnd.is(1) ? 1 : shapes.less(position, extent);
  shapes.require(shapes.both(shapes.lessEqual(0, position), belowEnd),
                 {"IndexError", kIndexOutOfBounds, index, extent});
  return position;
}

Progression resolveSubscript(ShapeContext &shapes, const Subscript &subscript, Index extent) {
  if (subscript.index)
    return {resolveIndex(shapes, shapes.read(subscript.index), extent), 1, 1};

  Index step = subscript.step ? shapes.read(subscript.step) : 1;
  shapes.require(shapes.notEqual(step, 0), {"ValueError", "slice step cannot be zero"});
  // Positions run from `lowest` to `highest`, of which one is just outside the axis.
  Index backwards = shapes.less(step, 0);
  Index lowest = shapes.select(backwards, -1, 0);
  Index highest = shapes.add(extent, lowest);

  // A bound past the end where the walk stops only makes the slice empty, so it need not be
  // clamped there. That keeps the length of x[1:] and x[:-1] as plain as max(n - 1, 0).
  auto resolve = [&](Value operand, Index isLowEnd) {
    if (!operand)
      return shapes.select(isLowEnd, lowest, highest);
    Index bound = shapes.read(operand);
    Index fromEnd = shapes.less(bound, 0);
    Index ahead = isLowEnd.is(1) || fromEnd.is(1) ? bound : shapes.min(bound, highest);
    if (fromEnd.is(0))
      return ahead;
    Index behind = shapes.add(bound, extent);
    bool isSmall = bound.getConstant().value_or(INT64_MIN) > INT32_MIN;
    bool mayStayLow = isLowEnd.is(0) && isSmall && !subscript.start;
    return shapes.select(fromEnd, mayStayLow ? behind : shapes.max(behind, lowest), ahead);
  };
  Index start = resolve(subscript.start, shapes.lessEqual(0, step));
  Index stop = resolve(subscript.stop, backwards);

  if (step.is(1) || step.is(-1))
    return {start, step,
            shapes.max(step.is(1) ? shapes.sub(stop, start) : shapes.sub(start, stop), 0)};
  Index roundedUp = shapes.sub(0, shapes.floorDiv(shapes.sub(start, stop), step));
  return {start, step, shapes.max(roundedUp, 0)};
}

std::optional<ConstantProgression> resolveConstantSubscript(const Subscript &subscript,
                                                            int64_t extent) {
  RequirementProver shapes;
  if (extent == kDynamic)
    return std::nullopt;
  auto [first, step, count] = resolveSubscript(shapes, subscript, extent);
  if (!shapes.allHold || !first.getConstant() || !step.getConstant() || !count.getConstant())
    return std::nullopt;
  return ConstantProgression{first.getConstant().value_or(0), step.getConstant().value_or(0),
                             count.getConstant().value_or(0)};
}

ParseResult parseSubscripts(OpAsmParser &parser,
                            SmallVectorImpl<OpAsmParser::UnresolvedOperand> &bounds,
                            DenseI8ArrayAttr &layout) {
  SmallVector<int8_t> axes;
  auto parseAxis = [&]() -> ParseResult {
    int parts = 0;
    int colons = 0;
    auto takeColon = [&] {
      bool isThere = colons < 2 && succeeded(parser.parseOptionalColon());
      colons += isThere;
      return isThere;
    };
    do {
      OpAsmParser::UnresolvedOperand bound;
      OptionalParseResult parsed = parser.parseOptionalOperand(bound);
      if (!parsed.has_value())
        continue;
      if (failed(*parsed))
        return failure();
      bounds.push_back(bound);
      parts |= kStartPart << colons;
    } while (takeColon());
    if (colons == 0 && parts == 0)
      return parser.emitError(parser.getCurrentLocation(), "expected an index or a slice");
    axes.push_back(static_cast<int8_t>(colons == 0 ? kIndexPart : parts));
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseAxis))
    return failure();
  layout = parser.getBuilder().getDenseI8ArrayAttr(axes);
  return success();
}

void printSubscripts(OpAsmPrinter &printer, Operation *, ValueRange bounds,
                     ArrayRef<int8_t> layout) {
  printer << '[';
  llvm::interleaveComma(decodeSubscripts(layout, bounds, layout.size()), printer,
                        [&](const Subscript &subscript) {
                          if (Value first = subscript.index ? subscript.index : subscript.start)
                            printer << first;
                          if (!subscript.index)
                            printer << ':';
                          if (subscript.stop)
                            printer << subscript.stop;
                          if (subscript.step)
                            printer << ':' << subscript.step;
                        });
  printer << ']';
}

} // namespace tgraph
