// In short loops, as one long one would spend its time waiting for each step's result.

#include "texture/lane_texels.hpp"

#include "texture/addressing.hpp"

namespace rp {
namespace {

template <class Each>
auto fourOf(const PerLane<Each>& values, int first) {
  return simd::load<std::conditional_t<std::is_same_v<Each, int>, simd::I32x4, simd::F32x4>>(
      &values[first]);
}

void findTaps(const PerLane<float>& at, const PerLane<int>& sizes, int offset, LaneMask wanted,
              const PerLane<int>& isLinear, LaneTaps& taps) {
  using simd::F32x4;
  const auto farthest = simd::splat<F32x4>(kFarthestTexel);
  const auto half = simd::splat<F32x4>(0.5F);
  forEachGroup<simd::kLanes>(wanted, [&](int first) {
    const simd::I32x4 linear = fourOf(isLinear, first);
    const F32x4 unheld = fourOf(at, first) * simd::toFloat(fourOf(sizes, first)) -
                         simd::select(linear, half, F32x4{});
    const F32x4 texels = simd::min(simd::max(-farthest, unheld), farthest);
    const F32x4 whole = __builtin_elementwise_floor(texels);
    const F32x4 weight = simd::select(linear, texels - whole, F32x4{});
    const simd::I32x4 texel = __builtin_convertvector(whole, simd::I32x4) + offset;
    simd::store(&taps.first[first], texel);
    simd::store(&taps.second[first], texel - (weight != 0));
    simd::store(&taps.weight[first], weight);
  });
}

[[gnu::always_inline]] inline void wrapTexels(simd::I32x4& texels, simd::I32x4 sizes,
                                              cmd::Wrap wrap) {
  if (wrap == cmd::Wrap::ClampToEdge) {
    texels = simd::min(simd::max(texels, simd::I32x4{}), sizes - 1);
  } else if (wrap == cmd::Wrap::Repeat && !simd::any(sizes & (sizes - 1))) {
    texels &= sizes - 1;
  } else {
    for (int i = 0; i < simd::kLanes; ++i) texels[i] = wrapped(texels[i], sizes[i], wrap);
  }
}

}  // namespace

LaneTexels::LaneTexels(const Request& request) {
  using simd::I32x4;
  const LaneMask wanted = request.wanted;
  const LaneMask linear = request.linear;
  PerLane<int> columns;
  PerLane<int> rows;
  PerLane<int> isLinear;
  const auto* const levels = request.texture.levels.data();
  forEachGroup<simd::kLanes>(wanted, [&](int first) {
    simd::store(&isLinear[first], quadOfBits(linear >> first));
    const I32x4 four = fourOf(request.levels, first);
    const ImageMemory& level = *levels[request.levels[first]];
    simd::store(&columns[first], simd::splat<I32x4>(level.image->size.x));
    simd::store(&rows[first], simd::splat<I32x4>(level.image->size.y));
    std::fill_n(&images[first], simd::kLanes, level.low.data());
    if (!simd::any(four ^ simd::broadcast<0>(four))) return;
    for (int lane = first + 1; lane < first + simd::kLanes; ++lane) {
      const ImageMemory& own = *levels[request.levels[lane]];
      columns[lane] = own.image->size.x;
      rows[lane] = own.image->size.y;
      images[lane] = own.low.data();
    }
  });
  findTaps(request.at[0], columns, request.offsetTexels.x, wanted, isLinear, x);
  findTaps(request.at[1], rows, request.offsetTexels.y, wanted, isLinear, y);

  const int bytes = request.texture.traits->bytes;
  const auto [wrapAcross, wrapDown] = std::pair(request.sampler.wrap[0], request.sampler.wrap[1]);
  LaneMask withWeight = 0;
  LaneMask outside = 0;
  forEachGroup<simd::kLanes>(wanted, [&](int first) {
    const I32x4 width = fourOf(columns, first);
    const I32x4 height = fourOf(rows, first);
    I32x4 left = fourOf(x.first, first);
    I32x4 right = fourOf(x.second, first);
    I32x4 upper = fourOf(y.first, first);
    I32x4 lower = fourOf(y.second, first);
    withWeight |= bitsOfQuad(left - right + (upper - lower)) << first;
    if (const LaneMask beyond = bitsOfQuad(left | upper | ~((right - width) & (lower - height)))) {
      outside |= beyond << first;
      wrapTexels(left, width, wrapAcross);
      wrapTexels(right, width, wrapAcross);
      wrapTexels(upper, height, wrapDown);
      wrapTexels(lower, height, wrapDown);
    }
    const I32x4 layerRow = fourOf(request.layers, first) * height;
    const I32x4 rowBytes = width * bytes;
    upper = (layerRow + upper) * rowBytes;
    lower = (layerRow + lower) * rowBytes;
    left *= bytes;
    right *= bytes;
    simd::store(&offsets[0][first], upper + left);
    simd::store(&offsets[1][first], upper + right);
    simd::store(&offsets[2][first], lower + left);
    simd::store(&offsets[3][first], lower + right);
  });
  weighted = withWeight;
  wrapped = outside;
}

}  // namespace rp
