#include "replay/draw_stages.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace rp {
namespace {

constexpr std::size_t kShapesPerTask = 256;

cmd::Draw checked(cmd::Draw draw) {
  const auto isStage = [](const cmd::Stage& stage, ir::Stage kind) {
    return stage.shader && stage.shader->stage == kind;
  };
  if (!isStage(draw.vertex, ir::Stage::Vertex) ||
      (draw.fragment.shader && !isStage(draw.fragment, ir::Stage::Fragment)))
    throw InputError("a draw lacks a shader, or has one of another stage");
  const cmd::Viewport& viewport = draw.rasterization.viewport;
  if (!std::isfinite(viewport.originPx.x + viewport.originPx.y + viewport.sizePx.x +
                     viewport.sizePx.y + viewport.minDepth + viewport.maxDepth))
    throw InputError("a draw's viewport is not finite");
  return draw;
}

PixelBox around(const PixelBox& a, const PixelBox& b) {
  if (a.empty() || b.empty()) return b.empty() ? a : b;
  return {glm::min(a.min, b.min), glm::max(a.max, b.max)};
}

void include(Footprint& footprint, const PixelBox& box) {
  const glm::ivec2 size = box.max - box.min + 1;
  footprint.invocations += size.x * size.y / 2;
  footprint.box = around(footprint.box, box);
}

}  // namespace

cmd::Draw withoutIdleTargets(cmd::Draw draw) {
  for (cmd::ColorTarget& target : draw.colors) {
    if (!draw.fragment.shader ||
        !findOutput(*draw.fragment.shader, ir::Builtin::None, 0, target.location))
      target.writeMask = 0;
  }
  return draw;
}

DrawStages::DrawStages(const cmd::Draw& draw, Memory& memory, const Device& device,
                       DrawOptions options)
    : draw_(withoutIdleTargets(checked(draw))),
      options_(std::move(options)),
      merger_(draw_, memory, device),
      setup_(draw_, device, memory.domain(), merger_.size(), merger_.samples(), memory.pace()),
      vertices_(draw_, memory, device),
      work_{&draw_, &options_, &device, memory.domain(), memory.isQuick(), &merger_} {
  const auto& shader = draw_.fragment.shader;
  if (!shader) return;
  work_.resources = &resources_.emplace(draw_.fragment, memory);
  // An observer follows each lane from the start of the shader to its end.
  work_.split = memory.pace() == Pace::Quick && options_.observer == nullptr
                    ? splitAfterDerivatives(*shader, *resources_)
                    : QuadSplit{.last = wholeOf(*shader)};
}

void DrawStages::makeShapes(const Assembled& run, ShapeBatch& batch) {
  if (run.corners == 3) footprint_.triangles += run.primitives.size();
  footprint_.invocations += run.vertices.size();
  if (options_.observer != nullptr) options_.observer->beginRun(run);
  batch = {vertices_.shade(run, options_.observer)};
  vertices_.capture(run, batch.shaded);
  if (draw_.rasterization.discardsAll || hasStrayed_) return;

  batch.shapes.resize((run.primitives.size() + kShapesPerTask - 1) / kShapesPerTask);
  batch.placed.resize(run.primitives.size());
  std::vector<Footprint> parts(batch.shapes.size());
  std::atomic<bool> strays = false;
  parallelRuns(run.primitives.size(), kShapesPerTask, [&](std::size_t first, std::size_t end) {
    Footprint part;
    for (std::size_t i = first; i < end; ++i) {
      const std::optional<Shape> shape = vertices_.setUp(setup_, run, batch.shaded, i);
      if (!shape) continue;
      if (shape->anywhere) strays = true;
      include(part, shape->box);
      batch.placed[i] = {&batch.shapes[first / kShapesPerTask].emplace_back(*shape), &batch.shaded,
                         std::span(run.primitives[i]).first(run.corners)};
    }
    parts[first / kShapesPerTask] = part;
  });
  for (const Footprint& part : parts) {
    footprint_.invocations += part.invocations;
    footprint_.box = around(footprint_.box, part.box);
  }
  hasStrayed_ = strays;
  std::erase_if(batch.placed,
                [&](const PlacedShape& placed) { return hasStrayed_ || placed.shape == nullptr; });
}

Footprint DrawStages::finish() {
  if (resources_) resources_->endRun();
  footprint_.metNan = vertices_.metNan() || (resources_ && resources_->metNan());
  return footprint_;
}

Stripes::Stripes(std::span<const PlacedShape> shapes, int mostShares) : shapes_(shapes) {
  constexpr std::int64_t kLeastSharedPx = 1024;
  std::int64_t areaPx = 0;
  for (auto placed = shapes.begin(); placed != shapes.end() && areaPx < kLeastSharedPx; ++placed) {
    const glm::ivec2 size = placed->shape->box.max - placed->shape->box.min + 1;
    areaPx += size.x * size.y;
  }
  shares_ = areaPx == 0 ? 0 : (areaPx < kLeastSharedPx ? 1 : mostShares);
}

void Stripes::forEachOf(std::size_t share,
                        const std::function<void(std::size_t, int, int)>& visit) const {
  // Narrow stripes share out a few shapes evenly, and wide ones cut fewer of many in two.
  const int rowShift = shapes_.size() < 64 ? 2 : 4;
  for (std::size_t index = 0; index < shapes_.size(); ++index) {
    const PixelBox& box = shapes_[index].shape->box;
    for (int stripe = box.min.y >> rowShift; stripe <= box.max.y >> rowShift; ++stripe) {
      if (stripe % shares_ == static_cast<int>(share))
        visit(index, stripe << rowShift, (stripe + 1) << rowShift);
    }
  }
}

}  // namespace rp
