#include "judge/primitive.hpp"

#include <bit>
#include <glm/geometric.hpp>
#include <limits>
#include <utility>

#include "raster/interpolate.hpp"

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

// In front of the eye, and no more than half a viewport outside it.
bool isBesideTheView(const ClipVertex& corner) {
  return std::max(std::abs(corner.clip.x), std::abs(corner.clip.y)) < 2 * corner.clip.w;
}

template <class Visit>
void forEachThree(int count, Visit visit) {
  for (int c = 2; c < count; ++c) {
    for (int b = 1; b < c; ++b) {
      for (int a = 0; a < b; ++a) visit(a, b, c);
    }
  }
}

using PrimitiveSlots = std::vector<std::shared_ptr<const Primitive>>;

// The slot that holds a triangle, or else the free one where it belongs.
std::uint32_t slotOf(const PrimitiveSlots& slots, std::uint32_t triangle) {
  const auto last = static_cast<std::uint32_t>(slots.size() - 1);
  std::uint32_t slot = triangle * 0x9e3779b1U >> std::countl_zero(last);
  while (slots[slot] && slots[slot]->triangle().triangle != triangle) slot = (slot + 1) & last;
  return slot;
}

bool mayShareAPixel(const Primitive& a, const Primitive& b) {
  const PixelBox& box = a.triangle().box;
  return b.triangle().polygon.count > 0 &&
         !PixelBox{box.min - 2, box.max + 2}.within(b.triangle().box).empty();
}

}  // namespace

const BoundedFragment* nearestAgreeing(const std::vector<BoundedFragment>& fragments,
                                       const Pixel& actual) {
  const BoundedFragment* nearest = nullptr;
  for (const BoundedFragment& fragment : fragments) {
    const bool nearer = nearest == nullptr || fragment.nearestDepth() < nearest->nearestDepth();
    if (nearer && fragment.agreesWith(actual)) nearest = &fragment;
  }
  return nearest;
}

// A hash table that is at most half full. Each pixel asks for all the triangles over it, so those
// are never dropped, however many they are: the next pixel would have to make every one again.
const std::shared_ptr<const Primitive>& PrimitiveCache::operator[](std::uint32_t triangle) {
  constexpr std::size_t kLeastSlots = 4096;
  if (slots_.empty()) slots_.resize(kLeastSlots);
  if (const auto& cached = slots_[slotOf(slots_, triangle)]) return cached;

  const auto insert = [&](std::shared_ptr<const Primitive> primitive) {
    filledSlots_.push_back(slotOf(slots_, primitive->triangle().triangle));
    slots_[filledSlots_.back()] = std::move(primitive);
  };
  auto made = std::make_shared<const Primitive>(*setup_, triangle);
  if (2 * filledSlots_.size() >= slots_.size()) {
    PrimitiveSlots kept = std::exchange(slots_, {});
    std::erase_if(kept,
                  [&](const auto& other) { return !other || !mayShareAPixel(*made, *other); });
    slots_.resize(std::max(kLeastSlots, std::bit_ceil(4 * kept.size())));
    filledSlots_.clear();
    for (auto& primitive : kept) insert(std::move(primitive));
  }
  insert(std::move(made));
  return slots_[filledSlots_.back()];
}

void PrimitiveCache::clear() {
  for (const std::uint32_t slot : filledSlots_) slots_[slot].reset();
  filledSlots_.clear();
}

Primitive::Primitive(const Setup& setup, std::uint32_t triangle)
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
  concave_ = clockwise && anticlockwise;
}

template <class Visit>
void Primitive::forEachDistance(PixelXy pixel, Visit visit) const {
  const glm::dvec2 sample = glm::dvec2(pixel) + 0.5;
  const int count = triangle_.polygon.count;
  const double stepsPerPx = (clockwiseArea_ < 0 ? -1 : 1) / setup_->profile().stepPx();
  for (int i = 0; i < count; ++i) {
    const glm::dvec2 next = outlinePx_[(i + 1) % count];
    if (next != outlinePx_[i]) visit(distanceFromEdge(outlinePx_[i], next, sample) * stepsPerPx);
  }
}

