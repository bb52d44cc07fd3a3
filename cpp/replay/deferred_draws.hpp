#pragma once

#include <deque>

#include "replay/command_access.hpp"
#include "replay/draw_stages.hpp"

namespace rp {

// Shades only what ends up visible, of a series of draws that replace their targets' colours. Each
// draw goes through the depth and stencil tests at once, and notes the samples that passed. When
// the series ends, each sample is shaded by the last fragment that passed there. This is a quick
// twin of runDraw, for the nominal domain.
class DeferredDraws {
 public:
  DeferredDraws(Memory& memory, const Device& device) : memory_(memory), device_(device) {}

  // Whether its fragment shader decides nothing but colours, from nothing that the wait changes.
  static bool suits(const cmd::Command& command);

  // The command suits. Its footprint is written when the series ends.
  void add(const cmd::Command& command, DrawOptions options, Footprint& footprint);
  // For any other command, before it runs.
  void clearWayFor(const cmd::Command& command);
  void endSeries();

 private:
  // A quad of one shape, with its samples that passed the tests.
  struct Claim {
    std::uint16_t column;
    std::uint16_t row;
    std::uint16_t shape;  // in its batch
    QuadMask samples;
  };
  struct Waiting {
    Waiting(const cmd::Draw& draw, Memory& memory, const Device& device, DrawOptions options,
            Footprint& result)
        : stages(draw, memory, device, std::move(options)), footprint(&result) {}

    DrawStages stages;
    Footprint* footprint;
  };
  struct Batch {
    const FragmentWork* work;
    Assembled run;
    ShapeBatch shapes;
    std::vector<std::vector<Claim>> claims;  // of each thread's stripes, in their order
  };

  bool continuesSeries(const cmd::Draw& draw) const;
  static void claim(Batch& batch);
  void dropOverwrittenClaims();
  void shadeBatches();

  Memory& memory_;
  const Device& device_;
  std::deque<Waiting> draws_;
  std::deque<Batch> batches_;
  std::size_t batchBytes_ = 0;
  HeldResources held_;
  std::set<cmd::ImageId> sampled_;
  std::vector<QuadMask> taken_;  // for each quad of the targets; all 0 between uses
};

}  // namespace rp
