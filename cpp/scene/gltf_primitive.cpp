#include "scene/gltf_primitive.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "base/error.hpp"
#include "base/trig.hpp"

namespace rp {
namespace {

template <class Vector>
std::vector<Vector> vectorsOf(const std::string& attribute, std::span<const float> values,
                              std::size_t count, std::size_t maxComponents) {
  if (values.empty()) return {};
  const std::size_t stride = values.size() / count;
  if (stride * count != values.size() || stride < 3 || stride > maxComponents) {
    throw InputError(attribute + " does not have one value for each position");
  }
  std::vector<Vector> vectors;
  vectors.reserve(count);
  for (std::size_t at = 0; at < values.size(); at += stride) {
    vectors.emplace_back(values[at], values[at + 1], values[at + 2]);
  }
  return vectors;
}

bool isFinite(const glm::dvec3& vector) {
  return std::isfinite(vector.x + vector.y + vector.z);
}

template <class Vector>
void checkFinite(const std::string& attribute, const std::vector<Vector>& vectors) {
  const auto bad = std::ranges::find_if_not(vectors, isFinite);
  if (bad != vectors.end()) {
    throw InputError(attribute + " of vertex " + std::to_string(bad - vectors.begin()) +
                     " is not finite");
  }
}

std::vector<Triangle> trianglesOf(const GltfPrimitive& primitive, std::size_t vertexCount) {
  std::vector<std::uint32_t> inOrder(primitive.indices ? 0 : vertexCount);
  std::iota(inOrder.begin(), inOrder.end(), 0);
  const std::vector<std::uint32_t>& v = primitive.indices ? *primitive.indices : inOrder;
  for (const std::uint32_t index : v) {
    if (index >= vertexCount) {
      throw InputError("index " + std::to_string(index) + " is out of range; there are " +
                       std::to_string(vertexCount) + " vertices");
    }
  }

  using Mode = GltfPrimitive::Mode;
  std::vector<Triangle> triangles;
  for (std::size_t i = 0; i + 2 < v.size(); i += primitive.mode == Mode::Triangles ? 3 : 1) {
    const std::size_t odd = primitive.mode == Mode::Strip ? i % 2 : 0;
    triangles.push_back(primitive.mode == Mode::Fan
                            ? Triangle{v[i + 1], v[i + 2], v[0]}
                            : Triangle{v[i], v[i + 1 + odd], v[i + 2 - odd]});
  }
  return triangles;
}

// Empty unless each position has finite ones.
std::vector<glm::vec2> uvsOf(const GltfPrimitive& primitive, std::size_t count) {
  if (primitive.uvs.size() != count || !std::isfinite(primitive.uvRotationRadians * 180)) return {};
  const auto [sin, cos] = sinCosDegrees(primitive.uvRotationRadians * 180 / std::numbers::pi);
  std::vector<glm::vec2> uvs = primitive.uvs;
  for (glm::vec2& uv : uvs) {
    const glm::dvec2 scaled = glm::dvec2(uv) * primitive.uvScale;
    uv = glm::dvec2(cos * scaled.x + sin * scaled.y, cos * scaled.y - sin * scaled.x) +
         primitive.uvOffset;
    if (!std::isfinite(uv.x + uv.y)) return {};
  }
  return uvs;
}

void applySkin(Mesh& mesh, const GltfPrimitive& primitive) {
  const std::size_t influences = primitive.joints.size() / mesh.positions.size();
  if (primitive.weights.size() != primitive.joints.size() || influences == 0) {
    throw InputError("JOINTS and WEIGHTS do not have one value for each position");
  }
  for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    glm::dmat4 blend(0);
    double total = 0;
    for (std::size_t at = vertex * influences; at < (vertex + 1) * influences; ++at) {
      const double weight = primitive.weights[at];
      if (weight == 0) continue;
      if (primitive.joints[at] >= primitive.worldFromBindPose.size()) {
        throw InputError("joint " + std::to_string(primitive.joints[at]) + " is out of range");
      }
      blend += primitive.worldFromBindPose[primitive.joints[at]] * weight;
      total += weight;
    }
    blend = total != 0 ? blend / total : primitive.worldFromLocal;
    mesh.positions[vertex] = blend * glm::dvec4(mesh.positions[vertex], 1);
    if (!mesh.normals.empty()) mesh.normals[vertex] = normalMatrix(blend) * mesh.normals[vertex];
  }
}

}  // namespace

void addPrimitive(Model& model, const GltfPrimitive& primitive) {
  const std::size_t count = primitive.positions.size() / 3;
  Mesh mesh{.triangles = trianglesOf(primitive, count)};
  if (mesh.triangles.empty()) return;
  checkTriangleCount(static_cast<double>(mesh.triangles.size()));

  mesh.positions = vectorsOf<glm::dvec3>("POSITION", primitive.positions, count, 3);
  mesh.normals = vectorsOf<glm::dvec3>("NORMAL", primitive.normals, count, 3);
  mesh.colors = vectorsOf<glm::vec3>("COLOR_0", primitive.colors, count, 4);
  if (!std::ranges::all_of(mesh.normals, isFinite)) {
    model.note("Some normals are not finite, so their mesh is shaded flat.");
    mesh.normals.clear();
  }
  for (glm::vec3& color : mesh.colors) {
    if (isFinite(color)) continue;
    model.note("Some vertex colours are not finite, and are drawn grey.");
    color = kDefaultAlbedo;
  }
  if (primitive.worldFromBindPose.empty()) {
    mesh.transform(primitive.worldFromLocal);
  } else {
    applySkin(mesh, primitive);
  }
  checkFinite("POSITION", mesh.positions);
  mesh.uvs = uvsOf(primitive, count);
  Finish finish = primitive.finish;
  if (finish.texture && mesh.uvs.empty()) {
    model.note("A texture is left out, as its mesh has no usable texture coordinates.");
    finish.texture.reset();
  }
  model.parts.push_back({std::move(mesh), primitive.material, std::move(finish)});
}

}  // namespace rp
