// The quick twin of sampling.cpp. It works out all lanes' addresses first, and then filters each
// lane's four channels together.

#include "texture/sampling_lanes.hpp"

#include "numeric/elementary.hpp"
#include "texture/addressing.hpp"
#include "texture/lane_texels.hpp"
#include "texture/texel_lanes.hpp"

namespace rp {
namespace {

using simd::F32x4;
using simd::I32x4;

[[gnu::always_inline]] inline Color bilinear(const std::array<Color, 4>& texels, float x, float y) {
  return lerp(lerp(texels[0], texels[1], x), lerp(texels[2], texels[3], x), y);
}

class LaneSampler {
 public:
  LaneSampler(const BoundTexture& texture, const cmd::Sampler& sampler, const LaneLookups& lookups,
              const Sampling& sampling)
      : texture_(texture),
        sampler_(sampler),
        lookups_(lookups),
        isCube_(isCube(texture.view->dimension)),
        sumsGradients_(isCube_ && sampling.cubeGradientLength == GradientLength::Sum),
        compares_(lookups.reference != nullptr && sampler.compare),
        hasLevels_(sampler.mipFilter && texture.levels.size() > 1) {
    for (int axis = 0; axis < 2 && !isCube_; ++axis)
      offset_[axis] = static_cast<std::int16_t>(lookups.offsetTexels[axis]);
  }

  LaneMask run(LaneMask lanes, std::array<ShaderLanes, 4>& channels) {
    const bool anisotropic = lookups_.lod == nullptr && sampler_.maxAnisotropy > 1 && !isCube_;
    const bool needsLevel = anisotropic || hasLevels_ || sampler_.minFilter != sampler_.magFilter;
    const bool takesGradients = needsLevel && lookups_.lod == nullptr;
    for (int axis = 0; axis < 2; ++axis) copyLanes(at_[axis], *lookups_.coordinates[axis]);
    layers_.fill(firstLayerOf(*texture_.view, 0));
    forEachLane(lookups_.layer != nullptr ? lanes : 0, [&](int lane) {
      layers_[lane] = firstLayerOf(*texture_.view, asInt((*lookups_.layer)[lane]));
    });
    copyLanes(lods_, orZeros(lookups_.lod));
    if (!takesGradients) {
      if (isCube_) forEachGroup<simd::kLanes>(lanes, [&](int first) { projectOnCube(first); });
    } else if (lookups_.implicit == Derivatives::Coarse && !isCube_ && !anisotropic) {
      forEachGroup<simd::kLanes>(lanes, [&](int first) {
        useGradients(first, false);
        std::fill_n(&lods_[first], simd::kLanes, lods_[first]);
      });
    } else {
      forEachLane(lanes, [&](int lane) { useGradients(lane, anisotropic); });
    }
    const ShaderLanes& biases = orZeros(lookups_.bias);
    for (int lane = 0; lane < kShaderLanes; ++lane) lods_[lane] += asFloat(biases[lane]);

    PerLane<Color> colors;
    if (!needsLevel) {
      copyLanes(levels_, orZeros(nullptr));
      inLevels(at_, lanes, sampler_.magFilter == cmd::Filter::Linear ? lanes : 0, colors);
    } else {
      atLods(at_, lanes & ~withTaps_, colors);
      averageTaps(colors);
    }
    forEachGroup<simd::kLanes>(lanes, [&](int first) {
      std::array<Color, 4> quad{};
      if ((lanes >> first & 15) == 15) {
        quad = {colors[first], colors[first + 1], colors[first + 2], colors[first + 3]};
      } else {
        forEachLane(lanes >> first & 15, [&](int i) { quad[i] = colors[first + i]; });
      }
      quad = simd::transposed(quad);
      for (int i = 0; i < 4; ++i) simd::store(&channels[i][first], quad[i]);
    });
    return left_ & lanes;
  }

 private:
  static float floatAt(const ShaderLanes* values, int lane) {
    return values != nullptr ? asFloat((*values)[lane]) : 0;
  }

  float gradient(int axis, int lane, int step) const {
    if (!lookups_.implicit) return floatAt((step == 1 ? lookups_.dPdx : lookups_.dPdy)[axis], lane);
    const int from = *lookups_.implicit == Derivatives::Fine ? lane & ~step : lane & ~3;
    return floatAt(lookups_.coordinates[axis], from + step) -
           floatAt(lookups_.coordinates[axis], from);
  }

  static const ShaderLanes& orZeros(const ShaderLanes* values) {
    static constexpr ShaderLanes kZeros{};
    return values != nullptr ? *values : kZeros;
  }

