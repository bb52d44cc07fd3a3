#include "lint/shader_watch.hpp"
#include "texture/addressing.hpp"

namespace rp::lint {
namespace {

// Devices commonly keep 8 bits of a texel's fraction, and round to them.
constexpr float kSnapTexels = 0x1p-9F;
constexpr float kWidestDoubtTexels = 0x1p-6F;

Texel sampleOf(const Evaluator& evaluator, const ir::TextureAccess& access, const Lookup& lookup) {
  const Resources& resources = evaluator.resources();
  return sample(resources.texture(access.textureSlot), resources.sampler(access.samplerSlot),
                lookup, Device{});
}

}  // namespace

void ShaderWatch::watchTexture(Evaluator& evaluator, const ir::Instruction& instruction) {
  const ir::TextureAccess& access = shader_.textureAccesses[instruction.immediate];
  const BoundTexture& texture = evaluator.resources().texture(access.textureSlot);
  const std::uint32_t line = instruction.line;
  if (texture.levels.empty() || texture.view->onlyRedIsDefined) return;
  if (access.action == ir::TextureAction::Load && watches(setOf(Hazard::TexelFetch), line))
    watchFetch(evaluator, access, line);
  if (access.action != ir::TextureAction::Sample) return;

  const cmd::Sampler& sampler = evaluator.resources().sampler(access.samplerSlot);
  const bool mayBeNearest =
      sampler.magFilter == cmd::Filter::Nearest || sampler.minFilter == cmd::Filter::Nearest;
  if (mayBeNearest && !isCube(texture.view->dimension) &&
      watches(setOf(Hazard::NearestTexel), line))
    watchNearest(evaluator, access, line);

  const bool levelMatters =
      (sampler.mipFilter && texture.levels.size() > 1) || sampler.magFilter != sampler.minFilter;
  if (!levelMatters) return;
  const bool shiftsLevel = !access.lod && changes(Hazard::LevelOfDetail, line);
  forEachLane(shiftsLevel ? evaluator.active() : 0, [&](int lane) {
    Lookup lookup = evaluator.nominalLookup(access, lane);
    lookup.bias += variant_ == 0 ? kLargestLodError.above : -kLargestLodError.below;
    evaluator.setLastTexel(lane, sampleOf(evaluator, access, lookup));
  });
  forEachLane(access.implicitGradients ? inDividedQuads(evaluator) : 0, [&](int lane) {
    Lookup lookup = evaluator.nominalLookup(access, lane);
    if (!hit(evaluator, {Hazard::ImplicitLevel, &shader_, line}, lane,
             {.values = {lookup.coordinates[0], lookup.coordinates[1]}}))
      return;
    lookup.lod = std::array{16.0F, 0.0F, 3.0F}[variant_];
    evaluator.setLastTexel(lane, sampleOf(evaluator, access, lookup));
  });
}

void ShaderWatch::watchFetch(Evaluator& evaluator, const ir::TextureAccess& access,
                             std::uint32_t line) {
  const BoundTexture& texture = evaluator.resources().texture(access.textureSlot);
  forEachLane(evaluator.active(), [&](int lane) {
    const auto integer = [&](ir::Value value) {
      return value ? asInt(evaluator.values(value.id)[lane]) : 0;
    };
    const glm::ivec4 given(integer(access.coordinates[0]), integer(access.coordinates[1]),
                           integer(access.layer ? access.layer : access.coordinates[2]),
                           integer(access.lod));
    const int level = std::clamp(given.w, 0, static_cast<int>(texture.levels.size()) - 1);
    glm::ivec3 size = texture.levels[level]->image->size;
    if (texture.view->dimension != cmd::Dimension::D3) size.z = texture.view->layerCount;
    const glm::ivec4 inside(glm::clamp(glm::ivec3(given), glm::ivec3(0), size - 1), level);
    if (inside == given || !hit(evaluator, {Hazard::TexelFetch, &shader_, line}, lane,
                                {.values = {double(given.x), double(given.y)}}))
      return;
    // WebGL allows zeros with an alpha of 0 or 1. WebGPU also allows any texel that there is.
    const Word one = texture.traits->kind() == Kind::Float ? wordOf(1) : 1;
    evaluator.setLastTexel(lane,
                           isGlsl_ || variant_ == 1
                               ? Texel{0, 0, 0, one}
                               : fetch(texture, TexelAddress{inside.x, inside.y, inside.z, level}));
  });
}

void ShaderWatch::watchNearest(Evaluator& evaluator, const ir::TextureAccess& access,
                               std::uint32_t line) {
  const BoundTexture& texture = evaluator.resources().texture(access.textureSlot);
  const glm::ivec3 size = texture.levels[0]->image->size;
  const Site site{Hazard::NearestTexel, &shader_, line};
  notebook_.tallyOf(site).chances += std::popcount(evaluator.active());
  forEachLane(evaluator.active(), [&](int lane) {
    std::array<std::optional<float>, 3> across;  // a coordinate just over the boundary
    std::vector<double> texels;
    for (int axis = 0; axis < filteredAxes(texture.view->dimension); ++axis) {
      const Traced coordinate = traced(evaluator, access.coordinates[axis], lane);
      const auto side = static_cast<float>(size[axis]);
      const float at = coordinate.value * side;
      const float boundary = std::nearbyint(at);
      const float doubt = (coordinate.range.high - coordinate.range.low) * side + kSnapTexels;
      const bool isExact = coordinate.range.isPoint() &&
                           std::has_single_bit(static_cast<unsigned>(size[axis])) && at == boundary;
      if (isExact || size[axis] == 1 || !(std::abs(at - boundary) <= doubt) ||
          doubt > kWidestDoubtTexels)
        continue;
      across[axis] =
          (boundary + (at >= boundary ? -kWidestDoubtTexels : kWidestDoubtTexels)) / side;
      texels.push_back(at);
    }
    if (texels.empty() || !hit(evaluator, site, lane, {.values = texels})) return;
    // Each axis may go either way by itself.
    Lookup lookup = evaluator.nominalLookup(access, lane);
    for (int axis = 0; axis < 3; ++axis) {
      if (across[axis] && (variant_ == 0 || variant_ == axis + 1))
        lookup.coordinates[axis] = *across[axis];
    }
    evaluator.setLastTexel(lane, sampleOf(evaluator, access, lookup));
  });
}

}  // namespace rp::lint
