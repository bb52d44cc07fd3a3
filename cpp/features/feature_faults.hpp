#pragma once

#include "diagnose/fault.hpp"
#include "features/plain_pass.hpp"

namespace rp {

// A mistake in drawing a scene's features.
enum class FeatureFault : std::uint8_t {
  WrongFilter,
  WrongMipLevel,
  WrongWrap,
  UndecodedSrgb,
  WrongBlend,
  NoMultisampling,
  MissingLines,
  MissingPoints,
};
constexpr auto namesOf(FeatureFault) {
  return nameList("wrong-filter", "wrong-mip-level", "wrong-wrap", "undecoded-srgb", "wrong-blend",
                  "no-multisampling", "missing-lines", "missing-points");
}

FaultDescription describe(FeatureFault fault);

// Nothing if the pass has nothing that the fault touches.
std::optional<PlainPass> withFault(PlainPass pass, FeatureFault fault);

}  // namespace rp
