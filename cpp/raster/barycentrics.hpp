#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "numeric/word.hpp"
#include "raster/planes.hpp"

namespace rp {

// A corner that planes are built from, and how far from there a device may have it.
struct LooseCorner {
  glm::dvec2 px{0};
  double w = 1;
  glm::dvec2 slidePx{0};
  double relativeWError = 0;
};

using CornerValues = std::array<FloatRange, 3>;

// The weights of a triangle's corners across the screen, and the error of a value that is
// interpolated with them. docs/bounds.md derives the terms and names the symbols.
class Barycentrics {
 public:
  // Of the clipped polygon, from whose own corners a device may take its planes instead.
  struct Looseness {
    glm::dvec2 slidePx{0};
    double relativeWError = 0;
    double relativeValueError = 0;
    glm::dvec2 targetSizePx{0};
  };

  // What is the same for every value at one place.
  struct At {
    glm::dvec3 b{0};
    double q = 1;
    bool bounded = false;
    double leastQ = 0;
    glm::dvec2 slidePx{0};
    glm::dvec3 perSize{0};
    glm::dvec3 perDifference{0};
    glm::dvec3 perRadius{0};
  };

  Barycentrics() = default;  // of which nothing is known
  Barycentrics(const std::array<LooseCorner, 3>& corners, Interpolation interpolation);
  // Until this is called, only nominal values can be had.
  void bound(const std::array<LooseCorner, 3>& corners, const Looseness& looseness);

  bool exists() const { return exists_; }
  At at(glm::dvec2 px) const;
  // The weights of the second and the third corner and the sum of all, as `at` has them, for one
  // place or for a vector of them.
  template <class Doubles>
  [[gnu::always_inline]] std::array<Doubles, 3> weightsAt(const Doubles& x,
                                                          const Doubles& y) const {
    const auto weight = [&](int i) {
      return atOrigin_[i] + perX_[i] * (x - originPx_.x) + perY_[i] * (y - originPx_.y);
    };
    return {weight(1), weight(2), weight(0) + weight(1) + weight(2)};
  }
  // For a place that is itself only known to within `withinPx`.
  At boundedAt(glm::dvec2 px, double withinPx = 0) const;

  static double value(const At& at, glm::dvec3 values) {
    return values.x + (at.b.y * (values.y - values.x) + at.b.z * (values.z - values.x)) / at.q;
  }
  FloatRange range(const At& at, const CornerValues& values) const;
  // Per pixel, of a value that is linear on the screen.
  glm::dvec2 slope(glm::dvec3 values) const;

 private:
  bool exists_ = false;
  bool perspective_ = true;
  glm::dvec2 originPx_{0};
  glm::dvec3 atOrigin_{1, 0, 0};
  glm::dvec3 perX_{0};
  glm::dvec3 perY_{0};

  bool bounded_ = false;
  Looseness looseness_;
  glm::dvec3 slideX_{0};  // for each unit of b
  glm::dvec3 slideY_{0};
  glm::dvec3 reach_{0};
  glm::dvec3 relativeWError_{0};
};

}  // namespace rp
