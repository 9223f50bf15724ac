#include "tgraph/Pipelines/PhaseRegistry.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tgraph;

llvm::Error PhaseRegistry::add(Phase phase) {
  if (std::ranges::find(phases, phase.name, &Phase::name) != phases.end())
    return llvm::createStringError("there is already a phase named '" + phase.name + "'");
  auto next = std::ranges::upper_bound(phases, phase.position, {}, &Phase::position);
  phases.insert(next, std::move(phase));
  return llvm::Error::success();
}

std::vector<std::string> PhaseRegistry::getTags() const {
  std::set<std::string> tags;
  for (const Phase &phase : phases) {
    tags.insert(phase.name);
    tags.insert(phase.tags.begin(), phase.tags.end());
  }
  return {tags.begin(), tags.end()};
}

llvm::Expected<std::vector<Phase>> PhaseRegistry::resolve(const PipelineOptions &options) const {
  if (options.device != "cpu" && options.device != "cuda")
    return llvm::createStringError("unknown device '" + options.device +
                                   "'; the devices are cpu, cuda");
  std::vector<std::string> known = getTags();
  for (const std::string &tag : llvm::concat<const std::string>(options.include, options.exclude))
    if (!llvm::is_contained(known, tag))
      return llvm::createStringError("unknown tag '" + tag + "'; the tags are " +
                                     llvm::join(known, ", "));

  std::vector<Phase> chosen;
  for (const Phase &phase : phases) {
    auto matches = [&](const std::string &tag) {
      return tag == phase.name || llvm::is_contained(phase.tags, tag);
    };
    bool isWanted = phase.isRequired || (llvm::any_of(options.include, matches) &&
                                         llvm::none_of(options.exclude, matches));
    if (isWanted && (phase.device.empty() || phase.device == options.device))
      chosen.push_back(phase);
    if (phase.name == options.stopAfter)
      return chosen;
  }
  if (options.stopAfter.empty())
    return chosen;
  return llvm::createStringError(
      "unknown phase '" + options.stopAfter + "'; the phases are " +
      llvm::join(llvm::map_range(phases, std::mem_fn(&Phase::name)), ", "));
}
