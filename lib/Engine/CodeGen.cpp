#include "CodeGen.h"

#include "FastSelect.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Runtime/Arena.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Scalar.h"

#include <deque>

using namespace llvm;

/// Each function names its own processor, so the machine is generic. One is kept for each thread,
/// because building a subtarget takes milliseconds.
static Expected<TargetMachine &> getTargetMachine(bool isCold) {
  [[maybe_unused]] static const bool failed =
      InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  thread_local std::array<std::unique_ptr<TargetMachine>, 2> machines;
  std::unique_ptr<TargetMachine> &machine = machines[isCold];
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
  machine.reset(
      target->createTargetMachine(triple, "", "", options, Reloc::PIC_, CodeModel::Small,
                                  isCold ? CodeGenOptLevel::None : CodeGenOptLevel::Less));
  return *machine;
}

/// As `addPassesToEmitFile`, but without the instruction schedulers. Their time is quadratic in the
/// loads and stores of a block, and the processor reorders instructions anyway.
static bool addCodeGenPasses(TargetMachine &machine, legacy::PassManager &passes,
                             raw_pwrite_stream &stream) {
  auto *information = new MachineModuleInfoWrapperPass(&machine);
  TargetPassConfig *config = machine.createPassConfig(passes);
  config->setDisableVerify(true);
  config->disablePass(&MachineSchedulerID);
  config->disablePass(&PostMachineSchedulerID);
  passes.add(config);
  passes.add(information);
  if (config->addISelPasses())
    return false;
  config->addMachinePasses();
  config->setInitialized();
  if (machine.addAsmPrinter(passes, stream, nullptr, CodeGenFileType::ObjectFile,
                            information->getMMI().getContext()))
    return false;
  passes.add(createFreeMachineFunctionPass());
  return true;
}

namespace {
/// Some of a module's functions, on their way to one object file.
struct Job {
  /// Uses MLIR, so it must stay on the thread that owns the module.
  void translate(mlir::ModuleOp source) {
    context->setDiscardValueNames(true);
    module = mlir::translateModuleToLLVMIR(source, *context);
    if (!module)
      problem = "cannot translate the module to LLVM IR";
  }
  void generate();

  SmallVector<mlir::LLVM::LLVMFuncOp> functions;
  size_t size = 0;
  bool isCold = false;
  std::unique_ptr<LLVMContext> context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> module;
  SmallVector<char, 0> object;
  std::string problem;
};
} // namespace

void Job::generate() {
  if (!module)
    return;
  Expected<TargetMachine &> machine = getTargetMachine(isCold);
  if (!machine) {
    problem = toString(machine.takeError());
    return;
  }
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  // Without one, LLVM cannot align what it spills, and each wide vector lies across two lines.
  for (Function &function : *module)
    function.addFnAttr("frame-pointer", "all");
  {
    raw_svector_ostream stream(object);
    legacy::PassManager passes;
    if (isCold)
      tgraph::keepLoadsOutOfSelects(*module);
    else // Small arrays move from the stack to registers.
      passes.add(createSROAPass());
    if (!addCodeGenPasses(*machine, passes, stream))
      problem = "LLVM cannot write object files for this machine";
    else
      passes.run(*module);
  }
  module.reset();
  context.reset();
}

/// Groups the functions into jobs that each take at least a few milliseconds.
static std::deque<Job> planJobs(mlir::ModuleOp module) {
  constexpr std::array<size_t, 2> kJobSizes = {150, 20000};
  std::deque<Job> jobs;
  std::array<Job *, 2> open = {};
  for (auto function : module.getOps<mlir::LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    bool isCold = function.getName().starts_with(tgraph::kColdPrefix);
    Job *&job = open[isCold];
    // Many small objects would cost more to set up and link than they gain.
    if (!job || job->size > std::min(kJobSizes[isCold] * jobs.size(), kJobSizes[isCold] + 1000))
      job = &jobs.emplace_back();
    job->isCold = isCold;
    job->functions.push_back(function);
    for (mlir::Block &block : function)
      job->size += block.getOperations().size();
  }
  return jobs;
}

/// A module with these functions' bodies, and declarations of what they use.
static mlir::OwningOpRef<mlir::ModuleOp> extract(ArrayRef<mlir::LLVM::LLVMFuncOp> functions,
                                                 mlir::SymbolTable &all) {
  mlir::OwningOpRef<mlir::ModuleOp> part = mlir::ModuleOp::create(all.getOp()->getLoc());
  DenseSet<mlir::Operation *> present(from_range, functions);
  for (mlir::LLVM::LLVMFuncOp function : functions) {
    function.walk([&](mlir::Operation *op) {
      mlir::FlatSymbolRefAttr name;
      if (auto call = dyn_cast<mlir::LLVM::CallOp>(op))
        name = call.getCalleeAttr();
      else if (auto address = dyn_cast<mlir::LLVM::AddressOfOp>(op))
        name = address.getGlobalNameAttr();
      if (mlir::Operation *used = name ? all.lookup(name.getAttr()) : nullptr;
          used && present.insert(used).second)
        part->push_back(used->cloneWithoutRegions());
    });
    auto moved = function.cloneWithoutRegions();
    moved.getBody().takeBody(function.getBody());
    part->push_back(moved);
  }
  return part;
}

Expected<tgraph::ObjectFiles> tgraph::emitObjects(mlir::ModuleOp module) {
  mlir::registerBuiltinDialectTranslation(*module.getContext());
  mlir::registerLLVMDialectTranslation(*module.getContext());
  std::deque<Job> jobs = planJobs(module);
  if (jobs.size() == 1) {
    jobs[0].translate(module);
    jobs[0].generate();
  } else if (!jobs.empty()) {
    mlir::SymbolTable symbols(module);
    DefaultThreadPool threads;
    for (Job &job : jobs) {
      job.translate(*extract(job.functions, symbols));
      if (&job != &jobs.back())
        threads.async([&job] { job.generate(); });
    }
    jobs.back().generate();
    threads.wait();
  }

  ObjectFiles objects;
  for (Job &job : jobs) {
    if (!job.problem.empty())
      return createStringError(job.problem);
    objects.emplace_back(job.object.begin(), job.object.end());
  }
  return objects;
}

Expected<std::string> tgraph::emitData(ArrayRef<DataSymbol> symbols) {
  Job job;
  job.module = std::make_unique<Module>("data", *job.context);
  for (const DataSymbol &symbol : symbols) {
    Constant *bytes = ConstantDataArray::getString(*job.context, symbol.bytes, /*AddNull=*/false);
    auto *global = new GlobalVariable(*job.module, bytes->getType(), symbol.isConstant,
                                      GlobalValue::ExternalLinkage, bytes, symbol.name);
    global->setAlignment(Align(runtime::Arena::kAlignment));
  }
  job.generate();
  if (!job.problem.empty())
    return createStringError(job.problem);
  return std::string(job.object.begin(), job.object.end());
}
