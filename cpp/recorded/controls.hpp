#pragma once

#include <string_view>
#include <vector>

#include "judge/display.hpp"
#include "recorded/shortcut.hpp"

// Proves the judge on one recording: the device's canvas is damaged, and must then be rejected.
namespace rp {

struct CanvasControl {
  std::string_view fault;
  double amount = 0;
  bool applicable = false;
  bool rejected = false;
};

// The pixels that differ from the commonest colour.
std::size_t foregroundOf(const Picture& picture);

// One that is rejected by the `ranged` pixels would be by all of them.
std::vector<CanvasControl> controlsOf(const ObservedLayer& layer, std::size_t foreground,
                                      const WantedPixels& ranged);

}  // namespace rp
