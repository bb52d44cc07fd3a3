#include "scene/framing.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>

#include "base/trig.hpp"

namespace rp {
namespace {

constexpr double kFovYDegrees = 35;

template <class Visit>
void forEachTriangle(const Scene& scene, Visit visit) {
  for (const SceneObject& object : scene.objects) {
    for (const Part& part : object.parts) {
      for (const Triangle& triangle : part.mesh.triangles) visit(part, triangle);
    }
  }
}

// From the front, right and above, unless another diagonal shows several times as much.
glm::dvec3 directionToEye(const Scene& scene) {
  const auto diagonal = [](int i) {
    return glm::normalize(glm::dvec3(i & 2 ? -0.5 : 0.5, i & 4 ? -0.4 : 0.4, i & 1 ? -1 : 1));
  };
  std::array<double, 8> areas{};
  forEachTriangle(scene, [&](const Part& part, const Triangle& triangle) {
    const glm::dvec3 normal = part.mesh.areaNormal(triangle);
    for (int i = 0; i < 8; ++i) {
      const double facing = glm::dot(normal, diagonal(i));
      if (!culls(part.material.cull, facing > 0)) areas[i] += std::abs(facing);
    }
  });
  const double plenty = std::ranges::max(areas) / 3;
  const auto chosen = std::ranges::find_if(areas, [&](double area) { return area >= plenty; });
  return diagonal(static_cast<int>(chosen - areas.begin()));
}

}  // namespace

Camera framingCamera(const Scene& scene) {
  glm::dvec3 low(std::numeric_limits<double>::max());
  glm::dvec3 high = -low;
  forEachTriangle(scene, [&](const Part& part, const Triangle& triangle) {
    for (const std::uint32_t corner : triangle) {
      low = glm::min(low, part.mesh.positions[corner]);
      high = glm::max(high, part.mesh.positions[corner]);
    }
  });
  for (const SceneObject& object : scene.objects) {
    for (const Marks& marks : object.marks) {
      for (const std::uint32_t end : marks.indices) {
        low = glm::min(low, marks.part.mesh.positions[end]);
        high = glm::max(high, marks.part.mesh.positions[end]);
      }
    }
  }
  const glm::dvec3 centre = (low + high) * 0.5;
  const double radius = low == high ? 1 : glm::distance(low, high) / 2;

  // Stand where the bounding sphere fits the narrower of the two fields of view.
  const SinCos half = sinCosDegrees(kFovYDegrees / 2);
  const double aspect = static_cast<double>(scene.size.width) / scene.size.height;
  const double tangent = half.sin / half.cos * std::min(1.0, aspect);
  const double distance = radius * std::sqrt(1 + tangent * tangent) / tangent;
  return {.eye = centre + directionToEye(scene) * distance,
          .target = centre,
          .fovYDegrees = kFovYDegrees,
          .near = distance / 8,
          .far = distance * 4};
}

SceneLight framingLight(const Camera& camera) {
  const double distance = glm::distance(camera.eye, camera.target);
  const glm::dvec3 back = (camera.eye - camera.target) / distance;
  const glm::dvec3 right = glm::normalize(glm::cross(camera.up, back));
  const glm::dvec3 offset = distance * (back - 0.5 * right + 0.6 * glm::cross(back, right));
  return {camera.target + offset, 5 * glm::dot(offset, offset)};
}

}  // namespace rp
