#pragma once

#include <span>
#include <vector>

#include "gpu/device.hpp"
#include "texture/memory.hpp"

namespace rp {

// All that decides what a draw does, as runs of bytes, but for what its targets hold. It has no
// label, line or id, so equal work from different recordings gives equal bytes.
struct DrawInputs {
  DrawInputs(const cmd::Draw& draw, Memory& memory, const Device& device);

  cmd::Bytes state;  // with the length of each of the contents
  std::vector<std::span<const std::byte>> contents;
  std::vector<cmd::ImageId> textureLevels;  // whose texels count too
};

}  // namespace rp
