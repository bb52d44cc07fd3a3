#pragma once

#include "judge/display.hpp"
#include "lint/plan.hpp"
#include "replay/machine.hpp"

namespace rp::lint {

struct Outcome {
  Picture picture;
  Tallies tallies;
};

// Replays one frame again and again, each time from the first command that matters.
class Trials {
 public:
  explicit Trials(const cmd::List& list) : list_(list) {}

  Outcome run(const Plan& plan, std::size_t firstCommand);
  // The whole frame on another device, with every triangle moved by a fraction of a pixel.
  Picture runElsewhere(const Plan& plan, const Device& device, glm::vec2 shiftPx);

 private:
  const Machine& startAt(std::size_t command);

  const cmd::List& list_;
  std::map<std::size_t, Machine> starts_;  // the canonical device, before that command
};

}  // namespace rp::lint
