// Shades a tile with the operations of Shader, in the same order.
//
// A row goes through three short passes, because one long one would spend its time waiting for
// divisions. Where four neighbouring pixels share a triangle, they go across the lanes. Where they
// do not, each is blended on its own, with an attribute's components across the lanes.

#include "frame/lighting.hpp"
#include "raster/tile.hpp"

namespace rp {
namespace {

using simd::F32x4;
using simd::I32x4;
using simd::kLanes;
using Four = std::array<F32x4, kLanes>;

// Four neighbouring pixels, one in each lane.
struct Group {
  std::array<F32x4, 3> weights;
  F32x4 depth;
  simd::Vec3<F32x4> position;
  simd::Vec3<F32x4> normal;
  I32x4 lit;
};

// Where a row's pixels go.
struct Output {
  glm::vec4* colors;
  glm::vec4* positions;
  std::uint32_t* owners;
};

bool isUniform(I32x4 holders) {
  return !simd::any(holders ^ __builtin_shufflevector(holders, holders, 0, 0, 0, 0));
}

float laneOf(const F32x4& values, int lane) {
  return reinterpret_cast<const float*>(
      &values)[lane];  // a load that also splats, where one follows
}

const Winner& winnerOf(const Winner* winners, const I32x4& holders, int lane) {
  return winners[reinterpret_cast<const std::int32_t*>(&holders)[lane]];
}

void storeFour(glm::vec4* to, const Four& values) {
  for (int i = 0; i < kLanes; ++i) simd::store(to + i, values[i]);
}

[[gnu::noinline]] void weigh(std::span<Group> groups, const I32x4* holders, const Winner* winners,
                             glm::vec2 first) {
  F32x4 x = first.x + simd::toFloat(simd::kLaneIndex);
  const auto y = simd::splat<F32x4>(first.y);
  for (Group& group : groups) {
    Four planes;
    if (isUniform(*holders)) {
      const Winner& winner = winnerOf(winners, *holders, 0);
      const F32x4 atRow = winner.atOrigin + winner.perY * (y - winner.origin.y);
      const F32x4 right = x - winner.origin.x;
      planes = {simd::broadcast<0>(atRow), simd::broadcast<1>(atRow), simd::broadcast<2>(atRow),
                simd::broadcast<3>(atRow)};
      for (int i = 0; i < kLanes; ++i) planes[i] += laneOf(winner.perX, i) * right;
    } else {
      const Four columns = {simd::broadcast<0>(x), simd::broadcast<1>(x), simd::broadcast<2>(x),
                            simd::broadcast<3>(x)};
      for (int i = 0; i < kLanes; ++i) {
        const Winner& winner = winnerOf(winners, *holders, i);
        planes[i] = (winner.atOrigin + winner.perY * (y - winner.origin.y)) +
                    winner.perX * (columns[i] - winner.origin.x);
      }
      planes = simd::transposed(planes);
    }
    const F32x4 scale = 1.0F / (planes[0] + planes[1] + planes[2]);
    group.weights = {planes[0] * scale, planes[1] * scale, planes[2] * scale};
    group.depth = planes[3];
    x += static_cast<float>(kLanes);
    ++holders;
  }
}

[[gnu::always_inline]] inline void blendUniform(Group& group, const Winner& winner,
                                                const Output& out) {
  const auto [a, b, c] = group.weights;
  const auto [first, second, third] = winner.corners;
  const auto blend = [&](glm::vec3 Vertex::* member, int i) {
    return a * (first->*member)[i] + b * (second->*member)[i] + c * (third->*member)[i];
  };
  const auto blendAll = [&](glm::vec3 Vertex::* member) {
    return simd::Vec3<F32x4>{blend(member, 0), blend(member, 1), blend(member, 2)};
  };
  const auto position = blendAll(&Vertex::position);
  group.position = position;
  storeFour(out.positions,
            simd::transposed<F32x4>({position.x, position.y, position.z, group.depth}));
  group.normal = blendAll(&Vertex::normal);
  group.lit = simd::splat<I32x4>(winner.litMask);

  const auto splat = simd::splat<F32x4, float>;
  const Vertex* flat = winner.flatCorner;
  const auto color = flat != nullptr ? simd::Vec3<F32x4>{splat(flat->color.r), splat(flat->color.g),
                                                         splat(flat->color.b)}
                                     : blendAll(&Vertex::color);
  const F32x4& material = winner.idAndAlbedo;
  storeFour(out.colors,
            simd::transposed<F32x4>({laneOf(material, 1) * color.x, laneOf(material, 2) * color.y,
                                     laneOf(material, 3) * color.z, splat(laneOf(material, 0))}));
  simd::store(out.owners, simd::splat<I32x4>(static_cast<std::int32_t>(winner.triangle)));
}

[[gnu::always_inline]] inline void blendEach(Group& group, const Winner* winners,
                                             const I32x4& holders, const Output& out) {
  // Each attribute is read with the float beside it, which is within the same vertex.
  constexpr std::size_t kColor = offsetof(Vertex, color) - sizeof(float);
  const auto read = [](const Vertex* vertex, std::size_t offset) {
    return simd::load<F32x4>(reinterpret_cast<const std::byte*>(vertex) + offset);
  };
  Four positions;
  Four normals;
#pragma unroll
  for (int i = 0; i < kLanes; ++i) {
    const Winner& winner = winnerOf(winners, holders, i);
    const auto [first, second, third] = winner.corners;
    const auto weight = [&](int corner) {
      return simd::splat<F32x4>(laneOf(group.weights[corner], i));
    };
    const F32x4 a = weight(0);
    const F32x4 b = weight(1);
    const F32x4 c = weight(2);
    const auto blend = [&](std::size_t offset) {
      return a * read(first, offset) + b * read(second, offset) + c * read(third, offset);
    };
    positions[i] = blend(offsetof(Vertex, position));
    normals[i] = blend(offsetof(Vertex, normal));
    const F32x4 color =
        winner.idAndAlbedo *
        (winner.flatCorner != nullptr ? read(winner.flatCorner, kColor) : blend(kColor));
    positions[i][3] = laneOf(group.depth, i);
    simd::store(out.positions + i, positions[i]);
    simd::store(out.colors + i, __builtin_shufflevector(color, winner.idAndAlbedo, 1, 2, 3, 4));
    out.owners[i] = winner.triangle;
    reinterpret_cast<std::int32_t*>(&group.lit)[i] = winner.litMask;
  }
  positions = simd::transposed(positions);
  normals = simd::transposed(normals);
  group.position = {positions[0], positions[1], positions[2]};
  group.normal = {normals[0], normals[1], normals[2]};
}

// Leaves the colours unlit.
[[gnu::noinline]] void blend(std::span<Group> groups, const I32x4* holders, const Winner* winners,
                             Output out) {
  for (Group& group : groups) {
    if (isUniform(*holders)) {
      blendUniform(group, winnerOf(winners, *holders, 0), out);
    } else {
      blendEach(group, winners, *holders, out);
    }
    out = {out.colors + kLanes, out.positions + kLanes, out.owners + kLanes};
    ++holders;
  }
}

[[gnu::noinline]] void light(std::span<Group> groups, const Frame& frame, glm::vec4* colors) {
  // The depths have been written out, and their place takes the light.
  for (Group& group : groups) group.depth = simd::splat<F32x4>(frame.ambient);
  for (const Light lamp : frame.lights) {
    for (Group& group : groups)
      group.depth += directLight<float>(lamp, group.position, group.normal);
  }
  const auto one = simd::splat<F32x4>(1.0F);
  for (const Group& group : groups) {
    const F32x4 factor = simd::select(group.lit, group.depth, one);
    const Four factors = {simd::broadcast<0>(factor), simd::broadcast<1>(factor),
                          simd::broadcast<2>(factor), simd::broadcast<3>(factor)};
    for (int i = 0; i < kLanes; ++i, ++colors) {
      const auto color = simd::load<F32x4>(colors);
      simd::store(colors, __builtin_shufflevector(color * factors[i], color, 0, 1, 2, 7));
    }
  }
}

}  // namespace

void Tile::shade(Render& render) const {
  // The cache misses overlap here, where nothing waits on them.
  std::int32_t sum = 0;
  for (const Winner& winner : winners_) {
    for (const Vertex* corner : winner.corners)
      sum ^= simd::load<std::int32_t>(&corner->position.x) ^
             simd::load<std::int32_t>(&corner->color.b);
  }
  simd::keep(sum);

  const int width = box_.max.x - box_.min.x + 1;
  std::array<Group, kGroupsPerRow> row;
  const auto groups = std::span(row).first((width + kLanes - 1) / kLanes);
  // A row whose last group hangs over the image's edge is shaded aside.
  std::array<glm::vec4, kTileSidePx> colors;
  std::array<glm::vec4, kTileSidePx> positions;
  std::array<std::uint32_t, kTileSidePx> owners;

  for (int y = box_.min.y; y <= box_.max.y; ++y) {
    const std::size_t start = indexOf({box_.min.x, y}, frame_.size);
    const Output image{&render.image.colorAndId[start], &render.image.positionAndDepth[start],
                       &render.owners[start]};
    if (winners_.size() == 1) {
      std::fill_n(image.colors, width, glm::vec4(Pixel{}.color, Pixel{}.id));
      std::fill_n(image.positions, width, glm::vec4(Pixel{}.position, Pixel{}.depth));
      std::fill_n(image.owners, width, kNoTriangle);
      continue;
    }

    const bool aside = width % kLanes != 0;
    const Output out = aside ? Output{colors.data(), positions.data(), owners.data()} : image;
    const I32x4* holders = &holders_[(y - box_.min.y) * kGroupsPerRow];
    weigh(groups, holders, winners_.data(), glm::vec2(box_.min.x, y));
    blend(groups, holders, winners_.data(), out);
    light(groups, frame_, out.colors);
    if (!aside) continue;
    std::copy_n(out.colors, width, image.colors);
    std::copy_n(out.positions, width, image.positions);
    std::copy_n(out.owners, width, image.owners);
  }
}

}  // namespace rp
