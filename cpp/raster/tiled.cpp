// The rasterizer that ships. Triangles are set up once and binned into tiles. A tile's depth and
// visibility buffers stay in the cache while its triangles are drawn, and it is then shaded.

#include <cstdlib>
#include <limits>

#include "raster/rasterize.hpp"
#include "raster/shade.hpp"

namespace rp {
namespace {

using simd::F32x4;
using simd::I32x4;
using simd::kLaneIndex;
using simd::kLanes;

constexpr int kTileShift = 6;
constexpr int kTileSidePx = 1 << kTileShift;
constexpr int kGroupsPerRow = kTileSidePx / kLanes;

// A piece whose bounds hold a sample.
struct Primitive {
  Piece piece;
  Planes planes;
  std::uint32_t triangle;
};

class Bins {
 public:
  explicit Bins(const Setup& setup)
      : setup_(setup),
        bits_(gridBits(setup.profile())),
        size_(setup.frame().size),
        tiles_{((size_.width - 1) >> kTileShift) + 1, ((size_.height - 1) >> kTileShift) + 1},
        vertices_(setup.projectVertices()),
        lists_(tiles_.pixelCount()) {
    for (const Draw& draw : setup.frame().draws) {
      for (std::uint32_t t = draw.firstTriangle; t < draw.endTriangle(); ++t) {
        addTriangle(t, draw.material.cull);
      }
    }
  }

  Size tiles() const { return tiles_; }
  // Indices of primitives, in draw order.
  const std::vector<std::int32_t>& listOf(glm::ivec2 tile) const {
    return lists_[indexOf(tile, tiles_)];
  }
  const Primitive& operator[](std::int32_t index) const { return primitives_[index]; }

 private:
  void addTriangle(std::uint32_t triangle, Cull cull) {
    const Triangle& indices = setup_.frame().triangles[triangle];
    const ProjectedVertex& a = vertices_[indices[0]];
    const ProjectedVertex& b = vertices_[indices[1]];
    const ProjectedVertex& c = vertices_[indices[2]];
    if ((a.outcode & b.outcode & c.outcode) != 0) return;

    // Triangles that need clipping are few, and take the general path.
    if ((a.outcode | b.outcode | c.outcode) != 0) {
      const TriangleSetup ready = setup_(triangle);
      if (!ready.planes) return;
      for (const Piece& piece : ready.pieces()) add({piece, *ready.planes, triangle});
      return;
    }

    const auto piece = Piece::make(a.grid, b.grid, c.grid, cull);
    if (!piece) return;
    const PixelBox box = piece->box(bits_, size_);
    if (box.empty()) return;
    const VertexStage& stage = setup_.stage();
    const PlaneCorners corners = {planeCorner(stage, a.clip, onlyCorner(0)),
                                  planeCorner(stage, b.clip, onlyCorner(1)),
                                  planeCorner(stage, c.clip, onlyCorner(2))};
    if (const auto planes = Planes::make(corners, box.min, setup_.frame().interpolation)) {
      add({*piece, *planes, triangle});
    }
  }

  void add(const Primitive& primitive) {
    const PixelBox box = primitive.piece.box(bits_, size_);
    if (box.empty()) return;
    PixelBox{box.min >> kTileShift, box.max >> kTileShift}.forEach([&](glm::ivec2 tile) {
      lists_[indexOf(tile, tiles_)].push_back(static_cast<std::int32_t>(primitives_.size()));
    });
    primitives_.push_back(primitive);
  }

  const Setup& setup_;
  int bits_;
  Size size_;
  Size tiles_;
  std::vector<ProjectedVertex> vertices_;
  std::vector<Primitive> primitives_;
  std::vector<std::vector<std::int32_t>> lists_;
};

class Tile {
 public:
  Tile(const Setup& setup, const Bins& bins, glm::ivec2 tile)
      : setup_(setup),
        bins_(bins),
        box_(PixelBox{tile * kTileSidePx, (tile + 1) * kTileSidePx - 1}.within(
            wholeImage(setup.frame().size))) {
    depths_.fill(simd::splat<F32x4>(1.0F));
    winners_.fill(simd::splat<I32x4>(kNoWinner));
  }

