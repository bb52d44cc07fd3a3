#include <bit>
#include <limits>

#include "base/buffer.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"
#include "base/simd.hpp"
#include "ray/bvh.hpp"

namespace rp {
namespace {

using simd::F32x4;

constexpr std::uint32_t kLeafTriangles = 4;
constexpr int kBins = 12;
// With these bits set, a triangle's number is an ordinary float, which arithmetic can pass over.
constexpr std::uint32_t kNumberBits = 0x3f000000;
static_assert(limits::kMaxTriangles <= 1 << 24);

struct Box {
  F32x4 low;
  F32x4 high;

  static Box empty() {
    constexpr float kLargest = std::numeric_limits<float>::max();
    return {simd::splat<F32x4>(kLargest), simd::splat<F32x4>(-kLargest)};
  }

  void include(const Box& other) {
    low = simd::min(low, other.low);
    high = simd::max(high, other.high);
  }

  float halfArea() const {
    const F32x4 side = simd::max(high - low, F32x4{});
    return side[0] * side[1] + side[1] * side[2] + side[2] * side[0];
  }
};

// Some triangles: the bounds of their boxes, and of the doubled centres of those.
struct Group {
  Box box = Box::empty();
  Box centres = Box::empty();
  std::uint32_t count = 0;

  void include(const Box& triangle) {
    box.include(triangle);
    centres.include({triangle.low + triangle.high, triangle.low + triangle.high});
    ++count;
  }

