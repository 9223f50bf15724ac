// Whatever parses and verifies must compile, or get a diagnostic. Changing bytes seldom leaves a
// module that verifies, so most mutations change a token to another of its kind.

#include "tgraph/Engine/Executable.h"
#include "tgraph/Import/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace tgraph;

// NOLINTBEGIN(readability-identifier-naming): these are libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

static std::vector<std::string> tokenize(StringRef text) {
  std::vector<std::string> tokens;
  while (!text.empty()) {
    size_t length = text.starts_with("tensor<")
                        ? std::min(text.find('>'), text.size() - 1) + 1
                        : text.take_while([](char c) {
                                return llvm::isAlnum(c) || StringRef("%_.-").contains(c);
                              })
                              .size();
    text =
        text.drop_front(tokens.emplace_back(text.take_front(std::max<size_t>(length, 1))).size());
  }
  return tokens;
}

static bool isType(StringRef token) {
  return token.starts_with("tensor<") || token == "f64" || token == "i64" || token == "f32" ||
         token == "i1";
}

namespace {
struct Mutator {
  std::string pick(ArrayRef<std::string> choices) { return choices[random() % choices.size()]; }
  std::string makeType();
  std::string replace(StringRef token);
  std::string run();

  std::minstd_rand random;
  std::vector<std::string> tokens;
};
} // namespace

std::string Mutator::makeType() {
  std::string shape;
  for (unsigned rank = random() % 4; rank > 0; --rank)
    shape += pick({"?", "?", "0", "1", "2", "3", "100", "5000", "4611686018427387904"}) + "x";
  std::string element = pick({"f64", "f64", "f64", "f32", "i64", "i64", "i1", "i8", "ui64"});
  return shape.empty() && random() % 2 ? element : "tensor<" + shape + element + ">";
}

std::string Mutator::replace(StringRef token) {
  if (isType(token))
    return makeType();
  if (llvm::isDigit(token.ltrim('-').empty() ? ' ' : token.ltrim('-')[0]))
    return token.contains('.')
               ? pick({"0.0", "-1.0", "1.0", "0.5", "1.0e300", "0x7FF8000000000000"})
               : pick({"0", "1", "2", "3", "-1", "-2", "64", "2147483648", "9223372036854775807",
                       "-9223372036854775808"});
  if (token.starts_with("tgraph.")) {
    static const std::vector<std::string> names = [] {
      MLIRContext context(MLIRContext::Threading::DISABLED);
      context.loadDialect<TGraphDialect>();
      std::vector<std::string> all;
      for (OperationName name : context.getRegisteredOperations())
        if (name.getDialectNamespace() == "tgraph")
          all.push_back(name.getStringRef().str());
      return all;
    }();
    return pick(names);
  }
  return pick(llvm::filter_to_vector(tokens, [&](StringRef other) {
    return other[0] == token[0] || (llvm::isAlpha(other[0]) && llvm::isAlpha(token[0]));
  }));
}

std::string Mutator::run() {
  size_t position = random() % tokens.size();
  while (position + 1 < tokens.size() && tokens[position].size() == 1 &&
         !llvm::isDigit(tokens[position][0]))
    ++position;
  std::string old = tokens[position];
  std::string fresh = replace(old);
  // A type is written again wherever its value is used.
  if (isType(old) && random() % 4 != 0)
    llvm::replace(tokens, old, fresh);
  tokens[position] = fresh;
  return llvm::join(tokens, "");
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  if (size == 0 || seed % 5 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::string text =
      Mutator{std::minstd_rand(seed), tokenize({reinterpret_cast<const char *>(data), size})}.run();
  return std::copy_n(text.begin(), std::min(text.size(), maxSize), data) - data;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto source = llvm::MemoryBuffer::getMemBufferCopy({reinterpret_cast<const char *>(data), size});
  // The bytecode reader is all MLIR's.
  if (isBytecode(*source))
    return -1;
  DialectRegistry registry;
  registry.insert<TGraphDialect, func::FuncDialect>();
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  std::string report;
  ScopedDiagnosticHandler handler(&context,
                                  [&](Diagnostic &diagnostic) { report += diagnostic.str(); });
  llvm::SourceMgr sources;
  OwningOpRef<ModuleOp> module = parseModule(std::move(source), sources, context);
  if (!module)
    return 0;

  PipelineOptions options{.verifyEach = true};
  if (size % 4 == 0)
    options.include = {"inline"};
  // An op that stops verifying is a pass's fault, and not the module's.
  if (!Executable::compile(*module, options) &&
      (report.empty() || StringRef(report).contains("' op ")))
    llvm::report_fatal_error("a valid module failed inside the compiler: " + Twine(report));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
