#include "replay/quad_cover.hpp"

#include "numeric/lanes.hpp"

namespace rp {
namespace {

// Every sample lies on a whole number of these from the target's origin.
constexpr int kEighthShift = kMaxSubpixelBits - 3;

// The quad's pixels that lie in the box.
QuadMask pixelsWithin(const PixelBox& box, glm::ivec2 origin) {
  return (origin.x < box.min.x ? 0xf0f0 : 0xffff) & (origin.x == box.max.x ? 0x0f0f : 0xffff) &
         (origin.y < box.min.y ? 0xff00 : 0xffff) & (origin.y == box.max.y ? 0x00ff : 0xffff);
}

}  // namespace

// A convex outline's edge functions, divided by the size of an eighth of a pixel and rounded down,
// which keeps each sign. Within a quad they then change by no more than 32 bits hold.
class QuadCover::Edges {
 public:
  Edges(const QuadCover& cover, const Shape& shape) : hasSamples_(cover.samples_ > 1) {
    constexpr std::int64_t kSteepest = 1 << 25;
    if (shape.core) return;
    Outline::EdgeFunctions storage;
    for (const auto& [atOrigin, perX, perY] :
         shape.outline.edgeFunctions(shape.drawsForward, storage)) {
      if (std::abs(perX) + std::abs(perY) > kSteepest) {
        count_ = 0;
        return;
      }
      const auto [across, down] = std::array{static_cast<int>(perX), static_cast<int>(perY)};
      edges_[count_++] = {across * cover.acrossEighths_ + down * cover.downEighths_,
                          atOrigin >> kEighthShift, 8 * across, 8 * down,
                          16 * (std::max(across, 0) + std::max(down, 0))};
    }
  }

  bool exist() const { return count_ > 0; }

  // Each edge rules out the quads on one side of a column.
  std::pair<int, int> columnsReached(const PixelBox& box, int row) const {
    constexpr int kScannedWholePx = 16;
    std::int64_t first = box.min.x & ~1;
    std::int64_t last = box.max.x;
    for (const Edge& edge : std::span(edges_).first(last - first > kScannedWholePx ? count_ : 0)) {
      const std::int64_t best = edge.at({0, row}) + edge.mostInQuad;
      if (edge.perColumn > 0)
        first = std::max(first, (-best / edge.perColumn - 1) & ~std::int64_t{1});
      if (edge.perColumn < 0) last = std::min(last, best / -edge.perColumn + 1);
    }
    return first <= last ? std::pair<int, int>(first, last) : std::pair(0, -1);
  }

  [[gnu::always_inline]] QuadMask covered(glm::ivec2 origin) const {
    constexpr std::int64_t kFar = 1 << 30;
    std::array<simd::I32x4, 4> outside{};  // where negative
    for (const Edge& edge : std::span(edges_).first(count_)) {
      const auto value = static_cast<int>(std::clamp(edge.at(origin), -kFar, kFar));
      const simd::I32x4 first = edge.toLanes + value;
      outside[0] |= first;
      outside[1] |= first + edge.perColumn;
      outside[2] |= first + edge.perRow;
      outside[3] |= first + (edge.perColumn + edge.perRow);
    }
    const LaneMask first = bitsOfQuad(outside[0]);
    if (!hasSamples_) return ~(first | first << 3 | first << 6 | first << 9) & 0x1111;
    return ~(first | bitsOfQuad(outside[1]) << 4 | bitsOfQuad(outside[2]) << 8 |
             bitsOfQuad(outside[3]) << 12);
  }

 private:
  struct Edge {
    simd::I32x4 toLanes;  // from a pixel's corner
    std::int64_t atOrigin;
    int perColumn;
    int perRow;
    int mostInQuad;

    std::int64_t at(glm::ivec2 pixel) const {
      return atOrigin + std::int64_t{perColumn} * pixel.x + std::int64_t{perRow} * pixel.y;
    }
  };

