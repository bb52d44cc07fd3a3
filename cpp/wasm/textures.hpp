#pragma once

#include "scene/finish.hpp"
#include "wasm/convert.hpp"

// Textures that cross from JavaScript.
namespace rp::wasm {

template <class Enum>
Enum choiceFrom(const val& name) {
  return enumFrom<Enum>(name.as<std::string>());
}

// Adds a decoded picture to a model's images. Once those are far past what a scene may draw, it is
// reduced at once, so that a model with very many still fits in memory.
inline void addPicture(std::vector<SharedImage>& images, const val& picture) {
  TextureImage image =
      imageWithLevels(sizeFrom(picture), vectorFrom<std::byte, std::uint8_t>(picture["rgba"]));
  std::size_t texels = 0;
  for (const SharedImage& earlier : images) texels += earlier->size.pixelCount();
  while (texels > 3 * kMaxSceneTexels && image.size.longerSide() > kMaxTextureSide / 4)
    halve(image);
  images.push_back(std::make_shared<const TextureImage>(std::move(image)));
}

inline SampledImage sampledFrom(const val& state, SharedImage image) {
  return {std::move(image),
          choiceFrom<TextureFilter>(state["magFilter"]),
          choiceFrom<TextureFilter>(state["minFilter"]),
          choiceFrom<MipFilter>(state["mipFilter"]),
          {choiceFrom<TextureWrap>(state["wrapU"]), choiceFrom<TextureWrap>(state["wrapV"])},
          state["anisotropy"].as<int>()};
}

}  // namespace rp::wasm
