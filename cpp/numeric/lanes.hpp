#pragma once

#include <array>
#include <bit>
#include <utility>

#include "base/simd.hpp"
#include "numeric/word.hpp"

namespace rp {

// Invocations of a shader run side by side, each in a lane. In a fragment shader, every four are a
// 2x2 quad, row by row.
inline constexpr int kShaderLanes = 64;
using LaneMask = std::uint64_t;
using ShaderLanes = std::array<Word, kShaderLanes>;

constexpr LaneMask firstLanes(std::size_t count) {
  return count >= kShaderLanes ? ~LaneMask{0} : (LaneMask{1} << count) - 1;
}
constexpr bool hasLane(LaneMask mask, int lane) {
  return (mask >> lane & 1) != 0;
}
template <class Each>
void forEachLane(LaneMask mask, Each each) {
  for (; mask != 0; mask &= mask - 1) each(std::countr_zero(mask));
}

// With the first lane of each aligned group of `Width` that has a lane in the mask.
template <int Width, class Each>
[[gnu::always_inline]] inline void forEachGroup(LaneMask mask, Each each) {
  for (int first = 0; first < kShaderLanes; first += Width) {
    if ((mask >> first & firstLanes(Width)) != 0) each(first);
  }
}

// A word for each lane. Written out, since WebAssembly's own copy of a block is a call that costs
// more than the copying.
template <class To, class From>
[[gnu::always_inline]] inline void copyLanes(std::array<To, kShaderLanes>& to,
                                             const std::array<From, kShaderLanes>& from) {
  static_assert(sizeof to == sizeof(ShaderLanes) && sizeof from == sizeof(ShaderLanes));
  [&]<int... Group>(std::integer_sequence<int, Group...>) {
    (simd::store(&to[4 * Group], simd::load<simd::I32x4>(&from[4 * Group])), ...);
  }(std::make_integer_sequence<int, kShaderLanes / 4>());
}

// A bit for each of four lanes that is negative, as a true comparison is, and the other way round.
inline LaneMask bitsOfQuad(simd::I32x4 holds) {
#ifdef __wasm_simd128__
  return __builtin_wasm_bitmask_i32x4(holds);
#else
  using Bits = bool __attribute__((ext_vector_type(4)));
  return std::bit_cast<std::uint8_t>(__builtin_convertvector(holds < 0, Bits)) & 15;
#endif
}
inline simd::I32x4 quadOfBits(LaneMask bits) {
  return (simd::splat<simd::I32x4>(static_cast<std::int32_t>(bits & 15)) &
          simd::I32x4{1, 2, 4, 8}) != 0;
}

// The lanes for which `holds` of their words is true.
template <class Holds>
[[gnu::always_inline]] inline LaneMask lanesWhere(const ShaderLanes& words, Holds holds) {
  LaneMask mask = 0;
  for (int first = 0; first < kShaderLanes; first += 4)
    mask |= bitsOfQuad(holds(simd::load<simd::I32x4>(&words[first]))) << first;
  return mask;
}

inline LaneMask lanesWithNan(const ShaderLanes& words) {
  const auto isNan = [](simd::I32x4 bits) { return (bits & 0x7fffffff) > 0x7f800000; };
  simd::I32x4 any{};
  for (int first = 0; first < kShaderLanes; first += 4)
    any |= isNan(simd::load<simd::I32x4>(&words[first]));
  return simd::any(any) ? lanesWhere(words, isNan) : 0;
}

}  // namespace rp