  bool hasSamples_;
  std::size_t count_ = 0;
  std::array<Edge, Polygon::kCapacity> edges_;
};

QuadCover::QuadCover(const cmd::Draw& draw, const Device& device, int samples)
    : samples_(samples),
      needsDepths_(draw.depth),
      nearDepth_(
          std::min(draw.rasterization.viewport.minDepth, draw.rasterization.viewport.maxDepth)),
      farDepth_(
          std::max(draw.rasterization.viewport.minDepth, draw.rasterization.viewport.maxDepth)),
      enabled_((draw.rasterization.sampleMask & firstLanes(samples)) * 0x1111) {
  const bool mirrored = samples > 1 && device.sampleDepths == SampleDepths::MirroredInX;
  for (int i = 0; i < 4; ++i) {
    const glm::ivec2 eighths =
        samples == 1 ? glm::ivec2(4 + 8 * (i % 2), 4 + 8 * (i / 2)) : device.samplePositions[i];
    acrossEighths_[i] = eighths.x;
    downEighths_[i] = eighths.y;
    depthAcrossPx_[i] = (mirrored ? 8 - eighths.x : eighths.x) / 8.0;
    depthDownPx_[i] = eighths.y / 8.0;
  }
}

QuadMask QuadCover::coveredPlainly(const Shape& shape, glm::ivec2 origin) const {
  QuadMask covered = 0;
  for (int i = 0; i < 4; ++i) {
    const glm::ivec2 corner = 8 * (origin + glm::ivec2(i % 2, i / 2));
    for (int sample = 0; sample < samples_; ++sample) {
      const glm::ivec2 eighths = corner + glm::ivec2(acrossEighths_[sample], downEighths_[sample]);
      if (shape.cover(eighths << kEighthShift) != Cover::No) covered |= 1 << (4 * i + sample);
    }
  }
  return covered;
}

[[gnu::always_inline]] inline void QuadCover::setDepths(const Shape& shape,
                                                        CoveredQuad& quad) const {
  using simd::F32x4;
  using simd::F64x4;
  const glm::dvec3 corners = shape.cornerDepths;
  const auto depthsFrom = [&](glm::ivec2 pixel) __attribute__((always_inline)) {
    const auto [second, third, sum] =
        shape.screen.weightsAt(double(pixel.x) + simd::load<F64x4>(&depthAcrossPx_),
                               double(pixel.y) + simd::load<F64x4>(&depthDownPx_));
    const F64x4 exact =
        corners.x + (second * (corners.y - corners.x) + third * (corners.z - corners.x)) / sum;
    const F32x4 depths = __builtin_convertvector(exact, F32x4) + shape.depthBias.low;
    return depths > nearDepth_ ? simd::atMost(depths, farDepth_) : simd::splat<F32x4>(nearDepth_);
  };
  if (samples_ == 1) {
    const F32x4 depths = depthsFrom(quad.origin);
    quad.depths = {depths, simd::broadcast<1>(depths), simd::broadcast<2>(depths),
                   simd::broadcast<3>(depths)};
    return;
  }
  for (int i = 0; i < 4; ++i) {
    if (samplesOfPixel(quad.covered, i) != 0) quad.depths[i] = depthsFrom(quad.pixel(i));
  }
}

void QuadCover::forEachQuad(const Shape& shape, int firstRow, int endRow,
                            const std::function<void(const CoveredQuad&)>& visit) const {
  const Edges edges(*this, shape);
  CoveredQuad quad;
  for (int row = std::max(firstRow, shape.box.min.y & ~1); row < endRow && row <= shape.box.max.y;
       row += 2) {
    auto [column, last] = edges.columnsReached(shape.box, row);
    if (!edges.exist()) {
      const glm::dvec2 reached = shape.outline.spanPx(row, row + 2);
      column = static_cast<int>(std::clamp<double>(reached.x - 1, column, last + 2)) & ~1;
      last = static_cast<int>(std::clamp<double>(reached.y, -1, last));
    }
    for (; column <= last; column += 2) {
      const glm::ivec2 origin(column, row);
      quad.covered = (edges.exist() ? edges.covered(origin) : coveredPlainly(shape, origin)) &
                     pixelsWithin(shape.box, origin) & enabled_;
      if (quad.covered == 0) continue;
      quad.origin = origin;
      if (needsDepths_) setDepths(shape, quad);
      visit(quad);
    }
  }
}

}  // namespace rp