  void include(const Group& other) {
    box.include(other.box);
    centres.include(other.centres);
    count += other.count;
  }
};

// Reorders the triangles' boxes into two sides that are not empty.
template <int Axis>
std::array<Group, 2> split(std::span<Box> triangles, const Group& all) {
  std::array<Group, 2> sides;
  const float low = all.centres.low[Axis];
  const float scale = (kBins - 0.5F) / (all.centres.high[Axis] - low);
  if (!std::isfinite(scale)) {
    for (std::size_t i = 0; i < triangles.size(); ++i)
      sides[2 * i / triangles.size()].include(triangles[i]);
    return sides;
  }
  // Adding 2^23 leaves a whole number in the low bits, which is quicker than a conversion.
  const auto binOf = [&](const Box& triangle) {
    const float along = ((triangle.low + triangle.high)[Axis] - low) * scale;
    return std::bit_cast<std::uint32_t>(simd::atLeast(along - 0.25F, 0.0F) + 0x1p23F) & 0xff;
  };
  std::array<Group, kBins> bins;
  for (const Box& triangle : triangles) bins[binOf(triangle)].include(triangle);

  // Cost each split between bins as area times triangles, sweeping from both ends.
  std::array<float, kBins - 1> costs{};
  Box left = Box::empty();
  Box right = Box::empty();
  std::uint32_t leftCount = 0;
  std::uint32_t rightCount = 0;
  for (int i = 0; i < kBins - 1; ++i) {
    left.include(bins[i].box);
    right.include(bins[kBins - 1 - i].box);
    costs[i] += left.halfArea() * static_cast<float>(leftCount += bins[i].count);
    costs[kBins - 2 - i] +=
        right.halfArea() * static_cast<float>(rightCount += bins[kBins - 1 - i].count);
  }
  const auto lastLeftBin =
      static_cast<std::uint32_t>(std::ranges::min_element(costs) - costs.begin());
  for (std::uint32_t bin = 0; bin < kBins; ++bin)
    sides[bin <= lastLeftBin ? 0 : 1].include(bins[bin]);

  // Every box is swapped, wanted or not, which costs less than a branch that cannot be predicted.
  std::size_t boundary = 0;
  for (Box& place : triangles) {
    const Box triangle = place;
    place = triangles[boundary];
    triangles[boundary] = triangle;
    boundary += binOf(triangle) <= lastLeftBin ? 1 : 0;
  }
  return sides;
}

// Along the axis on which the centres spread most.
std::array<Group, 2> split(std::span<Box> triangles, const Group& all) {
  const F32x4 spread = all.centres.high - all.centres.low;
  if (spread[0] > spread[1] && spread[0] > spread[2]) return split<0>(triangles, all);
  return spread[1] > spread[2] ? split<1>(triangles, all) : split<2>(triangles, all);
}

struct Unsplit {
  Group group;
  std::uint32_t node;
  std::uint32_t first;
  int depth;
};

// Fills in the root's node and those below it, but gives back any of at most `mostLeft` triangles.
std::vector<Unsplit> grow(std::vector<Bvh::Node>& nodes, const Unsplit& root, std::span<Box> boxes,
                          std::uint32_t mostLeft) {
  std::vector<Unsplit> unsplit = {root};
  std::vector<Unsplit> leftOver;
  while (!unsplit.empty()) {
    const Unsplit next = unsplit.back();
    unsplit.pop_back();
    const auto& [group, index, first, depth] = next;
    if (group.count <= mostLeft) {
      leftOver.push_back(next);
      continue;
    }
    const Box& box = group.box;
    Bvh::Node node{{box.low[0], box.low[1], box.low[2]},
                   first,
                   {box.high[0], box.high[1], box.high[2]},
                   group.count};
    if (group.count > kLeafTriangles && depth < Bvh::kMaxDepth) {
      const auto [left, right] = split(boxes.subspan(first, group.count), group);
      node.first = static_cast<std::uint32_t>(nodes.size());
      node.count = 0;
      nodes.resize(nodes.size() + 2);
      unsplit.push_back({right, node.first + 1, first + left.count, depth + 1});
      unsplit.push_back({left, node.first, first, depth + 1});
    }
    nodes[index] = node;
  }
  return leftOver;
}

}  // namespace

Bvh::Bvh(const Frame& frame) : frame_(&frame) {
  if (frame.triangles.empty()) return;
  Buffer<Box> boxes(frame.triangleCount());
  Group all;
  for (std::uint32_t triangle = 0; triangle < frame.triangleCount(); ++triangle) {
    Box box = Box::empty();
    for (int i = 0; i < 3; ++i) {
      const auto position = simd::load<F32x4>(&frame.corner(triangle, i));
      box.include({position, position});
    }
    box.low[3] = std::bit_cast<float>(triangle | kNumberBits);
    all.include(boxes[triangle] = box);
  }

  // The top of the tree is made first, and then each branch on a thread of its own.
  constexpr std::uint32_t kBranches = 8;
  constexpr std::uint32_t kLeastBranch = 1 << 10;
  // Branches take their memory twice for a moment, which the largest scenes cannot spare.
  constexpr std::uint32_t kMostBranched = 1 << 22;
  nodes_.reserve(3 * boxes.size() / 4 + 1);
  nodes_.resize(1);
  const std::vector<Unsplit> branches =
      grow(nodes_, {all, 0, 0, 0}, boxes,
           all.count > kMostBranched ? 0 : std::max(all.count / kBranches, kLeastBranch));
  std::vector<std::vector<Node>> grown(branches.size());
  parallelFor(branches.size(), [&](std::size_t i) {
    const auto& [group, node, first, depth] = branches[i];
    grown[i].reserve(3 * group.count / 4 + 1);
    grown[i].resize(1);
    grow(grown[i], {group, 0, first, depth}, boxes, 0);
  });
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const std::vector<Node> branch = std::move(grown[i]);
    const auto shift = static_cast<std::uint32_t>(nodes_.size() - 1);
    const auto moved = [&](Node node) {
      if (node.count == 0) node.first += shift;
      return node;
    };
    nodes_[branches[i].node] = moved(branch[0]);
    std::transform(branch.begin() + 1, branch.end(), std::back_inserter(nodes_), moved);
  }

  order_.reserve(boxes.size());
  for (const Box& box : boxes)
    order_.push_back(std::bit_cast<std::uint32_t>(float{box.low[3]}) & ~kNumberBits);
}

}  // namespace rp
