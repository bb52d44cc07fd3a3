#include "judge/triangle_index.hpp"

namespace rp {

TriangleIndex::TriangleIndex(const Setup& setup)
    : bins_(setup, ProjectedVertices(setup), marginSteps(setup.profile())),
      tiles_(bins_.tiles().pixelCount()) {}

std::vector<std::uint32_t> TriangleIndex::near(PixelXy pixel) const {
  constexpr Size kCells{kCellsPerSide, kCellsPerSide};
  const std::size_t tile = indexOf(pixel >> kTileShift, bins_.tiles());
  Cells& cells = tiles_[tile];
  std::call_once(cells.filed, [&] {
    cells.small.resize(kCells.pixelCount());
    bins_.forEachIn(tile, [&](const Bins::Entry& entry) {
      const PixelBox touched{entry.box().min >> kCellShift, entry.box().max >> kCellShift};
      if (touched.max.x - touched.min.x > 1 || touched.max.y - touched.min.y > 1) {
        cells.large.push_back(entry);
      } else {
        touched.forEach(
            [&](glm::ivec2 cell) { cells.small[indexOf(cell, kCells)].push_back(entry); });
      }
    });
  });

  const PixelXy local = pixel & (kTileSidePx - 1);
  constexpr std::size_t kUsualCount = 32;
  std::vector<std::uint32_t> triangles;
  triangles.reserve(kUsualCount);
  for (const auto* entries : {&cells.small[indexOf(local >> kCellShift, kCells)], &cells.large}) {
    for (const Bins::Entry& entry : *entries) {
      if (entry.box().contains(local)) triangles.push_back(entry.triangle);
    }
  }
  std::ranges::sort(triangles);
  return triangles;
}

}  // namespace rp
