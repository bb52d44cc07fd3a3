#pragma once

#include <cmath>
#include <cstdint>

// Four-lane vectors, which compile to WASM SIMD or to the host's own. Each function has a scalar
// twin with the same result in every lane, so a kernel is written once for both widths.
namespace rp::simd {

inline constexpr int kLanes = 4;

using F32x4 = float __attribute__((vector_size(16)));
using I32x4 = std::int32_t __attribute__((vector_size(16)));
using I64x4 = std::int64_t __attribute__((vector_size(32)));

inline constexpr I32x4 kLaneIndex = {0, 1, 2, 3};

template <class Number, class Scalar>
Number splat(Scalar value) {
  return value - Number{};  // subtraction, because 0 + -0 would lose the sign
}

inline F32x4 toFloat(I32x4 value) {
  return __builtin_convertvector(value, F32x4);
}

inline bool any(I32x4 mask) {
  return __builtin_reduce_or(mask) != 0;
}

// `floor` where `value` is below it, else `value`, even when that is NaN.
template <class Number, class Scalar>
Number atLeast(Number value, Scalar floor) {
  return value < floor ? splat<Number>(floor) : value;
}

template <class Number, class Scalar>
Number atMost(Number value, Scalar ceiling) {
  return value > ceiling ? splat<Number>(ceiling) : value;
}

template <class Number>
Number sqrt(Number value) {
  return __builtin_elementwise_sqrt(value);
}

template <class Number>
struct Vec3 {
  Number x, y, z;
};

template <class Number>
Number dot(const Vec3<Number>& a, const Vec3<Number>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

}  // namespace rp::simd
