#pragma once

#include <cmath>
#include <numbers>
#include <type_traits>

#include "numeric/elementary.hpp"
#include "shader/ir.hpp"

// What each scalar operation gives on the canonical device.
namespace rp::ir {

struct Signature {
  int arity;
  Kind operands;  // Select's first is an integer, and its others have the kind of its result
  Kind result;
};

constexpr bool isScalarOperation(Op op) {
  return op <= Op::Select;
}

constexpr Signature signatureOf(Op op) {
  using enum Op;
  constexpr Kind kFloat = Kind::Float;
  constexpr Kind kInteger = Kind::Integer;
  if (op == Mix || op == Select) return {3, kFloat, kFloat};
  if (op <= Divide || op == Min || op == Max || op == Pow || op == Atan2)
    return {2, kFloat, kFloat};
  if (op <= Relax) return {1, kFloat, kFloat};
  if (op <= IsInf) return {op <= Equal ? 2 : 1, kFloat, kInteger};
  if (op <= IntEqual) return {op >= CountOnes && op <= ReverseBits ? 1 : 2, kInteger, kInteger};
  const bool toInteger = op <= FloatToUnsigned || op == FloatToBits || op == FloatToHalfBits;
  return toInteger ? Signature{1, kFloat, kInteger} : Signature{1, kInteger, kFloat};
}

// Calls `visit` with a scalar operation as a compile-time constant, so that a loop over lanes
// inside it is compiled once for each.
template <class Visit>
void withOperation(Op op, Visit visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    static constexpr std::array<void (*)(Visit&), sizeof...(Index)> kCases = {
        [](Visit& each) { each(std::integral_constant<Op, static_cast<Op>(Index)>{}); }...};
    kCases[static_cast<std::size_t>(op)](visit);
  }(std::make_index_sequence<static_cast<std::size_t>(Op::Select) + 1>{});
}

// The bits of a NaN differ between processors, so they are made the same wherever they can be seen.
constexpr Word canonicalBits(float x) {
  return x == x ? wordOf(x) : 0x7fc00000;
}

inline float roundedToHalf(float x) {
  return elementary::fromHalfBits(elementary::toHalfBits(x));
}

inline std::int32_t saturatedToSigned(float x) {
  return x == x ? static_cast<std::int32_t>(std::clamp(x, -0x1p31F, 0x1.fffffep30F)) : 0;
}

inline Word saturatedToUnsigned(float x) {
  return x > 0 ? static_cast<Word>(std::min(x, 0x1.fffffep31F)) : 0;
}

// The functions of one operand that a device only approximates.
inline double exactly(Op op, double x) {
  switch (op) {
    case Op::Exp: return elementary::exp2(x * std::numbers::log2e);
    case Op::Exp2: return elementary::exp2(x);
    case Op::Log: return elementary::log2(x) * std::numbers::ln2;
    case Op::Log2: return elementary::log2(x);
    case Op::Sin: return elementary::sin(x);
    case Op::Cos: return elementary::cos(x);
    case Op::Asin: return elementary::atan2(x, std::sqrt(1 - x * x));
    default: return elementary::atan2(std::sqrt(1 - x * x), x);
  }
}

[[gnu::always_inline]] inline float floatOperation(Op op, float a, float b, float c) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Negate: return -a;
    case Op::Abs: return std::abs(a);
    // As on most GPUs, a NaN loses to a number.
    case Op::Min: return b < a || a != a ? b : a;
    case Op::Max: return b > a || a != a ? b : a;
    case Op::Sign: return (a > 0 ? 1.0F : 0.0F) - (a < 0 ? 1.0F : 0.0F);
    case Op::Mix: return a * (1 - c) + b * c;
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Round:
    case Op::RoundEven: return std::nearbyint(a);
    case Op::Fract: return a - std::floor(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::InverseSqrt: return 1 / std::sqrt(a);
    case Op::Pow: return static_cast<float>(elementary::pow(a, b));
    case Op::Atan2: return static_cast<float>(elementary::atan2(a, b));
    case Op::QuantizeToHalf: return roundedToHalf(a);
    case Op::Relax: return a;
    default: return static_cast<float>(exactly(op, a));
  }
}

