#include "judge/interior.hpp"

#include <atomic>
#include <glm/geometric.hpp>

#include "base/parallel.hpp"

namespace rp {
namespace {

constexpr double kMaskRadiusPx = 1;
constexpr std::size_t kOutlinesPerTask = 4096;

int firstSample(double px, int count) {
  return static_cast<int>(std::clamp<double>(std::ceil(px - kMaskRadiusPx - 0.5), 0, count));
}

int lastSample(double px, int count) {
  return static_cast<int>(std::clamp<double>(std::floor(px + kMaskRadiusPx - 0.5), -1, count - 1));
}

// A vertex between the near and the far plane, with the samples that a mark around it may reach.
struct MaskVertex {
  glm::dvec2 px;
  PixelBox reach;
};

bool isAllMarked(const PixelBox& box, Size size, std::span<const std::atomic<bool>> mask) {
  for (int y = box.min.y; y <= box.max.y; ++y) {
    for (int x = box.min.x; x <= box.max.x; ++x)
      if (!mask[indexOf({x, y}, size)].load(std::memory_order_relaxed)) return false;
  }
  return true;
}

void markSegment(glm::dvec2 from, glm::dvec2 to, Size size, std::span<std::atomic<bool>> mask) {
  if (!std::isfinite(from.x + from.y + to.x + to.y)) return;
  const glm::dvec2 along = to - from;
  const double squaredLength = glm::dot(along, along);

  const int left = firstSample(std::min(from.x, to.x), size.width);
  const int right = lastSample(std::max(from.x, to.x), size.width);
  const int lastRow = lastSample(std::max(from.y, to.y), size.height);
  for (int y = firstSample(std::min(from.y, to.y), size.height); y <= lastRow; ++y) {
    // In a fine mesh, other edges have marked nearly all of this one's pixels already.
    int unmarked = left;
    while (unmarked <= right && mask[indexOf({unmarked, y}, size)].load(std::memory_order_relaxed))
      ++unmarked;
    if (unmarked > right) continue;

    // Only the part of the segment within the radius of this row can mark it.
    const auto xAt = [&](double rowOffset, double ifLevel) {
      const double t = along.y == 0 ? ifLevel : (y + 0.5 + rowOffset - from.y) / along.y;
      return from.x + along.x * std::clamp(t, 0.0, 1.0);
    };
    const double above = xAt(-kMaskRadiusPx, 0);
    const double below = xAt(kMaskRadiusPx, 1);
    const int lastColumn = lastSample(std::max(above, below), size.width);
    for (int x = firstSample(std::min(above, below), size.width); x <= lastColumn; ++x) {
      const std::size_t index = indexOf({x, y}, size);
      if (mask[index].load(std::memory_order_relaxed)) continue;
      const glm::dvec2 offset = glm::dvec2(x + 0.5, y + 0.5) - from;
      const double t =
          squaredLength > 0 ? std::clamp(glm::dot(offset, along) / squaredLength, 0.0, 1.0) : 0;
      if (glm::distance(offset, along * t) <= kMaskRadiusPx)
        mask[index].store(true, std::memory_order_relaxed);
    }
  }
}

// Keeps the part of a polygon in clip space where dot(plane, point) >= 0.
void cut(std::vector<glm::dvec4>& polygon, const glm::dvec4& plane) {
  if (std::ranges::all_of(polygon, [&](const glm::dvec4& p) { return glm::dot(plane, p) >= 0; }))
    return;
  std::vector<glm::dvec4> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const glm::dvec4& a = polygon[i];
    const glm::dvec4& b = polygon[(i + 1) % polygon.size()];
    const double atA = glm::dot(plane, a);
    const double atB = glm::dot(plane, b);
    if (atA >= 0) kept.push_back(a);
    if ((atA >= 0) != (atB >= 0)) kept.push_back(a + (b - a) * (atA / (atA - atB)));
  }
  polygon = std::move(kept);
}

}  // namespace

