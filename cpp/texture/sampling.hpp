#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gpu/device.hpp"
#include "texture/memory.hpp"

namespace rp {

// A view with its images looked up and checked. Any number of threads may read it at once.
struct BoundTexture {
  BoundTexture(const cmd::TextureView& textureView, Memory& memory);

  const cmd::TextureView* view;
  std::vector<ImageMemory*> levels;
  const FormatTraits* traits;

  // The range of all the view's texels in a level, found when a lookup first needs it.
  struct Extremes {
    std::once_flag found;
    TexelRange range;
  };
  std::shared_ptr<std::vector<Extremes>> extremes;
};

// Whether a lookup's gradients can have any effect on its result.
inline bool needsGradients(const BoundTexture& texture, const cmd::Sampler& sampler) {
  return sampler.maxAnisotropy > 1 || (sampler.mipFilter && texture.levels.size() > 1) ||
         sampler.minFilter != sampler.magFilter;
}

struct IntRange {
  std::int32_t low = 0;
  std::int32_t high = 0;
};

// One filtered lookup. Coordinates run from 0 to 1, or are a direction for a cube.
template <class Real, class Integer>
struct LookupOf {
  std::array<Real, 3> coordinates{};
  Integer layer{};
  std::optional<Real> reference;
  std::optional<Real> lod;  // without it, the level comes from the gradients
  Real bias{};
  std::array<Real, 3> dPdx{};
  std::array<Real, 3> dPdy{};
  std::array<int, 3> offsetTexels{};
  std::optional<int> gatherChannel;
};
using Lookup = LookupOf<float, std::int32_t>;
using LookupRange = LookupOf<FloatRange, IntRange>;

// Safe for any operands, NaN included.
Texel sample(const BoundTexture& texture, const cmd::Sampler& sampler, const Lookup& lookup,
             const Device& device);
// Whatever the device may return for any lookup within the ranges.
TexelRange sample(const BoundTexture& texture, const cmd::Sampler& sampler,
                  const LookupRange& lookup, const Device& device);

// One texel, unfiltered. `layer` is a volume's slice too.
template <class Integer>
struct TexelAddressOf {
  Integer column{};
  Integer row{};
  Integer layer{};
  Integer level{};
  Integer sample{};
};
using TexelAddress = TexelAddressOf<std::int32_t>;
using TexelAddressRange = TexelAddressOf<IntRange>;

// Outside the texture the first gives zeros, and the second whatever the APIs allow.
Texel fetch(const BoundTexture& texture, const TexelAddress& address);
TexelRange fetch(const BoundTexture& texture, const TexelAddressRange& address);

}  // namespace rp
