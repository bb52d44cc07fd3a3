#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

// Four-lane vectors, which compile to WASM SIMD or to the host's own. The templates on `Number`
// also take a scalar, and give the same result, so a kernel is written once for both widths.
namespace rp::simd {

inline constexpr int kLanes = 4;

using F32x4 = float __attribute__((vector_size(16)));
using I32x4 = std::int32_t __attribute__((vector_size(16)));
using F64x4 = double __attribute__((vector_size(32)));

inline constexpr I32x4 kLaneIndex = {0, 1, 2, 3};

template <class Number, class Scalar>
Number splat(Scalar value) {
  return value - Number{};  // subtraction, because 0 + -0 would lose the sign
}

inline F32x4 toFloat(I32x4 value) {
  return __builtin_convertvector(value, F32x4);
}

inline I32x4 bitsOf(F32x4 value) {
  return std::bit_cast<I32x4>(value);
}

inline float sumOfThreeLanes(F32x4 value) {
  return value[0] + value[1] + value[2];
}

// From and to any address, aligned or not.
template <class Lanes>
Lanes load(const void* from) {
  Lanes value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Lanes>
void store(void* to, Lanes value) {
  std::memcpy(to, &value, sizeof value);
}

// Keeps the loads that made `value` from being optimized away. WebAssembly has no prefetch.
inline void keep(std::int32_t value) {
  [[maybe_unused]] const volatile std::int32_t kept = value;
}

// Whether any bit is set.
inline bool any(I32x4 mask) {
#ifdef __wasm_simd128__
  return __builtin_wasm_any_true_v128(
             std::bit_cast<signed char __attribute__((vector_size(16)))>(mask)) != 0;
#else
  return __builtin_reduce_or(mask) != 0;
#endif
}

inline bool all(I32x4 mask) {
  return !any(~mask);
}

// For a mask that did not come from a comparison, which `?:` would compare with 0 first.
inline F32x4 select(I32x4 mask, F32x4 ifSet, F32x4 otherwise) {
  return std::bit_cast<F32x4>((bitsOf(ifSet) & mask) | (bitsOf(otherwise) & ~mask));
}

template <class Lanes>
Lanes min(Lanes a, Lanes b) {
  return b < a ? b : a;
}

template <class Lanes>
Lanes max(Lanes a, Lanes b) {
  return a < b ? b : a;
}

inline I32x4 wrappingDifference(I32x4 a, I32x4 b) {
  using U32x4 = std::uint32_t __attribute__((vector_size(16)));
  return std::bit_cast<I32x4>(std::bit_cast<U32x4>(a) - std::bit_cast<U32x4>(b));
}

inline F32x4 abs(F32x4 value) {
  return __builtin_elementwise_abs(value);
}

template <int Lane, class Lanes>
Lanes broadcast(Lanes value) {
  return __builtin_shufflevector(value, value, Lane, Lane, Lane, Lane);
}

inline float largestLane(F32x4 value) {
  value = max(value, __builtin_shufflevector(value, value, 2, 3, 0, 1));
  return max(value, broadcast<1>(value))[0];
}

template <class Lanes>
[[gnu::always_inline]] inline std::array<Lanes, kLanes> transposed(
    const std::array<Lanes, kLanes>& rows) {
  const Lanes low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const Lanes low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const Lanes high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const Lanes high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  return {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
          __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
          __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
          __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
}

inline std::array<std::uint8_t, kLanes> lowBytes(I32x4 value) {
  using U8x4 = std::uint8_t __attribute__((vector_size(4)));
  return std::bit_cast<std::array<std::uint8_t, kLanes>>(__builtin_convertvector(value, U8x4));
}

// Rounded once. WebAssembly has no such instruction, so this is slow.
inline F32x4 fma(float a, F32x4 b, F32x4 c) {
  for (int i = 0; i < kLanes; ++i) c[i] = std::fma(a, b[i], c[i]);
  return c;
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
