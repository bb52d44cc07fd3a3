#pragma once

#include <limits>

#include "base/buffer.hpp"
#include "raster/setup.hpp"

namespace rp {

// One SIMD register. A vertex outside the clip volume has kOutside as X and its outcode as Y.
struct ProjectedVertex {
  static constexpr std::int32_t kOutside = std::numeric_limits<std::int32_t>::min();

  GridPoint grid;
  float depth;
  float w;

  bool isOutside() const { return grid.x == kOutside; }
  int outcode() const { return isOutside() ? grid.y : 0; }
};

// Every vertex of a frame through the vertex stage, once, for passes over all triangles.
class ProjectedVertices {
 public:
  explicit ProjectedVertices(const Setup& setup);

  const ProjectedVertex& operator[](std::uint32_t vertex) const { return vertices_[vertex]; }

  bool needsClipping(const Triangle& triangle) const {
    return std::ranges::any_of(triangle,
                               [&](std::uint32_t vertex) { return vertices_[vertex].isOutside(); });
  }

  // Reads all that is kept of a vertex, to bring it into the cache.
  std::int32_t touch(std::uint32_t vertex) const {
    return vertices_[vertex].grid.x ^
           (windows_.empty() ? 0 : simd::load<std::int32_t>(&windows_[vertex]));
  }

  // For a vertex inside the clip volume.
  ScreenCorner corner(std::uint32_t vertex) const {
    const ProjectedVertex& projected = vertices_[vertex];
    if (windows_.empty())
      return {glm::dvec2(projected.grid) * gridStepPx_, projected.depth, projected.w};
    return {stage_->upright(windows_[vertex]), projected.depth, projected.w};
  }

 private:
  void projectOne(const Setup& setup, std::uint32_t vertex);
  void projectRun(const Setup& setup, std::uint32_t first, std::uint32_t end);

  const VertexStage* stage_;
  double gridStepPx_;
  Buffer<ProjectedVertex> vertices_;
  Buffer<glm::vec2> windows_;  // only for unsnapped planes
};

}  // namespace rp
