#include "lint/visible.hpp"

#include "raster/coverage.hpp"

namespace rp::lint {
namespace {

// The colour of a nearly transparent pixel hardly shows.
glm::ivec4 premultiplied(Rgba8 pixel) {
  return {pixel[0] * pixel[3] / 255, pixel[1] * pixel[3] / 255, pixel[2] * pixel[3] / 255,
          pixel[3]};
}

bool exceeds(glm::ivec4 steps, int limit) {
  return std::max({steps.x, steps.y, steps.z, steps.w}) > limit;
}

bool isBeyondNeighbours(Rgba8 pixel, const Picture& other, PixelXy at) {
  glm::ivec4 least(255);
  glm::ivec4 most(0);
  PixelBox{at - 1, at + 1}.within(wholeImage(other.size)).forEach([&](PixelXy neighbour) {
    const glm::ivec4 value = premultiplied(other.pixels[indexOf(neighbour, other.size)]);
    least = glm::min(least, value);
    most = glm::max(most, value);
  });
  return exceeds(glm::max(least - premultiplied(pixel), premultiplied(pixel) - most),
                 kVisibleSteps);
}

}  // namespace

PixelMap changedBy(int steps, const Picture& a, const Picture& b) {
  PixelMap map(a.pixels.size());
  for (std::size_t i = 0; i < map.size(); ++i)
    map[i] =
        a.pixels[i] != b.pixels[i] &&
                exceeds(glm::abs(premultiplied(a.pixels[i]) - premultiplied(b.pixels[i])), steps)
            ? 1
            : 0;
  return map;
}

PixelMap changedBeyondEdges(const Picture& a, const Picture& b) {
  PixelMap map = changedBy(kVisibleSteps, a, b);
  for (std::size_t i = 0; i < map.size(); ++i) {
    const PixelXy at = pixelAt(i, a.size);
    if (map[i] != 0 && !isBeyondNeighbours(a.pixels[i], b, at) &&
        !isBeyondNeighbours(b.pixels[i], a, at))
      map[i] = 0;
  }
  return map;
}

std::size_t countOf(const PixelMap& map) {
  return std::ranges::count(map, 1);
}

void include(PixelMap& map, const PixelMap& other) {
  map.resize(std::max(map.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) map[i] |= other[i];
}

void exclude(PixelMap& map, const PixelMap& other) {
  for (std::size_t i = 0; i < std::min(map.size(), other.size()); ++i) map[i] &= other[i] ^ 1;
}

}  // namespace rp::lint
