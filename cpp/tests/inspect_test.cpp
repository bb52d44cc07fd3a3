#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "inspect/inspector.hpp"
#include "tests/page_support.hpp"
#include "tests/replay_support.hpp"

namespace rp::inspect_test {
namespace {

using inspect::FrameInspector;
using test::page::Page;
using Texts = std::vector<std::string>;

constexpr std::string_view kFlat = "uniform vec4 tint;\nvoid main() { color = tint; }";

Json placeAt(cmd::ImageId image, int x, int y) {
  return {{"image", image}, {"layer", 0}, {"x", x}, {"y", y}, {"step", nullptr}};
}

Json canvasAt(const FrameInspector& frame, int x, int y) {
  return placeAt(frame.outline()["canvas"], x, y);
}

// Each fragment's fate at each sample, and the action of any other event.
Texts fatesOf(const Json& history) {
  Texts fates;
  for (const Json& event : history) {
    if (event["action"] != "draw") fates.push_back(event["action"]);
    for (const Json& fragment : event.value("fragments", Json::array())) {
      std::string& text = fates.emplace_back();
      for (const Json& sample : fragment["samples"])
        text.append(text.empty() ? "" : " ").append(sample["fate"].get<std::string>());
    }
  }
  return fates;
}

std::vector<test::replay::Corner> triangleAt(float depth, float red, float alpha = 1) {
  return {{-1, -1, depth, 1, red, 0, 0, alpha},
          {3, -1, depth, 1, red, 0, 0, alpha},
          {-1, 3, depth, 1, red, 0, 0, alpha}};
}

TEST(PixelHistory, SaysWhatStoppedEachFragment) {
  using namespace test::replay;
  cmd::List list;
  const cmd::Surface color = addImage(list, TexelFormat::Rgba32Float, 8);
  const cmd::Surface depth = addImage(list, TexelFormat::Depth32Float, 8);
  const cmd::Surface stencil = addImage(list, TexelFormat::Stencil8, 8);
  list.commands = {cmd::Clear{depth, {wordOf(1)}}};
  const auto add = [&](float z, float red, const Shading& shading = {}) -> cmd::Draw& {
    cmd::Draw draw = drawOf(list, color, triangleAt(z, red, 0.5), shading);
    draw.depth = {depth, cmd::Compare::Less, true};
    return std::get<cmd::Draw>(list.commands.emplace_back(draw));
  };
  const cmd::StencilFace marks{.pass = cmd::StencilOp::Replace, .reference = 7};
  add(0.5, 1).stencil = {stencil, marks, marks};
  add(0.75, 2);
  add(0.25, 3).rasterization.cullsFront = true;
  add(0.25, 4).rasterization.scissor = {{0, 0}, {3, 8}};
  add(0.25, 5, [](ir::Builder& b, const ir::Values& given) {
    b.discard();
    return given;
  });
  const cmd::StencilFace refuses{cmd::Compare::Equal, cmd::StencilOp::IncrementClamp};
  add(0.25, 6).stencil = {stencil, refuses, refuses};
  constexpr cmd::BlendEquation kOver{cmd::BlendOp::Add, cmd::BlendFactor::SourceAlpha,
                                     cmd::BlendFactor::OneMinusSourceAlpha};
  add(0.25, 7).colors[0].blend = {kOver, kOver};

  FrameInspector frame(list);
  const Json history = frame.history(placeAt(color.image, 3, 2));
  EXPECT_EQ(fatesOf(history), (Texts{"clear", "passed", "depth-failed", "culled", "scissored",
                                     "discarded", "stencil-failed", "passed"}));
  const Json& refused = history[6]["fragments"][0]["samples"][0];
  EXPECT_EQ(refused["before"]["stencil"], 7);
  EXPECT_EQ(refused["after"]["stencil"], 8);
  const Json& blended = history[7]["fragments"][0];
  EXPECT_EQ(blended["color"][0], "7");
  EXPECT_EQ(blended["samples"][0], Json::parse(R"({"fate": "passed",
    "before": {"color": ["1", "0", "0", "0.5"], "depth": "0.5"},
    "after": {"color": ["4", "0", "0", "0.5"], "depth": "0.25"}, "depth": "0.25"})"));
  EXPECT_EQ(fatesOf(frame.history(placeAt(color.image, 2, 2)))[4], "passed");
  EXPECT_EQ(fatesOf(frame.history(placeAt(depth.image, 3, 2))), fatesOf(history));

  // The shortcut through single quads must end where the whole frame does.
  for (int x = 0; x < 8; ++x) {
    const Json place = placeAt(color.image, x, x);
    EXPECT_EQ(frame.history(place).back()["after"], frame.texel(place)) << x;
  }
  EXPECT_THROW(frame.history(placeAt(color.image, 8, 0)), InputError);
}

TEST(PixelHistory, FollowsAResolveToEachSample) {
  using namespace test::replay;
  cmd::List list;
  const cmd::Surface canvas = addImage(list, TexelFormat::Rgba16Float, 4);
  const cmd::Surface sampled = addImage(list, TexelFormat::Rgba16Float, 4, 4);
  // Its right edge runs down the middle of column 1.
  const cmd::Draw half = drawOf(
      list, sampled,
      {{-0.25, -9, 0, 1, 1, 0, 0, 1}, {-0.25, 9, 0, 1, 1, 0, 0, 1}, {-9, 0, 0, 1, 1, 0, 0, 1}});
  list.commands = {half, cmd::Blit{sampled, {{{0, 0}, {4, 4}}}, canvas, {{{0, 0}, {4, 4}}}}};
  FrameInspector frame(list);
  const Json history = frame.history(placeAt(canvas.image, 1, 1));
  EXPECT_EQ(fatesOf(history), (Texts{"passed not-covered passed not-covered", "resolve"}));
  EXPECT_EQ(history[1]["after"][0][0], "0.5");

  Json question = placeAt(sampled.image, 0, 0);
  const auto redAt = [&](const Json& sample) {
    question["sample"] = sample;
    return int{frame.image(question).picture.pixels[1][0]};
  };
  EXPECT_EQ((std::array{redAt(0), redAt(1), redAt(nullptr)}), (std::array{255, 0, 128}));
  EXPECT_THROW(redAt(4), InputError);
}

TEST(PixelHistory, KeepsTheFirstAndLastOfManyFragments) {
  using namespace test::replay;
  cmd::List list;
  const cmd::Surface color = addImage(list, TexelFormat::Rgba8Unorm, 4);
  cmd::Draw draw = drawOf(list, color, triangleAt(0.5, 1));
  draw.instanceCount = 300;
  list.commands = {draw};
  const Json event = FrameInspector(list).history(placeAt(color.image, 0, 0))[0];
  EXPECT_EQ(event["fragmentCount"], 300);
  ASSERT_EQ(event["fragments"].size(), 128U);
  EXPECT_EQ(event["fragments"][0]["instance"], 0);
  EXPECT_EQ(event["fragments"][127]["instance"], 299);
  EXPECT_EQ(event["fragments"][127]["primitive"], 299);
}

// As in "result 1 2 | condition true", with a slash between visits.
std::string toldOf(const Json& values, int line, const char* part = "visits") {
  std::string text;
  for (const Json& told : values["lines"]) {
    if (told["line"] != line) continue;
    for (const Json& visit : told[part]) {
      const char* separator = text.empty() ? "" : " / ";
      for (const Json& group : visit["groups"]) {
        text.append(std::exchange(separator, " | ")).append(group["role"].get<std::string>());
        for (const Json& value : group["values"])
          text.append(" ").append(value["value"].get<std::string>());
      }
    }
  }
  return text;
}

TEST(ShaderValues, AreToldLineByLine) {
  Page page;
  page.use(R"(uniform float gain;
float twice(float x) {
  return x * 2.0;
}
void main() {
  vec2 p = gl_FragCoord.xy * 2.0;
  float doubled = twice(p.x + 1.0);
  float sum = 0.0;
  for (int i = 0; i < 3; ++i) {
    sum += p.y;
  }
  if (p.x > 100.0) {
    sum = sin(sum) * (gain + 5.0);
  }
  float louder = gain * 3.0;
  float wave = sin(uv.x);
  color = vec4(doubled, sum, louder, wave);
})");
  FrameInspector frame(page.set("gain", {0.5}).draw().list());
  Json question = canvasAt(frame, 2, 30);
  question["step"] = frame.outline()["steps"].size() - 1;
  question["fragment"] = 0;
  const Json values = frame.shaderValues(question);
  EXPECT_EQ(toldOf(values, 10), "result 5 3");
  EXPECT_EQ(toldOf(values, 7), "result 12");
  EXPECT_EQ(toldOf(values, 11), "argument 6 / returned 12");
  EXPECT_EQ(toldOf(values, 14), "result 3 / result 6 / result 9");
  EXPECT_EQ(toldOf(values, 16), "condition false");
  EXPECT_EQ(toldOf(values, 17) + toldOf(values, 17, "perDraw"), "");
  EXPECT_EQ(values["skipped"], Json({17}));
  EXPECT_EQ(toldOf(values, 19, "perDraw"), "result 1.5");
  EXPECT_TRUE(toldOf(values, 21).starts_with("result 12 9 1.5 0.078")) << toldOf(values, 21);

  const Json& color = values["outputs"][0]["values"];
  EXPECT_FALSE(color[0].contains("low"));
  const auto numberOf = [](const Json& text) { return std::stod(text.get<std::string>()); };
  EXPECT_NEAR(numberOf(color[3]["high"]) - numberOf(color[3]["low"]), 0x1p-10, 1e-5);

  // Only the first of these two components is stored, as the fragment shader reads no other.
  question["corner"] = 1;
  EXPECT_EQ(frame.fragments(question)[0]["vertices"], Json({0, 1, 2}));
  EXPECT_EQ(toldOf(frame.shaderValues(question), 6), "result 1 0");
  question["fragment"] = 1;
  EXPECT_TRUE(frame.shaderValues(question).is_null());
}

TEST(ShaderValues, AllowAFilterItsPrecision) {
  const auto widthOfRed = [](int filter) {
    Page page;
    page.use("uniform sampler2D image;\nvoid main() { color = texture(image, uv); }");
    FrameInspector frame(page.texture({0, 255}, filter).draw().list());
    Json question = canvasAt(frame, 14, 3);
    question["step"] = frame.outline()["steps"].size() - 1;
    question["fragment"] = 0;
    const Json red = frame.shaderValues(question)["outputs"][0]["values"][0];
    return std::stod(red.value("high", "0")) - std::stod(red.value("low", "0"));
  };
  EXPECT_GE(widthOfRed(test::page::kLinear), 1 / 256.0);
  EXPECT_LT(widthOfRed(test::page::kLinear), 8 / 255.0);
  EXPECT_LT(widthOfRed(test::page::kNearest), 1e-4);
}

TEST(UniformEdits, ReplayFromTheDrawThatTheyChange) {
  Page page;
  page.use(kFlat).set("tint", {0, 1, 0, 1});
  for (int x = 0; x < 32; ++x) page.draw({x, 0, 1, 32});
  FrameInspector frame(page.list());
  const Picture recorded = frame.canvas();
  const std::size_t whole = frame.timeline().commandsReplayed();
  const std::size_t step = frame.outline()["steps"].size() - 2;
  const auto redsWith = [&](const Json& edited, double red) {
    frame.setEdits({{{"step", edited}, {"name", "tint"}, {"component", 0}, {"value", red}}});
    const Picture picture = frame.canvas();
    return std::array<int, 3>{picture.pixels[29][0], picture.pixels[30][0], picture.pixels[31][0]};
  };
  EXPECT_EQ(redsWith(step, 1), (std::array{0, 255, 0}));
  const std::size_t before = frame.timeline().commandsReplayed();
  EXPECT_EQ(redsWith(step, 0.2), (std::array{0, 51, 0}));
  EXPECT_LT(frame.timeline().commandsReplayed() - before, whole / 8);
  EXPECT_EQ(frame.thumbnail(step).pixels[30][0], 51);
  EXPECT_EQ(frame.history(canvasAt(frame, 30, 0)).back()["after"][0][0], "0.2");
  EXPECT_EQ(frame.details(step)["uniforms"].back()["values"], Json({"0", "1", "0", "1"}));
  EXPECT_EQ(redsWith(nullptr, 0.4), (std::array{102, 102, 102}));
  frame.setEdits(Json::array());
  EXPECT_EQ(frame.canvas().pixels, recorded.pixels);
  EXPECT_EQ(frame.thumbnail(step).pixels[30][0], 0);
}

TEST(FrameInspector, GivesTheSameStepsInAnyOrder) {
  Page page;
  page.use(kFlat);
  for (int i = 0; i < 200; ++i) page.set("tint", {i / 255.0, 0, 0, 1}).draw();
  FrameInspector frame(page.list());
  const Json outline = frame.outline();
  ASSERT_EQ(outline["draws"], 200);
  const std::size_t first = outline["steps"].size() - 200;
  for (const int draw : {199, 0, 150, 149, 3, 198}) {
    Json question = canvasAt(frame, 0, 0);
    question["step"] = first + draw;
    EXPECT_EQ(outline["steps"][first + draw]["draw"], draw);
    EXPECT_EQ(frame.image(question).picture.pixels[0][0], draw);
  }
  EXPECT_THROW(frame.details(first + 200), InputError);
}

}  // namespace
}  // namespace rp::inspect_test
