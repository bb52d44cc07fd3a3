#include "recorded/controls.hpp"

namespace rp {
namespace {

// `damage` gives the faulty texel at a pixel. Whether the fault shows is decided from the two
// pictures alone, and not by the judge that it is to prove.
template <class Damage>
CanvasControl runControl(CanvasControl control, const ObservedLayer& layer, std::size_t foreground,
                         const WantedPixels& ranged, Damage damage) {
  constexpr float kPlainlyDifferent = 16.0F / 255;
  const std::size_t pixels = static_cast<std::size_t>(layer.size().x) * layer.size().y;
  const auto enough = std::clamp<std::size_t>(foreground / 2, 1, kLeastTellingPixels);
  std::size_t showing = 0;
  for (std::size_t pixel = 0; pixel < pixels && showing < enough; ++pixel) {
    const Texel device = layer.deviceAt(pixel);
    const Texel faulty = damage(pixel);
    const auto differs = [&](int c) {
      return std::abs(asFloat(faulty[c]) - asFloat(device[c])) > kPlainlyDifferent;
    };
    showing += differs(0) || differs(1) || differs(2) ? 1 : 0;
  }
  control.applicable = showing == enough;

  std::size_t undetermined = 0;
  for (std::size_t pixel = 0; pixel < pixels && !control.rejected; ++pixel) {
    if (!ranged.holds(pixel)) continue;
    TexelAccounts texel = layer.at(pixel);
    texel.device = damage(pixel);
    const Cause cause = layer.causeOf(texel);
    undetermined += cause == Cause::Undetermined ? 1 : 0;
    control.rejected =
        cause == Cause::Unexplained || isMostlyUndetermined(undetermined, foreground);
  }
  return control;
}

std::size_t longestRunOnceSorted(std::vector<Word> colors) {
  std::ranges::sort(colors);
  std::size_t longest = 0;
  for (auto run = colors.begin(); run != colors.end();) {
    const auto end = std::upper_bound(run, colors.end(), *run);
    longest = std::max<std::size_t>(longest, end - run);
    run = end;
  }
  return longest;
}

}  // namespace

// Colours are counted in buckets first, so that only those of the fullest need be sorted.
std::size_t foregroundOf(const Picture& picture) {
  const auto bucketOf = [](Rgba8 pixel) { return std::bit_cast<Word>(pixel) * 0x9e3779b1 >> 16; };
  std::vector<std::uint32_t> counts(1 << 16);
  for (const Rgba8 pixel : picture.pixels) ++counts[bucketOf(pixel)];
  const auto commonestWhere = [&](std::size_t leastCount) {
    std::vector<Word> colors;
    for (const Rgba8 pixel : picture.pixels) {
      if (counts[bucketOf(pixel)] >= leastCount) colors.push_back(std::bit_cast<Word>(pixel));
    }
    return longestRunOnceSorted(std::move(colors));
  };
  const std::size_t fullest = std::ranges::max(counts);
  const std::size_t likely = commonestWhere(fullest);
  return picture.pixels.size() - (likely == fullest ? likely : commonestWhere(likely));
}

std::vector<CanvasControl> controlsOf(const ObservedLayer& layer, std::size_t foreground,
                                      const WantedPixels& ranged) {
  const auto columns = static_cast<std::size_t>(layer.size().x);
  const auto halved = [&](std::size_t pixel) {
    Texel texel = layer.deviceAt(pixel);
    for (int c = 0; c < 3; ++c) texel[c] = wordOf(asFloat(texel[c]) / 2);
    return texel;
  };
  const auto shifted = [&](std::size_t pixel) {
    return layer.deviceAt(pixel % columns == 0 ? pixel : pixel - 1);
  };
  return {runControl({"scaled-color", 0.5}, layer, foreground, ranged, halved),
          runControl({"pixel-offset", 1}, layer, foreground, ranged, shifted)};
}

}  // namespace rp