// The operands and the result are bits, of the kinds that the signature gives.
[[gnu::always_inline]] inline Word operation(Op op, Word a, Word b, Word c) {
  const float x = asFloat(a);
  const float y = asFloat(b);
  const bool cannotDivide = b == 0 || (a == 0x80000000 && b == 0xffffffff);
  switch (op) {
    case Op::Less: return x < y ? 1 : 0;
    case Op::LessEqual: return x <= y ? 1 : 0;
    case Op::Equal: return x == y ? 1 : 0;
    case Op::IsNan: return x != x ? 1 : 0;
    case Op::IsInf: return std::abs(x) == kInfinity ? 1 : 0;
    case Op::IntAdd: return a + b;
    case Op::IntSubtract: return a - b;
    case Op::IntMultiply: return a * b;
    case Op::SignedDivide: return cannotDivide ? a : static_cast<Word>(asInt(a) / asInt(b));
    case Op::UnsignedDivide: return b == 0 ? a : a / b;
    case Op::SignedRemainder: return cannotDivide ? 0 : static_cast<Word>(asInt(a) % asInt(b));
    case Op::UnsignedRemainder: return b == 0 ? 0 : a % b;
    case Op::SignedMin: return asInt(a) < asInt(b) ? a : b;
    case Op::SignedMax: return asInt(a) > asInt(b) ? a : b;
    case Op::UnsignedMin: return std::min(a, b);
    case Op::UnsignedMax: return std::max(a, b);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::ShiftLeft: return a << (b & 31);
    case Op::SignedShiftRight: return static_cast<Word>(asInt(a) >> (b & 31));
    case Op::UnsignedShiftRight: return a >> (b & 31);
    case Op::CountOnes: return std::popcount(a);
    case Op::CountLeadingZeros: return std::countl_zero(a);
    case Op::ReverseBits: return __builtin_bitreverse32(a);
    case Op::ClampIndex: return asInt(a) <= 0 || b == 0 ? 0 : std::min(a, b - 1);
    case Op::SignedLess: return asInt(a) < asInt(b) ? 1 : 0;
    case Op::UnsignedLess: return a < b ? 1 : 0;
    case Op::IntEqual: return a == b ? 1 : 0;
    case Op::FloatToSigned: return static_cast<Word>(saturatedToSigned(x));
    case Op::FloatToUnsigned: return saturatedToUnsigned(x);
    case Op::SignedToFloat: return wordOf(static_cast<float>(asInt(a)));
    case Op::UnsignedToFloat: return wordOf(static_cast<float>(a));
    case Op::FloatToBits: return canonicalBits(x);
    case Op::BitsToFloat: return a;
    case Op::FloatToHalfBits: return elementary::toHalfBits(x);
    case Op::HalfBitsToFloat:
      return wordOf(elementary::fromHalfBits(static_cast<std::uint16_t>(a)));
    case Op::Select: return a != 0 ? b : c;
    default: return wordOf(floatOperation(op, x, y, asFloat(c)));
  }
}

constexpr bool keeps(Rule rule, Word b, Word c) {
  switch (rule) {
    case Rule::RisingEdges: return !(asFloat(b) >= asFloat(c));
    case Rule::OrderedLimits: return !(asFloat(b) > asFloat(c));
    case Rule::IndexInBounds: return b < c;
    default: return b == 0;
  }
}

inline Word atomicOperation(AtomicOp op, Word old, Word value, Word compare) {
  switch (op) {
    case AtomicOp::Load: return old;
    case AtomicOp::Add: return old + value;
    case AtomicOp::Subtract: return old - value;
    case AtomicOp::SignedMin: return operation(Op::SignedMin, old, value, 0);
    case AtomicOp::SignedMax: return operation(Op::SignedMax, old, value, 0);
    case AtomicOp::UnsignedMin: return std::min(old, value);
    case AtomicOp::UnsignedMax: return std::max(old, value);
    case AtomicOp::And: return old & value;
    case AtomicOp::Or: return old | value;
    case AtomicOp::Xor: return old ^ value;
    case AtomicOp::CompareExchange: return old == compare ? value : old;
    default: return value;
  }
}

}  // namespace rp::ir