std::vector<bool> boundaryMask(const Setup& setup) {
  const BoundPass& pass = setup.pass();
  std::vector<std::atomic<bool>> mask(pass.size.pixelCount());
  const auto toPx = [&](const glm::dvec4& clip) {
    return glm::dvec2((1 + clip.x / clip.w) * pass.size.width,
                      (1 - clip.y / clip.w) * pass.size.height) *
           0.5;
  };
  std::vector<std::optional<MaskVertex>> vertices(pass.vertices.size());
  parallelRuns(vertices.size(), kOutlinesPerTask, [&](std::size_t first, std::size_t end) {
    const auto [width, height] = pass.size;
    for (std::size_t vertex = first; vertex < end; ++vertex) {
      const glm::dvec4 clip = setup.stage().toExactClip(vertex);
      const glm::dvec2 px = toPx(clip);
      if (clip.z >= 0 && clip.z <= clip.w && std::isfinite(px.x + px.y))
        vertices[vertex] = {px,
                            {{firstSample(px.x, width), firstSample(px.y, height)},
                             {lastSample(px.x, width), lastSample(px.y, height)}}};
    }
  });
  parallelRuns(pass.triangleCount(), kOutlinesPerTask, [&](std::size_t first, std::size_t end) {
    std::vector<glm::dvec4> polygon;
    for (const Triangle& triangle : pass.triangles.subspan(first, end - first)) {
      const auto& [a, b, c] =
          std::tie(vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]);
      if (a && b && c) {
        if (isAllMarked({glm::min(a->reach.min, glm::min(b->reach.min, c->reach.min)),
                         glm::max(a->reach.max, glm::max(b->reach.max, c->reach.max))},
                        pass.size, mask))
          continue;
        for (const auto& [from, to] : {std::pair(a->px, b->px), {b->px, c->px}, {c->px, a->px}})
          markSegment(from, to, pass.size, mask);
        continue;
      }
      polygon.clear();
      for (const std::uint32_t corner : triangle) {
        polygon.push_back(setup.stage().toExactClip(corner));
      }
      cut(polygon, {0, 0, 1, 0});
      cut(polygon, {0, 0, -1, 1});
      for (std::size_t i = 0; i < polygon.size(); ++i) {
        markSegment(toPx(polygon[i]), toPx(polygon[(i + 1) % polygon.size()]), pass.size, mask);
      }
    }
  });
  return {mask.begin(), mask.end()};
}

InteriorGate judgeInterior(const Image& reference, const Image& device,
                           const std::vector<bool>& mask,
                           const std::optional<InteriorBounds>& bounds,
                           std::span<const Cause> causes) {
  InteriorGate gate;
  bool finite = true;
  double squaredErrors = 0;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    const Pixel expected = reference[i];
    const Pixel actual = device[i];
    const bool tied = !causes.empty() && causes[i] == Cause::DepthTie;
    if (!tied && actual.id != expected.id) ++gate.idMismatches;
    if (mask[i] || tied) ++gate.excluded;
    const bool interior = !mask[i] && !tied && expected.isForeground();
    if (interior) ++gate.samples;
    if (!expected.isFinite() || !actual.isFinite()) {
      finite = false;
    } else if (interior) {
      const PixelDifference difference(expected, actual);
      gate.maxColorError = std::max(gate.maxColorError, difference.color);
      gate.maxPositionError = std::max(gate.maxPositionError, difference.position);
      gate.maxDepthError = std::max(gate.maxDepthError, difference.depth);
      const glm::dvec3 error = glm::dvec3(actual.color) - glm::dvec3(expected.color);
      squaredErrors += glm::dot(error, error);
    }
  }
  if (gate.samples > 0) gate.mse = squaredErrors / (3.0 * static_cast<double>(gate.samples));

  if (!finite) {
    gate.verdict = Verdict::Fail;
  } else if (bounds && gate.samples >= kMinInteriorSamples) {
    gate.verdict =
        passIf(gate.idMismatches == 0 && gate.maxColorError <= bounds->color &&
               gate.maxPositionError <= bounds->position && gate.maxDepthError <= bounds->depth);
  }
  return gate;
}

}  // namespace rp
