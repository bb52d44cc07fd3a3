#include "ray/bvh.hpp"

#include <glm/common.hpp>
#include <limits>

#include "ray/watertight.hpp"

namespace rp {
namespace {

constexpr double kMiss = std::numeric_limits<double>::infinity();

std::optional<Hit> found(const Hit& hit) {
  return hit.triangle == kNoTriangle ? std::nullopt : std::optional(hit);
}

// Where a ray enters boxes. They are padded by far more than the triangle test's rounding, so that
// it never accepts a triangle whose box was skipped.
class SlabRay {
 public:
  SlabRay(const Ray& ray, const glm::vec3& sceneLow, const glm::vec3& sceneHigh) {
    const glm::dvec3 reach =
        glm::abs(ray.origin) + glm::dvec3(glm::max(glm::abs(sceneLow), glm::abs(sceneHigh)));
    const double padding = 1e-12 * (reach.x + reach.y + reach.z);
    fromLow_ = ray.origin + padding;
    fromHigh_ = ray.origin - padding;
    for (int i = 0; i < 3; ++i) inverse_[i] = ray.direction[i] == 0 ? 1e200 : 1 / ray.direction[i];
  }

  double entry(const glm::vec3& low, const glm::vec3& high) const {
    const glm::dvec3 a = (glm::dvec3(low) - fromLow_) * inverse_;
    const glm::dvec3 b = (glm::dvec3(high) - fromHigh_) * inverse_;
    const glm::dvec3 in = glm::min(a, b);
    const glm::dvec3 out = glm::max(a, b);
    const double enters = std::max(std::max(in.x, in.y), std::max(in.z, 0.0));
    return enters <= std::min(std::min(out.x, out.y), out.z) ? enters : kMiss;
  }

 private:
  glm::dvec3 fromLow_{};
  glm::dvec3 fromHigh_{};
  glm::dvec3 inverse_{};
};

}  // namespace

std::optional<Hit> Bvh::nearest(const Ray& ray, Facing facing) const {
  if (nodes_.empty()) return std::nullopt;
  const WatertightRay watertight(ray);
  const SlabRay slabs(ray, nodes_[0].low, nodes_[0].high);

  struct Visit {
    std::uint32_t node;
    double entry;
  };
  const auto visit = [&](std::uint32_t node) {
    return Visit{node, slabs.entry(nodes_[node].low, nodes_[node].high)};
  };
  std::array<Visit, kMaxDepth + 2> stack;
  int waiting = 0;
  stack[waiting++] = visit(0);

  Hit hit;
  while (waiting > 0) {
    const Visit next = stack[--waiting];
    if (next.entry > hit.t) continue;
    const Node& node = nodes_[next.node];
    if (node.count > 0) {
      for (std::uint32_t i = 0; i < node.count; ++i) {
        watertight.test(*frame_, order_[node.first + i], facing, hit);
      }
      continue;
    }
    Visit nearer = visit(node.first);
    Visit farther = visit(node.first + 1);
    if (farther.entry < nearer.entry) std::swap(nearer, farther);
    stack[waiting++] = farther;
    stack[waiting++] = nearer;
  }
  return found(hit);
}

std::optional<Hit> Bvh::nearestOfAll(const Ray& ray, Facing facing) const {
  const WatertightRay watertight(ray);
  Hit hit;
  for (std::uint32_t t = 0; t < frame_->triangleCount(); ++t)
    watertight.test(*frame_, t, facing, hit);
  return found(hit);
}

}  // namespace rp
