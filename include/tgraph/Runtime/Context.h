#ifndef TGRAPH_RUNTIME_CONTEXT_H
#define TGRAPH_RUNTIME_CONTEXT_H

#include "tgraph/Runtime/Arena.h"

#include <memory>
#include <string>
#include <string_view>

namespace tgraph::runtime {

/// Values cross the boundary of compiled code as runs of slots. A scalar takes one, from its first
/// byte. A tensor takes a pointer to C-contiguous data and then each extent. A generator or a host
/// object takes a pointer to its `Handle`.
union Slot {
  int64_t integer;
  double real;
  void *pointer;
};

/// A value that compiled code passes around without looking inside.
class Handle {
public:
  Handle() = default;
  Handle(const Handle &) = delete;
  Handle &operator=(const Handle &) = delete;
  virtual ~Handle() = default;

  /// Returns an independent copy, or null if none can be made.
  virtual std::unique_ptr<Handle> clone() const = 0;

private:
  friend class Context;
  size_t position = 0;
};

/// Why a call failed.
struct Failure {
  /// The name of a Python exception, such as `IndexError`.
  std::string exception;
  std::string message;
  /// `file:line` in the user's program, or empty.
  std::string location;
};

class Context;
class Once;
class Stopwatch;

/// The program that calls compiled code. A method that fails returns false after `Context::fail`.
class Host {
public:
  virtual ~Host() = default;

  /// Runs a `tgraph.foreign` op, writing results that `context` owns.
  virtual bool call(Context &context, int64_t id, const Slot *operands, Slot *results) = 0;
  /// Called every few steps of a loop, so that the host can end a call that runs too long.
  virtual bool poll(Context &context) { return true; }
  /// Called before one piece of work that is likely to take a while.
  virtual void expectLongWork() {}
};

/// What a call holds on an accelerator.
class Device {
public:
  virtual ~Device() = default;

  /// Waits for the call's work, and ends its memory.
  virtual void reset() = 0;
};

/// Everything that one running call owns. Not shared between threads.
class Context {
public:
  /// Makes `handle` live until it is released or the context is reset.
  Handle *adopt(std::unique_ptr<Handle> handle);
  void release(Handle *handle);

  void fail(std::string_view exception, std::string message);

  /// Ends every block and handle of the last call.
  void reset();

  /// A second context, for work whose memory ends before this call does.
  Context &getScratch();

  Arena arena;
  Failure failure;
  Host *host = nullptr;
  /// Keeps work on the arguments marked `tgraph.fixed`. All calls with one binding must give those
  /// the same values. With none, each call does that work.
  Once *binding = nullptr;
  /// Hears of the marks in code that was compiled for a profile. May be null.
  Stopwatch *stopwatch = nullptr;
  /// Made by the first code that needs it.
  std::unique_ptr<Device> device;

private:
  std::vector<std::unique_ptr<Handle>> handles;
  std::unique_ptr<Context> scratch;
};

/// A compiled function. It reads its tensor arguments and consumes its handle arguments, and the
/// context owns its results, no two of which share memory. Returns 0, or 1 with `failure` set.
using EntryPoint = int32_t (*)(Context *context, const Slot *arguments, Slot *results);

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_CONTEXT_H
