#pragma once

#include "numeric/lanes.hpp"
#include "texture/sampling.hpp"

namespace rp {

// A Lookup in each lane. What is null is absent.
struct LaneLookups {
  std::array<const ShaderLanes*, 3> coordinates{};
  const ShaderLanes* layer = nullptr;
  const ShaderLanes* reference = nullptr;
  const ShaderLanes* lod = nullptr;
  const ShaderLanes* bias = nullptr;
  std::array<const ShaderLanes*, 3> dPdx{};
  std::array<const ShaderLanes*, 3> dPdy{};
  std::optional<Derivatives> implicit;  // the gradients are taken across each quad
  std::array<int, 3> offsetTexels{};
};

// Gives what `sample` would, channel by channel, for the common kinds of lookup. It returns those
// of `lanes` that it has left to `sample`.
LaneMask sampleLanes(const BoundTexture& texture, const cmd::Sampler& sampler,
                     const LaneLookups& lookups, LaneMask lanes, const Device& device,
                     std::array<ShaderLanes, 4>& channels);

}  // namespace rp
