// Blits, resolves and generated mip levels.

#include <cstring>
#include <span>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "texture/addressing.hpp"
#include "texture/level_range.hpp"
#include "texture/transfer.hpp"

namespace rp {
namespace {

// The mean of 2, 4 or 8 texels. A device may halve sums in the format itself, rounding each time.
ColorRange meanRange(std::span<const ColorRange> texels, const FormatTraits& traits) {
  ColorRange all = ColorRange::empty();
  ColorRange mean{};
  const auto count = static_cast<float>(texels.size());
  for (const ColorRange& texel : texels) {
    all.include(texel);
    mean = {mean.low + texel.low / count, mean.high + texel.high / count};
  }
  const Color magnitude = all.largestMagnitude();
  Color perHalving = magnitude * (4 * kFloatRounding);
  for (int i = 0; i < traits.channels; ++i) {
    const int bits = traits.bits[i];
    if (traits.isNormalized() && !(traits.srgb && i < 3)) {
      const int magnitudeBits = traits.encoding == Encoding::Snorm ? bits - 1 : bits;
      perHalving[i] += 0.5F / static_cast<float>((1 << magnitudeBits) - 1);
    } else if (traits.encoding == Encoding::Float && bits < 32) {
      perHalving[i] += magnitude[i] / static_cast<float>(2 << (std::min(bits, 15) - 5));
    }
  }
  return meanWithin(mean, perHalving * static_cast<float>(std::countr_zero(texels.size())), all);
}

// Writes texels of one image in the memory's domain.
class TexelStore {
 public:
  TexelStore(ImageMemory& image, TexelFormat format, unsigned channels, const Device& device)
      : image_(image), format_(format), write_(format, channels), rounding_(device.stores) {}

  void copy(std::size_t index, const std::byte* low, const std::byte* high) const {
    if (!image_.isExact()) write_(image_.high, index, high);
    write_(image_.low, index, low);
  }
  void store(std::size_t index, const Texel& texel) const {
    TexelBytes bytes;
    encodeColor(format_, colorOf(texel), bytes.data(), rounding_.floats);
    copy(index, bytes.data(), bytes.data());
  }
  void store(std::size_t index, const TexelRange& range) const {
    TexelBytes low;
    TexelBytes high;
    encodeTexelRange(format_, range, low.data(), high.data(), rounding_);
    copy(index, low.data(), high.data());
  }

 private:
  ImageMemory& image_;
  TexelFormat format_;
  TexelWriter write_;
  StoreRounding rounding_;
};

// Rows are shared among threads, unless one might read what another writes.
template <class Visit>
void forEachPixel(PixelRect rect, bool inOrder, Visit visit) {
  const glm::ivec2 size = rect.end - rect.first;
  if (size.x <= 0 || size.y <= 0) return;
  const std::size_t rowsPerTask = inOrder ? size.y : 1 + kPixelsPerTask / 4 / size.x;
  parallelRuns(size.y, rowsPerTask, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) {
      for (int column = rect.first.x; column < rect.end.x; ++column)
        visit(glm::ivec2(column, rect.first.y + static_cast<int>(row)));
    }
  });
}

class Blitter {
 public:
  Blitter(const cmd::Blit& blit, Memory& memory, const Device& device)
      : blit_(blit),
        device_(device),
        from_(memory.image(blit.from)),
        to_(memory.image(blit.to)),
        traits_(traitsOf(blit.from.format)),
        ranged_(memory.domain() == Domain::Ranged),
        quick_(memory.pace() == Pace::Quick),
        view_{cmd::Dimension::D2, blit.from.format, {blit.from.image}, blit.from.layer},
        texture_(view_, memory),
        sampler_{.magFilter = blit.filter, .minFilter = blit.filter},
        out_(to_, blit.to.format, blit.writeMask, device),
        fromSize_(glm::dvec2(blit.fromCorners[1]) - glm::dvec2(blit.fromCorners[0])),
        toSize_(glm::dvec2(blit.toCorners[1]) - glm::dvec2(blit.toCorners[0])),
        scales_(glm::abs(fromSize_) != glm::abs(toSize_)),
        keepsBytes_(blit.from.format == blit.to.format && blit.swizzle == cmd::Blit{}.swizzle) {
    if (traits_.kind() != traitsOf(blit.to.format).kind() || std::ranges::max(blit.swizzle) > 3)
      throw InputError("a blit to " + inQuotes(to_.image->label) + " cannot convert its source");
  }

