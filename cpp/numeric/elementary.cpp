#include "numeric/elementary.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "numeric/float_format.hpp"
#include "numeric/word.hpp"

namespace rp::elementary {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kHalfTurn = std::numbers::pi;

// Pi in two parts, the first short enough that its product is exact for any likely angle.
constexpr double kPiHigh = 0x1.921fb5p+1;
constexpr double kPiLow = 0x1.110b4611a6263p-25;

// The coefficients of a power series, and its sum by Horner's rule.
template <std::size_t Terms>
struct Series {
  std::array<double, Terms> coefficients{};

  template <class Term>
  constexpr explicit Series(Term term) {
    for (std::size_t n = 0; n < Terms; ++n) coefficients[n] = term(static_cast<int>(n));
  }

  template <class Number>
  [[gnu::always_inline]] Number operator()(const Number& x) const {
    Number sum{};
#pragma clang loop unroll(full)
    for (std::size_t n = Terms; n-- > 0;) sum = sum * x + coefficients[n];
    return sum;
  }
};

constexpr double factorial(int n) {
  return n < 2 ? 1 : n * factorial(n - 1);
}

constexpr Series<11> kExp([](int n) { return 1 / factorial(n); });
// Of -x squared, these give sin(x) / x and atan(x) / x. Of x squared, the second gives atanh(x) /
// x.
constexpr Series<9> kSinOverX([](int n) { return 1 / factorial(2 * n + 1); });
constexpr Series<9> kOddReciprocals([](int n) { return 1.0 / (2 * n + 1); });

// sin(x + halfTurns * pi), where `halfTurns` is 0 or 1/2.
double shiftedSin(double x, double halfTurns) {
  if (!std::isfinite(x)) return kNan;
  const double whole = std::nearbyint(x / kHalfTurn + halfTurns);
  const double removed = whole - halfTurns;
  const double reduced = std::clamp(x - removed * kPiHigh - removed * kPiLow, -1.6, 1.6);
  const bool odd = std::floor(whole / 2) * 2 != whole;
  const double value = std::clamp(reduced * kSinOverX(-reduced * reduced), -1.0, 1.0);
  return odd ? -value : value;
}

using DoubleBits = std::uint64_t __attribute__((vector_size(sizeof(Doubles))));

// Adding this rounds a number to a whole one, which is left in the sum's lowest bits.
constexpr double kRounder = 0x1.8p52;

[[gnu::always_inline]] inline void clampEach(Doubles& x, double least, double most) {
  x = x < least ? least - Doubles{} : x;
  x = x > most ? most - Doubles{} : x;
}

void shiftedSinEach(Doubles& x, double halfTurns) {
  if (!(__builtin_reduce_max(std::bit_cast<DoubleBits>(x) << 1) <
        std::bit_cast<std::uint64_t>(0x1p50) << 1)) {
    for (int i = 0; i < kDoubles; ++i) x[i] = shiftedSin(x[i], halfTurns);
    return;
  }
  const Doubles shifted = x / kHalfTurn + halfTurns + kRounder;
  const Doubles removed = shifted - kRounder - halfTurns;
  Doubles reduced = x - removed * kPiHigh - removed * kPiLow;
  clampEach(reduced, -1.6, 1.6);
  Doubles value = reduced * kSinOverX(-reduced * reduced);
  clampEach(value, -1, 1);
  x = std::bit_cast<Doubles>(std::bit_cast<DoubleBits>(value) ^ std::bit_cast<DoubleBits>(shifted)
                                                                    << 63);
}

// For x from 0 to 1. The angle is halved twice, so that the series converges quickly.
double smallAtan(double x) {
  for (int i = 0; i < 2; ++i) x /= 1 + std::sqrt(1 + x * x);
  return 4 * x * kOddReciprocals(-x * x);
}

}  // namespace

double exp2(double x) {
  if (std::isnan(x)) return kNan;
  if (x > 1000) return kInfinity;
  if (x < -1000) return 0;
  const double whole = std::nearbyint(x);
  return powerOfTwo(static_cast<int>(whole)) * kExp((x - whole) * std::numbers::ln2);
}

