#include "scene/finish.hpp"

#include <glm/common.hpp>

#include "base/error.hpp"
#include "base/random.hpp"

namespace rp {
namespace {

using Texels = std::vector<std::byte>;

float linearOf(std::byte code) {
  return kSrgbValues[std::to_integer<std::size_t>(code)];
}

// The code whose linear value is nearest. No math library has a say, so all builds agree.
std::byte srgbCodeOf(float linear) {
  std::size_t code = 0;
  for (std::size_t step = 128; step > 0; step /= 2)
    code += kSrgbValues[code + step - 1] + kSrgbValues[code + step] < 2 * linear ? step : 0;
  return static_cast<std::byte>(code);
}

Texels nextLevel(const Texels& from, Size fromSize, Size size) {
  Texels to(4 * size.pixelCount());
  const std::size_t right = fromSize.width > 1 ? 4 : 0;
  const std::size_t below = fromSize.height > 1 ? std::size_t{4} * fromSize.width : 0;
  std::size_t out = 0;
  for (std::size_t y = 0; y < static_cast<std::size_t>(size.height); ++y) {
    for (std::size_t x = 0; x < static_cast<std::size_t>(size.width); ++x) {
      const auto sum = [&](std::size_t channel, auto valueOf) {
        const std::byte* first = &from[2 * (y * below + x * right) + channel];
        return valueOf(first[0]) + valueOf(first[right]) + valueOf(first[below]) +
               valueOf(first[below + right]);
      };
      for (std::size_t channel = 0; channel < 3; ++channel)
        to[out++] = srgbCodeOf(sum(channel, linearOf) / 4);
      const int alphas = sum(3, [](std::byte code) { return std::to_integer<int>(code); });
      to[out++] = static_cast<std::byte>((alphas + 2) / 4);
    }
  }
  return to;
}

}  // namespace

TextureImage imageWithLevels(Size size, std::vector<std::byte> rgba) {
  if (size.width < 1 || size.height < 1 || rgba.size() != 4 * size.pixelCount())
    throw InputError("an image does not hold width x height pixels");
  TextureImage image{.size = size};
  image.levels.push_back(std::move(rgba));
  for (std::size_t level = 0; image.sizeAt(level).longerSide() > 1; ++level)
    image.levels.push_back(
        nextLevel(image.levels[level], image.sizeAt(level), image.sizeAt(level + 1)));
  while (image.size.longerSide() > kMaxTextureSide) halve(image);
  return image;
}

void halve(TextureImage& image) {
  if (image.levels.size() < 2) return;
  image.size = image.sizeAt(1);
  image.levels.erase(image.levels.begin());
  image.reduced = true;
}

TextureImage patternImage(const PatternOptions& options) {
  const auto [width, height] = options.size;
  Random random(options.seed);
  Texels rgba(4 * options.size.pixelCount());
  const glm::dvec4 first(options.colors[0], options.alphas[0]);
  const glm::dvec4 second(options.colors[1], options.alphas[1]);
  for (int top = 0; top < height; top += options.cellSide) {
    for (int left = 0; left < width; left += options.cellSide) {
      glm::dvec4 share((left / options.cellSide + top / options.cellSide) % 2);
      for (int c = 0; c < 4 && options.pattern == TexturePattern::Noise; ++c)
        share[c] = random.between(0, 1);
      const glm::vec4 value(glm::mix(first, second, share));
      const std::array texel{srgbCodeOf(value.r), srgbCodeOf(value.g), srgbCodeOf(value.b),
                             static_cast<std::byte>(std::lround(255 * value.a))};
      for (int y = top; y < std::min(top + options.cellSide, height); ++y) {
        for (int x = left; x < std::min(left + options.cellSide, width); ++x)
          std::ranges::copy(texel, &rgba[4 * (static_cast<std::size_t>(y) * width + x)]);
      }
    }
  }
  return imageWithLevels(options.size, std::move(rgba));
}

void tintLevels(TextureImage& image) {
  constexpr float kDimmed = 0.35F;
  for (std::size_t level = 1; level < image.levels.size(); ++level) {
    Texels& texels = image.levels[level];
    for (std::size_t at = (level - 1) % 3; at < texels.size(); at += 4)
      texels[at] = srgbCodeOf(kDimmed * linearOf(texels[at]));
  }
}

}  // namespace rp
