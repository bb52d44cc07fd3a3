#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "judge/display.hpp"
#include "texture/memory.hpp"

// Any image of a replay, as a picture and as numbers.
namespace rp::inspect {

struct ImageLayer {
  cmd::ImageId image = 0;
  int layer = 0;

  bool operator==(const ImageLayer&) const = default;
  bool is(const cmd::Surface& surface) const {
    return surface.image == image && surface.layer == layer;
  }
};

// One pixel of a layer, in the image's own rows.
struct ImagePixel : ImageLayer {
  glm::ivec2 pixel{0};

  bool operator==(const ImagePixel&) const = default;
};

struct ImageLook {
  std::optional<int> sample;   // without one, the mean of all
  std::optional<int> channel;  // shown as grey
  // The values shown as black and as white. Without them, colours run from 0 to 1, and depths and
  // integers are fitted to what the layer holds.
  std::optional<FloatRange> range;
  bool fitsRange = false;  // colours too
  int longestSidePx = 0;   // 0 for the image's own size
};

struct ShownImage {
  Picture picture;  // upright and opaque, with NaN in magenta
  FloatRange range;
};

// Throws an InputError if the layer or the sample does not exist.
ShownImage showImage(Memory& memory, ImageLayer layer, const ImageLook& look);

// From an image's own rows to those of the upright picture, and back.
glm::ivec2 upright(const cmd::List& list, cmd::ImageId image, glm::ivec2 pixel);

// The format's own channels, as text. sRGB codes are given as the linear values they stand for.
std::vector<std::string> textOfTexel(TexelFormat format, const Texel& texel);
Texel texelAt(Memory& memory, const ImagePixel& place, int sample);
// The text of each sample.
Json samplesAt(Memory& memory, const ImagePixel& place);

}  // namespace rp::inspect
