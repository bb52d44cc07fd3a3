#include "judge/choice_search.hpp"

#include <bit>

namespace rp {
namespace {

constexpr int kMaxChain = 6;        // pixels mended for the sake of one another
constexpr int kMaxOccluders = 3;    // triangles moved off one pixel
constexpr int kMaxMovedAtOnce = 4;  // vertices of one triangle
constexpr int kTriesPerPixel = 20'000;
// A move is tried on about this many of a triangle's inner pixels, and on all along its edges.
constexpr double kInnerPixelsTried = 1024;

// The moves of a vertex within its reach, shortest first. A long reach is covered in doubling
// steps.
std::vector<glm::ivec2> stepsWithin(const PixelBox& reach) {
  const auto isTried = [](int steps) {
    return std::abs(steps) <= 3 || std::has_single_bit(static_cast<unsigned>(std::abs(steps)));
  };
  std::vector<glm::ivec2> all;
  reach.forEach([&](glm::ivec2 steps) {
    if (isTried(steps.x) && isTried(steps.y)) all.push_back(steps);
  });
  std::ranges::stable_sort(all, {}, [](glm::ivec2 s) { return s.x * s.x + s.y * s.y; });
  return all;
}

bool givesByAnyTriangulation(const Primitive& primitive, PixelXy pixel, const Pixel& actual) {
  std::vector<BoundedFragment> fragments;
  for (const Triangulation triangulation : primitive.triangulations())
    primitive.addFragments(triangulation, pixel, fragments);
  return nearestAgreeing(fragments, actual) != nullptr;
}

}  // namespace

std::vector<ClipVertex> verticesOf(const TriangleSetup& triangle) {
  std::vector<ClipVertex> vertices(triangle.corners.begin(), triangle.corners.end());
  std::ranges::copy_if(triangle.polygon.vertices(), std::back_inserter(vertices),
                       &ClipVertex::madeByClipping);
  return vertices;
}

bool isBeyondSearch(const Prediction& prediction, PixelXy pixel, const Pixel& actual) {
  if (!actual.isFinite()) return true;
  bool backgroundCouldShow = prediction.background().agreesWith(actual);
  // For a triangle that is not clipped, couldGive already takes in all that the depth contest
  // would.
  bool needsContest = backgroundCouldShow;
  for (const std::uint32_t triangle : prediction.index().near(pixel)) {
    const auto primitive = prediction.primitive(triangle);
    if (primitive->couldGive(pixel, actual)) return false;
    needsContest = needsContest || primitive->triangle().polygon.clipped;
    backgroundCouldShow = backgroundCouldShow &&
                          !(primitive->covers(pixel) &&
                            primitive->stepsInside(pixel) > edgeMarginSteps(prediction.profile()) &&
                            primitive->fragmentAt(pixel).farthestDepth() < 1);
  }
  return !backgroundCouldShow && (!needsContest || prediction.explainByAnyTriangulation(
                                                       pixel, actual) == Cause::Unexplained);
}

ChoiceSearch::ChoiceSearch(Prediction& prediction, const Image& device, const CauseMap& causes)
    : prediction_(prediction), device_(device), explained_(causes.size()) {
  for (std::size_t i = 0; i < causes.size(); ++i) explained_[i] = causes[i] != Cause::Unexplained;
  const ProjectedVertices vertices(prediction.setup());
  for (std::uint32_t triangle = 0; triangle < prediction.pass().triangleCount(); ++triangle) {
    const Triangle& indices = prediction.pass().triangles[triangle];
    const int outsideOfAll = vertices[indices[0]].outcode() & vertices[indices[1]].outcode() &
                             vertices[indices[2]].outcode();
    if (!vertices.needsClipping(indices) || outsideOfAll != 0) continue;
    for (const ClipVertex& vertex : verticesOf(prediction.setup()(triangle)))
      clippedTrianglesOfVertex_.emplace(VertexKey(vertex.clip), triangle);
  }
}

// A triangle that is not clipped is filed under a pixel beside each of its corners, or beside the
// place in the image that is nearest to that corner.
std::vector<std::uint32_t> ChoiceSearch::trianglesOf(const VertexKey& vertex) const {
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
      std::ranges::copy_if(prediction_.index().near(pixel), std::back_inserter(triangles),
                           [&](std::uint32_t triangle) {
                             return std::ranges::any_of(
                                 prediction_.pass().triangles[triangle], [&](std::uint32_t corner) {
                                   return VertexKey(stage.toClip(corner)) == vertex;
                                 });
                           });
    });
  }
  std::ranges::sort(triangles);
  triangles.erase(std::ranges::unique(triangles).begin(), triangles.end());
  return triangles;
}

