// Memory, transfers and launches.

#include "tgraph/Runtime/Symbols.h"
#include "Calls.h"

namespace tgraph::runtime {
using namespace cuda;

template <typename Action>
static void *getGuarded(Context *context, Action action) {
  void *data = nullptr;
  runGuarded(context, [&](Session &session) { data = action(session); });
  return data;
}

static void letOthersRun(Context *context) {
  if (context->host)
    context->host->expectLongWork();
}

int32_t tgraph_cuda_start(Context *context) {
  return runGuarded(context, [](Session &session) { session.isRunning = true; });
}

int32_t tgraph_cuda_finish(Context *context) {
  letOthersRun(context);
  return runGuarded(context, [](Session &session) {
    session.wait();
    session.isRunning = false;
  });
}

void *tgraph_cuda_allocate(Context *context, int64_t count, int64_t size) {
  int64_t bytes = tgraph_product(count, size);
  // The host's function reports the overflow.
  if (bytes < 0)
    return tgraph_allocate(context, count, size);
  return getGuarded(context, [&](Session &session) { return session.allocate(bytes); });
}

void tgraph_cuda_release(Context *context, void *data) {
  cleanUp([&](const Driver &) { Session::of(*context).release(data); });
}

void *tgraph_cuda_move_rows(Context *context, void *data, int64_t first, int64_t end, int64_t rows,
                            int64_t rowBytes) {
  void *moved = tgraph_cuda_allocate(context, rows, rowBytes);
  return !moved ? nullptr : getGuarded(context, [&](Session &session) {
    if (int64_t bytes = (end - first) * rowBytes)
      session.driver.cuMemcpyDtoDAsync(moved, static_cast<char *>(data) + first * rowBytes, bytes,
                                       session.stream);
    session.release(data);
    return moved;
  });
}

int32_t tgraph_cuda_upload(Context *context, void *device, const void *host, int64_t bytes) {
  return runGuarded(context, [&](Session &session) { session.upload(device, host, bytes); });
}

int32_t tgraph_cuda_download(Context *context, void *host, void *device, int64_t bytes) {
  letOthersRun(context);
  return runGuarded(context, [&](Session &session) { session.download(host, device, bytes); });
}

static void *downloadNew(Context *context, void *device, int64_t bytes) {
  void *host = tgraph_allocate(context, 1, bytes);
  return host && tgraph_cuda_download(context, host, device, bytes) == 0 ? host : nullptr;
}

namespace {
struct Unique : Handle {
  std::unique_ptr<Handle> clone() const override { return nullptr; }
};

struct Mirrors : Unique {
  Mirror &get(Once *site) {
    std::scoped_lock locked(lock);
    return bySite[site];
  }

  std::mutex lock;
  std::map<Once *, Mirror> bySite;
};

struct Kernels : Unique {
  ~Kernels() override {
    if (module)
      cleanUp([&](const Driver &driver) { driver.cuModuleUnload(module); });
  }

  CUmod_st *module = nullptr;
  std::vector<std::pair<std::string, CUfunc_st *>> functions;
};
} // namespace

static int32_t createMirrors(Context *owner, const Slot *, Slot *results) {
  results->pointer = owner->adopt(std::make_unique<Mirrors>());
  return 0;
}

void *tgraph_cuda_resident(Context *context, Once *site, int64_t isBound, const void *host,
                           int64_t bytes) {
  return getGuarded(context, [&](Session &session) {
    Once *keeper = isBound ? context->binding : site;
    if (!keeper)
      return session.uploadNew(host, bytes);
    auto *mirrors = static_cast<Mirrors *>(keeper->get(*context, createMirrors, 1)->pointer);
    return session.getCopy(mirrors->get(site), host, bytes);
  });
}

static Session::Argument findArgument(Context *context, void *data, int64_t bytes) {
  const auto &known = Session::of(*context).arguments;
  auto found = known.find({data, bytes});
  return found == known.end() ? Session::Argument() : found->second;
}

void *tgraph_cuda_argument(Context *context, void *data, int64_t bytes) {
  return getGuarded(context, [&](Session &session) {
    auto [device, mirror] = findArgument(context, data, bytes);
    return device   ? device
           : mirror ? session.getCopy(*mirror, data, bytes)
                    : session.uploadNew(data, bytes);
  });
}

void *tgraph_cuda_host_argument(Context *context, void *data, int64_t bytes) {
  if (bytes == 0)
    return tgraph_allocate(context, 0, 0);
  if (findArgument(context, data, bytes).device != data)
    return data;
  void *host = downloadNew(context, data, bytes);
  if (host)
    Session::of(*context).arguments[{host, bytes}].device = data;
  return host;
}

void *tgraph_cuda_result(Context *context, void *device, int64_t bytes) {
  return Session::of(*context).leavesResults ? device : downloadNew(context, device, bytes);
}

/// The driver compiles the PTX, or finds it in its own cache.
static int32_t loadKernels(Context *owner, const Slot *ptx, Slot *results) {
  letOthersRun(owner);
  const Driver &driver = getDriver();
  auto kernels = std::make_unique<Kernels>();
  std::array<char, 1024> log{};
  std::array options = {kErrorLog, kErrorLogSize};
  std::array<void *, 2> values = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
  try {
    driver.cuModuleLoadDataEx(&kernels->module, ptx->pointer, options.size(), options.data(),
                              values.data());
  } catch (Failure &failure) {
    if (log[0])
      failure.message += std::string("\n") + log.data();
    throw;
  }
  while (true) {
    std::string name = "kernel_" + std::to_string(kernels->functions.size());
    CUfunc_st *function = nullptr;
    int status = driver.cuModuleGetFunction.unchecked(&function, kernels->module, name.c_str());
    if (status == kNotFound)
      break;
    if (status != 0)
      driver.fail(driver.cuModuleGetFunction.symbol, status);
    kernels->functions.emplace_back(name, function);
  }
  results->pointer = owner->adopt(std::move(kernels));
  return 0;
}

int32_t tgraph_cuda_launch(Context *context, Once *state, const char *ptx, int64_t number,
                           int64_t blocks, int64_t blockThreads, Slot *parameters, int64_t count) {
  if (blocks == 0)
    return 0;
  return runGuarded(context, [&](Session &session) {
    Slot text{.pointer = const_cast<char *>(ptx)};
    auto *kernels = static_cast<Kernels *>(state->get(*context, loadKernels, 1, &text)->pointer);
    std::vector<void *> addresses(count);
    for (int64_t k = 0; k < count; ++k)
      addresses[k] = parameters + k;
    const auto &[name, function] = kernels->functions[number];
    runTimed(session, name.c_str(), std::span(parameters, count), [&] {
      session.driver.cuLaunchKernel(function, blocks, 1, 1, blockThreads, 1, 1, 0, session.stream,
                                    addresses.data(), nullptr);
    });
  });
}

} // namespace tgraph::runtime
