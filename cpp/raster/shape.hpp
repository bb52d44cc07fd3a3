#pragma once

#include <optional>

#include "gpu/device.hpp"
#include "raster/barycentrics.hpp"
#include "raster/coverage.hpp"
#include "raster/outline.hpp"
#include "texture/memory.hpp"

namespace rp {

// A vertex's clip position. In the nominal domain each range is a point.
using ClipRange = std::array<FloatRange, 4>;

// A triangle, a line or a point, ready to be sampled. Pixels are counted in the target's own rows.
struct Shape {
  Outline outline;
  // Where the specifications leave a line's outline open: the part that every device draws.
  std::optional<Outline> core;
  glm::ivec2 sureFromUnits{0};  // a device may lose the samples in columns and rows before these
  PixelBox box;
  bool drawsForward = false;  // which windings of the outline are left after culling
  bool drawsBackward = false;
  bool mayFaceFront = true;
  bool mayFaceBack = false;
  bool doubtful = false;  // a device may drop it whole
  bool mayBeCutByDepth = false;
  bool anywhere = false;  // not even its place is known

  std::array<int, 3> vertices{0, 1, 2};  // of the primitive, for each corner of the planes
  Barycentrics perspective;
  Barycentrics screen;
  CornerValues inverseWs{};
  double sampleWithinPx = 0;  // of a line, whose values a device may take from across its width

  glm::dvec3 cornerDepths{0};  // in the viewport's range
  double depthError = 0;
  double cutDepthError = 0;  // the part of that which comes from corners made by clipping
  FloatRange depthBias;

  std::array<FloatRange, 2> pointCenterPx{};
  FloatRange pointSizePx;

  Cover cover(glm::ivec2 sampleUnits) const;
  // Before bias and clamping.
  double depthAt(glm::dvec2 px) const { return Barycentrics::value(screen.at(px), cornerDepths); }
};

// The pixels within the target, the scissor and the viewport.
PixelBox drawableBox(const cmd::Rasterization& state, glm::ivec2 targetSize);

// Clips, projects, snaps and culls the primitives of one draw. Any number of threads may use it.
class ShapeSetup {
 public:
  ShapeSetup(const cmd::Draw& draw, const Device& device, Domain domain, glm::ivec2 targetSize,
             int samples, Pace pace = Pace::Plain);

  // Each gives nothing if no sample can be covered.
  std::optional<Shape> triangle(std::array<ClipRange, 3> corners) const;
  std::optional<Shape> line(const std::array<ClipRange, 2>& ends) const;
  std::optional<Shape> point(const ClipRange& center, FloatRange sizePx) const;
  std::optional<Shape> anywhere() const;

 private:
  struct Projected {
    std::array<FloatRange, 2> px;
    FloatRange depth;
    FloatRange w;

    glm::dvec2 lowPx() const { return {px[0].low, px[1].low}; }
    glm::dvec2 highPx() const { return {px[0].high, px[1].high}; }
  };

  Projected project(const ClipRange& clip) const;
  glm::dvec2 snapped(glm::dvec2 px, int toward) const;
  LooseCorner planeCornerOf(const Projected& projected) const;
  ClipRange rangeOf(const glm::vec4& clip, const glm::dvec4& error) const;
  // Whether the near or the far plane cuts it off. It is moved onto the plane if that is only
  // possible.
  Cover holdWithinDepth(const ClipRange& clip, glm::vec4& center) const;
  bool clipOutline(const std::array<ClipRange, 3>& corners, Shape& shape,
                   Barycentrics::Looseness& looseness) const;
  bool isSurelyCulled(const std::array<ClipRange, 3>& corners) const;
  bool outlineUnclipped(const std::array<ClipRange, 3>& corners, Shape& shape) const;
  void setPlanes(Shape& shape, const std::array<LooseCorner, 3>& corners,
                 const std::array<Projected, 3>& projected,
                 const Barycentrics::Looseness& looseness) const;
  void setDepthBias(Shape& shape) const;
  bool close(Shape& shape) const;

  const cmd::Draw* draw_;
  const Device* device_;
  bool ranged_;
  bool quick_;
  bool gl_;
  int samples_;
  glm::ivec2 targetSize_;
  PixelBox drawable_;
  FillRule rule_;  // as seen with row 0 at the top
  ClipVolume volume_;
};

}  // namespace rp