bool ChoiceSearch::explain(PixelXy pixel, int mostTries) {
  tries_ = 0;
  mostTries_ = std::min(mostTries, kTriesPerPixel);
  const std::size_t index = indexOf(pixel, device_.size);
  explained_[index] = true;  // so that moves made for the sake of other pixels keep it
  explained_[index] = holds(pixel) || mend(pixel, 0);
  moves_.clear();
  return explained_[index];
}

std::vector<BoundedFragment> ChoiceSearch::fragmentsOf(std::uint32_t triangle,
                                                       PixelXy pixel) const {
  std::vector<BoundedFragment> fragments;
  prediction_.primitive(triangle)->addFragments(prediction_.triangulationOf(triangle), pixel,
                                                fragments);
  return fragments;
}

bool ChoiceSearch::holds(PixelXy pixel) const {
  return prediction_.explain(pixel, device_[indexOf(pixel, device_.size)]).cause !=
         Cause::Unexplained;
}

// First bring a triangle that gives the device's value over the pixel, then clear what hides it.
bool ChoiceSearch::mend(PixelXy pixel, int depth) {
  const Pixel actual = device_[indexOf(pixel, device_.size)];
  const std::size_t firstMove = moves_.size();
  const Goal confirm = [&] { return keepsOtherPixels(firstMove, depth); };
  if (uncover(pixel, kMaxOccluders, confirm)) return true;

  const auto gives = [&](std::uint32_t triangle) {
    return nearestAgreeing(fragmentsOf(triangle, pixel), actual) != nullptr;
  };
  return std::ranges::any_of(prediction_.index().near(pixel), [&](std::uint32_t triangle) {
    const auto primitive = prediction_.primitive(triangle);
    const bool mayGive = primitive->couldGive(pixel, actual) ||
                         (primitive->triangle().polygon.clipped && primitive->isNear(pixel) &&
                          givesByAnyTriangulation(*primitive, pixel, actual));
    return mayGive && tryMoves(triangle, pixel, [&] {
             return gives(triangle) && uncover(pixel, kMaxOccluders, confirm);
           });
  });
}

bool ChoiceSearch::uncover(PixelXy pixel, int occludersLeft, const Goal& then) {
  if (holds(pixel)) return then();
  if (occludersLeft == 0) return false;

  const Pixel actual = device_[indexOf(pixel, device_.size)];
  const std::vector<BoundedFragment> fragments = prediction_.fragmentsAt(pixel);
  const BoundedFragment* wanted = nearestAgreeing(fragments, actual);
  if (wanted == nullptr) return false;
  const auto hides = [&](const BoundedFragment& f) { return f.hides(*wanted); };
  const auto occluder = std::ranges::find_if(fragments, hides);
  return occluder != fragments.end() && tryMoves(occluder->triangle, pixel, [&] {
           return std::ranges::none_of(fragmentsOf(occluder->triangle, pixel), hides) &&
                  uncover(pixel, occludersLeft - 1, then);
         });
}

// Tries the ways to move a triangle's vertices, fewest first, until the goal is met.
bool ChoiceSearch::tryMoves(std::uint32_t triangle, PixelXy pixel, const Goal& goal) {
  const std::vector<Movable> vertices = movablesOf(triangle, pixel);
  for (int count = 1; count <= kMaxMovedAtOnce; ++count) {
    if (tryMoves(vertices, count, goal)) return true;
  }
  return false;
}

bool ChoiceSearch::tryMoves(std::span<const Movable> vertices, int count, const Goal& goal) {
  if (count == 0) return goal();
  const std::size_t before = moves_.size();
  for (std::size_t i = 0; i + count <= vertices.size(); ++i) {
    for (const Move& move : vertices[i]) {
      if (++tries_ > mostTries_) return false;
      moves_.push_back(apply(move));
      if (tryMoves(vertices.subspan(i + 1), count - 1, goal)) return true;
      undoTo(before);
    }
  }
  return false;
}

bool ChoiceSearch::keepsOtherPixels(std::size_t firstMove, int depth) {
  // With unsnapped planes a moved vertex changes coverage alone, and so only pixels near an edge.
  const bool snapped = prediction_.profile().planes == PlaneSource::Snapped;
  const std::size_t endMove = moves_.size();
  bool kept = true;
  for (std::size_t move = firstMove; move < endMove && kept; ++move) {
    const auto subject = moves_[move].subject;
    if (const auto* vertex = std::get_if<VertexKey>(&subject)) {
      kept = std::ranges::all_of(trianglesOf(*vertex), [&](std::uint32_t triangle) {
        return keepsPixelsOf(triangle, snapped, depth);
      });
    } else {
      kept = keepsPixelsOf(std::get<std::uint32_t>(subject), true, depth);
    }
  }
  if (!kept) undoTo(endMove);
  return kept;
}

