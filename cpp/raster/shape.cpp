#include "raster/shape.hpp"

#include <glm/geometric.hpp>

#include "numeric/float_format.hpp"
#include "shader/range_operations.hpp"

namespace rp {
namespace {

// A device with more subpixel bits may have fewer for a larger viewport, but not under this many.
constexpr int kSureSubpixelBits = 8;

FillRule upsideDown(FillRule rule) {
  switch (rule) {
    case FillRule::TopLeft: return FillRule::BottomLeft;
    case FillRule::BottomLeft: return FillRule::TopLeft;
    case FillRule::TopRight: return FillRule::BottomRight;
    case FillRule::BottomRight: return FillRule::TopRight;
    default: return rule;
  }
}

ClipVolume volumeOf(const cmd::Rasterization& state, DeviceProfile profile) {
  profile.depthClipping = DepthClipping::Geometric;
  const glm::vec2 size = glm::clamp(state.viewport.sizePx, 1.0F, 16384.0F);
  return {profile,
          {static_cast<int>(size.x), static_cast<int>(size.y)},
          state.clipsDepth ? DepthRange::Applies : DepthRange::Ignored};
}

PixelBox boxBetween(glm::dvec2 fromPx, glm::dvec2 toPx) {
  return {glm::ivec2(glm::clamp(glm::floor(fromPx), -1e9, 1e9)),
          glm::ivec2(glm::clamp(glm::ceil(toPx), -1e9, 1e9)) - 1};
}

}  // namespace

PixelBox drawableBox(const cmd::Rasterization& state, glm::ivec2 targetSize) {
  const glm::dvec2 origin = state.viewport.originPx;
  const PixelBox box = boxBetween(origin, origin + glm::dvec2(state.viewport.sizePx))
                           .within({{0, 0}, targetSize - 1});
  if (!state.scissor) return box;
  const glm::dvec2 from = state.scissor->origin;
  return box.within(boxBetween(from, from + glm::dvec2(state.scissor->size)));
}

Cover Shape::cover(glm::ivec2 sampleUnits) const {
  Cover result = drawsForward ? outline.cover(sampleUnits, true) : Cover::No;
  if (drawsBackward) result = std::max(result, outline.cover(sampleUnits, false));
  const bool inCore =
      !core || (result != Cover::No && core->cover(sampleUnits, true) == Cover::Surely);
  const bool mayBeLost = sampleUnits.x < sureFromUnits.x || sampleUnits.y < sureFromUnits.y;
  return doubtful || mayBeLost || !inCore ? std::min(result, Cover::Possibly) : result;
}

ShapeSetup::ShapeSetup(const cmd::Draw& draw, const Device& device, Domain domain,
                       glm::ivec2 targetSize, int samples, Pace pace)
    : draw_(&draw),
      device_(&device),
      ranged_(domain == Domain::Ranged),
      quick_(pace == Pace::Quick),
      gl_(device.raster.api == Api::WebGl2),
      samples_(samples),
      targetSize_(targetSize),
      drawable_(drawableBox(draw.rasterization, targetSize)),
      rule_(gl_ ? upsideDown(device.raster.fillRule) : device.raster.fillRule),
      volume_(volumeOf(draw.rasterization, device.raster)) {}

ShapeSetup::Projected ShapeSetup::project(const ClipRange& clip) const {
  const cmd::Viewport& viewport = draw_->rasterization.viewport;
  const glm::vec2 half = viewport.sizePx * 0.5F;
  const float depths = viewport.maxDepth - viewport.minDepth;
  const glm::vec3 scale(half.x, gl_ ? half.y : -half.y, gl_ ? depths * 0.5F : depths);
  const glm::vec3 center(viewport.originPx + half, viewport.minDepth + (gl_ ? scale.z : 0));
  // A shader that puts a sky on the far plane gives z the very value of w.
  const bool onFarPlane = clip[2].low == clip[3].low && clip[2].high == clip[3].high;
  const auto axis = [&](int i) -> FloatRange {
    const bool isOne = i == 2 && onFarPlane;
    if (!ranged_) {
      const float window = (isOne ? 1 : clip[i].low * (1 / clip[3].low)) * scale[i] + center[i];
      return {window, window};
    }
    // The offset may be added before the scale, or after.
    const FloatRange ndc = isOne ? FloatRange{1, 1} : ranges::divide(clip[i], clip[3]);
    const FloatRange factor = FloatRange::point(scale[i]);
    const FloatRange after =
        ranges::add(ranges::multiply(ndc, factor), FloatRange::point(center[i]));
    if (i == 2 && !gl_) return after;
    const float toCorner = scale[i] < 0 && i < 2 ? -1 : 1;
    return hull(after, ranges::add(ranges::multiply(ranges::add(ndc, {toCorner, toCorner}), factor),
                                   FloatRange::point(center[i] - toCorner * scale[i])));
  };
  return {{axis(0), axis(1)}, axis(2), clip[3]};
}

// `toward` is -1 for the least place that a device may snap to, 1 for the greatest, and 0 for the
// likeliest.
glm::dvec2 ShapeSetup::snapped(glm::dvec2 px, int toward) const {
  const DeviceProfile& profile = device_->raster;
  const auto onGrid = [&](int bits) {
    const bool approximate = profile.snapRounding == SnapRounding::Approximate;
    const glm::dvec2 steps =
        px * powerOfTwo(bits) + (approximate ? toward * kApproximateSnapSteps : 0);
    const glm::dvec2 whole = profile.snapRounding == SnapRounding::Down ? glm::floor(steps)
                             : profile.snapRounding == SnapRounding::NearestUp
                                 ? glm::floor(steps + 0.5)
                                 : glm::dvec2(std::nearbyint(steps.x), std::nearbyint(steps.y));
    return whole * powerOfTwo(-bits);
  };
  glm::dvec2 result = onGrid(profile.subpixelBits);
  for (int bits = kSureSubpixelBits; toward != 0 && bits < profile.subpixelBits; ++bits)
    result = toward < 0 ? glm::min(result, onGrid(bits)) : glm::max(result, onGrid(bits));
  return result;
}

LooseCorner ShapeSetup::planeCornerOf(const Projected& projected) const {
  glm::dvec2 low = projected.lowPx();
  glm::dvec2 high = projected.highPx();
  if (device_->raster.planes == PlaneSource::Snapped) {
    low = snapped(low, ranged_ ? -1 : 0);
    high = snapped(high, ranged_ ? 1 : 0);
  }
  const double w = 0.5 * (double{projected.w.low} + projected.w.high);
  return {0.5 * (low + high), w, 0.5 * (high - low), (projected.w.high - w) / std::abs(w)};
}

ClipRange ShapeSetup::rangeOf(const glm::vec4& clip, const glm::dvec4& error) const {
  ClipRange range;
  for (int i = 0; i < 4; ++i)
    range[i] =
        ranged_ ? enclosing(clip[i] - error[i], clip[i] + error[i]) : FloatRange{clip[i], clip[i]};
  return range;
}

Cover ShapeSetup::holdWithinDepth(const ClipRange& clip, glm::vec4& center) const {
  const FloatRange z = clip[2];
  const FloatRange w = clip[3];
  const FloatRange near = gl_ ? ranges::negate(w) : FloatRange{0, 0};
  if (!draw_->rasterization.clipsDepth) return Cover::No;
  if (z.low > w.high || z.high < near.low || w.high < 0) return Cover::Surely;
  if ((z.low == w.low && z.high == w.high) || (z.high <= w.low && z.low >= near.high))
    return Cover::No;
  center.z = std::min(std::max(center.z, gl_ ? -center.w : 0), center.w);
  return Cover::Possibly;
}

void ShapeSetup::setPlanes(Shape& shape, const std::array<LooseCorner, 3>& corners,
                           const std::array<Projected, 3>& projected,
                           const Barycentrics::Looseness& looseness) const {
  shape.perspective = {corners, Interpolation::Perspective};
  shape.screen = {corners, Interpolation::Affine};
  CornerValues depths;
  for (int i = 0; i < 3; ++i) {
    depths[i] = projected[i].depth;
    shape.cornerDepths[i] = 0.5 * (double{depths[i].low} + depths[i].high);
    shape.inverseWs[i] = ranged_ ? ranges::divide({1, 1}, projected[i].w)
                                 : FloatRange::point(1 / projected[i].w.low);
  }
  if (!ranged_) return;
  shape.perspective.bound(corners, looseness);
  shape.screen.bound(corners, looseness);

  // A plane through three equal depths has no slope, and so no error. Any other's is greatest at a
  // corner of the outline.
  const FloatRange all = hull(depths[0], hull(depths[1], depths[2]));
  if (all.isPoint()) return;
  for (const GridBox& corner : shape.outline.corners()) {
    const glm::dvec2 px = corner.centerPx();
    const FloatRange depth =
        shape.screen.range(shape.screen.boundedAt(px, shape.sampleWithinPx), depths);
    const double error = depth.isBounded() ? 0.5 * (double{depth.high} - depth.low) : kInfinity;
    shape.depthError = std::max(shape.depthError, error + shape.cutDepthError);
  }
}

// The unit depends on the format, and for a float on the primitive's depth. A device takes the
// slope as the larger of its components, or as its length.
void ShapeSetup::setDepthBias(Shape& shape) const {
  const cmd::DepthBias& bias = draw_->rasterization.depthBias;
  if (!draw_->depth || (bias.constant == 0 && bias.slopeScale == 0)) return;
  const glm::dvec2 slope = glm::abs(shape.screen.slope(shape.cornerDepths));
  const double steepest = std::max(slope.x, slope.y);
  const glm::dvec3 depths = glm::abs(shape.cornerDepths);
  const bool coarse = draw_->depth->surface.format == TexelFormat::Depth16Unorm;
  const double unit =
      coarse ? 0x1p-16 : kF32.spacing(std::min(std::max({depths.x, depths.y, depths.z}), 1.0));
  FloatRange total =
      FloatRange::point(static_cast<float>(bias.constant * unit + bias.slopeScale * steepest));
  if (ranged_) {
    const double slopeError = shape.depthError * glm::length(shape.screen.slope({1, -1, 0})) +
                              shape.depthError * glm::length(shape.screen.slope({0, 1, -1}));
    const FloatRange units =
        coarse ? FloatRange{0x1p-16F, 0x1.0002p-15F} : FloatRange{0, 0x1.0002p-23F};
    const FloatRange slopes =
        enclosing(std::max(steepest - slopeError, 0.0), glm::length(slope) + slopeError);
    total = ranges::add(ranges::multiply(FloatRange::point(bias.constant), units),
                        bias.slopeScale == 0
                            ? FloatRange{}
                            : ranges::multiply(FloatRange::point(bias.slopeScale), slopes));
  }
  const auto clamped = [&](float x) {
    return bias.clamp > 0 ? std::min(x, bias.clamp)
                          : (bias.clamp < 0 ? std::max(x, bias.clamp) : x);
  };
  shape.depthBias = ranged_ || total.isBounded()
                        ? FloatRange{clamped(total.low), clamped(total.high)}
                        : FloatRange{};
}

// Gives whether it reaches any pixel that can be drawn.
bool ShapeSetup::close(Shape& shape) const {
  shape.outline.close(rule_, ranged_);
  shape.drawsForward = shape.outline.mayWind(true);
  shape.drawsBackward = shape.outline.mayWind(false);
  if (!shape.drawsForward && !shape.drawsBackward) return false;
  glm::ivec2 low = shape.outline.corners()[0].low;
  glm::ivec2 high = low;
  for (const GridBox& corner : shape.outline.corners()) {
    low = glm::min(low, corner.low);
    high = glm::max(high, corner.high);
  }
  const int toSample = samples_ == 1 ? kOutlineUnitsPerPx / 2 : 0;
  shape.box = PixelBox{(low + std::max(toSample - 1, 0)) >> kMaxSubpixelBits,
                       (high - toSample) >> kMaxSubpixelBits}
                  .within(drawable_);
  return !shape.box.empty();
}

std::optional<Shape> ShapeSetup::anywhere() const {
  Shape shape{.mayFaceBack = true, .doubtful = true, .anywhere = true, .depthError = kInfinity};
  const glm::dvec2 size = targetSize_;
  for (const glm::dvec2 px : {glm::dvec2(0), glm::dvec2(size.x, 0), size, glm::dvec2(0, size.y)})
    shape.outline.add(GridBox::between(px, px));
  return close(shape) ? std::optional(shape) : std::nullopt;
}

}  // namespace rp
