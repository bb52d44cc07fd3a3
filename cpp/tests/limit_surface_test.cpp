// The diced surface against repeated subdivision, which shares no code with it.

#include <glm/geometric.hpp>
#include <map>

#include "tests/micropoly_support.hpp"

namespace rp::test {
namespace {

struct Plain {
  std::vector<glm::dvec3> points;
  std::vector<std::vector<std::size_t>> faces;
};

// One step of the textbook rules. With `toLimit`, the old vertices go to their limit instead, which
// needs a mesh of quads.
Plain step(const Plain& mesh, bool toLimit) {
  struct Around {
    glm::dvec3 faceSum{}, neighbourSum{}, boundarySum{};
    double faces = 0, boundaries = 0;
  };
  std::vector<Around> around(mesh.points.size());
  std::vector<glm::dvec3> centres;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> faceOf;
  for (const auto& face : mesh.faces) {
    glm::dvec3 centre{};
    for (std::size_t k = 0; k < face.size(); ++k) {
      centre += mesh.points[face[k]] / static_cast<double>(face.size());
      faceOf[{face[k], face[(k + 1) % face.size()]}] = centres.size();
    }
    centres.push_back(centre);
  }
  Plain finer{mesh.points};
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> middles;
  for (const auto& [edge, face] : faceOf) {
    const auto [a, b] = edge;
    around[a].faceSum += centres[face];
    around[a].neighbourSum += mesh.points[b];
    ++around[a].faces;
    const auto other = faceOf.find({b, a});
    for (const auto& [here, there] : {edge, std::pair(b, a)}) {
      if (other != faceOf.end()) break;
      around[here].boundarySum += mesh.points[there];
      ++around[here].boundaries;
    }
    if (toLimit || !middles.emplace(std::minmax(a, b), finer.points.size()).second) continue;
    const glm::dvec3 ends = mesh.points[a] + mesh.points[b];
    finer.points.push_back(
        other == faceOf.end() ? ends / 2.0 : (ends + centres[face] + centres[other->second]) / 4.0);
  }
  for (std::size_t v = 0; v < around.size(); ++v) {
    const auto& [faceSum, neighbourSum, boundarySum, n, boundaries] = around[v];
    glm::dvec3& p = finer.points[v];
    if (n == 1) continue;
    if (boundaries > 0)
      p = toLimit ? (4.0 * p + boundarySum) / 6.0 : (6.0 * p + boundarySum) / 8.0;
    else if (toLimit)
      p = (n * (n - 1) * p + 2.0 * neighbourSum + 4.0 * faceSum) / (n * (n + 5));
    else
      p = (n - 2) / n * p + (neighbourSum + faceSum) / (n * n);
  }
  for (std::size_t f = 0; f < mesh.faces.size() && !toLimit; ++f) {
    const auto& face = mesh.faces[f];
    const auto middle = [&](std::size_t k) {
      return middles.at(std::minmax(face[k % face.size()], face[(k + 1) % face.size()]));
    };
    for (std::size_t k = 0; k < face.size(); ++k)
      finer.faces.push_back({face[k], middle(k), finer.points.size(), middle(k + face.size() - 1)});
    finer.points.push_back(centres[f]);
  }
  return finer;
}

// Dices every edge into 8, so that each vertex has a twin among the limit points, and gives the
// largest distance to the nearest of those.
double largestError(const std::string& obj, const SurfacesPointer& surfaces) {
  Settings settings{.size = {64, 64}, .budget = 1 << 18, .cull = false, .raster = false};
  Schedule schedule = Scheduler(surfaces, settings).next(surfaces->stage.camera);
  schedule.tasks.clear();
  Outputs out;
  for (std::uint32_t patch = 0; patch < surfaces->finePatchCount(); ++patch) {
    schedule.tasks.push_back({.patch = patch, .splits = {1, 1, 1, 1}});
    out.plans.push_back({.rates = {8, 8, 8, 8},
                         .cells = {8, 8},
                         .firstVertex = 81 * patch,
                         .firstCell = 64 * patch,
                         .reused = kNone});
    out.counters.vertices += 81;
    out.counters.cells += 64;
  }
  diceTasks({*surfaces, schedule, out}, out);

  const auto cage = modelOf(obj).cage;
  Plain mesh{cage->positions};
  for (std::uint32_t f = 0; f < cage->faceCount(); ++f)
    mesh.faces.emplace_back(cage->face(f).begin(), cage->face(f).end());
  while (mesh.faces.size() < out.descriptors.size()) mesh = step(mesh, false);
  std::vector<glm::dvec3> limit = step(mesh, true).points;
  const glm::dvec3 skew = glm::normalize(glm::dvec3(1, 0.37, 0.61));
  const auto along = [&](const glm::dvec3& p) { return glm::dot(p, skew); };
  std::ranges::sort(limit, {}, along);

  const double reach = 1e4 * surfaces->step;
  double largest = 0;
  for (const Lattice& vertex : out.vertices) {
    const glm::dvec3 p = surfaces->toWorld(vertex);
    double nearest = 1e9;
    for (auto at = std::ranges::lower_bound(limit, along(p) - reach, {}, along);
         at != limit.end() && along(*at) < along(p) + reach; ++at)
      nearest = std::min(nearest, glm::distance(p, *at));
    largest = std::max(largest, nearest);
  }
  return largest;
}

TEST(LimitSurface, RegularFacesAreExactButForRounding) {
  for (const std::string& obj : {quadGrid(15, true), quadGrid(16, false)}) {
    const SurfacesPointer surfaces = surfacesOf(obj);
    // Half a step for the control points, and half for each of de Casteljau's six levels.
    EXPECT_LE(largestError(obj, surfaces) / surfaces->step, 3.5 * std::sqrt(3.0));
  }
}

TEST(LimitSurface, OtherFacesAreWithinTheErrorAtTheDefaultFraming) {
  std::vector<std::string> cages = {kCube, cone(13), cone(7, false)};
  if (const std::string spot = sceneText("../../shared/models/spot/spot_control_mesh.obj");
      !spot.empty())
    cages.push_back(spot);
  for (const std::string& obj : cages) {
    const SurfacesPointer surfaces = surfacesOf(obj);
    const Viewpoint view(*surfaces, surfaces->stage.camera, {512, 512});
    double pixelsPerStep = 0;
    for (const WorldTile& tile : surfaces->tiles)
      pixelsPerStep = std::max(pixelsPerStep, view.mostPixelsPerStep(view.footprintOf(tile.box)));
    const double errorPx = largestError(obj, surfaces) / surfaces->step * pixelsPerStep;
    EXPECT_LE(errorPx, Settings{}.errorPixels) << obj.substr(0, 60);
    RecordProperty("errorPx" + std::to_string(obj.size()), shortNumber(errorPx));
  }
}

}  // namespace
}  // namespace rp::test