bool ChoiceSearch::keepsPixelsOf(std::uint32_t triangle, bool valuesMove, int depth) {
  const DeviceProfile& profile = prediction_.profile();
  const auto primitive = prediction_.primitive(triangle);
  const TriangleSetup& moved = primitive->triangle();
  if (moved.polygon.count == 0) return true;
  const int bits = gridBits(profile);
  const int margin = TriangleIndex::marginSteps(profile) << (bits - profile.subpixelBits);
  const PixelBox box = samplesBetween(moved.low - margin, moved.high + margin, bits, device_.size);
  const glm::dvec2 sides = glm::max(box.max - box.min, 0);
  const int stride = 1 + static_cast<int>(std::sqrt(sides.x * sides.y / kInnerPixelsTried));

  for (PixelXy pixel = box.min; pixel.y <= box.max.y; ++pixel.y) {
    const bool triesInside = valuesMove && pixel.y % stride == 0;
    for (pixel.x = box.min.x; pixel.x <= box.max.x;) {
      const double inside = primitive->stepsInside(pixel);
      const double clearPx = (std::abs(inside) - 2 * edgeMarginSteps(profile)) * profile.stepPx();
      const bool isTried = clearPx <= 0 || (inside > 0 && triesInside);
      if (isTried && explained_[indexOf(pixel, device_.size)] && !holds(pixel) &&
          !(depth < kMaxChain && mend(pixel, depth + 1)))
        return false;
      // No edge is nearer than clearPx.
      pixel.x += static_cast<int>(std::clamp<double>(clearPx, 1, isTried ? stride : sides.x + 1));
    }
  }
  return true;
}

// Returns the opposite move, with which the caller can take this one back.
ChoiceSearch::Move ChoiceSearch::apply(const Move& move) {
  Move undo{move.subject};
  if (const auto* vertex = std::get_if<VertexKey>(&move.subject)) {
    undo.steps = presentSteps(*vertex);
    prediction_.moveVertex(*vertex, move.steps);
  } else {
    undo.triangulation = prediction_.triangulationOf(std::get<std::uint32_t>(move.subject));
    prediction_.triangulate(std::get<std::uint32_t>(move.subject), move.triangulation);
  }
  return undo;
}

void ChoiceSearch::undoTo(std::size_t moves) {
  for (; moves_.size() > moves; moves_.pop_back()) apply(moves_.back());
}

glm::ivec2 ChoiceSearch::presentSteps(const VertexKey& vertex) const {
  const VertexMoves& vertexMoves = prediction_.choices().vertexMoves;
  const auto moved = vertexMoves.find(vertex);
  return moved == vertexMoves.end() ? glm::ivec2() : moved->second;
}

// Those that can change what the triangle gives at this pixel.
std::vector<ChoiceSearch::Movable> ChoiceSearch::movablesOf(std::uint32_t triangle,
                                                            PixelXy pixel) const {
  const auto primitive = prediction_.primitive(triangle);
  std::vector<Movable> movables;
  const auto add = [&](Movable moves) {
    if (moves.empty()) return;
    const auto isSame = [&](const Move& other) { return other.subject == moves.front().subject; };
    if (std::ranges::none_of(moves_, isSame) &&
        std::ranges::none_of(movables, [&](const Movable& other) { return isSame(other.front()); }))
      movables.push_back(std::move(moves));
  };

  Movable others;
  for (const Triangulation triangulation : primitive->triangulations()) {
    if (triangulation != prediction_.triangulationOf(triangle))
      others.push_back({.subject = triangle, .triangulation = triangulation});
  }
  add(std::move(others));

  const VertexStage& stage = prediction_.setup().stage();
  const bool snapped = prediction_.profile().planes == PlaneSource::Snapped;
  for (const ClipVertex& vertex : verticesOf(primitive->triangle())) {
    // The bound on values already allows for a vertex made by clipping that is not on the grid.
    const bool movesValues =
        snapped && (!vertex.madeByClipping || isOnGrid(prediction_.setup(), vertex));
    if (!movesValues && !primitive->endsAnEdgeNear(vertex, pixel)) continue;
    auto [least, most] = stage.snapReach(vertex.clip, vertex.error);
    // Where a device's guard band ends is not measured, so a vertex made there may lie anywhere
    // along its edge, and be snapped either way.
    if (vertex.onGuardBand)
      std::tie(least, most) = std::pair(glm::min(least, -1), glm::max(most, 1));
    const VertexKey key(vertex.clip);
    Movable moves;
    for (const glm::ivec2 steps : stepsWithin({least, most})) {
      if (steps != presentSteps(key)) moves.push_back({key, steps});
    }
    add(std::move(moves));
  }
  return movables;
}

}  // namespace rp