std::vector<double> Primitive::edgeDistances(PixelXy pixel) const {
  std::vector<double> distances;
  forEachDistance(pixel, [&](double distance) { distances.push_back(distance); });
  return distances;
}

double Primitive::stepsInside(PixelXy pixel) const {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  if (triangle_.polygon.count == 0) return -kFar;
  double least = clockwiseArea_ == 0 ? 0 : kFar;
  forEachDistance(pixel, [&](double distance) { least = std::min(least, distance); });
  return concave_ && least < 0 ? std::min(0.0, stepsInsideHull(pixel)) : least;
}

bool Primitive::endsAnEdgeNear(const ClipVertex& vertex, PixelXy pixel) const {
  const int count = triangle_.polygon.count;
  const double marginPx = 2 * edgeMarginSteps(setup_->profile()) * setup_->profile().stepPx();
  for (int i = 0; i < count; ++i) {
    if (triangle_.polygon.storage[i].clip != vertex.clip) continue;
    for (const int other : {(i + 1) % count, (i + count - 1) % count}) {
      // An edge of no length has no distance, and may get any direction.
      if (!(std::abs(distanceFromEdge(outlinePx_[i], outlinePx_[other], glm::dvec2(pixel) + 0.5)) >
            marginPx))
        return true;
    }
  }
  return false;
}

