#include "judge/triangulation_vote.hpp"

#include "base/random.hpp"

namespace rp {
namespace {

constexpr std::size_t kUnprovenPixelsSampled = 8192;
constexpr std::size_t kVotersPerTriangle = 64;

std::map<std::uint32_t, std::vector<PixelXy>> unprovenPixelsByTriangle(const Prediction& prediction,
                                                                       const CauseMap& causes) {
  std::vector<PixelXy> unproven;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    if (!isProven(causes[i])) unproven.push_back(pixelAt(i, prediction.pass().size));
  }
  std::map<std::uint32_t, std::vector<PixelXy>> byTriangle;
  Random random(1);
  for (std::size_t i = 0; i < std::min(unproven.size(), kUnprovenPixelsSampled); ++i) {
    std::swap(unproven[i], unproven[i + random.below(static_cast<int>(unproven.size() - i))]);
    for (const std::uint32_t triangle : prediction.index().near(unproven[i])) {
      const auto primitive = prediction.primitive(triangle);
      if (!primitive->triangle().polygon.clipped || !primitive->isNear(unproven[i])) continue;
      std::vector<PixelXy>& voters = byTriangle[triangle];
      if (voters.size() < kVotersPerTriangle) voters.push_back(unproven[i]);
    }
  }
  return byTriangle;
}

// An even grid over the triangle's bounds.
std::vector<PixelXy> provenPixelsOf(const Primitive& primitive, const CauseMap& causes, Size size) {
  const PixelBox& box = primitive.triangle().box;
  const glm::ivec2 stride = glm::max(box.max - box.min, 0) / 16 + 1;
  std::vector<PixelXy> pixels;
  for (PixelXy pixel = box.min; pixel.y <= box.max.y; pixel.y += stride.y) {
    for (pixel.x = box.min.x; pixel.x <= box.max.x; pixel.x += stride.x) {
      if (isProven(causes[indexOf(pixel, size)]) && primitive.isNear(pixel))
        pixels.push_back(pixel);
    }
  }
  return pixels;
}

// Tells which triangles lie so far behind another that no triangulation of either lets them show.
// Without it, each of many layers would have all the others contest its pixels again.
class HiddenLayers {
 public:
  explicit HiddenLayers(const Prediction& prediction) : prediction_(prediction) {}

  bool isHiddenAt(const Primitive& primitive, PixelXy pixel) {
    const auto [entry, isNew] =
        farthestWinner_.try_emplace(indexOf(pixel, prediction_.pass().size));
    if (isNew) entry->second = farthestWinnerAt(pixel);
    const double farthest = entry->second;
    if (!(farthest < 1)) return false;
    std::vector<BoundedFragment> fragments;
    for (const Triangulation triangulation : primitive.triangulations())
      primitive.addFragments(triangulation, pixel, fragments);
    return std::ranges::all_of(fragments, [&](const BoundedFragment& fragment) {
      return fragment.nearestDepth() > farthest;
    });
  }

 private:
  double farthestWinnerAt(PixelXy pixel) const {
    if (prediction_.pass().depthCompare == DepthCompare::Always) return 1;
    const std::vector<BoundedFragment> contenders = prediction_.contendersAt(pixel);
    if (contenders.empty() || contenders.back().triangle == kNoTriangle) return 1;
    const auto front = prediction_.primitive(contenders.back().triangle);
    double farthest = 0;
    for (const Triangulation triangulation : front->triangulations()) {
      std::vector<BoundedFragment> fragments;
      front->addFragments(triangulation, pixel, fragments);
      if (fragments.empty()) return 1;
      for (const BoundedFragment& fragment : fragments)
        farthest = std::max(farthest, fragment.farthestDepth());
    }
    return farthest;
  }

  const Prediction& prediction_;
  std::map<std::size_t, double> farthestWinner_;  // by pixel
};

}  // namespace

void chooseTriangulations(Prediction& prediction, const Image& device, const CauseMap& causes) {
  const auto causeAt = [&](PixelXy pixel) {
    return prediction.explain(pixel, device[indexOf(pixel, device.size)]).cause;
  };
  const auto missesAmong = [&](const std::vector<PixelXy>& pixels) {
    std::size_t misses = 0;
    for (const PixelXy pixel : pixels) {
      const Cause cause = causeAt(pixel);
      misses += isProven(cause) ? 0 : (cause == Cause::Undetermined ? 1 : 2);
    }
    return misses;
  };

  HiddenLayers layers(prediction);
  for (const auto& [triangle, voters] : unprovenPixelsByTriangle(prediction, causes)) {
    const auto primitive = prediction.primitive(triangle);
    if (std::ranges::all_of(voters, [&](PixelXy at) { return layers.isHiddenAt(*primitive, at); }))
      continue;
    const std::vector<PixelXy> proven = provenPixelsOf(*primitive, causes, device.size);
    Triangulation best = prediction.triangulationOf(triangle);
    std::size_t fewest = missesAmong(voters);
    for (const Triangulation triangulation : primitive->triangulations()) {
      if (fewest == 0) break;
      prediction.triangulate(triangle, triangulation);
      const std::size_t misses = missesAmong(voters);
      if (misses < fewest && missesAmong(proven) == 0)
        std::tie(best, fewest) = std::pair(triangulation, misses);
    }
    prediction.triangulate(triangle, best);
  }
}

}  // namespace rp
