#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/vec3.hpp>

#include "texture/sampling.hpp"

// Which texel a coordinate names.
namespace rp {

constexpr bool isCube(cmd::Dimension dimension) {
  return dimension == cmd::Dimension::Cube || dimension == cmd::Dimension::CubeArray;
}

// How many of a lookup's coordinates are filtered, once a cube's face is chosen.
constexpr int filteredAxes(cmd::Dimension dimension) {
  if (dimension == cmd::Dimension::D1) return 1;
  return dimension == cmd::Dimension::D3 ? 3 : 2;
}

// The image's layer for an index into the view's array: of a cube, its first face.
inline int firstLayerOf(const cmd::TextureView& view, int index) {
  if (view.dimension == cmd::Dimension::D3) return 0;
  if (isCube(view.dimension))
    return view.firstLayer + 6 * std::clamp(index, 0, view.layerCount / 6 - 1);
  return view.firstLayer + std::clamp(index, 0, view.layerCount - 1);
}

inline constexpr float kFarthestTexel = 0x1p29F;

// For a value no farther than kFarthestTexel.
template <class Real>
int wholeBelow(Real value) {
  const auto whole = static_cast<int>(value);
  return whole - (static_cast<Real>(whole) > value ? 1 : 0);
}

inline int wrapped(int texel, int size, cmd::Wrap wrap) {
  if (static_cast<unsigned>(texel) < static_cast<unsigned>(size)) return texel;
  if (wrap == cmd::Wrap::ClampToEdge) return texel < 0 ? 0 : size - 1;
  const int period = wrap == cmd::Wrap::Repeat ? size : 2 * size;
  int place = texel % period;
  if (place < 0) place += period;
  return place < size ? place : period - 1 - place;
}

// The axis of a direction that each of a face's coordinates follows, and its sign.
struct CubeFace {
  std::array<int, 3> axes;  // across, down and outward
  std::array<int, 3> signs;
};
inline constexpr std::array<CubeFace, 6> kCubeFaces = {{{{2, 1, 0}, {-1, -1, 1}},
                                                        {{2, 1, 0}, {1, -1, -1}},
                                                        {{0, 2, 1}, {1, 1, 1}},
                                                        {{0, 2, 1}, {1, -1, -1}},
                                                        {{0, 1, 2}, {1, -1, 1}},
                                                        {{0, 1, 2}, {-1, -1, -1}}}};

using Triple = std::array<float, 3>;

// A lookup within one layer, face or volume.
struct FlatLookup {
  Triple at;
  Triple dPdx;
  Triple dPdy;
  int face = 0;
};

inline FlatLookup projectedOnCube(const Lookup& lookup) {
  const Triple& direction = lookup.coordinates;
  int major = std::abs(direction[1]) >= std::abs(direction[0]) ? 1 : 0;
  if (std::abs(direction[2]) >= std::abs(direction[major])) major = 2;
  FlatLookup flat{.face = 2 * major + (direction[major] < 0 ? 1 : 0)};
  const auto& [axes, signs] = kCubeFaces[flat.face];
  const float outward = direction[major];
  for (int i = 0; i < 2; ++i) {
    const float half = 0.5F * static_cast<float>(signs[i] * signs[2]);
    const float slope = direction[axes[i]] / outward;
    flat.at[i] = std::abs(slope) <= 1 ? half * slope + 0.5F : 0.5F;
    if (lookup.lod) continue;
    flat.dPdx[i] = half * (lookup.dPdx[axes[i]] - slope * lookup.dPdx[major]) / outward;
    flat.dPdy[i] = half * (lookup.dPdy[axes[i]] - slope * lookup.dPdy[major]) / outward;
  }
  return flat;
}

// For a column, row and face that lie beyond one edge, the texel just across that edge.
inline glm::ivec3 acrossCubeEdge(glm::ivec3 texel, int side) {
  if (texel.x >= 0 && texel.x < side && texel.y >= 0 && texel.y < side) return texel;
  // In half texels from the cube's centre.
  const CubeFace& from = kCubeFaces[texel.z];
  std::array<int, 3> point{};
  int outward = 0;
  for (int i = 0; i < 2; ++i) {
    point[from.axes[i]] = from.signs[i] * std::clamp(2 * texel[i] + 1 - side, -side, side);
    if (texel[i] < 0 || texel[i] >= side) outward = from.axes[i];
  }
  point[from.axes[2]] = from.signs[2] * (side - 1);
  const int face = 2 * outward + (point[outward] < 0 ? 1 : 0);
  const CubeFace& to = kCubeFaces[face];
  return {(to.signs[0] * point[to.axes[0]] + side - 1) / 2,
          (to.signs[1] * point[to.axes[1]] + side - 1) / 2, face};
}

// Visits the texel that stands at a place in or beside a face. Beyond a corner there is none, and
// it visits the three that meet there.
template <class Visit>
void forCubeTexels(glm::ivec3 texel, int side, Visit visit) {
  const int column = std::clamp(texel.x, 0, side - 1);
  const int row = std::clamp(texel.y, 0, side - 1);
  if (column == texel.x || row == texel.y) {
    visit(acrossCubeEdge(texel, side));
    return;
  }
  visit(glm::ivec3(column, row, texel.z));
  visit(acrossCubeEdge({column, texel.y, texel.z}, side));
  visit(acrossCubeEdge({texel.x, row, texel.z}, side));
}

// The order of a gather's results, as steps from the first column and row.
inline constexpr std::array<std::array<int, 2>, 4> kGatherSteps = {
    {{0, 1}, {1, 1}, {1, 0}, {0, 0}}};

inline constexpr float kMaxAnisotropy = 16;

// `orders` has the bits of cmd::Compare for the ways that two values may be ordered.
constexpr bool mayPass(cmd::Compare compare, unsigned orders) {
  return (static_cast<unsigned>(compare) & orders) != 0;
}
constexpr bool mayFail(cmd::Compare compare, unsigned orders) {
  return (~static_cast<unsigned>(compare) & orders) != 0;
}

template <class Number>
constexpr unsigned orderOf(Number value, Number other) {
  return value < other ? 1 : (value == other ? 2 : 4);
}

// Values that are no more than `step` apart may be rounded to the same one.
constexpr unsigned ordersOf(FloatRange value, FloatRange other, float step = 0) {
  const bool meet = value.low <= other.high + step && other.low <= value.high + step;
  return (value.low < other.high ? 1 : 0) | (meet ? 2 : 0) | (value.high > other.low ? 4 : 0);
}

}  // namespace rp
