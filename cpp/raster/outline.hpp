#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>

#include "raster/clip.hpp"

namespace rp {

// Outlines and samples lie on the finest grid that a device may have.
inline constexpr int kOutlineUnitsPerPx = 1 << kMaxSubpixelBits;

// Where a corner may have snapped to, in outline units from the target's row 0 and column 0.
struct GridBox {
  glm::ivec2 low{0};
  glm::ivec2 high{0};

  static GridBox between(glm::dvec2 lowPx, glm::dvec2 highPx);
  bool isPoint() const { return low == high; }
  glm::dvec2 centerPx() const { return glm::dvec2(low + high) / (2.0 * kOutlineUnitsPerPx); }
  bool operator==(const GridBox&) const = default;
};

enum class Cover : std::uint8_t { No, Possibly, Surely };

// A triangle or a clipped polygon on the grid, drawn as a fan. It winds forward if it turns from
// the direction of columns toward that of rows.
class Outline {
 public:
  void add(const GridBox& corner);
  std::span<const GridBox> corners() const { return {corners_.data(), corners_.data() + count_}; }

  // Call once, after the last corner. The rule is as seen with row 0 at the top. The fan starts
  // at the first corner, unless `anyFan` is set.
  void close(FillRule rule, bool anyFan);
  bool mayWind(bool forward) const { return forward ? mayWindForward_ : mayWindBackward_; }
  Cover cover(glm::ivec2 sample, bool forward) const;

  // A sample is inside an edge where this is not negative.
  struct EdgeFunction {
    std::int64_t atOrigin;
    std::int64_t perX;
    std::int64_t perY;
  };
  using EdgeFunctions = std::array<EdgeFunction, Polygon::kCapacity>;
  // Of a convex outline whose corners are points, one for each corner. Any other has none.
  std::span<const EdgeFunction> edgeFunctions(bool forward, EdgeFunctions& storage) const;

  // The least and the greatest X, in pixels, that it may reach between two heights.
  glm::dvec2 spanPx(double fromYPx, double toYPx) const;

 private:
  Cover side(int from, int to, glm::ivec2 sample, bool forward) const;
  Cover inTriangle(int a, int b, int c, glm::ivec2 sample, bool forward) const;

  std::array<GridBox, Polygon::kCapacity> corners_;
  int count_ = 0;
  FillRule rule_ = FillRule::TopLeft;
  bool mayWindForward_ = false;
  bool mayWindBackward_ = false;
  bool mayBeConcave_ = false;
  bool anyFan_ = false;
  double radiusPx_ = 0;  // of the largest box
};

}  // namespace rp
