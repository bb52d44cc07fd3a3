#include "replay/draw.hpp"

#include "base/parallel.hpp"
#include "replay/draw_stages.hpp"

namespace rp {
namespace {

// Each thread's share of the target.
class Shares {
 public:
  explicit Shares(const FragmentWork& work) : work_(work), shadings_(threadCount()) {}

  void rasterize(std::span<const PlacedShape> shapes) {
    const auto& shader = work_.draw->fragment.shader;
    const bool inOrder = shader && shader->hasSideEffects;
    const Stripes stripes(shapes, inOrder ? 1 : static_cast<int>(shadings_.size()));
    parallelFor(stripes.shares(), [&](std::size_t share) {
      std::optional<FragmentShading>& shading = shadings_[share];
      if (!shading) shading.emplace(work_);
      stripes.forEachOf(share, [&](std::size_t index, int firstRow, int endRow) {
        shading->add(shapes[index], firstRow, endRow);
      });
      shading->flush();
      if (work_.options->observer != nullptr) shading.reset();
    });
  }

 private:
  const FragmentWork& work_;
  std::vector<std::optional<FragmentShading>> shadings_;
};

}  // namespace

Footprint runDraw(const cmd::Draw& draw, Memory& memory, const Device& device,
                  const DrawOptions& options) {
  DrawStages stages(draw, memory, device, options);
  Shares shares(stages.work());
  const bool known = assemble(draw, memory, [&](const Assembled& run) {
    ShapeBatch batch;
    stages.makeShapes(run, batch);
    shares.rasterize(batch.placed);
  });

  // What may be anywhere may leave anything at any pixel, which covers the rest of the draw too.
  if (const auto shape = (stages.hasStrayed() || !known) ? stages.anywhere() : std::nullopt) {
    shares.rasterize(std::array{PlacedShape{&*shape}});
    if (Resources* resources = stages.work().resources) resources->spoilAll();
  }
  return stages.finish();
}

}  // namespace rp
