#include "webgl/pixels.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/parallel.hpp"

namespace rp::webgl {
namespace {

bool isIntegerFormat(Enum format) {
  return format == gl::kRedInteger || format == gl::kRgInteger || format == gl::kRgbInteger ||
         format == gl::kRgbaInteger;
}

int componentsOf(Enum format) {
  switch (format) {
    case gl::kRed:
    case gl::kRedInteger:
    case gl::kAlpha:
    case gl::kLuminance:
    case gl::kDepthComponent:
    case gl::kDepthStencil: return 1;
    case gl::kRg:
    case gl::kRgInteger:
    case gl::kLuminanceAlpha: return 2;
    case gl::kRgb:
    case gl::kRgbInteger:
    case gl::kSrgb: return 3;
    case gl::kRgba:
    case gl::kRgbaInteger:
    case gl::kSrgbAlpha: return 4;
    default: refuseEnum("the pixel format", format);
  }
}

TexelFormat elementOf(Enum type, bool integer) {
  using enum TexelFormat;
  switch (type) {
    case gl::kUnsignedByte: return integer ? R8Uint : R8Unorm;
    case gl::kByte: return integer ? R8Sint : R8Snorm;
    case gl::kUnsignedShort: return integer ? R16Uint : R16Unorm;
    case gl::kShort: return integer ? R16Sint : R16Snorm;
    case gl::kUnsignedInt248:
    case gl::kUnsignedInt: return R32Uint;
    case gl::kInt: return R32Sint;
    case gl::kFloat: return R32Float;
    case gl::kHalfFloat:
    case gl::kHalfFloatOes: return R16Float;
    case gl::kUnsignedShort565: return Rgb565Unorm;
    case gl::kUnsignedShort4444: return Rgba4Unorm;
    case gl::kUnsignedShort5551: return Rgb5a1Unorm;
    case gl::kUnsignedInt2101010Rev: return integer ? Rgb10a2Uint : Rgb10a2Unorm;
    case gl::kUnsignedInt10f11f11fRev: return Rg11b10Ufloat;
    case gl::kUnsignedInt5999Rev: return Rgb9e5Ufloat;
    default: refuseEnum("the pixel type", type);
  }
}

struct StoreOptions {
  std::uint64_t alignment = 1;
  std::uint64_t rowLength = 0;
  std::uint64_t imageHeight = 0;
  std::array<std::uint64_t, 3> skipped{};  // pixels, rows and layers
};

std::uint64_t optionOf(const Json& store, Enum name, std::uint64_t initial = 0) {
  const auto found = store.find(std::to_string(name));
  return found == store.end() ? initial : integerOf(*found, 0, 1 << 18);
}

PixelRows layOut(const StoreOptions& options, const PixelType& type, glm::ivec3 size) {
  const std::uint64_t alignment = std::max<std::uint64_t>(1, options.alignment);
  const std::uint64_t rowPixels = options.rowLength ? options.rowLength : size.x;
  const std::uint64_t row = (rowPixels * type.bytes() + alignment - 1) / alignment * alignment;
  const std::uint64_t rows = options.imageHeight ? options.imageHeight : size.y;
  const auto byteAt = [&](std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    return (z * rows + y) * row + x * type.bytes();
  };
  if (size.x <= 0 || size.y <= 0 || size.z <= 0) return {};
  const std::uint64_t skipped = byteAt(options.skipped[0], options.skipped[1], options.skipped[2]);
  const std::uint64_t end = skipped + byteAt(size.x, size.y - 1, size.z - 1);
  if (end > limits::kMaxRecordingBytes) throw InputError("its pixels take too many bytes");
  return {static_cast<std::size_t>(skipped), static_cast<std::size_t>(row),
          static_cast<std::size_t>(rows), static_cast<std::size_t>(end)};
}

}  // namespace

PixelType::PixelType(Enum format, Enum type)
    : format_(format), type_(type), element_(elementOf(type, isIntegerFormat(format))) {
  if (traitsOf(element_).channels == 1) elements_ = componentsOf(format);
  bytes_ = traitsOf(element_).bytes * static_cast<std::size_t>(elements_);
}

bool PixelType::matches(StorageFormat storage) const {
  const FormatTraits& mine = traitsOf(element_);
  const FormatTraits& stored = traitsOf(storage.texels);
  if (mine.channels > 1) return element_ == storage.texels;
  return storage.channels == Channels::AsStored && !stored.depth && stored.bytes == bytes_ &&
         stored.channels == elements_ && stored.bits[0] == mine.bits[0] &&
         stored.encoding == mine.encoding;
}

bool PixelType::isRoundedBy(TexelFormat format) const {
  const FormatTraits& stored = traitsOf(format);
  return stored.kind() == Kind::Float && !stored.depth && format != TexelFormat::Rgb9e5Ufloat &&
         stored.bits[0] < traitsOf(element_).bits[0];
}

Texel PixelType::read(const std::byte* pixel) const {
  const Texel first = decodeTexel(element_, pixel);
  if (type_ == gl::kUnsignedInt248)
    return {wordOf(static_cast<float>((first[0] >> 8) / 16777215.0)), first[0] & 0xff};
  if (format_ == gl::kDepthComponent && type_ == gl::kUnsignedInt)
    return {wordOf(static_cast<float>(first[0] / 4294967295.0))};

  Texel texel = first;
  for (int i = 1; i < elements_; ++i)
    texel[i] = decodeTexel(element_, pixel + i * traitsOf(element_).bytes)[0];
  switch (format_) {
    case gl::kLuminance: return {texel[0], texel[0], texel[0], texel[3]};
    case gl::kLuminanceAlpha: return {texel[0], texel[0], texel[0], texel[1]};
    case gl::kAlpha: return {0, 0, 0, texel[0]};
    default: return texel;
  }
}

// WebGL leaves the rounding open. Chromium and Firefox both truncate 8-bit values.
void PixelType::premultiply(Texel& texel) const {
  if (traitsOf(element_).kind() != Kind::Float) return;
  const float alpha = asFloat(texel[3]);
  for (int i = 0; i < 3; ++i) {
    const float value = asFloat(texel[i]);
    if (type_ == gl::kUnsignedByte) {
      const auto code = static_cast<int>(value * 255 + 0.5F);  // NOLINT: it is never negative
      texel[i] =
          wordOf(static_cast<float>(static_cast<int>(static_cast<float>(code) * alpha)) / 255);
    } else {
      texel[i] = wordOf(value * alpha);
    }
  }
}

PixelRows PixelRows::tight(const PixelType& type, glm::ivec3 size) {
  return layOut({}, type, size);
}

PixelRows PixelRows::unpacking(const Json& store, const PixelType& type, glm::ivec3 size,
                               bool layered) {
  const StoreOptions options{
      .alignment = optionOf(store, gl::kUnpackAlignment, 4),
      .rowLength = optionOf(store, gl::kUnpackRowLength),
      .imageHeight = layered ? optionOf(store, gl::kUnpackImageHeight) : 0,
      .skipped = {optionOf(store, gl::kUnpackSkipPixels), optionOf(store, gl::kUnpackSkipRows),
                  layered ? optionOf(store, gl::kUnpackSkipImages) : 0}};
  PixelRows rows = layOut(options, type, size);
  rows.flipped = optionOf(store, gl::kUnpackFlipY) != 0;
  rows.premultiplied = optionOf(store, gl::kUnpackPremultiplyAlpha) != 0;
  return rows;
}

PixelRows PixelRows::packing(const Json& store, const PixelType& type, glm::ivec3 size) {
  const StoreOptions options{
      .alignment = optionOf(store, gl::kPackAlignment, 4),
      .rowLength = optionOf(store, gl::kPackRowLength),
      .skipped = {optionOf(store, gl::kPackSkipPixels), optionOf(store, gl::kPackSkipRows), 0}};
  return layOut(options, type, size);
}

cmd::Bytes unpack(std::span<const std::byte> pixels, const PixelType& type, const PixelRows& rows,
                  glm::ivec3 size, StorageFormat format, std::optional<int> onlyChannel) {
  if (pixels.size() < rows.endByte) throw InputError("it has too few pixels");
  // An sRGB texture is given its codes, not linear values.
  const TexelFormat texels = traitsOf(format.texels).srgb ? TexelFormat::Rgba8Unorm : format.texels;
  const std::size_t texelBytes = traitsOf(texels).bytes;
  const bool isCopy = type.matches(format) && !rows.premultiplied && !onlyChannel;
  cmd::Bytes result(texelBytes * size.x * size.y * size.z);
  if (result.empty()) return result;
  const auto unpackRow = [&](int row) {
    const int y = rows.flipped ? size.y - 1 - row % size.y : row % size.y;
    const std::byte* from =
        &pixels[rows.skippedBytes + (row / size.y * rows.rowsPerLayer + y) * rows.bytesPerRow];
    std::byte* to = &result[texelBytes * size.x * row];
    if (isCopy) {
      std::memcpy(to, from, texelBytes * size.x);
      return;
    }
    for (int x = 0; x < size.x; ++x) {
      Texel texel = type.read(from + x * type.bytes());
      if (rows.premultiplied) type.premultiply(texel);
      if (onlyChannel) texel.fill(Word{texel[*onlyChannel]});
      encodeTexel(texels, texel, to + x * texelBytes);
    }
  };
  constexpr int kTexelsPerTask = 1 << 15;
  parallelRuns(size.y * size.z, kTexelsPerTask / size.x + 1,
               [&](std::size_t first, std::size_t end) {
                 for (; first < end; ++first) unpackRow(static_cast<int>(first));
               });
  return result;
}

}  // namespace rp::webgl
