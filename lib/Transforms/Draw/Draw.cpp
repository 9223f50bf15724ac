// Upstream's `--view-op-graph` shows no names of arguments, and gives each constant a box.

#include "tgraph/Transforms/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace tgraph {
#define GEN_PASS_DEF_DRAWPASS
#include "tgraph/Transforms/Passes.h.inc"

/// One left-aligned line of a label. Whatever Graphviz would interpret is escaped.
static std::string makeLine(StringRef text) {
  constexpr size_t kMaxBytes = 72;
  std::string line;
  for (StringRef rest = text; !rest.empty();) {
    if (text.size() - rest.size() >= kMaxBytes)
      return line + "...\\l";
    unsigned length = llvm::getUTF8SequenceSize(rest.bytes_begin(), rest.bytes_end());
    char c = rest.front();
    if (length <= 1 && !llvm::isPrint(c))
      line += "\\\\" + llvm::toHex(rest.take_front());
    else if (c == '"' || c == '\\')
      line += {'\\', c};
    else
      line += c == '&' ? "&amp;" : rest.take_front(length);
    rest = rest.drop_front(std::max(length, 1U));
  }
  return line + "\\l";
}

static std::string describe(Attribute attribute) {
  if (auto text = dyn_cast<StringAttr>(attribute))
    return text.str();
  if (auto real = dyn_cast<FloatAttr>(attribute)) {
    SmallString<16> digits;
    real.getValue().toString(digits, /*FormatPrecision=*/6);
    return digits.str().str();
  }
  if (auto elements = dyn_cast<ElementsAttr>(attribute);
      isa<DenseResourceElementsAttr>(attribute) || (elements && elements.size() > 16))
    return "...";
  std::string text;
  llvm::raw_string_ostream stream(text);
  attribute.print(stream, /*elideType=*/true);
  return text;
}

static ConstantOp getScalarConstant(Value value) {
  return getRank(value) == 0 ? value.getDefiningOp<ConstantOp>() : nullptr;
}

/// Such as "(_, 2.0)", or nothing if no operand is a scalar constant.
static std::string describeConstantOperands(Operation &op) {
  if (llvm::none_of(op.getOperands(), getScalarConstant))
    return "";
  auto operands = llvm::map_to_vector(op.getOperands(), [](Value operand) {
    ConstantOp constant = getScalarConstant(operand);
    return constant ? describe(constant.getValue()) : "_";
  });
  return "(" + llvm::join(operands, ", ") + ")";
}

namespace {
class Picture {
public:
  explicit Picture(raw_ostream &stream) : stream(stream) {}
  void draw(ModuleOp module);

private:
  unsigned addNode(StringRef shape, std::string label, ValueRange values);
  void drawOp(Operation &op);
  /// Returns the node of the terminator.
  unsigned drawRegion(Region &region, StringRef title);

  raw_ostream &stream;
  unsigned count = 0;
  DenseMap<Value, unsigned> nodes;
  /// An arrow inside a frame would pull both its ends into the frame.
  std::vector<std::pair<Value, unsigned>> uses;
  std::vector<std::pair<unsigned, unsigned>> exits;
};
} // namespace

unsigned Picture::addNode(StringRef shape, std::string label, ValueRange values) {
  for (Value value : values) {
    std::string type;
    llvm::raw_string_ostream(type) << value.getType();
    label += makeLine(type);
    nodes[value] = count + 1;
  }
  stream << "n" << ++count << " [shape=" << shape << ", label=\"" << label << "\"];\n";
  return count;
}

void Picture::drawOp(Operation &op) {
  if (isa<ConstantOp>(op) && getScalarConstant(op.getResult(0)))
    return;
  StringRef name = op.getName().stripDialect();
  auto terminators = llvm::map_to_vector(op.getRegions(), [&](Region &region) {
    return drawRegion(region, op.getNumRegions() == 1
                                  ? name.str()
                                  : (name + " #" + Twine(region.getRegionNumber())).str());
  });

  std::string label = makeLine(name.str() + describeConstantOperands(op));
  for (NamedAttribute attribute : op.getAttrDictionary())
    if (attribute.getName() != "operandSegmentSizes")
      label += makeLine(attribute.getName().str() + ": " + describe(attribute.getValue()));
  unsigned node = addNode("box", label, op.getResults());
  for (Value operand : op.getOperands())
    uses.emplace_back(operand, node);
  for (unsigned terminator : terminators)
    exits.emplace_back(terminator, node);
}

unsigned Picture::drawRegion(Region &region, StringRef title) {
  stream << "subgraph cluster" << ++count << " {\nlabel=\"" << makeLine(title) << "\";\n";
  auto function = dyn_cast<FunctionOpInterface>(region.getParentOp());
  for (Block &block : region) {
    for (BlockArgument argument : block.getArguments()) {
      unsigned number = argument.getArgNumber();
      Attribute name = function && block.isEntryBlock()
                           ? function.getArgAttr(number, TGraphDialect::kNameAttr)
                           : Attribute();
      addNode("ellipse", makeLine(name ? describe(name) : "#" + std::to_string(number)), argument);
    }
    for (Operation &op : block)
      drawOp(op);
  }
  stream << "}\n";
  return count;
}

void Picture::draw(ModuleOp module) {
  stream << "digraph {\nfontname=monospace;\nnode [fontname=monospace, fontsize=10];\n";
  for (auto function : module.getOps<FunctionOpInterface>())
    drawRegion(function.getFunctionBody(), function.getName());
  for (auto [value, user] : uses)
    if (unsigned source = nodes.lookup(value))
      stream << "n" << source << " -> n" << user << ";\n";
  for (auto [terminator, owner] : exits)
    stream << "n" << terminator << " -> n" << owner << " [style=dashed];\n";
  stream << "}\n";
}

void draw(ModuleOp module, raw_ostream &stream) { Picture(stream).draw(module); }

namespace {
struct DrawPass : impl::DrawPassBase<DrawPass> {
  using Base::Base;

  void runOnOperation() override {
    std::error_code problem;
    llvm::raw_fd_ostream stream(file, problem);
    if (problem) {
      emitError(getOperation().getLoc()) << "cannot write '" << file << "': " << problem.message();
      signalPassFailure();
      return;
    }
    draw(getOperation(), stream);
    markAllAnalysesPreserved();
  }
};
} // namespace
} // namespace tgraph
