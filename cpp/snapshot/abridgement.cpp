#include "snapshot/abridgement.hpp"

#include "snapshot/digest.hpp"

namespace rp::snapshot {
namespace {

void fold(Step& step, const Abridgement& abridgement) {
  Digest digest;
  const std::size_t count = std::erase_if(step.facts, [&](const auto& fact) {
    if (abridgement.folds(fact.first)) digest.add(fact.first.name).add(fact.second);
    return abridgement.folds(fact.first);
  });
  if (count > 0) step.facts[{Topic::Folded, std::string(kFoldedName)}] = "#" + digest.hex();
}

std::vector<Step> mergedIntoRuns(const std::vector<Step>& steps, std::uint64_t stepsPerRun) {
  std::vector<Step> runs;
  Digest digest;
  bool open = false;
  for (const Step& step : steps) {
    if (!open) runs.push_back({.action = Action::Several, .firstCommand = step.firstCommand});
    if (!open) digest = {};
    Step& run = runs.back();
    run.draws += step.draws;
    run.endCommand = step.endCommand;
    run.facts[{Topic::Folded, std::string(kFoldedName)}] = "#" + digest.add(digestOf(step)).hex();
    open = digestOf(step) % stepsPerRun != 0;
  }
  return runs;
}

}  // namespace

std::vector<Step> abridged(std::vector<Step> steps, const Abridgement& abridgement) {
  for (Step& step : steps) {
    fold(step, abridgement);
    if (!abridgement.keepsBoxes) step.box.reset();
  }
  return abridgement.stepsPerRun > 1 ? mergedIntoRuns(steps, abridgement.stepsPerRun) : steps;
}

}  // namespace rp::snapshot
