#include "tgraph/Engine/SharedLibrary.h"

#include "CInterface.h"
#include "CodeGen.h"
#include "Image.h"
#include "tgraph/Dialect/TGraphOps.h"
#include "tgraph/Runtime/Once.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace tgraph;
using llvm::createStringError;
using llvm::Error;
namespace fs = llvm::sys::fs;

static llvm::Expected<std::string> emitGlobals(const Image &image, const Fingerprint &source) {
  std::vector<DataSymbol> symbols;
  std::string scratch;
  for (const Image::Global &global : image.globals) {
    if (global.kind == Image::Global::Kind::Once)
      symbols.push_back(
          {global.name, std::string(sizeof(runtime::Once), '\0'), /*isConstant=*/false});
    else
      symbols.push_back({global.name, global.getBytes(source, scratch).str(), /*isConstant=*/true});
  }
  return emitData(symbols);
}

static Error writeFile(const std::string &path, StringRef bytes) {
  std::error_code problem;
  llvm::raw_fd_ostream stream(path, problem);
  if (!problem) {
    stream << bytes;
    stream.close();
    problem = stream.error();
    stream.clear_error();
  }
  return problem ? llvm::createFileError(path, problem) : Error::success();
}

static Error runCompiler(const std::vector<std::string> &flags, const std::string &log) {
  std::string command = llvm::sys::Process::GetEnv("CXX").value_or("");
  SmallVector<StringRef> arguments;
  llvm::SplitString(command, arguments);
  if (arguments.empty())
    arguments.push_back("c++");
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(arguments[0]);
  if (!program)
    return createStringError("cannot find '" + arguments[0] +
                             "' to link with: install g++ or clang++, or name one in CXX");
  llvm::append_range(arguments, flags);
  std::string problem;
  if (llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, {{"", log, log}}, 0, 0,
                                &problem) == 0)
    return Error::success();
  if (auto printed = llvm::MemoryBuffer::getFile(log))
    problem += (*printed)->getBuffer();
  return createStringError("linking with '" + arguments[0] + "' failed:\n" + problem);
}

namespace {
struct Link {
  /// Leaves "library" and "header" in `folder`.
  Error run(const std::string &folder) const;

  const CInterface &interface;
  const Image &image;
  const Fingerprint &source;
  std::string name, runtimeFolder;
};
} // namespace

Error Link::run(const std::string &folder) const {
  llvm::Expected<std::string> data = emitGlobals(image, source);
  if (!data)
    return data.takeError();
  std::vector<std::pair<std::string, std::string>> files = {
      {"header", interface.header},
      {"exports", "{ global: " + llvm::join(interface.exports, "; ") + "; local: *; };\n"},
      {"interface.c", interface.header + interface.source},
      {"data.o", std::move(*data)}};
  for (auto [number, object] : llvm::enumerate(image.objects))
    files.emplace_back(std::to_string(number) + ".o", object);

  // The runtime's threads outlive `dlclose`, so the library must stay loaded.
  std::vector<std::string> flags = {
      "-shared",
      "-fPIC",
      "-O1",
      "-s",
      "-pthread",
      "-o",
      folder + "/library",
      "-Wl,--as-needed,--gc-sections,-z,nodelete,-z,defs,-z,noexecstack",
      "-x",
      "c",
      folder + "/interface.c",
      "-x",
      "none"};
  // Unlike `-Wl`, this does not split a path at its commas.
  auto tellLinker = [&](const std::string &flag) { flags.insert(flags.end(), {"-Xlinker", flag}); };
  tellLinker("--version-script=" + folder + "/exports");
  tellLinker("-soname=" + name);
  for (const auto &[file, bytes] : files) {
    std::string path = (folder + "/" + Twine(file)).str();
    if (Error error = writeFile(path, bytes))
      return error;
    if (file.ends_with(".o"))
      flags.push_back(path);
  }
  for (const char *archive : {"/libTGraphRuntime.a", "/libnpyrandom.a", "/libnpymath.a",
                              "/libstdc++.a", "/libTGraphGlibc.a"})
    flags.push_back(runtimeFolder + archive);
  if (llvm::any_of(image.imports, [](StringRef symbol) { return symbol.starts_with("Sleef_"); })) {
    flags.push_back(runtimeFolder + "/libsleef.so.3");
    tellLinker("-rpath=$ORIGIN:" + runtimeFolder);
  }
  flags.insert(flags.end(), {"-lm", "-ldl"});
  return runCompiler(flags, folder + "/log");
}

/// Works in a folder beside the results, which then replace any earlier ones in one step each.
static Error linkInto(const Link &link, StringRef library, StringRef header) {
  SmallString<128> pattern(library);
  SmallString<128> folder;
  // A relative pattern would be taken to be in the system's temporary folder.
  std::ignore = fs::make_absolute(pattern);
  if (std::error_code problem = fs::createUniqueDirectory(pattern, folder))
    return llvm::createFileError(library, problem);
  llvm::scope_exit cleanUp([&] { std::ignore = fs::remove_directories(folder); });
  if (Error error = link.run(folder.str().str()))
    return error;
  for (auto [draft, path] : {std::pair("/library", library), std::pair("/header", header)})
    if (std::error_code problem = fs::rename(folder + draft, path))
      return llvm::createFileError(path, problem);
  return Error::success();
}

LogicalResult tgraph::writeSharedLibrary(ModuleOp module, const PipelineOptions &options,
                                         StringRef path, StringRef runtimeFolder) {
  StringRef name = llvm::sys::path::filename(path);
  StringRef prefix = name.split('.').first;
  prefix.consume_front("lib");
  SmallString<128> header(llvm::sys::path::parent_path(path));
  llvm::sys::path::append(header, prefix + ".h");
  if (!name.contains(".so"))
    return emitError(module.getLoc()) << "'" << path << "' must end in '.so'";

  FailureOr<Target> target = Target::lookup(options.cpu, module.getLoc());
  if (failed(target))
    return failure();
  FailureOr<Fingerprint> source = takeFingerprint(module, options, *target);
  if (failed(source))
    return failure();
  FailureOr<CInterface> interface = CInterface::of(module, prefix, *target);
  if (failed(interface))
    return failure();
  std::map<int64_t, std::pair<Location, StringRef>> foreigns;
  module.walk([&](ForeignOp op) {
    foreigns.try_emplace(op.getIdAttr().getInt(), op.getLoc(), op.getLabel());
  });
  FailureOr<Image> image = Image::compile(module, *source, options, {});
  if (failed(image))
    return failure();
  for (const auto &[id, op] : foreigns)
    if (llvm::is_contained(image->foreignIds, id))
      return emitError(op.first) << "'" << op.second << "' runs in Python, which a library lacks";
  if (Error error =
          linkInto({*interface, *image, *source, name.str(), runtimeFolder.str()}, path, header))
    return emitError(module.getLoc(), llvm::toString(std::move(error)));
  return success();
}