  void run() {
    if (fromSize_.x == 0 || fromSize_.y == 0) return;
    const bool copies = keepsBytes_ && !scales_ && from_.image->samples == 1;
    if (ranged_ && !(copies && from_.isExact())) to_.allowRanges();
    PixelRect rect = clippedTo(to_.image->size, blit_.scissor);
    rect.first = glm::max(rect.first, glm::min(blit_.toCorners[0], blit_.toCorners[1]));
    rect.end = glm::min(rect.end, glm::max(blit_.toCorners[0], blit_.toCorners[1]));
    if (rect.end.x <= rect.first.x || rect.end.y <= rect.first.y) return;
    const bool resolvesInPlace = quick_ && keepsBytes_ && from_.image->samples == 4 &&
                                 to_.image->samples == 1 && blit_.fromCorners == blit_.toCorners &&
                                 from_.image->size == to_.image->size;
    if (resolvesInPlace && traits_.bytes == 4) return resolveQuickly<std::uint32_t>(rect);
    if (resolvesInPlace && traits_.bytes == 8) return resolveQuickly<std::uint64_t>(rect);
    forEachPixel(rect, &from_ == &to_, [&](glm::ivec2 pixel) { blitPixel(pixel); });
  }

 private:
  // Most pixels have four samples that are alike.
  template <class Bits>
  void resolveQuickly(PixelRect rect) const {
    const auto areAlike = [](const std::byte* samples) {
      const auto [a, b, c, d] = simd::load<std::array<Bits, 4>>(samples);
      return ((a ^ b) | (a ^ c) | (a ^ d)) == 0;
    };
    forEachPixel(rect, false, [&](glm::ivec2 pixel) {
      const std::size_t source = from_.texelIndex(pixel.x, pixel.y, blit_.from.layer);
      const std::size_t target = to_.texelIndex(pixel.x, pixel.y, blit_.to.layer);
      const std::byte* low = &from_.low[source * sizeof(Bits)];
      const std::byte* high = from_.highBytes() + source * sizeof(Bits);
      areAlike(low) && areAlike(high) ? out_.copy(target, low, high) : resolve(source, target);
    });
  }

  void blitPixel(glm::ivec2 pixel) const {
    const glm::dvec2 size(from_.image->size);
    const glm::dvec2 at =
        glm::dvec2(blit_.fromCorners[0]) +
        (glm::dvec2(pixel) + 0.5 - glm::dvec2(blit_.toCorners[0])) * fromSize_ / toSize_;
    if (at.x < 0 || at.y < 0 || at.x >= size.x || at.y >= size.y) return;
    const std::size_t source = from_.texelIndex(int(at.x), int(at.y), blit_.from.layer);
    const bool pairsSamples = from_.image->samples == to_.image->samples;
    for (int i = 0; i < to_.image->samples; ++i) {
      const std::size_t target = to_.texelIndex(pixel.x, pixel.y, blit_.to.layer, i);
      if (from_.image->samples > 1 && !pairsSamples) {
        resolve(source, target);
      } else if (scales_ && from_.image->samples == 1) {
        filter(at / size, target);
      } else {
        convert(source + (pairsSamples ? i : 0), target);
      }
    }
  }

  template <class Channels>
  void store(std::size_t target, const Channels& texel) const {
    const auto& [red, green, blue, alpha] = blit_.swizzle;
    out_.store(target, Channels{texel[red], texel[green], texel[blue], texel[alpha]});
  }

  const std::byte* lowAt(std::size_t index) const { return &from_.low[index * traits_.bytes]; }
  TexelRange rangeAt(std::size_t index) const {
    return readRange(from_, blit_.from.format, index, device_.sampling);
  }

  void convert(std::size_t source, std::size_t target) const {
    if (keepsBytes_) {
      out_.copy(target, lowAt(source), from_.highBytes() + source * traits_.bytes);
    } else if (ranged_) {
      store(target, rangeAt(source));
    } else {
      store(target, decodeTexel(blit_.from.format, lowAt(source)));
    }
  }

  // The device interpolates the coordinate, which takes a few roundings.
  void filter(glm::dvec2 at, std::size_t target) const {
    if (!ranged_) {
      store(target, sample(texture_, sampler_, Lookup{{float(at.x), float(at.y)}}, device_));
      return;
    }
    const auto near = [](double x) {
      return enclosing(x - kPerAttribute * kRounding, x + kPerAttribute * kRounding);
    };
    store(target, sample(texture_, sampler_, LookupRange{{near(at.x), near(at.y)}}, device_));
  }

  bool samplesAreAlike(std::size_t source) const {
    const std::size_t bytes = traits_.bytes;
    const std::byte* high = from_.highBytes() + source * bytes;
    return std::memcmp(lowAt(source), lowAt(source + 1), 3 * bytes) == 0 &&
           (from_.isExact() || std::memcmp(high, high + bytes, 3 * bytes) == 0);
  }

