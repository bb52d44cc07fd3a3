#pragma once

#include <bit>

#include "base/simd.hpp"
#include "gpu/device.hpp"
#include "numeric/rounding.hpp"
#include "texture/memory.hpp"

// Texels of the float and normalized formats, with a channel in each lane.
namespace rp {

using Color = simd::F32x4;

inline constexpr auto kFloatRounding = static_cast<float>(kRounding);

inline Color colorOf(const Texel& texel) {
  return std::bit_cast<Color>(texel);
}
inline Texel texelOf(Color color) {
  return std::bit_cast<Texel>(color);
}
inline Color gray(float value) {
  return Color{value, value, value, value};
}
inline Color magnitudeOf(Color color) {
  return std::bit_cast<Color>(simd::bitsOf(color) & 0x7fffffff);
}
// Exact when both ends are the same.
inline Color lerp(Color from, Color to, float weight) {
  return from + (to - from) * weight;
}

// A FloatRange in each lane.
struct ColorRange {
  Color low;
  Color high;

  static ColorRange empty() { return {gray(kInfinity), gray(-kInfinity)}; }
  static ColorRange of(const TexelRange& range) {
    return {colorOf({range[0].low, range[1].low, range[2].low, range[3].low}),
            colorOf({range[0].high, range[1].high, range[2].high, range[3].high})};
  }
  TexelRange words() const {
    const Texel least = texelOf(low);
    const Texel most = texelOf(high);
    return {{{least[0], most[0]}, {least[1], most[1]}, {least[2], most[2]}, {least[3], most[3]}}};
  }

