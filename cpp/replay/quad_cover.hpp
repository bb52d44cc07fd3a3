#pragma once

#include <functional>

#include "raster/shape.hpp"
#include "replay/sample_merger.hpp"

namespace rp {

// Finds the samples that a nominal shape covers, and their depths, a quad at a time. It is the
// quick twin of FragmentShading::fragmentAt.
class QuadCover {
 public:
  QuadCover(const cmd::Draw& draw, const Device& device, int samples);

  // Visits each quad that has a covered sample. The first row is even.
  void forEachQuad(const Shape& shape, int firstRow, int endRow,
                   const std::function<void(const CoveredQuad&)>& visit) const;

 private:
  class Edges;

  QuadMask coveredPlainly(const Shape& shape, glm::ivec2 origin) const;
  void setDepths(const Shape& shape, CoveredQuad& quad) const;

  int samples_;
  bool needsDepths_;
  float nearDepth_;
  float farDepth_;
  QuadMask enabled_;
  // Of a pixel's samples or, with one sample a pixel, of a quad's pixels.
  simd::I32x4 acrossEighths_{};
  simd::I32x4 downEighths_{};
  std::array<double, 4> depthAcrossPx_{};
  std::array<double, 4> depthDownPx_{};
};

}  // namespace rp
