#include <glm/common.hpp>

#include "base/parallel.hpp"
#include "ray/packet.hpp"
#include "tests/support.hpp"

namespace rp::test {
namespace {

TEST(Bvh, FindsWhatTestingEveryTriangleFinds) {
  const Frame frame = builtIn("random-triangles").freeze(0);
  const Bvh bvh(frame);
  Random random(1);
  int hits = 0;
  for (int i = 0; i < 300; ++i) {
    const Ray ray{random.point(-2, 2), random.point(-6, 6)};
    const auto facing = static_cast<Facing>(i % 3);
    const auto fast = bvh.nearest(ray, facing);
    const auto plain = bvh.nearestOfAll(ray, facing);
    ASSERT_EQ(fast.has_value(), plain.has_value());
    if (!fast) continue;
    ++hits;
    EXPECT_EQ(fast->triangle, plain->triangle);
    EXPECT_EQ(fast->t, plain->t);
  }
  EXPECT_GT(hits, 100);
}

TEST(Bvh, NoRayAimedAtAnEdgeOrVertexLeavesAClosedMesh) {
  const Frame frame = readScene(R"({"formatVersion": 1, "objects": [
    {"shape": {"type": "sphere", "radius": 1, "segments": [24, 12]}, "scale": [1, 0.7, 1.3]}]})")
                          .freeze(0);
  const Bvh bvh(frame);
  Random random(2);
  for (std::uint32_t triangle = 0; triangle < frame.triangleCount(); ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const glm::dvec3 from(frame.corner(triangle, corner).position);
      const glm::dvec3 to(frame.corner(triangle, (corner + 1) % 3).position);
      for (const double along : {0.0, 0.5, random.between(0, 1)}) {
        for (const glm::dvec3& origin : {glm::dvec3(), random.point(-0.3, 0.3)}) {
          ASSERT_TRUE(
              bvh.nearest({origin, 2.0 * (glm::mix(from, to, along) - origin)}, Facing::Ignored));
        }
      }
    }
  }
}

TEST(Packets, FindWhatSingleRaysFind) {
  Random random(3);
  const std::array scenes = {builtIn("random-triangles"), builtIn("near-plane"),
                             builtIn("coplanar"),         builtIn("shared-edges"),
                             builtIn("two-boxes"),        overlappingSpheres()};
  for (int round = 0; round < rounds(18); ++round) {
    Scene scene = scenes[round % scenes.size()];
    scene.size = {1 + random.below(70), 1 + random.below(50)};
    if (round % 3 == 1) scene.camera.eye = random.point(-1, 1);
    if (round % 4 == 2) scene.camera.far = 1e12;
    const Frame frame = scene.freeze(0);
    const Bvh bvh(frame);
    const RayCamera camera(frame);
    std::vector<Hit> hits(frame.size.pixelCount(), Hit{.t = -1});
    setThreadCount(1 + round % 3);
    castPrimaryRays(bvh, [&](PixelXy first, std::span<const Hit> row) {
      std::ranges::copy(row, &hits[indexOf(first, frame.size)]);
    });
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const Hit single =
          bvh.nearest(camera.through(pixelAt(i, frame.size)), camera.facing()).value_or(Hit{});
      ASSERT_EQ(std::pair(hits[i].triangle, hits[i].t), std::pair(single.triangle, single.t))
          << "round " << round << ", pixel " << i;
    }
  }
}

TEST(Trace, GivesATieToTheFirstTriangleDrawn) {
  const std::array<glm::vec3, 3> corners = {{{0, 0, 0.5}, {4, 0, 0.5}, {0, 4, 0.5}}};
  EXPECT_EQ(trace(inPixels({1, 1}, std::vector(9, corners)), Api::WebGpu, Shadows::Off).image[0].id,
            1);
}

TEST(Trace, SeesThroughCulledFaces) {
  const auto depthWith = [](const std::string& cull) {
    const Scene scene = readScene(R"({"formatVersion": 1, "size": [1, 1],
      "camera": {"type": "orthographic", "eye": [0.1, 0.2, 4], "target": [0.1, 0.2, 0], "halfHeight": 1, "near": 0, "far": 8},
      "objects": [{"shape": {"type": "box", "size": [2, 2, 2]}, "cull": ")" +
                                  cull + "\"}]}");
    return trace(scene.freeze(0), Api::WebGpu, Shadows::Off).image[0].depth;
  };
  EXPECT_EQ(depthWith("back"), 3.0F / 8);
  EXPECT_EQ(depthWith("front"), 5.0F / 8);
}

}  // namespace
}  // namespace rp::test
