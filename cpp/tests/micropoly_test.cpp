#include <nlohmann/json.hpp>

#include "tests/micropoly_support.hpp"

namespace rp::test {
namespace {

constexpr std::uint32_t kRoomy = 1 << 19;

SurfacesPointer sceneSurfaces(const std::string& json) {
  return std::make_shared<Surfaces>(sourceOf(readScene(json), ObjSurface::CatmullClark));
}

SurfacesPointer sphere(int segments, const std::string& cull = "back") {
  const std::string count = std::to_string(segments);
  return sceneSurfaces(R"({"formatVersion": 1, "objects": [{"cull": ")" + cull +
                       R"(", "shape": {"type": "sphere", "radius": 1, "segments": [)" + count +
                       ", " + count + "]}}]}");
}

void frame(Dicer& dicer, const Pose& pose) {
  dicer.beginFrame(posed(dicer.surfaces().stage.camera, pose));
  dicer.simulate();
  dicer.endFrame(dicer.outputs().counters);
}

std::size_t badEdgesOf(const Outputs& out) {
  const auto [open, doubled] = DicedMesh(out).badEdges();
  return open + doubled;
}

Pose randomPose(Random& random) {
  return {random.between(0, 360), random.between(-60, 40), std::exp2(random.between(-3, 3))};
}

TEST(Dicing, AClosedSurfaceStaysClosed) {
  Random random(3);
  std::size_t coarseTiles = 0;
  std::uint32_t reused = 0;
  for (const SurfacesPointer& surfaces :
       {surfacesOf(kCube), surfacesOf(cone(9)), surfacesOf(cone(9), ObjSurface::Triangles),
        surfacesOf(Generated::CadPart), sphere(40)}) {
    ASSERT_TRUE(surfaces->closed);
    for (int round = 0; round < rounds(8); ++round) {
      const auto budget =
          static_cast<std::uint32_t>(surfaces->finePatchCount() + std::exp2(random.between(0, 14)));
      Dicer dicer(surfaces, {.size = {96, 64},
                             .targetPixel = std::exp2(random.between(-2, 3)),
                             .maxSubdiv = random.below(5),
                             .normalTolerance = 0.1 * random.below(2),
                             .budget = budget,
                             .rateMode = static_cast<RateMode>(random.below(2)),
                             .cull = false,
                             .merge = random.below(2) == 0,
                             .raster = false});
      // The second frame keeps some tiles' views, and not their neighbours'.
      Pose pose = randomPose(random);
      for (int step = 0; step < 2; ++step, pose.yawDegrees += 1.2) {
        frame(dicer, pose);
        ASSERT_LE(dicer.outputs().descriptors.size(), budget);
        ASSERT_EQ(badEdgesOf(dicer.outputs()), 0U)
            << toJson(dicer.settings()) << surfaces->patches.size();
        coarseTiles += dicer.schedule().tiles.coarse;
        reused += dicer.outputs().counters.cells - dicer.outputs().counters.diced;
      }
    }
  }
  EXPECT_GT(coarseTiles, 0U);
  EXPECT_GT(reused, 0U);
}

TEST(Dicing, OneMovedVertexIsACrack) {
  Outputs out =
      settled(surfacesOf(kCube), {.size = {32, 32}, .budget = kRoomy, .cull = false}).outputs();
  ++out.vertices[0].x;
  EXPECT_GT(DicedMesh(out).badEdges().open, 0U);
}

TEST(Dicing, MeanAreaIsNearTheTarget) {
  const auto plane = [](const std::string& size, const std::string& eye) {
    return sceneSurfaces(
        R"({"formatVersion": 1, "camera": {"type": "perspective", "eye": )" + eye +
        R"(, "target": [0, 0, 0], "up": [0, 0.01, -1], "fovYDegrees": 60, "near": 0.1, "far": 100},
                         "objects": [{"shape": {"type": "plane", "size": )" +
        size + "}}]}");
  };
  int index = 0;
  for (const SurfacesPointer& surfaces :
       {plane("[4, 4]", "[0, 1, 0]"), plane("[300, 300]", "[0, 1, 0]"),
        plane("[20, 20]", "[0, 2, 2]"), plane("[200, 200]", "[0, 0.2, 1]"), surfacesOf(kCube),
        surfacesOf(Generated::CadPart), surfacesOf(Generated::Terrain), sphere(12)}) {
    for (const auto& [target, maxSubdiv] : {std::pair(0.5, 4), {0.8, 2}}) {
      const Dicer dicer = settled(surfaces, {.size = {192, 144},
                                             .targetPixel = target,
                                             .maxSubdiv = maxSubdiv,
                                             .errorPixels = 0,
                                             .normalTolerance = 0,
                                             .budget = kRoomy,
                                             .reuse = false,
                                             .raster = false});
      EXPECT_LT(std::abs(std::log2(meanAreaPx(dicer.outputs()) / target)), 1)
          << index << ": " << meanAreaPx(dicer.outputs());
    }
    ++index;
  }
}

TEST(Dicing, ALargerTargetNeverGivesMore) {
  for (const Generated scene : {Generated::Terrain, Generated::CadPart}) {
    const SurfacesPointer surfaces = surfacesOf(scene);
    Json last;
    for (const double target : {0.5, 1.5, 2.0, 4.0, 100.0}) {
      const Json choices = {{"targetPixel", target}, {"reuse", false}, {"raster", false}};
      const Json report =
          Json::parse(settled(surfaces, readSettings(choices.dump(), {128, 128})).report());
      EXPECT_TRUE(last.is_null() || report["micropolygons"] <= last["micropolygons"])
          << report["micropolygons"] << " at " << target;
      last = report;
    }
    EXPECT_TRUE(contains(last["notes"].dump(), "well under the target of 100"));
  }
}

// The pixels at which two frames show different things.
std::size_t differences(const Dicer& a, const Dicer& b, const Pose& pose) {
  const Camera camera = posed(a.surfaces().stage.camera, pose);
  const Image first = imageOf(a, camera);
  const Image second = imageOf(b, camera);
  std::size_t count = 0;
  for (std::size_t i = 0; i < first.size.pixelCount(); ++i)
    count += first[i].id != second[i].id || first[i].depth != second[i].depth ? 1 : 0;
  return count;
}

TEST(Dicing, CullingChangesNoPixel) {
  Random random(4);
  std::size_t occluded = 0;
  for (const auto& [surfaces, nearest] : {std::pair(surfacesOf(Generated::CadPart), 0.5),
                                          {surfacesOf(Generated::Terrain), 0.9},
                                          {surfacesOf(Generated::Hair), 0.3},
                                          {sphere(6, "none"), 0.21}}) {
    for (int round = 0; round < rounds(2); ++round) {
      const Pose pose{random.between(0, 360), random.between(0, 10), nearest};
      Settings settings{.size = {256, 160},
                        .targetPixel = 64,
                        .maxSubdiv = 1,
                        .errorPixels = 0,
                        .normalTolerance = 0,
                        .budget = 1 << 21,
                        .coarse = false,
                        .merge = false,
                        .reuse = false,
                        .raster = false};
      const Dicer culled = settled(surfaces, settings, pose);
      settings.cull = false;
      const Dicer whole = settled(surfaces, settings, pose);
      ASSERT_EQ(whole.schedule().uniforms.drop, 0);
      EXPECT_LT(culled.outputs().counters.cells, whole.outputs().counters.cells);
      EXPECT_EQ(differences(culled, whole, pose), 0U) << surfaces->stage.name;
      occluded += culled.schedule().tiles.occluded;
    }
  }
  EXPECT_GT(occluded, 0U);
}

TEST(Dicing, FlyingIntoASurfaceKeepsTheBudgetTheMemoryAndTheSeams) {
  for (const bool cull : {false, true}) {
    Dicer dicer(surfacesOf(kCube), {.size = {128, 96}, .budget = 9000, .cull = cull});
    const std::size_t reserved = dicer.outputs().vertices.capacity();
    for (int step = 0; step < 24; ++step) {
      frame(dicer, {.distance = std::pow(0.87, step)});
      const Outputs& out = dicer.outputs();
      ASSERT_LE(out.descriptors.size(), 9000U);
      ASSERT_EQ(out.descriptors.capacity(), 9000U);
      ASSERT_EQ(out.vertices.capacity(), reserved);
      if (cull) continue;
      ASSERT_EQ(badEdgesOf(out), 0U);
      EXPECT_GT(out.descriptors.size(), 4500U) << "detail drops smoothly";
    }
  }
}

TEST(Dicing, AStillCameraDicesNothingAfterItsFirstFrames) {
  for (const std::uint32_t budget : {2000U, 20'000U, kRoomy}) {
    Dicer dicer = settled(surfacesOf(Generated::CadPart), {.size = {96, 64}, .budget = budget});
    EXPECT_LE(Json::parse(dicer.report())["frames"], 8);
    const Buffer<VisibleSample> first = dicer.outputs().visible;
    for (int step = 0; step < 3; ++step) {
      frame(dicer, {});
      EXPECT_EQ(dicer.outputs().counters.diced, 0U);
      EXPECT_TRUE(dicer.outputs().visible == first);
    }
  }
}

TEST(Dicing, ABudgetBelowThePatchCountIsRefused) {
  EXPECT_TRUE(
      contains(refusalOf([] { settled(surfacesOf(kCube), {.size = {64, 64}, .budget = 100}); }),
               "at least 384"));
}

TEST(Dicing, NothingInViewHasNoMeanArea) {
  EXPECT_EQ(Json(meanAreaPx({})).dump(), "null");
}

TEST(Dicing, MergingEnlargesOnlyWhatIsTooSmall) {
  const SurfacesPointer part = surfacesOf(Generated::CadPart);
  Settings settings{.size = {96, 64}, .budget = kRoomy};
  const double merged = meanAreaPx(settled(part, settings).outputs());
  settings.merge = false;
  EXPECT_GT(merged, 2 * meanAreaPx(settled(part, settings).outputs()));
  EXPECT_LT(merged, settings.targetPixel);
}

TEST(Dicing, TheComputeRasterizerShowsWhatTheReferenceDoes) {
  const Dicer dicer = settled(surfacesOf(Generated::CadPart), {.size = {100, 70},
                                                               .targetPixel = 400,
                                                               .errorPixels = 0,
                                                               .normalTolerance = 0,
                                                               .budget = kRoomy,
                                                               .coarse = false});
  const Image image = imageOf(dicer, dicer.surfaces().stage.camera);
  int different = 0;
  for (std::size_t i = 0; i < image.size.pixelCount(); ++i) {
    const VisibleSample sample = dicer.outputs().visible[i];
    different += std::abs((sample.depth == kNone ? 1 : std::ldexp(sample.depth, -kDepthBits)) -
                          image[i].depth) < 2e-5
                     ? 0
                     : 1;
  }
  EXPECT_GT(image.foregroundCount(), 1000U);
  EXPECT_LE(different, 5);  // the two round positions differently
}

TEST(Audit, NamesTheFirstStageThatDiffers) {
  const Dicer dicer =
      settled(surfacesOf(kCube), {.size = {48, 48}, .budget = kRoomy, .reuse = false});
  const auto stageOf = [&](auto damage) {
    Outputs device = dicer.outputs();
    damage(device);
    Audit audit{};
    compare(dicer.outputs(), device, true, audit);
    return firstFailure(audit);
  };
  EXPECT_EQ(stageOf([](Outputs&) {}), std::nullopt);
  EXPECT_EQ(stageOf([](Outputs& out) { out = {}; }), Stage::Cull);
  EXPECT_EQ(stageOf([](Outputs& out) { out.vertices.pop_back(); }), Stage::Dice);
  EXPECT_EQ(stageOf([](Outputs& out) { out.descriptors.back().uv ^= 1; }), Stage::Descriptors);
  EXPECT_EQ(stageOf([](Outputs& out) { out.lists[1] = out.lists[0]; }), Stage::Bin);
  EXPECT_EQ(stageOf([](Outputs& out) { std::swap(out.lists[0], out.lists[1]); }), Stage::Sort);
  EXPECT_EQ(stageOf([](Outputs& out) { out.visible.clear(); }), Stage::Raster);
}

}  // namespace
}  // namespace rp::test
