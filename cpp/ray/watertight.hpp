#pragma once

#include <cmath>
#include <glm/common.hpp>
#include <utility>

#include "ray/bvh.hpp"

namespace rp {

// The triangle test of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
// Space is sheared so that the ray runs along an axis. An edge's function then depends on its two
// ends alone and only changes sign with their order, so no ray passes between two triangles.
class WatertightRay {
 public:
  explicit WatertightRay(const Ray& ray) : origin_(ray.origin) {
    const glm::dvec3 length = glm::abs(ray.direction);
    z_ = length.x > length.y ? (length.x > length.z ? 0 : 2) : (length.y > length.z ? 1 : 2);
    x_ = (z_ + 1) % 3;
    y_ = (z_ + 2) % 3;
    if (ray.direction[z_] < 0) std::swap(x_, y_);  // keeps the winding
    shear_ = glm::dvec3(ray.direction[x_], ray.direction[y_], 1) / ray.direction[z_];
  }

  // Replaces `nearest` if the ray meets the triangle before it.
  void test(const Frame& frame, std::uint32_t triangle, Facing facing, Hit& nearest) const {
    const glm::dvec3 a = sheared(frame.corner(triangle, 0).position);
    const glm::dvec3 b = sheared(frame.corner(triangle, 1).position);
    const glm::dvec3 c = sheared(frame.corner(triangle, 2).position);
    const glm::dvec3 edges(c.x * b.y - c.y * b.x, a.x * c.y - a.y * c.x, b.x * a.y - b.y * a.x);
    if (std::min({edges.x, edges.y, edges.z}) < 0 && std::max({edges.x, edges.y, edges.z}) > 0)
      return;
    const double area = edges.x + edges.y + edges.z;  // positive when seen counter-clockwise
    if (area == 0) return;

    const double t = (edges.x * a.z + edges.y * b.z + edges.z * c.z) / area;
    const bool winsTie = t == nearest.t && t < 1 && triangle < nearest.triangle;
    if (!(t >= 0 && (t < nearest.t || winsTie))) return;
    if (facing != Facing::Ignored && culls(frame.drawOf(triangle).material.cull,
                                           (area > 0) == (facing == Facing::CounterClockwise))) {
      return;
    }
    nearest = {triangle, t, edges / area};
  }

 private:
  glm::dvec3 sheared(const glm::vec3& world) const {
    const glm::dvec3 p = glm::dvec3(world) - origin_;
    return {p[x_] - shear_.x * p[z_], p[y_] - shear_.y * p[z_], shear_.z * p[z_]};
  }

  glm::dvec3 origin_;
  glm::dvec3 shear_{};
  int x_, y_, z_;
};

}  // namespace rp