  // As projectedOnCube, for four lanes and without gradients.
  void projectOnCube(int first) {
    const auto x = simd::load<F32x4>(&at_[0][first]);
    const auto y = simd::load<F32x4>(&at_[1][first]);
    const F32x4 z = lookups_.coordinates[2] != nullptr
                        ? simd::load<F32x4>(&(*lookups_.coordinates[2])[first])
                        : F32x4{};
    const I32x4 yOverX = simd::abs(y) >= simd::abs(x);
    const I32x4 alongZ = simd::abs(z) >= simd::abs(yOverX ? y : x);
    const I32x4 alongY = yOverX & ~alongZ;
    const I32x4 alongX = ~(yOverX | alongZ);
    const F32x4 outward = alongZ ? z : (alongY ? y : x);
    const I32x4 backward = outward < 0;
    const auto place = [&](F32x4 sideways, I32x4 falls) {
      const F32x4 slope = sideways / outward;
      return simd::abs(slope) <= 1 ? (falls ? gray(-0.5F) : gray(0.5F)) * slope + 0.5F : gray(0.5F);
    };
    simd::store(&at_[0][first], place(alongX ? z : x, alongX | (alongY & backward)));
    simd::store(&at_[1][first], place(alongY ? z : y, ~(alongY | backward)));
    simd::store(&layers_[first],
                simd::load<I32x4>(&layers_[first]) + (alongY & 2) + (alongZ & 4) + (backward & 1));
  }

  // Finds the lane's face, level of detail and number of taps.
  void useGradients(int lane, bool anisotropic) {
    FlatLookup flat{};
    for (int axis = 0; axis < (isCube_ ? 3 : 2); ++axis) {
      flat.dPdx[axis] = gradient(axis, lane, 1);
      flat.dPdy[axis] = gradient(axis, lane, 2);
    }
    if (isCube_) {
      Lookup lookup{{at_[0][lane], at_[1][lane], floatAt(lookups_.coordinates[2], lane)}};
      std::tie(lookup.dPdx, lookup.dPdy) = std::pair(flat.dPdx, flat.dPdy);
      flat = projectedOnCube(lookup);
      std::tie(at_[0][lane], at_[1][lane]) = std::pair(flat.at[0], flat.at[1]);
      layers_[lane] += flat.face;
    }
    lods_[lane] = lodOf(flat, lane, anisotropic);
  }

  float lodOf(const FlatLookup& flat, int lane, bool anisotropic) {
    const glm::dvec2 size(texture_.levels[0]->image->size);
    const glm::dvec2 across = glm::dvec2(flat.dPdx[0], flat.dPdx[1]) * size;
    const glm::dvec2 down = glm::dvec2(flat.dPdy[0], flat.dPdy[1]) * size;
    const double acrossSquared = glm::dot(across, across);
    const double downSquared = glm::dot(down, down);
    double longest = std::max(acrossSquared, downSquared);
    if (sumsGradients_) {
      longest =
          std::max(std::abs(across.x) + std::abs(across.y), std::abs(down.x) + std::abs(down.y));
      longest *= longest;
    } else if (anisotropic) {
      double ratio = longest / std::abs(across.x * down.y - across.y * down.x);
      ratio = ratio >= 1 ? std::min<double>({ratio, sampler_.maxAnisotropy, kMaxAnisotropy}) : 1;
      const Triple& side = acrossSquared >= downSquared ? flat.dPdx : flat.dPdy;
      std::tie(sides_[0][lane], sides_[1][lane]) = std::pair(side[0], side[1]);
      taps_[lane] = wholeBelow(ratio + 0.5);
      withTaps_ |= static_cast<LaneMask>(taps_[lane] > 1) << lane;
      longest /= ratio * ratio;
    }
    // The lanes of a quad mostly share their gradients.
    if (longest != lastLongest_) lastLod_ = static_cast<float>(elementary::log2(longest) / 2);
    lastLongest_ = longest;
    return lastLod_;
  }

  void averageTaps(PerLane<Color>& means) {
    LanePlaces at{};
    PerLane<Color> colors;
    LaneMask lanes = withTaps_;
    for (int tap = 0; lanes != 0; ++tap) {
      forEachLane(lanes, [&](int lane) {
        const float along =
            (static_cast<float>(tap) + 0.5F) / static_cast<float>(taps_[lane]) - 0.5F;
        for (int axis = 0; axis < 2; ++axis)
          at[axis][lane] = at_[axis][lane] + along * sides_[axis][lane];
      });
      atLods(at, lanes, colors);
      forEachLane(lanes, [&](int lane) {
        means[lane] =
            lerp(tap == 0 ? Color{} : means[lane], colors[lane], 1 / static_cast<float>(tap + 1));
        if (taps_[lane] == tap + 1) lanes &= ~(LaneMask{1} << lane);
      });
    }
  }

