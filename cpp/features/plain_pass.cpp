#include "features/plain_pass.hpp"

#include <cstring>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "glsl/program.hpp"
#include "wgsl/module.hpp"

namespace rp {
namespace {

std::optional<cmd::Blend> blendOf(BlendMode mode) {
  using enum cmd::BlendFactor;
  using enum cmd::BlendOp;
  constexpr std::array<cmd::BlendEquation, namesOf(BlendMode{}).size()> kEquations{{
      {},
      {Add, SourceAlpha, OneMinusSourceAlpha},
      {Add, SourceAlpha, One},
      {ReverseSubtract, SourceAlpha, One},
      {Add, Destination, Zero},
      {Add, One, OneMinusSource},
      {Min, One, One},
      {Max, One, One},
  }};
  if (mode == BlendMode::None) return std::nullopt;
  const cmd::BlendEquation equation = kEquations[static_cast<std::size_t>(mode)];
  return cmd::Blend{equation, equation};
}

cmd::Sampler samplerOf(const SampledImage& texture) {
  const auto filter = [](bool linear) {
    return linear ? cmd::Filter::Linear : cmd::Filter::Nearest;
  };
  constexpr std::array kWraps{cmd::Wrap::ClampToEdge, cmd::Wrap::Repeat, cmd::Wrap::MirrorRepeat};
  cmd::Sampler sampler{.magFilter = filter(texture.magFilter == TextureFilter::Linear),
                       .minFilter = filter(texture.minFilter == TextureFilter::Linear),
                       .maxAnisotropy = static_cast<float>(texture.anisotropy)};
  if (texture.mipFilter != MipFilter::None)
    sampler.mipFilter = filter(texture.mipFilter == MipFilter::Linear);
  for (std::size_t axis = 0; axis < 2; ++axis)
    sampler.wrap[axis] = kWraps[static_cast<std::size_t>(texture.wrap[axis])];
  return sampler;
}

// A shader, with the texture of a draw that each of its slots takes.
struct PlainStage {
  std::shared_ptr<const ir::Shader> shader;
  std::size_t bufferSlots = 0;
  std::vector<std::size_t> textures;
  std::vector<std::size_t> samplers;
};

PlainStage stageOf(const wgsl::EntryPoint& entry) {
  const auto slots = [](const std::vector<wgsl::BindingPoint>& points) {
    std::vector<std::size_t> found(points.size());
    std::ranges::transform(points, found.begin(), [](const wgsl::BindingPoint& point) {
      return (point.binding - textureBindingOf(0)) / 2;
    });
    return found;
  };
  return {entry.shader, entry.buffers.size(), slots(entry.textures), slots(entry.samplers)};
}

std::array<PlainStage, 2> stagesOf(const PlainPass& pass, Api api) {
  if (api == Api::WebGpu) {
    const wgsl::Module module(pass.vertexShader);
    return {stageOf(module.lower(ir::Stage::Vertex, std::nullopt, {})),
            stageOf(module.lower(ir::Stage::Fragment, std::nullopt, {}))};
  }
  glsl::Sources sources{pass.vertexShader, pass.fragmentShader};
  for (std::uint32_t location = 0; location < pass.attributeNames.size(); ++location)
    sources.attributeLocations[pass.attributeNames[location]] = location;
  const glsl::LinkedProgram program = glsl::link(sources);
  std::vector<std::size_t> textures(program.samplers.size());
  for (const glsl::SamplerUniform& sampler : program.samplers)
    textures.at(sampler.firstSlot) =
        std::ranges::find(pass.textureNames, sampler.name) - pass.textureNames.begin();
  const std::size_t buffers = 1 + program.blocks.size();
  return {PlainStage{program.vertex, buffers, textures, textures},
          PlainStage{program.fragment, buffers, textures, textures}};
}

class PassLowering {
 public:
  PassLowering(cmd::List& list, const PlainPass& pass) : list_(list), pass_(pass) {}

  cmd::ImageId run() {
    for (const PlainDraw& draw : pass_.draws) {
      for (const SampledImage& texture : draw.textures) upload(texture.image);
    }
    list_.commands.emplace_back(cmd::BeginPass{pass_.label});
    const cmd::Surface color = addTarget(pass_.format, pass_.samples);
    list_.commands.emplace_back(cmd::Clear{color});
    cmd::Draw shared = sharedState(color);
    if (pass_.clearDepth) {
      shared.depth = {addTarget(TexelFormat::Depth32Float, pass_.samples), cmd::Compare::Less};
      list_.commands.emplace_back(cmd::Clear{shared.depth->surface, {wordOf(*pass_.clearDepth)}});
    }
    const std::array<PlainStage, 2> stages = stagesOf(pass_, list_.api);
    for (const PlainDraw& draw : pass_.draws) addDraw(shared, draw, stages);
    if (pass_.samples == 1) return color.image;

    const cmd::Surface resolved = addTarget(pass_.format, 1);
    const std::array<glm::ivec2, 2> corners{{{0, 0}, {pass_.size.width, pass_.size.height}}};
    list_.commands.emplace_back(cmd::Blit{color, corners, resolved, corners});
    return resolved.image;
  }

 private:
  cmd::ImageId addImage(cmd::Image image) {
    list_.images.push_back(std::move(image));
    return static_cast<cmd::ImageId>(list_.images.size() - 1);
  }

