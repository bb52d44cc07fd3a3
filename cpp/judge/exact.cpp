#include "judge/exact.hpp"

#include "base/parallel.hpp"
#include "judge/landing_search.hpp"
#include "judge/pixel_pass.hpp"

namespace rp {
namespace {

// After this many searches in a row have failed, the frame has too, and the rest are not tried.
constexpr int kMaxFailedSearches = 64;
constexpr int kSearchRounds = 3;
constexpr std::size_t kPixelsPerTask = 1 << 15;
// Before the whole gate is run, this many pixels that differ are looked at for a plain failure.
constexpr int kFirstLook = 500;

// Leaves the landings that it finds in `landed`.
void searchLandings(Prediction& landed, const Image& device, const CauseMap& causes,
                    std::vector<PixelXy> open) {
  LandingSearch search(landed, device, causes);
  int failuresInARow = 0;
  for (int round = 0; round < kSearchRounds; ++round) {
    const std::size_t explained = std::erase_if(open, [&](PixelXy pixel) {
      if (failuresInARow >= kMaxFailedSearches) return false;
      const bool found = search.explain(pixel);
      failuresInARow = found ? 0 : failuresInARow + 1;
      return found;
    });
    if (explained == 0) return;
  }
}

Cause causeOfLanding(const Prediction& landed, PixelXy pixel) {
  for (const std::uint32_t triangle : landed.index().near(pixel)) {
    const auto surface = landed.surface(triangle);
    if (surface->stepsInside(pixel) < -kEdgeMarginSteps) continue;
    for (const ClipVertex& corner : surface->triangle().corners) {
      if (landed.landings().contains(VertexKey(corner.clip))) return Cause::VertexRounding;
    }
  }
  return Cause::Clipping;
}

void excuseByLandings(const Prediction& prediction, const Image& device, ExactGate& gate) {
  std::vector<std::uint8_t> beyondLandings(gate.causes.size());
  forEachUnexplained(prediction, gate.causes, [&](const Prediction& own, std::size_t i) {
    beyondLandings[i] = isBeyondLandings(own, pixelAt(i, device.size), device[i]) ? 1 : 0;
  });
  std::vector<PixelXy> open;
  for (std::size_t i = 0; i < gate.causes.size(); ++i) {
    if (gate.causes[i] == Cause::Unexplained && beyondLandings[i] == 0)
      open.push_back(pixelAt(i, device.size));
  }
  if (open.empty()) return;

  const auto landed = prediction.variant(prediction.profile());
  searchLandings(*landed, device, gate.causes, std::move(open));
  gate.landings = landed->landings();
  if (gate.landings.empty()) return;

  // The search only proposes. The proof is the whole frame, drawn again with those vertices moved.
  const CauseMap proof = judgeEachPixel(*landed, device).causes;
  for (std::size_t i = 0; i < gate.causes.size(); ++i) {
    if (beyondLandings[i] != 0 || proof[i] == Cause::Unexplained) {
      gate.causes[i] = Cause::Unexplained;
    } else if (gate.causes[i] == Cause::Unexplained) {
      gate.causes[i] = causeOfLanding(*landed, pixelAt(i, device.size));
    }
  }
  gate.unexplained = std::ranges::count(gate.causes, Cause::Unexplained);
}

}  // namespace

void ExactGate::include(const ExactGate& part) {
  nonFinite += part.nonFinite;
  idMismatches += part.idMismatches;
  maxColorError = std::max(maxColorError, part.maxColorError);
  maxPositionError = std::max(maxPositionError, part.maxPositionError);
  maxDepthError = std::max(maxDepthError, part.maxDepthError);
}

Pixel expectedAt(const Prediction& prediction, std::size_t index, const Pixel& actual) {
  const Render& render = prediction.render();
  const Readback judged = prediction.frame().readbackOf(render.owners[index]);
  const Pixel predicted = render.image[index];
  return {judged.color ? predicted.color : actual.color, judged.id ? predicted.id : actual.id,
          judged.position ? predicted.position : actual.position,
          judged.depth ? predicted.depth : actual.depth};
}

void forEachUnexplained(const Prediction& prediction, const CauseMap& causes,
                        const std::function<void(const Prediction&, std::size_t)>& visit) {
  if (std::ranges::count(causes, Cause::Unexplained) == 0) return;
  prediction.index();
  parallelRuns(causes.size(), kPixelsPerTask, [&](std::size_t first, std::size_t end) {
    const auto own = prediction.twin();
    for (std::size_t i = first; i < end; ++i) {
      if (causes[i] == Cause::Unexplained) visit(*own, i);
    }
  });
}

Cause causeAt(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  const Pixel expected = expectedAt(prediction, indexOf(pixel, prediction.frame().size), actual);
  if (!actual.isFinite() || !expected.isFinite()) return Cause::Unexplained;
  if (actual == expected) return Cause::Identical;
  return prediction.agreesAt(pixel, actual) ? Cause::FloatPrecision
                                            : prediction.explain(pixel, actual);
}

ExactGate judgeExact(const Prediction& prediction, const Image& device) {
  ExactGate gate = judgeEachPixel(prediction, device);
  if (gate.unexplained > 0) excuseByLandings(prediction, device, gate);
  return gate;
}

bool exactFails(const Prediction& prediction, const Image& device) {
  int looks = 0;
  for (std::size_t i = 0; i < device.size.pixelCount() && looks < kFirstLook; ++i) {
    const PixelXy pixel = pixelAt(i, device.size);
    const Cause cause = causeAt(prediction, pixel, device[i]);
    if (cause == Cause::Unexplained && isBeyondLandings(prediction, pixel, device[i])) return true;
    if (cause != Cause::Identical) ++looks;
  }
  return judgeExact(prediction, device).verdict() == Verdict::Fail;
}

}  // namespace rp
