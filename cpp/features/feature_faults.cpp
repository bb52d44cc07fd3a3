#include "features/feature_faults.hpp"

#include <map>

namespace rp {
namespace {

template <class Enum>
bool changeTo(Enum& field, Enum value) {
  return std::exchange(field, value) != value;
}

bool isUniform(const SampledImage& texture) {
  return texture.image->size.pixelCount() == 1;
}

// `alter` is called once for each image.
template <class Alter>
bool alterImages(PlainPass& pass, Alter alter) {
  std::map<SharedImage, SharedImage> altered;
  for (PlainDraw& draw : pass.draws) {
    for (SampledImage& texture : draw.textures) {
      if (texture.image->format != TexelFormat::Rgba8UnormSrgb) continue;
      SharedImage& copy = altered[texture.image];
      if (!copy) {
        TextureImage image = *texture.image;
        alter(image);
        copy = std::make_shared<const TextureImage>(std::move(image));
      }
      texture.image = copy;
    }
  }
  return !altered.empty();
}

bool alterSampler(SampledImage& texture, FeatureFault fault) {
  if (isUniform(texture)) return false;
  bool changed = false;
  if (fault == FeatureFault::WrongFilter) {
    for (TextureFilter* filter : {&texture.magFilter, &texture.minFilter})
      changed |= changeTo(*filter, TextureFilter::Nearest);
  } else if (fault == FeatureFault::WrongMipLevel) {
    changed = changeTo(texture.mipFilter, MipFilter::None);
  } else if (fault == FeatureFault::WrongWrap) {
    for (TextureWrap& wrap : texture.wrap) changed |= changeTo(wrap, TextureWrap::ClampToEdge);
  }
  return changed;
}

bool alterDraw(PlainDraw& draw, FeatureFault fault) {
  const bool points = draw.topology == PlainTopology::Points;
  const bool lines = !points && draw.topology != PlainTopology::Triangles;
  if ((fault == FeatureFault::MissingLines && lines) ||
      (fault == FeatureFault::MissingPoints && points))
    return changeTo(draw.indexCount, 0U);
  if (fault == FeatureFault::WrongBlend && draw.blend != BlendMode::None)
    return changeTo(draw.blend,
                    draw.blend == BlendMode::Alpha ? BlendMode::Additive : BlendMode::Alpha);
  bool changed = false;
  for (SampledImage& texture : draw.textures) changed |= alterSampler(texture, fault);
  return changed;
}

}  // namespace

FaultDescription describe(FeatureFault fault) {
  constexpr std::array<FaultDescription, namesOf(FeatureFault{}).size()> kDescriptions{{
      {"Textures are read from the nearest texel where they should be filtered.",
       "Check the sampler's filters, and that the format can be filtered."},
      {"Textures are read from their first mip level alone.",
       "Check that every level is uploaded, and that the minifying filter uses them."},
      {"Textures are clamped at their edges where they should repeat.",
       "Check the sampler's address modes."},
      {"Textures are read without being decoded from sRGB.",
       "Give a colour texture an sRGB format."},
      {"Layers are blended by other factors than the scene's.",
       "Check the blend factors and the operation of each draw."},
      {"Edges have one sample a pixel where they should have four.",
       "Check the sample count of the targets and of the pipeline."},
      {"No line is drawn.", "Check the topology and the count of each draw."},
      {"No point is drawn.", "Check the topology, and in WebGL that gl_PointSize is written."},
  }};
  return kDescriptions[static_cast<std::size_t>(fault)];
}

std::optional<PlainPass> withFault(PlainPass pass, FeatureFault fault) {
  bool changed = false;
  if (fault == FeatureFault::NoMultisampling) changed = changeTo(pass.samples, 1);
  if (fault == FeatureFault::UndecodedSrgb)
    changed =
        alterImages(pass, [](TextureImage& image) { image.format = TexelFormat::Rgba8Unorm; });
  for (PlainDraw& draw : pass.draws) changed |= alterDraw(draw, fault);
  return changed ? std::optional(std::move(pass)) : std::nullopt;
}

}  // namespace rp
