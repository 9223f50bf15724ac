#include "Api.h"

#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Cuda.h"

#include <dlfcn.h>
#include <mutex>

namespace tgraph::runtime::cuda {

static std::mutex foldersLock;
static constinit std::vector<std::string> addedFolders;

void addFolder(std::string folder) {
  std::scoped_lock locked(foldersLock);
  addedFolders.push_back(std::move(folder));
}

std::vector<std::string> getFolders() {
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *folder = std::getenv(variable); folder && *folder)
      return {folder};
  std::scoped_lock locked(foldersLock);
  std::vector<std::string> folders = addedFolders;
  folders.emplace_back("/usr/local/cuda");
  return folders;
}

Library::Library(std::initializer_list<const char *> files, const char *remedy, int outOfMemory)
    : outOfMemory(outOfMemory) {
  std::vector<std::string> prefixes = {""};
  for (const std::string &folder : getFolders())
    prefixes.insert(prefixes.end(), {folder + "/lib/", folder + "/lib64/"});
  std::string reason;
  for (const char *file : files) {
    for (const std::string &prefix : prefixes) {
      handle = dlopen((prefix + file).c_str(), RTLD_LAZY);
      if (handle)
        return;
      if (reason.empty())
        reason = dlerror();
    }
  }
  throw Failure{"RuntimeError", remedy + (" (" + reason + ")"), ""};
}

void *Library::find(const char *symbol) const {
  if (void *function = dlsym(handle, symbol))
    return function;
  throw Failure{"RuntimeError",
                std::string("NVIDIA's software is too old: tgraph needs CUDA 12.0 or later (") +
                    dlerror() + ")",
                ""};
}

void Library::fail(const char *function, int status) const {
  if (status == outOfMemory)
    throw Failure{"MemoryError", std::string("the GPU is out of memory, in ") + function, ""};
  std::string message = function + (" failed with status " + std::to_string(status));
  // Only the driver has this.
  auto describe = reinterpret_cast<int (*)(int, const char **)>(dlsym(handle, "cuGetErrorString"));
  if (const char *text = nullptr; describe && describe(status, &text) == 0)
    message += std::string(": ") + text;
  throw Failure{"RuntimeError", message, ""};
}

#define TGRAPH_REMEDY(library)                                                                     \
  "cannot load " library ": install pytensor-tgraph[cuda], or set CUDA_HOME to a CUDA toolkit"

const BlasApi &getBlasApi() {
  static const BlasApi api({"libcublas.so.13", "libcublas.so.12"}, TGRAPH_REMEDY("cuBLAS"),
                           kBlasOutOfMemory);
  return api;
}

const SolverApi &getSolverApi() {
  static const SolverApi api({"libcusolver.so.12", "libcusolver.so.11"}, TGRAPH_REMEDY("cuSOLVER"),
                             kSolverOutOfMemory);
  return api;
}

const DnnApi &getDnnApi() {
  static const DnnApi api({"libcudnn.so.9"}, TGRAPH_REMEDY("cuDNN"), kDnnOutOfMemory);
  return api;
}

} // namespace tgraph::runtime::cuda
