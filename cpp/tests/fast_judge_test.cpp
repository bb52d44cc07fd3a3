// The judge's fast paths against its plain ones.

#include "base/parallel.hpp"
#include "base/srgb.hpp"
#include "diagnose/sparse_render.hpp"
#include "judge/choice_search.hpp"
#include "judge/declared.hpp"
#include "judge/ideal.hpp"
#include "judge/pixel_pass.hpp"
#include "judge/quick_bound.hpp"
#include "shader/matrix_program.hpp"
#include "tests/simulated_device.hpp"
#include "tests/support.hpp"

namespace rp::test {
namespace {

std::vector<Scene> scenes() {
  return {builtIn("slivers", {{96, 96}}), builtIn("perspective", {{900, 20}}),
          builtIn("fault-gallery", {{100, 72}}), builtIn("random-triangles", {{80, 80}}),
          overlappingSpheres()};
}

TEST(QuickBound, IsNeverLargerThanTheWholeBound) {
  const std::vector<Scene> all = scenes();
  Random random(1);
  std::size_t compared = 0;
  for (int round = 0; round < rounds(20); ++round) {
    const Frame frame = all[round % all.size()].freeze(0);
    BoundPass pass = lower(frame);
    if (round % 4 == 3) {
      const auto vertices = static_cast<std::uint32_t>(frame.vertices.size());
      const std::vector<MatrixProgram::Transform> transforms(frame.draws.size(),
                                                             {vertices, frame.viewProjection});
      pass = pass.withProgram(std::make_shared<MatrixProgram>(
          MatrixProgram::Bindings{frame.viewProjection, transforms}));
    }
    const Prediction prediction(pass, randomProfile(random));
    const ProjectedVertices vertices(prediction.setup());
    const Render& render = prediction.render();
    for (std::size_t i = 0; i < render.owners.size(); ++i) {
      const auto quick = render.owners[i] == kNoTriangle
                             ? std::nullopt
                             : QuickBound::make(prediction.setup(), vertices, render.owners[i]);
      if (!quick) continue;
      const PixelXy pixel = pixelAt(i, frame.size);
      const auto [color, position] =
          quick->at(pixel, simd::load<simd::F32x4>(&render.image.colorAndId[i]),
                    simd::load<simd::F32x4>(&render.image.positionAndDepth[i]));
      const PixelBound whole = prediction.fragmentAt(pixel).narrowed().bound;
      for (int c = 0; c < 3; ++c) {
        ASSERT_LE(color[c], whole.color[c]) << "round " << round << ", pixel " << i;
        ASSERT_LE(position[c], whole.position[c]) << "round " << round << ", pixel " << i;
      }
      ASSERT_LE(position[3], whole.depth) << "round " << round << ", pixel " << i;
      ASSERT_EQ(color[3], 0);
      if (position[3] > 0) ++compared;
    }
  }
  EXPECT_GT(compared, 20'000U);
}

TEST(PixelPass, GivesWhatJudgingEachPixelAloneGives) {
  const std::vector<Scene> all = scenes();
  Random random(2);
  for (int round = 0; round < rounds(10); ++round) {
    const SimulatedDevice device{.profile = randomProfile(random), .sloppy = true};
    const Frame frame = all[round % all.size()].freeze(0);
    const Prediction prediction(lower(frame), device.profile);
    Image image = device.draw(frame);
    // Errors of every size, on both sides of the bounds.
    for (auto* values : {&image.colorAndId, &image.positionAndDepth}) {
      for (glm::vec4& value : *values) {
        if (random.below(8) == 0) value[random.below(4)] *= 1 + std::ldexp(1.0F, -random.below(24));
      }
    }
    image.colorAndId[round].g = std::numeric_limits<float>::infinity();

    setThreadCount(1 + round % 3);
    const ExactGate gate = judgeEachPixel(prediction, image);
    ExactGate plain;
    for (std::size_t i = 0; i < gate.causes.size(); ++i) {
      ASSERT_EQ(gate.causes[i], causeAt(prediction, pixelAt(i, image.size), image[i]))
          << "round " << round << ", pixel " << i;
      const Pixel predicted = prediction.render().image[i];
      plain.idMismatches += predicted.id != image[i].id ? 1 : 0;
      const PixelDifference off(predicted, image[i]);
      if (image[i].isFinite())
        plain.include({.maxColorError = off.color,
                       .maxPositionError = off.position,
                       .maxDepthError = off.depth});
    }
    EXPECT_EQ(std::tuple(gate.nonFinite, gate.idMismatches, gate.maxColorError,
                         gate.maxPositionError, gate.maxDepthError),
              std::tuple(1, plain.idMismatches, plain.maxColorError, plain.maxPositionError,
                         plain.maxDepthError));

    const DeclaredGate fused = judgeDeclared(prediction.render().image, image, {});
    const DeclaredGate stored =
        judgeDeclared(toDisplay(prediction.render().image), toDisplay(image), {});
    EXPECT_EQ(std::tuple(fused.mae, fused.psnr, fused.pixelsOver2, fused.coverageDifference),
              std::tuple(stored.mae, stored.psnr, stored.pixelsOver2, stored.coverageDifference));
  }
}

TEST(SrgbLevels, AgreeAsTheFormulaSays) {
  const auto levelOf = [](double linear) { return 255 * encodeSrgb(std::clamp(linear, 0.0, 1.0)); };
  Random random(4);
  int agreeing = 0;
  for (int round = 0; round < rounds(40'000); ++round) {
    // On and beside whole and half levels, where the answer changes.
    const int half = random.below(515) - 2;
    const auto beside = [&](int halves) {
      const double off = random.below(2) * random.between(-1, 1) * std::exp2(-8 - random.below(24));
      return static_cast<float>(decodeSrgb((half + halves) / 510.0) + off);
    };
    const float actual = beside(0);
    const float expected = beside(random.below(9) - 4);
    const double bound = random.below(2) * std::exp2(-6 - random.below(30));
    const double level = std::round(levelOf(actual));
    const bool plain =
        level > levelOf(expected - bound) - 1 && level < levelOf(expected + bound) + 1;
    const PixelBound whole{.color = glm::dvec3(bound),
                           .judged = {.colorFormat = ColorFormat::Srgb8}};
    ASSERT_EQ(agrees({.color = glm::vec3(expected)}, whole, {.color = glm::vec3(actual)}), plain)
        << expected << " within " << bound << " of " << actual;
    agreeing += plain ? 1 : 0;
  }
  EXPECT_GT(agreeing, rounds(10'000));
  EXPECT_LT(agreeing, rounds(30'000));
}

TEST(SparseRender, FindsTheOwnersOfAWholeRender) {
  std::vector<Scene> all = scenes();
  all.push_back(builtIn("near-plane", {{80, 60}}));
  all.push_back(builtIn("coplanar", {{80, 60}}));
  Random random(5);
  for (int round = 0; round < rounds(14); ++round) {
    Frame frame = all[round % all.size()].freeze(0);
    frame.depthCompare =
        std::array{DepthCompare::Less, DepthCompare::LessEqual, DepthCompare::Always}[round % 3];
    const Prediction prediction(lower(frame), randomProfile(random));
    std::vector<PixelXy> pixels(400);
    for (PixelXy& pixel : pixels)
      pixel = {random.below(frame.size.width), random.below(frame.size.height)};
    const std::vector<std::uint32_t> owners = ownersAt(prediction.setup(), pixels);
    for (std::size_t i = 0; i < pixels.size(); ++i)
      ASSERT_EQ(owners[i], prediction.render().owners[indexOf(pixels[i], frame.size)]) << round;
  }
}

TEST(BeyondSearch, IsNeverSaidOfAPixelThatHasACause) {
  const std::vector<Scene> all = {builtIn("slivers", {{40, 40}}), builtIn("near-plane", {{40, 30}}),
                                  builtIn("coplanar", {{40, 30}})};
  Random random(6);
  std::size_t beyond = 0;
  for (int round = 0; round < rounds(6); ++round) {
    const SimulatedDevice device{.profile = randomProfile(random), .sloppy = true};
    const Frame frame = all[round % all.size()].freeze(0);
    const Prediction prediction(lower(frame), device.profile);
    const Image image = device.draw(frame);
    for (std::size_t i = 0; i < image.size.pixelCount(); ++i) {
      Pixel actual = image[i];
      actual.color.r += std::ldexp(1.0F, -random.below(30));
      if (!isBeyondSearch(prediction, pixelAt(i, image.size), actual)) continue;
      ++beyond;
      ASSERT_EQ(prediction.explainByAnyTriangulation(pixelAt(i, image.size), actual),
                Cause::Unexplained);
    }
  }
  EXPECT_GT(beyond, 1000U);
}

TEST(IdealComparison, NamesInterpolationWhereTheWholeBoundDoes) {
  const SceneSubject subject = subjectOf(builtIn("perspective", {{96, 64}}), {.subpixelBits = 4});
  const Prediction& prediction = *subject.prediction;
  const Render& render = prediction.render();
  Render ideal = subject.source->traceIdeal(Api::WebGpu).value();
  Random random(7);
  for (glm::vec4& value : ideal.image.positionAndDepth)
    value[random.below(3)] *= 1 + std::ldexp(1.0F, -10 - random.below(20));
  const auto unsnapped = prediction.variant({.subpixelBits = 4, .planes = PlaneSource::Unsnapped});
  const CauseMap causes =
      compareWithIdeal(prediction, ideal, render.image, CauseMap(render.owners.size())).causes;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const PixelXy pixel = pixelAt(i, render.image.size);
    const std::uint32_t owner = render.owners[i];
    if (owner == kNoTriangle || owner != ideal.owners[i]) continue;
    if (prediction.agreesAt(pixel, ideal.image[i]) && causes[i] != Cause::Interpolation) continue;
    ASSERT_EQ(causes[i] == Cause::Interpolation,
              unsnapped->primitive(owner)->fragmentAt(pixel).narrowed().agreesWith(ideal.image[i]));
  }
  EXPECT_GT(std::ranges::count(causes, Cause::Interpolation), 500);
}

// Triangles that each fill the view and are clipped by it, from front to back.
Frame layersOverTheView(int count) {
  std::vector<std::array<glm::vec3, 3>> layers(count);
  for (int i = 0; i < count; ++i) {
    const float z = 0.2F + 0.5F * static_cast<float>(i) / static_cast<float>(count);
    layers[i] = {{{-7.3F, -5.1F, z}, {71.7F, -3.3F, z + 0.1F}, {-2.9F, 61.1F, z + 0.2F}}};
  }
  return inPixels({24, 16}, layers);
}

TEST(Overdraw, EachTriangleOverAPixelIsSetUpOnce) {
  const Prediction prediction(lower(layersOverTheView(5000)), {});
  std::vector<std::shared_ptr<const Primitive>> first(5000);
  for (std::uint32_t i = 0; i < first.size(); ++i) first[i] = prediction.primitive(i);
  for (std::uint32_t i = 0; i < first.size(); ++i) ASSERT_EQ(prediction.primitive(i), first[i]);
}

TEST(Overdraw, HiddenLayersChangeNoCause) {
  const DeviceProfile profile{.subpixelBits = 4, .clipping = Clipping::Viewport};
  const Image image = SimulatedDevice{.profile = profile, .fanStart = 1}.draw(layersOverTheView(1));
  const ExactGate alone = judgeExact(Prediction(lower(layersOverTheView(1)), profile), image);
  const ExactGate layered = judgeExact(Prediction(lower(layersOverTheView(40)), profile), image);
  EXPECT_EQ(layered.unexplained, 0U);
  EXPECT_EQ(layered.causes, alone.causes);
  EXPECT_EQ(layered.choices.triangulations, alone.choices.triangulations);
}

TEST(DisplayLevels, AreThoseOfTheFormula) {
  Random random(3);
  for (int i = 0; i < 50'000; ++i) {
    const auto linear = static_cast<float>(std::exp2(random.between(-16, 10)));
    const double level = 255 * encodeSrgb(linear / (1.0 + linear));
    ASSERT_NEAR(DisplayLevels::instance()(linear), level, 0.5001) << linear;
  }
  EXPECT_EQ(DisplayLevels::instance()(std::nanf("")), 0);
}

TEST(Parallel, RunsEachTaskOnceAndPassesOnAnException) {
  setThreadCount(4);
  std::vector<int> runs(1000);
  parallelFor(10, [&](std::size_t outer) {
    parallelFor(100, [&](std::size_t inner) { ++runs[100 * outer + inner]; });
  });
  EXPECT_EQ(std::ranges::count(runs, 1), 1000);
  EXPECT_EQ(refusalOf([] {
              parallelFor(50, [](std::size_t i) {
                if (i == 31) throw InputError("task 31");
              });
            }),
            "task 31");
}

}  // namespace
}  // namespace rp::test
