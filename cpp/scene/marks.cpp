#include <map>
#include <set>

#include "scene/mesh.hpp"

namespace rp {

Marks marksOf(Part part, MarkKind kind) {
  Marks marks{std::move(part), kind};
  Mesh& mesh = marks.part.mesh;
  std::map<std::array<double, 3>, std::uint32_t> firstAt;
  const auto placeOf = [&](std::uint32_t vertex) {
    const glm::dvec3& p = mesh.positions[vertex];
    return firstAt.try_emplace({p.x, p.y, p.z}, vertex).first->second;
  };
  std::set<std::pair<std::uint32_t, std::uint32_t>> drawn;
  for (const Triangle& triangle : mesh.triangles) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const std::uint32_t from = triangle[corner];
      const std::uint32_t to = kind == MarkKind::Points ? from : triangle[(corner + 1) % 3];
      const std::uint32_t a = placeOf(from);
      const std::uint32_t b = placeOf(to);
      if (!drawn.emplace(std::min(a, b), std::max(a, b)).second) continue;
      marks.indices.push_back(from);
      if (kind == MarkKind::Lines) marks.indices.push_back(to);
    }
  }
  mesh.triangles.clear();
  return marks;
}

}  // namespace rp
