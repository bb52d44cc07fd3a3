#include "ray/bvh.hpp"

#include <glm/common.hpp>
#include <limits>
#include <numeric>

#include "ray/watertight.hpp"

namespace rp {
namespace {

constexpr std::uint32_t kLeafTriangles = 4;
constexpr int kBins = 12;
constexpr int kMaxDepth = 62;  // bounds the traversal stack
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

Bvh::Box::Box() : low(std::numeric_limits<float>::max()), high(-low) {}

void Bvh::Box::include(const glm::vec3& from, const glm::vec3& to) {
  low = glm::min(low, from);
  high = glm::max(high, to);
}

double Bvh::Box::halfArea() const {
  const glm::dvec3 side = glm::max(glm::dvec3(high) - glm::dvec3(low), 0.0);
  return side.x * side.y + side.y * side.z + side.z * side.x;
}

Bvh::Bvh(const Frame& frame) : frame_(&frame), order_(frame.triangleCount()) {
  if (order_.empty()) return;
  std::iota(order_.begin(), order_.end(), 0);
  std::vector<Box> boxes(order_.size());
  for (const std::uint32_t triangle : order_) {
    for (int i = 0; i < 3; ++i) {
      const glm::vec3& position = frame.corner(triangle, i).position;
      boxes[triangle].include(position, position);
    }
  }

  nodes_.push_back({.count = frame.triangleCount()});
  std::vector<std::pair<std::uint32_t, int>> unsplit = {{0, 0}};
  while (!unsplit.empty()) {
    const auto [index, depth] = unsplit.back();
    unsplit.pop_back();
    Node node = nodes_[index];
    const std::span triangles = std::span(order_).subspan(node.first, node.count);
    for (const std::uint32_t t : triangles) node.box.include(boxes[t].low, boxes[t].high);

    if (node.count > kLeafTriangles && depth < kMaxDepth) {
      const std::uint32_t left = partition(triangles, boxes);
      const auto child = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back({.first = node.first, .count = left});
      nodes_.push_back({.first = node.first + left, .count = node.count - left});
      unsplit.insert(unsplit.end(), {{child, depth + 1}, {child + 1, depth + 1}});
      node.first = child;
      node.count = 0;
    }
    nodes_[index] = node;
  }
}

// Reorders the triangles into two sides that are not empty, and returns the size of the first.
std::uint32_t Bvh::partition(std::span<std::uint32_t> triangles, const std::vector<Box>& boxes) {
  const auto count = static_cast<std::uint32_t>(triangles.size());
  const auto centre = [&](std::uint32_t t) { return (boxes[t].low + boxes[t].high) * 0.5F; };

  // Bin the centres along the axis on which they spread most.
  Box centres;
  for (const std::uint32_t t : triangles) centres.include(centre(t), centre(t));
  const glm::vec3 spread = centres.high - centres.low;
  const int axis = spread.x > spread.y && spread.x > spread.z ? 0 : (spread.y > spread.z ? 1 : 2);
  if (!(spread[axis] > 0)) return count / 2;
  const auto binOf = [&](std::uint32_t t) {
    const float along = (centre(t)[axis] - centres.low[axis]) / spread[axis];
    return std::min(kBins - 1, static_cast<int>(along * kBins));
  };
  std::array<Node, kBins> bins;
  for (const std::uint32_t t : triangles) {
    Node& bin = bins[binOf(t)];
    bin.box.include(boxes[t].low, boxes[t].high);
    ++bin.count;
  }

  // Cost each split between bins as area times triangles, sweeping from both ends.
  std::array<double, kBins - 1> costs{};
  Node left;
  Node right;
  const auto grow = [](Node& side, const Node& bin) {
    side.box.include(bin.box.low, bin.box.high);
    side.count += bin.count;
    return side.box.halfArea() * side.count;
  };
  for (int i = 0; i < kBins - 1; ++i) {
    costs[i] += grow(left, bins[i]);
    costs[kBins - 2 - i] += grow(right, bins[kBins - 1 - i]);
  }
  const auto lastLeftBin = std::ranges::min_element(costs) - costs.begin();
  const auto rightSide =
      std::ranges::partition(triangles, [&](std::uint32_t t) { return binOf(t) <= lastLeftBin; });
  return count - static_cast<std::uint32_t>(rightSide.size());
}

std::optional<Hit> Bvh::nearest(const Ray& ray, Facing facing) const {
  if (nodes_.empty()) return std::nullopt;
  const WatertightRay watertight(ray);
  const SlabRay slabs(ray, nodes_[0].box.low, nodes_[0].box.high);

  struct Visit {
    std::uint32_t node;
    double entry;
  };
  const auto visit = [&](std::uint32_t node) {
    return Visit{node, slabs.entry(nodes_[node].box.low, nodes_[node].box.high)};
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
