#include "judge/draw_tally.hpp"

#include <map>
#include <mutex>

#include "base/parallel.hpp"
#include "judge/exact_order.hpp"
#include "judge/uncertain_cut.hpp"

namespace rp {
namespace {

bool isDepthAlone(const Prediction& prediction) {
  return !prediction.pass().readback.id && !prediction.pass().readback.color;
}

// With depth alone, a surface within its bound of the far plane reads the same as no surface.
bool passesForBackground(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  const BoundedFragment background = prediction.background();
  return isDepthAlone(prediction) &&
         (background.agreesWith(actual) ||
          prediction.fragmentAt(pixel).narrowed().agreesWith(background.value));
}

// With depth alone, a bound that accepts a pixel may span several surfaces. The device is taken to
// show another one than `accepted` if it agrees with that one, and is far closer to it.
std::uint32_t likeliestShown(const Prediction& prediction, PixelXy pixel, const Pixel& actual,
                             std::uint32_t accepted) {
  constexpr float kFarCloser = 4;
  const std::vector<BoundedFragment> fragments = prediction.fragmentsAt(pixel);
  const auto miss = [&](const BoundedFragment& fragment) {
    return std::abs(fragment.value.depth - actual.depth);
  };
  const auto own = std::ranges::find(fragments, accepted, &BoundedFragment::triangle);
  const BoundedFragment closest = std::ranges::min(fragments, {}, miss);
  return own != fragments.end() && kFarCloser * miss(closest) < miss(*own) &&
                 closest.narrowed().agreesWith(actual)
             ? closest.triangle
             : accepted;
}

// Tallies pixels on one thread.
class DrawCounter {
 public:
  DrawCounter(const Prediction& chosen, std::span<const std::uint32_t> misplaced)
      : prediction_(chosen.twin()),
        order_(*prediction_, misplaced),
        anyMisplaced_(!misplaced.empty()) {}

  struct Seen {
    PixelXy pixel;
    Pixel actual;
    std::uint32_t predicted;  // the triangle
    bool atCoarseDepth;
  };

  // Gives the pixel's cause, or Undetermined if that proves too little.
  Cause count(const Seen& seen, Cause cause) {
    if (cause == Cause::Unexplained) return cause;
    const bool asPredicted = cause == Cause::Identical || cause == Cause::FloatPrecision;
    std::uint32_t shown = asPredicted ? seen.predicted : triangleShown(seen);
    if (provesTooLittle(seen, shown)) cause = Cause::Undetermined;
    const bool excusedByDepth = cause == Cause::DepthTie || cause == Cause::Undetermined;

    if (!asPredicted || seen.atCoarseDepth || anyMisplaced_) {
      if (const auto behind = countLoss(seen, shown)) {
        cause = Cause::Undetermined;
        shown = *behind;
      } else if (seen.atCoarseDepth) {
        const std::uint32_t buried = order_.buriedAt(seen.pixel, shown, seen.actual);
        if (buried != kNoTriangle) ++tallyOf(buried).buried;
      }
    }

    if (shown != kNoTriangle) ++tallyOf(shown).shown;
    if (seen.predicted == kNoTriangle) return cause;
    DrawTally& tally = tallyOf(seen.predicted);
    ++tally.predicted;
    if (cause == Cause::Undetermined) ++tally.undetermined;
    if (excusedByDepth && (shown == kNoTriangle || &tallyOf(shown) != &tally) &&
        order_.wins(seen.predicted, shown, seen.pixel))
      ++tally.tiedAway;
    return cause;
  }

  void addTo(std::vector<DrawTally>& tallies) const {
    for (const auto& [draw, tally] : byDraw_) tallies[draw].include(tally);
  }

 private:
  DrawTally& tallyOf(std::uint32_t triangle) {
    if (last_ == nullptr || triangle - lastDraw_->firstTriangle >= lastDraw_->triangleCount) {
      lastDraw_ = &prediction_->pass().drawOf(triangle);
      last_ = &byDraw_[prediction_->pass().indexOf(*lastDraw_)];
    }
    return *last_;
  }

  std::uint32_t triangleShown(const Seen& seen) const {
    const Explanation found = prediction_->explain(seen.pixel, seen.actual);
    return found.cause == Cause::Unexplained
               ? explainByUncertainCut(*prediction_, seen.pixel, seen.actual).triangle
               : found.triangle;
  }

  // Whether the pixel may be wrong although it agrees with the triangle `shown`.
  bool provesTooLittle(const Seen& seen, std::uint32_t shown) {
    const BoundPass& pass = prediction_->pass();
    if (pass.readback.depth && order_.isOutOfPlace(shown, seen.pixel, seen.actual)) return true;
    if (!seen.atCoarseDepth) return false;
    // A surface along the far plane is meant to show where equal depth passes, as a sky is.
    if (shown == kNoTriangle ? order_.showsOnlyByRounding(seen.predicted, seen.pixel)
                             : pass.depthCompare == DepthCompare::Less &&
                                   order_.showsOnlyByRounding(shown, seen.pixel))
      return true;
    return passesForBackground(*prediction_, seen.pixel, seen.actual) &&
           !order_.coincide(seen.predicted, kNoTriangle, seen.pixel);
  }

  // If a triangle should hide what the device shows, counts that, and gives what is shown.
  std::optional<std::uint32_t> countLoss(const Seen& seen, std::uint32_t accepted) {
    const std::uint32_t shown =
        isDepthAlone(*prediction_) ? likeliestShown(*prediction_, seen.pixel, seen.actual, accepted)
                                   : accepted;
    const bool acceptedIsLost = shown != accepted && accepted != kNoTriangle &&
                                order_.plainlyHides(accepted, shown, seen.pixel);
    const std::uint32_t lost =
        acceptedIsLost ? accepted : order_.lostAt(seen.pixel, shown, seen.actual);
    if (lost == kNoTriangle) return std::nullopt;
    ++tallyOf(lost).lost;
    if (order_.coincide(lost, shown, seen.pixel)) ++tallyOf(lost).lostAtOneDepth;
    return shown;
  }

  std::unique_ptr<Prediction> prediction_;
  ExactOrder order_;
  bool anyMisplaced_;
  std::map<std::size_t, DrawTally> byDraw_;
  const Draw* lastDraw_ = nullptr;
  DrawTally* last_ = nullptr;  // its tally
};

}  // namespace

std::vector<DrawTally> tallyDraws(const Prediction& prediction, const Prediction& chosen,
                                  const Image& device, bool coarse,
                                  std::span<const std::uint32_t> misplaced, CauseMap& causes) {
  const Render& render = prediction.render();
  std::vector<DrawTally> tallies(prediction.pass().draws.size());
  std::mutex merging;
  parallelRuns(causes.size(), kPixelsPerTask, [&](std::size_t first, std::size_t end) {
    DrawCounter counter(chosen, misplaced);
    for (std::size_t i = first; i < end; ++i) {
      causes[i] = counter.count({.pixel = pixelAt(i, device.size),
                                 .actual = device[i],
                                 .predicted = render.owners[i],
                                 .atCoarseDepth = coarse && render.image[i].depth > kCoarseDepth},
                                causes[i]);
    }
    const std::lock_guard lock(merging);
    counter.addTo(tallies);
  });
  return tallies;
}

}  // namespace rp
