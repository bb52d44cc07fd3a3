#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <span>
#include <vector>

#include "frame/frame.hpp"

namespace rp {

// The points origin + t * direction, for 0 <= t < 1.
struct Ray {
  glm::dvec3 origin{};
  glm::dvec3 direction{};
};

struct Hit {
  std::uint32_t triangle = kNoTriangle;
  double t = 1;
  glm::dvec3 weights{};  // of the triangle's corners
};

// Which side of a triangle counts as its front, for its draw's culling.
enum class Facing : std::uint8_t {
  Ignored,  // nothing is culled, as for shadows
  CounterClockwise,
  Clockwise,  // as seen through a mirroring camera
};

// A bounding volume hierarchy over a frame's triangles, built by the binned surface area heuristic.
// It refers to the frame, which must outlive it.
class Bvh {
 public:
  static constexpr int kMaxDepth = 62;  // bounds a traversal's stack

  // With a count it is a leaf. Otherwise its children are the nodes `first` and `first + 1`.
  struct Node {
    glm::vec3 low;
    std::uint32_t first;
    glm::vec3 high;
    std::uint32_t count;
  };

  explicit Bvh(const Frame& frame);

  // Of hits at the same distance, the first triangle drawn wins.
  std::optional<Hit> nearest(const Ray& ray, Facing facing) const;
  // The same answer from testing every triangle: the hierarchy's test oracle.
  std::optional<Hit> nearestOfAll(const Ray& ray, Facing facing) const;

  const Frame& frame() const { return *frame_; }
  // The root comes first. There is none without triangles.
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const std::uint32_t> trianglesOf(const Node& leaf) const {
    return std::span(order_).subspan(leaf.first, leaf.count);
  }

 private:
  const Frame* frame_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> order_;
};

}  // namespace rp
