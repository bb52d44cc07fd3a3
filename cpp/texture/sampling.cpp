// The nominal value of a filtered lookup.

#include "texture/sampling.hpp"

#include <cmath>

#include "base/error.hpp"
#include "numeric/elementary.hpp"
#include "texture/addressing.hpp"
#include "texture/texel_lanes.hpp"

namespace rp {
namespace {

// The first of the texels that a filter reads along one axis, and the weight of the next.
struct AxisTap {
  int texel;
  float weight;
};

class NominalLookup {
 public:
  NominalLookup(const BoundTexture& texture, const cmd::Sampler& sampler, const Lookup& lookup,
                const Sampling& sampling)
      : texture_(texture),
        sampler_(sampler),
        lookup_(lookup),
        format_(texture.view->format),
        isCube_(isCube(texture.view->dimension)),
        isVolume_(texture.view->dimension == cmd::Dimension::D3),
        sumsGradients_(isCube_ && sampling.cubeGradientLength == GradientLength::Sum),
        compares_(lookup.reference && sampler.compare),
        layer_(firstLayerOf(*texture.view, lookup.layer)),
        flat_(isCube_ ? projectedOnCube(lookup)
                      : FlatLookup{lookup.coordinates, lookup.dPdx, lookup.dPdy}) {
    if (texture.view->dimension == cmd::Dimension::D1)
      flat_.at[1] = flat_.dPdx[1] = flat_.dPdy[1] = 0;
  }

  Color gathered(int channel) const {
    const ImageMemory& level = *texture_.levels[0];
    const int column = tap(level, flat_.at, 0, 0.5F).texel;
    const int row = tap(level, flat_.at, 1, 0.5F).texel;
    Texel result;
    for (int i = 0; i < 4; ++i) {
      const glm::ivec3 place(column + kGatherSteps[i][0], row + kGatherSteps[i][1], 0);
      result[i] = texelOf(texelAt(level, place))[compares_ ? 0 : channel & 3];
    }
    return colorOf(result);
  }

  Color filtered() const {
    if (lookup_.lod) return atLod(flat_.at, *lookup_.lod + lookup_.bias);
    const bool anisotropic = sampler_.maxAnisotropy > 1 && !isCube_ && !isVolume_ &&
                             texture_.traits->kind() == Kind::Float;
    const bool hasLevels = sampler_.mipFilter && texture_.levels.size() > 1;
    if (!anisotropic && !hasLevels && sampler_.minFilter == sampler_.magFilter)
      return inLevel(0, flat_.at, sampler_.magFilter);

    const glm::dvec3 size(texture_.levels[0]->image->size);
    const auto inTexels = [&](const Triple& gradient) {
      return glm::dvec3(gradient[0], gradient[1], isVolume_ ? gradient[2] : 0) * size;
    };
    const glm::dvec3 across = inTexels(flat_.dPdx);
    const glm::dvec3 down = inTexels(flat_.dPdy);
    if (sumsGradients_) {
      const double sum =
          std::max(std::abs(across.x) + std::abs(across.y), std::abs(down.x) + std::abs(down.y));
      return atLod(flat_.at, lodOf(sum * sum));
    }
    const double acrossSquared = glm::dot(across, across);
    const double downSquared = glm::dot(down, down);
    const double longest = std::max(acrossSquared, downSquared);
    if (!anisotropic) return atLod(flat_.at, lodOf(longest));

    double ratio = longest / std::abs(across.x * down.y - across.y * down.x);
    ratio = ratio >= 1 ? std::min<double>({ratio, sampler_.maxAnisotropy, kMaxAnisotropy}) : 1;
    return averagedAlong(acrossSquared >= downSquared ? flat_.dPdx : flat_.dPdy,
                         wholeBelow(ratio + 0.5), lodOf(longest / (ratio * ratio)));
  }

 private:
  float lodOf(double lengthSquared) const {
    return static_cast<float>(elementary::log2(lengthSquared) / 2) + lookup_.bias;
  }

