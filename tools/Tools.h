// The tools are one program, because each would otherwise carry its own copy of LLVM.

#ifndef TGRAPH_TOOLS_TOOLS_H
#define TGRAPH_TOOLS_TOOLS_H

#include "tgraph/Pipelines/Pipeline.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tgraph {

/// tgraph, what it lowers to, and the other dialects that a module is likely to hold.
void registerUsualDialects(DialectRegistry &registry);
/// With the interfaces that they need.
void registerUpstreamPasses(DialectRegistry &registry);

/// Runs the tool that `argv[0]` names. `runtimeFolder` has the libraries that compiled code needs.
int runTool(int argc, char **argv, StringRef runtimeFolder);
int runCompile(int argc, char **argv, StringRef runtimeFolder);
int runLspServer(int argc, char **argv);
int runOpt(int argc, char **argv);
int runRun(int argc, char **argv);

/// Reads a file, or for "-" the standard input. Prints a problem and returns null.
std::unique_ptr<llvm::MemoryBuffer> openSource(StringRef path);

/// The flags of the tools that compile a module.
struct CompilerFlags {
  /// Hides LLVM's own flags.
  void parse(int argc, char **argv, StringRef overview);
  /// Calls `action` on the input, printing diagnostics. Returns the tool's exit status.
  int withModule(function_ref<LogicalResult(ModuleOp, const PipelineOptions &)> action) const;

  llvm::cl::OptionCategory own{"tgraph options"};
  llvm::cl::opt<std::string> input{llvm::cl::Positional, llvm::cl::desc("<module>"),
                                   llvm::cl::init("-"), llvm::cl::cat(own)};
  llvm::cl::list<std::string> include{"include", llvm::cl::CommaSeparated,
                                      llvm::cl::desc("Tags of phases to run (default: fast_run)"),
                                      llvm::cl::cat(own)};
  llvm::cl::list<std::string> exclude{"exclude", llvm::cl::CommaSeparated,
                                      llvm::cl::desc("Tags of phases to leave out"),
                                      llvm::cl::cat(own)};
  llvm::cl::opt<std::string> cpu{"cpu", llvm::cl::desc("The processor to generate code for"),
                                 llvm::cl::init("host"), llvm::cl::cat(own)};
  llvm::cl::opt<std::string> device{"device", llvm::cl::desc("cpu, or cuda for an NVIDIA GPU"),
                                    llvm::cl::init("cpu"), llvm::cl::cat(own)};
};

} // namespace tgraph

#endif // TGRAPH_TOOLS_TOOLS_H
