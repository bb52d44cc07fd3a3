#pragma once

#include "gpu/commands.hpp"
#include "judge/display.hpp"
#include "recorded/agreement.hpp"

namespace rp {

// Where a pixel of one of the list's images lies in the upright picture, and the other way round.
std::size_t uprightIndex(const cmd::List& list, glm::ivec2 size, std::size_t pixel);

// The canvas as a page shows it, from the bytes of its one layer.
Picture canvasPicture(const cmd::List& list, const cmd::Bytes& texels);

// A pale grey, for marks to stand out against.
inline Rgba8 faded(Rgba8 pixel) {
  const int darkness = 255 - (pixel[0] + 2 * pixel[1] + pixel[2]) / 4;
  const auto grey = static_cast<std::uint8_t>(255 - darkness * pixel[3] / (255 * 4));
  return {grey, grey, grey, 255};
}

// Any other image, to be looked at: opaque, with depth as grey and an integer as its lowest byte.
Picture targetPicture(const cmd::List& list, const ObservedLayer& layer,
                      Texel TexelAccounts::* account);

}  // namespace rp
