#include "CInterface.h"

#include "Analysis/Upstream.h"
#include "Signature.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/TGraphOps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tgraph;
using llvm::formatv;

static constexpr const char *kHeader = R"(/* Written by tgraph-compile, for the processor "{1}". */

#ifndef {0}_TGRAPH_H
#define {0}_TGRAPH_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* Owns the memory of calls and of their results. Each thread needs its own. */
typedef struct {0}_context {0}_context;
{0}_context *{0}_context_create(void);
void {0}_context_destroy({0}_context *context);
/* Why the last call that failed did so. */
const char *{0}_context_error(const {0}_context *context);

/* The state of numpy.random.default_rng(seed). */
typedef struct {{ uint64_t words[5]; } {0}_rng;
{0}_rng {0}_rng_seed(uint64_t seed);

/* Each function below returns 0, or 1 on failure. Arrays are in C order, and arguments are only
   read. The context owns an array result until its next successful call returns. */
{2}
#ifdef __cplusplus
}
#endif

#endif
)";

/// Restates what it needs of `tgraph-c/Runtime.h` and `Caller.h`, so that it needs no files.
static constexpr const char *kSource = R"(
typedef struct {{ int32_t element, rank; const int64_t *shape; const void *data; } Array;
typedef int32_t Entry(void *, const void *, void *);
int32_t tgraph_call(void *, Entry *, const int32_t *, const Array *, int64_t, Array *, int64_t);
void tgraph_refuse(void *, const char *);
void *tgraphContextCreate(void);
void tgraphContextDestroy(void *);
const char *tgraphContextError(const void *);
{0}_rng tgraphRngSeed(uint64_t);

{0}_context *{0}_context_create(void) {{ return tgraphContextCreate(); }
void {0}_context_destroy({0}_context *context) {{ tgraphContextDestroy(context); }
const char *{0}_context_error(const {0}_context *context) {{ return tgraphContextError(context); }
{0}_rng {0}_rng_seed(uint64_t seed) {{ return tgraphRngSeed(seed); }

static bool suitsProcessor(void *context) {{
{1}  return true;
}
)";

static constexpr const char *kFeatureCheck = R"(  if (!__builtin_cpu_supports("{0}"))
    return tgraph_refuse(context, "this library needs a processor with {0}"), false;
)";

static constexpr const char *kFunction = R"(
Entry {1};
{0} {{
  static const int32_t parameters[] = {{{2}0};
  const Array arguments[] = {{{3}{{0}};
  Array results[{5} + 1];
  if (!suitsProcessor(context) || tgraph_call(context, {1}, parameters, arguments, {4}, results, {5}))
    return 1;
{6}  return 0;
}
)";

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name[0]) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// In quotes, with `\xx` for each byte that could end a comment, start one, or join two lines.
static std::string quoteInComment(StringRef text) {
  std::string quoted = "\"";
  for (char c : text)
    quoted += llvm::isPrint(c) && !StringRef("\"\\*?").contains(c)
                  ? std::string(1, c)
                  : "\\" + llvm::toHex(StringRef(&c, 1));
  return quoted + "\"";
}

static std::string getCType(TGraphElement element, StringRef prefix) {
  static constexpr std::array kNames = {"bool",     "int8_t",  "int16_t",  "int32_t",
                                        "int64_t",  "uint8_t", "uint16_t", "uint32_t",
                                        "uint64_t", "float",   "double"};
  return element == TGraphGenerator ? (prefix + "_rng").str() : kNames[element];
}

/// Checks the features that code generation may use and that GCC and Clang can both test for.
static std::string checkFeatures(const Target &target) {
  std::string checks;
  for (const char *feature :
       {"sse3",        "ssse3",      "sse4.1",     "sse4.2",       "sse4a",
        "popcnt",      "avx",        "avx2",       "fma",          "fma4",
        "xop",         "bmi",        "bmi2",       "gfni",         "avx512f",
        "avx512vl",    "avx512bw",   "avx512dq",   "avx512cd",     "avx512vbmi",
        "avx512vbmi2", "avx512ifma", "avx512vnni", "avx512bitalg", "avx512vpopcntdq"})
    if (llvm::is_contained(target.features, "+" + std::string(feature)))
      checks += formatv(kFeatureCheck, feature);
  return checks;
}

static std::string describeInComment(func::FuncOp function) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
    stream << "   arg" << position << ": " << type;
    if (auto name = function.getArgAttrOfType<StringAttr>(position, TGraphDialect::kNameAttr))
      stream << ", " << quoteInComment(name);
    stream << '\n';
  }
  for (auto [position, type] : llvm::enumerate(function.getResultTypes()))
    stream << "   result" << position << ": " << type << '\n';
  return "\n/*\n" + text + "*/\n";
}

namespace {
/// The pieces of one function's C code.
struct Wrapper {
  Wrapper(StringRef prefix, StringRef name, const Signature &signature);

  std::string prototype, parameters, arguments, results;
};
} // namespace

Wrapper::Wrapper(StringRef prefix, StringRef name, const Signature &signature)
    : prototype(formatv("int {0}_{1}({0}_context *context", prefix, name)) {
  for (const runtime::Parameter &p :
       llvm::concat<const runtime::Parameter>(signature.arguments, signature.results))
    parameters += formatv("{0}, {1}, {2}, ", static_cast<int>(p.element), p.rank, p.isMutable);
  // Formats for a scalar and for a tensor, of the C type, the position, the rank and the element.
  auto append = [&](std::string &text, ArrayRef<runtime::Parameter> all, const char *scalar,
                    const char *tensor) {
    for (auto [position, p] : llvm::enumerate(all))
      text += formatv(/*Validate=*/false, p.rank == 0 ? scalar : tensor,
                      getCType(p.element, prefix), position, p.rank, static_cast<int>(p.element));
  };
  append(prototype, signature.arguments, ",\n    {0} arg{1}",
         ",\n    const {0} *arg{1}, const int64_t arg{1}_shape[{2}]");
  append(prototype, signature.results, ",\n    {0} *result{1}",
         ",\n    const {0} **result{1}, int64_t result{1}_shape[{2}]");
  prototype += ")";
  append(arguments, signature.arguments, "{{{3}, 0, 0, &arg{1}}, ",
         "{{{3}, {2}, arg{1}_shape, arg{1}}, ");
  append(results, signature.results,
         "  __builtin_memcpy(result{1}, results[{1}].data, sizeof({0}));\n",
         "  *result{1} = results[{1}].data;\n"
         "  __builtin_memcpy(result{1}_shape, results[{1}].shape, {2} * sizeof(int64_t));\n");
}

FailureOr<CInterface> CInterface::of(ModuleOp module, StringRef prefix, const Target &target) {
  if (!isIdentifier(prefix) || prefix == "tgraph" || prefix.starts_with("tgraph_"))
    return emitError(module.getLoc())
           << "the library's name '" << prefix
           << "' starts its functions' names, so it must be a C identifier other than 'tgraph'";
  CInterface interface;
  for (const char *own : {"context_create", "context_destroy", "context_error", "rng_seed"})
    interface.exports.push_back(formatv("{0}_{1}", prefix, own));
  interface.source = formatv(kSource, prefix, checkFeatures(target));

  std::string declarations;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic() || isHostFunction(function) ||
        !(hasEntryTypes(function) || hasOwnOps(function)))
      continue;
    StringRef name = function.getName();
    std::string exported = formatv("{0}_{1}", prefix, name);
    if (!isIdentifier(exported) || name == "context" || name == "rng" ||
        llvm::is_contained(interface.exports, exported))
      return emitError(function.getLoc()) << "a C function cannot be named '" << exported << "'";
    std::optional<Signature> signature = Signature::of(function);
    if (!signature)
      return emitError(function.getLoc())
             << "a C function takes and gives only arrays and generators";
    Wrapper wrapper(prefix, name, *signature);
    interface.exports.push_back(exported);
    declarations += describeInComment(function) + wrapper.prototype + ";\n";
    interface.source += formatv(kFunction, wrapper.prototype, (kEntryPrefix + name).str(),
                                wrapper.parameters, wrapper.arguments, signature->arguments.size(),
                                signature->results.size(), wrapper.results);
  }
  interface.header = formatv(kHeader, prefix, target.cpu, declarations);
  return interface;
}
