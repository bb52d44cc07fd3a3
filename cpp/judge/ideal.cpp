#include "judge/ideal.hpp"

#include <atomic>

#include "base/parallel.hpp"
#include "judge/bands.hpp"
#include "judge/exact_triangle.hpp"
#include "judge/quick_bound.hpp"
#include "raster/interpolate.hpp"

namespace rp {
namespace {

// Closer than this, float64 rounding decides which side of an edge or which depth a ray finds.
constexpr double kOnEdgePx = 1e-7;
constexpr double kSameDepth = 1e-9;

bool isCovered(const ExactTriangle::Sample& sample) {
  return sample.insidePx > kOnEdgePx && sample.depth >= 0 && sample.depth < 1;
}

template <class Field>
std::unique_ptr<Prediction> changing(const Prediction& prediction, Field DeviceProfile::* field,
                                     Field value) {
  DeviceProfile profile = prediction.profile();
  profile.*field = value;
  return prediction.variant(profile);
}

// Proves that a triangle gives a value without setting it up or working out its whole bound.
class QuickAgreement {
 public:
  QuickAgreement(const Setup& setup, const ProjectedVertices& vertices)
      : setup_(setup), vertices_(vertices), cache_(kCachedTriangles) {}

  struct Answer {
    bool holds = false;       // false proves nothing
    bool rivalIsFar = false;  // from what is wanted, by over twice that rounding
  };
  Answer ask(std::uint32_t triangle, PixelXy pixel, const Pixel& wanted, const Pixel& rival) {
    constexpr float kFar = 2;
    Cached& cached = cache_[(triangle * 0x9e3779b1U >> 16) % kCachedTriangles];
    if (cached.triangle != triangle) prepare(triangle, cached);
    if (!cached.bound) return {};
    const auto [color, position] = lanesOf(shadePixel(setup_, triangle, cached.planes, pixel));
    const auto [wantedColor, wantedPosition] = lanesOf(wanted);
    const auto [rivalColor, rivalPosition] = lanesOf(rival);
    const QuickBound::Bounds bounds = cached.bound->at(pixel, color, position);
    return {
        simd::all((simd::abs(wantedColor - color) <= bounds.colorAndId) &
                  (simd::abs(wantedPosition - position) <= bounds.positionAndDepth)),
        simd::any((simd::abs(wantedColor - rivalColor) > kFar * bounds.colorAndId) |
                  (simd::abs(wantedPosition - rivalPosition) > kFar * bounds.positionAndDepth))};
  }

 private:
  static constexpr std::uint32_t kCachedTriangles = 512;

  struct Cached {
    std::uint32_t triangle = kNoTriangle;
    std::optional<QuickBound> bound;
    Planes planes;
  };

  static std::array<simd::F32x4, 2> lanesOf(const Pixel& pixel) {
    const auto& [color, id, position, depth] = pixel;
    return {simd::F32x4{color.r, color.g, color.b, id},
            simd::F32x4{position.x, position.y, position.z, depth}};
  }

  void prepare(std::uint32_t triangle, Cached& cached) const {
    cached.triangle = triangle;
    cached.bound = QuickBound::make(setup_, vertices_, triangle);
    if (!cached.bound) return;
    const BoundPass& pass = setup_.pass();
    const auto [i, j, k] = pass.triangles[triangle];
    const GridTriangle onGrid{{vertices_[i].grid, vertices_[j].grid, vertices_[k].grid}};
    cached.planes = ScreenTriangle({vertices_.corner(i), vertices_.corner(j), vertices_.corner(k)},
                                   onGrid.box(gridBits(setup_.profile()), pass.size).min)
                        .planes(pass.interpolation);
  }

  const Setup& setup_;
  const ProjectedVertices& vertices_;
  std::vector<Cached> cache_;
};

// Evaluates the reference again with one thing changed, until it agrees with the ideal image.
class IdealJudge {
 public:
  IdealJudge(const Prediction& prediction, const Render& ideal,
             const ProjectedVertices& asPredicted, const ProjectedVertices& unsnapped)
      : prediction_(prediction),
        ideal_(ideal),
        unsnappedPlanes_(changing(prediction, &DeviceProfile::planes, PlaneSource::Unsnapped)),
        guardBand_(changing(prediction, &DeviceProfile::clipping, Clipping::GuardBand)),
        agreesAsPredicted_(prediction.setup(), asPredicted),
        agreesUnsnapped_(unsnappedPlanes_->setup(), unsnapped) {}

