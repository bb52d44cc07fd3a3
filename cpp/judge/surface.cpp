#include "judge/surface.hpp"

#include <glm/geometric.hpp>
#include <limits>

#include "raster/shade.hpp"

namespace rp {
namespace {

// Twice the triangle's area; positive when it is clockwise on the screen.
double clockwiseArea(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Positive on the inside of a clockwise polygon's edge.
double distanceFromEdge(glm::dvec2 from, glm::dvec2 to, glm::dvec2 sample) {
  return clockwiseArea(from, to, sample) / glm::distance(from, to);
}

template <class Visit>
void forEachThree(int count, Visit visit) {
  for (int c = 2; c < count; ++c) {
    for (int b = 1; b < c; ++b) {
      for (int a = 0; a < b; ++a) visit(a, b, c);
    }
  }
}

}  // namespace

const Fragment* nearestAgreeing(const std::vector<Fragment>& fragments, const Pixel& actual) {
  const Fragment* nearest = nullptr;
  for (const Fragment& fragment : fragments) {
    const bool nearer = nearest == nullptr || fragment.nearestDepth() < nearest->nearestDepth();
    if (nearer && fragment.agreesWith(actual)) nearest = &fragment;
  }
  return nearest;
}

const std::shared_ptr<const Surface>& SurfaceCache::operator[](std::uint32_t triangle) {
  constexpr std::uint32_t kSlots = 2039;
  slots_.resize(kSlots);
  std::shared_ptr<const Surface>& cached = slots_[triangle % kSlots];
  if (!cached) filledSlots_.push_back(triangle % kSlots);
  if (!cached || cached->triangle().triangle != triangle)
    cached = std::make_shared<const Surface>(*setup_, triangle);
  return cached;
}

void SurfaceCache::clear() {
  for (const std::uint32_t slot : filledSlots_) slots_[slot].reset();
  filledSlots_.clear();
}

Surface::Surface(const Setup& setup, std::uint32_t triangle)
    : setup_(&setup), triangle_(setup(triangle)) {
  for (int i = 0; i < triangle_.polygon.count; ++i) {
    outlinePx_[i] = setup.stage().snappedPx(triangle_.polygon.storage[i].clip);
    if (i >= 2) clockwiseArea_ += clockwiseArea(outlinePx_[0], outlinePx_[i - 1], outlinePx_[i]);
  }
  bool clockwise = false;
  bool anticlockwise = false;
  forEachThree(triangle_.polygon.count, [&](int a, int b, int c) {
    const double area = clockwiseArea(outlinePx_[a], outlinePx_[b], outlinePx_[c]);
    clockwise = clockwise || area > 0;
    anticlockwise = anticlockwise || area < 0;
  });
  dented_ = clockwise && anticlockwise;
}

Surface::Fans Surface::fansCovering(PixelXy pixel) const {
  const bool predicted = covers(pixel);
  Fans fans{predicted, predicted};
  if (!dented_ || !triangle_.planes) return fans;

  const int count = triangle_.polygon.count;
  const Cull cull = setup_->frame().drawOf(triangle_.triangle).material.cull;
  const auto grid = [&](int i) {
    return setup_->stage().toGrid(triangle_.polygon.storage[i % count].clip);
  };
  for (int start = 1; start < count; ++start) {
    bool covered = false;
    for (int i = start + 1; i + 1 < start + count && !covered; ++i) {
      const auto piece = Piece::make(grid(start), grid(i), grid(i + 1), cull);
      covered = piece && rp::covers(piece->edges(setup_->profile()), pixel);
    }
    fans = {fans.some || covered, fans.every && covered};
  }
  return fans;
}

template <class Visit>
void Surface::forEachDistance(PixelXy pixel, Visit visit) const {
  const glm::dvec2 sample = glm::dvec2(pixel) + 0.5;
  const int count = triangle_.polygon.count;
  const double stepsPerPx = (clockwiseArea_ < 0 ? -1 : 1) / setup_->profile().stepPx();
  for (int i = 0; i < count; ++i) {
    const glm::dvec2 next = outlinePx_[(i + 1) % count];
    if (next != outlinePx_[i]) visit(distanceFromEdge(outlinePx_[i], next, sample) * stepsPerPx);
  }
}

std::vector<double> Surface::edgeDistances(PixelXy pixel) const {
  std::vector<double> distances;
  forEachDistance(pixel, [&](double distance) { distances.push_back(distance); });
  return distances;
}

double Surface::stepsInside(PixelXy pixel) const {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  if (triangle_.polygon.count == 0) return -kFar;
  double least = clockwiseArea_ == 0 ? 0 : kFar;
  forEachDistance(pixel, [&](double distance) { least = std::min(least, distance); });
  return dented_ && least < 0 ? std::min(0.0, stepsInsideHull(pixel)) : least;
}

// The hull is the union of the triangles between any three vertices.
double Surface::stepsInsideHull(PixelXy pixel) const {
  const glm::dvec2 sample = glm::dvec2(pixel) + 0.5;
  double mostPx = -std::numeric_limits<double>::infinity();
  forEachThree(triangle_.polygon.count, [&](int a, int b, int c) {
    const double area = clockwiseArea(outlinePx_[a], outlinePx_[b], outlinePx_[c]);
    if (area == 0) return;
    const auto insidePx = [&](int from, int to) {
      return distanceFromEdge(outlinePx_[from], outlinePx_[to], sample) * (area < 0 ? -1 : 1);
    };
    mostPx = std::max(mostPx, std::min({insidePx(a, b), insidePx(b, c), insidePx(c, a)}));
  });
  return mostPx / setup_->profile().stepPx();
}

Fragment Surface::fragmentOf(const Planes& planes, const ErrorModel& errors, PixelXy pixel) const {
  const Pixel value =
      Shader(setup_->frame(), setup_->profile().api, triangle_.triangle, planes).pixelAt(pixel);
  return {triangle_.triangle, value, errors.at(pixel, value)};
}

Fragment Surface::fragmentAt(PixelXy pixel) const {
  if (!errors_) errors_.emplace(*setup_, triangle_, triangle_.corners);
  return fragmentOf(*triangle_.planes, *errors_, pixel);
}

std::vector<Fragment> Surface::fragmentsOfClippedPlanes(PixelXy pixel) const {
  std::vector<Fragment> fragments;
  if (!triangle_.polygon.clipped) return fragments;
  const auto vertices = triangle_.polygon.vertices();
  const auto grid = [&](int i) { return setup_->stage().toGrid(vertices[i].clip); };
  forEachThree(triangle_.polygon.count, [&](int a, int b, int c) {
    const auto piece = Piece::make(grid(a), grid(b), grid(c), Cull::None);
    if (!piece || !rp::covers(piece->edges(setup_->profile()), pixel)) return;
    const ClipTriangle three = {vertices[a], vertices[b], vertices[c]};
    const auto planes =
        Planes::make(setup_->planeCorners(three), triangle_.box.min, setup_->frame().interpolation);
    if (planes)
      fragments.push_back(fragmentOf(*planes, ErrorModel(*setup_, triangle_, three), pixel));
  });
  return fragments;
}

bool Surface::couldGive(PixelXy pixel, const Pixel& actual) const {
  const Frame& frame = setup_->frame();
  const auto id = static_cast<float>(frame.drawOf(triangle_.triangle).id);
  if ((frame.readback.id && id != actual.id) || stepsInside(pixel) < -kEdgeMarginSteps) {
    return false;
  }
  if (!triangle_.planes) return true;
  const ErrorModel loose(*setup_, triangle_, triangle_.corners, 2 * kEdgeMarginSteps);
  return fragmentOf(*triangle_.planes, loose, pixel).agreesWith(actual);
}

}  // namespace rp
