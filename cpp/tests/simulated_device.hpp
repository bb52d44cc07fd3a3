#pragma once

#include "frame/image.hpp"
#include "frame/profile.hpp"

namespace rp::test {

// A GPU that none of the local stacks is. It shares no code with the reference, works in float32
// throughout, and builds its planes from the clipped polygon, as hardware does.
struct SimulatedDevice {
  DeviceProfile profile;
  ProvokingVertex provokingVertex =
      profile.api == Api::WebGpu ? ProvokingVertex::First : ProvokingVertex::Last;
  // Sums the vertex transform in another order, and gives reciprocals that are one ULP off, which
  // the specifications allow and no profile describes.
  bool sloppy = false;

  Image draw(const Frame& frame) const;
};

}  // namespace rp::test
