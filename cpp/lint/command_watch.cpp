#include "lint/command_watch.hpp"

#include "lint/shader_watch.hpp"
#include "replay/vertex_shading.hpp"

namespace rp::lint {
namespace {

// A contour meets a pixel's centre to within rounding far less often than this.
constexpr std::uint64_t kLeastWholeQuads = 4;
constexpr std::uint64_t kChancesPerHit = 32;
constexpr std::uint64_t kLeastHits = 16;

}  // namespace

class CommandWatch::Invocations final : public ShaderObserver {
 public:
  Invocations(CommandWatch& command, const ir::Shader& shader)
      : watch_(command.scope_, shader, (command.watchedIn(&shader) & kNeedRanges) != 0) {}

  void started(Evaluator& evaluator) override { watch_.start(evaluator); }
  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    watch_.follow(evaluator, instruction);
  }

 private:
  ShaderWatch watch_;
};

class CommandWatch::Vertices final : public VertexObserver {
 public:
  explicit Vertices(CommandWatch& command)
      : command_(command),
        watch_(command.scope_, *command.draw_->vertex.shader, command.tracesVertices_) {}

  void beginBatch(std::size_t firstVertex) override { firstVertex_ = firstVertex; }
  void started(Evaluator& evaluator) override { watch_.start(evaluator); }
  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    watch_.follow(evaluator, instruction);
  }
  void finished(Evaluator& evaluator) override {
    watch_.finish(evaluator, command_.draw_->topology == cmd::Topology::Points);
    if (const RangeTrace* trace = watch_.trace())
      command_.varyings_->keep(evaluator, *trace, firstVertex_);
  }

 private:
  CommandWatch& command_;
  ShaderWatch watch_;
  std::size_t firstVertex_ = 0;
};

class CommandWatch::Fragments final : public FragmentObserver {
 public:
  explicit Fragments(CommandWatch& command)
      : command_(command), draw_(*command.draw_), notebook_(command.scope_) {
    const ir::Shader* vertex = draw_.vertex.shader.get();
    lacksPointSize_ = draw_.topology == cmd::Topology::Points &&
                      command.scope_.list->api != Api::WebGpu &&
                      !findOutput(*vertex, ir::Builtin::PointSize, 0) &&
                      (command.watchedIn(vertex) & setOf(Hazard::Unwritten)) != 0;
    const ir::Shader* shader = draw_.fragment.shader.get();
    if (shader == nullptr || command.watchedIn(shader) == 0) return;
    watch_.emplace(command.scope_, *shader, command.tracesFragments_);
    for (std::size_t target = 0; target < draw_.colors.size(); ++target) {
      const cmd::ColorTarget& color = draw_.colors[target];
      isMultisampled_ = command.scope_.list->images.at(color.surface.image).samples > 1;
      const auto first = findOutput(*shader, ir::Builtin::None, 0, color.location);
      for (std::uint32_t channel = 1; first && channel < 4; ++channel) {
        if (!findOutput(*shader, ir::Builtin::None, channel, color.location))
          lackingChannels_.push_back(
              {target, channel, {Hazard::Unwritten, shader, shader->symbols.outputLines[*first]}});
      }
    }
  }

  bool wantsHidden(const PlacedShape& placed, const FragmentRange& fragment) override {
    return command_.depth_ && command_.depth_->isClose(recordOf(placed, fragment.pixel), fragment);
  }

  void beginBatch(std::span<const FragmentLane> lanes) override { lanes_ = lanes; }

