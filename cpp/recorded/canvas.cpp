#include "recorded/canvas.hpp"

#include "base/error.hpp"

namespace rp {
namespace {

std::uint8_t byteOfShare(float value) {
  return static_cast<std::uint8_t>(value > 0 ? std::nearbyint(std::min(value, 1.0F) * 255) : 0);
}

Rgba8 asShown(const Texel& texel, cmd::CanvasAlpha meaning) {
  const float alpha = meaning == cmd::CanvasAlpha::Opaque ? 1 : asFloat(texel[3]);
  const bool divides = meaning == cmd::CanvasAlpha::Premultiplied && alpha > 0 && alpha < 1;
  Rgba8 shown{};
  for (int c = 0; c < 4; ++c)
    shown[c] = byteOfShare(c == 3 ? alpha : asFloat(texel[c]) / (divides ? alpha : 1));
  return shown;
}

}  // namespace

std::size_t uprightIndex(const cmd::List& list, glm::ivec2 size, std::size_t pixel) {
  if (list.api == Api::WebGpu) return pixel;
  return (size.y - 1 - pixel / size.x) * size.x + pixel % size.x;
}

Picture canvasPicture(const cmd::List& list, const cmd::Bytes& texels) {
  const cmd::Image& canvas = list.images.at(list.canvas);
  const TexelFormat format = withoutSrgb(canvas.format);
  if (canvas.samples != 1 || canvas.size.z != 1 || traitsOf(format).kind() != Kind::Float)
    throw InputError("the recording's canvas is not a plain colour image");
  Picture picture{{canvas.size.x, canvas.size.y}};
  picture.pixels.resize(picture.size.pixelCount());
  const std::size_t bytes = traitsOf(format).bytes;
  const bool hasCodes = format == TexelFormat::Rgba8Unorm || format == TexelFormat::Bgra8Unorm;
  const int red = format == TexelFormat::Bgra8Unorm ? 2 : 0;
  for (std::size_t first = 0; first < picture.pixels.size(); first += canvas.size.x) {
    const std::byte* texel = &texels[uprightIndex(list, canvas.size, first) * bytes];
    for (Rgba8& shown : std::span(picture.pixels).subspan(first, canvas.size.x)) {
      if (hasCodes && texel[3] == std::byte{255}) {
        shown = {std::uint8_t(texel[red]), std::uint8_t(texel[1]), std::uint8_t(texel[2 - red]),
                 255};
      } else {
        shown = asShown(decodeTexel(format, texel), list.canvasAlpha);
      }
      texel += bytes;
    }
  }
  return picture;
}

Picture targetPicture(const cmd::List& list, const ObservedLayer& layer,
                      Texel TexelAccounts::* account) {
  const FormatTraits& traits = traitsOf(layer.format());
  return Picture::paint({layer.size().x, layer.size().y}, [&](std::size_t pixel) {
    const Texel texel = layer.at(uprightIndex(list, layer.size(), pixel)).*account;
    Rgba8 shown{0, 0, 0, 255};
    for (int c = 0; c < 3; ++c) {
      const Word word = texel[traits.channels == 1 ? 0 : c];
      shown[c] = traits.kind() == Kind::Float ? byteOfShare(asFloat(word))
                                              : static_cast<std::uint8_t>(word);
    }
    return shown;
  });
}

}  // namespace rp
