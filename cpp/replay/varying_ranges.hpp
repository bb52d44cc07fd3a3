#pragma once

#include "replay/observer.hpp"
#include "shader/range_trace.hpp"

namespace rp {

// Carries traced ranges from one draw's vertex shader to its fragment shader's inputs.
class VaryingRanges {
 public:
  explicit VaryingRanges(const cmd::Draw& draw);

  void beginRun(const Assembled& run);
  // When the vertex shader has finished a batch.
  void keep(const Evaluator& evaluator, const RangeTrace& trace, std::size_t firstVertex);
  // When the trace of a batch of fragments has started.
  void widenInputs(Evaluator& evaluator, RangeTrace& trace,
                   std::span<const FragmentLane> lanes) const;

  // The least and the greatest value that an input has at a primitive's corners. Nothing, unless it
  // is an interpolated varying.
  std::optional<FloatRange> cornersOf(std::size_t input, const PlacedShape& placed) const;
  // How far rounding may move a corner's depth, from -1 or 0 to 1.
  float depthError(const PlacedShape& placed) const;

 private:
  float radiusOf(std::uint32_t vertex, std::optional<std::size_t> output) const {
    return output ? radii_[vertex * outputs_ + *output] : 0;
  }

  const cmd::Draw& draw_;
  std::size_t outputs_;
  std::vector<std::optional<std::size_t>> sources_;  // for each of the fragment shader's inputs
  std::optional<std::size_t> clipZ_;
  std::optional<std::size_t> clipW_;
  std::vector<float> radii_;  // for each vertex of the run, and each output
};

}  // namespace rp
