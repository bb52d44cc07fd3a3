#include "judge/triangle_index.hpp"

namespace rp {

TriangleIndex::TriangleIndex(const Setup& setup) {
  const Frame& frame = setup.frame();
  for (int shift = 3; grids_.empty() || grids_.back().cells.size() > 1; ++shift) {
    const Size size{((frame.size.width - 1) >> shift) + 1, ((frame.size.height - 1) >> shift) + 1};
    grids_.push_back({shift, size, std::vector<std::vector<std::uint32_t>>(size.pixelCount())});
  }

  const int bits = gridBits(setup.profile());
  const int margin = 2 << (bits - setup.profile().subpixelBits);
  const std::vector<ProjectedVertex> vertices = setup.projectVertices();
  for (std::uint32_t triangle = 0; triangle < frame.triangleCount(); ++triangle) {
    const auto [i, j, k] = frame.triangles[triangle];
    const ProjectedVertex& a = vertices[i];
    const ProjectedVertex& b = vertices[j];
    const ProjectedVertex& c = vertices[k];
    if ((a.outcode & b.outcode & c.outcode) != 0) continue;

    GridPoint low = glm::min(a.grid, glm::min(b.grid, c.grid));
    GridPoint high = glm::max(a.grid, glm::max(b.grid, c.grid));
    if ((a.outcode | b.outcode | c.outcode) != 0) {
      const TriangleSetup clipped = setup(triangle);
      if (clipped.polygon.count == 0) continue;
      low = clipped.low;
      high = clipped.high;
    }
    add(triangle, samplesBetween(low - margin, high + margin, bits, frame.size));
  }
}

void TriangleIndex::add(std::uint32_t triangle, const PixelBox& box) {
  if (box.empty()) return;
  for (Grid& grid : grids_) {
    const PixelBox cells{box.min >> grid.cellShift, box.max >> grid.cellShift};
    if (cells.max.x - cells.min.x > 1 || cells.max.y - cells.min.y > 1) continue;
    cells.forEach([&](glm::ivec2 cell) {
      grid.cells[indexOf(cell, grid.size)].push_back(static_cast<std::uint32_t>(entries_.size()));
    });
    break;
  }
  entries_.push_back({triangle, box});
}

std::vector<std::uint32_t> TriangleIndex::near(PixelXy pixel) const {
  std::vector<std::uint32_t> triangles;
  for (const Grid& grid : grids_) {
    for (const std::uint32_t entry : grid.cells[indexOf(pixel >> grid.cellShift, grid.size)]) {
      if (entries_[entry].box.contains(pixel)) triangles.push_back(entries_[entry].triangle);
    }
  }
  std::ranges::sort(triangles);
  return triangles;
}

}  // namespace rp
