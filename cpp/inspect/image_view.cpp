#include "inspect/image_view.hpp"

#include <glm/glm.hpp>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "snapshot/words.hpp"

namespace rp::inspect {
namespace {

constexpr Rgba8 kNotANumber{255, 0, 255, 255};

class LayerReader {
 public:
  LayerReader(const ImageMemory& memory, int layer, std::optional<int> sample)
      : memory_(memory),
        format_(withoutSrgb(memory.image->format)),
        traits_(traitsOf(format_)),
        layer_(layer),
        firstSample_(sample.value_or(0)),
        samples_(sample ? 1 : memory.image->samples) {}

  glm::vec4 at(glm::ivec2 pixel) const {
    const std::size_t first = memory_.texelIndex(pixel.x, pixel.y, layer_, firstSample_);
    glm::vec4 mean{0};
    for (int sample = 0; sample < samples_; ++sample) {
      const Texel texel = decodeTexel(format_, &memory_.low[(first + sample) * traits_.bytes]);
      for (int c = 0; c < 4; ++c) mean[c] += numberOf(texel[c]) / static_cast<float>(samples_);
    }
    return mean;
  }

 private:
  float numberOf(Word word) const {
    if (traits_.kind() == Kind::Float) return asFloat(word);
    return traits_.encoding == Encoding::Sint ? static_cast<float>(asInt(word))
                                              : static_cast<float>(word);
  }

  const ImageMemory& memory_;
  TexelFormat format_;
  const FormatTraits& traits_;
  int layer_;
  int firstSample_;
  int samples_;
};

// A cleared depth would leave the surfaces a few levels of grey, so 0 and 1 are passed over there.
FloatRange fittedRange(const std::vector<glm::vec3>& values, const FormatTraits& traits) {
  FloatRange range{kInfinity, -kInfinity};
  for (const glm::vec3& value : values) {
    for (int c = 0; c < std::min<int>(traits.channels, 3); ++c) {
      if (!std::isfinite(value[c]) || (traits.depth && (value[c] == 0 || value[c] == 1))) continue;
      range = hull(range, {value[c], value[c]});
    }
  }
  if (range.low > range.high) return {0, 1};
  if (range.low < range.high) return range;
  return hull(range, {0, traits.kind() == Kind::Float || range.high == 0 ? 1.0F : 0.0F});
}

}  // namespace

glm::ivec2 upright(const cmd::List& list, cmd::ImageId image, glm::ivec2 pixel) {
  if (list.api != Api::WebGpu) pixel.y = list.images.at(image).size.y - 1 - pixel.y;
  return pixel;
}

ShownImage showImage(Memory& memory, ImageLayer layer, const ImageLook& look) {
  const ImageMemory& held = memory.image(layer.image);
  const cmd::Image& image = *held.image;
  const auto isWithin = [](std::optional<int> index, int count) {
    return !index || (*index >= 0 && *index < count);
  };
  if (!isWithin(layer.layer, image.size.z) || !isWithin(look.sample, image.samples) ||
      !isWithin(look.channel, 4))
    throw InputError(inQuotes(image.label) + " has no such layer, sample or channel");

  const FormatTraits& traits = traitsOf(image.format);
  const glm::ivec2 full(image.size);
  const int longest = std::max(full.x, full.y);
  const glm::ivec2 size = look.longestSidePx > 0 && longest > look.longestSidePx
                              ? glm::max(full * look.longestSidePx / longest, 1)
                              : full;
  const LayerReader reader(held, layer.layer, look.sample);
  const std::optional<int> grey = !look.channel && traits.channels == 1 ? 0 : look.channel;
  std::vector<glm::vec3> values(static_cast<std::size_t>(size.x) * size.y);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      const glm::ivec2 pixel = (2 * glm::ivec2(x, y) + 1) * full / (2 * size);
      const glm::vec4 value = reader.at(upright(memory.list(), layer.image, pixel));
      values[y * size.x + x] = grey ? glm::vec3(value[*grey]) : glm::vec3(value);
    }
  }

  FloatRange range{0, 1};
  if (look.range) {
    range = *look.range;
  } else if (look.fitsRange || traits.depth || traits.kind() == Kind::Integer) {
    range = fittedRange(values, traits);
  }
  const auto colorAt = [&](std::size_t index) {
    Rgba8 shown = kBlack;
    for (int c = 0; c < 3; ++c) {
      if (std::isnan(values[index][c])) return kNotANumber;
      const double share =
          (double{values[index][c]} - range.low) / (double{range.high} - range.low);
      shown[c] = static_cast<std::uint8_t>(share > 0 ? std::round(std::min(share, 1.0) * 255) : 0);
    }
    return shown;
  };
  return {Picture::paint({size.x, size.y}, colorAt), range};
}

std::vector<std::string> textOfTexel(TexelFormat format, const Texel& texel) {
  const FormatTraits& traits = traitsOf(format);
  std::vector<std::string> channels(traits.channels);
  for (std::size_t c = 0; c < channels.size(); ++c) {
    if (traits.kind() == Kind::Float) {
      channels[c] = snapshot::textOfFloat(asFloat(texel[c]));
    } else {
      channels[c] = traits.encoding == Encoding::Sint ? std::to_string(asInt(texel[c]))
                                                      : std::to_string(texel[c]);
    }
  }
  return channels;
}

Texel texelAt(Memory& memory, const ImagePixel& place, int sample) {
  const ImageMemory& held = memory.image(place.image);
  const glm::ivec3 at(place.pixel, place.layer);
  if (glm::clamp(at, glm::ivec3(0), held.image->size - 1) != at)
    throw InputError("that pixel is outside " + inQuotes(held.image->label));
  const TexelFormat format = held.image->format;
  return decodeTexel(format,
                     &held.low[held.texelIndex(at.x, at.y, at.z, sample) * traitsOf(format).bytes]);
}

Json samplesAt(Memory& memory, const ImagePixel& place) {
  const cmd::Image& image = *memory.image(place.image).image;
  Json samples = Json::array();
  for (int sample = 0; sample < image.samples; ++sample)
    samples.push_back(textOfTexel(image.format, texelAt(memory, place, sample)));
  return samples;
}

}  // namespace rp::inspect
