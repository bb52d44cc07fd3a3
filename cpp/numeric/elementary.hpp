#pragma once

#include <cstdint>

// Elementary functions made of IEEE 754 arithmetic alone, so that no math library decides a bit of
// a canonical image. Each is good to about 1e-12, far finer than the float32 it is rounded to.
namespace rp::elementary {

double exp2(double x);
double log2(double x);
double pow(double base, double exponent);  // NaN for a negative base
double sin(double radians);
double cos(double radians);
double atan2(double y, double x);

// The same, with the same bits, for several values at once and in place. Eight keep a processor
// busy while each waits for the step before. The logarithm takes no subnormal float64.
inline constexpr int kDoubles = 8;
using Doubles = double __attribute__((vector_size(8 * kDoubles)));
void exp2Each(Doubles& x);
void log2Each(Doubles& x);
void powEach(Doubles& base, const Doubles& exponent);
void sinEach(Doubles& radians);
void cosEach(Doubles& radians);

enum class HalfRounding : std::uint8_t { NearestEven, Down, Up };

// IEEE 754 binary16. Down and Up are toward the infinities.
std::uint16_t toHalfBits(float x, HalfRounding rounding = HalfRounding::NearestEven);
float fromHalfBits(std::uint16_t bits);

}  // namespace rp::elementary
