#include "Steps.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

static Expected<std::unique_ptr<TargetMachine>> createMachine() {
  [[maybe_unused]] static const bool isRegistered = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();
  Triple triple("nvptx64-nvidia-cuda");
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return createStringError(problem);
  TargetOptions options;
  // A value that is computed twice must round the same both times.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, TGRAPH_PTX_CHIP, TGRAPH_PTX_VERSION, options, {}));
}

/// Empty if there is none.
static StringRef findUndefined(Module &module) {
  for (Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
      return function.getName();
  return {};
}

static Error linkLibdevice(Module &module, StringRef path) {
  StringRef needed = findUndefined(module);
  if (needed.empty())
    return Error::success();
  if (path.empty())
    return createStringError("a GPU kernel needs " + needed +
                             " of NVIDIA's libdevice, which was not found: install "
                             "pytensor-tgraph[cuda], or set CUDA_HOME to a CUDA toolkit");
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  if (Error error = tgraph::ptx::link(module, **file))
    return createFileError(path, std::move(error));
  // Otherwise its float32 functions are built on an approximate root.
  module.addModuleFlag(Module::Override, "nvvm-reflect-prec-sqrt", 1);
  return Error::success();
}

/// The driver optimises too, so this does little more than inline.
static void optimize(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);

  ModulePassManager passes;
  passes.addPass(InternalizePass([](const GlobalValue &value) {
    auto *function = dyn_cast<Function>(&value);
    return function && function->getCallingConv() == CallingConv::PTX_Kernel;
  }));
  builder.invokePipelineStartEPCallbacks(passes, OptimizationLevel::O1);
  passes.addPass(ModuleInlinerWrapperPass());
  passes.addPass(GlobalDCEPass());
  FunctionPassManager cleaning;
  cleaning.addPass(ScalarizerPass());
  cleaning.addPass(SimplifyCFGPass());
  cleaning.addPass(EarlyCSEPass());
  cleaning.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  passes.addPass(createModuleToFunctionPassAdaptor(std::move(cleaning)));
  passes.run(module, modules);
}

Expected<std::string> tgraph::ptx::emit(Module &module, StringRef libdevice) {
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine();
  if (!machine)
    return machine.takeError();
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  if (Error error = linkLibdevice(module, libdevice))
    return error;
  optimize(module, **machine);
  if (StringRef missing = findUndefined(module); !missing.empty())
    return createStringError("a GPU kernel needs " + missing + ", which " + libdevice + " lacks");

  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  if ((*machine)->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    return createStringError("LLVM cannot write PTX");
  passes.run(module);
  return code.str().str();
}
