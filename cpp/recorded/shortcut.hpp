#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "recorded/agreement.hpp"
#include "replay/command_access.hpp"

namespace rp {

// The pixels of an image whose ranges something depends on.
struct WantedPixels {
  bool isAll = false;
  std::shared_ptr<const std::vector<std::uint8_t>> some;  // 1 for each, row by row

  bool isNone() const { return !isAll && !some; }
  bool holds(std::size_t pixel) const { return isAll || (some && (*some)[pixel] != 0); }
  // Empty for all.
  std::span<const std::uint8_t> mask() const {
    return isAll ? std::span<const std::uint8_t>() : std::span(*some);
  }
  void include(const WantedPixels& others);
};

// Ranges cost many times what nominal values do, and a texel that has its nominal value needs
// none. This follows the texels that do need them back through the commands that made them. No
// verdict depends on it.
class RangeShortcut {
 public:
  explicit RangeShortcut(const cmd::List& list);

  struct Step {
    const cmd::Command* command;
    WantedPixels wanted;  // of its targets; all for a command without one
  };

  // `work` is the next stretch of the list's commands. It has been run nominally, and the
  // observations that follow it are what the device left. Gives what must now be run with ranges.
  std::vector<Step> plan(std::span<const cmd::Command> work, const Replays& replays);

  // Those that have their ranges when the work is done.
  const WantedPixels& ofCanvas() const { return ofCanvas_; }

 private:
  using Place = std::pair<cmd::ImageId, int>;  // an image and a layer

  WantedPixels& wantedOf(const cmd::Surface& surface);
  WantedPixels followBack(const cmd::Command& command);
  WantedPixels followBack(const cmd::Draw& draw);
  bool isUsedFrom(cmd::ImageId image, std::size_t command) const;

  const cmd::List* list_;
  std::map<cmd::ImageId, std::vector<std::size_t>> uses_;  // the commands that touch each image

  // Samples are not read back, so what is wanted of them is only known once they are resolved.
  // Their commands wait for that while others, such as the making of mip levels, overtake them.
  struct Waiting {
    std::vector<const cmd::Command*> commands;
    HeldResources resources;
  } waiting_;

  // While planning: what is wanted of the images as they are before the commands seen so far.
  std::map<Place, WantedPixels> wanted_;
  std::set<cmd::ImageId> wantedWhole_;
  std::size_t nextWork_ = 0;

  WantedPixels ofCanvas_;
};

}  // namespace rp
