#pragma once

#include "raster/setup.hpp"
#include "view/display.hpp"

namespace rp {

inline constexpr int kIntegerSubpixelBits = 6;

// Draws a frame with integers alone, once its vertices are transformed and clipped: screen
// coordinates on the profile's grid, Q16.16 depth, normals and lighting, and 8-bit channels. It
// covers the same samples as rasterize() does under that profile.
DisplayImage drawWithIntegers(const Setup& setup);

}  // namespace rp
