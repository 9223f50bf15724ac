#ifndef TGRAPH_RUNTIME_CALLER_H
#define TGRAPH_RUNTIME_CALLER_H

#include "tgraph-c/Runtime.h"
#include "tgraph/Runtime/Context.h"

#include <span>

namespace tgraph::runtime {

/// The type of an argument or a result. Compiled code checks the extents itself.
struct Parameter {
  TGraphElement element;
  int32_t rank;
  /// Whether the code may overwrite this argument.
  int32_t isMutable;
};

/// A compiled function that takes and gives only arrays and generators.
struct Function {
  EntryPoint entry;
  std::span<const Parameter> arguments, results;
};

/// Calls compiled code on arrays, after checking them. Not shared between threads.
class Caller {
public:
  /// The arguments are only read. What the results point to lasts until the next successful call
  /// returns, so they may be its arguments.
  bool call(const Function &function, std::span<const TGraphArray> arguments,
            std::span<TGraphArray> results);

  /// Why the last failure happened: its place, the name of a Python exception, and a message.
  std::string error;

private:
  std::array<Context, 2> contexts;
  /// Which of the two holds no results.
  unsigned idle = 0;
};

/// How the libraries that `tgraph-compile` writes call their code.
extern "C" int32_t tgraph_call(TGraphContext *context, EntryPoint entry,
                               const Parameter *parameters, const TGraphArray *arguments,
                               int64_t argumentCount, TGraphArray *results, int64_t resultCount);
extern "C" void tgraph_refuse(TGraphContext *context, const char *reason);

} // namespace tgraph::runtime

struct TGraphContext : tgraph::runtime::Caller {};

#endif // TGRAPH_RUNTIME_CALLER_H
