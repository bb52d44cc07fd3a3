#include "raster/outline.hpp"

#include <glm/common.hpp>
#include <glm/ext/vector_int2_sized.hpp>

#include "raster/coverage.hpp"

namespace rp {
namespace {

// Far beyond any guard band. An edge function stays below 2^58.
constexpr double kOutlineLimitPx = 32768;

struct AreaRange {
  std::int64_t low;
  std::int64_t high;
};

// Twice the area of the triangle that an edge makes with a third point.
AreaRange areaWith(const GridBox& from, const GridBox& to, const GridBox& third) {
  const auto product = [&](int fromAxis, int toAxis) {
    const std::int64_t a = from.low[fromAxis] - third.high[fromAxis];
    const std::int64_t b = from.high[fromAxis] - third.low[fromAxis];
    const std::int64_t c = to.low[toAxis] - third.high[toAxis];
    const std::int64_t d = to.high[toAxis] - third.low[toAxis];
    if (a == b && c == d) return AreaRange{a * c, a * c};
    const auto [low, high] = std::minmax({a * c, a * d, b * c, b * d});
    return AreaRange{low, high};
  };
  const AreaRange first = product(0, 1);
  const AreaRange second = product(1, 0);
  return {first.low - second.high, first.high - second.low};
}

}  // namespace

GridBox GridBox::between(glm::dvec2 lowPx, glm::dvec2 highPx) {
  const auto units = [](glm::dvec2 px) {
    const auto held = [](double x) {
      return x > -kOutlineLimitPx ? std::min(x, kOutlineLimitPx) : -kOutlineLimitPx;
    };
    return glm::ivec2(
        glm::floor(glm::dvec2(held(px.x), held(px.y)) * double{kOutlineUnitsPerPx} + 0.5));
  };
  return {units(lowPx), units(highPx)};
}

void Outline::add(const GridBox& corner) {
  const bool repeats =
      count_ > 0 && corner.isPoint() && (corner == corners_[count_ - 1] || corner == corners_[0]);
  if (!repeats && count_ < Polygon::kCapacity) corners_[count_++] = corner;
}

void Outline::close(FillRule rule, bool anyFan) {
  rule_ = rule;
  anyFan_ = anyFan;
  AreaRange whole{0, 0};
  for (int i = 1; i + 1 < count_; ++i) {
    const AreaRange part = areaWith(corners_[i], corners_[i + 1], corners_[0]);
    whole = {whole.low + part.low, whole.high + part.high};
  }
  mayWindForward_ = whole.high > 0;
  mayWindBackward_ = whole.low < 0;
  for (int i = 0; i < count_; ++i) {
    const glm::ivec2 size = corners_[i].high - corners_[i].low;
    radiusPx_ = std::max(radiusPx_, 0.5 * std::max(size.x, size.y) / kOutlineUnitsPerPx);
    if (count_ == 3) continue;
    const AreaRange turn =
        areaWith(corners_[(i + 1) % count_], corners_[(i + 2) % count_], corners_[i]);
    mayBeConcave_ =
        mayBeConcave_ || (mayWindForward_ && turn.low < 0) || (mayWindBackward_ && turn.high > 0);
  }
}

Cover Outline::side(int from, int to, glm::ivec2 sample, bool forward) const {
  const GridBox& start = corners_[forward ? from : to];
  const GridBox& end = corners_[forward ? to : from];
  const AreaRange area = areaWith(start, end, {sample, sample});
  if (area.low > 0) return Cover::Surely;
  if (area.high < 0) return Cover::No;
  if (area.low != area.high) return Cover::Possibly;
  return ownsSamples(rule_, start.low.y - end.low.y, end.low.x - start.low.x) ? Cover::Surely
                                                                              : Cover::No;
}

Cover Outline::inTriangle(int a, int b, int c, glm::ivec2 sample, bool forward) const {
  Cover cover = side(a, b, sample, forward);
  if (cover != Cover::No) cover = std::min(cover, side(b, c, sample, forward));
  return cover == Cover::No ? cover : std::min(cover, side(c, a, sample, forward));
}

Cover Outline::cover(glm::ivec2 sample, bool forward) const {
  if (count_ == 3) return inTriangle(0, 1, 2, sample, forward);
  // Inside every outer edge, it does not matter which triangle of the fan takes the sample.
  Cover outer = count_ > 3 ? Cover::Surely : Cover::No;
  for (int i = 0; i < count_ && outer != Cover::No; ++i)
    outer = std::min(outer, side(i, (i + 1) % count_, sample, forward));
  if (outer == Cover::Surely || !mayBeConcave_) return outer;

  // Snapping may have made it concave, and then it matters where a device starts its fan.
  Cover least = Cover::Surely;
  Cover most = Cover::No;
  for (int first = 0; first < (anyFan_ ? count_ : 1); ++first) {
    Cover fan = Cover::No;
    for (int i = first + 1; i + 1 < first + count_ && fan != Cover::Surely; ++i)
      fan = std::max(fan, inTriangle(first, i % count_, (i + 1) % count_, sample, forward));
    least = std::min(least, fan);
    most = std::max(most, fan);
  }
  return least == most ? most : Cover::Possibly;
}

std::span<const Outline::EdgeFunction> Outline::edgeFunctions(bool forward,
                                                              EdgeFunctions& storage) const {
  if (mayBeConcave_ || radiusPx_ > 0 || count_ < 3) return {};
  for (int i = 0; i < count_; ++i) {
    const int next = i + 1 < count_ ? i + 1 : 0;
    const glm::i64vec2 start(corners_[forward ? i : next].low);
    const glm::i64vec2 end(corners_[forward ? next : i].low);
    const std::int64_t perX = start.y - end.y;
    const std::int64_t perY = end.x - start.x;
    storage[i] = {start.x * end.y - start.y * end.x - (ownsSamples(rule_, perX, perY) ? 0 : 1),
                  perX, perY};
  }
  return std::span(storage).first(count_);
}

glm::dvec2 Outline::spanPx(double fromYPx, double toYPx) const {
  const double from = fromYPx - radiusPx_;
  const double to = toYPx + radiusPx_;
  glm::dvec2 span(kOutlineLimitPx, -kOutlineLimitPx);
  for (int i = 0; i < count_; ++i) {
    for (int j = 0; j < i; ++j) {
      const glm::dvec2 a = corners_[i].centerPx();
      const glm::dvec2 b = corners_[j].centerPx();
      if (std::max(a.y, b.y) < from || std::min(a.y, b.y) > to) continue;
      for (const auto& [end, y] :
           {std::pair(a, std::clamp(a.y, from, to)), std::pair(b, std::clamp(b.y, from, to))}) {
        const double x = y == end.y ? end.x : a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
        span = {std::min(span.x, x - radiusPx_), std::max(span.y, x + radiusPx_)};
      }
    }
  }
  return span;
}

}  // namespace rp
