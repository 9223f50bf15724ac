// MLIR's server hands an editor's text straight to the parser, and has no hook in between. So its
// input is filtered: a text that `screenSource` refuses is replaced by one whose error says why.

#include "../Tools.h"
#include "tgraph/Import/Source.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/LSP/Transport.h"

using namespace tgraph;
namespace json = llvm::json;

namespace {
/// Any attribute of this dialect is an error, with its text as the message.
struct RefusalDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RefusalDialect)

  explicit RefusalDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<RefusalDialect>()) {}
  static StringRef getDialectNamespace() { return "tgraph_refusal"; }

  LogicalResult verifyOperationAttribute(Operation *op, NamedAttribute attribute) override {
    auto text = dyn_cast<StringAttr>(attribute.getValue());
    return emitError(op->getLoc(), text ? text.getValue() : "");
  }
};
} // namespace

static void screenDocument(json::Object *document) {
  std::optional<StringRef> text = document ? document->getString("text") : std::nullopt;
  if (!text)
    return;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  std::string replacement;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &problem) {
    if (auto place = dyn_cast<FileLineColLoc>(problem.getLocation()); place && place.getLine() > 0)
      replacement.assign(place.getLine() - 1, '\n');
    llvm::raw_string_ostream(replacement)
        << "module attributes {tgraph_refusal.reason = " << StringAttr::get(&context, problem.str())
        << "} {}";
  });
  if (!screenSource(llvm::MemoryBuffer::getMemBufferCopy(*text), context))
    (*document)["text"] = replacement;
}

static void screenMessage(std::string &message) {
  std::optional<json::Value> value = llvm::expectedToOptional(json::parse(message));
  json::Object *request = value ? value->getAsObject() : nullptr;
  json::Object *parameters = request ? request->getObject("params") : nullptr;
  if (!parameters)
    return;
  screenDocument(parameters->getObject("textDocument"));
  if (json::Array *changes = parameters->getArray("contentChanges"))
    for (json::Value &change : *changes)
      screenDocument(change.getAsObject());
  message.clear();
  llvm::raw_string_ostream(message) << *value;
}

namespace {
struct ScreenedInput {
  ssize_t read(char *buffer, size_t size);
  void refill();

  std::FILE *source = stdin;
  std::string pending;
  size_t position = 0;
};
} // namespace

void ScreenedInput::refill() {
  // Messages have headers, or in tests a line between them.
  bool hasHeaders = std::ungetc(std::fgetc(source), source) == 'C';
  llvm::lsp::JSONTransportInputOverFile input(source, hasHeaders ? llvm::lsp::Standard
                                                                 : llvm::lsp::Delimited);
  pending.clear();
  position = 0;
  std::string message;
  if (std::feof(source) || failed(input.readMessage(message)))
    return;
  screenMessage(message);
  pending = hasHeaders ? "Content-Length: " + std::to_string(message.size()) + "\r\n\r\n" + message
                       : message + "\n// -----\n";
}

ssize_t ScreenedInput::read(char *buffer, size_t size) {
  if (position == pending.size())
    refill();
  size_t count = pending.copy(buffer, size, position);
  position += count;
  return static_cast<ssize_t>(count);
}

int tgraph::runLspServer(int argc, char **argv) {
  static ScreenedInput input;
  auto read = [](void *, char *buffer, size_t size) { return input.read(buffer, size); };
  stdin = fopencookie(nullptr, "r", {read, nullptr, nullptr, nullptr});

  DialectRegistry registry;
  registerUsualDialects(registry);
  registry.insert<RefusalDialect>();
  return failed(MlirLspServerMain(argc, argv, registry));
}
