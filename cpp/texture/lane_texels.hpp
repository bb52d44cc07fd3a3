#pragma once

#include "numeric/lanes.hpp"
#include "texture/sampling.hpp"

namespace rp {

template <class Each>
using PerLane = std::array<Each, kShaderLanes>;
using LanePlaces = std::array<PerLane<float>, 2>;

// The two texels that each lane reads along one axis, before wrapping, and the weight of the
// second.
struct LaneTaps {
  PerLane<int> first;
  PerLane<int> second;
  PerLane<float> weight;
};

// Where the four texels of each lane's lookup are. Only groups of four lanes that have a wanted one
// are set. All of such a group's addresses are within its image.
struct LaneTexels {
  struct Request {
    const BoundTexture& texture;
    const cmd::Sampler& sampler;
    const LanePlaces& at;
    const PerLane<int>& layers;
    const PerLane<int>& levels;
    glm::ivec2 offsetTexels;
    LaneMask wanted;
    LaneMask linear;
  };
  explicit LaneTexels(const Request& request);

  // Corners go row by row.
  const std::byte* at(int lane, int corner) const { return images[lane] + offsets[corner][lane]; }

  LaneTaps x;
  LaneTaps y;
  PerLane<const std::byte*> images;
  std::array<PerLane<int>, 4> offsets;
  LaneMask weighted = 0;  // have more than the first texel
  LaneMask wrapped = 0;   // reach outside the image, or a cube's face
};

}  // namespace rp
