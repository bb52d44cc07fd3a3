#include "inspect/lookup_range.hpp"

namespace rp::inspect {
namespace {

// Direct3D's least precision: weights of 8 bits, and sRGB decoded to half a step. An 8-bit format
// may be filtered in its own precision.
constexpr Device kOrdinaryFilters{
    .sampling = {.narrow = {.subTexelBits = 8, .levelWeightError = 0x1p-8F, .lerpError = 1 / 255.F},
                 .wide = {.subTexelBits = 8, .levelWeightError = 0x1p-8F},
                 .srgbDecodeSteps = 0.5F}};

}  // namespace

std::optional<TexelRange> lookupRangeOf(const Evaluator& evaluator, const RangeTrace& ranges,
                                        const ir::TextureAccess& access, int lane) {
  if (access.action > ir::TextureAction::Gather) return std::nullopt;
  const Lookup nominal = evaluator.nominalLookup(access, lane);
  const auto exactly = [](float value) { return FloatRange{value, value}; };
  LookupRange lookup{.layer = {nominal.layer, nominal.layer},
                     .bias = exactly(nominal.bias),
                     .offsetTexels = nominal.offsetTexels,
                     .gatherChannel = nominal.gatherChannel};
  if (nominal.reference) lookup.reference = ranges.at(access.reference.id, lane);
  if (nominal.lod) lookup.lod = exactly(*nominal.lod);
  for (std::size_t axis = 0; axis < 3 && access.coordinates[axis]; ++axis) {
    lookup.coordinates[axis] = ranges.at(access.coordinates[axis].id, lane);
    lookup.dPdx[axis] = exactly(nominal.dPdx[axis]);
    lookup.dPdy[axis] = exactly(nominal.dPdy[axis]);
  }
  const Resources& resources = evaluator.resources();
  return sample(resources.texture(access.textureSlot), resources.sampler(access.samplerSlot),
                lookup, kOrdinaryFilters);
}

}  // namespace rp::inspect
