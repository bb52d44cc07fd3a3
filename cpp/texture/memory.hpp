#pragma once

#include <cstddef>
#include <vector>

#include "gpu/commands.hpp"

namespace rp {

// A replay either computes one value for everything, or the range that the device may have.
enum class Domain : std::uint8_t { Nominal, Ranged };

// The plain path is the one to read. The quick one, which works on many lanes at once, must give
// its very bits.
enum class Pace : std::uint8_t { Plain, Quick };

struct ImageMemory {
  const cmd::Image* image = nullptr;
  cmd::Bytes low;
  cmd::Bytes high;  // empty while every texel is known exactly, which a nominal one always is

  bool isExact() const { return high.empty(); }
  const std::byte* highBytes() const { return isExact() ? low.data() : high.data(); }
  // Before anything stores a range.
  void allowRanges() {
    if (isExact()) high = low;
  }
  std::size_t texelIndex(int column, int row, int layer, int sample = 0) const {
    const glm::ivec3 size = image->size;
    return ((static_cast<std::size_t>(layer) * size.y + row) * size.x + column) * image->samples +
           sample;
  }
};

struct BufferMemory {
  // Of a word that is not known exactly, how its ends are ordered. Opaque is for one that has no
  // such order, as when it was copied from part of a texel.
  enum class Spread : std::uint8_t { Exact, Float, Integer, Opaque };

  cmd::Bytes low;  // padded with zeros to whole words
  cmd::Bytes high;
  std::vector<Spread> spreads;  // for each word; this and `high` are empty while all are exact

  bool isExact() const { return spreads.empty(); }
  void allowRanges();
  // Any value of `kind`, if the word is a range of another.
  WordRange rangeAt(std::size_t word, Kind kind) const;
  void setRange(std::size_t word, Kind kind, WordRange range);
};

// The contents of a list's buffers and images as it runs. Each is allocated when it is first asked
// for, and that is not safe from several threads. The list must outlive it.
class Memory {
 public:
  Memory(const cmd::List& list, Domain domain, Pace pace = Pace::Quick);

  Domain domain() const { return domain_; }
  Pace pace() const { return pace_; }
  // Most of the quick path is for nominal values alone.
  bool isQuick() const { return pace_ == Pace::Quick && domain_ == Domain::Nominal; }
  const cmd::List& list() const { return *list_; }

  // Each throws an InputError if its argument names what does not exist, reaches outside it, or
  // would take the memory past its limit.
  ImageMemory& image(cmd::ImageId id);
  ImageMemory& image(const cmd::Surface& surface);
  BufferMemory& buffer(cmd::BufferId id);
  BufferMemory& buffer(const cmd::BufferSlice& slice);

 private:
  const cmd::List* list_;
  Domain domain_;
  Pace pace_;
  std::vector<ImageMemory> images_;
  std::vector<BufferMemory> buffers_;
  std::size_t allocatedBytes_ = 0;
};

}  // namespace rp
