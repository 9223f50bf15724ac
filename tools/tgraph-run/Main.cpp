#include "../Tools.h"
#include "Array.h"
#include "tgraph/Dialect/Functions.h"
#include "tgraph/Engine/Executable.h"
#include "tgraph/Runtime/Random.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace tgraph;
using runtime::Slot;
namespace cl = llvm::cl;

namespace {
struct Flags : CompilerFlags {
  cl::list<std::string> arguments{
      "arg", cl::desc("The next argument: a literal, a .npy file, or a generator's seed"),
      cl::cat(own)};
  cl::opt<std::string> function{"function", cl::desc("The function to run"), cl::init("main"),
                                cl::cat(own)};
  cl::opt<unsigned> digits{"digits", cl::desc("Significant digits to print (default: all)"),
                           cl::cat(own)};
};
} // namespace

/// A seed for NumPy's default generator, or `mrg31k3p:` and one for all six words of that state.
static std::unique_ptr<runtime::Handle> parseGenerator(StringRef text) {
  if (!text.consume_front("mrg31k3p:")) {
    uint64_t seed = 0;
    return text.getAsInteger(10, seed)
               ? nullptr
               : std::make_unique<runtime::Pcg64>(runtime::Pcg64::seed(seed));
  }
  uint32_t word = 0;
  runtime::Mrg31k3p::State state{};
  if (!text.getAsInteger(10, word))
    state.fill(word);
  return runtime::Mrg31k3p::isValid(state) ? std::make_unique<runtime::Mrg31k3p>(state) : nullptr;
}

static llvm::Error addArgument(StringRef text, Type type, runtime::Context &context,
                               std::vector<Slot> &slots) {
  if (isa<RngType>(type)) {
    std::unique_ptr<runtime::Handle> generator = parseGenerator(text);
    if (!generator)
      return llvm::createStringError("'" + text + "' is not a seed");
    slots.push_back({.pointer = context.adopt(std::move(generator))});
    return llvm::Error::success();
  }
  if (!isArrayType(type))
    return llvm::createStringError("only a host can make such a value");
  llvm::Expected<Array> array =
      text.ends_with(".npy") ? readNpy(text, type) : parseLiteral(text, type);
  if (!array)
    return array.takeError();
  Slot &first = slots.emplace_back();
  void *data =
      array->shape.empty() ? &first : first.pointer = context.arena.allocate(array->bytes.size());
  if (!data)
    return llvm::createStringError("out of memory");
  llvm::copy(array->bytes, static_cast<char *>(data));
  for (int64_t extent : array->shape)
    slots.push_back({.integer = extent});
  return llvm::Error::success();
}

static void printResults(TypeRange types, const Slot *slots, unsigned digits) {
  for (Type type : types) {
    auto shape = llvm::map_to_vector(ArrayRef(slots + 1, getRank(type)),
                                     [](Slot slot) { return slot.integer; });
    const void *data = shape.empty() ? slots : slots->pointer;
    if (isArrayType(type))
      printArray(llvm::outs(), getElementType(type), shape, static_cast<const char *>(data),
                 digits);
    else
      llvm::outs() << type;
    llvm::outs() << '\n';
    slots += 1 + shape.size();
  }
}

static LogicalResult run(ModuleOp module, const PipelineOptions &options, const Flags &flags) {
  auto function = module.lookupSymbol<func::FuncOp>(flags.function);
  if (!function || !function.isPublic() || isHostFunction(function))
    return emitError(module.getLoc()) << "there is no public function @" << flags.function;
  FunctionType type = function.getFunctionType();
  if (flags.arguments.size() != type.getNumInputs())
    return emitError(function.getLoc()) << "@" << flags.function << " takes " << type.getNumInputs()
                                        << " arguments, but got " << flags.arguments.size();
  runtime::Context context;
  std::vector<Slot> arguments;
  for (auto [position, text, input] : llvm::enumerate(flags.arguments, type.getInputs()))
    if (llvm::Error error = addArgument(text, input, context, arguments))
      return emitError(function.getLoc()) << "argument #" << position << " of type " << input
                                          << ": " << llvm::toString(std::move(error));

  std::unique_ptr<Executable> executable = Executable::compile(module, options);
  if (!executable)
    return failure();

  if (!executable->lookup(flags.function))
    return emitError(module.getLoc())
           << "@" << flags.function << " gives a type that tgraph has no values of";
  std::vector<Slot> results;
  for (Type result : type.getResults())
    results.resize(results.size() + 1 + getRank(result));
  if (executable->lookup(flags.function)(&context, arguments.data(), results.data()) != 0) {
    auto [exception, message, location] = context.failure;
    llvm::errs() << location << (location.empty() ? "" : ": ") << exception << ": " << message
                 << '\n';
    return failure();
  }
  printResults(type.getResults(), results.data(), flags.digits);
  return success();
}

int tgraph::runRun(int argc, char **argv) {
  Flags flags;
  flags.parse(argc, argv, "Compiles a tgraph module, runs one function, and prints its results\n");
  return flags.withModule(
      [&](ModuleOp module, const PipelineOptions &options) { return run(module, options, flags); });
}
