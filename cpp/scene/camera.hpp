#pragma once

#include <cstdint>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <string>

#include "frame/frame.hpp"

namespace rp {

enum class Projection : std::uint8_t { Orthographic, Perspective };
constexpr auto namesOf(Projection) {
  return nameList("orthographic", "perspective");
}

// In a right-handed world.
struct Camera {
  Projection projection = Projection::Perspective;
  glm::dvec3 eye{0, 0, 1};
  glm::dvec3 target{};
  glm::dvec3 up{0, 1, 0};
  double halfHeight = 1;    // orthographic
  double fovYDegrees = 45;  // perspective
  double near = 0.1;
  double far = 100;

  // Why it cannot form an image, or nothing if it can.
  std::string degeneracy() const;
  double halfHeightAtTarget() const;
  // What to subtract from world positions before they are rounded to float32: the target, when that
  // is much farther from the world's origin than the view is large, and otherwise nothing.
  glm::dvec3 preferredOrigin() const;
  // From positions relative to `origin` to a clip space with depth 0..1.
  glm::dmat4 viewProjection(Size size, const glm::dvec3& origin) const;
};

}  // namespace rp
