#include <glm/geometric.hpp>

#include "raster/shape.hpp"
#include "shader/range_operations.hpp"

namespace rp {
namespace {

// Of a line, Direct3D's multisampled one is the widest.
constexpr double kWidestLine = 1.4;
// Every device draws points this large, and none draws them larger than the second.
constexpr float kSurePointSizePx = 255;
constexpr float kLargestPointSizePx = 8192;

ClipVertex clipVertexOf(const ClipRange& clip, glm::dvec3 weights = {}) {
  glm::vec4 center;
  glm::dvec4 error;
  for (int i = 0; i < 4; ++i) {
    center[i] = static_cast<float>(0.5 * (double{clip[i].low} + clip[i].high));
    error[i] = std::max(double{clip[i].high} - center[i], double{center[i]} - clip[i].low);
  }
  return {center, error, weights};
}

bool isKnown(const ClipRange& clip) {
  return std::ranges::all_of(clip, &FloatRange::isBounded);
}

// A corner in the eye's own plane has no projection. One a hair away gives the same planes.
ClipRange offTheEye(ClipRange clip) {
  const float hair = 0x1p-40F * (clip[0].largestMagnitude() + clip[1].largestMagnitude() + 1);
  if (clip[3].isPoint() && clip[3].low == 0) clip[3] = {-hair, -hair};
  return clip;
}

// From `from` to `to`, and `halfWidth` to either side. It winds forward.
Outline band(glm::dvec2 from, glm::dvec2 to, glm::dvec2 halfWidth) {
  const glm::dvec2 along = to - from;
  if (along.x * halfWidth.y < along.y * halfWidth.x) halfWidth = -halfWidth;
  Outline outline;
  for (const glm::dvec2 px : {from - halfWidth, to - halfWidth, to + halfWidth, from + halfWidth})
    outline.add(GridBox::between(px, px));
  return outline;
}

// How far along a line it surely enters the viewport, and how far along it may leave.
glm::dvec2 spanWithin(const cmd::Viewport& viewport, glm::dvec2 fromPx, glm::dvec2 along,
                      double lengthPx, double marginPx) {
  glm::dvec2 span(0, lengthPx);
  for (int axis = 0; axis < 2; ++axis) {
    const double toLow = viewport.originPx[axis] + marginPx - fromPx[axis];
    const double toHigh = toLow + viewport.sizePx[axis] - 2 * marginPx;
    if (along[axis] == 0) {
      if (toLow > 0 || toHigh < 0) return {0, 0};
      continue;
    }
    const auto [enters, leaves] = std::minmax({toLow / along[axis], toHigh / along[axis]});
    span = {std::max(span.x, enters), std::min(span.y, leaves)};
  }
  return span;
}

}  // namespace

// Gives false if the outline is not known.
bool ShapeSetup::clipOutline(const std::array<ClipRange, 3>& corners, Shape& shape,
                             Barycentrics::Looseness& looseness) const {
  ClipTriangle triangle;
  bool cutByDepth = false;
  bool vague = false;
  bool inFront = true;
  const glm::dvec2 half = glm::dvec2(draw_->rasterization.viewport.sizePx) * 0.5;
  for (int i = 0; i < 3; ++i) {
    glm::dvec3 weights(0);
    weights[i] = 1;
    triangle[i] = clipVertexOf(corners[i], weights);
    const Cover cut = holdWithinDepth(corners[i], triangle[i].clip);
    cutByDepth = cutByDepth || cut == Cover::Surely;
    shape.mayBeCutByDepth = shape.mayBeCutByDepth || cut == Cover::Possibly;
    vague = vague || glm::dot(glm::dvec2(triangle[i].error), half) > triangle[i].clip.w / 8;
    inFront = inFront && corners[i][3].low > 0;
  }
  // The clipper follows the middle of each range, which says too little of a wide one.
  const bool unclipped = vague && inFront && !cutByDepth;
  Polygon polygon{.storage = {triangle[0], triangle[1], triangle[2]}, .count = 3};
  if (!unclipped) polygon = volume_.clip(triangle);

  // Neither the size of a guard band nor where else a device cuts is known, and a cut is snapped.
  const DeviceProfile& profile = device_->raster;
  const bool cutsElsewhere =
      profile.clipping != Clipping::Viewport || profile.depthClipping == DepthClipping::PerPixel;
  const int toward = ranged_ ? 1 : 0;
  for (const ClipVertex& vertex : polygon.vertices()) {
    const int corner = vertex.weights.y == 1 ? 1 : (vertex.weights.z == 1 ? 2 : 0);
    const Projected at =
        project(vertex.madeByClipping ? rangeOf(vertex.clip, vertex.error) : corners[corner]);
    if (ranged_ && !(at.px[0].isBounded() && at.px[1].isBounded())) return false;
    const bool outside = vertex.madeByClipping ||
                         std::max(std::abs(vertex.clip.x), std::abs(vertex.clip.y)) > vertex.clip.w;
    const double recutPx =
        ranged_ && outside && (cutsElsewhere || unclipped) ? profile.stepPx() : 0;
    shape.outline.add(GridBox::between(snapped(at.lowPx(), -toward) - recutPx,
                                       snapped(at.highPx(), toward) + recutPx));
    if (!ranged_ || (!polygon.clipped && recutPx == 0)) continue;

    // Planes may come from the polygon's corners. Each may be off the triangle's plane, and
    // snapped.
    const Projected inPlane = project(rangeOf(vertex.clip, vertex.offPlaneError));
    glm::dvec2 slidePx = 0.5 * (inPlane.highPx() - inPlane.lowPx()) + recutPx;
    if (profile.planes == PlaneSource::Snapped)
      slidePx +=
          glm::max(snapped(at.highPx(), 1) - at.lowPx(), at.highPx() - snapped(at.lowPx(), -1));
    looseness.slidePx = glm::max(looseness.slidePx, slidePx);
    looseness.relativeWError =
        std::max(looseness.relativeWError, vertex.offPlaneError.w / vertex.clip.w);
    looseness.relativeValueError = 3 * kRounding;
    shape.cutDepthError =
        std::max(shape.cutDepthError, 0.5 * (double{inPlane.depth.high} - inPlane.depth.low));
  }
  return true;
}

// A cheap test that spares most back faces their setup. It only answers for a triangle that is not
// clipped, and whose winding no rounding or snapping can turn.
bool ShapeSetup::isSurelyCulled(const std::array<ClipRange, 3>& corners) const {
  const cmd::Rasterization& state = draw_->rasterization;
  const glm::vec2 half = state.viewport.sizePx * 0.5F;
  const float reachPx = glm::length(state.viewport.originPx) + 2 * glm::length(half);
  if ((!state.cullsBack && !state.cullsFront) || half.x <= 0 || half.y <= 0 || !(reachPx < 0x1p14F))
    return false;
  std::array<glm::vec2, 3> px{};
  float widthNdc = 0;
  for (int i = 0; i < 3; ++i) {
    const auto& [x, y, z, w] = corners[i];
    const float inside = 0.999F * w.low;
    if (!(w.low > 0x1p-60F && w.high < 0x1p60F && x.largestMagnitude() < inside &&
          y.largestMagnitude() < inside && z.high < w.low && z.low > (gl_ ? -w.low : 0)))
      return false;
    const float inverse = 1 / w.low;
    px[i] = glm::vec2(x.low, y.low) * inverse * half;
    widthNdc = std::max(widthNdc, (x.high - x.low + (y.high - y.low) + (w.high - w.low)) * inverse);
  }
  const float stepPx = std::max(static_cast<float>(device_->raster.stepPx()), 0x1p-8F);
  const float movePx = stepPx + reachPx * (widthNdc + 0x1p-18F);
  const glm::vec2 u = px[1] - px[0];
  const glm::vec2 v = px[2] - px[0];
  const float counterClockwise = u.x * v.y - u.y * v.x;
  const float doubt =
      2 * movePx * (std::abs(u.x) + std::abs(u.y) + std::abs(v.x) + std::abs(v.y) + 4 * movePx);
  const bool facesFront = (counterClockwise > 0) == state.frontIsCounterClockwise;
  return std::abs(counterClockwise) > doubt && (facesFront ? state.cullsFront : state.cullsBack);
}

// The quick way for a nominal triangle. Gives false if it needs clipping.
bool ShapeSetup::outlineUnclipped(const std::array<ClipRange, 3>& corners, Shape& shape) const {
  for (const ClipRange& corner : corners) {
    glm::vec4 clip(corner[0].low, corner[1].low, corner[2].low, corner[3].low);
    if (volume_.outcode(clip) != 0 || holdWithinDepth(corner, clip) != Cover::No) return false;
  }
  for (const ClipRange& corner : corners) {
    const glm::dvec2 px = snapped(project(corner).lowPx(), 0);
    shape.outline.add(GridBox::between(px, px));
  }
  return true;
}

std::optional<Shape> ShapeSetup::triangle(std::array<ClipRange, 3> corners) const {
  if (!std::ranges::all_of(corners, isKnown)) return ranged_ ? anywhere() : std::nullopt;
  if (quick_ && isSurelyCulled(corners)) return std::nullopt;
  Shape shape;
  Barycentrics::Looseness looseness{.targetSizePx = targetSize_};
  if (!(quick_ && !ranged_ && outlineUnclipped(corners, shape)) &&
      !clipOutline(corners, shape, looseness))
    return anywhere();
  if (!close(shape)) return std::nullopt;

  // With row 0 at the bottom, forward is counter-clockwise.
  const cmd::Rasterization& state = draw_->rasterization;
  const bool frontIsForward = state.frontIsCounterClockwise == gl_;
  bool& drawsFront = frontIsForward ? shape.drawsForward : shape.drawsBackward;
  bool& drawsBack = frontIsForward ? shape.drawsBackward : shape.drawsForward;
  shape.mayFaceFront = drawsFront = drawsFront && !state.cullsFront;
  shape.mayFaceBack = drawsBack = drawsBack && !state.cullsBack;
  if (!drawsFront && !drawsBack) return std::nullopt;

  std::array<Projected, 3> projected;
  std::array<LooseCorner, 3> planeCorners;
  for (int i = 0; i < 3; ++i) {
    projected[i] = project(offTheEye(corners[i]));
    planeCorners[i] = planeCornerOf(projected[i]);
    // The polygon's snapped corners are then measured from where the planes really are.
    if (looseness.relativeValueError > 0 && device_->raster.planes == PlaneSource::Snapped) {
      const glm::dvec2 unsnapped = 0.5 * (projected[i].lowPx() + projected[i].highPx());
      planeCorners[i].slidePx += glm::abs(planeCorners[i].px - unsnapped);
      planeCorners[i].px = unsnapped;
    }
  }
  setPlanes(shape, planeCorners, projected, looseness);
  if (!ranged_ && !shape.screen.exists()) return std::nullopt;
  setDepthBias(shape);
  return shape;
}

std::optional<Shape> ShapeSetup::line(const std::array<ClipRange, 2>& ends) const {
  if (!std::ranges::all_of(ends, isKnown)) return ranged_ ? anywhere() : std::nullopt;
  if (device_->losesLinesFromBehindTheEye && std::min(ends[0][3].high, ends[1][3].high) < 0)
    return std::nullopt;
  Shape shape{.vertices = {0, 1, 0}};
  ClipTriangle flat{clipVertexOf(ends[0], {1, 0, 0}), clipVertexOf(ends[1], {0, 1, 0})};
  for (int i = 0; i < 2; ++i)
    shape.mayBeCutByDepth =
        holdWithinDepth(ends[i], flat[i].clip) == Cover::Possibly || shape.mayBeCutByDepth;
  flat[2] = flat[0];

  // It is clipped as a flat triangle, a little outside the viewport, as its width may reach in.
  const cmd::Rasterization& state = draw_->rasterization;
  const double width = std::clamp(double{state.lineWidthPx}, 1.0, double{kSurePointSizePx});
  const glm::vec4 shrink(
      state.viewport.sizePx / (state.viewport.sizePx + static_cast<float>(2 * width + 4)), 1, 1);
  for (ClipVertex& vertex : flat) vertex.clip *= shrink;
  const Polygon kept = volume_.clip(flat);
  if (kept.count == 0) return std::nullopt;
  const auto [first, last] =
      std::ranges::minmax(kept.vertices(), {}, [](const ClipVertex& v) { return v.weights.y; });
  std::array<glm::dvec2, 2> px;
  double marginPx = device_->raster.stepPx();
  for (int i = 0; i < 2; ++i) {
    const ClipVertex& end = i == 0 ? first : last;
    const Projected at =
        project(end.madeByClipping ? rangeOf(end.clip / shrink, end.error) : ends[i]);
    px[i] = ranged_ ? 0.5 * (at.lowPx() + at.highPx()) : snapped(at.lowPx(), 0);
    marginPx += 0.5 * glm::length(at.highPx() - at.lowPx());
  }
  const double length = glm::distance(px[0], px[1]);
  if (!std::isfinite(length + marginPx)) return ranged_ ? anywhere() : std::nullopt;
  if (length == 0 && !ranged_) return std::nullopt;

  const glm::dvec2 along = length > 0 ? (px[1] - px[0]) / length : glm::dvec2(1, 0);
  const glm::dvec2 across(-along.y, along.x);
  const bool mostlyAcross = std::abs(along.x) >= std::abs(along.y);
  const bool parallelogram = samples_ == 1 && device_->lineShape == LineShape::Parallelogram;
  if (!ranged_) {
    shape.outline =
        band(px[0], px[1],
             0.5 * width * (parallelogram ? glm::dvec2(!mostlyAcross, mostlyAcross) : across));
  } else {
    const glm::dvec2 endPx = along * (0.5 * width + 0.5 + marginPx);
    shape.outline = band(px[0] - endPx, px[1] + endPx,
                         across * (0.5 * width * (samples_ > 1 ? kWidestLine : 1) + marginPx));
    const double surePx = 0.5 * width * std::max(std::abs(along.x), std::abs(along.y)) - marginPx;
    // A device may end it where its middle leaves the viewport.
    const glm::dvec2 seenPx = spanWithin(state.viewport, px[0], along, length, marginPx);
    const bool hasCore = surePx > 0 && seenPx.y - seenPx.x > 2 * glm::length(endPx);
    const glm::dvec2 seenFrom = px[0] + along * seenPx.x;
    const glm::dvec2 seenTo = px[0] + along * seenPx.y;
    shape.core = hasCore ? band(seenFrom + endPx, seenTo - endPx, across * surePx) : Outline();
    shape.core->close(rule_, true);
    shape.sampleWithinPx = 0.5 * width + marginPx;
    if (hasCore && samples_ > 1 && device_->multisampledLines == MultisampledLines::Trimmed) {
      const glm::dvec2 firstPx =
          glm::ceil(glm::min(seenFrom, seenTo) - 0.5 * width * glm::abs(across) + marginPx);
      shape.sureFromUnits = GridBox::between(firstPx, firstPx).low;
    }
  }
  if (!close(shape)) return std::nullopt;

  // Values run along the line: the third corner is the first again, off to one side.
  std::array<Projected, 3> projected{project(offTheEye(ends[0])), project(offTheEye(ends[1]))};
  projected[2] = projected[0];
  std::array<LooseCorner, 3> corners{planeCornerOf(projected[0]), planeCornerOf(projected[1])};
  corners[2] = corners[0];
  corners[2].px += across * glm::distance(corners[0].px, corners[1].px);
  setPlanes(shape, corners, projected, {.targetSizePx = targetSize_});
  return shape;
}

std::optional<Shape> ShapeSetup::point(const ClipRange& center, FloatRange sizePx) const {
  if (!isKnown(center) || center[3].holds(0))
    return ranged_ && !center[3].isPoint() ? anywhere() : std::nullopt;
  glm::vec4 middle = clipVertexOf(center).clip;
  const Cover cut = holdWithinDepth(center, middle);
  if (cut == Cover::Surely || middle.w < 0) return std::nullopt;
  const Projected at = project(center);
  if (!at.px[0].isBounded() || !at.px[1].isBounded()) return ranged_ ? anywhere() : std::nullopt;

  // Some devices drop a point whose centre is outside the viewport, and some draw the rest of it.
  const bool mayBeOutside =
      std::max(center[0].largestMagnitude(), center[1].largestMagnitude()) > center[3].low;
  Shape shape{.doubtful = ranged_ && (cut == Cover::Possibly || mayBeOutside),
              .vertices = {0, 0, 0}};
  const auto held = [](float size, float most) { return size > 1 ? std::min(size, most) : 1; };
  shape.pointSizePx = {held(sizePx.low, kSurePointSizePx),
                       held(sizePx.high, ranged_ ? kLargestPointSizePx : kSurePointSizePx)};
  const int toward = ranged_ ? 1 : 0;
  const glm::dvec2 low = snapped(at.lowPx(), -toward);
  const glm::dvec2 high = snapped(at.highPx(), toward);
  for (int i = 0; i < 2; ++i) {
    const FloatRange snappedPx = enclosing(low[i], high[i]);
    shape.pointCenterPx[i] =
        ranged_ ? hull(at.px[i], snappedPx)
                : (device_->raster.planes == PlaneSource::Snapped ? snappedPx : at.px[i]);
  }
  // The centre may be snapped, or the corners, or both.
  for (const glm::dvec2 side : {glm::dvec2(-0.5, -0.5), glm::dvec2(0.5, -0.5), glm::dvec2(0.5, 0.5),
                                glm::dvec2(-0.5, 0.5)}) {
    const glm::dvec2 least =
        glm::min(side * double{shape.pointSizePx.low}, side * double{shape.pointSizePx.high});
    const glm::dvec2 most =
        glm::max(side * double{shape.pointSizePx.low}, side * double{shape.pointSizePx.high});
    glm::dvec2 from = low + least;
    glm::dvec2 to = high + most;
    if (ranged_) {
      from = glm::min(from, snapped(glm::min(low, at.lowPx()) + least, -1));
      to = glm::max(to, snapped(glm::max(high, at.highPx()) + most, 1));
    }
    shape.outline.add(GridBox::between(from, to));
  }
  if (!close(shape)) return std::nullopt;
  shape.drawsBackward = false;
  const LooseCorner corner{.px = low};
  setPlanes(shape,
            {corner,
             {low + glm::dvec2(1, 0) * double{shape.pointSizePx.high}},
             {low + glm::dvec2(0, 1) * double{shape.pointSizePx.high}}},
            {at, at, at}, {});
  return shape;
}

}  // namespace rp
