#include "scene/camera.hpp"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "base/trig.hpp"
#include "scene/mesh.hpp"

namespace rp {
namespace {

// At this many half-heights from the origin float32 has lost five of its bits to the offset.
constexpr double kFarFromOrigin = 32;
// Keeps the matrix's entries, and their products with coordinates, within float32.
constexpr double kLeastExtent = 1e-12;

double tanOfHalf(double degrees) {
  const SinCos half = sinCosDegrees(degrees / 2);
  return half.sin / half.cos;
}

}  // namespace

std::string Camera::degeneracy() const {
  if (glm::distance(eye, target) < kLeastExtent) return "the eye and the target are the same point";
  if (glm::length(glm::cross(unitOrZero(target - eye), unitOrZero(up))) < 1e-9) {
    return "the up direction is zero or lies along the line of sight";
  }
  if (far - near < kLeastExtent) return "far must be greater than near";
  if (projection == Projection::Orthographic) {
    return halfHeight < kLeastExtent ? "the half-height must be greater than 0" : "";
  }
  if (near < kLeastExtent) return "near must be greater than 0 for a perspective camera";
  return fovYDegrees < 1e-6 || fovYDegrees >= 180
             ? "the field of view must be between 0 and 180 degrees"
             : "";
}

double Camera::halfHeightAtTarget() const {
  return projection == Projection::Orthographic
             ? halfHeight
             : glm::distance(eye, target) * tanOfHalf(fovYDegrees);
}

glm::dvec3 Camera::preferredOrigin() const {
  return glm::length(target) > kFarFromOrigin * halfHeightAtTarget() ? target : glm::dvec3();
}

glm::dmat4 Camera::viewProjection(Size size, const glm::dvec3& origin) const {
  const glm::dmat4 view = glm::lookAtRH(eye - origin, target - origin, unitOrZero(up));
  const double top =
      projection == Projection::Orthographic ? halfHeight : near * tanOfHalf(fovYDegrees);
  const double right = top * size.width / size.height;
  return (projection == Projection::Orthographic
              ? glm::orthoRH_ZO(-right, right, -top, top, near, far)
              : glm::frustumRH_ZO(-right, right, -top, top, near, far)) *
         view;
}

}  // namespace rp
