#pragma once

#include <cmath>
#include <glm/common.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "ray/bvh.hpp"

namespace rp {

// The triangle test of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
// Space is sheared so that the ray runs along an axis. An edge's function then depends on its two
// ends alone and only changes sign with their order, so no ray passes between two triangles.
class WatertightRay {
 public:
  WatertightRay() = default;
  explicit WatertightRay(const Ray& ray) {
    const glm::dvec3 length = glm::abs(ray.direction);
    z_ = length.x > length.y ? (length.x > length.z ? 0 : 2) : (length.y > length.z ? 1 : 2);
    x_ = (z_ + 1) % 3;
    y_ = (z_ + 2) % 3;
    if (ray.direction[z_] < 0) std::swap(x_, y_);  // keeps the winding
    origin_ = {ray.origin[x_], ray.origin[y_], ray.origin[z_]};
    shear_ = glm::dvec3(ray.direction[x_], ray.direction[y_], 1) / ray.direction[z_];
  }

  // Replaces `nearest` if the ray meets the triangle before it, and says so.
  bool test(const Frame& frame, std::uint32_t triangle, Facing facing, Hit& nearest) const {
    const auto corner = [&](int i) { return frame.corner(triangle, i).position; };
    return test(frame, triangle, {corner(0), corner(1), corner(2)}, facing, nearest);
  }

  bool test(const Frame& frame, std::uint32_t triangle, const std::array<glm::dvec3, 3>& corners,
            Facing facing, Hit& nearest) const {
    const glm::dvec3 a = sheared(corners[0]);
    const glm::dvec3 b = sheared(corners[1]);
    const glm::dvec3 c = sheared(corners[2]);
    const glm::dvec3 edges(c.x * b.y - c.y * b.x, a.x * c.y - a.y * c.x, b.x * a.y - b.y * a.x);
    const int negative = int{edges.x < 0} | int{edges.y < 0} | int{edges.z < 0};
    const int positive = int{edges.x > 0} | int{edges.y > 0} | int{edges.z > 0};
    if ((negative & positive) != 0) return false;
    const double area = edges.x + edges.y + edges.z;  // positive when seen counter-clockwise
    if (area == 0) return false;

    const double t = (edges.x * a.z + edges.y * b.z + edges.z * c.z) / area;
    const bool winsTie = t == nearest.t && t < 1 && triangle < nearest.triangle;
    if (!(t >= 0 && (t < nearest.t || winsTie))) return false;
    if (facing != Facing::Ignored && culls(frame.drawOf(triangle).material.cull,
                                           (area > 0) == (facing == Facing::CounterClockwise))) {
      return false;
    }
    nearest = {triangle, t, edges / area};
    return true;
  }

 private:
  glm::dvec3 sheared(const glm::dvec3& world) const {
    const double* axes = glm::value_ptr(world);
    const glm::dvec3 p = glm::dvec3(axes[x_], axes[y_], axes[z_]) - origin_;
    return {p.x - shear_.x * p.z, p.y - shear_.y * p.z, shear_.z * p.z};
  }

  glm::dvec3 origin_{};  // along the axes x_, y_ and z_
  glm::dvec3 shear_{};
  int x_ = 0, y_ = 1, z_ = 2;
};

}  // namespace rp
