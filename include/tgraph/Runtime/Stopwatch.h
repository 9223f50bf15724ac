#ifndef TGRAPH_RUNTIME_STOPWATCH_H
#define TGRAPH_RUNTIME_STOPWATCH_H

#include <chrono>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace tgraph::runtime {

/// Shares out the time of calls among the parts of their code, as the phase `profile` marks them.
class Stopwatch {
public:
  struct Part {
    /// What the part does, for which variables, and at which place. Each ends in NUL.
    const char *label;
    double seconds = 0;
    int64_t runs = 0;
  };

  /// Ends the running part, if any, and starts the one with this label, unless that is null.
  void switchTo(const char *label);
  /// The parts that have run since this was last asked, less the time that the marks took.
  std::vector<Part> take();

private:
  std::unordered_map<const char *, Part> parts;
  Part *running = nullptr;
  std::chrono::steady_clock::time_point start;
};

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_STOPWATCH_H
