#pragma once

#include <map>
#include <set>

#include "replay/machine.hpp"
#include "snapshot/summary.hpp"

namespace rp::snapshot {

// Follows a list without running its shaders, so its memory holds only what the page supplied. What
// the GPU makes of that is an effect of a change, and is never listed as one.
class Uploads {
 public:
  explicit Uploads(const cmd::List& list);

  void follow(const cmd::Command& command);
  Memory& memory() { return machine_.memory(); }

  bool isDrawn(cmd::ImageId image) const { return drawn_.contains(image); }
  std::string describe(const cmd::TextureView& view);
  std::string describe(const cmd::Surface& surface);
  std::string digestOf(std::span<const std::byte> bufferBytes);
  // The primitives, and each attribute as the vertex shader gets it.
  void addGeometry(const cmd::Draw& draw, Facts& facts);

 private:
  void carry(cmd::ImageId from, cmd::ImageId to, const cmd::Command& command);

  Machine machine_;
  std::set<cmd::ImageId> drawn_;
  std::map<cmd::ImageId, std::optional<std::uint64_t>> uploaded_;  // with a digest, once asked for
  std::map<std::pair<const std::byte*, std::size_t>, std::string> bufferDigests_;
};

}  // namespace rp::snapshot