  cmd::Surface addTarget(TexelFormat format, int samples) {
    const glm::ivec3 size(pass_.size.width, pass_.size.height, 1);
    return {addImage({pass_.label, format, size, samples}), 0, format};
  }

  template <class Element>
  cmd::BufferSlice addBuffer(const std::string& label, const std::vector<Element>& elements) {
    const auto bytes = std::as_bytes(std::span(elements));
    list_.buffers.push_back({label, bytes.size(), {bytes.begin(), bytes.end()}});
    return {static_cast<cmd::BufferId>(list_.buffers.size() - 1), 0, bytes.size()};
  }

  void upload(const SharedImage& image) {
    if (views_.contains(image)) return;
    const int faces = image->cube ? 6 : 1;
    cmd::TextureView& view =
        views_[image] = {.dimension = image->cube ? cmd::Dimension::Cube : cmd::Dimension::D2,
                         .format = image->format,
                         .layerCount = faces};
    for (std::size_t level = 0; level < image->levels.size(); ++level) {
      const auto [width, height] = image->sizeAt(level);
      view.levels.push_back(addImage({"texture", image->format, {width, height, faces}}));
      for (int face = 0; face < faces; ++face)
        list_.commands.emplace_back(cmd::WriteImage{
            {view.levels.back(), {0, 0, face}, {width, height, 1}}, image->levels[level]});
    }
  }

  cmd::Draw sharedState(const cmd::Surface& color) {
    cmd::Draw draw{.indices = cmd::Indices{addBuffer("indices", pass_.indices), 4},
                   .colors = {{0, color}}};
    draw.rasterization.viewport.sizePx = {pass_.size.width, pass_.size.height};
    draw.rasterization.provokingVertex = provokingVertexOf(list_.api);
    const std::size_t stride = sizeof(float) * std::accumulate(pass_.attributeSizes.begin(),
                                                               pass_.attributeSizes.end(), 0);
    cmd::BufferSlice rest = addBuffer("vertices", pass_.vertices);
    for (const int components : pass_.attributeSizes) {
      draw.attributes.push_back({.location = static_cast<std::uint32_t>(draw.attributes.size()),
                                 .data = rest,
                                 .stride = stride,
                                 .format = {.components = components}});
      rest.offset += sizeof(float) * components;
      rest.size -= sizeof(float) * components;
    }
    return draw;
  }

  cmd::Stage bound(const PlainStage& stage, const PlainDraw& draw, cmd::BufferSlice uniforms) {
    cmd::Stage result{stage.shader, {.buffers = std::vector(stage.bufferSlots, uniforms)}};
    // GLSL lists a texture that a shader declares and does not read.
    const auto textureAt = [&](std::size_t slot) -> const SampledImage& {
      return draw.textures.at(slot < draw.textures.size() ? slot : 0);
    };
    for (const std::size_t slot : stage.textures) {
      cmd::TextureView& view =
          result.bindings.textures.emplace_back(views_.at(textureAt(slot).image));
      if (textureAt(slot).mipFilter == MipFilter::None) view.levels.resize(1);
    }
    for (const std::size_t slot : stage.samplers)
      result.bindings.samplers.push_back(samplerOf(textureAt(slot)));
    return result;
  }

  void addDraw(cmd::Draw draw, const PlainDraw& plain, const std::array<PlainStage, 2>& stages) {
    using enum cmd::Topology;
    const cmd::BufferSlice uniforms = addBuffer("uniforms", plain.uniforms);
    draw.label = plain.label;
    draw.vertex = bound(stages[0], plain, uniforms);
    draw.fragment = bound(stages[1], plain, uniforms);
    draw.topology =
        std::array{Triangles, Lines, LineStrip, Points}[static_cast<std::size_t>(plain.topology)];
    draw.first = plain.firstIndex;
    draw.count = plain.indexCount;
    draw.rasterization.cullsFront = plain.cull == Cull::Front;
    draw.rasterization.cullsBack = plain.cull == Cull::Back;
    draw.colors[0].blend = blendOf(plain.blend);
    if (draw.depth) draw.depth->write = plain.writesDepth;
    list_.commands.emplace_back(std::move(draw));
  }

  cmd::List& list_;
  const PlainPass& pass_;
  std::map<SharedImage, cmd::TextureView> views_;
};

}  // namespace

cmd::ImageId lowerInto(cmd::List& list, const PlainPass& pass) {
  return PassLowering(list, pass).run();
}

void addObservation(cmd::List& list, cmd::ImageId image, cmd::Bytes texels) {
  const cmd::Image& target = list.images.at(image);
  const std::size_t pixels = Size{target.size.x, target.size.y}.pixelCount();
  const std::size_t bytes = traitsOf(target.format).bytes;
  if (target.format == TexelFormat::Rgba16Float && texels.size() == pixels * sizeof(Texel)) {
    cmd::Bytes halves(pixels * bytes);
    for (std::size_t i = 0; i < pixels; ++i)
      encodeTexel(target.format, decodeTexel(TexelFormat::Rgba32Float, &texels[i * sizeof(Texel)]),
                  &halves[i * bytes]);
    texels = std::move(halves);
  }
  if (texels.size() != pixels * bytes)
    throw InputError("the device's frame is not the size of its pass");
  list.commands.emplace_back(cmd::ObserveImage{image, 0, std::move(texels)});
}

}  // namespace rp
