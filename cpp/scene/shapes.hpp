#pragma once

#include <cstdint>
#include <glm/vec2.hpp>

#include "scene/mesh.hpp"

// Shapes are centred on the origin, with their fronts outwards.
namespace rp::shapes {

// In the XZ plane, facing +Y. Here and in a box, a quad is split along the diagonal from its
// (min, min) corner to its (max, max) corner.
Mesh plane(glm::dvec2 size, glm::ivec2 segments);
Mesh box(const glm::dvec3& size);
// Segments go around the Y axis, then from pole to pole.
Mesh sphere(double radius, glm::ivec2 segments);
// Segments go around the Y axis, then around the tube.
Mesh torus(double radius, double tubeRadius, glm::ivec2 segments);

struct RandomTriangles {
  std::uint32_t seed = 1;
  int count = 1;
  glm::dvec3 region{1};  // full size of the box that their centres lie in
  double size = 1;       // of the cube that each one's corners lie in
  double thickness = 1;  // under 1, the third corner moves towards the opposite edge: slivers
  double grid = 0;       // above 0, X and Y are rounded to its multiples
};

// With random vertex colours, and facing both ways.
Mesh randomTriangles(const RandomTriangles& options);

}  // namespace rp::shapes
