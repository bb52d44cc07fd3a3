#pragma once

#include <cstdint>
#include <vector>

#include "raster/setup.hpp"

namespace rp {

// Finds the triangles that could cover a pixel, even with their vertices a step or two away.
// Each is filed in the finest of a stack of grids in which it touches at most 2 x 2 cells, so
// memory does not grow with a triangle's size.
class TriangleIndex {
 public:
  struct Entry {
    std::uint32_t triangle;
    PixelBox box;
  };

  explicit TriangleIndex(const Setup& setup);

  // In draw order.
  std::vector<std::uint32_t> near(PixelXy pixel) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  struct Grid {
    int cellShift;
    Size size;
    std::vector<std::vector<std::uint32_t>> cells;  // of indices into entries_
  };

  void add(std::uint32_t triangle, const PixelBox& box);

  std::vector<Entry> entries_;
  std::vector<Grid> grids_;
};

}  // namespace rp
