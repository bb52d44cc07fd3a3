#pragma once

#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "frame/frame.hpp"

namespace rp {

// Cuts a polygon of n corners, concave or not, into exactly n - 2 triangles of the same winding.
// Their indices count the corners from 0.
std::vector<Triangle> triangulate(std::span<const glm::dvec3> corners);

}  // namespace rp
