#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "judge/bound.hpp"

namespace rp {

// What one triangle gives at one pixel, and how far off a device may be. The default is the
// background, which is exact.
struct Fragment {
  std::uint32_t triangle = kNoTriangle;
  Pixel value;
  PixelBound bound;

  bool agreesWith(const Pixel& actual) const { return agrees(value, bound, actual); }
  double nearestDepth() const { return std::max(0.0, value.depth - bound.depth); }
  double farthestDepth() const { return std::max(0.0, value.depth + bound.depth); }
};

// Several can agree where few values are judged. Null when none does.
const Fragment* nearestAgreeing(const std::vector<Fragment>& fragments, const Pixel& actual);

// Farther than an edge moves when both its ends land one step away along both axes.
inline constexpr double kEdgeMarginSteps = 1.5;

// One triangle, for the judge to ask about single pixels. `setup` must outlive it.
class Surface {
 public:
  Surface(const Setup& setup, std::uint32_t triangle);

  const TriangleSetup& triangle() const { return triangle_; }
  bool covers(PixelXy pixel) const { return setup_->covers(triangle_, pixel); }

  // Snapping can dent a clipped sliver. What it covers then depends on the vertex that a device
  // starts its fan from, though every fan covers the inside of its outline.
  struct Fans {
    bool some;
    bool every;
  };
  Fans fansCovering(PixelXy pixel) const;

  // From each edge of the snapped polygon to the sample, in subpixel steps; positive inside.
  std::vector<double> edgeDistances(PixelXy pixel) const;
  // The least of those. A sample in a dent counts as on the edge.
  double stepsInside(PixelXy pixel) const;

  // These also work at pixels that are not covered, but not for a triangle without planes.
  Fragment fragmentAt(PixelXy pixel) const;
  // For a clipped triangle: the fragments of devices that build planes from the clipped polygon,
  // one for each three of its vertices that enclose the sample.
  std::vector<Fragment> fragmentsOfClippedPlanes(PixelXy pixel) const;

  // False only when no landing of the vertices could give `actual` at this pixel.
  bool couldGive(PixelXy pixel, const Pixel& actual) const;

 private:
  Fragment fragmentOf(const Planes& planes, const ErrorModel& errors, PixelXy pixel) const;
  template <class Visit>
  void forEachDistance(PixelXy pixel, Visit visit) const;
  double stepsInsideHull(PixelXy pixel) const;

  const Setup* setup_;
  TriangleSetup triangle_;
  std::array<glm::dvec2, Polygon::kCapacity> outlinePx_{};
  double clockwiseArea_ = 0;
  bool dented_ = false;
  mutable std::optional<ErrorModel> errors_;  // worked out when first asked for
};

// The surfaces that were asked for lately. `setup` must outlive it.
class SurfaceCache {
 public:
  explicit SurfaceCache(const Setup& setup) : setup_(&setup) {}

  const std::shared_ptr<const Surface>& operator[](std::uint32_t triangle);
  void clear();

 private:
  const Setup* setup_;
  std::vector<std::shared_ptr<const Surface>> slots_;
  std::vector<std::uint32_t> filledSlots_;
};

}  // namespace rp