  Color averagedAlong(const Triple& side, int taps, float lod) const {
    if (taps == 1) return atLod(flat_.at, lod);
    Color mean{};
    for (int i = 0; i < taps; ++i) {
      const float along = (static_cast<float>(i) + 0.5F) / static_cast<float>(taps) - 0.5F;
      const Triple at = {flat_.at[0] + along * side[0], flat_.at[1] + along * side[1], 0};
      mean = lerp(mean, atLod(at, lod), 1 / static_cast<float>(i + 1));
    }
    return mean;
  }

  Color atLod(const Triple& at, float unclamped) const {
    float lod = unclamped > sampler_.minLod ? unclamped : sampler_.minLod;
    lod = std::min(lod, sampler_.maxLod);
    if (!(lod > 0)) return inLevel(0, at, sampler_.magFilter);
    if (!sampler_.mipFilter) return inLevel(0, at, sampler_.minFilter);
    lod = std::min(lod, static_cast<float>(texture_.levels.size() - 1));
    const int level = wholeBelow(lod);
    const float weight = lod - static_cast<float>(level);
    if (sampler_.mipFilter == cmd::Filter::Nearest || texture_.traits->kind() == Kind::Integer)
      return inLevel(weight > 0.5F ? level + 1 : level, at, sampler_.minFilter);
    const Color finer = inLevel(level, at, sampler_.minFilter);
    return weight == 0 ? finer : lerp(finer, inLevel(level + 1, at, sampler_.minFilter), weight);
  }

  AxisTap tap(const ImageMemory& level, const Triple& at, int axis, float centre) const {
    float texels = at[axis] * static_cast<float>(level.image->size[axis]) - centre;
    if (!(std::abs(texels) < kFarthestTexel))
      texels = texels > 0 ? kFarthestTexel : -kFarthestTexel;
    const int whole = wholeBelow(texels);
    const int offset = isCube_ ? 0 : static_cast<std::int16_t>(lookup_.offsetTexels[axis]);
    return {whole + offset, texels - static_cast<float>(whole)};
  }

  Color inLevel(int index, const Triple& at, cmd::Filter filter) const {
    const ImageMemory& level = *texture_.levels[index];
    const bool linear = filter == cmd::Filter::Linear && texture_.traits->kind() == Kind::Float;
    const float centre = linear ? 0.5F : 0;
    const AxisTap x = tap(level, at, 0, centre);
    const AxisTap y = tap(level, at, 1, centre);
    const AxisTap z = isVolume_ ? tap(level, at, 2, centre) : AxisTap{};
    if (!linear) {
      const int last = isCube_ ? level.image->size.x - 1 : INT32_MAX;
      return texelAt(level, {std::min(x.texel, last), std::min(y.texel, last), z.texel});
    }
    const Color front = bilinear(level, x, y, z.texel);
    return z.weight == 0 ? front : lerp(front, bilinear(level, x, y, z.texel + 1), z.weight);
  }

  Color bilinear(const ImageMemory& level, AxisTap x, AxisTap y, int slice) const {
    const glm::ivec3 size = level.image->size;
    // A texel without weight is not read, since it may be infinite.
    const int right = x.weight == 0 ? 0 : 1;
    const int below = y.weight == 0 ? 0 : 1;
    std::array<Color, 4> texels;
    if (x.texel >= 0 && y.texel >= 0 && x.texel + right < size.x && y.texel + below < size.y) {
      const std::size_t bytes = texture_.traits->bytes;
      const std::byte* first =
          level.low.data() + level.texelIndex(x.texel, y.texel, layerOf(level, slice)) * bytes;
      const std::byte* second = first + bytes * below * size.x;
      texels = {read(first), read(first + right * bytes), read(second),
                read(second + right * bytes)};
    } else {
      for (int i = 0; i < 4; ++i)
        texels[i] = texelAt(level, {x.texel + (i & 1) * right, y.texel + (i >> 1) * below, slice});
    }
    if (right + below == 0) return texels[0];
    return lerp(lerp(texels[0], texels[1], x.weight), lerp(texels[2], texels[3], x.weight),
                y.weight);
  }

