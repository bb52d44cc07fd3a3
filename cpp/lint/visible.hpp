#pragma once

#include "judge/display.hpp"

namespace rp::lint {

// One byte for each pixel of the upright picture: 1 or 0.
using PixelMap = std::vector<std::uint8_t>;

inline constexpr int kVisibleSteps = 8;  // of 255; a larger change shows

// Pixels that differ by more than `steps`, as a page shows them.
PixelMap changedBy(int steps, const Picture& a, const Picture& b);

// Those visible changes that moving an edge by a pixel would not explain: in either picture, the
// pixel lies beyond all that the other has around it.
PixelMap changedBeyondEdges(const Picture& a, const Picture& b);

std::size_t countOf(const PixelMap& map);
void include(PixelMap& map, const PixelMap& other);
void exclude(PixelMap& map, const PixelMap& other);

}  // namespace rp::lint
