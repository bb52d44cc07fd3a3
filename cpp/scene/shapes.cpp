#include "scene/shapes.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "base/random.hpp"
#include "base/trig.hpp"

namespace rp::shapes {
namespace {

struct SurfacePoint {
  glm::dvec3 position;
  glm::dvec3 normal;
  glm::dvec2 uv;
};

// Adds a grid over (u, v) in [0, 1]^2 whose front is along dP/du x dP/dv. Triangles with two
// corners in one place, as at a pole, are left out.
template <class Surface>
void addGrid(Mesh& mesh, glm::ivec2 segments, Surface surface) {
  checkTriangleCount(2.0 * segments.x * segments.y);
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  for (int v = 0; v <= segments.y; ++v) {
    for (int u = 0; u <= segments.x; ++u) {
      const SurfacePoint point =
          surface(static_cast<double>(u) / segments.x, static_cast<double>(v) / segments.y);
      mesh.positions.push_back(point.position);
      mesh.normals.push_back(point.normal);
      mesh.uvs.emplace_back(point.uv);
    }
  }
  const auto at = [&](int u, int v) -> std::uint32_t { return first + v * (segments.x + 1) + u; };
  const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const auto& p = mesh.positions;
    if (p[a] != p[b] && p[b] != p[c] && p[c] != p[a]) mesh.triangles.push_back({a, b, c});
  };
  for (int v = 0; v < segments.y; ++v) {
    for (int u = 0; u < segments.x; ++u) {
      add(at(u, v), at(u + 1, v), at(u + 1, v + 1));
      add(at(u, v), at(u + 1, v + 1), at(u, v + 1));
    }
  }
}

// Adds the face of a box that looks along `sign` times `axis`.
void addFace(Mesh& mesh, const glm::dvec3& size, int axis, int sign, glm::ivec3 segments) {
  const int uAxis = (axis + (sign > 0 ? 1 : 2)) % 3;
  const int vAxis = 3 - axis - uAxis;
  addGrid(mesh, {segments[uAxis], segments[vAxis]}, [&](double u, double v) {
    SurfacePoint point{};
    point.position[axis] = sign * size[axis] / 2;
    point.position[uAxis] = (u - 0.5) * size[uAxis];
    point.position[vAxis] = (v - 0.5) * size[vAxis];
    point.normal[axis] = sign;
    // An image stands upright on a side, and has its top towards -Z on the top.
    const glm::dvec3 up = axis == 1 ? glm::dvec3(0, 0, -sign) : glm::dvec3(0, 1, 0);
    glm::dvec3 onUnitFace{};
    onUnitFace[uAxis] = u - 0.5;
    onUnitFace[vAxis] = v - 0.5;
    point.uv = {0.5 + glm::dot(onUnitFace, glm::cross(up, point.normal)),
                0.5 - glm::dot(onUnitFace, up)};
    return point;
  });
}

glm::dvec3 direction(double degreesAroundY, double degreesUp) {
  const SinCos around = sinCosDegrees(degreesAroundY);
  const SinCos up = sinCosDegrees(degreesUp);
  return {up.cos * around.sin, up.sin, up.cos * around.cos};
}

}  // namespace

Mesh plane(glm::dvec2 size, glm::ivec2 segments) {
  Mesh mesh;
  addFace(mesh, {size.x, 0, size.y}, 1, 1, {segments.x, 1, segments.y});
  return mesh;
}

Mesh box(const glm::dvec3& size) {
  Mesh mesh;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int sign : {-1, 1}) addFace(mesh, size, axis, sign, {1, 1, 1});
  }
  return mesh;
}

Mesh sphere(double radius, glm::ivec2 segments) {
  Mesh mesh;
  addGrid(mesh, segments, [&](double u, double v) {
    const glm::dvec3 normal = direction(360 * u, 180 * v - 90);
    return SurfacePoint{radius * normal, normal, {u, 1 - v}};
  });
  return mesh;
}

Mesh torus(double radius, double tubeRadius, glm::ivec2 segments) {
  Mesh mesh;
  addGrid(mesh, segments, [&](double u, double v) {
    const glm::dvec3 normal = direction(360 * u, 360 * v);
    return SurfacePoint{radius * direction(360 * u, 0) + tubeRadius * normal, normal, {u, 1 - v}};
  });
  return mesh;
}

Mesh randomTriangles(const RandomTriangles& options) {
  Random random(options.seed);
  Mesh mesh;
  mesh.positions.reserve(3 * static_cast<std::size_t>(options.count));
  mesh.colors.reserve(mesh.positions.capacity());
  for (int i = 0; i < options.count; ++i) {
    const glm::dvec3 centre = random.point(-0.5, 0.5) * options.region;
    std::array<glm::dvec3, 3> corners{};
    for (glm::dvec3& corner : corners) corner = centre + random.point(-0.5, 0.5) * options.size;
    corners[2] = glm::mix((corners[0] + corners[1]) * 0.5, corners[2], options.thickness);

    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    mesh.triangles.push_back({first, first + 1, first + 2});
    for (glm::dvec3 corner : corners) {
      if (options.grid > 0) {
        corner = {glm::round(glm::dvec2(corner) / options.grid) * options.grid, corner.z};
      }
      mesh.positions.push_back(corner);
      mesh.colors.emplace_back(random.point(0.05, 1));
    }
  }
  return mesh;
}

}  // namespace rp::shapes
