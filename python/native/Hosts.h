// What compiled code asks of Python while it runs.

#ifndef TGRAPH_PYTHON_HOSTS_H
#define TGRAPH_PYTHON_HOSTS_H

#include "Generators.h"
#include "Values.h"

#include <optional>
#include <span>

namespace tgraph::python {

/// A `tgraph.foreign` op: `function` takes a list of operands and returns a list of results.
struct Foreign {
  nb::object function;
  std::vector<Kind> operands, results;
  /// A call takes it, so that no other thread finds it in use.
  mutable GeneratorLoan idleLoan = {};
};

/// Runs foreign ops, taking the GIL for them.
class ForeignHost : public runtime::Host {
public:
  explicit ForeignHost(std::span<const Foreign> foreigns) : foreigns(foreigns) {}
  bool call(runtime::Context &context, int64_t id, const runtime::Slot *operands,
            runtime::Slot *results) override;

  /// Why the call failed, if Python raised.
  std::exception_ptr raised;

private:
  std::span<const Foreign> foreigns;
};

/// Starts with the GIL, and keeps it through a short call: getting it back from a busy thread takes
/// milliseconds. Ctrl-C stops the call.
class InterpreterHost : public ForeignHost {
public:
  using ForeignHost::ForeignHost;

  void expectLongWork() override {
    if (!released)
      released.emplace();
  }
  bool poll(runtime::Context &context) override;

  std::optional<nb::gil_scoped_release> released;

private:
  int64_t lastCheck = 0;
};

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_HOSTS_H
