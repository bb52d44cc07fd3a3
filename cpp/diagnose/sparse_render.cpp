#include "diagnose/sparse_render.hpp"

#include <numeric>

#include "raster/bins.hpp"
#include "replay/output_merger.hpp"

namespace rp {
namespace {

// Finds which of a list of pixels lie in a box.
class PixelsByRow {
 public:
  PixelsByRow(std::span<const PixelXy> pixels, Size size)
      : entries_(pixels.size()),
        rowStarts_(size.height + 1),
        cells_{(size.width >> kCellShift) + 1, (size.height >> kCellShift) + 1},
        occupied_(cells_.pixelCount()) {
    extent_.min = {size.width, size.height};
    for (std::uint32_t place = 0; place < pixels.size(); ++place) {
      const PixelXy pixel = pixels[place];
      entries_[place] = {pixel, place};
      ++rowStarts_[pixel.y + 1];
      occupied_[indexOf(pixel >> kCellShift, cells_)] = 1;
      extent_ = {glm::min(extent_.min, pixel), glm::max(extent_.max, pixel)};
    }
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return entry.pixel.y; });
    std::partial_sum(rowStarts_.begin(), rowStarts_.end(), rowStarts_.begin());
  }

  // False for most small boxes that hold none. `box` is from SampleBounds.
  bool mayHoldAny(simd::I32x4 box) const {
    if (SampleBounds::isEmpty(box)) return false;
    const simd::I32x4 cells = box >> kCellShift;
    if (((cells[2] - cells[0]) | (cells[3] - cells[1])) > 1) return true;
    const std::uint8_t* top = &occupied_[indexOf({0, cells[1]}, cells_)];
    const std::uint8_t* bottom = &occupied_[indexOf({0, cells[3]}, cells_)];
    return (top[cells[0]] | top[cells[2]] | bottom[cells[0]] | bottom[cells[2]]) != 0;
  }

  // Gives their places in the list.
  void find(PixelBox box, std::vector<std::uint32_t>& places) const {
    places.clear();
    box = box.within(extent_);
    if (box.empty()) return;
    for (std::uint32_t i = rowStarts_[box.min.y]; i < rowStarts_[box.max.y + 1]; ++i) {
      if (box.contains(entries_[i].pixel)) places.push_back(entries_[i].place);
    }
  }

 private:
  static constexpr int kCellShift = 4;

  struct Entry {
    PixelXy pixel;
    std::uint32_t place;
  };

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> rowStarts_;
  PixelBox extent_;
  Size cells_;
  std::vector<std::uint8_t> occupied_;  // for each cell
};

}  // namespace

std::vector<std::uint32_t> ownersAt(const Setup& setup, std::span<const PixelXy> pixels) {
  const BoundPass& pass = setup.pass();
  const ProjectedVertices vertices(setup);
  const PixelsByRow rows(pixels, pass.size);
  const SampleBounds bounds(gridBits(setup.profile()), 0, pass.size);
  std::vector<std::uint32_t> owners(pixels.size(), kNoTriangle);
  std::vector<float> depths(pixels.size(), 1);
  std::vector<std::uint32_t> places;

  for (std::uint32_t triangle = 0; triangle < pass.triangleCount(); ++triangle) {
    // Setting a triangle up is the costly part, so first see whether it has any of the pixels.
    const auto [i, j, k] = pass.triangles[triangle];
    const auto lanesOf = [&](std::uint32_t vertex) {
      return simd::load<simd::I32x4>(&vertices[vertex]);
    };
    const simd::I32x4 low = simd::min(lanesOf(i), simd::min(lanesOf(j), lanesOf(k)));
    if (low[0] == ProjectedVertex::kOutside) {
      if ((vertices[i].outcode() & vertices[j].outcode() & vertices[k].outcode()) != 0) continue;
    } else {
      const simd::I32x4 box =
          bounds.between(low, simd::max(lanesOf(i), simd::max(lanesOf(j), lanesOf(k))));
      if (!rows.mayHoldAny(box)) continue;
      rows.find({{box[0], box[1]}, {box[2], box[3]}}, places);
      if (places.empty()) continue;
      const auto onGrid = GridTriangle::make(vertices[i].grid, vertices[j].grid, vertices[k].grid,
                                             pass.drawOf(triangle).cull);
      if (!onGrid) continue;
      const std::array<Edge, 3> edges = onGrid->edges(setup.profile());
      if (std::ranges::none_of(places, [&](std::uint32_t at) { return covers(edges, pixels[at]); }))
        continue;
    }

    const TriangleSetup ready = setup(triangle);
    rows.find(ready.box, places);
    for (const std::uint32_t at : places) {
      if (!setup.covers(ready, pixels[at])) continue;
      const float depth = storedDepth(ready.planes->depthAt(pixels[at]));
      if (passesDepthTest(pass.depthCompare, depth, depths[at]))
        std::tie(depths[at], owners[at]) = std::pair(depth, triangle);
    }
  }
  return owners;
}

}  // namespace rp
