#include "tgraph/Runtime/Context.h"

using namespace tgraph::runtime;

Handle *Context::adopt(std::unique_ptr<Handle> handle) {
  handle->position = handles.size();
  return handles.emplace_back(std::move(handle)).get();
}

void Context::release(Handle *handle) {
  size_t position = handle->position;
  handles.back()->position = position;
  std::swap(handles[position], handles.back());
  handles.pop_back();
}

void Context::fail(std::string_view exception, std::string message) {
  failure = {std::string(exception), std::move(message), ""};
}

void Context::reset() {
  if (device)
    device->reset();
  handles.clear();
  arena.reset();
  if (scratch)
    scratch->reset();
  host = nullptr;
  stopwatch = nullptr;
  failure.location.clear();
}

Context &Context::getScratch() {
  if (!scratch)
    scratch = std::make_unique<Context>();
  scratch->stopwatch = stopwatch;
  return *scratch;
}
