#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <memory>
#include <span>

#include "gpu/device.hpp"
#include "texture/memory.hpp"

namespace rp {

// Bit n is sample n of a pixel.
using SampleMask = std::uint8_t;

// A fragment after shading, with a depth for each sample, already biased and clamped.
struct Fragment {
  glm::ivec2 pixel{0};
  bool frontFacing = true;
  SampleMask covered = 0;
  std::array<float, 4> depths{};
  std::span<const Texel> colors;  // one for each of the draw's colour targets
};

struct FragmentRange {
  glm::ivec2 pixel{0};
  bool mayFaceFront = true;
  bool mayFaceBack = false;
  SampleMask covered = 0;        // possibly
  SampleMask surelyCovered = 0;  // some of those
  std::array<FloatRange, 4> depths{};
  std::span<const TexelRange> colors;
};

// The output merger of one draw: folds fragments into its targets, in order, through the stencil
// test, the depth test and blending. Threads may merge at once if their pixels differ.
class SampleMerger {
 public:
  // Throws an InputError if the targets do not go together.
  SampleMerger(const cmd::Draw& draw, Memory& memory, const Device& device);
  SampleMerger(const SampleMerger&) = delete;
  SampleMerger& operator=(const SampleMerger&) = delete;
  ~SampleMerger();

  glm::ivec2 size() const;  // what all the targets have; 0 with no target
  int samples() const;

  // Whether merging it could change nothing, whatever its colours, so that it need not be shaded.
  // That is only said if it stays true after more of this draw's fragments are merged.
  bool isHidden(const Fragment& fragment) const;
  bool isHidden(const FragmentRange& fragment) const;

  // The first gives the samples that passed the tests, and the second whether any may have.
  SampleMask merge(const Fragment& fragment) const;
  bool merge(const FragmentRange& fragment) const;

 private:
  struct Targets;
  std::unique_ptr<Targets> targets_;
};

}  // namespace rp
