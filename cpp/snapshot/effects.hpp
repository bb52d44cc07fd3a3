#pragma once

#include "judge/display.hpp"
#include "snapshot/changes.hpp"

namespace rp::snapshot {

// The new frame, as the canonical device drew it.
struct DrawnFrame {
  const cmd::List* list;
  std::span<const Footprint> footprints;  // of each command
  const Picture* picture;
};

// Finds how many of the pixels that differ from `expected` each change accounts for, by replaying
// the frame without it, and puts the changes in that order. Pixels that none accounts for become a
// change of their own. The two pictures have one size.
void measureEffects(Comparison& comparison, const DrawnFrame& frame, const Picture& expected);

}  // namespace rp::snapshot
