#pragma once

#include <string>
#include <vector>

#include "verify/verification.hpp"

namespace rp {

// Everything known about one judged pixel, as JSON. docs/reports.md lists its keys.
std::string inspectPixel(const Verification& verification, PixelXy pixel);

// Up to `count` pixels that differ from the prediction or the ideal image, the most telling first.
std::vector<PixelXy> worstPixels(const Verification& verification, std::size_t count);

}  // namespace rp