  void atLods(const LanePlaces& at, LaneMask lanes, PerLane<Color>& colors) {
    PerLane<float> weights;
    LaneMask linear = 0;
    LaneMask blended = 0;
    const auto lastLevel = static_cast<float>(hasLevels_ ? texture_.levels.size() - 1 : 0);
    const auto isLinear = [](cmd::Filter filter) { return filter == cmd::Filter::Linear ? -1 : 0; };
    forEachGroup<simd::kLanes>(lanes, [&](int first) {
      auto lod = simd::load<F32x4>(&lods_[first]);
      lod = simd::atMost(lod > sampler_.minLod ? lod : gray(sampler_.minLod), sampler_.maxLod);
      const I32x4 minifies = lod > 0;
      linear |= bitsOfQuad((minifies & isLinear(sampler_.minFilter)) |
                           (~minifies & isLinear(sampler_.magFilter)))
                << first;
      lod = minifies ? simd::atMost(lod, lastLevel) : F32x4{};
      I32x4 level = __builtin_convertvector(lod, I32x4);
      const F32x4 weight = lod - simd::toFloat(level);
      if (sampler_.mipFilter == cmd::Filter::Nearest) {
        level -= weight > 0.5F;
      } else {
        blended |= (bitsOfQuad(weight != 0) << first) & lanes;
      }
      simd::store(&levels_[first], level);
      simd::store(&weights[first], weight);
    });
    inLevels(at, lanes, linear, colors);
    if (blended == 0) return;
    PerLane<Color> coarser;
    forEachLane(blended, [&](int lane) { ++levels_[lane]; });
    inLevels(at, blended, linear, coarser);
    forEachLane(blended,
                [&](int lane) { colors[lane] = lerp(colors[lane], coarser[lane], weights[lane]); });
  }

  void inLevels(const LanePlaces& at, LaneMask lanes, LaneMask linear, PerLane<Color>& colors) {
    using enum TexelFormat;
    const LaneTexels texels({texture_, sampler_, at, layers_, levels_, offset_, lanes, linear});
    // Beside a cube's face, the addresses are not the right ones.
    const LaneMask beside = isCube_ ? texels.wrapped & lanes : 0;
    const TexelFormat format = texture_.view->format;
    const auto anyFormat = [&](const std::byte* bytes) { return decodeColor(format, bytes); };
    if (compares_) {
      left_ |= beside;
      if (format == Depth24 || format == Depth32Float)
        return compare(texels, lanes, colors,
                       [](const std::byte* bytes) { return simd::load<float>(bytes); });
      return compare(texels, lanes, colors,
                     [&](const std::byte* bytes) { return anyFormat(bytes)[0]; });
    }

    left_ |= beside & ~texels.weighted;
    forEachLane(beside, [&](int lane) {
      // A lane that is left to the plain path must still hold a colour.
      colors[lane] = hasLane(texels.weighted, lane) ? acrossFaces(texels, lane) : Color{};
    });
    const auto as = [&]<TexelFormat Format>() {
      filter(texels, lanes & ~beside, colors,
             [](const std::byte* bytes) { return decodeColor(Format, bytes); });
    };
    if (format == Rgba8Unorm) return as.operator()<Rgba8Unorm>();
    if (format == Rgba8UnormSrgb) return as.operator()<Rgba8UnormSrgb>();
    if (format == Rgba16Float) return as.operator()<Rgba16Float>();
    if (format == Rg16Float) return as.operator()<Rg16Float>();
    filter(texels, lanes & ~beside, colors, anyFormat);
  }

  template <class Read>
  [[gnu::noinline]] void compare(const LaneTexels& texels, LaneMask lanes, PerLane<Color>& colors,
                                 Read read) const {
    const auto resultIf = [&](cmd::Compare order) {
      const bool passes = (static_cast<int>(*sampler_.compare) & static_cast<int>(order)) != 0;
      return simd::bitsOf(gray(passes ? 1 : 0));
    };
    const I32x4 ifGreater = resultIf(cmd::Compare::Greater);
    const I32x4 changeIfLess = resultIf(cmd::Compare::Less) ^ ifGreater;
    const I32x4 changeIfEqual = resultIf(cmd::Compare::Equal) ^ ifGreater;
    const bool clamps = texture_.view->format != TexelFormat::Depth32Float;
    const ShaderLanes& references = *lookups_.reference;
    forEachGroup<simd::kLanes>(lanes, [&](int first) {
      auto reference = simd::load<F32x4>(&references[first]);
      if (clamps) reference = simd::atMost(simd::atLeast(reference, 0.0F), 1.0F);
      const auto passes = [&](int corner) __attribute__((always_inline)) {
        const F32x4 depths{read(texels.at(first, corner)), read(texels.at(first + 1, corner)),
                           read(texels.at(first + 2, corner)), read(texels.at(first + 3, corner))};
        return std::bit_cast<F32x4>(ifGreater ^ ((reference < depths) & changeIfLess) ^
                                    ((reference == depths) & changeIfEqual));
      };
      const auto between = [&](F32x4 from, F32x4 to, const LaneTaps& taps) {
        return from + (to - from) * simd::load<F32x4>(&taps.weight[first]);
      };
      const F32x4 shares = between(between(passes(0), passes(1), texels.x),
                                   between(passes(2), passes(3), texels.x), texels.y);
      const std::array own = simd::transposed<F32x4>({shares, F32x4{}, F32x4{}, gray(1)});
      for (int i = 0; i < simd::kLanes; ++i) {
        if (hasLane(lanes, first + i)) colors[first + i] = own[i];
      }
    });
  }