  // Why the prediction differs from the ideal image.
  Cause causeAt(PixelXy pixel) {
    const std::size_t index = indexOf(pixel, ideal_.image.size);
    const Pixel wanted = ideal_.image[index];
    const std::uint32_t owner = prediction_.render().owners[index];
    const Pixel predicted = prediction_.render().image[index];
    const auto ask = [&](QuickAgreement& agreement) {
      return owner == ideal_.owners[index] && owner != kNoTriangle
                 ? agreement.ask(owner, pixel, wanted, predicted)
                 : QuickAgreement::Answer{};
    };
    const QuickAgreement::Answer quick = ask(agreesUnsnapped_);
    // The cause is demonstrated, and the whole bound could at most add a second.
    if (quick.holds && quick.rivalIsFar) return Cause::Interpolation;
    if (ask(agreesAsPredicted_).holds || prediction_.agreesAt(pixel, wanted))
      return Cause::FloatPrecision;
    if (owner != ideal_.owners[index]) return causeOfOtherOwner(pixel, owner, ideal_.owners[index]);

    if (quick.holds) return Cause::Interpolation;
    const auto primitive = unsnappedPlanes_->primitive(owner);
    // Snapping can give an area to corners that float32 puts on one line.
    if (!primitive->triangle().planes) return Cause::Undetermined;
    const BoundedFragment unsnapped = primitive->fragmentAt(pixel);
    if (unsnapped.narrowed().agreesWith(wanted)) return Cause::Interpolation;
    return unsnapped.agreesWith(wanted) ? Cause::Undetermined : Cause::Unexplained;
  }

 private:
  ExactTriangle::Sample exactAt(std::uint32_t triangle, PixelXy pixel) const {
    return ExactTriangle(prediction_.setup(), triangle).at(pixel);
  }

  Cause causeOfOtherOwner(PixelXy pixel, std::uint32_t owner, std::uint32_t wanted) const {
    // A ray meets a triangle with no area by rounding alone, and then says nothing of the pixel.
    if (wanted != kNoTriangle &&
        ExactTriangle(prediction_.setup(), wanted).isLineThrough(pixel, kOnEdgePx))
      return Cause::Undetermined;
    if (!winsExactly(pixel, wanted)) return Cause::Unexplained;

    // Did one of the two triangles gain or lose the sample?
    for (const std::uint32_t triangle : {wanted, owner}) {
      if (triangle == kNoTriangle) continue;
      const bool belongs = triangle == wanted || isCovered(exactAt(triangle, pixel));
      if (prediction_.primitive(triangle)->covers(pixel) != belongs)
        return causeOfCoverage(pixel, triangle, belongs);
    }

    // Both cover it, so their depths changed order.
    const auto canWin = [&](const std::vector<BoundedFragment>& contenders) {
      return std::ranges::count(contenders, wanted, &BoundedFragment::triangle) > 0;
    };
    if (canWin(prediction_.contendersAt(pixel))) return Cause::DepthTie;
    if (canWin(unsnappedPlanes_->contendersAt(pixel))) return Cause::Interpolation;

    // Or a third triangle gained the sample: leave out those that did, and see who can win.
    Cause ofThird = Cause::Unexplained;
    DepthContest contest(prediction_.setup(), prediction_.background());
    const std::vector<BoundedFragment> fragments = unsnappedPlanes_->fragmentsAt(pixel);
    for (const BoundedFragment& fragment : std::span(fragments).subspan(1)) {
      if (fragment.triangle == wanted || isCovered(exactAt(fragment.triangle, pixel))) {
        contest.add({&fragment, 1}, DepthContest::Covers::Surely);
      } else if (ofThird = causeOfCoverage(pixel, fragment.triangle, false); !isProven(ofThird)) {
        return ofThird;
      }
    }
    return canWin(contest.contenders()) ? ofThird : Cause::Unexplained;
  }

