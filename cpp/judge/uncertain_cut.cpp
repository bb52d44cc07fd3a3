#include "judge/uncertain_cut.hpp"

namespace rp {
namespace {

// How far the device may have a triangle's edges from the predicted ones, in subpixel steps. It is
// 0 where moving the vertices can demonstrate every place that they may have.
double edgeDoubtSteps(const Setup& setup, const TriangleSetup& triangle) {
  double errorPx = 0;
  for (const ClipVertex& vertex : triangle.polygon.vertices()) {
    if (!vertex.madeByClipping) continue;
    const glm::dvec2 error = setup.stage().windowErrorPx(vertex.clip, vertex.offPlaneError);
    errorPx = std::max({errorPx, error.x, error.y});
  }
  const DeviceProfile& profile = setup.profile();
  if (errorPx <= profile.stepPx() && !mayMeetGuardBand(setup, triangle)) return 0;
  return edgeMarginSteps(profile) + std::min(errorPx, kMaxClippingShiftPx) / profile.stepPx();
}

bool reachesNearOrFar(const Setup& setup, const TriangleSetup& triangle) {
  const double near = setup.profile().api == Api::WebGl2 ? -1 : 0;
  return std::ranges::any_of(triangle.corners, [&](const ClipVertex& corner) {
    const glm::dvec4 clip(corner.clip);
    return std::min(clip.z - near * clip.w, clip.w - clip.z) <= corner.error.z + corner.error.w;
  });
}

// What a triangle gives at a pixel that clipping may or may not have left it.
std::optional<BoundedFragment> fragmentInDoubt(const Prediction& prediction, std::uint32_t triangle,
                                               PixelXy pixel) {
  const auto cut = prediction.primitive(triangle);
  const double doubtSteps = edgeDoubtSteps(prediction.setup(), cut->triangle());
  if (doubtSteps > 0 && cut->triangle().planes && cut->triangle().fanCount > 0 &&
      std::abs(cut->stepsInside(pixel)) < doubtSteps)
    return cut->fragmentAt(pixel);
  if (!reachesNearOrFar(prediction.setup(), cut->triangle())) return std::nullopt;
  const auto uncut = prediction.uncutPrimitive(triangle);
  if (!uncut->covers(pixel)) return std::nullopt;
  const BoundedFragment fragment = uncut->fragmentAt(pixel);
  const double depth = fragment.value.depth;
  if (std::min(std::abs(depth), std::abs(1 - depth)) <= fragment.bound.depth) return fragment;
  return std::nullopt;
}

}  // namespace

Explanation explainByUncertainCut(const Prediction& prediction, PixelXy pixel,
                                  const Pixel& actual) {
  const std::vector<std::uint32_t> triangles = prediction.index().near(pixel);
  const auto inDoubt = [&](std::uint32_t each) { return fragmentInDoubt(prediction, each, pixel); };
  if (std::ranges::none_of(triangles,
                           [&](std::uint32_t each) { return inDoubt(each).has_value(); }))
    return {};

  DepthContest contest(prediction.setup(), prediction.background());
  for (const std::uint32_t triangle : triangles) {
    std::vector<BoundedFragment> fragments;
    prediction.primitive(triangle)->addFragments(prediction.triangulationOf(triangle), pixel,
                                                 fragments);
    const std::optional<BoundedFragment> doubtful = inDoubt(triangle);
    if (doubtful) fragments.push_back(*doubtful);
    contest.add(fragments,
                doubtful ? DepthContest::Covers::Possibly : DepthContest::Covers::Surely);
  }
  return contest.explain(actual);
}

}  // namespace rp