double log2(double x) {
  if (x == 0) return -kInfinity;
  if (!(x > 0)) return kNan;
  if (x == kInfinity) return x;
  const int exponent = exponentOf(x * std::numbers::sqrt2);
  const double mantissa = x * powerOfTwo(-exponent);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  return exponent + 2 * std::numbers::log2e * ratio * kOddReciprocals(ratio * ratio);
}

double pow(double base, double exponent) {
  return exponent == 0 && base >= 0 ? 1 : exp2(exponent * log2(base));
}

double sin(double radians) {
  return shiftedSin(radians, 0);
}

double cos(double radians) {
  return shiftedSin(radians, 0.5);
}

double atan2(double y, double x) {
  if (std::isnan(x) || std::isnan(y)) return kNan;
  const double across = std::abs(x);
  const double up = std::abs(y);
  double angle = 0;
  if (up == across) {
    angle = up == 0 ? 0 : kHalfTurn / 4;
  } else {
    angle = up < across ? smallAtan(up / across) : kHalfTurn / 2 - smallAtan(across / up);
  }
  return std::copysign(x < 0 ? kHalfTurn - angle : angle, y);
}

void exp2Each(Doubles& x) {
  const Doubles shifted = x + kRounder;
  const auto scale = std::bit_cast<Doubles>((std::bit_cast<DoubleBits>(shifted) + 1023) << 52);
  const Doubles value = scale * kExp((x - (shifted - kRounder)) * std::numbers::ln2);
  x = x > 1000 ? double{kInfinity} - Doubles{} : (x < -1000 ? Doubles{} : value);
}

void log2Each(Doubles& x) {
  const DoubleBits biased = std::bit_cast<DoubleBits>(x * std::numbers::sqrt2) >> 52;
  const Doubles exponent =
      std::bit_cast<Doubles>(biased | std::bit_cast<std::uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const Doubles mantissa = x * std::bit_cast<Doubles>((2046 - biased) << 52);
  const Doubles ratio = (mantissa - 1) / (mantissa + 1);
  const Doubles value = exponent + 2 * std::numbers::log2e * ratio * kOddReciprocals(ratio * ratio);
  const Doubles special = x == 0 ? -double{kInfinity} - Doubles{} : (x > 0 ? x : kNan - Doubles{});
  x = ((x > 0) & (x < double{kInfinity})) ? value : special;
}

void powEach(Doubles& base, const Doubles& exponent) {
  Doubles value = base;
  log2Each(value);
  value *= exponent;
  exp2Each(value);
  base = ((exponent == 0) & (base >= 0)) ? 1 - Doubles{} : value;
}

void sinEach(Doubles& radians) {
  shiftedSinEach(radians, 0);
}

void cosEach(Doubles& radians) {
  shiftedSinEach(radians, 0.5);
}

std::uint16_t toHalfBits(float x, HalfRounding rounding) {
  constexpr std::uint16_t kHalfInfinity = 0x7c00;
  if (std::isnan(x)) return 0x7e00;
  const std::uint16_t sign = std::signbit(x) ? 0x8000 : 0;
  if (std::isinf(x)) return sign | kHalfInfinity;

  const double magnitude = std::abs(x);
  const bool nearest = rounding == HalfRounding::NearestEven;
  const bool outward = (rounding == HalfRounding::Up) == (sign == 0);
  if (magnitude >= 65536) return sign | (nearest || outward ? kHalfInfinity : kHalfInfinity - 1);
  const int exponent = std::max(exponentOf(magnitude), -14);
  const double steps = magnitude * powerOfTwo(10 - exponent);
  const double whole =
      nearest ? std::nearbyint(steps) : (outward ? std::ceil(steps) : std::floor(steps));
  return sign | static_cast<std::uint16_t>((exponent + 14) * 1024 + static_cast<int>(whole));
}

float fromHalfBits(std::uint16_t bits) {
  const Word sign = static_cast<Word>(bits & 0x8000) << 16;
  const Word rest = static_cast<Word>(bits & 0x7fff) << 13;
  if ((bits & 0x7c00) == 0x7c00) return asFloat(sign | 0x7f800000 | rest);
  return asFloat(sign | wordOf(asFloat(rest) * 0x1p112F));
}

}  // namespace rp::elementary