  template <class Read>
  [[gnu::noinline]] static void filter(const LaneTexels& texels, LaneMask lanes,
                                       PerLane<Color>& colors, Read read) {
    forEachLane(lanes & ~texels.weighted,
                [&](int lane) { colors[lane] = read(texels.at(lane, 0)); });
    // Where a texture is magnified, one lane after another reads the same four texels.
    const std::byte* lastFirst = nullptr;
    const std::byte* lastFourth = nullptr;
    std::array<Color, 4> four{};
    for (LaneMask rest = lanes & texels.weighted; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      if (texels.at(lane, 0) != lastFirst || texels.at(lane, 3) != lastFourth) {
        lastFirst = texels.at(lane, 0);
        lastFourth = texels.at(lane, 3);
        four = {read(lastFirst), read(texels.at(lane, 1)), read(texels.at(lane, 2)),
                read(lastFourth)};
      }
      colors[lane] = bilinear(four, texels.x.weight[lane], texels.y.weight[lane]);
    }
  }

  // For a lane whose texels are not all on one face of a cube.
  Color acrossFaces(const LaneTexels& texels, int lane) {
    const std::array place{texels.x.first[lane],  texels.x.second[lane], texels.y.first[lane],
                           texels.y.second[lane], layers_[lane],         levels_[lane]};
    if (place != lastBesideFace_) readAcrossFaces(place, lane);
    return bilinear(besideFace_, texels.x.weight[lane], texels.y.weight[lane]);
  }

  void readAcrossFaces(const std::array<int, 6>& place, int lane) {
    const ImageMemory& level = *texture_.levels[levels_[lane]];
    const int face = (layers_[lane] - texture_.view->firstLayer) % 6;
    for (int corner = 0; corner < 4; ++corner) {
      float count = 0;
      Color& mean = besideFace_[corner];
      forCubeTexels({place[corner % 2], place[2 + corner / 2], face}, level.image->size.x,
                    [&](glm::ivec3 texel) {
                      const std::size_t index =
                          level.texelIndex(texel.x, texel.y, layers_[lane] - face + texel.z);
                      const Color value = decodeColor(texture_.view->format,
                                                      &level.low[index * texture_.traits->bytes]);
                      count += 1;
                      mean = count == 1 ? value : lerp(mean, value, 1 / count);
                    });
    }
    lastBesideFace_ = place;
  }

  const BoundTexture& texture_;
  const cmd::Sampler& sampler_;
  const LaneLookups& lookups_;
  bool isCube_;
  bool sumsGradients_;
  bool compares_;
  bool hasLevels_;
  glm::ivec2 offset_{0};
  LaneMask left_ = 0;      // to the plain path
  LaneMask withTaps_ = 0;  // more than one, along `sides_`
  double lastLongest_ = 1;
  float lastLod_ = 0;
  std::optional<std::array<int, 6>> lastBesideFace_;
  std::array<Color, 4> besideFace_{};

  LanePlaces at_;
  PerLane<int> layers_;
  PerLane<int> levels_;
  PerLane<float> lods_;
  PerLane<int> taps_;
  LanePlaces sides_;
};

}  // namespace

LaneMask sampleLanes(const BoundTexture& texture, const cmd::Sampler& sampler,
                     const LaneLookups& lookups, LaneMask lanes, const Device& device,
                     std::array<ShaderLanes, 4>& channels) {
  const cmd::TextureView& view = *texture.view;
  const bool isFlat = view.dimension != cmd::Dimension::D1 && view.dimension != cmd::Dimension::D3;
  if (texture.levels.empty() || texture.levels[0]->image->samples > 1 || !isFlat ||
      view.onlyRedIsDefined || texture.traits->kind() != Kind::Float ||
      lookups.coordinates[0] == nullptr || lookups.coordinates[1] == nullptr)
    return lanes;
  return LaneSampler(texture, sampler, lookups, device.sampling).run(lanes, channels);
}

}  // namespace rp
