#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpu/device.hpp"
#include "replay/draw_cache.hpp"
#include "texture/memory.hpp"

namespace rp {

// Runs a list's commands as one device would, in one domain. It ignores what was observed.
class Machine {
 public:
  static constexpr std::uint32_t kNoDraw = 0xffffffff;

  // The list must outlive it.
  Machine(const cmd::List& list, const Device& device, Domain domain, Pace pace = Pace::Quick);

  // A draw leaves out the pixels that have a 0 in `wantedPixels`, which has its first target's
  // rows. The command need not be one of the list's own.
  Footprint run(const cmd::Command& command, std::span<const std::uint8_t> wantedPixels = {},
                WorkObserver* observer = nullptr);
  // As `run` for each in turn, but sooner done: what a later draw hides need not be shaded.
  std::vector<Footprint> runAll(std::span<const cmd::Command> commands);
  std::vector<Footprint> runAll() { return runAll(memory_.list().commands); }

  Memory& memory() { return memory_; }
  // Once they are kept: for each pixel of each layer, the last draw that wrote it, counted from 0
  // over the whole list. Empty if none has.
  void keepLastDraws() { keepsLastDraws_ = true; }
  const std::vector<std::uint32_t>& lastDraws(cmd::ImageId image) const {
    return lastDraws_.at(image);
  }

  std::uint64_t triangleCount() const { return triangleCount_; }

 private:
  DrawOptions optionsOfNext(const cmd::Draw& draw);
  Footprint runAtOnce(const cmd::Command& command, std::span<const std::uint8_t> wantedPixels,
                      WorkObserver* observer, ImageDigests& digests);
  Footprint drawOrRestore(const cmd::Draw& draw, const DrawOptions& options, ImageDigests& digests);
  std::span<std::uint32_t> lastDrawsOf(const cmd::Surface& surface);
  void noteWritten(const cmd::Clear& clear);
  void noteWritten(const cmd::Blit& blit);

  Device device_;
  Memory memory_;
  std::vector<std::vector<std::uint32_t>> lastDraws_;
  bool keepsLastDraws_ = false;
  int fruitlessLooks_ = 0;  // into the cache of draws, in a row
  std::uint32_t drawCount_ = 0;
  std::uint64_t triangleCount_ = 0;
};

}  // namespace rp
