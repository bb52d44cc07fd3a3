#include "lint/other_results.hpp"

#include "shader/operations.hpp"
#include "shader/range_operations.hpp"

namespace rp::lint {
namespace {

using ir::Op;

// A wider range owes its width to a hazard of its own, and is left to the trials of rounding.
bool isNarrow(FloatRange range) {
  return range.high - range.low <=
         std::clamp(0x1p-18F * range.largestMagnitude(), 0x1p-8F, 0x1p-2F);
}

std::optional<Violation> outside(Hazard hazard, Traced x, float least, float most) {
  if (x.value < least || x.value > most) return Violation{hazard};
  if (isNarrow(x.range) && (x.range.low < least || x.range.high > most))
    return Violation{hazard, true};
  return std::nullopt;
}

// From 0 to 1. The second variant mirrors the first.
[[gnu::always_inline]] inline float shareOf(Word key, int variant) {
  key = (key ^ key >> 15 ^ static_cast<Word>(variant / 2) * 0x632be5ab) * 0x2c1b3c6d;
  key = (key ^ key >> 12) * 0x297a2d39;
  return static_cast<float>(asInt(((variant & 1) != 0 ? ~key : key) >> 8)) * 0x1p-24F;
}

// The neighbour of `result` on the other side of the exact value.
[[gnu::always_inline]] inline float otherNeighbour(double exact, float result) {
  const int step =
      int{std::abs(exact) > std::abs(result)} - int{std::abs(exact) < std::abs(result)};
  const int moves = int{result != 0} & int{std::abs(result) < kInfinity};
  return asFloat(wordOf(result) + step * moves);
}

// It has no branch, so that the compiler works on several lanes at once.
template <class Exactly>
void roundOtherwise(const ShaderLanes& a, const ShaderLanes& b, Word* __restrict results,
                    int variant, Exactly exactly) {
  for (int lane = 0; lane < kShaderLanes; ++lane) {
    const Word other = wordOf(otherNeighbour(
        exactly(double{asFloat(a[lane])}, double{asFloat(b[lane])}), asFloat(results[lane])));
    results[lane] = shareOf(results[lane] + 3 * a[lane], variant) >= 0.5F ? other : results[lane];
  }
}

}  // namespace

HazardSet domainHazardsOf(Op op) {
  constexpr HazardSet kInvalid = setOf(Hazard::InvalidOperation);
  constexpr HazardSet kOverflow = setOf(Hazard::Overflow);
  switch (op) {
    case Op::Pow: return setOf(Hazard::NegativeBase, Hazard::ZeroBase) | kOverflow;
    case Op::Sqrt:
    case Op::InverseSqrt: return setOf(Hazard::NegativeRoot);
    case Op::Log:
    case Op::Log2: return setOf(Hazard::Logarithm);
    case Op::Asin:
    case Op::Acos: return setOf(Hazard::ArcSine);
    case Op::Atan2: return setOf(Hazard::ArcTangent);
    case Op::Divide: return setOf(Hazard::ZeroDivisor, Hazard::Singular) | kInvalid | kOverflow;
    case Op::FloatToSigned:
    case Op::FloatToUnsigned: return setOf(Hazard::Conversion);
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return kInvalid | kOverflow;
    case Op::Exp:
    case Op::Exp2:
    case Op::QuantizeToHalf: return kOverflow;
    case Op::Fract:
    case Op::Sin:
    case Op::Cos: return kInvalid;
    default: return 0;
  }
}

std::optional<Violation> violationOf(const ir::Instruction& instruction, Traced a, Traced b,
                                     Word result, bool definesInfinity) {
  constexpr float kAboveZero = std::numeric_limits<float>::denorm_min();
  const auto part = static_cast<ir::PartOf>(instruction.mode);
  // A NaN was blamed where it was made.
  if (std::isunordered(a.value, b.value) || part == ir::PartOf::UndefinedInteger)
    return std::nullopt;
  const auto when = [](bool holds, Hazard hazard) {
    return holds ? std::optional(Violation{hazard}) : std::nullopt;
  };
  const bool isOfZero = (instruction.op == Op::Divide && b.value == 0) || a.value == 0;
  if ((domainHazardsOf(instruction.op) & setOf(Hazard::Overflow)) != 0 && !isOfZero &&
      std::isinf(asFloat(result)) && std::isfinite(a.value) && std::isfinite(b.value))
    return Violation{Hazard::Overflow};
  switch (instruction.op) {
    case Op::Pow:
      if (a.value == 0 && b.value <= 0) return Violation{Hazard::ZeroBase};
      return outside(Hazard::NegativeBase, a, 0, kInfinity);
    case Op::Sqrt: return outside(Hazard::NegativeRoot, a, 0, kInfinity);
    case Op::InverseSqrt: return outside(Hazard::NegativeRoot, a, kAboveZero, kInfinity);
    case Op::Log:
    case Op::Log2: return outside(Hazard::Logarithm, a, kAboveZero, kInfinity);
    case Op::Asin:
    case Op::Acos: return outside(Hazard::ArcSine, a, -1, 1);
    case Op::Atan2: return when(a.value == 0 && b.value == 0, Hazard::ArcTangent);
    // WGSL saturates, as the canonical device does.
    case Op::FloatToSigned:
      return when(a.value < -0x1p31F || a.value >= 0x1p31F, Hazard::Conversion);
    case Op::FloatToUnsigned: return when(a.value >= 0x1p32F, Hazard::Conversion);
    case Op::Divide:
      if (b.value == 0 && part == ir::PartOf::Inverse) return Violation{Hazard::Singular};
      if (b.value == 0 && (a.value == 0 || !definesInfinity))
        return Violation{part == ir::PartOf::Normalize ? Hazard::ZeroLength : Hazard::ZeroDivisor};
      [[fallthrough]];
    default: return when(std::isnan(asFloat(result)), Hazard::InvalidOperation);
  }
}

Word scatteredFloat(Word key) {
  const float share = 2 * shareOf(key, 0) - 1;
  return wordOf(4 * share * share * share);
}

Word anyFloat(Word result, int variant) {
  const float unlike = std::isnan(asFloat(result)) ? 0 : std::numeric_limits<float>::quiet_NaN();
  return wordOf(std::array{0.75F, unlike, -3.0F}[variant]);
}

bool jumps(Op op) {
  return (op >= Op::Floor && op <= Op::Fract) || op == Op::Sign ||
         (op >= Op::Less && op <= Op::Equal) || op == Op::FloatToSigned ||
         op == Op::FloatToUnsigned;
}

std::optional<Word> acrossJump(Op op, Traced a, Traced b, Word result) {
  if (op == Op::Round && a.range.isPoint() && std::abs(a.value - asFloat(result)) == 0.5F)
    return wordOf(2 * a.value - asFloat(result));
  if ((a.range.isPoint() && b.range.isPoint()) || !isNarrow(a.range) || !isNarrow(b.range))
    return std::nullopt;
  // Two inexact values with the same bits are taken to be one value, as in max(x, y) == x.
  if (a.value == b.value && !a.range.isPoint() && !b.range.isPoint()) return std::nullopt;
  if (op == Op::Equal) {
    const bool meet = a.range.low <= b.range.high && b.range.low <= a.range.high;
    return meet ? std::optional(result ^ 1) : std::nullopt;
  }
  const auto sideOf = [&](float x, float y) {
    const Word side = ir::operation(op == Op::Fract ? Op::Floor : op, wordOf(x), wordOf(y), 0);
    return side == 0x80000000 ? 0 : side;
  };
  const Word own = sideOf(a.value, b.value);
  for (const auto& [x, y] : {std::pair{a.range.low, b.range.high}, {a.range.high, b.range.low}}) {
    if (sideOf(x, y) != own) return ir::operation(op, wordOf(x), wordOf(y), 0);
  }
  return std::nullopt;
}

float otherRounding(Op op, float a, float b, float c, float result, int variant) {
  const float share = shareOf(wordOf(result) + 3 * wordOf(a), variant);
  const bool upper = share >= 0.5F;
  switch (op) {
    case Op::Add: return upper ? otherNeighbour(double{a} + b, result) : result;
    case Op::Subtract: return upper ? otherNeighbour(double{a} - b, result) : result;
    case Op::Multiply: return upper ? otherNeighbour(double{a} * b, result) : result;
    default: break;
  }
  const auto point = [](float x) { return WordRange::point(Kind::Float, wordOf(x)); };
  const FloatRange range =
      ranges::operation(op, Kind::Float, point(a), point(b), point(c), kRounding).floats();
  if (!range.isBounded()) return result;
  // Whatever the letter allows, no device leaves these limits, so no shader guards against that.
  if (op == Op::Sin || op == Op::Cos)
    return std::clamp(range.low + share * (range.high - range.low), -1.0F, 1.0F);
  return upper ? range.high : range.low;
}

void otherRoundings(Op op, const ShaderLanes& a, const ShaderLanes& b, ShaderLanes& results,
                    int variant) {
  if (op == Op::Add) return roundOtherwise(a, b, results.data(), variant, std::plus());
  if (op == Op::Subtract) return roundOtherwise(a, b, results.data(), variant, std::minus());
  roundOtherwise(a, b, results.data(), variant, std::multiplies());
}

// Fused, so that it is rounded once; or in the opposite order.
float otherSum(std::span<const float> pairs, float result, int variant) {
  double exact = 0;
  float backward = 0;
  for (std::size_t i = pairs.size(); i >= 2; i -= 2) {
    exact += double{pairs[i - 2]} * pairs[i - 1];
    backward += pairs[i - 2] * pairs[i - 1];
  }
  if (!std::isfinite(result)) return result;
  const auto fused = static_cast<float>(exact);
  return shareOf(wordOf(result), variant) >= 0.5F ? otherNeighbour(exact, fused) : backward;
}

float atLeastPrecision(float value, bool isFixedPoint, int variant) {
  const bool truncates = variant == 1;
  if (isFixedPoint) {
    const float steps = std::clamp(value, -2.0F, 2.0F) * 256;
    return (truncates ? std::trunc(steps) : std::nearbyint(steps)) / 256;
  }
  if (std::abs(value) > 0x1p14F) return std::copysign(truncates ? 0x1p14F : kInfinity, value);
  if (std::abs(value) < 0x1p-14F) return 0;
  return truncates ? asFloat(wordOf(value) & ~Word{0x1fff}) : ir::roundedToHalf(value);
}

}  // namespace rp::lint
