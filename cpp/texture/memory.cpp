#include "texture/memory.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace rp {
namespace {

constexpr int kMaxImageSide = 16384;

Word wordAt(const cmd::Bytes& bytes, std::size_t word) {
  Word value = 0;
  std::memcpy(&value, &bytes[word * 4], 4);
  return value;
}

void claimBytes(std::size_t& allocated, std::uint64_t bytes) {
  if (bytes > limits::kMaxReplayBytes - allocated) {
    throw InputError("the recording's buffers and textures need more than " +
                     std::to_string(limits::kMaxReplayBytes >> 20) + " MB");
  }
  allocated += bytes;
}

}  // namespace

void BufferMemory::allowRanges() {
  if (!isExact()) return;
  high = low;
  spreads.assign(low.size() / 4, Spread::Exact);
}

WordRange BufferMemory::rangeAt(std::size_t word, Kind kind) const {
  if (isExact() || spreads[word] == Spread::Exact) return WordRange::point(kind, wordAt(low, word));
  if (spreads[word] != (kind == Kind::Float ? Spread::Float : Spread::Integer))
    return WordRange::any(kind);
  return {wordAt(low, word), wordAt(high, word)};
}

void BufferMemory::setRange(std::size_t word, Kind kind, WordRange range) {
  if (!range.isPoint()) allowRanges();
  std::memcpy(&low[word * 4], &range.low, 4);
  if (isExact()) return;
  std::memcpy(&high[word * 4], &range.high, 4);
  const Spread ordered = kind == Kind::Float ? Spread::Float : Spread::Integer;
  spreads[word] = range.isPoint() ? Spread::Exact : ordered;
}

Memory::Memory(const cmd::List& list, Domain domain, Pace pace)
    : list_(&list),
      domain_(domain),
      pace_(pace),
      images_(list.images.size()),
      buffers_(list.buffers.size()) {}

ImageMemory& Memory::image(cmd::ImageId id) {
  if (id >= images_.size()) throw InputError("a command names an image that does not exist");
  ImageMemory& memory = images_[id];
  if (memory.image != nullptr) return memory;

  const cmd::Image& image = list_->images[id];
  std::uint64_t bytes = traitsOf(image.format).bytes;
  for (const int side : {image.size.x, image.size.y, image.size.z}) {
    if (side < 1 || side > kMaxImageSide) {
      throw InputError("the image " + inQuotes(image.label) + " has a side of " +
                       std::to_string(side) + " texels");
    }
    bytes *= side;
  }
  if (image.samples != 1 && image.samples != 4)
    throw NotModelled("An image with " + std::to_string(image.samples) + " samples");
  bytes *= image.samples;
  claimBytes(allocatedBytes_, bytes);
  memory.low.resize(bytes);
  memory.image = &image;
  return memory;
}

ImageMemory& Memory::image(const cmd::Surface& surface) {
  ImageMemory& memory = image(surface.image);
  const cmd::Image& whole = *memory.image;
  if (surface.layer < 0 || surface.layer >= whole.size.z)
    throw InputError("a command names a layer that " + inQuotes(whole.label) + " does not have");
  if (withoutSrgb(surface.format) != withoutSrgb(whole.format))
    throw InputError("a command uses " + inQuotes(whole.label) + " in another format");
  return memory;
}

BufferMemory& Memory::buffer(cmd::BufferId id) {
  if (id >= buffers_.size()) throw InputError("a command names a buffer that does not exist");
  BufferMemory& memory = buffers_[id];
  const cmd::Buffer& buffer = list_->buffers[id];
  if (!memory.low.empty() || buffer.size == 0) return memory;

  if (buffer.initial.size() > buffer.size)
    throw InputError("the buffer " + inQuotes(buffer.label) + " is smaller than its contents");
  claimBytes(allocatedBytes_, buffer.size);
  memory.low.resize((buffer.size + 3) / 4 * 4);
  std::ranges::copy(buffer.initial, memory.low.begin());
  return memory;
}

BufferMemory& Memory::buffer(const cmd::BufferSlice& slice) {
  BufferMemory& memory = buffer(slice.buffer);
  const cmd::Buffer& whole = list_->buffers[slice.buffer];
  if (slice.offset > whole.size || slice.size > whole.size - slice.offset)
    throw InputError("a command reaches outside the buffer " + inQuotes(whole.label));
  return memory;
}

}  // namespace rp
