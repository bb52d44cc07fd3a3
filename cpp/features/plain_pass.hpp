#pragma once

#include <glm/vec4.hpp>
#include <optional>
#include <string>
#include <vector>

#include "gpu/commands.hpp"
#include "scene/finish.hpp"

// One render pass as plain data. The GPU's side draws it (web/gpu/plain-pass.ts), and the reference
// lowers it to commands. Scenes with features and calibration probes are both given in this form.
namespace rp {

enum class PlainTopology : std::uint8_t { Triangles, Lines, LineStrip, Points };
constexpr auto namesOf(PlainTopology) {
  return nameList("triangle-list", "line-list", "line-strip", "point-list");
}

// In WGSL. In GLSL the block is `Uniforms`, and the textures go by `PlainPass::textureNames`.
inline constexpr std::uint32_t kUniformsBinding = 0;
constexpr std::uint32_t textureBindingOf(std::size_t slot) {
  return static_cast<std::uint32_t>(1 + 2 * slot);  // its sampler has the next
}

struct PlainDraw {
  std::string label;
  PlainTopology topology = PlainTopology::Triangles;
  std::uint32_t firstIndex = 0;
  std::uint32_t indexCount = 0;
  Cull cull = Cull::None;
  BlendMode blend = BlendMode::None;
  bool writesDepth = false;
  std::vector<SampledImage> textures;
  std::vector<float> uniforms;
};

struct PlainPass {
  std::string label;
  Size size;
  TexelFormat format = TexelFormat::Rgba8Unorm;  // cleared to zeros
  int samples = 1;
  std::optional<float> clearDepth;  // with one, only what is nearer is drawn
  std::string vertexShader;         // in WGSL, the one module of both stages
  std::string fragmentShader;
  std::vector<std::string> textureNames;
  std::vector<std::string> attributeNames;  // in GLSL, by location
  std::vector<int> attributeSizes;          // in floats
  std::vector<float> vertices;
  std::vector<std::uint32_t> indices;
  std::vector<PlainDraw> draws;
};

// Adds the pass to a list of its API, and gives the image that holds its result.
cmd::ImageId lowerInto(cmd::List& list, const PlainPass& pass);

// Adds what the device drew there, in the API's own order of rows. Half floats may come as float32.
void addObservation(cmd::List& list, cmd::ImageId image, cmd::Bytes texels);

}  // namespace rp
