#include "judge/landing_search.hpp"

namespace rp {
namespace {

constexpr int kMaxChain = 6;        // pixels mended for the sake of one another
constexpr int kMaxOccluders = 3;    // triangles moved off one pixel
constexpr int kMaxMovedAtOnce = 4;  // vertices of one triangle
constexpr int kTriesPerPixel = 20'000;

}  // namespace

std::vector<ClipVertex> verticesOf(const TriangleSetup& triangle) {
  std::vector<ClipVertex> vertices(triangle.corners.begin(), triangle.corners.end());
  std::ranges::copy_if(triangle.polygon.vertices(), std::back_inserter(vertices),
                       &ClipVertex::madeByClipping);
  return vertices;
}

bool isBeyondLandings(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  if (!actual.isFinite()) return true;
  bool backgroundCouldShow = prediction.background().agreesWith(actual);
  for (const std::uint32_t triangle : prediction.index().near(pixel)) {
    const auto surface = prediction.surface(triangle);
    if (surface->couldGive(pixel, actual)) return false;
    backgroundCouldShow = backgroundCouldShow && !(surface->covers(pixel) &&
                                                   surface->stepsInside(pixel) > kEdgeMarginSteps &&
                                                   surface->fragmentAt(pixel).farthestDepth() < 1);
  }
  return !backgroundCouldShow;
}

LandingSearch::LandingSearch(Prediction& prediction, const Image& device, const CauseMap& causes)
    : prediction_(prediction), device_(device), explained_(causes.size()) {
  for (std::size_t i = 0; i < causes.size(); ++i) explained_[i] = causes[i] != Cause::Unexplained;
  const ProjectedVertices vertices(prediction.setup());
  for (std::uint32_t triangle = 0; triangle < prediction.frame().triangleCount(); ++triangle) {
    const Triangle& indices = prediction.frame().triangles[triangle];
    const int outsideOfAll = vertices[indices[0]].outcode() & vertices[indices[1]].outcode() &
                             vertices[indices[2]].outcode();
    if (!vertices.needsClipping(indices) || outsideOfAll != 0) continue;
    for (const ClipVertex& vertex : verticesOf(prediction.setup()(triangle)))
      clippedTrianglesOfVertex_.emplace(VertexKey(vertex.clip), triangle);
  }
}

// A triangle that is not clipped is filed under a pixel beside each of its corners, or beside the
// place in the image that is nearest to that corner.
std::vector<std::uint32_t> LandingSearch::trianglesOf(const VertexKey& vertex) const {
  std::vector<std::uint32_t> triangles;
  const auto [first, last] = clippedTrianglesOfVertex_.equal_range(vertex);
  for (auto entry = first; entry != last; ++entry) triangles.push_back(entry->second);

  const VertexStage& stage = prediction_.setup().stage();
  const auto clip = std::bit_cast<glm::vec4>(vertex.bits);
  if (prediction_.setup().volume().outcode(clip) == 0) {
    const PixelBox image = wholeImage(device_.size);
    const PixelXy nearest =
        glm::clamp(PixelXy(glm::floor(stage.unsnappedPx(clip))), image.min, image.max);
    PixelBox{nearest - 1, nearest + 1}.within(image).forEach([&](PixelXy pixel) {
      std::ranges::copy_if(
          prediction_.index().near(pixel), std::back_inserter(triangles),
          [&](std::uint32_t triangle) {
            return std::ranges::any_of(
                prediction_.frame().triangles[triangle],
                [&](std::uint32_t corner) { return VertexKey(stage.toClip(corner)) == vertex; });
          });
    });
  }
  std::ranges::sort(triangles);
  triangles.erase(std::ranges::unique(triangles).begin(), triangles.end());
  return triangles;
}

bool LandingSearch::explain(PixelXy pixel) {
  triesLeft_ = kTriesPerPixel;
  const std::size_t index = indexOf(pixel, device_.size);
  explained_[index] = true;  // so that moves made for the sake of other pixels keep it
  explained_[index] = holds(pixel) || mend(pixel, 0);
  moves_.clear();
  return explained_[index];
}

bool LandingSearch::holds(PixelXy pixel) const {
  return prediction_.explain(pixel, device_[indexOf(pixel, device_.size)]) != Cause::Unexplained;
}

// First bring a triangle that gives the device's value over the pixel, then clear what hides it.
bool LandingSearch::mend(PixelXy pixel, int depth) {
  const Pixel actual = device_[indexOf(pixel, device_.size)];
  const std::size_t firstMove = moves_.size();
  const Goal confirm = [&] { return keepsOtherPixels(firstMove, depth); };
  if (uncover(pixel, kMaxOccluders, confirm)) return true;

  const auto gives = [&](std::uint32_t triangle) {
    const auto surface = prediction_.surface(triangle);
    const auto agree = [&](const Fragment& fragment) { return fragment.agreesWith(actual); };
    return surface->fansCovering(pixel).some &&
           (agree(surface->fragmentAt(pixel)) ||
            std::ranges::any_of(surface->fragmentsOfClippedPlanes(pixel), agree));
  };
  return std::ranges::any_of(prediction_.index().near(pixel), [&](std::uint32_t triangle) {
    return prediction_.surface(triangle)->couldGive(pixel, actual) && tryMoves(triangle, [&] {
             return gives(triangle) && uncover(pixel, kMaxOccluders, confirm);
           });
  });
}

bool LandingSearch::uncover(PixelXy pixel, int occludersLeft, const Goal& then) {
  if (holds(pixel)) return then();
  if (occludersLeft == 0) return false;

  const Pixel actual = device_[indexOf(pixel, device_.size)];
  const std::vector<Fragment> fragments = prediction_.fragmentsAt(pixel);
  const Fragment* wanted = nearestAgreeing(fragments, actual);
  if (wanted == nullptr) return false;
  const auto hides = [&](const Fragment& f) { return f.farthestDepth() < wanted->nearestDepth(); };
  const auto occluder = std::ranges::find_if(fragments, hides);
  return occluder != fragments.end() && tryMoves(occluder->triangle, [&] {
           const auto moved = prediction_.surface(occluder->triangle);
           return !(moved->covers(pixel) && hides(moved->fragmentAt(pixel))) &&
                  uncover(pixel, occludersLeft - 1, then);
         });
}

// Tries the ways to move a triangle's vertices, fewest first, until the goal is met.
bool LandingSearch::tryMoves(std::uint32_t triangle, const Goal& goal) {
  const std::vector<Movable> vertices = movableVertices(triangle);
  for (int count = 1; count <= kMaxMovedAtOnce; ++count) {
    if (tryMoves(vertices, count, goal)) return true;
  }
  return false;
}

bool LandingSearch::tryMoves(std::span<const Movable> vertices, int count, const Goal& goal) {
  if (count == 0) return goal();
  const std::size_t before = moves_.size();
  for (std::size_t i = 0; i + count <= vertices.size(); ++i) {
    for (const glm::ivec2 steps : vertices[i].choices) {
      if (--triesLeft_ < 0) return false;
      moves_.push_back({vertices[i].vertex, presentSteps(vertices[i].vertex)});
      prediction_.land(vertices[i].vertex, steps);
      if (tryMoves(vertices.subspan(i + 1), count - 1, goal)) return true;
      undoTo(before);
    }
  }
  return false;
}

bool LandingSearch::keepsOtherPixels(std::size_t firstMove, int depth) {
  // With unsnapped planes a landing changes coverage alone, and so only pixels near an edge.
  const bool valuesMove = prediction_.profile().planes == PlaneSource::Snapped;
  const int bits = gridBits(prediction_.profile());
  const int margin = TriangleIndex::kMarginSteps << (bits - prediction_.profile().subpixelBits);
  const std::size_t endMove = moves_.size();
  bool kept = true;
  for (std::size_t move = firstMove; move < endMove && kept; ++move) {
    for (const std::uint32_t triangle : trianglesOf(moves_[move].vertex)) {
      if (!kept) break;
      const auto surface = prediction_.surface(triangle);
      const TriangleSetup& moved = surface->triangle();
      if (moved.polygon.count == 0) continue;
      samplesBetween(moved.low - margin, moved.high + margin, bits, device_.size)
          .forEach([&](PixelXy pixel) {
            if (!kept || !explained_[indexOf(pixel, device_.size)]) return;
            const double inside = surface->stepsInside(pixel);
            if (inside < -2 * kEdgeMarginSteps || (!valuesMove && inside > 2 * kEdgeMarginSteps))
              return;
            kept = holds(pixel) || (depth < kMaxChain && mend(pixel, depth + 1));
          });
    }
  }
  if (!kept) undoTo(endMove);
  return kept;
}

void LandingSearch::undoTo(std::size_t moves) {
  for (; moves_.size() > moves; moves_.pop_back()) {
    prediction_.land(moves_.back().vertex, moves_.back().steps);
  }
}

glm::ivec2 LandingSearch::presentSteps(const VertexKey& vertex) const {
  const auto moved = prediction_.landings().find(vertex);
  return moved == prediction_.landings().end() ? glm::ivec2() : moved->second;
}

std::vector<LandingSearch::Movable> LandingSearch::movableVertices(std::uint32_t triangle) const {
  const VertexStage& stage = prediction_.setup().stage();
  std::vector<Movable> movable;
  for (const ClipVertex& vertex : verticesOf(prediction_.surface(triangle)->triangle())) {
    const VertexKey key(vertex.clip);
    const glm::dvec2 window = stage.toWindow(vertex.clip);
    if (!std::isfinite(window.x + window.y) || std::ranges::count(moves_, key, &Undo::vertex) > 0 ||
        std::ranges::count(movable, key, &Movable::vertex) > 0) {
      continue;
    }

    // Where a device's guard band ends is not measured, so a vertex made there may lie anywhere
    // along its edge, and be snapped either way.
    const glm::dvec2 error = stage.windowErrorPx(vertex.clip, vertex.error);
    const auto reach = [&](int axis, int sign) {
      const bool crosses =
          stage.snapToSteps(window[axis] + sign * error[axis]) != stage.snapToSteps(window[axis]);
      return crosses || vertex.onGuardBand ? sign : 0;
    };
    Movable candidate{key, {}};
    PixelBox{{reach(0, -1), reach(1, -1)}, {reach(0, 1), reach(1, 1)}}.forEach(
        [&](glm::ivec2 steps) {
          if (steps != presentSteps(key)) candidate.choices.push_back(steps);
        });
    if (!candidate.choices.empty()) movable.push_back(std::move(candidate));
  }
  return movable;
}

}  // namespace rp