  void started(Evaluator& evaluator) override {
    if (!watch_) return;
    std::vector<LaneMask> extrapolated(isMultisampled_ ? evaluator.shader().inputs.size() : 0);
    for (std::size_t input = 0; input < extrapolated.size(); ++input)
      extrapolated[input] = watchExtrapolation(evaluator, input);
    watch_->start(evaluator, lanes_);
    for (std::size_t input = 0; input < extrapolated.size(); ++input) {
      if (extrapolated[input] != 0) watch_->markExtrapolated(input, extrapolated[input]);
    }
    if (RangeTrace* trace = watch_->trace())
      command_.varyings_->widenInputs(evaluator, *trace, lanes_);
  }

  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    if (watch_) watch_->follow(evaluator, instruction);
  }

  void finished(Evaluator& evaluator) override {
    if (watch_) watch_->finish(evaluator);
  }

  void merging(int lane, Fragment& fragment, std::span<Texel> colors) override {
    if (fragment.covered == 0) return;
    for (const auto& [target, channel, site] : lackingChannels_) {
      if (!watch_->watches(setOf(site.hazard), site.line)) continue;
      notebook_.note(site, {.pixel = fragment.pixel});
      if (watch_->changes(site.hazard, site.line)) colors[target][channel] = wordOf(0.25F);
    }
    if (lacksPointSize_) {
      // Many devices take it as zero, and draw nothing.
      notebook_.note({Hazard::Unwritten, draw_.vertex.shader.get()}, {.pixel = fragment.pixel});
      if (!command_.scope_.plan->surveys) fragment.covered = 0;
    }
    if (!command_.depth_) return;
    record_ = recordOf(lanes_[lane].placed, fragment.pixel);
    command_.depth_->judge(record_, fragment, notebook_);
  }

  void merged(int /*lane*/, const Fragment& fragment, SampleMask passed) override {
    if (command_.depth_) command_.depth_->store(record_, fragment, passed);
  }

 private:
  struct LackingChannel {
    std::size_t target;
    std::uint32_t channel;
    Site site;
  };

  DepthRecord recordOf(const PlacedShape& placed, glm::ivec2 pixel) const {
    return command_.depth_->recordOf(placed, pixel, command_.varyings_->depthError(placed));
  }

  // Gives the lanes in which the input lies beyond its corners' values. A trial holds it to them.
  LaneMask watchExtrapolation(Evaluator& evaluator, std::size_t input) {
    const ir::Shader& shader = evaluator.shader();
    if (!shader.inputRegisters[input] || shader.inputs[input].sampleAt != ir::SampleAt::Center)
      return 0;
    const Site site{Hazard::Extrapolated, &shader, shader.symbols.inputLines[input]};
    ShaderLanes& values = evaluator.values(shader.inputRegisters[input].id);
    LaneMask beyond = 0;
    forEachLane(evaluator.batch().lanes & ~evaluator.batch().helpers, [&](int lane) {
      const FragmentLane& own = lanes_[lane];
      if (own.fragment.covered == 15) return;
      const std::optional<FloatRange> corners = command_.varyings_->cornersOf(input, own.placed);
      const float value = asFloat(values[lane]);
      if (!corners || !(value < corners->low || value > corners->high)) return;
      beyond |= LaneMask{1} << lane;
      const float held = value < corners->low ? corners->low : corners->high;
      if (watch_->watches(setOf(site.hazard), site.line))
        notebook_.note(site, {.pixel = own.fragment.pixel, .values = {value, held}});
      // The whole quad moves, or the change would be taken for a slope, as by a flat normal.
      if (watch_->changes(site.hazard, site.line)) holdQuad(values, lane, *corners, evaluator);
    });
    return beyond;
  }

  static void holdQuad(ShaderLanes& values, int lane, FloatRange corners,
                       const Evaluator& evaluator) {
    const float shift =
        std::clamp(asFloat(values[lane]), corners.low, corners.high) - asFloat(values[lane]);
    forEachLane(evaluator.shader().needsQuads ? LaneMask{15} << (lane & ~3) : LaneMask{1} << lane,
                [&](int each) { values[each] = wordOf(asFloat(values[each]) + shift); });
  }

  CommandWatch& command_;
  const cmd::Draw& draw_;
  Notebook notebook_;
  std::optional<ShaderWatch> watch_;
  bool isMultisampled_ = false;
  bool lacksPointSize_ = false;
  std::vector<LackingChannel> lackingChannels_;
  std::span<const FragmentLane> lanes_;
  DepthRecord record_;
};

CommandWatch::CommandWatch(const cmd::List& list, std::size_t command, const Plan& plan,
                           DepthRecords* depths)
    : scope_{&list, &plan, command}, draw_(std::get_if<cmd::Draw>(&list.commands[command])) {
  if (draw_ == nullptr || !draw_->vertex.shader) return;
  varyings_.emplace(*draw_);
  if (draw_->depth && depths != nullptr) depth_.emplace(scope_, *draw_, *depths);
  tracesFragments_ = (watchedIn(draw_->fragment.shader.get()) & kNeedRanges) != 0;
  tracesVertices_ =
      tracesFragments_ || depth_ || (watchedIn(draw_->vertex.shader.get()) & kNeedRanges) != 0;
  const auto hasCanvasSize = [&](const cmd::ColorTarget& target) {
    return list.images.at(target.surface.image).size == list.images.at(list.canvas).size;
  };
  scope_.drawsAtCanvasSize = std::ranges::any_of(draw_->colors, hasCanvasSize);
}

HazardSet CommandWatch::watchedIn(const ir::Shader* shader) const {
  HazardSet watched = scope_.plan->surveys ? ~HazardSet{0} : 0;
  for (const HazardSet hazards : scope_.plan->linesOf(shader)) watched |= hazards;
  return watched;
}

void CommandWatch::beginRun(const Assembled& run) {
  varyings_->beginRun(run);
}

std::unique_ptr<VertexObserver> CommandWatch::watchVertices() {
  if (!tracesVertices_ && watchedIn(draw_->vertex.shader.get()) == 0) return nullptr;
  return std::make_unique<Vertices>(*this);
}

std::unique_ptr<FragmentObserver> CommandWatch::watchFragments() {
  if (!depth_ &&
      (watchedIn(draw_->vertex.shader.get()) | watchedIn(draw_->fragment.shader.get())) == 0)
    return nullptr;
  return std::make_unique<Fragments>(*this);
}

std::unique_ptr<ShaderObserver> CommandWatch::watchInvocations() {
  const ir::Shader& shader =
      *std::get<cmd::Dispatch>(scope_.list->commands[scope_.command]).compute.shader;
  if (watchedIn(&shader) == 0) return nullptr;
  return std::make_unique<Invocations>(*this, shader);
}

bool CommandWatch::isIdle() const {
  return !depth_ && std::ranges::all_of(cmd::stagesOf(scope_.list->commands[scope_.command]),
                                        [&](const cmd::Stage* stage) {
                                          return watchedIn(stage->shader.get()) == 0;
                                        });
}

void CommandWatch::addTalliesTo(Tallies& all) {
  for (auto& [site, tally] : scope_.tallies) {
    if (tally.hits == 0) continue;
    const bool isFrequent = tally.chances > 0 && tally.hits >= kLeastHits &&
                            tally.hits * kChancesPerHit >= tally.chances;
    tally.coversArea = tally.coversArea || tally.wholeQuads >= kLeastWholeQuads || isFrequent;
    all[site].add(tally);
  }
}

}  // namespace rp::lint
