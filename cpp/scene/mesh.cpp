#include "scene/mesh.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <map>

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
  for (const Triangle& triangle : triangles) {
    const auto first = static_cast<std::uint32_t>(flat.positions.size());
    flat.triangles.push_back({first, first + 1, first + 2});
    flat.normals.insert(flat.normals.end(), 3, unitOrZero(areaNormal(triangle)));
    for (const std::uint32_t corner : triangle) {
      flat.positions.push_back(positions[corner]);
      if (!colors.empty()) flat.colors.push_back(colors[corner]);
    }
  }
  *this = std::move(flat);
}

void Mesh::shadeSmooth() {
  std::map<std::array<double, 3>, glm::dvec3> sums;
  const auto sumAt = [&](const glm::dvec3& p) -> glm::dvec3& { return sums[{p.x, p.y, p.z}]; };
  for (const Triangle& triangle : triangles) {
    const glm::dvec3 normal = areaNormal(triangle);
    for (const std::uint32_t corner : triangle) sumAt(positions[corner]) += normal;
  }
  normals.clear();
  for (const glm::dvec3& position : positions) normals.push_back(unitOrZero(sumAt(position)));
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

}  // namespace rp
