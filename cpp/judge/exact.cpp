#include "judge/exact.hpp"

#include "judge/landing_search.hpp"

namespace rp {
namespace {

// After this many searches in a row have failed, the frame has too, and the rest are not tried.
constexpr int kMaxFailedSearches = 64;
constexpr int kSearchRounds = 3;

// The predicted pixel, with the device's own values wherever they are not judged.
Pixel expectedAt(const Prediction& prediction, std::size_t index, const Pixel& actual) {
  const Render& render = prediction.render();
  const Readback judged = prediction.frame().readbackOf(render.owners[index]);
  const Pixel predicted = render.image[index];
  return {judged.color ? predicted.color : actual.color, judged.id ? predicted.id : actual.id,
          judged.position ? predicted.position : actual.position,
          judged.depth ? predicted.depth : actual.depth};
}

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
  std::vector<PixelXy> open;
  std::vector<bool> beyondLandings(gate.causes.size());
  for (std::size_t i = 0; i < gate.causes.size(); ++i) {
    if (gate.causes[i] != Cause::Unexplained) continue;
    const PixelXy pixel = pixelAt(i, device.size);
    beyondLandings[i] = isBeyondLandings(prediction, pixel, device[i]);
    if (!beyondLandings[i]) open.push_back(pixel);
  }
  if (open.empty()) return;

  const auto landed = prediction.variant(prediction.profile());
  searchLandings(*landed, device, gate.causes, std::move(open));
  gate.landings = landed->landings();
  if (gate.landings.empty()) return;

  // The search only proposes. The proof is the whole frame, drawn again with those vertices moved.
  for (std::size_t i = 0; i < gate.causes.size(); ++i) {
    const PixelXy pixel = pixelAt(i, device.size);
    if (beyondLandings[i] || causeAt(*landed, pixel, device[i]) == Cause::Unexplained) {
      gate.causes[i] = Cause::Unexplained;
    } else if (gate.causes[i] == Cause::Unexplained) {
      gate.causes[i] = causeOfLanding(*landed, pixel);
    }
  }
}

void measure(const Pixel& expected, const Pixel& actual, ExactGate& gate) {
  if (actual.id != expected.id) ++gate.idMismatches;
  if (!actual.isFinite() || !expected.isFinite()) {
    ++gate.nonFinite;
    return;
  }
  const PixelDifference difference(expected, actual);
  gate.maxColorError = std::max(gate.maxColorError, difference.color);
  gate.maxPositionError = std::max(gate.maxPositionError, difference.position);
  gate.maxDepthError = std::max(gate.maxDepthError, difference.depth);
}

}  // namespace

Cause causeAt(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  const Pixel expected = expectedAt(prediction, indexOf(pixel, prediction.frame().size), actual);
  if (!actual.isFinite() || !expected.isFinite()) return Cause::Unexplained;
  if (actual == expected) return Cause::Identical;
  return prediction.agreesAt(pixel, actual) ? Cause::FloatPrecision
                                            : prediction.explain(pixel, actual);
}

ExactGate judgeExact(const Prediction& prediction, const Image& device) {
  ExactGate gate{.causes = CauseMap(device.size.pixelCount())};
  for (std::size_t i = 0; i < gate.causes.size(); ++i) {
    measure(expectedAt(prediction, i, device[i]), device[i], gate);
    gate.causes[i] = causeAt(prediction, pixelAt(i, device.size), device[i]);
  }
  excuseByLandings(prediction, device, gate);
  gate.unexplained = std::ranges::count(gate.causes, Cause::Unexplained);
  return gate;
}

bool exactFails(const Prediction& prediction, const Image& device) {
  for (std::size_t i = 0; i < device.size.pixelCount(); ++i) {
    const PixelXy pixel = pixelAt(i, device.size);
    if (causeAt(prediction, pixel, device[i]) == Cause::Unexplained &&
        isBeyondLandings(prediction, pixel, device[i])) {
      return true;
    }
  }
  return judgeExact(prediction, device).verdict() == Verdict::Fail;
}

}  // namespace rp
