#include "raster/planes.hpp"

#include <cmath>
#include <glm/geometric.hpp>

namespace rp {
namespace {

// From here on a float32 coordinate is coarser than any device's grid.
constexpr double kFarOffScreenPx = 1 << 20;

}  // namespace

ScreenCorner screenCorner(const VertexStage& stage, const glm::vec4& clip) {
  const bool snapped = stage.profile().planes == PlaneSource::Snapped;
  return {snapped ? stage.snappedPx(clip) : stage.unsnappedPx(clip), stage.toDepth(clip), clip.w};
}

PlaneCorner planeCorner(const VertexStage& stage, const glm::vec4& clip,
                        const glm::dvec3& weights) {
  const bool snapped = stage.profile().planes == PlaneSource::Snapped;
  const glm::dvec2 px = screenCorner(stage, clip).px;
  const double w = clip.w;
  if (std::abs(px.x) < kFarOffScreenPx && std::abs(px.y) < kFarOffScreenPx) {
    return {glm::dvec3(px * w, w), stage.toDepth(clip) * w, weights, snapped};
  }

  // At or near w = 0 the projection does not exist, but the homogeneous point does.
  const Size size = stage.size();
  const double depthTimesW = stage.profile().api == Api::WebGl2 ? (clip.z + w) / 2 : clip.z;
  return {{(w + clip.x) * size.width / 2, (w - clip.y) * size.height / 2, w}, depthTimesW, weights};
}

// The rows of the inverse of the matrix whose columns are the corners.
std::optional<std::array<Linear, 3>> weightsOverW(const PlaneCorners& corners,
                                                  glm::dvec2 originPx) {
  const auto moved = [&](int i) {
    const glm::dvec3& image = corners[i].image;
    return glm::dvec3(glm::dvec2(image) - originPx * image.z, image.z);
  };
  const glm::dvec3 a = moved(0);
  const glm::dvec3 b = moved(1);
  const glm::dvec3 c = moved(2);
  const glm::dvec3 acrossA = glm::cross(b, c);
  const double scale = 1 / glm::dot(a, acrossA);
  if (!std::isfinite(scale)) return std::nullopt;
  return {{acrossA * scale, glm::cross(c, a) * scale, glm::cross(a, b) * scale}};
}

std::optional<Planes> Planes::make(const PlaneCorners& corners, PixelXy origin,
                                   Interpolation interpolation) {
  const auto overW = weightsOverW(corners, glm::dvec2(origin) + 0.5);
  if (!overW) return std::nullopt;

  Linear depth{};
  std::array<Linear, 3> weights{};
  for (int i = 0; i < 3; ++i) {
    depth += (*overW)[i] * corners[i].depthTimesW;
    const double scale = interpolation == Interpolation::Affine ? corners[i].image.z : 1;
    for (int j = 0; j < 3; ++j) weights[j] += (*overW)[i] * (scale * corners[i].weights[j]);
  }
  return Planes{
      origin,
      Plane::rounded(depth),
      {Plane::rounded(weights[0]), Plane::rounded(weights[1]), Plane::rounded(weights[2])}};
}

}  // namespace rp
