#include "Hosts.h"

#include <ctime>

namespace tgraph::python {
using runtime::Slot;

bool ForeignHost::call(runtime::Context &context, int64_t id, const Slot *operands, Slot *results) {
  nb::gil_scoped_acquire lock;
  // An exception must not unwind through compiled code.
  try {
    const Foreign &foreign = foreigns[id];
    GeneratorLoan loan = std::exchange(foreign.idleLoan, {});
    nb::list arguments;
    for (const Kind &kind : foreign.operands) {
      arguments.append(kind.form == Kind::Form::Generator
                           ? loan.lend(*static_cast<runtime::Handle *>(operands->pointer))
                           : copyOut(kind, operands));
      operands += kind.countSlots();
    }
    nb::object returned = foreign.function(arguments);
    for (auto [position, kind] : llvm::enumerate(foreign.results)) {
      if (kind.form == Kind::Form::Generator)
        results->pointer = context.adopt(loan.takeBack(returned[position]));
      else
        give(kind, returned[position], context, results);
      results += kind.countSlots();
    }
    loan.end();
    foreign.idleLoan = std::move(loan);
    return true;
  } catch (...) {
    raised = std::current_exception();
    return false;
  }
}

bool InterpreterHost::poll(runtime::Context &) {
  constexpr int64_t kMillisecondsBetweenSignals = 50;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  lastCheck = lastCheck ? lastCheck : now;
  if (now > lastCheck)
    expectLongWork();
  if (now - lastCheck < kMillisecondsBetweenSignals)
    return true;
  lastCheck = now;
  nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() < 0)
    raised = std::make_exception_ptr(nb::python_error());
  return !raised;
}

} // namespace tgraph::python
