#include "OpSupport.h"
#include "tgraph/Runtime/Distributions.h"

using namespace tgraph;
using Distribution = runtime::DistributionSignature;

YieldOp IfElseOp::getYield(unsigned region) {
  return dyn_cast<YieldOp>(getRegion(region).front().back());
}

LogicalResult IfElseOp::verify() {
  for (auto [region, branch] : llvm::enumerate(std::array{"then", "else"})) {
    YieldOp yield = getYield(region);
    if (!yield || yield.getNumOperands() != getNumResults())
      return emitOpError() << "the " << branch << " branch must yield one value for each of the "
                           << getNumResults() << " results";
    for (auto [position, actual, type] : llvm::enumerate(yield.getOperandTypes(), getResultTypes()))
      if (failed(expectLike(*this, "value #" + Twine(position) + " of the " + branch + " branch",
                            actual, type)))
        return failure();
  }
  return success();
}

void IfElseOp::inferShapes(ShapeContext &shapes) {
  shapes.results.clear();
  for (auto [first, second] : llvm::zip(getYield(0).getValues(), getYield(1).getValues())) {
    Shape &shape = shapes.results.emplace_back();
    for (auto [a, b] : llvm::zip(getShape(first), getShape(second)))
      shape.push_back(a == b && a != kDynamic ? Index(a) : Index());
  }
}

ParseResult tgraph::parseDetails(OpAsmParser &parser,
                                 SmallVectorImpl<OpAsmParser::UnresolvedOperand> &details,
                                 SmallVectorImpl<Type> &types) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalParen, [&] {
    Type &type = types.emplace_back(parser.getBuilder().getI64Type());
    return failure(parser.parseOperand(details.emplace_back()) ||
                   (succeeded(parser.parseOptionalColon()) && parser.parseType(type)));
  });
}

void tgraph::printDetails(OpAsmPrinter &printer, Operation *, ValueRange details, TypeRange) {
  if (details.empty())
    return;
  printer << '(';
  llvm::interleaveComma(details, printer, [&](Value detail) {
    printer << detail << (isFloat(detail) ? " : f64" : "");
  });
  printer << ')';
}

LogicalResult CheckOp::verify() {
  if (getDetails().size() > 2)
    return emitOpError() << "can show two details, not " << getDetails().size();
  if (getException().empty() || getException().contains('\0'))
    return emitOpError("needs the name of an exception");
  return expectLike(*this, "the result", getType(), getInput().getType());
}

void CheckOp::inferShapes(ShapeContext &shapes) { shapes.results = {shapes.shapeOf(getInput())}; }

unsigned RandomOp::getCoreRank(OpOperand &parameter) {
  size_t position = parameter.getOperandNumber() - getParameters().getBeginOperandIndex();
  return Distribution::isVector(runtime::findDistribution(getDistribution())->parameters[position])
             ? 1
             : 0;
}

LogicalResult RandomOp::verify() {
  const Distribution *law = runtime::findDistribution(getDistribution());
  if (!law) {
    InFlightDiagnostic error = emitOpError()
                               << "has no distribution '" << getDistribution() << "'; there are ";
    llvm::interleaveComma(runtime::kDistributionSignatures, error,
                          [&](const Distribution &known) { error << StringRef(known.name); });
    return error;
  }
  if (getParameters().size() != law->parameters.size())
    return emitOpError() << "'" << getDistribution() << "' takes " << law->parameters.size()
                         << " parameters, not " << getParameters().size();

  Builder builder(getContext());
  auto expect = [&](const Twine &role, Type type, char kind, bool mayBeShared) {
    unsigned coreRank = Distribution::isVector(kind);
    bool isShared = kind == 'n' || (mayBeShared && getRank(type) == coreRank);
    return expectArray(*this, role, type, coreRank + (isShared ? 0 : getSize().size()),
                       Distribution::isInteger(kind) ? Type(builder.getI64Type())
                                                     : builder.getF64Type());
  };
  for (auto [position, type, kind] : llvm::enumerate(getParameters().getTypes(), law->parameters))
    if (failed(expect("parameter #" + Twine(position), type, kind, true)))
      return failure();
  return expect("the draws", getDraws().getType(), law->result, false);
}

void RandomOp::inferShapes(ShapeContext &shapes) {
  const Distribution *law = runtime::findDistribution(getDistribution());
  Shape shape;
  for (Value extent : getSize())
    shape.push_back(shapes.checkedExtent(shapes.read(extent)));
  for (auto [parameter, kind] : llvm::zip(getParameters(), law->parameters))
    if (getRank(parameter) > Distribution::isVector(kind))
      shapes.unify(shape, parameter);
  if (Distribution::isVector(law->result)) {
    Value last = getParameters().back();
    shape.push_back(getRank(last) == 0 ? shapes.checkedExtent(shapes.read(last))
                                       : shapes.extent(last, getRank(last) - 1));
  }
  shapes.results = {{}, shape};
}
