#pragma once

#include "diagnose/estimate.hpp"

namespace rp::estimate {

// How far right and down the device's image is shifted, in pixels. Nothing if no shift fits better
// than none.
std::optional<glm::dvec2> offsetPx(const Evidence& evidence);

}  // namespace rp::estimate
