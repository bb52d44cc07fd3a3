#pragma once

#include <functional>

#include "ray/trace.hpp"

namespace rp {

// Hands over the hits of a row of neighbouring pixels, the first of which is given. It is called
// from several threads at once.
using VisitHits = std::function<void(PixelXy, std::span<const Hit>)>;

// Bvh::nearest for the primary ray of every pixel. Rays go down the hierarchy in packets.
void castPrimaryRays(const Bvh& bvh, const VisitHits& visit);

}  // namespace rp