  // Depth, stencil and integers are not averaged: the result is a sample's, or between them.
  void resolve(std::size_t source, std::size_t target) const {
    const bool averages = traits_.kind() == Kind::Float && !traits_.depth;
    if (samplesAreAlike(source) || (!averages && !ranged_)) {
      convert(source, target);
    } else if (!ranged_) {
      const auto at = [&](int i) { return decodeColor(blit_.from.format, lowAt(source + i)); };
      store(target, texelOf(((at(0) + at(1)) + (at(2) + at(3))) * 0.25F));
    } else if (averages) {
      std::array<ColorRange, 4> samples;
      for (int i = 0; i < 4; ++i) samples[i] = ColorRange::of(rangeAt(source + i));
      store(target, meanRange(samples, traits_).words());
    } else {
      TexelRange range = rangeAt(source);
      for (int i = 1; i < 4; ++i) range = hull(traits_.kind(), range, rangeAt(source + i));
      store(target, range);
    }
  }

  const cmd::Blit& blit_;
  const Device& device_;
  const ImageMemory& from_;
  ImageMemory& to_;
  const FormatTraits& traits_;
  bool ranged_;
  bool quick_;
  cmd::TextureView view_;
  BoundTexture texture_;
  cmd::Sampler sampler_;
  TexelStore out_;
  glm::dvec2 fromSize_;
  glm::dvec2 toSize_;
  bool scales_;
  bool keepsBytes_;
};

// One linear tap at the centre, which is the box filter where a side is even.
Color mipColor(const ImageMemory& from, glm::ivec3 toSize, glm::ivec3 texel) {
  const TexelFormat format = from.image->format;
  const std::size_t bytes = traitsOf(format).bytes;
  const glm::dvec3 at =
      (glm::dvec3(texel) + 0.5) * glm::dvec3(from.image->size) / glm::dvec3(toSize) - 0.5;
  const glm::ivec3 first(at);
  const glm::vec3 weight(at - glm::dvec3(first));
  const auto between = [&](int axis, auto valueAt) {
    const Color value = valueAt(first[axis]);
    return weight[axis] == 0 ? value : lerp(value, valueAt(first[axis] + 1), weight[axis]);
  };
  return between(2, [&](int z) {
    return between(1, [&](int y) {
      return between(0, [&](int x) {
        return decodeColor(format, &from.low[from.texelIndex(x, y, z) * bytes]);
      });
    });
  });
}

// Where a side is odd no filter is even recommended, so it is any mean of the texels covered.
ColorRange mipRange(const ImageMemory& from, glm::ivec3 toSize, glm::ivec3 texel,
                    const Sampling& sampling) {
  const FormatTraits& traits = traitsOf(from.image->format);
  const RangeReader read(from, from.image->format, traits, sampling);
  const glm::ivec3 size = from.image->size;
  const glm::ivec3 first = texel * size / toSize;
  const glm::ivec3 end = ((texel + 1) * size + toSize - 1) / toSize;
  std::array<ColorRange, 27> texels;
  std::size_t count = 0;
  for (int z = first.z; z < end.z; ++z)
    for (int y = first.y; y < end.y; ++y)
      for (int x = first.x; x < end.x; ++x) texels[count++] = read(from.texelIndex(x, y, z));
  if (std::has_single_bit(count)) return meanRange(std::span(texels).first(count), traits);
  for (std::size_t i = 1; i < count; ++i) texels[0].include(texels[i]);
  return meanWithin(texels[0], Color{}, texels[0]);
}

}  // namespace

void transfer(const cmd::Blit& blit, Memory& memory, const Device& device) {
  Blitter(blit, memory, device).run();
}

void transfer(const cmd::GenerateMipLevel& generate, Memory& memory, const Device& device) {
  const ImageMemory& from = memory.image(generate.from);
  ImageMemory& to = memory.image(generate.to);
  const TexelFormat format = from.image->format;
  glm::ivec3 size = glm::max(from.image->size / 2, 1);
  if (!generate.volume) size.z = from.image->size.z;
  if (&from == &to || to.image->size != size || to.image->format != format ||
      from.image->samples + to.image->samples != 2 || traitsOf(format).kind() != Kind::Float)
    throw InputError(inQuotes(to.image->label) + " cannot be generated as the next mip level");

  const bool ranged = memory.domain() == Domain::Ranged;
  if (ranged) to.allowRanges();
  const TexelStore out(to, format, cmd::kAllChannels, device);
  for (int layer = 0; layer < size.z; ++layer) {
    forEachPixel({{0, 0}, size}, false, [&](glm::ivec2 pixel) {
      const std::size_t index = to.texelIndex(pixel.x, pixel.y, layer);
      if (ranged) {
        out.store(index, mipRange(from, size, {pixel, layer}, device.sampling).words());
      } else {
        out.store(index, texelOf(mipColor(from, size, {pixel, layer})));
      }
    });
  }
}

}  // namespace rp
