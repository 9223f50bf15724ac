#include "CodeGen.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

/// Each function names its own processor, so the machine is generic. One is kept for each thread,
/// because building a subtarget takes milliseconds.
static Expected<TargetMachine &> getTargetMachine() {
  [[maybe_unused]] static const bool failed =
      InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  thread_local std::unique_ptr<TargetMachine> machine;
  if (machine)
    return *machine;
  Triple triple(sys::getProcessTriple());
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return createStringError(problem);
  TargetOptions options;
  // A value that is computed twice must round the same both times.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  // The loops are vectorised already, so LLVM's optimiser has little to add for its time.
  machine.reset(target->createTargetMachine(triple, "", "", options, Reloc::PIC_, CodeModel::Small,
                                            CodeGenOptLevel::Less));
  return *machine;
}

Expected<std::unique_ptr<MemoryBuffer>> tgraph::emitObject(mlir::ModuleOp module) {
  Expected<TargetMachine &> machine = getTargetMachine();
  if (!machine)
    return machine.takeError();

  mlir::registerBuiltinDialectTranslation(*module.getContext());
  mlir::registerLLVMDialectTranslation(*module.getContext());
  LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<Module> translated = mlir::translateModuleToLLVMIR(module, context);
  if (!translated)
    return createStringError("cannot translate the module to LLVM IR");
  translated->setTargetTriple(machine->getTargetTriple());
  translated->setDataLayout(machine->createDataLayout());

  SmallVector<char, 0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    return createStringError("LLVM cannot write object files for this machine");
  passes.run(*translated);
  return std::make_unique<SmallVectorMemoryBuffer>(std::move(object),
                                                   /*RequiresNullTerminator=*/false);
}
