#pragma once

#include <functional>
#include <set>
#include <vector>

#include "gpu/commands.hpp"

// What commands read and write, for those who run them out of their order.
namespace rp {

void forEachImageRead(const cmd::Command& command, const std::function<void(cmd::ImageId)>& visit);

// Of a draw or a clear. Any other command has none.
std::vector<cmd::Surface> targetsOf(const cmd::Draw& draw);
std::vector<cmd::Surface> targetsOf(const cmd::Command& command);

bool writesMoreThanTargets(const cmd::Draw& draw);

// What is read or written by draws and clears that have been put off.
class HeldResources {
 public:
  void hold(const cmd::Command& command);
  // Whether running this before them can change no result. False proves nothing.
  bool mayBeOvertakenBy(const cmd::Command& command) const;
  const std::set<cmd::ImageId>& images() const { return images_; }

 private:
  std::set<cmd::ImageId> images_;
  std::set<cmd::BufferId> buffers_;
};

}  // namespace rp