  // For a triangle that covers the sample in the prediction or in exact arithmetic, but not both.
  // Some edge or cut must be near enough for snapping and float32 error to move it across.
  Cause causeOfCoverage(PixelXy pixel, std::uint32_t triangle, bool belongs) const {
    const ExactTriangle::Sample exact = exactAt(triangle, pixel);
    const auto primitive = prediction_.primitive(triangle);
    if (std::abs(exact.insidePx) <= kOnEdgePx && primitive->stepsInside(pixel) == 0)
      return Cause::FillRule;

    const auto uncut = prediction_.uncutPrimitive(triangle);
    const double reachPx = std::max(reachOfEdgesPx(*primitive), reachOfEdgesPx(*uncut));
    const double fromEdgePx =
        belongs ? exact.insidePx : primitive->stepsInside(pixel) * prediction_.profile().stepPx();
    if (fromEdgePx <= reachPx) {
      const bool byClipping = uncut->covers(pixel) == belongs ||
                              guardBand_->primitive(triangle)->covers(pixel) == belongs;
      return byClipping ? Cause::Clipping : Cause::SubpixelSnap;
    }

    const auto unsnapped = unsnappedPlanes_->uncutPrimitive(triangle);
    if (!unsnapped->triangle().planes) return Cause::Unexplained;
    const double fromCut = std::min(std::abs(exact.depth), std::abs(1 - exact.depth));
    if (fromCut <= exact.depthChangeWithin(reachPx) + unsnapped->fragmentAt(pixel).bound.depth)
      return Cause::Clipping;
    // Planes from snapped corners can have no area, or a depth that is clipped for each pixel.
    return unsnappedPlanes_->primitive(triangle)->covers(pixel) == belongs ? Cause::Interpolation
                                                                           : Cause::Unexplained;
  }

  // A step and the float32 error along each axis.
  double reachOfEdgesPx(const Primitive& primitive) const {
    glm::dvec2 errorPx{};
    for (const ClipVertex& vertex : primitive.triangle().polygon.vertices()) {
      errorPx = glm::max(
          errorPx, prediction_.setup().stage().windowErrorPx(vertex.clip, vertex.offPlaneError));
    }
    return 1.5 * prediction_.profile().stepPx() + errorPx.x + errorPx.y;
  }

  // Whether a rasterizer that snaps nothing can give the pixel to this triangle, or to the
  // background.
  bool winsExactly(PixelXy pixel, std::uint32_t wanted) const {
    double depth = 1;
    if (wanted != kNoTriangle) {
      const ExactTriangle::Sample sample = exactAt(wanted, pixel);
      if (sample.insidePx < -kOnEdgePx) return false;
      depth = sample.depth;
    }
    return std::ranges::none_of(prediction_.index().near(pixel), [&](std::uint32_t triangle) {
      const ExactTriangle::Sample sample = exactAt(triangle, pixel);
      return isCovered(sample) && sample.depth < depth - kSameDepth;
    });
  }

  const Prediction& prediction_;
  const Render& ideal_;
  std::unique_ptr<Prediction> unsnappedPlanes_;
  std::unique_ptr<Prediction> guardBand_;
  QuickAgreement agreesAsPredicted_;
  QuickAgreement agreesUnsnapped_;
};

}  // namespace

IdealComparison compareWithIdeal(const Prediction& prediction, const Render& ideal,
                                 const Image& device, const CauseMap& fromPrediction) {
  const Image& predicted = prediction.render().image;
  prediction.index();
  const auto unsnapped = changing(prediction, &DeviceProfile::planes, PlaneSource::Unsnapped);
  const ProjectedVertices vertices(prediction.setup());
  const ProjectedVertices unsnappedVertices(unsnapped->setup());
  CauseMap causes = fromPrediction;
  std::atomic<std::size_t> disputed = 0;
  std::atomic<std::size_t> disputedAndUnexplained = 0;
  parallelRuns(device.size.height, kRowsPerBand, [&](std::size_t first, std::size_t end) {
    const auto own = prediction.twin();
    IdealJudge judge(*own, ideal, vertices, unsnappedVertices);
    forEachInBand(device.size, first, end, [&](PixelXy pixel) {
      const std::size_t i = indexOf(pixel, device.size);
      const Cause ofPrediction =
          predicted[i] == ideal.image[i] ? Cause::FloatPrecision : judge.causeAt(pixel);
      if (ofPrediction == Cause::Unexplained) {
        ++disputed;
        if (causes[i] == Cause::Unexplained) ++disputedAndUnexplained;
        causes[i] = Cause::Unexplained;
      } else if (device[i] == ideal.image[i]) {
        causes[i] = Cause::Identical;
      } else if (causes[i] == Cause::Identical || causes[i] == Cause::FloatPrecision) {
        causes[i] = ofPrediction;
      }
    });
  });
  return {std::move(causes), disputed, disputedAndUnexplained};
}

}  // namespace rp