// The hull is the union of the triangles between any three vertices.
double Primitive::stepsInsideHull(PixelXy pixel) const {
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

Pixel Primitive::valueAt(const Planes& planes, PixelXy pixel) const {
  return shadePixel(*setup_, triangle_.triangle, planes, pixel);
}

ClipTriangle Primitive::largestPart() const {
  const auto vertices = triangle_.polygon.vertices();
  ClipTriangle largest = {vertices[0], vertices[1], vertices[2]};
  double largestArea = 0;
  forEachThree(triangle_.polygon.count, [&](int a, int b, int c) {
    const double area = std::abs(clockwiseArea(outlinePx_[a], outlinePx_[b], outlinePx_[c]));
    if (area <= largestArea) return;
    largestArea = area;
    largest = {vertices[a], vertices[b], vertices[c]};
  });
  return largest;
}

BoundedFragment Primitive::fragmentAt(PixelXy pixel) const {
  if (!errors_) errors_.emplace(*setup_, triangle_, triangle_.corners);
  const Pixel value = valueAt(*triangle_.planes, pixel);
  PixelBound bound = errors_->at(pixel, value);
  // A device may well take its planes from corners that lie just outside the view.
  if (!triangle_.polygon.clipped || std::ranges::all_of(triangle_.corners, isBesideTheView))
    return {triangle_.triangle, value, bound};

  // Corners far outside the view can make planes as ill-conditioned as one likes, and no device has
  // to use them. So their bound counts only as far as it is narrow. Beyond that, the bound is the
  // clipped polygon's.
  const PixelBound narrow = narrowPart(value, bound);
  if (narrow.color != bound.color || narrow.position != bound.position ||
      narrow.depth != bound.depth) {
    if (!polygonErrors_)
      polygonErrors_ = std::make_unique<ErrorModel>(*setup_, triangle_, largestPart());
    const PixelBound ofPolygon = polygonErrors_->at(pixel, value);
    bound.color = glm::clamp(ofPolygon.color, narrow.color, bound.color);
    bound.position = glm::clamp(ofPolygon.position, narrow.position, bound.position);
    bound.depth = glm::clamp(ofPolygon.depth, narrow.depth, bound.depth);
  }
  return {triangle_.triangle, value, bound};
}

std::vector<Triangulation> Primitive::triangulations() const {
  std::vector<Triangulation> all = {kAsPredicted};
  const int count = triangle_.polygon.count;
  if (!triangle_.polygon.clipped || count == 0) return all;
  all.push_back(kByOutline);
  // A triangle has one fan, and a quadrilateral has two.
  for (int start = 0; start < (count > 4 ? count : count - 2); ++start) all.push_back(start);
  return all;
}

const std::vector<Primitive::FanPart>& Primitive::fanFrom(int start) const {
  const int count = triangle_.polygon.count;
  fans_.resize(count);
  if (fans_[start]) return *fans_[start];

  std::vector<FanPart>& parts = fans_[start].emplace();
  const BoundPass& pass = setup_->pass();
  const auto vertex = [&](int i) { return triangle_.polygon.storage[i % count]; };
  for (int i = start + 1; i + 1 < start + count; ++i) {
    const ClipTriangle three = {vertex(start), vertex(i), vertex(i + 1)};
    const auto grid = [&](int corner) { return setup_->stage().toGrid(three[corner].clip); };
    const auto onGrid =
        GridTriangle::make(grid(0), grid(1), grid(2), pass.drawOf(triangle_.triangle).cull);
    if (!onGrid) continue;
    if (const auto planes =
            Planes::make(setup_->planeCorners(three), triangle_.box.min, pass.interpolation)) {
      parts.push_back(
          {onGrid->edges(setup_->profile()), *planes, ErrorModel(*setup_, triangle_, three)});
    }
  }
  return parts;
}

// By the winding number, which is the sum over any fan of the parts that cover the sample, each
// counted by its orientation. It must have the sign of the triangle that the planes come from.
bool Primitive::outlineCovers(PixelXy pixel) const {
  // Snapping turns over nothing that is wider than this.
  if (stepsInside(pixel) > edgeMarginSteps(setup_->profile())) return covers(pixel);

  const auto grid = [&](int i) {
    return setup_->stage().toGrid(triangle_.polygon.storage[i].clip);
  };
  int clockwiseTurns = 0;
  for (int i = 2; i < triangle_.polygon.count; ++i) {
    const auto onGrid = GridTriangle::make(grid(0), grid(i - 1), grid(i), Cull::None);
    if (onGrid && rp::covers(onGrid->edges(setup_->profile()), pixel))
      clockwiseTurns += clockwiseArea(outlinePx_[0], outlinePx_[i - 1], outlinePx_[i]) > 0 ? 1 : -1;
  }
  const auto& [a, b, c] = setup_->planeCorners(triangle_.corners);
  const double clockwise = glm::dot(a.image, glm::cross(b.image, c.image));
  return clockwiseTurns * clockwise > 0 && !triangle_.discards(triangle_.planes->depthAt(pixel)) &&
         !culls(setup_->pass().drawOf(triangle_.triangle).cull, clockwise < 0);
}

void Primitive::addFragments(Triangulation triangulation, PixelXy pixel,
                             std::vector<BoundedFragment>& list) const {
  if (triangulation < 0) {
    if (triangle_.planes && (triangulation == kByOutline ? outlineCovers(pixel) : covers(pixel)))
      list.push_back(fragmentAt(pixel));
    return;
  }
  for (const FanPart& part : fanFrom(triangulation)) {
    if (!rp::covers(part.edges, pixel)) continue;
    const Pixel value = valueAt(part.planes, pixel);
    if (!triangle_.discards(value.depth))
      list.push_back({triangle_.triangle, value, part.errors.at(pixel, value)});
  }
}

bool Primitive::couldGive(PixelXy pixel, const Pixel& actual) const {
  const BoundPass& pass = setup_->pass();
  const auto id = static_cast<float>(pass.drawOf(triangle_.triangle).id);
  if ((pass.readback.id && id != actual.id) || !isNear(pixel)) return false;
  if (!triangle_.planes) return true;
  if (setup_->profile().planes == PlaneSource::Unsnapped)
    return fragmentAt(pixel).agreesWith(actual);
  const ErrorModel loose(*setup_, triangle_, triangle_.corners,
                         2 * edgeMarginSteps(setup_->profile()));
  const Pixel value = valueAt(*triangle_.planes, pixel);
  return agrees(value, loose.at(pixel, value), actual);
}

}  // namespace rp
