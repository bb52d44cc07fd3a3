#include "scene/mesh.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numeric>
#include <tuple>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace rp {
namespace {

bool mirrors(const glm::dmat4& matrix) {
  return glm::determinant(glm::dmat3(matrix)) < 0;
}

}  // namespace

glm::dmat3 normalMatrix(const glm::dmat4& matrix) {
  const glm::dmat3 m(matrix);
  const glm::dmat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]),
                             glm::cross(m[0], m[1]));
  return mirrors(matrix) ? -cofactors : cofactors;
}

glm::dvec3 unitOrZero(const glm::dvec3& vector) {
  const double length = glm::length(vector);
  return length > 0 ? vector / length : glm::dvec3();
}

void Mesh::transform(const glm::dmat4& matrix) {
  for (glm::dvec3& position : positions) position = matrix * glm::dvec4(position, 1);
  const glm::dmat3 forNormals = normalMatrix(matrix);
  for (glm::dvec3& normal : normals) normal = unitOrZero(forNormals * normal);
  if (mirrors(matrix)) {
    for (Triangle& triangle : triangles) std::swap(triangle[1], triangle[2]);
  }
}

glm::dvec3 Mesh::areaNormal(const Triangle& triangle) const {
  const glm::dvec3& a = positions[triangle[0]];
  return glm::cross(positions[triangle[1]] - a, positions[triangle[2]] - a);
}

void Mesh::shadeFlat() {
  Mesh flat;
  flat.positions.reserve(3 * triangles.size());
  flat.normals.reserve(3 * triangles.size());
  flat.colors.reserve(colors.empty() ? 0 : 3 * triangles.size());
  for (const Triangle& triangle : triangles) {
    const auto first = static_cast<std::uint32_t>(flat.positions.size());
    flat.triangles.push_back({first, first + 1, first + 2});
    flat.normals.insert(flat.normals.end(), 3, unitOrZero(areaNormal(triangle)));
    for (const std::uint32_t corner : triangle) {
      flat.positions.push_back(positions[corner]);
      if (!colors.empty()) flat.colors.push_back(colors[corner]);
      if (!uvs.empty()) flat.uvs.push_back(uvs[corner]);
    }
  }
  *this = std::move(flat);
}

void Mesh::shadeSmooth() {
  // The vertices at one position share the sum of one of them.
  std::vector<std::uint32_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t vertex) {
    return std::tie(positions[vertex].x, positions[vertex].y, positions[vertex].z);
  });
  std::vector<std::uint32_t> keeper(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool repeats = i > 0 && positions[order[i]] == positions[order[i - 1]];
    keeper[order[i]] = repeats ? keeper[order[i - 1]] : order[i];
  }

  std::vector<glm::dvec3> sums(positions.size());
  for (const Triangle& triangle : triangles) {
    const glm::dvec3 normal = areaNormal(triangle);
    for (const std::uint32_t corner : triangle) sums[keeper[corner]] += normal;
  }
  normals.resize(positions.size());
  for (std::size_t i = 0; i < normals.size(); ++i) normals[i] = unitOrZero(sums[keeper[i]]);
}

std::size_t triangleCount(const std::vector<Part>& parts) {
  std::size_t count = 0;
  for (const Part& part : parts) count += part.mesh.triangles.size();
  return count;
}

void Model::note(const std::string& text) {
  if (std::ranges::find(notes, text) == notes.end()) notes.push_back(text);
}

void checkTriangleCount(double count) {
  if (count > limits::kMaxTriangles) {
    throw InputError("more triangles than the limit of " + std::to_string(limits::kMaxTriangles));
  }
}

void checkVertexCount(double count) {
  if (count > kMaxVertices)
    throw InputError("more vertices than the limit of " + std::to_string(kMaxVertices));
}

}  // namespace rp
