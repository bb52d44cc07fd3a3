#include "labs/micropoly/source.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "base/error.hpp"

namespace rp::micropoly {
namespace {

// An edge's rate stands for its whole patch, so no patch may be a large part of its object.
constexpr std::size_t kLeastCageFaces = 200;
constexpr double kLongestEdgeShare = 1.0 / 6;
// Nor may it be a large part of its distance from the scene's own camera.
constexpr double kLongestShareOfDistance = 0.3;
constexpr std::size_t kMostAddedPatches = 20'000;
// Of a cage's diagonal. At the default framing at 512x512 this is under a tenth of a pixel.
constexpr double kLimitTolerance = 1.0 / 8000;

void checkPatchCount(std::size_t count, const char* advice) {
  if (count > kMaxPatches)
    throw InputError("more patches than the limit of " + std::to_string(kMaxPatches) + advice);
}

double diagonalOf(std::span<const glm::dvec3> points) {
  glm::dvec3 low = points[0];
  glm::dvec3 high = low;
  for (const glm::dvec3& p : points) {
    low = glm::min(low, p);
    high = glm::max(high, p);
  }
  return glm::distance(low, high);
}

// The longest that an edge should be, from its ends alone.
double longestFor(const Camera& camera, const glm::dvec3& a, const glm::dvec3& b) {
  if (camera.projection == Projection::Orthographic)
    return std::max(8 * camera.halfHeight,
                    kLongestShareOfDistance * glm::distance((a + b) / 2.0, camera.target));
  return kLongestShareOfDistance * std::max(camera.near, glm::distance((a + b) / 2.0, camera.eye));
}

bool hasLongDiagonal(const Cage& quads, const Camera& camera) {
  for (std::size_t c = 0; c < quads.corners.size(); c += 4) {
    const glm::dvec3& a = quads.positions[quads.corners[c]];
    const glm::dvec3& b = quads.positions[quads.corners[c + 2]];
    if (glm::distance(a, b) > 2 * longestFor(camera, a, b)) return true;
  }
  return false;
}

bool facesOutwards(const Cage& quads) {
  double volume = 0;
  for (std::uint32_t face = 0; face < quads.faceCount(); ++face) {
    const auto at = [&](int k) {
      return quads.positions[quads.face(face)[k]] - quads.positions[0];
    };
    volume += glm::dot(at(0), glm::cross(at(2) - at(0), at(3) - at(1)));
  }
  return volume > 0;
}

struct Corner {
  glm::dvec3 position;
  glm::dvec3 normal;
};

struct LooseTriangle {
  std::array<Corner, 3> corners;
  std::uint32_t layer;

