#include "judge/ideal.hpp"

#include <glm/geometric.hpp>
#include <limits>

#include "base/parallel.hpp"

namespace rp {
namespace {

// Closer than this, float64 rounding decides which side of an edge or which depth a ray finds.
constexpr double kOnEdgePx = 1e-7;
constexpr double kSameDepth = 1e-9;

// A triangle at one sample, with nothing snapped, clipped or rounded to float32.
struct UnsnappedSample {
  double insidePx = -std::numeric_limits<double>::infinity();  // from the nearest edge
  double depth = 1;

  UnsnappedSample(const Frame& frame, std::uint32_t triangle, PixelXy pixel) {
    PlaneCorners corners;
    for (int i = 0; i < 3; ++i) {
      const glm::dvec4 clip =
          glm::dmat4(frame.viewProjection) * glm::dvec4(frame.corner(triangle, i).position, 1);
      corners[i] = {{(clip.w + clip.x) * frame.size.width / 2,
                     (clip.w - clip.y) * frame.size.height / 2, clip.w},
                    clip.z};
    }
    const auto weights = weightsOverW(corners, glm::dvec2(pixel) + 0.5);
    if (!weights) return;
    const auto& [a, b, c] = *weights;
    if (culls(frame.drawOf(triangle).material.cull, glm::dot(a, glm::cross(b, c)) < 0)) return;
    const auto distance = [](const Linear& edge) { return edge.z / glm::length(glm::dvec2(edge)); };
    insidePx = std::min({distance(a), distance(b), distance(c)});
    depth =
        a.z * corners[0].depthTimesW + b.z * corners[1].depthTimesW + c.z * corners[2].depthTimesW;
  }

  bool inDepthRange() const { return depth >= 0 && depth < 1; }
  bool onEdge() const { return std::abs(insidePx) <= kOnEdgePx; }
  bool covered() const { return insidePx > kOnEdgePx && inDepthRange(); }
};

template <class Field>
std::unique_ptr<Prediction> changing(const Prediction& prediction, Field DeviceProfile::* field,
                                     Field value) {
  DeviceProfile profile = prediction.profile();
  profile.*field = value;
  return prediction.variant(profile);
}

// Evaluates the reference again with one thing changed, until it agrees with the ideal image.
class IdealJudge {
 public:
  IdealJudge(const Prediction& prediction, const Render& ideal)
      : prediction_(prediction),
        ideal_(ideal),
        unsnappedPlanes_(changing(prediction, &DeviceProfile::planes, PlaneSource::Unsnapped)),
        guardBand_(changing(prediction, &DeviceProfile::clipping, Clipping::GuardBand)) {}

  // For a pixel where the device agrees with the prediction.
  Cause causeAt(PixelXy pixel) const {
    const std::size_t index = indexOf(pixel, ideal_.image.size);
    const Pixel wanted = ideal_.image[index];
    const std::uint32_t owner = prediction_.render().owners[index];
    if (prediction_.agreesAt(pixel, wanted)) return Cause::FloatPrecision;
    if (owner != ideal_.owners[index]) return causeOfOtherOwner(pixel, owner, ideal_.owners[index]);

    const auto surface = unsnappedPlanes_->surface(owner);
    return surface->triangle().planes && surface->fragmentAt(pixel).agreesWith(wanted)
               ? Cause::Interpolation
               : Cause::Unexplained;
  }

 private:
  Cause causeOfOtherOwner(PixelXy pixel, std::uint32_t owner, std::uint32_t wanted) const {
    if (!winsUnsnapped(pixel, wanted)) return Cause::Unexplained;

    // Did one of the two triangles gain or lose the sample?
    for (const std::uint32_t triangle : {wanted, owner}) {
      if (triangle == kNoTriangle) continue;
      const UnsnappedSample sample(prediction_.frame(), triangle, pixel);
      const auto surface = prediction_.surface(triangle);
      const bool belongs = triangle == wanted || sample.covered();
      if (surface->covers(pixel) == belongs) continue;
      if (sample.onEdge() && surface->stepsInside(pixel) == 0) return Cause::FillRule;
      const bool cutByNearOrFar = sample.insidePx > 0 && surface->triangle().polygon.clipped &&
                                  (!sample.inDepthRange() || crossesDepthRange(*surface));
      const bool cutByViewport = guardBand_->surface(triangle)->covers(pixel) == belongs;
      return cutByNearOrFar || cutByViewport ? Cause::Clipping : Cause::SubpixelSnap;
    }

    // Both cover it, so their depths changed order.
    const auto canWin = [&](const Prediction& prediction) {
      return std::ranges::count(prediction.contendersAt(pixel), wanted, &Fragment::triangle) > 0;
    };
    if (canWin(prediction_)) return Cause::DepthTie;
    if (canWin(*unsnappedPlanes_)) return Cause::Interpolation;
    return Cause::SubpixelSnap;  // a third triangle gained the sample
  }

  bool crossesDepthRange(const Surface& surface) const {
    return std::ranges::any_of(surface.triangle().corners, [&](const ClipVertex& corner) {
      return (prediction_.setup().volume().outcode(corner.clip) & ClipVolume::kNearOrFar) != 0;
    });
  }

  // Whether a rasterizer that snaps nothing can give the pixel to this triangle, or to the
  // background.
  bool winsUnsnapped(PixelXy pixel, std::uint32_t wanted) const {
    const Frame& frame = prediction_.frame();
    double depth = 1;
    if (wanted != kNoTriangle) {
      const UnsnappedSample sample(frame, wanted, pixel);
      if (sample.insidePx < -kOnEdgePx) return false;
      depth = sample.depth;
    }
    return std::ranges::none_of(prediction_.index().near(pixel), [&](std::uint32_t triangle) {
      const UnsnappedSample sample(frame, triangle, pixel);
      return sample.covered() && sample.depth < depth - kSameDepth;
    });
  }

  const Prediction& prediction_;
  const Render& ideal_;
  std::unique_ptr<Prediction> unsnappedPlanes_;
  std::unique_ptr<Prediction> guardBand_;
};

}  // namespace

CauseMap idealCauses(const Prediction& prediction, const Render& ideal, const Image& device,
                     const CauseMap& fromPrediction) {
  constexpr std::size_t kPixelsPerTask = 1 << 16;
  prediction.render();
  prediction.index();
  CauseMap causes = fromPrediction;
  parallelRuns(causes.size(), kPixelsPerTask, [&](std::size_t first, std::size_t end) {
    const auto own = prediction.twin();
    const IdealJudge judge(*own, ideal);
    for (std::size_t i = first; i < end; ++i) {
      if (device[i] == ideal.image[i]) {
        causes[i] = Cause::Identical;
      } else if (causes[i] == Cause::Identical || causes[i] == Cause::FloatPrecision) {
        causes[i] = judge.causeAt(pixelAt(i, device.size));
      }
    }
  });
  return causes;
}

}  // namespace rp
