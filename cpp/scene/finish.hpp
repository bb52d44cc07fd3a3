#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "base/names.hpp"
#include "gpu/texel_format.hpp"
#include "gpu/texture.hpp"

// What a surface has beyond an opaque colour: its texture, and how it is blended.
namespace rp {

// Every WebGL2 and WebGPU device takes this. A larger image is reduced to it.
inline constexpr int kMaxTextureSide = 2048;
inline constexpr std::size_t kMaxSceneTexels = std::size_t{16} << 20;  // of all first levels

// Row 0 has texture coordinate 0.
struct TextureImage {
  TexelFormat format = TexelFormat::Rgba8UnormSrgb;
  Size size;
  std::vector<std::vector<std::byte>> levels;
  bool cube = false;     // with the same texels on each face
  bool reduced = false;  // its file has more texels

  Size sizeAt(std::size_t level) const {
    return {std::max(size.width >> level, 1), std::max(size.height >> level, 1)};
  }
};
using SharedImage = std::shared_ptr<const TextureImage>;

// From 8-bit sRGB with alpha. Each mip level is the mean of 2 x 2 texels, in linear light.
TextureImage imageWithLevels(Size size, std::vector<std::byte> rgba);
// Drops its first level.
void halve(TextureImage& image);

enum class TexturePattern : std::uint8_t { Checker, Noise };
constexpr auto namesOf(TexturePattern) {
  return nameList("checker", "noise");
}

struct PatternOptions {
  TexturePattern pattern = TexturePattern::Checker;
  Size size{64, 64};
  int cellSide = 1;  // in texels
  std::uint32_t seed = 1;
  // Linear. A checker alternates between them, and noise lies between them in each channel.
  std::array<glm::dvec3, 2> colors{glm::dvec3(0), glm::dvec3(1)};
  std::array<double, 2> alphas{1, 1};
};
TextureImage patternImage(const PatternOptions& options);

// Tints each mip level in its own way, so that the picture shows which one was read.
void tintLevels(TextureImage& image);

enum class TextureFilter : std::uint8_t { Nearest, Linear };
constexpr auto namesOf(TextureFilter) {
  return nameList("nearest", "linear");
}

enum class MipFilter : std::uint8_t { None, Nearest, Linear };
constexpr auto namesOf(MipFilter) {
  return nameList("none", "nearest", "linear");
}

enum class TextureWrap : std::uint8_t { ClampToEdge, Repeat, MirrorRepeat };
constexpr auto namesOf(TextureWrap) {
  return nameList("clamp-to-edge", "repeat", "mirror-repeat");
}

struct SampledImage {
  SharedImage image;
  TextureFilter magFilter = TextureFilter::Linear;
  TextureFilter minFilter = TextureFilter::Linear;
  MipFilter mipFilter = MipFilter::Linear;
  std::array<TextureWrap, 2> wrap{TextureWrap::Repeat, TextureWrap::Repeat};
  int anisotropy = 1;
};

enum class BlendMode : std::uint8_t { None, Alpha, Additive, Subtract, Multiply, Screen, Min, Max };
constexpr auto namesOf(BlendMode) {
  return nameList("none", "alpha", "additive", "subtract", "multiply", "screen", "min", "max");
}

struct Finish {
  std::optional<SampledImage> texture;
  BlendMode blend = BlendMode::None;
  float opacity = 1;      // times the texture's alpha
  float alphaCutoff = 0;  // a fragment with less alpha is discarded
};

}  // namespace rp