  void draw(std::int32_t index) {
    const Primitive& primitive = bins_[index];
    const DeviceProfile& profile = setup_.profile();
    PixelBox box = primitive.piece.box(gridBits(profile), setup_.frame().size).within(box_);
    box.min.x -= box.min.x % kLanes;
    const std::array<Edge, 3> edges = primitive.piece.edges(profile);

    // Drop the piece if one edge leaves out the whole box, and see how large the edges' values get.
    const glm::ivec2 span = box.max - box.min;
    std::int64_t largest = 0;
    for (const Edge& edge : edges) {
      const PixelXy deepest(edge.perX > 0 ? box.max.x : box.min.x,
                            edge.perY > 0 ? box.max.y : box.min.y);
      if (edge.at(deepest) < edge.least) return;
      largest = std::max(largest, std::abs(edge.at(box.min)) + std::abs(edge.perY) * span.y +
                                      std::abs(edge.perX) * (span.x + 2 * kLanes));
    }
    if (largest < std::numeric_limits<std::int32_t>::max()) {
      scan<I32x4, std::int32_t>(index, box, edges);
    } else {
      scan<simd::I64x4, std::int64_t>(index, box, edges);
    }
  }

  void shade(Render& render) const {
    for (int y = box_.min.y; y <= box_.max.y; ++y) {
      for (int x = box_.min.x; x <= box_.max.x; x += kLanes) shadeGroup({x, y}, render);
    }
  }

 private:
  static constexpr std::int32_t kNoWinner = -1;

  std::size_t groupOf(PixelXy pixel) const {
    return (pixel.y - box_.min.y) * kGroupsPerRow + (pixel.x - box_.min.x) / kLanes;
  }

  template <class Lanes, class Integer>
  void scan(std::int32_t index, const PixelBox& box, const std::array<Edge, 3>& edges) {
    const Planes& planes = bins_[index].planes;
    const DepthCompare compare = setup_.frame().depthCompare;
    const Lanes lane = {0, 1, 2, 3};
    for (int y = box.min.y; y <= box.max.y; ++y) {
      std::array<Lanes, 3> values{};  // covered where all three are at least 0
      for (int i = 0; i < 3; ++i) {
        values[i] = static_cast<Integer>(edges[i].at({box.min.x, y}) - edges[i].least) +
                    lane * static_cast<Integer>(edges[i].perX);
      }
      const auto pixelsDown = static_cast<float>(y - planes.origin.y);
      for (int x = box.min.x; x <= box.max.x; x += kLanes) {
        const I32x4 inside =
            __builtin_convertvector((values[0] | values[1] | values[2]) >= 0, I32x4);
        for (int i = 0; i < 3; ++i) values[i] += static_cast<Integer>(edges[i].perX * kLanes);
        if (!simd::any(inside)) continue;

        const std::size_t group = groupOf({x, y});
        const F32x4 depth = storedDepth(
            planes.depth.at(simd::toFloat(kLaneIndex + (x - planes.origin.x)), pixelsDown));
        const I32x4 wins = inside & passesDepthTest(compare, depth, depths_[group]);
        depths_[group] = wins ? depth : depths_[group];
        winners_[group] = wins ? simd::splat<I32x4>(index) : winners_[group];
      }
    }
  }

  // Shades all four lanes once for each primitive that won any of them.
  void shadeGroup(PixelXy first, Render& render) const {
    const std::size_t group = groupOf(first);
    const int lanes = std::min(kLanes, box_.max.x - first.x + 1);
    I32x4 waiting = winners_[group];
    for (int lead = 0; lead < lanes; ++lead) {
      const std::int32_t winner = waiting[lead];
      if (winner == kNoWinner) continue;
      const Primitive& primitive = bins_[winner];
      const Shader shader(setup_.frame(), setup_.profile().api, primitive.triangle,
                          primitive.planes);
      const PixelXy offset = first - primitive.planes.origin;
      const auto [color, position, normal, depth] =
          shader(simd::toFloat(kLaneIndex + offset.x), static_cast<float>(offset.y));
      for (int i = lead; i < lanes; ++i) {
        if (waiting[i] != winner) continue;
        waiting[i] = kNoWinner;
        const std::size_t index = indexOf(first, render.image.size) + i;
        render.owners[index] = primitive.triangle;
        render.image.set(index, {{color.x[i], color.y[i], color.z[i]},
                                 shader.id(),
                                 {position.x[i], position.y[i], position.z[i]},
                                 depth[i]});
      }
    }
  }

  const Setup& setup_;
  const Bins& bins_;
  PixelBox box_;
  std::array<F32x4, kTileSidePx * kGroupsPerRow> depths_;
  std::array<I32x4, kTileSidePx * kGroupsPerRow> winners_;
};

}  // namespace

Render rasterize(const Setup& setup) {
  Render render(setup.frame().size);
  const Bins bins(setup);
  wholeImage(bins.tiles()).forEach([&](glm::ivec2 place) {
    if (bins.listOf(place).empty()) return;
    Tile tile(setup, bins, place);
    for (const std::int32_t primitive : bins.listOf(place)) tile.draw(primitive);
    tile.shade(render);
  });
  return render;
}

}  // namespace rp
