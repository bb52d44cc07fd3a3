#pragma once

#include "frame/image.hpp"
#include "raster/setup.hpp"

namespace rp {

// Draws a frame as the profile's device would: tiled, with SIMD, on all threads.
Render rasterize(const Setup& setup);

// The same bits, one pixel at a time. This is the version to read, and the fast one's test oracle.
Render rasterizeScalar(const Setup& setup);

}  // namespace rp
