#include "tgraph/Runtime/Stopwatch.h"

#include "tgraph/Runtime/Symbols.h"

#include <algorithm>
#include <utility>

namespace tgraph::runtime {

void Stopwatch::switchTo(const char *label) {
  auto now = std::chrono::steady_clock::now();
  if (running) {
    running->seconds += std::chrono::duration<double>(now - start).count();
    ++running->runs;
  }
  running = label ? &parts.try_emplace(label, label).first->second : nullptr;
  start = now;
}

std::vector<Stopwatch::Part> Stopwatch::take() {
  static const double markSeconds = [] {
    constexpr int kRounds = 16;
    constexpr int kMarks = 64;
    double least = 1;
    for (int round = 0; round < kRounds; ++round) {
      Stopwatch idle;
      for (int mark = 0; mark <= kMarks; ++mark)
        idle.switchTo("");
      least = std::min(least, idle.running->seconds / kMarks);
    }
    return least;
  }();
  std::vector<Part> taken;
  for (auto &[label, part] : parts) {
    part.seconds = std::max(part.seconds - markSeconds * static_cast<double>(part.runs), 0.0);
    if (part.runs > 0)
      taken.push_back(std::exchange(part, {label}));
  }
  return taken;
}

void tgraph_mark(Context *context, const char *label) {
  if (context->stopwatch)
    context->stopwatch->switchTo(label);
}

} // namespace tgraph::runtime
