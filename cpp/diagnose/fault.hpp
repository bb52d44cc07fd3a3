#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/names.hpp"

namespace rp {

struct Scene;

// A mistake in a renderer.
enum class FaultKind : std::uint8_t {
  ScaledColor,
  ScaledLight,
  WrongTick,
  FlippedY,
  PixelOffset,
  TransposedMatrix,
  DepthRange,
  SrgbEncoded,
  SwappedChannels,
  RowPadding,
  ReversedCulling,
  NoDepthTest,
  AffineInterpolation,
  ProvokingVertex,
  MissingGeometry,
  FarFromOrigin,
  NonFinite,
};
constexpr auto namesOf(FaultKind) {
  return nameList("scaled-color", "scaled-light", "wrong-tick", "flipped-y", "pixel-offset",
                  "transposed-matrix", "depth-range", "srgb-encoded", "swapped-channels",
                  "row-padding", "reversed-culling", "no-depth-test", "affine-interpolation",
                  "provoking-vertex", "missing-geometry", "far-from-origin", "non-finite");
}

struct Fault {
  FaultKind kind;
  double amount = 0;  // in the unit that its description names
};

struct FaultDescription {
  std::string_view symptom;
  std::string_view fix;
  std::string_view amount;  // what the amount measures; empty when it has none
};
FaultDescription describe(FaultKind kind);

// For the faults whose amount needs no more of a scene than this.
double usualAmount(FaultKind kind, std::size_t triangles);

// Reads `NAME` or `NAME=AMOUNT`. A missing amount gets the one that suits this scene and tick.
Fault readFault(std::string_view text, const Scene& scene, int tick);

}  // namespace rp
