#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/names.hpp"

namespace rp {

// Why a pixel differs. Between the first and the last stand the freedoms that the specifications
// leave to a device.
enum class Cause : std::uint8_t {
  Identical,
  FillRule,
  SubpixelSnap,
  Interpolation,
  Clipping,
  VertexRounding,
  DepthTie,
  FloatPrecision,
  Unexplained,
};
constexpr auto namesOf(Cause) {
  return nameList("identical", "fill-rule", "subpixel-snap", "interpolation", "clipping",
                  "vertex-rounding", "depth-tie", "float-precision", "unexplained");
}

using CauseMap = std::vector<Cause>;  // one for each pixel

enum class Verdict : std::uint8_t { Pass, Fail, Error, NotApplicable };
constexpr auto namesOf(Verdict) {
  return nameList("pass", "fail", "error", "not-applicable");
}

constexpr Verdict passIf(bool holds) {
  return holds ? Verdict::Pass : Verdict::Fail;
}

}  // namespace rp
