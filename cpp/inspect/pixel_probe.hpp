#pragma once

#include <nlohmann/json.hpp>

#include "inspect/image_view.hpp"
#include "replay/observer.hpp"

namespace rp::inspect {

// Why a fragment did not reach a sample, in the order of the pipeline, or that it did.
// clang-format off
enum class SampleFate : std::uint8_t {
  NotCovered, Culled, Scissored, Discarded, Masked, StencilFailed, DepthFailed, Passed,
};
constexpr auto namesOf(SampleFate) {
  return nameList("not-covered", "culled", "scissored", "discarded", "masked", "stencil-failed",
                  "depth-failed", "passed");
}
// clang-format on

// The draw for its pixel's quad alone, and with nothing culled or scissored there.
cmd::Draw narrowedTo(cmd::Draw draw, glm::ivec2 pixel);

// Watches every fragment of a narrowed draw at one pixel, even those that a device would never
// shade, and has it leave in the quad just what the whole draw would. A quad is one thread's work.
class PixelProbe final : public WorkObserver {
 public:
  static constexpr std::size_t kMostFragments = 128;

  // `draw` is the whole one, and `place` is in one of its targets. Both references must last.
  PixelProbe(const cmd::Draw& draw, const ImagePixel& place, Memory& memory)
      : draw_(draw), place_(place), memory_(memory) {}

  // The first and the last ones, if there are too many. Each has its `index` among all.
  const std::vector<Json>& fragments() const { return fragments_; }
  std::size_t fragmentCount() const { return count_; }

  void beginRun(const Assembled& run) override;
  std::unique_ptr<FragmentObserver> watchFragments() override;

 private:
  class Fragments;

  const cmd::Draw& draw_;
  ImagePixel place_;
  Memory& memory_;
  const Assembled* run_ = nullptr;
  std::size_t firstPrimitive_ = 0;  // of the run
  std::size_t primitives_ = 0;
  std::size_t count_ = 0;
  std::vector<Json> fragments_;
};

}  // namespace rp::inspect
