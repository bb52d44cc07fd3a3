#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <memory>
#include <span>

#include "base/simd.hpp"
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

// A SampleMask for each pixel of a 2x2 quad, row by row, in four bits each.
using QuadMask = std::uint16_t;
constexpr SampleMask samplesOfPixel(QuadMask quad, int pixel) {
  return quad >> (4 * pixel) & 15;
}
inline glm::ivec2 pixelOfQuad(glm::ivec2 origin, int pixel) {
  return origin + glm::ivec2(pixel & 1, pixel >> 1);
}

// Four nominal fragments before shading.
struct CoveredQuad {
  glm::ivec2 origin{0};
  QuadMask covered = 0;
  std::array<simd::F32x4, 4> depths{};  // for each pixel that is covered, of its samples

  glm::ivec2 pixel(int index) const { return pixelOfQuad(origin, index); }
};

struct PixelSamples {
  glm::ivec2 pixel;
  SampleMask samples;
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

  // A merge in two halves, for a draw that does not blend. `test` gives the samples that passed.
  // `overwrite` takes a value of each channel for each place, in arrays of a multiple of four.
  QuadMask test(const CoveredQuad& quad, bool frontFacing) const;
  void overwrite(std::size_t colorTarget, std::span<const PixelSamples> places,
                 const std::array<const Word*, 4>& channels) const;

 private:
  struct Targets;
  std::unique_ptr<Targets> targets_;
};

}  // namespace rp
