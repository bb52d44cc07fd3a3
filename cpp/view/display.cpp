#include "view/display.hpp"

#include <cmath>

namespace rp {
double leastLinearOf(int level) {
  const double encoded = (level - 0.5) / 255;
  const double toneMapped =
      encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
  return toneMapped / (1 - toneMapped);
}

double encodeSrgb(double linear) {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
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
