#pragma once

#include "snapshot/summary.hpp"

namespace rp::snapshot {

// One step as it is in two frames, by its index in each. A step that is new or gone has only one.
struct StepPair {
  std::optional<std::size_t> older;
  std::optional<std::size_t> newer;
  bool moved = false;  // it is out of the order that the others keep
};

// Finds which step of one frame became which of the other. Every step is in one pair.
std::vector<StepPair> align(std::span<const Step> older, std::span<const Step> newer);

}  // namespace rp::snapshot
