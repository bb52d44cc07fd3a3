#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "raster/setup.hpp"

namespace rp {

// How far a conforming device may be from the prediction at one pixel.
struct PixelBound {
  glm::dvec3 color{};
  glm::dvec3 position{};
  double depth = 0;  // also decides depth ties, so it is there even when depth is not judged
  Readback judged;
};

// The part of every bound that follows from the value alone. Most pixels agree within it, which
// spares working out the rest.
PixelBound leastBound(const Pixel& value, const Readback& judged);

// Each judged value is within its bound, and an id's is 0. Never true of a non-finite `actual`.
bool agrees(const Pixel& expected, const PixelBound& bound, const Pixel& actual);

// Bounds float32 error over one triangle, from operation counts and the triangle's conditioning.
// docs/bounds.md has the derivation and uses the same symbols.
class ErrorModel {
 public:
  // `planeVertices` are the three that the planes were built from. `slackSteps` also lets every one
  // of them move that far, which only serves to rule out a search.
  ErrorModel(const Setup& setup, const TriangleSetup& triangle, const ClipTriangle& planeVertices,
             double slackSteps = 0);

  PixelBound at(PixelXy pixel, const Pixel& value) const;

 private:
  struct Attribute {
    std::array<glm::dvec3, 3> atCorner;
    glm::dvec3 clippingError;  // from blending it at a vertex made by clipping
  };

  struct Corner {
    Linear weight{};           // b: the barycentric coordinate over w
    Linear depthWeight{};      // the same, unless interpolation is affine
    glm::dvec2 steepness{};    // G: the size of the terms that its gradient is summed from
    glm::dvec2 shiftTimesW{};  // how far the corner may lie from its place, in pixels times w
    double wRelativeError = 0;
    double w = 0;
    double depthTimesW = 0;
    double depthErrorTimesW = 0;
  };

  struct Sample;
  struct Interval {
    glm::dvec3 value;
    glm::dvec3 error;
  };

  void measureCorner(const Setup& setup, int index, const ClipVertex& vertex,
                     const PlaneCorner& plane, double slackSteps);
  Interval interpolate(const Attribute& attribute, const Sample& sample) const;
  double depthError(const Sample& sample) const;
  double lightError(const Interval& position, const Interval& normal, double& light) const;

  const Frame* frame_;
  const Material* material_;
  Readback judged_;
  bool hasArea_ = false;
  glm::dvec2 originPx_{};
  glm::dvec2 anchorsLowPx_{};  // around every point from which a plane may be evaluated
  glm::dvec2 anchorsHighPx_{};
  glm::dvec2 steepness_{};  // the sum of the barycentric coordinates' absolute gradients
  double maxShiftPx_ = 0;
  std::array<Corner, 3> corners_;
  Attribute position_{}, normal_{}, color_{};
  glm::dvec3 flatColor_{};
};

}  // namespace rp