  int layerOf(const ImageMemory& level, int slice) const {
    return isVolume_ ? wrapped(slice, level.image->size.z, sampler_.wrap[2]) : layer_ + flat_.face;
  }

  Color texelAt(const ImageMemory& level, glm::ivec3 place) const {
    const glm::ivec3 size = level.image->size;
    const auto readAt = [&](int column, int row, int layer) {
      return read(&level.low[level.texelIndex(column, row, layer) * texture_.traits->bytes]);
    };
    if (!isCube_) {
      return readAt(wrapped(place.x, size.x, sampler_.wrap[0]),
                    wrapped(place.y, size.y, sampler_.wrap[1]), layerOf(level, place.z));
    }
    Color mean{};
    float count = 0;
    forCubeTexels({place.x, place.y, flat_.face}, size.x, [&](glm::ivec3 texel) {
      const Color value = readAt(texel.x, texel.y, layer_ + texel.z);
      count += 1;
      if (count == 1) {
        mean = value;
      } else if (texture_.traits->kind() == Kind::Float) {
        mean = lerp(mean, value, 1 / count);
      }
    });
    return mean;
  }

  [[gnu::always_inline]] Color read(const std::byte* bytes) const {
    const Color value = decodeColor(format_, bytes);
    if (!compares_) return value;
    float reference = *lookup_.reference;
    if (format_ != TexelFormat::Depth32Float) reference = std::clamp(reference, 0.0F, 1.0F);
    return Color{mayPass(*sampler_.compare, orderOf(reference, value[0])) ? 1.0F : 0.0F, 0, 0, 1};
  }

  const BoundTexture& texture_;
  const cmd::Sampler& sampler_;
  const Lookup& lookup_;
  TexelFormat format_;
  bool isCube_;
  bool isVolume_;
  bool sumsGradients_;
  bool compares_;
  int layer_;
  FlatLookup flat_;
};

void checkLevel(const cmd::TextureView& view, const cmd::Image& image) {
  const auto refuse = [&](const char* why) {
    throw InputError("a view of " + inQuotes(image.label) + why);
  };
  if (withoutSrgb(view.format) != withoutSrgb(image.format)) refuse(" has another format");
  if (view.dimension == cmd::Dimension::D3) return;
  if (view.firstLayer < 0 || view.layerCount < 1 ||
      view.layerCount > image.size.z - view.firstLayer)
    refuse(" has layers that do not exist");
  if (isCube(view.dimension) && (view.layerCount < 6 || image.size.x != image.size.y))
    refuse(" is not a cube");
}

}  // namespace

BoundTexture::BoundTexture(const cmd::TextureView& textureView, Memory& memory)
    : view(&textureView), traits(&traitsOf(textureView.format)) {
  constexpr std::size_t kMaxLevels = 15;
  if (view->levels.size() > kMaxLevels) throw InputError("a texture has too many levels");
  for (const cmd::ImageId id : view->levels) {
    levels.push_back(&memory.image(id));
    checkLevel(*view, *levels.back()->image);
  }
  extremes = std::make_shared<std::vector<Extremes>>(levels.size());
}

Texel sample(const BoundTexture& texture, const cmd::Sampler& sampler, const Lookup& lookup,
             const Device& device) {
  if (texture.levels.empty()) {
    const Word one = texture.traits->kind() == Kind::Float ? wordOf(1) : 1;
    return {0, 0, 0, one};
  }
  if (texture.levels[0]->image->samples > 1) return {};
  const NominalLookup nominal(texture, sampler, lookup, device.sampling);
  return texelOf(lookup.gatherChannel ? nominal.gathered(*lookup.gatherChannel)
                                      : nominal.filtered());
}

}  // namespace rp
