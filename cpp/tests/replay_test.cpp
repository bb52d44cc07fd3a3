#include <nlohmann/json.hpp>

#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "recorded/check.hpp"
#include "recorded/verdict.hpp"
#include "tests/replay_support.hpp"

namespace rp::test::replay {
namespace {

using ir::Op;

std::vector<float> floatsOf(const cmd::Bytes& bytes) {
  std::vector<float> values(bytes.size() / 4);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

cmd::Bytes replayed(const cmd::List& list, cmd::ImageId image, const Device& device = {}) {
  Machine machine(list, device, Domain::Nominal);
  machine.runAll();
  return machine.memory().image(image).low;
}

TEST(Draws, AFanThatIsClippedCoversEachSampleOnce) {
  Random random(1);
  for (int round = 0; round < 16; ++round) {
    cmd::List list{round % 2 == 0 ? Api::WebGpu : Api::WebGl2};
    const cmd::Surface target = addImage(list, TexelFormat::R32Float, 16, round % 4 < 2 ? 1 : 4);
    // The hub is on a sample, so that ties are sure to arise.
    std::vector<Corner> corners{{1.0F / 16, 1.0F / 16, 0.5, 1, 1}};
    for (const auto& [x, y] :
         {std::pair(1, 1), {0, 1}, {-1, 1}, {-1, -1}, {1, -1}, {1, 0}, {1, 1}}) {
      const auto w = static_cast<float>(1 << random.below(3));
      corners.push_back({(2.0F * x + 1.0F / 16) * w, (2.0F * y + 1.0F / 16) * w, 0.5F * w, w, 1});
    }
    cmd::Draw draw = drawOf(list, target, corners);
    draw.topology = cmd::Topology::TriangleFan;
    draw.rasterization.cullsBack = true;
    draw.colors[0].blend = {.color = {.destination = cmd::BlendFactor::One}};
    list.commands = {draw};
    for (const float count : floatsOf(replayed(list, target.image))) ASSERT_EQ(count, 1) << round;
  }
}

TEST(Draws, InterpolateWithPerspective) {
  cmd::List list;
  const cmd::Surface target = addImage(list, TexelFormat::R32Float, 1);
  list.commands = {drawOf(list, target, {{-1, -1, 0, 1, 0}, {3, -3, 0, 3, 1}, {0, 1, 0, 1, 0}})};
  // The centre's screen weights are 1/4, 1/4 and 1/2, and the second corner's is divided by 3.
  EXPECT_FLOAT_EQ(floatsOf(replayed(list, target.image))[0], 0.1F);
}

cmd::List randomScene(Random& random, cmd::Topology topology, int samples) {
  cmd::List list{random.below(2) == 0 ? Api::WebGpu : Api::WebGl2};
  const cmd::Surface target = addImage(list, TexelFormat::Rgba32Float, 24, samples);
  const cmd::Surface depth = addImage(list, TexelFormat::Depth32Float, 24, samples);
  std::vector<Corner> corners(18);
  for (Corner& corner : corners) {
    for (float& each : corner) each = static_cast<float>(random.between(-1.3, 1.3));
    corner[3] += 1.1F;
  }
  cmd::Draw draw = drawOf(list, target, corners);
  draw.topology = topology;
  draw.depth = {depth, cmd::Compare::Less, true};
  list.commands = {cmd::Clear{depth, {wordOf(1)}}, draw};
  return list;
}

TEST(Draws, StayInRangesThatAreMostlyNarrowOnAnyNumberOfThreads) {
  Random random(2);
  std::size_t values = 0;
  std::size_t wide = 0;
  for (int round = 0; round < 72; ++round) {
    const cmd::List list = randomScene(random,
                                       std::array{cmd::Topology::Triangles, cmd::Topology::Lines,
                                                  cmd::Topology::Points}[round % 3],
                                       round % 2 == 0 ? 1 : 4);
    const Device device{.raster = {.subpixelBits = 4 + 4 * random.below(3),
                                   .fillRule = kDeviceFillRules[random.below(4)],
                                   .planes = allOf<PlaneSource>()[random.below(2)],
                                   .clipping = allOf<Clipping>()[random.below(3)]}};
    const cmd::Bytes nominal = replayed(list, 0, device);
    setThreadCount(3);
    ASSERT_EQ(replayed(list, 0, device), nominal);
    Machine ranged(list, device, Domain::Ranged);
    ranged.runAll();
    setThreadCount(1);
    ranged.memory().image(0).allowRanges();
    const std::vector<float> low = floatsOf(ranged.memory().image(0).low);
    const std::vector<float> high = floatsOf(ranged.memory().image(0).high);
    const std::vector<float> predicted = floatsOf(nominal);
    for (std::size_t i = 0; i < low.size(); ++i) {
      ASSERT_TRUE((FloatRange{low[i], high[i]}.holds(predicted[i])))
          << "round " << round << ", value " << i << ": " << predicted[i] << " outside " << low[i]
          << " to " << high[i];
      values += round % 3 == 0 && predicted[i] != 0 ? 1 : 0;
      wide += round % 3 == 0 && high[i] - low[i] > 0.03F ? 1 : 0;
    }
  }
  EXPECT_LT(wide, values / 4);
}

// Draws a texture with `shading`, and then copies it to the canvas with a shader.
cmd::List twoPasses(const Shading& shading) {
  cmd::List list;
  const cmd::Surface canvas = addImage(list, TexelFormat::Rgba8Unorm, 32);
  const cmd::Surface texture = addImage(list, TexelFormat::Rgba8Unorm, 32);
  cmd::Draw copy =
      drawOf(list, canvas, screenTriangle(), [](ir::Builder& b, const ir::Values& color) {
        const auto texel = b.texture({.coordinates = {color[0], color[1]}});
        return ir::Values(texel.begin(), texel.end());
      });
  copy.fragment.bindings = {.textures = {{.levels = {texture.image}}}, .samplers = {{}}};
  list.commands = {cmd::BeginPass{"first"}, drawOf(list, texture, screenTriangle(), shading),
                   cmd::BeginPass{"second"}, copy};
  return list;
}

// The list, with what another one drew as the device's work.
ListJudgement judgedAgainst(cmd::List list, const cmd::List& device,
                            Ranges ranges = Ranges::WhereNeeded) {
  list.commands.insert(list.commands.begin() + 2, cmd::ObserveImage{1, 0, replayed(device, 1)});
  list.commands.emplace_back(cmd::ObserveImage{0, 0, replayed(device, 0)});
  return judgeList(list, {}, ranges);
}

Shading scaledBy(float factor) {
  return [=](ir::Builder& b, ir::Values color) {
    color[0] = b.op(Op::Multiply, color[0], b.real(factor));
    return color;
  };
}

// In the columns where red is under `share`, a hash that no two devices need agree on.
Shading hashed(float share, float seed) {
  return [=](ir::Builder& b, ir::Values color) {
    const ir::Value angle = b.op(Op::Multiply, b.op(Op::Add, color[0], color[1]), b.real(seed));
    const ir::Value noise =
        b.op(Op::Fract, b.op(Op::Multiply, b.op(Op::Sin, angle), b.real(43758)));
    color[2] = b.op(Op::Select, b.op(Op::Less, color[0], b.real(share)), noise, color[2]);
    return color;
  };
}

TEST(PassJudge, NamesOnlyThePassThatIsWrong) {
  const cmd::List list = twoPasses(scaledBy(1));
  EXPECT_EQ(verdictOf(judgedAgainst(list, list)).verdict, Verdict::Pass);
  const ListJudgement judgement = judgedAgainst(list, twoPasses(scaledBy(0.98F)));
  EXPECT_EQ(verdictOf(judgement).verdict, Verdict::Fail);
  EXPECT_EQ(judgement.firstWrong->pass, 0);
  EXPECT_EQ(judgement.firstWrong->draw, 0);
  EXPECT_EQ(judgement.passes[1].counts.unexplained, 0);
  EXPECT_EQ(judgement.passes[1].judged, 32 * 32);
  EXPECT_EQ(CauseCounts::of(judgement.firstWrong->pictures->causes).unexplained,
            judgement.passes[0].counts.unexplained);
}

TEST(PassJudge, LeavingOutRangesThatAreNotNeededChangesNothing) {
  for (const auto& [asked, drawn] :
       {std::pair(scaledBy(1), scaledBy(0.995F)), std::pair(hashed(0.25F, 12), hashed(0.25F, 13)),
        std::pair(hashed(0.25F, 12), hashed(0.5F, 12))}) {
    const auto report = [&](Ranges ranges) {
      return reportOf(judgedAgainst(twoPasses(asked), twoPasses(drawn), ranges));
    };
    EXPECT_EQ(report(Ranges::WhereNeeded), report(Ranges::Everywhere));
  }
}

TEST(PassJudge, ABlackFrameIsAnErrorAndAFlatOneAWarning) {
  const auto verdictOfFlat = [](float grey) {
    const cmd::List list =
        twoPasses([=](ir::Builder& b, const ir::Values&) { return ir::Values(4, b.real(grey)); });
    return verdictOf(judgedAgainst(list, list));
  };
  EXPECT_EQ(verdictOfFlat(0).verdict, Verdict::Error);
  EXPECT_EQ(verdictOfFlat(1).verdict, Verdict::Pass);
  EXPECT_EQ(verdictOfFlat(1).warnings.size(), 1);
}

TEST(PassJudge, DoubtInAnEarlierPassReachesTheCanvas) {
  const ListJudgement some =
      judgedAgainst(twoPasses(hashed(0.25F, 12)), twoPasses(hashed(0.25F, 13)));
  EXPECT_EQ(verdictOf(some).verdict, Verdict::Pass);
  EXPECT_EQ(verdictOf(some).warnings.size(), 1);
  EXPECT_NEAR(static_cast<double>(some.canvas->counts.undetermined), 32 * 8, 20);
  const ListJudgement most =
      judgedAgainst(twoPasses(hashed(0.75F, 12)), twoPasses(hashed(0.75F, 13)));
  EXPECT_EQ(verdictOf(most).verdict, Verdict::Error);
}

TEST(PassJudge, AFrameThatWouldPassWhenShiftedIsAnError) {
  // A function outside its domain may give anything, and on the canonical device it changes
  // nothing.
  const Shading shading = [](ir::Builder& b, ir::Values color) {
    const ir::Value root = b.op(Op::Sqrt, b.op(Op::Negate, color[2]));
    const ir::Value bar = ir::step(b, color[0], b.real(0.25F));
    color[0] = color[1] = color[2] = b.op(Op::Select, b.op(Op::IsNan, root), bar, root);
    return color;
  };
  cmd::List list;
  const cmd::Surface canvas = addImage(list, TexelFormat::Rgba8Unorm, 64);
  list.commands = {drawOf(list, canvas, screenTriangle(), shading)};
  list.commands.emplace_back(cmd::ObserveImage{0, 0, replayed(list, 0)});
  const RecordingVerdict decided = verdictOf(judgeList(list, {}));
  EXPECT_EQ(decided.verdict, Verdict::Error);
  EXPECT_NE(decided.reason.find("pixel-offset"), std::string::npos);
}

TEST(PassJudge, LostLinesFailAndAreNamedOnlyIfTheyCameFromBehindTheEye) {
  const std::vector<Corner> inFront{{-0.9F, -0.5F, 0.5F, 1, 1}, {0.9F, -0.6F, 0.5F, 1, 1}};
  const std::vector<Corner> fromBehind{{-0.8F, 0.2F, 0.5F, 1, 1}, {0.9F, 0.1F, -0.5F, -0.1F, 1}};
  const auto listOf = [](const std::vector<std::vector<Corner>>& lines) {
    cmd::List list;
    const cmd::Surface canvas = addImage(list, TexelFormat::Rgba8Unorm, 64);
    for (const std::vector<Corner>& ends : lines) {
      cmd::Draw draw = drawOf(list, canvas, ends);
      draw.topology = cmd::Topology::Lines;
      list.commands.emplace_back(draw);
    }
    return list;
  };
  for (const auto& [drawn, isNamed] :
       {std::pair(listOf({inFront}), true), {listOf({fromBehind}), false}, {listOf({}), false}}) {
    cmd::List list = listOf({inFront, fromBehind});
    list.commands.emplace_back(cmd::ObserveImage{0, 0, replayed(drawn, 0)});
    EXPECT_EQ(verdictOf(judgeList(list, {})).verdict, Verdict::Fail);
    EXPECT_EQ(deviceFaultBehind(list, {}).has_value(), isNamed);
  }
}

// The range of each of 4 words after 2 workgroups of 100 invocations.
std::vector<WordRange> dispatched(const std::function<void(ir::Builder&, ir::Value index)>& body) {
  ir::Builder b(ir::Stage::Compute, nullptr);
  b.setWorkgroup({100, 1, 1}, 400);
  body(b, b.input({.builtin = ir::Builtin::LocalInvocationIndex, .kind = Kind::Integer}));
  cmd::List list;
  const cmd::BufferSlice words = addBuffer(list, cmd::Bytes(16));
  list.commands = {
      cmd::Dispatch{"", {std::make_shared<ir::Shader>(b.finish()), {{words}}}, {2, 1, 1}}};
  Machine nominal(list, {}, Domain::Nominal);
  Machine ranged(list, {}, Domain::Ranged);
  nominal.runAll();
  ranged.runAll();
  std::vector<WordRange> ranges;
  for (std::size_t i = 0; i < 4; ++i) {
    ranges.push_back(ranged.memory().buffer(0).rangeAt(i, Kind::Integer));
    EXPECT_TRUE(
        ranges[i].holds(Kind::Integer, nominal.memory().buffer(0).rangeAt(i, Kind::Integer).low));
  }
  return ranges;
}

TEST(PassJudge, AnIntegerInAWordThatMayHoldAnythingIsUndetermined) {
  cmd::List list;
  const cmd::BufferSlice words = addBuffer(list, bytesOf(std::vector<Word>{5, 5}));
  Memory nominal(list, Domain::Nominal);
  Memory ranged(list, Domain::Ranged);
  for (const std::size_t word : {0, 1})
    ranged.buffer(words).setRange(word, Kind::Float, WordRange::any(Kind::Float));
  EXPECT_EQ(judgeBuffer({0, 0, bytesOf(std::vector<Word>{5, 7})}, {&nominal, &ranged}),
            (CauseMap{Cause::Identical, Cause::Undetermined}));
}

TEST(Dispatches, OnlyAResultThatDependsOnOrderIsLeftOpen) {
  for (const bool waits : {true, false}) {
    // Each invocation hands its index to the one opposite, which adds it to a total.
    const auto words = dispatched([&](ir::Builder& b, ir::Value index) {
      const ir::Value own = b.op(Op::IntMultiply, index, b.integer(4));
      b.storeBuffer(ir::kWorkgroupSlot, own, index);
      if (waits) b.barrier();
      const ir::Value other = b.loadBuffer(
          ir::kWorkgroupSlot, b.op(Op::IntSubtract, b.integer(396), own), Kind::Integer, false);
      b.atomic(ir::AtomicOp::Add, 0, b.integer(0), other);
      b.atomic(ir::AtomicOp::Exchange, 0, b.integer(4), index);
    });
    EXPECT_EQ(words[0], (waits ? WordRange{9900, 9900} : WordRange::any(Kind::Integer)));
    EXPECT_FALSE(words[1].isPoint());
    EXPECT_TRUE(words[2].isPoint());
  }
  const auto appended = dispatched([](ir::Builder& b, ir::Value index) {
    const ir::Value place = b.atomic(ir::AtomicOp::Add, 0, b.integer(0), b.integer(4));
    b.storeBuffer(0, place, index);
  });
  EXPECT_FALSE(appended[3].isPoint());
}

}  // namespace
}  // namespace rp::test::replay
