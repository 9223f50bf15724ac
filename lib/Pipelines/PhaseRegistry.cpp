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

  auto first = phases.begin();
  auto end = phases.end();
  for (auto [name, bound] : {std::pair(&options.startAfter, &first), {&options.stopAfter, &end}}) {
    auto found = std::ranges::find(phases, *name, &Phase::name);
    if (found != phases.end())
      *bound = std::next(found);
    else if (!name->empty())
      return llvm::createStringError(
          "unknown phase '" + *name + "'; the phases are " +
          llvm::join(llvm::map_range(phases, std::mem_fn(&Phase::name)), ", "));
  }
  if (first > end)
    return llvm::createStringError("the phase '" + options.stopAfter + "' comes before '" +
                                   options.startAfter + "'");

  std::vector<Phase> chosen;
  for (const Phase &phase : llvm::make_range(first, end)) {
    auto matches = [&](const std::string &tag) {
      return tag == phase.name || llvm::is_contained(phase.tags, tag);
    };
    bool isWanted = phase.isRequired || (llvm::any_of(options.include, matches) &&
                                         llvm::none_of(options.exclude, matches));
    if (isWanted && (phase.device.empty() || phase.device == options.device))
      chosen.push_back(phase);
  }
  return chosen;
}
