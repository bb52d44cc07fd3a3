#include "inspect/invocation.hpp"

#include "inspect/pixel_probe.hpp"
#include "replay/varying_ranges.hpp"

namespace rp::inspect {
namespace {

// A vertex, by its place in the runs in which its draw is assembled.
struct RunVertex {
  std::size_t run = 0;
  std::size_t index = 0;
};

// Finds a fragment, and traces it with the ranges that its vertices bring. Given a vertex, it
// traces that instead.
class InvocationWatch final : public WorkObserver {
 public:
  InvocationWatch(const cmd::Draw& draw, const ChosenInvocation& chosen,
                  std::optional<RunVertex> vertex)
      : chosen_(chosen), vertex_(vertex), varyings_(draw) {}

  std::optional<InvocationTrace> trace;
  std::vector<RunVertex> corners;

  void beginRun(const Assembled& run) override {
    ++runs_;
    varyings_.beginRun(run);
  }
  std::unique_ptr<VertexObserver> watchVertices() override {
    if (!corners.empty()) return nullptr;
    return std::make_unique<Vertices>(*this);
  }
  std::unique_ptr<FragmentObserver> watchFragments() override {
    if (vertex_ || !corners.empty()) return nullptr;
    return std::make_unique<Fragments>(*this);
  }

 private:
  class Vertices final : public VertexObserver {
   public:
    explicit Vertices(InvocationWatch& watch) : watch_(watch) {}

    void beginBatch(std::size_t firstVertex) override { first_ = firstVertex; }
    void started(Evaluator& evaluator) override {
      const std::optional<RunVertex>& vertex = watch_.vertex_;
      if (vertex && vertex->run == watch_.runs_ && vertex->index - first_ < kShaderLanes &&
          hasLane(evaluator.batch().lanes, static_cast<int>(vertex->index - first_)))
        lanes_.choose(static_cast<int>(vertex->index - first_));
      lanes_.start(evaluator);
      lanes_.noteInputs(evaluator);
    }
    void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
      lanes_.follow(evaluator, instruction);
    }
    void finished(Evaluator& evaluator) override {
      watch_.varyings_.keep(evaluator, lanes_.ranges(), first_);
      if (auto traced = lanes_.finish(evaluator)) watch_.trace = std::move(traced);
    }

   private:
    InvocationWatch& watch_;
    LaneTrace lanes_;
    std::size_t first_ = 0;
  };

  class Fragments final : public FragmentObserver {
   public:
    explicit Fragments(InvocationWatch& watch) : watch_(watch) {}

    bool wantsHidden(const PlacedShape&, const FragmentRange& fragment) override {
      return fragment.pixel == watch_.chosen_.pixel;
    }
    void beginBatch(std::span<const FragmentLane> lanes) override {
      batch_ = lanes;
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const FragmentRange& fragment = lanes[lane].fragment;
        if (fragment.covered == 0 || fragment.pixel != watch_.chosen_.pixel ||
            watch_.fragments_++ != watch_.chosen_.fragment)
          continue;
        lanes_.choose(static_cast<int>(lane));
        for (const std::uint32_t vertex : lanes[lane].placed.vertices)
          watch_.corners.push_back({watch_.runs_, vertex});
      }
    }
    void started(Evaluator& evaluator) override {
      lanes_.start(evaluator);
      watch_.varyings_.widenInputs(evaluator, lanes_.ranges(), batch_);
      lanes_.noteInputs(evaluator);
    }
    void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
      lanes_.follow(evaluator, instruction);
    }
    void finished(Evaluator& evaluator) override {
      if (auto traced = lanes_.finish(evaluator)) watch_.trace = std::move(traced);
    }
    // A culled fragment must not hide the neighbours of a later one.
    void merging(int /*lane*/, Fragment& fragment, std::span<Texel> /*colors*/) override {
      fragment.covered = 0;
    }

   private:
    InvocationWatch& watch_;
    LaneTrace lanes_;
    std::span<const FragmentLane> batch_;
  };

  ChosenInvocation chosen_;
  std::optional<RunVertex> vertex_;
  VaryingRanges varyings_;
  std::size_t runs_ = 0;
  std::size_t fragments_ = 0;
};

}  // namespace

std::optional<InvocationTrace> traceInvocation(Timeline& timeline, const ChosenInvocation& chosen) {
  const auto* draw = std::get_if<cmd::Draw>(&timeline.list().commands.at(chosen.command));
  if (draw == nullptr || !draw->vertex.shader) return std::nullopt;
  const cmd::Command narrowed = narrowedTo(*draw, chosen.pixel);
  const auto run = [&](InvocationWatch& watch) {
    Machine machine = timeline.seek(chosen.command);
    timeline.runOn(machine, chosen.command, narrowed, &watch);
  };
  InvocationWatch ofFragment(*draw, chosen, std::nullopt);
  run(ofFragment);
  if (!chosen.corner) return std::move(ofFragment.trace);
  if (*chosen.corner >= ofFragment.corners.size()) return std::nullopt;
  InvocationWatch ofVertex(*draw, chosen, ofFragment.corners[*chosen.corner]);
  run(ofVertex);
  return std::move(ofVertex.trace);
}

}  // namespace rp::inspect
