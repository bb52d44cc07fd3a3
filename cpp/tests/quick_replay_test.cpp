// The quick path against the plain one, bit for bit.

#include <nlohmann/json.hpp>

#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "numeric/elementary.hpp"
#include "recorded/verdict.hpp"
#include "replay/machine.hpp"
#include "shader/operations.hpp"
#include "tests/replay_support.hpp"
#include "tests/store_in_memory.hpp"
#include "texture/texel_lanes.hpp"

namespace rp::quick_replay_test {
namespace {

using namespace test::replay;
using enum TexelFormat;

float awkwardFloat(Random& random) {
  constexpr std::array kSpecial{
      0.0F,     -0.0F,    1.0F,      -1.0F,      0.5F,
      65504.0F, 65520.0F, 0x1p-14F,  0x1p-25F,   0x3p-25F,
      1e-42F,   3e38F,    kInfinity, -kInfinity, std::numeric_limits<float>::quiet_NaN()};
  switch (random.below(5)) {
    case 0: return kSpecial[random.below(kSpecial.size())];
    case 1: return asFloat(random.below(1 << 16) * Word{65536} + random.below(1 << 16));
    case 2: return (random.below(255) + 0.5F) / 255;
    case 3: return std::ldexp(static_cast<float>(random.below(8192)), random.below(30) - 36);
    default: return static_cast<float>(random.between(-40, 40));
  }
}

TEST(QuickReplay, ElementaryFunctionsOfSeveralValuesHaveTheSameBits) {
  using namespace elementary;
  Random random(1);
  const auto bitsOf = [](double x) { return x == x ? std::bit_cast<std::uint64_t>(x) : 1; };
  for (int round = 0; round < 4000; ++round) {
    Doubles x;
    Doubles y;
    for (int i = 0; i < kDoubles; ++i) {
      x[i] = round % 2 == 0 ? awkwardFloat(random) : static_cast<float>(random.between(-700, 700));
      y[i] = awkwardFloat(random);
    }
    std::array<Doubles, 5> quick{x, x, x, x, x};
    exp2Each(quick[0]);
    log2Each(quick[1]);
    powEach(quick[2], y);
    sinEach(quick[3]);
    cosEach(quick[4]);
    for (int i = 0; i < kDoubles; ++i) {
      const std::array plain{elementary::exp2(x[i]), elementary::log2(x[i]),
                             elementary::pow(x[i], y[i]), elementary::sin(x[i]),
                             elementary::cos(x[i])};
      for (int function = 0; function < 5; ++function)
        ASSERT_EQ(bitsOf(quick[function][i]), bitsOf(plain[function]))
            << function << " of " << x[i] << ", " << y[i];
    }
  }
}

TEST(QuickReplay, ColoursAreEncodedAndDecodedAlike) {
  Random random(2);
  for (int round = 0; round < 20000; ++round) {
    const TexelFormat format =
        std::array{Rgba8Unorm, Bgra8Unorm, Rgba16Float, Rg16Float, Depth16Unorm}[round % 5];
    const Color color{awkwardFloat(random), awkwardFloat(random), awkwardFloat(random),
                      awkwardFloat(random)};
    TexelBytes quick{};
    TexelBytes plain{};
    encodeColor(format, color, quick.data(), FloatRounding::NearestEven);
    encodeTexel(format, texelOf(color), plain.data());
    ASSERT_EQ(quick, plain) << nameOf(format) << " " << color[0];
    for (int i = 0; i < 4; ++i)
      ASSERT_EQ(ir::canonicalBits(decodeColor(format, plain.data())[i]),
                ir::canonicalBits(asFloat(decodeTexel(format, plain.data())[i])));
  }
}

template <class Enum>
Enum anyOf(Random& random, int count) {
  return static_cast<Enum>(random.below(count));
}

cmd::TextureView addRandomTexture(cmd::List& list, Random& random) {
  constexpr std::array kFormats{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float, Rgba32Float,
                                Rg16Float,  Depth16Unorm,   Depth32Float};
  constexpr std::array kDimensions{cmd::Dimension::D2, cmd::Dimension::D2, cmd::Dimension::D2Array,
                                   cmd::Dimension::Cube};
  cmd::TextureView view{
      kDimensions[random.below(4)], kFormats[random.below(kFormats.size())], {}, 0, 6};
  glm::ivec3 size(random.below(2) == 0 ? 16 : 11, random.below(2) == 0 ? 8 : 13, 6);
  if (view.dimension == cmd::Dimension::Cube) size.y = size.x;
  for (int levels = 1 + random.below(4); levels > 0; --levels, size = {size.x / 2, size.y / 2, 6}) {
    const std::size_t bytes = traitsOf(view.format).bytes;
    cmd::Bytes texels(bytes * size.x * size.y * size.z);
    for (std::size_t at = 0; at < texels.size(); at += bytes) {
      const glm::vec3 color = random.point(0, 1);
      encodeTexel(view.format,
                  {wordOf(color.r), wordOf(color.g),
                   wordOf(random.below(50) == 0 ? kInfinity : color.b), wordOf(-0.0F)},
                  &texels[at]);
    }
    view.levels.push_back(list.images.size());
    list.images.push_back({"", view.format, size});
    list.commands.emplace_back(cmd::WriteImage{{view.levels.back(), {}, size}, texels});
  }
  return view;
}

// A lookup at the interpolated colour, then functions of it in a branch that divides the quads.
ir::Values shadeRandomly(ir::Builder& b, const ir::Values& color, const cmd::TextureView& view,
                         Random& random) {
  ir::TextureAccess access{.coordinates = {color[0], color[1]},
                           .offsetTexels = {random.below(3) - 1, 0, 0}};
  if (view.dimension == cmd::Dimension::Cube) access.coordinates[2] = color[2];
  if (view.dimension == cmd::Dimension::D2Array)
    access.layer = b.op(ir::Op::FloatToSigned, color[3]);
  if (traitsOf(view.format).depth) access.reference = color[2];
  const int kind = random.below(4);
  if (kind < 2) (kind == 0 ? access.lod : access.bias) = color[3];
  if (kind == 2) access.dPdx = {b.real(0.2F), color[2], color[3]};
  if (kind == 2) access.dPdy = {b.real(0.01F), b.real(0.1F), b.real(0)};
  const std::array texel = b.texture(access);
  const ir::Variable red = b.variable(Kind::Float);
  b.store(red, texel[0]);
  b.beginIf(b.op(ir::Op::Less, texel[1], color[0]));
  const auto function = static_cast<ir::Op>(static_cast<int>(ir::Op::Exp) + random.below(7));
  b.store(red,
          b.op(function, b.dot(std::span(texel).first(2), std::span(color).first(2)), color[1]));
  if (random.below(4) == 0) b.discard();
  b.end();
  // Enough work follows the last derivative for the shader to be split there.
  ir::Value tail = b.derivative(anyOf<bool>(random, 2) ? ir::Op::DerivativeX : ir::Op::DerivativeY,
                                color[2], anyOf<ir::DerivativeControl>(random, 3));
  if (random.below(3) == 0) tail = color[2];
  for (int steps = 50 * random.below(3); steps > 0; --steps)
    tail = b.op(steps % 2 == 0 ? ir::Op::Add : ir::Op::Multiply, tail, color[steps % 4]);
  return {b.load(red), texel[1], texel[2], b.op(ir::Op::Add, tail, b.dot(color, color))};
}

cmd::List randomFrame(Random& random) {
  constexpr int kSide = 21;
  cmd::List list{.api = random.below(2) == 0 ? Api::WebGpu : Api::WebGl2};
  const int samples = random.below(2) == 0 ? 1 : 4;
  const cmd::Surface target =
      addImage(list, std::array{Rgba32Float, Rgba32Float, Rgba16Float, Bgra8Unorm}[random.below(4)],
               kSide, samples);
  const cmd::Surface depth = addImage(list, Depth32Float, kSide, samples);
  list.commands.emplace_back(cmd::Clear{depth, {wordOf(0.6F)}});
  for (int draws = 0; draws < 3; ++draws) {
    const cmd::TextureView view = addRandomTexture(list, random);
    std::vector<Corner> corners(12);
    const bool onGrid = random.below(2) == 0;
    for (Corner& corner : corners) {
      const auto w = static_cast<float>(onGrid ? 1 : random.between(-0.2, 2));
      for (float& value : corner) value = static_cast<float>(random.between(-1.3, 1.3)) * w;
      for (int axis = 0; onGrid && axis < 2; ++axis)
        corner[axis] = (random.below(kSide) + 0.5F) * 2 / kSide - 1;
      corner[3] = w;
    }
    cmd::Draw draw = drawOf(list, target, corners, [&](ir::Builder& b, const ir::Values& color) {
      return shadeRandomly(b, color, view, random);
    });
    cmd::Sampler sampler{anyOf<cmd::Filter>(random, 2),
                         anyOf<cmd::Filter>(random, 2),
                         anyOf<cmd::Filter>(random, 2),
                         {anyOf<cmd::Wrap>(random, 3), anyOf<cmd::Wrap>(random, 3)}};
    if (random.below(4) == 0) sampler.mipFilter.reset();
    if (random.below(3) == 0) sampler.maxAnisotropy = 8;
    if (random.below(4) == 0) sampler.minLod = 0.5F;
    sampler.compare = anyOf<cmd::Compare>(random, 8);
    draw.fragment.bindings = {.textures = {view}, .samplers = {sampler}};
    draw.depth = {depth, anyOf<cmd::Compare>(random, 8), random.below(2) == 0};
    draw.rasterization.depthBias.slopeScale = random.below(2);
    draw.rasterization.cullsBack = random.below(3) == 0;
    draw.rasterization.frontIsCounterClockwise = random.below(2) == 0;
    if (random.below(5) == 0) draw.rasterization.sampleMask = 5;
    if (random.below(5) == 0) draw.rasterization.scissor = cmd::Rect{{3, 5}, {12, 9}};
    if (random.below(5) == 0) draw.topology = anyOf<cmd::Topology>(random, 7);
    if (random.below(3) == 0)
      draw.colors[0].blend =
          cmd::Blend{{cmd::BlendOp::Add, cmd::BlendFactor::SourceAlpha, cmd::BlendFactor::One}};
    list.commands.emplace_back(draw);
  }
  const std::array<glm::ivec2, 2> whole{{{0, 0}, {kSide, kSide}}};
  list.commands.emplace_back(cmd::Blit{target, whole, addImage(list, target.format, kSide), whole});
  return list;
}

std::vector<cmd::Bytes> imagesOf(Machine& machine) {
  std::vector<cmd::Bytes> all;
  for (cmd::ImageId id = 0; id < machine.memory().list().images.size(); ++id)
    all.insert(all.end(), {machine.memory().image(id).low, machine.memory().image(id).high});
  return all;
}

TEST(QuickReplay, RandomFramesHaveThePlainPathsBitsOnAnyNumberOfThreads) {
  Random random(3);
  const int threads = threadCount();
  int drawn = 0;
  for (int round = 0; round < 150; ++round) {
    const cmd::List list = randomFrame(random);
    Device device = Device::canonical(list.api);
    if (round % 3 == 0) {
      device.raster.subpixelBits = 4;
      device.sampling.lodDerivatives = Derivatives::Fine;
      device.sampling.cubeGradientLength = GradientLength::Sum;
      device.sampleDepths = SampleDepths::MirroredInX;
    }
    const Domain domain = round % 5 == 0 ? Domain::Ranged : Domain::Nominal;
    Machine plain(list, device, domain, Pace::Plain);
    Machine quick(list, device, domain, Pace::Quick);
    setThreadCount(1);
    plain.runAll();
    setThreadCount(1 + round % 3);
    quick.runAll();
    EXPECT_TRUE(imagesOf(quick) == imagesOf(plain)) << "round " << round;
    drawn += std::ranges::any_of(plain.memory().image(0).low,
                                 [](std::byte byte) { return byte != std::byte{}; })
                 ? 1
                 : 0;
  }
  setThreadCount(threads);
  EXPECT_GT(drawn, 120);
}

// Draws that read and write a few images and one buffer, among commands that change those.
cmd::List tangledFrame(Random& random) {
  constexpr int kSide = 13;
  cmd::List list;
  const int samples = random.below(3) == 0 ? 4 : 1;
  const std::array formats{Rgba8Unorm, Rgba32Float, Depth32Float, Depth16Unorm, Stencil8};
  std::vector<cmd::Surface> images(formats.size());
  std::ranges::transform(formats, images.begin(), [&](TexelFormat format) {
    return addImage(list, format, kSide, samples);
  });
  images.push_back(addImage(list, Rgba32Float, kSide));
  const cmd::BufferSlice table = addBuffer(list, test::bytesOf<float>({0.1F, 0.2F, 0.3F, 0.4F}));
  const auto share = [&] { return static_cast<float>(random.between(0, 1)); };
  for (int step = 0; step < 14; ++step) {
    const int kind = random.below(12);
    if (kind == 0) {
      list.commands.emplace_back(
          cmd::WriteBuffer{table.buffer, 4, test::bytesOf<float>({share()})});
    } else if (kind == 1) {
      list.commands.emplace_back(
          cmd::Clear{images[random.below(images.size())], {wordOf(share()), wordOf(share())}});
    } else {
      std::vector<Corner> corners(6);
      for (Corner& corner : corners)
        corner = {3 * share() - 1.5F, 3 * share() - 1.5F, share(), 1, share(), share(), share(), 1};
      const cmd::Surface target = images[random.below(5) == 0 ? 1 : 0];
      cmd::Draw draw = drawOf(list, target, corners, [](ir::Builder& b, const ir::Values& color) {
        const ir::Value index =
            b.op(ir::Op::FloatToSigned, b.op(ir::Op::Multiply, color[0], b.real(4)));
        return ir::Values{
            b.texture({.coordinates = {color[0], color[1]}})[0],
            b.loadBuffer(0, b.op(ir::Op::IntMultiply, index, b.integer(4)), Kind::Float, true),
            color[2], color[1]};
      });
      const int tested = 2 + random.below(3);
      if (tested < 4)
        draw.depth = {images[tested], anyOf<cmd::Compare>(random, 8), random.below(3) > 0};
      if (random.below(4) == 0) {
        const cmd::StencilFace face{
            anyOf<cmd::Compare>(random, 8), anyOf<cmd::StencilOp>(random, 8),
            anyOf<cmd::StencilOp>(random, 8), anyOf<cmd::StencilOp>(random, 8), 1};
        draw.stencil = {images[4], face, {}};
      }
      int read = random.below(4);
      if (samples > 1 || read == tested || images[read].image == target.image) read = 5;
      draw.fragment.bindings = {
          {table}, {{.format = images[read].format, .levels = {images[read].image}}}, {{}}};
      if (random.below(6) == 0) draw.colors[0].writeMask = random.below(16);
      list.commands.emplace_back(draw);
    }
  }
  return list;
}

TEST(DeferredDraws, SeeAndLeaveWhatTheyWouldInTheirTurn) {
  Random random(6);
  const int threads = threadCount();
  for (int round = 0; round < 200; ++round) {
    const cmd::List list = tangledFrame(random);
    Machine plain(list, {}, Domain::Nominal, Pace::Plain);
    Machine quick(list, {}, Domain::Nominal, Pace::Quick);
    plain.keepLastDraws();
    quick.keepLastDraws();
    const std::vector<Footprint> expected = plain.runAll();
    setThreadCount(1 + round % 3);
    const std::vector<Footprint> footprints = quick.runAll();
    EXPECT_TRUE(imagesOf(quick) == imagesOf(plain)) << "round " << round;
    EXPECT_EQ(quick.lastDraws(0), plain.lastDraws(0)) << "round " << round;
    EXPECT_TRUE(std::ranges::equal(footprints, expected, {}, &Footprint::invocations,
                                   &Footprint::invocations));
    EXPECT_EQ(quick.triangleCount(), plain.triangleCount());
  }
  setThreadCount(threads);
}

TEST(DeferredDraws, ShadeADrawOnlyWhereItShows) {
  for (const int coveredColumns : {8, 7}) {
    cmd::List list;
    const cmd::Surface target = addImage(list, Rgba32Float, 8);
    cmd::Draw cover = drawOf(list, target, screenTriangle());
    cover.rasterization.scissor = cmd::Rect{{0, 0}, {coveredColumns, 8}};
    list.commands = {drawOf(list, target, screenTriangle(),
                            [](ir::Builder& b, const ir::Values& color) {
                              return ir::Values(4,
                                                b.op(ir::Op::Sqrt, b.op(ir::Op::Negate, color[3])));
                            }),
                     cover};
    EXPECT_EQ(Machine(list, {}, Domain::Nominal).runAll()[0].metNan, coveredColumns < 8);
  }
}

TEST(QuickReplay, SliversAreCulledAsThePlainPathCullsThem) {
  Random random(4);
  for (int round = 0; round < 8; ++round) {
    cmd::List list{.api = round % 2 == 0 ? Api::WebGpu : Api::WebGl2};
    const cmd::Surface target = addImage(list, R32Float, 16, 4);
    std::vector<Corner> corners;
    for (int triangle = 0; triangle < 500; ++triangle) {
      const glm::vec3 from = random.point(-0.9, 0.9);
      const glm::vec3 step = random.point(-0.1, 0.1);
      for (const glm::vec3 at :
           {from, from + step, from - step + glm::vec3(random.point(-0.03, 0.03))})
        corners.push_back({at.x, at.y, 0.5F, 1, 1});
    }
    cmd::Draw draw = drawOf(list, target, corners);
    draw.rasterization.cullsBack = true;
    draw.colors[0].blend =
        cmd::Blend{{cmd::BlendOp::Add, cmd::BlendFactor::One, cmd::BlendFactor::One}};
    list.commands.emplace_back(draw);
    Device device = Device::canonical(list.api);
    device.raster.subpixelBits = 4;
    device.raster.snapRounding = anyOf<SnapRounding>(random, 4);
    const Domain domain = round < 4 ? Domain::Ranged : Domain::Nominal;
    Machine plain(list, device, domain, Pace::Plain);
    Machine quick(list, device, domain, Pace::Quick);
    plain.runAll();
    quick.runAll();
    EXPECT_TRUE(imagesOf(quick) == imagesOf(plain)) << "round " << round;
  }
}

// Samples are drawn, mip levels made and read back meanwhile, and the resolve is read back twice.
TEST(QuickReplay, RangesThatAreLeftOutOrPutOffChangeNoJudgement) {
  Random random(5);
  std::size_t unexplained = 0;
  std::size_t undetermined = 0;
  for (int round = 0; round < 24; ++round) {
    cmd::List list = randomFrame(random);
    list.canvas = list.images.size() - 1;
    const auto observe = [&](std::size_t at, cmd::ImageId image) {
      cmd::List before = list;
      before.commands.resize(at);
      Device other = Device::canonical(list.api);
      other.raster.subpixelBits = round % 2 == 0 ? 8 : 5;
      Machine device(before, other, Domain::Nominal);
      device.runAll();
      cmd::Bytes texels = device.memory().image(image).low;
      texels.resize(texels.size() / list.images[image].size.z);
      for (int i = 0; i < 6; ++i) texels[random.below(texels.size()) & ~3] ^= std::byte{1};
      list.commands.insert(list.commands.begin() + at, cmd::ObserveImage{image, 0, texels});
    };
    observe(list.commands.size(), list.canvas);
    list.commands.emplace_back(cmd::BeginPass{});
    observe(list.commands.size(), list.canvas);
    for (std::size_t at = list.commands.size(); at > 0; --at) {
      const cmd::Command& command = list.commands[at - 1];
      if (std::holds_alternative<cmd::Draw>(command) && random.below(3) == 0)
        observe(at, list.images[0].samples == 1
                        ? 0
                        : std::get<cmd::Draw>(command).fragment.bindings.textures[0].levels[0]);
      else if (std::holds_alternative<cmd::WriteImage>(command) && random.below(2) == 0)
        observe(at, std::get<cmd::WriteImage>(command).to.image);
    }
    const ListJudgement plain = judgeList(list, Device::canonical(list.api), Ranges::Everywhere);
    const ListJudgement quick = judgeList(list, Device::canonical(list.api));
    EXPECT_EQ(reportOf(quick), reportOf(plain)) << "round " << round;
    EXPECT_TRUE(quick.canvas->causes == plain.canvas->causes) << "round " << round;
    unexplained += plain.canvas->counts.unexplained;
    undetermined += plain.canvas->counts.undetermined;
  }
  EXPECT_GT(unexplained, 0);
  EXPECT_GT(undetermined, 0);
}

TEST(DrawCache, GivesADrawsOwnResultAndMissesWhenAnyInputDiffers) {
  const auto filterPass = [](int change) {
    cmd::List list;
    addImage(list, Rgba8Unorm, 8);
    const cmd::Surface source = addImage(list, Rgba16Float, 8);
    const cmd::Surface target = addImage(list, Rgba16Float, 8);
    std::vector<Corner> corners = screenTriangle();
    corners[1][4] += change == 1 ? 0.5F : 0;
    cmd::Draw draw = drawOf(list, target, corners, [&](ir::Builder& b, const ir::Values& color) {
      const ir::Variable sum = b.variable(Kind::Float);
      const ir::Label done = b.beginBlock();
      b.beginLoop();
      b.store(sum,
              b.op(ir::Op::Add, b.load(sum), b.texture({.coordinates = {color[0], color[1]}})[0]));
      b.beginIf(b.op(ir::Op::Less, b.real(change == 2 ? 3 : 2), b.load(sum)));
      b.exit(done);
      for (int open = 3; open > 0; --open) b.end();
      return ir::Values{b.load(sum), color[0], color[1], color[3]};
    });
    draw.fragment.bindings = {
        .textures = {{.format = Rgba16Float, .levels = {source.image}}},
        .samplers = {{change == 3 ? cmd::Filter::Linear : cmd::Filter::Nearest}}};
    draw.colors[0].writeMask = change == 4 ? 3 : 7;
    draw.rasterization.scissor = cmd::Rect{{1, change == 5 ? 1 : 2}, {6, 5}};
    list.commands = {cmd::Clear{source, {wordOf(change == 6 ? 0.7F : 0.3F)}},
                     cmd::Clear{target, {0, 0, 0, wordOf(change == 7 ? 0.5F : 1)}}, draw};
    // The same pass again, after its source has changed in one way or another.
    if (change < 9) return list;
    const cmd::Command overwrite =
        change == 9 ? cmd::Command(drawOf(list, source, screenTriangle(),
                                          [](ir::Builder& b, const ir::Values&) {
                                            return ir::Values(4, b.real(0.9F));
                                          }))
                    : cmd::WriteImage{{source.image, {3, 3, 0}, {1, 1, 1}},
                                      test::bytesOf<std::uint16_t>({0x3c00, 0, 0, 0})};
    list.commands.insert(list.commands.end(), {overwrite, cmd::Command(list.commands[1]), draw});
    return list;
  };
  const auto results = [&] {
    std::vector<std::pair<std::vector<cmd::Bytes>, std::vector<std::uint32_t>>> all;
    for (int change = 0; change < 11; ++change) {
      for (const Domain domain : {Domain::Nominal, Domain::Ranged}) {
        const cmd::List list = filterPass(change);
        Machine machine(list, {.raster = {.subpixelBits = change == 8 ? 4 : 8}}, domain);
        if (domain == Domain::Nominal) machine.keepLastDraws();
        machine.runAll();
        all.emplace_back(imagesOf(machine), machine.lastDraws(2));
      }
    }
    return all;
  };
  const auto expected = results();
  test::StoreInMemory store;
  EXPECT_TRUE(results() == expected);
  EXPECT_EQ(store.writes, expected.size());
  EXPECT_TRUE(results() == expected);
  EXPECT_EQ(store.writes, expected.size());
  store.entries.begin()->second.pop_back();
  EXPECT_TRUE(results() == expected);
  EXPECT_EQ(store.writes, expected.size() + 1);
}

}  // namespace
}  // namespace rp::quick_replay_test
