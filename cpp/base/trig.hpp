#pragma once

#include <cmath>
#include <numbers>

namespace rp {

struct SinCos {
  double sin;
  double cos;
};

// Written out because math libraries differ in the last bit, and native and WASM builds must freeze
// the same frame. Exact at multiples of 90 degrees.
inline SinCos sinCosDegrees(double degrees) {
  const double reduced = std::fmod(degrees, 360.0);
  const double quarterTurns = std::round(reduced / 90);
  const double x = (reduced - 90 * quarterTurns) * (std::numbers::pi / 180);

  // Taylor series by Horner's rule. With |x| <= pi/4 the first term left out is below 1e-20.
  double sinOverX = 1;
  double cos = 1;
  for (int n = 18; n > 0; n -= 2) {
    sinOverX = 1 - sinOverX * x * x / (n * (n + 1));
    cos = 1 - cos * x * x / (n * (n - 1));
  }
  const double sin = x * sinOverX;

  switch (static_cast<int>(quarterTurns) & 3) {
    case 0: return {sin, cos};
    case 1: return {cos, -sin};
    case 2: return {-sin, -cos};
    default: return {-cos, sin};
  }
}

}  // namespace rp
