#pragma once

#include <span>
#include <vector>

#include "raster/setup.hpp"

namespace rp {

// The triangle that wins each of a few pixels, or kNoTriangle. These are the owners that a whole
// render has there, for little more than the cost of projecting the vertices.
std::vector<std::uint32_t> ownersAt(const Setup& setup, std::span<const PixelXy> pixels);

}  // namespace rp
