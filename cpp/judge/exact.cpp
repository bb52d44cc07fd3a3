#include "judge/exact.hpp"

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "judge/bands.hpp"
#include "judge/choice_search.hpp"
#include "judge/pixel_pass.hpp"
#include "judge/triangulation_vote.hpp"
#include "judge/uncertain_cut.hpp"

namespace rp {
namespace {

// After this many searches in a row have failed, or this many moves within them, the frame has
// failed too, and the rest are not tried.
struct Patience {
  int searches;
  int tries;
};
constexpr Patience kPatience{64, 40'000};
// In a frame that fails whatever the search finds, the search only makes the count more exact.
constexpr Patience kPatienceOnceFailed{8, 2'000};
constexpr int kSearchRounds = 3;
// The search tries a move on a sample of the pixels, so the proof can turn up more to mend.
constexpr int kProofs = 3;
// Before the whole gate is run, this many pixels that differ are looked at for a plain failure.
constexpr int kFirstLook = 500;

bool failsForCertain(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  return isBeyondSearch(prediction, pixel, actual) &&
         explainByUncertainCut(prediction, pixel, actual).cause == Cause::Unexplained;
}

// isBeyondSearch for the unexplained pixels of a frame, worked out only as far as it is asked for.
// In a frame that is wrong all over, the search gives up within the first rows.
class PixelsBeyondSearch {
 public:
  PixelsBeyondSearch(const Prediction& prediction, const Image& device, const CauseMap& causes)
      : prediction_(prediction), device_(device), states_(causes.size()) {
    for (std::size_t i = 0; i < causes.size(); ++i)
      states_[i] = causes[i] == Cause::Unexplained ? State::Unknown : State::Within;
  }

  // For a walk from the top down. It looks a band ahead, on all threads.
  bool containsNext(PixelXy pixel) {
    constexpr std::size_t kStripPx = 128;
    if (states_[indexOf(pixel, device_.size)] == State::Unknown) {
      const int lastRow = std::min<int>(pixel.y + kRowsPerBand, device_.size.height) - 1;
      parallelRuns(device_.size.width, kStripPx, [&](std::size_t first, std::size_t end) {
        const auto own = prediction_.twin();
        PixelBox{PixelXy(first, pixel.y), PixelXy(end - 1, lastRow)}.forEach(
            [&](PixelXy each) { settle(*own, each); });
      });
    }
    return contains(pixel);
  }

  bool contains(PixelXy pixel) { return settle(prediction_, pixel) == State::Beyond; }

 private:
  enum class State : std::uint8_t { Unknown, Within, Beyond };

  State settle(const Prediction& prediction, PixelXy pixel) {
    const std::size_t index = indexOf(pixel, device_.size);
    if (states_[index] == State::Unknown) {
      states_[index] =
          isBeyondSearch(prediction, pixel, device_[index]) ? State::Beyond : State::Within;
    }
    return states_[index];
  }

  const Prediction& prediction_;
  const Image& device_;
  std::vector<State> states_;
};

std::vector<PixelXy> unexplainedPixels(const CauseMap& causes, Size size) {
  std::vector<PixelXy> pixels;
  wholeImage(size).forEach([&](PixelXy pixel) {
    if (causes[indexOf(pixel, size)] == Cause::Unexplained) pixels.push_back(pixel);
  });
  return pixels;
}

// Leaves the choices that it finds in `chosen`, and says whether it found any.
bool searchChoices(Prediction& chosen, const Image& device, const CauseMap& causes,
                   PixelsBeyondSearch& beyond, Patience patience) {
  std::vector<PixelXy> open = unexplainedPixels(causes, device.size);
  if (std::ranges::all_of(open, [&](PixelXy pixel) { return beyond.containsNext(pixel); }))
    return false;
  ChoiceSearch search(chosen, device, causes);
  const std::size_t before = open.size();
  Patience left = patience;
  for (int round = 0; round < kSearchRounds; ++round) {
    const std::size_t explained = std::erase_if(open, [&](PixelXy pixel) {
      if (left.searches <= 0 || left.tries <= 0 || beyond.containsNext(pixel)) return false;
      const bool found = search.explain(pixel, left.tries);
      left = found ? patience : Patience{left.searches - 1, left.tries - search.tries()};
      return found;
    });
    if (explained == 0) break;
  }
  return open.size() < before;
}

// Of `choices`, those that exist because a triangle is clipped: all but the moves of the frame's
// own vertices.
DeviceChoices clippingChoices(const Prediction& prediction, DeviceChoices choices) {
  const auto vertices = static_cast<std::uint32_t>(prediction.pass().vertices.size());
  for (std::uint32_t vertex = 0; vertex < vertices && !choices.vertexMoves.empty(); ++vertex)
    choices.vertexMoves.erase(VertexKey(prediction.setup().stage().toClip(vertex)));
  return choices;
}

// Takes over the causes that the whole frame has under the gate's choices. A pixel that needed them
// is Clipping if the clipping choices prove it on their own. If not, it takes a moved corner.
void adoptProof(const Prediction& prediction, const Image& device, const CauseMap& proof,
                ExactGate& gate) {
  std::optional<CauseMap> byClipping;
  for (std::size_t i = 0; i < proof.size(); ++i) {
    if (!isProven(proof[i])) {
      gate.causes[i] = proof[i];
    } else if (!isProven(gate.causes[i])) {
      if (!byClipping) {
        const DeviceChoices choices = clippingChoices(prediction, gate.choices);
        if (choices.empty()) {
          byClipping = gate.causes;
        } else if (choices.vertexMoves.size() == gate.choices.vertexMoves.size()) {
          byClipping = proof;
        } else {
          byClipping =
              judgeEachPixel(*prediction.variant(prediction.profile(), choices), device).causes;
        }
      }
      gate.causes[i] = isProven((*byClipping)[i]) ? Cause::Clipping : Cause::VertexRounding;
    }
  }
}

void excuseByChoices(const Prediction& prediction, const Image& device, Known known,
                     ExactGate& gate) {
  const auto chosen = prediction.variant(prediction.profile());
  chooseTriangulations(*chosen, device, gate.causes);
  CauseMap proof = chosen->choices().empty() ? gate.causes : judgeEachPixel(*chosen, device).causes;

  PixelsBeyondSearch beyond(prediction, device, proof);
  const std::vector<PixelXy> unexplained = unexplainedPixels(proof, device.size);
  const bool fails = known == Known::Fails || std::ranges::any_of(unexplained, [&](PixelXy pixel) {
                       return beyond.containsNext(pixel);
                     });
  const Patience patience = fails ? kPatienceOnceFailed : kPatience;
  for (int round = 0; round < kProofs; ++round) {
    if (!searchChoices(*chosen, device, proof, beyond, patience)) break;
    // The search only proposes. The proof is the whole frame, drawn again with its choices.
    proof = judgeEachPixel(*chosen, device).causes;
  }
  for (const PixelXy pixel : unexplained) {
    Cause& cause = proof[indexOf(pixel, device.size)];
    if (cause != Cause::Unexplained && beyond.contains(pixel)) cause = Cause::Unexplained;
  }
  forEachUnexplained(*chosen, proof, [&](const Prediction& own, std::size_t i) {
    if (explainByUncertainCut(own, pixelAt(i, device.size), device[i]).cause != Cause::Unexplained)
      proof[i] = Cause::Undetermined;
  });

  gate.choices = chosen->choices();
  adoptProof(prediction, device, proof, gate);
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
  const Readback judged = prediction.pass().readbackOf(render.owners[index]);
  const Pixel predicted = render.image[index];
  return {judged.color ? predicted.color : actual.color, judged.id ? predicted.id : actual.id,
          judged.position ? predicted.position : actual.position,
          judged.depth ? predicted.depth : actual.depth};
}

void forEachUnexplained(const Prediction& prediction, const CauseMap& causes,
                        const std::function<void(const Prediction&, std::size_t)>& visit) {
  if (std::ranges::count(causes, Cause::Unexplained) == 0) return;
  prediction.index();
  const Size size = prediction.pass().size;
  parallelRuns(size.height, kRowsPerBand, [&](std::size_t first, std::size_t end) {
    const auto own = prediction.twin();
    forEachInBand(size, first, end, [&](PixelXy pixel) {
      if (causes[indexOf(pixel, size)] == Cause::Unexplained) visit(*own, indexOf(pixel, size));
    });
  });
}

Cause causeAt(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  const Pixel expected = expectedAt(prediction, indexOf(pixel, prediction.pass().size), actual);
  if (!actual.isFinite() || !expected.isFinite()) return Cause::Unexplained;
  if (actual == expected) return Cause::Identical;
  return prediction.agreesAt(pixel, actual) ? Cause::FloatPrecision
                                            : prediction.explain(pixel, actual).cause;
}

bool isMiss(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  return !isProven(causeAt(prediction, pixel, actual)) &&
         !isProven(prediction.explainByAnyTriangulation(pixel, actual));
}

ExactGate judgeExact(const Prediction& prediction, const Image& device, Known known) {
  ExactGate gate = judgeEachPixel(prediction, device);
  if (!std::ranges::all_of(gate.causes, isProven)) excuseByChoices(prediction, device, known, gate);
  return gate;
}

bool failsAtFirstLook(const Prediction& prediction, const Image& device) {
  int looks = 0;
  const std::size_t count = device.size.pixelCount();
  const std::size_t stride = scatteringStride(count);
  for (std::size_t seen = 0, i = 0; seen < count && looks < kFirstLook;
       ++seen, i = (i + stride) % count) {
    const PixelXy pixel = pixelAt(i, device.size);
    const Cause cause = causeAt(prediction, pixel, device[i]);
    if (cause == Cause::Unexplained && failsForCertain(prediction, pixel, device[i])) return true;
    if (cause != Cause::Identical) ++looks;
  }
  return false;
}

bool exactFails(const Prediction& prediction, const Image& device) {
  return failsAtFirstLook(prediction, device) ||
         judgeExact(prediction, device).verdict() == Verdict::Fail;
}

}  // namespace rp