  double sideLength(int k) const {
    return glm::distance(corners[k].position, corners[(k + 1) % 3].position);
  }
  void turnTo(int k) { std::ranges::rotate(corners, corners.begin() + k); }
};

// Halves every edge that is too long. Both its triangles find that out alone, so they still meet.
std::optional<std::vector<LooseTriangle>> bisected(std::vector<LooseTriangle> triangles,
                                                   const Camera& camera, double diagonal,
                                                   double slack) {
  const std::size_t most = triangles.size() + kMostAddedPatches;
  for (std::size_t i = 0; i < triangles.size();) {
    LooseTriangle& first = triangles[i];
    const auto lengthIfTooLong = [&](int k) {
      const double longest = std::min(
          diagonal * kLongestEdgeShare,
          longestFor(camera, first.corners[k].position, first.corners[(k + 1) % 3].position));
      return first.sideLength(k) > slack * longest ? first.sideLength(k) : 0;
    };
    const int side = std::ranges::max({0, 1, 2}, {}, lengthIfTooLong);
    if (lengthIfTooLong(side) == 0) {
      ++i;
      continue;
    }
    if (triangles.size() == most) return std::nullopt;
    first.turnTo(side);
    LooseTriangle second = first;
    const auto& [a, b, c] = second.corners;
    first.corners[1] = second.corners[0] =
        Corner{(a.position + b.position) / 2.0, (a.normal + b.normal) / 2.0};
    triangles.push_back(second);
  }
  return triangles;
}

void addTriangles(Source& source, const std::vector<LooseTriangle>& loose) {
  std::vector<glm::dvec3> positions;
  for (const LooseTriangle& triangle : loose) {
    for (const Corner& corner : triangle.corners) positions.push_back(corner.position);
  }
  std::optional<std::vector<LooseTriangle>> triangles;
  for (int doublings = 0; !triangles; ++doublings)
    triangles =
        bisected(loose, source.stage.camera, diagonalOf(positions), std::ldexp(1.0, doublings));

  std::map<std::array<double, 3>, std::uint32_t> welded;
  for (LooseTriangle& triangle : *triangles) {
    // The shortest side is the base, so that the two that face each other are alike.
    triangle.turnTo(std::ranges::min({0, 1, 2}, {}, [&](int k) { return triangle.sideLength(k); }));
    if (triangle.sideLength(0) == 0) continue;
    Face face{.layer = triangle.layer, .points = std::vector<glm::dvec3>(8)};
    for (int k = 0; k < 4; ++k) {
      const auto& [p, normal] = triangle.corners[std::min(k, 2)];
      const auto [entry, isNew] = welded.try_emplace({p.x, p.y, p.z}, source.cornerCount);
      source.cornerCount += isNew ? 1 : 0;
      face.corners[k] = entry->second;
      face.points[k] = p;
      face.points[4 + k] = unitOrZero(normal);
    }
    source.faces.push_back(std::move(face));
  }
}

Cage placed(Cage cage, const glm::dmat4& worldFromCage, const glm::dvec3& offset) {
  for (glm::dvec3& p : cage.positions) p = glm::dvec3(worldFromCage * glm::dvec4(p, 1)) + offset;
  if (glm::determinant(glm::dmat3(worldFromCage)) < 0) {
    for (std::uint32_t face = 0; face < cage.faceCount(); ++face)
      std::reverse(cage.corners.begin() + cage.faceStarts[face],
                   cage.corners.begin() + cage.faceStarts[face + 1]);
  }
  return cage;
}

}  // namespace

void Source::addCage(const Cage& cage, std::uint32_t firstLayer) {
  Cage quads = withoutDegenerateFaces(cage);
  if (quads.faceCount() == 0) return;
  const auto isQuad = [&](std::uint32_t face) { return quads.face(face).size() == 4; };
  bool allQuads = true;
  for (std::uint32_t face = 0; face < quads.faceCount(); ++face)
    allQuads = allQuads && isQuad(face);
  checkPatchCount(faces.size() + (allQuads ? quads.faceCount() : quads.corners.size()),
                  "; dice it as triangles instead");
  for (; !allQuads || quads.faceCount() < kLeastCageFaces; allQuads = true)
    quads = subdivide(quads);

  while (4 * std::size_t{quads.faceCount()} <= kMostAddedPatches &&
         hasLongDiagonal(quads, stage.camera))
    quads = subdivide(quads);

  std::vector<glm::dvec3> used;
  used.reserve(quads.corners.size());
  for (const std::uint32_t v : quads.corners) used.push_back(quads.positions[v]);
  std::vector<BezierTree> surface = limitSurface(quads, diagonalOf(used) * kLimitTolerance);
  const Seams seams = seamsOf(quads);
  if (seams == Seams::Tangled)
    stage.notes.emplace_back(
        "Some faces are wound against their neighbours, or meet in threes. The surface is cut open "
        "there.");
  const bool solid = seams == Seams::Closed && facesOutwards(quads);
  for (std::uint32_t i = 0; i < quads.faceCount(); ++i) {
    Face& face = faces.emplace_back(Face{.layer = firstLayer + quads.faceParts[i]});
    for (int k = 0; k < 4; ++k) face.corners[k] = cornerCount + quads.face(i)[k];
    face.curved.push_back(std::move(surface[i]));
    layers[face.layer].oneSided = solid;
  }
  cornerCount += static_cast<std::uint32_t>(quads.positions.size());
}

// Each span is a Catmull-Rom segment.
void Source::addRibbon(std::span<const glm::dvec3> path, std::span<const glm::dvec3> side,
                       std::uint32_t layer) {
  const auto control = [](std::span<const glm::dvec3> points, std::size_t span, std::size_t k) {
    const std::size_t at = span + k / 2;
    const std::size_t before = at == 0 ? 0 : at - 1;
    const std::size_t after = std::min(at + 1, points.size() - 1);
    const glm::dvec3 third =
        (points[after] - points[before]) / (3.0 * static_cast<double>(after - before));
    return points[at] + third * std::array{0.0, 1.0, -1.0, 0.0}[k];
  };
  for (std::size_t span = 0; span + 1 < path.size(); ++span) {
    BezierTree leaf;
    for (std::size_t i = 0; i < 16; ++i)
      leaf.net[i] = control(path, span, i / 4) +
                    control(side, span, i / 4) * (static_cast<double>(i % 4) / 3 - 0.5);
    faces.push_back({.corners = {cornerCount, cornerCount + 1, cornerCount + 3, cornerCount + 2},
                     .layer = layer,
                     .curved = {leaf}});
    cornerCount += 2;
  }
  cornerCount += 2;
}

Source sourceOf(const Scene& scene, ObjSurface objSurface) {
  Source source{{.name = scene.name,
                 .size = scene.size,
                 .camera = scene.camera,
                 .ambient = scene.ambient,
                 .lights = scene.lights,
                 .notes = scene.notes}};
  std::vector<LooseTriangle> loose;
  bool hasColors = false;
  for (const SceneObject& object : scene.objects) {
    const glm::dvec3 offset =
        object.motion ? object.motion->offsetAt(scene.ticks[0]) : glm::dvec3();
    const auto firstLayer = static_cast<std::uint32_t>(source.layers.size());
    const bool subdivides = object.cage && objSurface == ObjSurface::CatmullClark;
    for (const auto& [mesh, material, finish] : object.parts) {
      const auto layer = static_cast<std::uint32_t>(source.layers.size());
      source.layers.push_back({object.firstId + layer - firstLayer, material.albedo, material.lit,
                               material.cull != Cull::None});
      hasColors = hasColors || !mesh.colors.empty();
      if (subdivides) continue;
      checkPatchCount(source.faces.size() + loose.size() + mesh.triangles.size(), "");
      for (Triangle triangle : mesh.triangles) {
        if (material.cull == Cull::Front) std::swap(triangle[1], triangle[2]);
        LooseTriangle& added = loose.emplace_back(LooseTriangle{.layer = layer});
        for (int k = 0; k < 3; ++k)
          added.corners[k] = {mesh.positions[triangle[k]] + offset, mesh.normals[triangle[k]]};
      }
    }
    if (subdivides) source.addCage(placed(*object.cage, object.worldFromCage, offset), firstLayer);
  }
  if (!loose.empty()) addTriangles(source, loose);
  if (source.faces.empty()) throw InputError("there is no face with an area to dice");
  if (!scene.features().empty()) {
    source.stage.notes.emplace_back(
        "Textures, blending, multisampling, lines and points are left out of dicing.");
  }
  if (hasColors) source.stage.notes.emplace_back("Vertex colours are left out of dicing.");
  return source;
}

}  // namespace rp::micropoly
