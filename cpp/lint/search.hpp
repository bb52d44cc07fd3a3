#pragma once

#include "gpu/commands.hpp"
#include "lint/plan.hpp"
#include "lint/visible.hpp"

namespace rp::lint {

// A hazard that has been shown to change the picture.
struct Finding {
  Site site;
  Sighting sighting;
  PixelMap pixels;
};

struct Findings {
  Picture picture;            // the canonical one
  std::vector<Finding> list;  // the largest first
  PixelMap noise;  // what the ordinary freedoms of edges and filtering may change besides
};

enum class Noise : std::uint8_t { Mapped, LeftOut };

Findings findHazards(const cmd::List& list, Noise noise);

}  // namespace rp::lint
