#include "replay/deferred_draws.hpp"

#include <atomic>
#include <ranges>

#include "base/parallel.hpp"

namespace rp {
namespace {

// Past these, what waits is shaded although more may follow.
constexpr std::size_t kMostBatchBytes = 128 << 20;
constexpr std::size_t kMostWaitingDraws = 4096;
constexpr std::size_t kClaimsPerTask = 512;

// These depend on which of a pixel's samples the fragment covers, hidden ones included.
bool readsCoverage(const ir::Port& input) {
  return input.sampleAt != ir::SampleAt::Center || input.builtin == ir::Builtin::SampleIndex ||
         input.builtin == ir::Builtin::SampleMask;
}

bool isReplacedWhole(const cmd::ColorTarget& target, const ir::Shader& shader) {
  const auto gives = [&](std::uint32_t channel) {
    return findOutput(shader, ir::Builtin::None, channel, target.location).has_value();
  };
  return target.writeMask == 0 || !gives(0) || (!target.blend && gives(1) && gives(2) && gives(3));
}

bool writesColors(const cmd::Draw& draw) {
  return std::ranges::any_of(draw.colors, [](const auto& target) { return target.writeMask != 0; });
}

}  // namespace

bool DeferredDraws::suits(const cmd::Command& command) {
  const auto* draw = std::get_if<cmd::Draw>(&command);
  if (draw == nullptr || writesMoreThanTargets(*draw) || draw->rasterization.alphaToCoverage)
    return false;
  const std::vector<cmd::Surface> targets = targetsOf(*draw);
  bool readsTarget = false;
  forEachImageRead(command, [&](cmd::ImageId image) {
    readsTarget = readsTarget || std::ranges::count(targets, image, &cmd::Surface::image) > 0;
  });
  const ir::Shader* shader = draw->fragment.shader.get();
  if (readsTarget || shader == nullptr) return !readsTarget;
  const auto isColor = [](const ir::Output& out) { return out.port.builtin == ir::Builtin::None; };
  return std::ranges::all_of(shader->outputs, isColor) &&
         std::ranges::none_of(shader->inputs, readsCoverage) &&
         std::ranges::all_of(draw->colors,
                             [&](const auto& target) { return isReplacedWhole(target, *shader); });
}

// Only then does it cover all that the others wrote at a sample, and write nothing that they read.
bool DeferredDraws::continuesSeries(const cmd::Draw& draw) const {
  const auto placeOf = [](const cmd::Surface& surface) {
    return std::tuple(surface.image, surface.layer, surface.format);
  };
  const cmd::Draw& first = *draws_.front().stages.work().draw;
  const auto isSampled = [&](const auto& test) {
    return test && sampled_.contains(test->surface.image);
  };
  return draws_.size() < kMostWaitingDraws && !isSampled(draw.depth) && !isSampled(draw.stencil) &&
         std::ranges::equal(
             withoutIdleTargets(draw).colors, first.colors,
             [&](const cmd::ColorTarget& a, const cmd::ColorTarget& b) {
               return placeOf(a.surface) == placeOf(b.surface) && a.writeMask == b.writeMask;
             });
}

void DeferredDraws::add(const cmd::Command& command, DrawOptions options, Footprint& footprint) {
  const auto& draw = std::get<cmd::Draw>(command);
  if (!draws_.empty() && !continuesSeries(draw)) endSeries();
  held_.hold(command);
  forEachImageRead(command, [&](cmd::ImageId image) { sampled_.insert(image); });
  DrawStages& stages =
      draws_.emplace_back(draw, memory_, device_, std::move(options), footprint).stages;
  stages.markDeferred();
  assemble(draw, memory_, [&](const Assembled& run) {
    Batch& batch = batches_.emplace_back(Batch{&stages.work(), run});
    stages.makeShapes(batch.run, batch.shapes);
    claim(batch);
    std::size_t claims = 0;
    for (const std::vector<Claim>& ofShare : batch.claims) claims += ofShare.size();
    if (claims == 0 || !writesColors(*stages.work().draw)) return batches_.pop_back();
    batchBytes_ += claims * sizeof(Claim) + batch.shapes.placed.size() * sizeof(Shape) +
                   batch.shapes.shaded.values.size() * sizeof(WordRange) +
                   run.primitives.size() * (sizeof(PlacedShape) + sizeof run.primitives[0]);
    if (batchBytes_ > kMostBatchBytes) shadeBatches();
  });
}

void DeferredDraws::claim(Batch& batch) {
  const FragmentWork& work = *batch.work;
  const QuadCover cover(*work.draw, *work.device, work.merger->samples());
  const Stripes stripes(batch.shapes.placed, threadCount());
  batch.claims.resize(stripes.shares());
  parallelFor(stripes.shares(), [&](std::size_t share) {
    std::vector<Claim> claims;
    std::uint16_t shape = 0;
    bool facesFront = true;
    const std::function test = [&](const CoveredQuad& quad) {
      const QuadMask passed = work.merger->test(quad, facesFront);
      if (passed == 0) return;
      claims.push_back({static_cast<std::uint16_t>(quad.origin.x),
                        static_cast<std::uint16_t>(quad.origin.y), shape, passed});
      for (int i = 0; i < 4 && !work.options->notes.empty(); ++i) {
        if (samplesOfPixel(passed, i) != 0) work.options->noteWritten(quad.pixel(i));
      }
    };
    stripes.forEachOf(share, [&](std::size_t index, int firstRow, int endRow) {
      const Shape& own = *batch.shapes.placed[index].shape;
      shape = static_cast<std::uint16_t>(index);
      facesFront = own.mayFaceFront;
      cover.forEachQuad(own, firstRow, endRow, test);
    });
    batch.claims[share] = std::move(claims);
  });
}

// From the last claim to the first, each keeps the samples that no later one has taken.
void DeferredDraws::dropOverwrittenClaims() {
  // A smaller depth target makes a draw's own size smaller, so each may have another.
  glm::ivec2 quads(0);
  for (const Batch& batch : batches_) quads = glm::max(quads, (batch.work->merger->size() + 1) / 2);
  taken_.resize(std::max(taken_.size(), static_cast<std::size_t>(quads.x) * quads.y));
  const auto takenAt = [&](const Claim& claim) -> QuadMask& {
    return taken_[claim.row / 2 * quads.x + claim.column / 2];
  };
  for (Batch& batch : std::views::reverse(batches_)) {
    for (std::vector<Claim>& claims : batch.claims) {
      for (Claim& claim : std::views::reverse(claims)) {
        claim.samples &= ~takenAt(claim);
        takenAt(claim) |= claim.samples;
      }
    }
  }
  for (const Batch& batch : batches_) {
    for (const std::vector<Claim>& claims : batch.claims)
      for (const Claim& claim : claims) takenAt(claim) = 0;
  }
}

// No two claims now share a sample, so they may be shaded in any order.
void DeferredDraws::shadeBatches() {
  dropOverwrittenClaims();
  std::vector<std::pair<const Batch*, std::span<const Claim>>> tasks;
  for (const Batch& batch : batches_) {
    for (const std::span<const Claim> claims : batch.claims) {
      for (std::size_t first = 0; first < claims.size(); first += kClaimsPerTask)
        tasks.emplace_back(&batch,
                           claims.subspan(first, std::min(kClaimsPerTask, claims.size() - first)));
    }
  }
  std::atomic<std::size_t> next = 0;
  parallelFor(std::min<std::size_t>(threadCount(), tasks.size()), [&](std::size_t) {
    const FragmentWork* work = nullptr;
    std::optional<FragmentShading> shading;
    for (std::size_t task = next++; task < tasks.size(); task = next++) {
      const auto& [batch, claims] = tasks[task];
      for (const auto& [column, row, shape, samples] : claims) {
        if (samples == 0) continue;
        if (batch->work != work) {
          if (shading) shading->flush();
          work = batch->work;
          shading.emplace(*work);
        }
        shading->addShown(batch->shapes.placed[shape], {column, row}, samples);
      }
    }
    if (shading) shading->flush();
  });
  batches_.clear();
  batchBytes_ = 0;
}

void DeferredDraws::clearWayFor(const cmd::Command& command) {
  if (!held_.mayBeOvertakenBy(command)) endSeries();
}

void DeferredDraws::endSeries() {
  shadeBatches();
  for (Waiting& draw : draws_) *draw.footprint = draw.stages.finish();
  draws_.clear();
  held_ = {};
  sampled_.clear();
}

}  // namespace rp
