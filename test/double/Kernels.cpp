// Compiles kernels for the host, and runs their threads one by one in a shuffled order.

#include "Engine/FastSelect.h"
#include "Machine.h"
#include "tgraph/Runtime/Symbols.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

#include <dlfcn.h>
#include <numbers>
#include <numeric>
#include <random>

// NOLINTBEGIN(readability-identifier-naming)
struct CUfunc_st {
  void (*run)(const uint64_t *parameters);
  /// For each parameter. A pointer has none.
  std::vector<size_t> widths;
};

struct CUmod_st {
  std::unique_ptr<llvm::orc::LLJIT> jit;
  std::map<std::string, CUfunc_st> kernels;
};

namespace tgraph::runtime::cuda {

static unsigned threadId, blockId, blockCount;

/// What the host has for a special register, or for a function of libdevice.
static void *findHostFunction(llvm::StringRef name) {
  static const std::map<llvm::StringRef, unsigned (*)()> registers = {
      {"tid.x", [] { return threadId; }}, {"ctaid.x", [] { return blockId; }}, {"nctaid.x", [] {
                                                                                  return blockCount;
                                                                                }}};
  static const std::map<llvm::StringRef, double (*)(double)> own = {
      {"cospi", [](double x) { return std::cos(std::numbers::pi * std::remainder(x, 2)); }},
      {"sinpi", [](double x) {
         double near = std::remainder(x, 1);
         return std::sin(std::numbers::pi * near) * (std::fmod(x - near, 2) == 0 ? 1 : -1);
       }}};
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return registers.contains(name) ? reinterpret_cast<void *>(registers.at(name)) : nullptr;
  name.consume_front("__nv_");
  if (own.contains(name))
    return reinterpret_cast<void *>(own.at(name));
  void *standard = dlsym(dlopen("libm.so.6", RTLD_LAZY), name.str().c_str());
  return standard ? standard : lookupSymbol(("tgraph_" + name).str());
}

/// A GPU moves any other value in pieces.
static void demandAlignment(llvm::Function &kernel) {
  for (llvm::Instruction &access : llvm::instructions(kernel))
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access))
      demand(8 * llvm::getLoadStoreAlignment(&access).value() >=
                 llvm::getLoadStoreType(&access)->getScalarSizeInBits(),
             "that loads and stores be aligned to their size");
}

static void bindToHost(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  for (llvm::Function &function : module) {
    if (!function.isDeclaration() || function.use_empty() ||
        (function.isIntrinsic() && !function.isTargetIntrinsic()))
      continue;
    void *address = findHostFunction(function.getName());
    demand(address != nullptr, ("a stand-in for " + function.getName()).str().c_str());
    function.replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
        builder.getInt64(reinterpret_cast<uintptr_t>(address)), builder.getPtrTy()));
  }
}

/// Adds a function that calls the kernel with the parameters in an array.
static CUfunc_st addRunner(llvm::Function &kernel) {
  demandAlignment(kernel);
  llvm::IRBuilder<> builder(kernel.getContext());
  kernel.setCallingConv(llvm::CallingConv::C);
  auto *runner = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      llvm::Function::ExternalLinkage, "run_" + kernel.getName(), kernel.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", runner));
  CUfunc_st described{};
  std::vector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : kernel.args()) {
    arguments.push_back(builder.CreateLoad(
        parameter.getType(),
        builder.CreateConstGEP1_64(builder.getInt64Ty(), runner->getArg(0), parameter.getArgNo())));
    described.widths.push_back(parameter.getType()->getScalarSizeInBits() / 8);
  }
  demand(arguments.size() * sizeof(uint64_t) <= 4096, "at most 4 kB of parameters");
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
  return described;
}

int cuModuleLoadDataEx(CUmod_st **loaded, const void *image, unsigned, int *, void **) {
  Call call("modules");
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto context = std::make_unique<llvm::LLVMContext>();
  llvm::SMDiagnostic problem;
  auto module = llvm::parseAssemblyString(static_cast<const char *>(image), problem, *context);
  demand(module != nullptr, "kernels from its own assembler");
  bindToHost(*module);
  tgraph::keepLoadsOutOfSelects(*module);
  auto *result = *loaded = new CUmod_st();
  for (llvm::Function &function : *module)
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel)
      result->kernels[function.getName().str()] = addRunner(function);

  auto host = llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost());
  host.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  host.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  result->jit = llvm::cantFail(llvm::orc::LLJITBuilder()
                                   .setJITTargetMachineBuilder(host)
                                   .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                                   .create());
  module->setTargetTriple(result->jit->getTargetTriple());
  module->setDataLayout(result->jit->getDataLayout());
  llvm::cantFail(result->jit->addIRModule({std::move(module), std::move(context)}));
  for (auto &[name, kernel] : result->kernels)
    kernel.run = llvm::cantFail(result->jit->lookup("run_" + name)).toPtr<decltype(kernel.run)>();
  return 0;
}

int cuModuleUnload(CUmod_st *module) {
  Call()->enqueue(nullptr, [module] { delete module; });
  return 0;
}

int cuModuleGetFunction(CUfunc_st **function, CUmod_st *module, const char *name) {
  Call call;
  if (!module->kernels.contains(name))
    return kNotFound;
  *function = &module->kernels[name];
  return 0;
}

static void runThreads(const CUfunc_st &kernel, unsigned blocks, unsigned threads,
                       const uint64_t *parameters) {
  static std::mt19937_64 random{std::random_device()()};
  uint64_t count = uint64_t{blocks} * threads;
  uint64_t stride = random() % count;
  while (std::gcd(stride, count) != 1)
    ++stride;
  blockCount = blocks;
  for (uint64_t done = 0, next = random() % count; done < count; ++done) {
    next = (next + stride) % count;
    blockId = next / threads;
    threadId = next % threads;
    kernel.run(parameters);
  }
}

int cuLaunchKernel(CUfunc_st *kernel, unsigned blocks, unsigned blocksY, unsigned blocksZ,
                   unsigned threads, unsigned threadsY, unsigned threadsZ, unsigned shared,
                   Stream stream, void **addresses, void **) {
  Call call("launches");
  demand(blocks > 0 && threads > 0 && threads <= 1024 && shared == 0 &&
             blocksY * blocksZ * threadsY * threadsZ == 1,
         "a grid of one dimension");
  std::vector<uint64_t> parameters(kernel->widths.size());
  for (auto [position, width] : llvm::enumerate(kernel->widths)) {
    std::memcpy(&parameters[position], addresses[position], width ? width : sizeof(void *));
    demand(width || call->isOnDevice(reinterpret_cast<void *>(parameters[position])),
           "that a kernel's pointers be on the device");
  }
  call->enqueue(stream, [=] { runThreads(*kernel, blocks, threads, parameters.data()); });
  return 0;
}

} // namespace tgraph::runtime::cuda
// NOLINTEND(readability-identifier-naming)
