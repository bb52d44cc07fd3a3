// Clears, uploads and copies: the commands that convert no texel.

#include "texture/transfer.hpp"

#include <cstring>

#include "base/error.hpp"
#include "texture/level_range.hpp"

namespace rp {
namespace {

using Spread = BufferMemory::Spread;

ImageMemory& regionMemory(const cmd::Region& region, Memory& memory) {
  ImageMemory& image = memory.image(region.image);
  for (int axis = 0; axis < 3; ++axis) {
    if (region.origin[axis] < 0 || region.size[axis] < 0 ||
        region.size[axis] > image.image->size[axis] - region.origin[axis])
      throw InputError("a copy reaches outside the image " + inQuotes(image.image->label));
  }
  return image;
}

std::size_t bytesPerPixel(const ImageMemory& image) {
  return static_cast<std::size_t>(traitsOf(image.image->format).bytes) * image.image->samples;
}

// Visits the row and layer within the region, and the row's offset in the image's bytes.
template <class Visit>
void forEachRow(const cmd::Region& region, const ImageMemory& image, Visit visit) {
  if (region.size.x == 0) return;
  const std::size_t bytes = traitsOf(image.image->format).bytes;
  const glm::ivec3 origin = region.origin;
  for (int layer = 0; layer < region.size.z; ++layer) {
    for (int row = 0; row < region.size.y; ++row)
      visit(row, layer, image.texelIndex(origin.x, origin.y + row, origin.z + layer) * bytes);
  }
}

// A word that is only partly replaced keeps its doubt, but no longer an order.
void writeExactBytes(BufferMemory& buffer, std::size_t offset, const std::byte* bytes,
                     std::size_t count) {
  if (count == 0) return;
  std::memmove(&buffer.low[offset], bytes, count);
  if (buffer.isExact()) return;
  std::memcpy(&buffer.high[offset], &buffer.low[offset], count);
  for (std::size_t word = offset / 4; word * 4 < offset + count; ++word) {
    const bool whole = word * 4 >= offset && word * 4 + 4 <= offset + count;
    Spread& spread = buffer.spreads[word];
    spread = whole || spread == Spread::Exact ? Spread::Exact : Spread::Opaque;
  }
}

void markOpaque(BufferMemory& buffer, std::size_t offset, std::size_t count) {
  buffer.allowRanges();
  for (std::size_t word = offset / 4; word * 4 < offset + count; ++word)
    buffer.spreads[word] = Spread::Opaque;
}

void writeExactTexels(ImageMemory& image, std::size_t offset, const std::byte* bytes,
                      std::size_t count) {
  std::memcpy(&image.low[offset], bytes, count);
  if (!image.isExact()) std::memcpy(&image.high[offset], bytes, count);
}

void storeRange(ImageMemory& image, std::size_t offset, const TexelRange& range) {
  image.allowRanges();
  encodeTexelRange(image.image->format, range, &image.low[offset], &image.high[offset]);
}

// After its bytes were copied. Only a channel that fills a word keeps its range.
void carryDoubtToTexel(const BufferMemory& buffer, std::size_t from, ImageMemory& image,
                       std::size_t to) {
  const FormatTraits& traits = traitsOf(image.image->format);
  bool exact = true;
  for (std::size_t word = from / 4; word * 4 < from + traits.bytes; ++word)
    exact = exact && buffer.spreads[word] == Spread::Exact;
  if (exact) return;
  TexelRange range = anyTexel(image.image->format);
  for (int i = 0; i < traits.channels && traits.bits[0] == 32 && from % 4 == 0; ++i)
    range[i] = buffer.rangeAt(from / 4 + i, traits.kind());
  storeRange(image, to, range);
}

void carryDoubtToBuffer(const ImageMemory& image, std::size_t from, BufferMemory& buffer,
                        std::size_t to) {
  const FormatTraits& traits = traitsOf(image.image->format);
  if (std::memcmp(&image.low[from], &image.high[from], traits.bytes) == 0) return;
  if (traits.bits[0] != 32 || to % 4 != 0) {
    markOpaque(buffer, to, traits.bytes);
    return;
  }
  const TexelRange range =
      decodeTexelRange(image.image->format, &image.low[from], &image.high[from]);
  for (int i = 0; i < traits.channels; ++i) buffer.setRange(to / 4 + i, traits.kind(), range[i]);
}

// A stencil is masked by bits, which leaves a range of them no order.
void clearStencilBits(ImageMemory& image, std::size_t index, std::byte value, std::byte mask) {
  const bool known = image.isExact() || image.low[index] == image.high[index];
  image.low[index] = (known ? image.low[index] & ~mask : std::byte{}) | (value & mask);
  if (!image.isExact()) image.high[index] = known ? image.low[index] : image.low[index] | ~mask;
}

}  // namespace

PixelRect clippedTo(glm::ivec2 size, const std::optional<cmd::Rect>& scissor) {
  PixelRect rect{{0, 0}, size};
  for (int axis = 0; scissor && axis < 2; ++axis) {
    const std::int64_t end = std::int64_t{scissor->origin[axis]} + scissor->size[axis];
    rect.first[axis] = std::clamp(scissor->origin[axis], 0, size[axis]);
    rect.end[axis] = static_cast<int>(std::clamp<std::int64_t>(end, rect.first[axis], size[axis]));
  }
  return rect;
}

void transfer(const cmd::Clear& clear, Memory& memory, const Device& device) {
  ImageMemory& image = memory.image(clear.surface);
  const TexelFormat format = clear.surface.format;
  const bool isStencil = format == TexelFormat::Stencil8;
  Texel value = clear.value;
  if (isStencil) value[0] &= 0xff;

  TexelBytes low{};
  encodeTexel(format, value, low.data(), device.stores.floats);
  TexelBytes high = low;
  if (memory.domain() == Domain::Ranged) {
    TexelRange range;
    for (int i = 0; i < 4; ++i) range[i] = WordRange::point(traitsOf(format).kind(), value[i]);
    encodeTexelRange(format, range, low.data(), high.data(), device.stores);
    if (low != high) image.allowRanges();
  }

  const TexelWriter write(format, clear.writeMask);
  const bool rowsAreAlike = isStencil ? clear.writeMask == 0xff : write.writesAll();
  const std::size_t bytes = traitsOf(format).bytes;
  const auto [first, end] = clippedTo(image.image->size, clear.scissor);
  for (int row = first.y; row < end.y; ++row) {
    const std::size_t start = image.texelIndex(first.x, row, clear.surface.layer);
    const std::size_t last = image.texelIndex(end.x, row, clear.surface.layer);
    if (row > first.y && rowsAreAlike) {
      const std::size_t above = image.texelIndex(first.x, row - 1, clear.surface.layer);
      for (cmd::Bytes* texels : {&image.low, &image.high}) {
        if (!texels->empty())
          std::copy_n(texels->data() + above * bytes, (last - start) * bytes,
                      texels->data() + start * bytes);
      }
      continue;
    }
    for (std::size_t i = start; i < last; ++i) {
      if (isStencil) {
        clearStencilBits(image, i, low[0], std::byte{clear.writeMask});
        continue;
      }
      write(image.low, i, low.data());
      if (!image.isExact()) write(image.high, i, high.data());
    }
  }
}

void transfer(const cmd::WriteBuffer& write, Memory& memory, const Device& /*device*/) {
  BufferMemory& buffer = memory.buffer({write.buffer, write.offset, write.bytes.size()});
  writeExactBytes(buffer, write.offset, write.bytes.data(), write.bytes.size());
}

void transfer(const cmd::CopyBuffer& copy, Memory& memory, const Device& /*device*/) {
  const auto [id, offset, size] = copy.from;
  const BufferMemory& source = memory.buffer(copy.from);
  BufferMemory& to = memory.buffer({copy.to, copy.toOffset, size});
  if (size == 0) return;
  const BufferMemory before = id == copy.to && !source.isExact() ? source : BufferMemory{};
  const BufferMemory& from = before.isExact() ? source : before;
  writeExactBytes(to, copy.toOffset, &from.low[offset], size);

  for (std::size_t word = offset / 4; !from.isExact() && word * 4 < offset + size; ++word) {
    const Spread spread = from.spreads[word];
    if (spread == Spread::Exact) continue;
    const std::size_t first = std::max(word * 4, offset);
    const std::size_t count = std::min(word * 4 + 4, offset + size) - first;
    const std::size_t target = copy.toOffset + (first - offset);
    if (spread == Spread::Opaque || count < 4 || target % 4 != 0) {
      markOpaque(to, target, count);
    } else {
      const Kind kind = spread == Spread::Float ? Kind::Float : Kind::Integer;
      to.setRange(target / 4, kind, from.rangeAt(word, kind));
    }
  }
}

void transfer(const cmd::WriteImage& write, Memory& memory, const Device& /*device*/) {
  ImageMemory& image = regionMemory(write.to, memory);
  const glm::ivec3 size = write.to.size;
  const std::size_t rowBytes = bytesPerPixel(image) * size.x;
  if (write.texels.size() != rowBytes * size.y * size.z)
    throw InputError("an upload to " + inQuotes(image.image->label) + " has the wrong length");
  forEachRow(write.to, image, [&](int row, int layer, std::size_t offset) {
    writeExactTexels(image, offset, &write.texels[rowBytes * (layer * size.y + row)], rowBytes);
  });
}

void transfer(const cmd::CopyImage& copy, Memory& memory, const Device& /*device*/) {
  const cmd::Region target{copy.to, copy.toOrigin, copy.from.size};
  const ImageMemory& from = regionMemory(copy.from, memory);
  ImageMemory& to = regionMemory(target, memory);
  if (withoutSrgb(from.image->format) != withoutSrgb(to.image->format) ||
      from.image->samples != to.image->samples) {
    throw InputError("the images " + inQuotes(from.image->label) + " and " +
                     inQuotes(to.image->label) + " are too unlike to be copied");
  }
  if (!from.isExact()) to.allowRanges();
  const std::size_t bytes = traitsOf(to.image->format).bytes;
  const std::size_t rowBytes = bytesPerPixel(to) * target.size.x;
  forEachRow(copy.from, from, [&](int row, int layer, std::size_t offset) {
    const glm::ivec3 at = target.origin + glm::ivec3(0, row, layer);
    const std::size_t toOffset = to.texelIndex(at.x, at.y, at.z) * bytes;
    if (!to.isExact()) std::memmove(&to.high[toOffset], from.highBytes() + offset, rowBytes);
    std::memmove(&to.low[toOffset], &from.low[offset], rowBytes);
  });
}

void transfer(const cmd::CopyBetweenBufferAndImage& copy, Memory& memory,
              const Device& /*device*/) {
  ImageMemory& image = regionMemory(copy.region, memory);
  const glm::ivec3 size = copy.region.size;
  const std::size_t bytes = traitsOf(image.image->format).bytes;
  const std::size_t rowBytes = bytesPerPixel(image) * size.x;
  forEachRow(copy.region, image, [&](int row, int layer, std::size_t inImage) {
    // In doubles, which cannot overflow, and are exact for any offset that a buffer has.
    const double start = static_cast<double>(copy.offset) +
                         static_cast<double>(copy.bytesPerRow) *
                             (static_cast<double>(copy.rowsPerLayer) * layer + row);
    const auto inBuffer = static_cast<std::size_t>(std::min(start, 0x1p31));
    BufferMemory& buffer = memory.buffer({copy.buffer, inBuffer, rowBytes});
    if (copy.toImage) {
      writeExactTexels(image, inImage, &buffer.low[inBuffer], rowBytes);
      for (std::size_t i = 0; i < rowBytes && !buffer.isExact(); i += bytes)
        carryDoubtToTexel(buffer, inBuffer + i, image, inImage + i);
    } else {
      writeExactBytes(buffer, inBuffer, &image.low[inImage], rowBytes);
      for (std::size_t i = 0; i < rowBytes && !image.isExact(); i += bytes)
        carryDoubtToBuffer(image, inImage + i, buffer, inBuffer + i);
    }
  });
}

}  // namespace rp