  void include(const ColorRange& other) {
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
  }
  Color largestMagnitude() const { return -low > high ? -low : high; }
  ColorRange widened(Color error) const { return {low - error, high + error}; }
  ColorRange clamped(Color least, Color most) const {
    const auto clamp = [&](Color value) {
      const Color raised = value < least ? least : value;
      return raised > most ? most : raised;
    };
    return {clamp(low), clamp(high)};
  }
  // With any value in the lanes where `known` is not set.
  ColorRange where(simd::I32x4 known) const {
    return {known ? low : gray(-kInfinity), known ? high : gray(kInfinity)};
  }
};

inline simd::I32x4 codesOf(const std::byte* bytes) {
  using U8x4 = std::uint8_t __attribute__((vector_size(4)));
  return __builtin_convertvector(simd::load<U8x4>(bytes), simd::I32x4);
}

inline constexpr std::array<float, 256> kUnorm8Values = [] {
  std::array<float, 256> values{};
  for (int code = 0; code < 256; ++code) values[code] = static_cast<float>(code) / 255;
  return values;
}();

// No step has a subnormal operand, which would be slow.
inline Color colorOfHalves(const std::byte* bytes) {
  using U16x4 = std::uint16_t __attribute__((vector_size(8)));
  using simd::I32x4;
  const I32x4 halves = __builtin_convertvector(simd::load<U16x4>(bytes), I32x4);
  const I32x4 rest = halves & 0x7fff;
  const I32x4 normal = (rest << 13) + (112 << 23) + ((rest >= 0x7c00) & (112 << 23));
  const I32x4 subnormal = simd::bitsOf(simd::toFloat(rest) * 0x1p-24F);
  return std::bit_cast<Color>((rest < 0x400 ? subnormal : normal) |
                              ((halves > 0x7fff) & INT32_MIN));
}

// As decodeTexel, and quick for the common formats.
[[gnu::always_inline]] inline Color decodeColor(TexelFormat format, const std::byte* bytes) {
  switch (format) {
    case TexelFormat::Rgba8Unorm: return simd::toFloat(codesOf(bytes)) / 255.0F;
    case TexelFormat::Rgba8UnormSrgb: {
      const auto code = [&](int channel) { return std::to_integer<std::size_t>(bytes[channel]); };
      return Color{kSrgbValues[code(0)], kSrgbValues[code(1)], kSrgbValues[code(2)],
                   kUnorm8Values[code(3)]};
    }
    case TexelFormat::Bgra8Unorm: {
      const Color stored = simd::toFloat(codesOf(bytes)) / 255.0F;
      return __builtin_shufflevector(stored, stored, 2, 1, 0, 3);
    }
    case TexelFormat::Rgba16Float: return colorOfHalves(bytes);
    case TexelFormat::Rg16Float: {
      const std::array<Word, 2> opaque{simd::load<Word>(bytes), 0x3c000000};
      return colorOfHalves(reinterpret_cast<const std::byte*>(opaque.data()));
    }
    case TexelFormat::Depth16Unorm:
      return Color{static_cast<float>(simd::load<std::uint16_t>(bytes)) / 65535, 0, 0, 1};
    case TexelFormat::Rgba32Float: return simd::load<Color>(bytes);
    case TexelFormat::R32Float:
    case TexelFormat::Depth24:
    case TexelFormat::Depth32Float: return Color{simd::load<float>(bytes), 0, 0, 1};
    default: return colorOf(decodeTexel(format, bytes));
  }
}

// Adding 2^52 leaves the nearest whole number in the low bits. The one tie, at 0.5, goes up.
[[gnu::always_inline]] inline simd::I32x4 unorm8CodesOf(simd::F32x4 values) {
  using I32x8 = std::int32_t __attribute__((vector_size(32)));
  const simd::F32x4 held = values > 0 ? simd::atMost(values, 1.0F) : simd::F32x4{};
  const auto words =
      std::bit_cast<I32x8>(__builtin_convertvector(held, simd::F64x4) * 255 + 0x1p52);
  return __builtin_shufflevector(words, words, 0, 2, 4, 6);
}

// As encodeTexel, and quick for the common formats.
[[gnu::always_inline]] inline void encodeColor(TexelFormat format, Color color, std::byte* bytes,
                                               FloatRounding floats) {
  using simd::I32x4;
  if (format == TexelFormat::Rgba8Unorm || format == TexelFormat::Bgra8Unorm) {
    if (format == TexelFormat::Bgra8Unorm)
      color = __builtin_shufflevector(color, color, 2, 1, 0, 3);
    return simd::store(bytes, simd::lowBytes(unorm8CodesOf(color)));
  }
  const Color magnitude = magnitudeOf(color);
  if (format != TexelFormat::Rgba16Float || floats != FloatRounding::NearestEven ||
      !simd::all(magnitude <= 65504))
    return encodeTexel(format, texelOf(color), bytes, floats);
  using U16x4 = std::uint16_t __attribute__((vector_size(8)));
  const I32x4 bits = simd::bitsOf(magnitude);
  const I32x4 normal = (bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
  // A half's subnormal steps are the last places of a float32 from 0.5 to 1.
  const I32x4 subnormal = simd::bitsOf(magnitude + 0.5F) - asInt(wordOf(0.5F));
  const I32x4 halves =
      (magnitude < 0x1p-14F ? subnormal : normal) | (simd::bitsOf(color) >> 16 & 0x8000);
  simd::store(bytes, __builtin_convertvector(halves, U16x4));
}

// What a device may make of an image's texels as it converts them to floats.
class RangeReader {
 public:
  RangeReader(const ImageMemory& image, TexelFormat format, const FormatTraits& traits,
              const Sampling& sampling)
      : low_(image.low.data()),
        high_(image.highBytes()),
        format_(format),
        traits_(&traits),
        srgbSteps_(sampling.srgbDecodeSteps) {}

  [[gnu::always_inline]] ColorRange operator()(std::size_t texelIndex) const {
    const std::byte* low = low_ + texelIndex * traits_->bytes;
    const std::byte* high = high_ + texelIndex * traits_->bytes;
    if (format_ == TexelFormat::Depth24)
      return ColorRange::of(decodeTexelRange(format_, low, high));
    ColorRange range;
    range.low = decodeColor(format_, low);
    range.high = low == high ? range.low : decodeColor(format_, high);
    if (!traits_->isNormalized()) return range.where(range.low <= range.high);
    if (traits_->srgb) {
      range = {range.low - srgbError(low), range.high + srgbError(high)};
      range.high = range.high > 1 ? gray(1) : range.high;
    }
    return {range.low - conversionError(range.low), range.high + conversionError(range.high)};
  }

 private:
  // 0 and 1 are exact. Other codes are multiplied by a rounded reciprocal, and may first be
  // stretched to 8 or 16 bits by repeating their bits.
  Color conversionError(Color value) const {
    const int bits = traits_->bits[0];
    const bool stretchesExactly = bits % 8 == 0 && traits_->encoding == Encoding::Unorm;
    const float stretching = stretchesExactly ? 0 : (bits < 8 ? 0x1p-8F : 0x1p-14F);
    const Color magnitude = magnitudeOf(value);
    const Color error = magnitude * (2 * kFloatRounding) + stretching;
    return ((magnitude == 0) | (magnitude == 1)) ? Color{} : error;
  }

  Color srgbError(const std::byte* bytes) const {
    const auto stepAt = [&](int byte) {
      const auto code = std::to_integer<int>(bytes[byte]);
      if (code == 255) return 0x1p-12F;  // a fitted curve may just miss 1
      return code == 0 ? 0 : kSrgbValues[code + 1] - kSrgbValues[code];
    };
    const int red = format_ == TexelFormat::Bgra8UnormSrgb ? 2 : 0;
    return Color{stepAt(red), stepAt(1), stepAt(2 - red), 0} * srgbSteps_;
  }

  const std::byte* low_;
  const std::byte* high_;
  TexelFormat format_;
  const FormatTraits* traits_;
  float srgbSteps_;
};

// A weighted mean of texels that all lie in `texels`, computed with up to `error`. It keeps their
// sign, and is exact where they are all the same.
inline ColorRange meanWithin(const ColorRange& mean, Color error, const ColorRange& texels) {
  const Color magnitude = texels.largestMagnitude();
  const Color rounding = texels.low == texels.high ? Color{} : magnitude * (4 * kFloatRounding);
  ColorRange limits = texels.widened(rounding);
  limits.low = ((texels.low >= 0) & (limits.low < 0)) ? Color{} : limits.low;
  limits.high =
      ((texels.high <= 1) & (limits.high > 1) & (texels.low >= 0)) ? gray(1) : limits.high;
  return mean.widened(error + rounding)
      .clamped(limits.low, limits.high)
      .where(magnitude < 0x1p126F);
}

// Writes some bits of a texel and leaves the rest.
class TexelWriter {
 public:
  TexelWriter(TexelFormat format, unsigned channels)
      : mask_(bitsOfChannels(format, channels)),
        bytes_(traitsOf(format).bytes),
        writesAll_((~channels & ((1U << traitsOf(format).channels) - 1)) == 0) {}

  void operator()(cmd::Bytes& image, std::size_t texelIndex, const std::byte* texel) const {
    std::byte* to = &image[texelIndex * bytes_];
    if (writesAll_ && bytes_ == 4) {
      std::memmove(to, texel, 4);
    } else if (writesAll_ && bytes_ == 8) {
      std::memmove(to, texel, 8);
    } else {
      for (std::size_t i = 0; i < bytes_; ++i) to[i] = (to[i] & ~mask_[i]) | (texel[i] & mask_[i]);
    }
  }

  bool writesAll() const { return writesAll_; }

 private:
  TexelBytes mask_;
  std::size_t bytes_;
  bool writesAll_;
};

}  // namespace rp
