#include "view/display.hpp"

#include "base/srgb.hpp"

namespace rp {

double leastLinearOf(int level) {
  const double toneMapped = decodeSrgb((level - 0.5) / 255);
  return toneMapped / (1 - toneMapped);
}

Rgba8 toDisplay(const glm::vec3& linear) {
  static const std::array<float, 256> kThresholds = [] {
    std::array<float, 256> thresholds{};
    for (int level = 1; level < 256; ++level)
      thresholds[level] = static_cast<float>(leastLinearOf(level));
    return thresholds;
  }();
  Rgba8 color = kBlack;
  for (int channel = 0; channel < 3; ++channel) {
    int level = 0;
    for (int step = 128; step > 0; step /= 2)
      level += linear[channel] >= kThresholds[level + step] ? step : 0;
    color[channel] = static_cast<std::uint8_t>(level);
  }
  return color;
}

DisplayImage toDisplay(const Image& image) {
  std::vector<bool> covered(image.size.pixelCount());
  Picture picture = Picture::paint(image.size, [&](std::size_t i) {
    covered[i] = image[i].isForeground();
    return image[i].color == glm::vec3() ? kBlack : toDisplay(image[i].color);
  });
  return {std::move(picture), std::move(covered)};
}

}  // namespace rp
