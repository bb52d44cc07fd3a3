#include "features/scene_pass.hpp"

#include "base/limits.hpp"

namespace rp {
namespace {

class ScenePassWriter {
 public:
  ScenePassWriter(const Scene& scene, Api api, PlainPass& pass)
      : view_(scene.freezeView()), api_(api), pass_(pass) {}

  void addObject(const SceneObject& object, std::size_t index, int tick) {
    offset_ = object.motion ? object.motion->offsetAt(tick) : glm::dvec3();
    label_ = "objects[" + std::to_string(index) + "]";
    for (const Part& part : object.parts) addTriangles(part);
    for (const Marks& marks : object.marks) {
      using enum PlainTopology;
      const std::uint32_t base = addVertices(marks.part.mesh);
      for (const std::uint32_t vertex : marks.indices) pass_.indices.push_back(base + vertex);
      endDraw(marks.part,
              std::array{Lines, LineStrip, Points}[static_cast<std::size_t>(marks.kind)]);
    }
  }

 private:
  std::uint32_t addVertex(const Mesh& mesh, std::size_t vertex, std::size_t colorFrom) {
    const glm::vec3 p(mesh.positions[vertex] - view_.origin + offset_);
    const glm::vec3 n(mesh.normals[vertex]);
    const glm::vec3 c = mesh.colors.empty() ? glm::vec3(1) : mesh.colors[colorFrom];
    const glm::vec2 uv = mesh.uvs.empty() ? glm::vec2(0.5) : mesh.uvs[vertex];
    pass_.vertices.insert(pass_.vertices.end(),
                          {p.x, p.y, p.z, n.x, n.y, n.z, c.r, c.g, c.b, uv.x, uv.y});
    return vertexCount_++;
  }

  // Gives the index of the first.
  std::uint32_t addVertices(const Mesh& mesh) {
    const std::uint32_t base = vertexCount_;
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) addVertex(mesh, i, i);
    return base;
  }

  // A flat colour is put on every corner, as not every device has a fixed provoking vertex.
  void addTriangles(const Part& part) {
    const bool flat = part.material.flatColor;
    const std::uint32_t base = flat ? 0 : addVertices(part.mesh);
    for (const Triangle& triangle : part.mesh.triangles) {
      const std::uint32_t provoking = triangle[cornerOf(provokingVertexOf(api_))];
      for (const std::uint32_t corner : triangle)
        pass_.indices.push_back(flat ? addVertex(part.mesh, corner, provoking) : base + corner);
    }
    endDraw(part, PlainTopology::Triangles);
  }

  // The block `Uniforms` of the shaders.
  std::vector<float> uniformsOf(const Part& part) const {
    const glm::vec3 albedo = part.material.albedo;
    const float* matrix = &view_.viewProjection[0].x;
    std::vector<float> values(matrix, matrix + 16);
    values.insert(values.end(), {albedo.r, albedo.g, albedo.b, part.finish.opacity,
                                 part.material.lit ? view_.ambient : 1,
                                 part.material.lit ? static_cast<float>(view_.lights.size()) : 0,
                                 part.finish.alphaCutoff, 0});
    for (std::size_t i = 0; i < limits::kMaxLights; ++i) {
      const Light light = i < view_.lights.size() ? view_.lights[i] : Light{};
      values.insert(values.end(),
                    {light.position.x, light.position.y, light.position.z, light.intensity});
    }
    return values;
  }

  void endDraw(const Part& part, PlainTopology topology) {
    const auto end = static_cast<std::uint32_t>(pass_.indices.size());
    const SampledImage untextured{white_, TextureFilter::Nearest, TextureFilter::Nearest,
                                  MipFilter::None};
    pass_.draws.push_back(
        {.label = label_,
         .topology = topology,
         .firstIndex = drawnIndices_,
         .indexCount = end - drawnIndices_,
         .cull = topology == PlainTopology::Triangles ? part.material.cull : Cull::None,
         .blend = part.finish.blend,
         .writesDepth = part.finish.blend == BlendMode::None,
         .textures = {part.finish.texture.value_or(untextured)},
         .uniforms = uniformsOf(part)});
    drawnIndices_ = end;
  }

  Frame view_;
  Api api_;
  PlainPass& pass_;
  SharedImage white_ = std::make_shared<const TextureImage>(
      TextureImage{TexelFormat::Rgba8Unorm, {1, 1}, {cmd::Bytes(4, std::byte{255})}});
  glm::dvec3 offset_{};
  std::string label_;
  std::uint32_t vertexCount_ = 0;
  std::uint32_t drawnIndices_ = 0;
};

}  // namespace

PlainPass passOfScene(const Scene& scene, int tick, const FeatureShaders& shaders) {
  checkTick(tick);
  PlainPass pass{.label = "scene",
                 .size = scene.size,
                 .samples = scene.samples,
                 .clearDepth = 1,
                 .vertexShader = shaders.vertex,
                 .fragmentShader = shaders.fragment,
                 .textureNames = {"image"},
                 .attributeNames = {"inPosition", "inNormal", "inColor", "inUv"},
                 .attributeSizes = {3, 3, 3, 2}};
  ScenePassWriter writer(scene, shaders.api, pass);
  for (std::size_t index = 0; index < scene.objects.size(); ++index)
    writer.addObject(scene.objects[index], index, tick);
  std::ranges::stable_partition(pass.draws, &PlainDraw::writesDepth);
  return pass;
}

}  // namespace rp
