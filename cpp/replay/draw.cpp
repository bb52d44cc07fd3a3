#include "replay/draw.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "replay/fragment_shading.hpp"

namespace rp {
namespace {

// Threads take turns at stripes of the target. No quad crosses one.
constexpr int kStripeRows = 8;
constexpr std::size_t kShapesPerTask = 256;

void checkDraw(const cmd::Draw& draw) {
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
}

// A target for which the shader has no output keeps what it holds.
cmd::Draw withoutIdleTargets(cmd::Draw draw) {
  for (cmd::ColorTarget& target : draw.colors) {
    if (!draw.fragment.shader ||
        !findOutput(*draw.fragment.shader, ir::Builtin::None, 0, target.location))
      target.writeMask = 0;
  }
  return draw;
}

void include(Footprint& footprint, const PixelBox& box) {
  const glm::ivec2 size = box.max - box.min + 1;
  footprint.invocations += size.x * size.y / 2;
  PixelBox& all = footprint.box;
  all = all.empty() ? box : PixelBox{glm::min(all.min, box.min), glm::max(all.max, box.max)};
}

// Each thread's share of the target.
class Shares {
 public:
  explicit Shares(const FragmentWork& work) : work_(work), shadings_(threadCount()) {}

  void rasterize(std::span<const PlacedShape> shapes) {
    std::int64_t areaPx = 0;
    for (const PlacedShape& placed : shapes) {
      const glm::ivec2 size = placed.shape->box.max - placed.shape->box.min + 1;
      areaPx += size.x * size.y;
    }
    if (areaPx == 0) return;
    const auto& shader = work_.draw->fragment.shader;
    const bool inOrder = shader && shader->hasSideEffects;
    const int count = inOrder || areaPx < 1024 ? 1 : static_cast<int>(shadings_.size());
    parallelFor(count, [&](std::size_t share) {
      std::optional<FragmentShading>& shading = shadings_[share];
      if (!shading) shading.emplace(work_);
      for (const PlacedShape& placed : shapes) {
        const PixelBox& box = placed.shape->box;
        for (int stripe = box.min.y / kStripeRows; stripe <= box.max.y / kStripeRows; ++stripe) {
          if (stripe % count == static_cast<int>(share))
            shading->add(placed, stripe * kStripeRows, (stripe + 1) * kStripeRows);
        }
      }
      shading->flush();
      if (work_.options->observer != nullptr) shading.reset();
    });
  }

 private:
  const FragmentWork& work_;
  std::vector<std::optional<FragmentShading>> shadings_;
};

}  // namespace

Footprint runDraw(const cmd::Draw& given, Memory& memory, const Device& device,
                  const DrawOptions& options) {
  checkDraw(given);
  const cmd::Draw draw = withoutIdleTargets(given);
  const SampleMerger merger(draw, memory, device);
  const ShapeSetup setup(draw, device, memory.domain(), merger.size(), merger.samples(),
                         memory.pace());
  VertexShading vertices(draw, memory, device);
  WorkObserver* const observer = options.observer;
  FragmentWork work{&draw, &options, &device, memory.domain(), memory.isQuick(), &merger};
  std::optional<Resources> resources;
  if (const auto& shader = draw.fragment.shader) {
    work.resources = &resources.emplace(draw.fragment, memory);
    // An observer follows each lane from the start of the shader to its end.
    work.split = memory.pace() == Pace::Quick && observer == nullptr
                     ? splitAfterDerivatives(*shader, *resources)
                     : QuadSplit{.last = wholeOf(*shader)};
  }
  Shares shares(work);
  std::vector<std::optional<Shape>> shapes;

  Footprint footprint;
  bool strayed = false;
  const bool known = assemble(draw, memory, [&](const Assembled& run) {
    if (run.corners == 3) footprint.triangles += run.primitives.size();
    footprint.invocations += run.vertices.size();
    if (observer != nullptr) observer->beginRun(run);
    const ShadedVertices shaded = vertices.shade(run, observer);
    vertices.capture(run, shaded);
    if (draw.rasterization.discardsAll || strayed) return;
    shapes.resize(run.primitives.size());
    parallelRuns(shapes.size(), kShapesPerTask, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) shapes[i] = vertices.setUp(setup, run, shaded, i);
    });
    std::vector<PlacedShape> placed;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      if (!shapes[i]) continue;
      strayed = strayed || shapes[i]->anywhere;
      include(footprint, shapes[i]->box);
      placed.push_back({&*shapes[i], &shaded, std::span(run.primitives[i]).first(run.corners)});
    }
    if (!strayed) shares.rasterize(placed);
  });

  // What may be anywhere may leave anything at any pixel, which covers the rest of the draw too.
  if (const auto shape = (strayed || !known) ? setup.anywhere() : std::nullopt) {
    shares.rasterize(std::array{PlacedShape{&*shape}});
    if (resources) resources->spoilAll();
  }
  if (resources) resources->endRun();
  footprint.metNan = vertices.metNan() || (resources && resources->metNan());
  return footprint;
}

}  // namespace rp
