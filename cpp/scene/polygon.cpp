#include "scene/polygon.hpp"

#include <glm/geometric.hpp>
#include <numeric>

namespace rp {

// Ear clipping, as seen along the polygon's mean normal.
std::vector<Triangle> triangulate(std::span<const glm::dvec3> corners) {
  glm::dvec3 normal{};
  for (std::size_t i = 2; i < corners.size(); ++i) {
    normal += glm::cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  }
  const auto turn = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return glm::dot(glm::cross(corners[b] - corners[a], corners[c] - corners[a]), normal);
  };

  std::vector<std::uint32_t> ring(corners.size());
  std::iota(ring.begin(), ring.end(), 0);
  const auto around = [&](std::size_t at) -> Triangle {
    const std::size_t n = ring.size();
    return {ring[(at + n - 1) % n], ring[at % n], ring[(at + 1) % n]};
  };
  const auto isEar = [&](const Triangle& ear) {
    const auto [a, b, c] = ear;
    // A corner may appear twice, where a bridge leads to a hole, and does not block itself.
    const auto blocks = [&](std::uint32_t p) {
      return corners[p] != corners[a] && corners[p] != corners[b] && corners[p] != corners[c] &&
             turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
    };
    return turn(a, b, c) > 0 && std::ranges::none_of(ring, blocks);
  };

  // Starting from the second corner makes a convex polygon a fan about its first. One that crosses
  // itself or has no area runs out of ears, and what is left of it becomes a fan too.
  std::vector<Triangle> triangles;
  std::size_t at = 1;
  for (std::size_t misses = 0; ring.size() > 3 && misses < ring.size(); at %= ring.size()) {
    if (isEar(around(at))) {
      triangles.push_back(around(at));
      ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(at));
      misses = 0;
    } else {
      ++at;
      ++misses;
    }
  }
  for (std::size_t i = 2; i < ring.size(); ++i)
    triangles.push_back({ring[0], ring[i - 1], ring[i]});
  return triangles;
}

}  // namespace rp
