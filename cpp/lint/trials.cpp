#include "lint/trials.hpp"

#include "lint/command_watch.hpp"
#include "recorded/canvas.hpp"

namespace rp::lint {
namespace {

constexpr std::size_t kMostStartsKept = 3;

bool runsShaders(const cmd::Command& command) {
  return std::holds_alternative<cmd::Draw>(command) ||
         std::holds_alternative<cmd::Dispatch>(command);
}

bool needsDepths(const Plan& plan) {
  HazardSet changed = 0;
  for (const auto& [shader, lines] : plan.changed)
    for (const HazardSet hazards : lines) changed |= hazards;
  return plan.surveys || (changed & kOfDepth) != 0;
}

// A depth that no fragment wrote is exact.
void forgetOverwritten(const cmd::Command& command, DepthRecords& depths) {
  if (const auto* clear = std::get_if<cmd::Clear>(&command))
    depths.erase({clear->surface.image, clear->surface.layer});
  if (const auto* blit = std::get_if<cmd::Blit>(&command))
    depths.erase({blit->to.image, blit->to.layer});
  if (const auto* copy = std::get_if<cmd::CopyImage>(&command))
    depths.erase({copy->to, copy->toOrigin.z});
}

}  // namespace

const Machine& Trials::startAt(std::size_t command) {
  const auto later = starts_.upper_bound(command);
  const bool hasEarlier = later != starts_.begin();
  if (hasEarlier && std::prev(later)->first == command) return std::prev(later)->second;
  Machine machine = hasEarlier ? std::prev(later)->second
                               : Machine(list_, Device::canonical(list_.api), Domain::Nominal);
  machine.runAll(
      std::span(list_.commands).first(command).subspan(hasEarlier ? std::prev(later)->first : 0));
  if (starts_.size() == kMostStartsKept) starts_.erase(std::prev(starts_.end()));
  return starts_.emplace(command, std::move(machine)).first->second;
}

Outcome Trials::run(const Plan& plan, std::size_t firstCommand) {
  Machine machine = startAt(firstCommand);
  Outcome outcome;
  DepthRecords depths;
  const bool watchesDepths = needsDepths(plan);
  for (std::size_t index = firstCommand; index < list_.commands.size(); ++index) {
    const cmd::Command& command = list_.commands[index];
    if (!runsShaders(command)) {
      machine.run(command);
      forgetOverwritten(command, depths);
      continue;
    }
    // A target that is too large is refused here, before records are kept for its samples.
    if (const auto* draw = std::get_if<cmd::Draw>(&command); draw && draw->depth)
      machine.memory().image(draw->depth->surface);
    CommandWatch watch(list_, index, plan, watchesDepths ? &depths : nullptr);
    machine.run(command, {}, watch.isIdle() ? nullptr : &watch);
    watch.addTalliesTo(outcome.tallies);
  }
  outcome.picture = canvasPicture(list_, machine.memory().image(list_.canvas).low);
  return outcome;
}

Picture Trials::runElsewhere(const Plan& plan, const Device& device, glm::vec2 shiftPx) {
  Machine machine(list_, device, Domain::Nominal);
  for (std::size_t index = 0; index < list_.commands.size(); ++index) {
    const auto* draw = std::get_if<cmd::Draw>(&list_.commands[index]);
    if (draw == nullptr) {
      machine.run(list_.commands[index]);
      continue;
    }
    cmd::Draw moved = *draw;
    moved.rasterization.viewport.originPx += shiftPx;
    CommandWatch watch(list_, index, plan, nullptr);
    machine.run(moved, {}, watch.isIdle() ? nullptr : &watch);
  }
  return canvasPicture(list_, machine.memory().image(list_.canvas).low);
}

}  // namespace rp::lint
