#pragma once

#include <cstdint>
#include <string_view>

// The ways in which a frame may rely on what the specifications leave open. docs/lint.md has the
// rule behind each.
namespace rp::lint {

// clang-format off
enum class Hazard : std::uint8_t {
  // The result is undefined, so one pixel that it reaches is a finding.
  NegativeBase, ZeroBase, NegativeRoot, Logarithm, ArcSine, ArcTangent, ZeroDivisor, ZeroLength,
  Singular, Overflow, InvalidOperation, ReversedEdges, ReversedLimits, IntegerOperation, Conversion,
  Index, TexelFetch, Derivative, ImplicitLevel, Unwritten, MissingReturn, ExtrapolatedOperand,
  // Every frame has these along some contour. They are findings only over an area.
  Jump, NearestTexel, DepthFight, DepthPrecision, NotInvariant,
  // Every frame has these everywhere. They are findings only if they do more than move edges.
  Extrapolated, Trigonometry, LowPrecision, Rounding,
  // Only ever noise.
  LevelOfDetail,
};
// clang-format on

using HazardSet = std::uint32_t;
static_assert(static_cast<int>(Hazard::LevelOfDetail) < 32);

constexpr HazardSet setOf(Hazard hazard) {
  return HazardSet{1} << static_cast<int>(hazard);
}
// From the first to the last, both included.
constexpr HazardSet setOf(Hazard first, Hazard last) {
  return 2 * setOf(last) - setOf(first);
}

inline constexpr HazardSet kUndefined = setOf(Hazard::NegativeBase, Hazard::ExtrapolatedOperand);
inline constexpr HazardSet kOnBoundaries = setOf(Hazard::Jump, Hazard::NotInvariant);
inline constexpr HazardSet kOfDepth = setOf(Hazard::DepthFight, Hazard::NotInvariant);
// Those that are found by holding a range beside each value.
inline constexpr HazardSet kNeedRanges = setOf(Hazard::NegativeBase, Hazard::ArcTangent) |
                                         setOf(Hazard::ExtrapolatedOperand) | kOnBoundaries;

struct HazardText {
  std::string_view kind;
  std::string_view what;
  std::string_view fix;
};
HazardText textOf(Hazard hazard);

}  // namespace rp::lint
