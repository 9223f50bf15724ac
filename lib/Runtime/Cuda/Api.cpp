#include "Api.h"

#include "Driver.h"
#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Cuda.h"

#include <dlfcn.h>
#include <mutex>
#include <utility>

namespace tgraph::runtime::cuda {

static std::mutex foldersLock;
static constinit std::vector<std::string> addedFolders;

void addFolder(std::string folder) {
  std::scoped_lock locked(foldersLock);
  addedFolders.push_back(std::move(folder));
}

std::vector<std::string> getFolders() {
  std::scoped_lock locked(foldersLock);
  std::vector<std::string> folders = addedFolders;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char *folder = std::getenv(variable); folder && *folder) {
      folders.insert(folders.begin(), folder);
      return folders;
    }
  }
  folders.emplace_back("/usr/local/cuda");
  return folders;
}

Library::Library(const std::vector<const char *> &files, const std::string &remedy, int outOfMemory,
                 bool (*suitsDriver)(void *))
    : outOfMemory(outOfMemory) {
  std::vector<std::string> prefixes = {""};
  for (const std::string &folder : getFolders())
    prefixes.insert(prefixes.end(), {folder + "/lib/", folder + "/lib64/"});
  std::string reason;
  for (const char *file : files) {
    for (const std::string &prefix : prefixes) {
      handle = dlopen((prefix + file).c_str(), RTLD_LAZY);
      if (handle && (!suitsDriver || suitsDriver(handle)))
        return;
      if (reason.empty())
        reason = handle ? prefix + file + " needs a later driver" : dlerror();
      if (handle)
        dlclose(handle);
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

/// A library cannot start on a driver for an earlier major version of CUDA.
template <typename Api>
static Api load(const std::string &name, const char *for13, const char *for12, int outOfMemory,
                bool (*suitsDriver)(void *) = nullptr) {
  if (getDriver().version >= 13000)
    return {{for13, for12},
            "cannot load " + name +
                ": install pytensor-tgraph[cuda], or set CUDA_HOME to a CUDA toolkit",
            outOfMemory,
            suitsDriver};
  return {{for12},
          "cannot load " + name +
              " for CUDA 12, which is all that this driver can run: upgrade the driver, install "
              "pytensor-tgraph[cuda12], or set CUDA_HOME to a toolkit of CUDA 12",
          outOfMemory,
          suitsDriver};
}

const BlasApi &getBlasApi() {
  static const auto api =
      load<BlasApi>("cuBLAS", "libcublas.so.13", "libcublas.so.12", kBlasOutOfMemory);
  return api;
}

const SolverApi &getSolverApi() {
  static const auto api =
      load<SolverApi>("cuSOLVER", "libcusolver.so.12", "libcusolver.so.11", kSolverOutOfMemory);
  return api;
}

/// cuDNN's files have one name for every version of CUDA.
static bool doesDnnSuitDriver(void *library) {
  auto getVersion = reinterpret_cast<size_t (*)()>(dlsym(library, "cudnnGetCudartVersion"));
  return !getVersion || std::cmp_less_equal(getVersion() / 1000, getDriver().version / 1000);
}

const DnnApi &getDnnApi() {
  static const auto api =
      load<DnnApi>("cuDNN", "libcudnn.so.9", "libcudnn.so.9", kDnnOutOfMemory, doesDnnSuitDriver);
  return api;
}

} // namespace tgraph::runtime::cuda
