#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "lint/other_results.hpp"
#include "lint/report.hpp"
#include "shader/operations.hpp"
#include "snapshot/known_findings.hpp"
#include "tests/page_support.hpp"
#include "tests/store_in_memory.hpp"

namespace rp::lint_test {
namespace {

using test::page::Page;
using Lines = std::vector<std::string>;

Json reportOf(const Page& page) {
  const cmd::List list = page.list();
  return lint::reportOf(list, lint::findHazards(list, lint::Noise::Mapped));
}

// Each finding's kind, and whether its line is the marked one.
Lines kindsIn(const Page& page) {
  Lines kinds;
  const Json report = reportOf(page);
  for (const Json& finding : report["findings"]) {
    const bool isMarked =
        finding["source"].is_null() || finding["source"].get<std::string>().ends_with("// HERE");
    kinds.push_back(
        finding["kind"].get<std::string>().append(isMarked ? "" : finding["source"].dump()));
  }
  return kinds;
}

// The statements set `v`, which is shown. `u` is 1, which the compiler does not know.
Page pageOf(const std::string& statements) {
  Page page;
  page.use(
      "uniform float u; uniform float table[4]; uniform highp sampler2D map;\nvoid main() {\n"
      "float v = 0.5; vec2 p = gl_FragCoord.xy;\n" +
      statements + "\ncolor = vec4(v, uv, 1.0);\n}");
  page.set("u", {1})
      .set("table", {0.1, 0.4, 0.7, 1})
      .texture({0, 100, 200, 50, 150, 250}, test::page::kNearest)
      .draw();
  return page;
}

struct Case {
  const char* kind;
  const char* faulty;
  const char* mended;
};

constexpr Case kCases[] = {
    {"outside-domain", "v = 1.0 - 2.0 * pow(uv.x - 0.5, 2.0);",
     "v = 1.0 - 2.0 * pow(abs(uv.x - 0.5), 2.0);"},
    {"outside-domain", "v = pow(floor(uv.x * 2.0), u - 1.0) * 0.5;",
     "v = pow(floor(uv.x * 2.0), u) * 0.5;"},
    {"outside-domain", "v = sqrt(uv.x - 0.5);", "v = sqrt(max(uv.x - 0.5, 0.0));"},
    {"outside-domain", "v = 0.5 + 0.1 * log(floor(p.x / 8.0));", "v = 0.5 + 0.1 * log(p.x);"},
    {"outside-domain",
     "vec3 n = normalize(vec3(u, 2, 3)); v = 0.5 + acos(min(dot(n, n), 1.0) * 0.5 + dot(n, n) * "
     "0.5);",
     "vec3 n = normalize(vec3(u, 2, 3)); v = 0.5 + acos(clamp(dot(n, n), -1.0, 1.0));"},
    {"outside-domain", "v = atan(floor(p.y / 8.0), floor(p.x / 8.0));", "v = atan(p.y, p.x);"},
    {"outside-domain", "v = floor(p.x / 8.0) / floor(p.y / 8.0);",
     "v = 0.1 * u / floor(p.y / 8.0);"},
    {"outside-domain", "v = max(normalize(floor(p / 8.0)).x, 0.0);", "v = normalize(p).x;"},
    {"outside-domain", "v = exp(p.x * 8.0) / (exp(p.x * 8.0) + 1.0);",
     "v = 1.0 / (1.0 + exp(p.x * -8.0));"},
    {"outside-domain", "v = smoothstep(0.8, 0.2, uv.x);", "v = 1.0 - smoothstep(0.2, 0.8, uv.x);"},
    {"outside-domain", "v = clamp(uv.x, u, 0.2);", "v = clamp(uv.x, 0.2, u);"},
    {"outside-domain", "v = float((int(p.x) - 16) % 4) * 0.1 + 0.5;",
     "v = float((int(p.x) + 16) % 4) * 0.1 + 0.5;"},
    {"outside-domain", "v = float(int(p.x * 1e9) >> 30);", "v = float(int(p.x * 1024.0) >> 14);"},
    {"outside-domain", "v = min(inverse(mat2(u, 2, 2, 4))[0].x, 0.5);",
     "v = min(inverse(mat2(u, 2, 2, 5))[0].x, 0.5);"},
    {"out-of-bounds", "v = table[int(p.x) / 6];", "v = table[int(p.x) / 8];"},
    {"out-of-bounds", "v = texelFetch(map, ivec2(p.x, 0), 0).a;",
     "v = texelFetch(map, ivec2(p.x, 0) / 6, 0).a;"},
    {"unbounded-error", "v = fract(sin(dot(p, vec2(1.3, 2.7))) * 43758.5);",
     "v = 0.5 + 0.5 * sin(dot(p, vec2(1.3, 2.7)));"},
    {"unbounded-error", "v = fract((p.x * 0.37 + 3e6 * u) * 0.77);",
     "v = fract((p.x * 0.37 + 3.0 * u) * 0.77);"},
    {"jump-at-boundary", "v = mod(floor(p.x), 3.0) / 3.0;", "v = mod(floor(p.x), 4.0) / 4.0;"},
    {"jump-at-boundary", "v = floor(u / 10.0 * 10.0);", "v = floor(u / 10.0 * 10.0 + 0.5);"},
    {"jump-at-boundary", "v = u * 0.1 * 3.0 == 0.3 ? 1.0 : 0.2;",
     "v = max(uv.x, uv.y) == uv.x ? 1.0 : 0.2;"},
    {"nearest-between-texels", "v = texture(map, vec2(floor(p.x) / 6.0, 0.5)).r;",
     "v = texture(map, vec2(p.x / 6.0, 0.5)).r;"},
    {"low-precision", "mediump float far = p.x * 40.0; v = sqrt(far * far) / 1300.0;",
     "mediump float far = p.x / 32.0; v = sqrt(far * far);"},
    {"low-precision", "mediump float t = 1000.0 + uv.x; v = (t - 1000.0);",
     "highp float t = 1000.0 + uv.x; v = (t - 1000.0);"},
    {"low-precision", "lowp float big = uv.x * 8.0; v = float(big) * u / 8.0;",
     "mediump float big = uv.x * 8.0; v = big / 8.0;"},
    {"non-uniform-derivative", "if (p.x > 7.0) v = dFdx(p.x) * 0.5;",
     "if (p.x > 8.0) v = dFdx(p.x) * 0.5;"},
    {"non-uniform-derivative", "v = p.x > 7.0 ? fwidth(p.x) * 0.5 : 0.2;",
     "v = p.x > 8.0 ? fwidth(p.x) * 0.5 : 0.2;"},
    {"outside-domain", "v = pow(-0.7, 2.0);", "v = pow(0.7, 2.0) + min(1.0 / 0.0, 0.1);"},
    {"outside-domain", "v = smoothstep(0.8, 0.2, 0.4);", "v = smoothstep(0.2, 0.8, 0.4);"},
    {"outside-domain", "v = abs(sqrt(uv.x - 0.5) - 0.3) < 0.1 ? 1.0 : 0.2;",
     "v = abs(sqrt(uv.x) - 0.3) < 0.1 ? 1.0 : 0.2;"},
    {"unbounded-error", "v = fract(sin(u * 91.3458) * 47453.5453);",
     "v = fract(sin(u * 91.3458) * 0.4);"},
    {"unwritten-output", "color.r += uv.x; v = color.r;", "color.r = uv.x; v = color.r;"},
};

TEST(Lint, EachHazardIsFoundAtItsLineAndItsMendedFormIsClean) {
  for (const auto& [kind, faulty, mended] : kCases) {
    EXPECT_EQ(kindsIn(pageOf(std::string(faulty).append(" // HERE"))), Lines{kind}) << faulty;
    EXPECT_EQ(kindsIn(pageOf(mended)), Lines{}) << mended;
  }
}

TEST(Lint, LowPrecisionIsBlamedOnTheUniformThatHasIt) {
  Page page;
  page.use(
          "uniform mediump float big; // HERE\nvoid main() {\ncolor = vec4(fract(big + uv.x), uv, "
          "1); }")
      .set("big", {3000.3})
      .draw();
  EXPECT_EQ(kindsIn(page), Lines{"low-precision"});
}

TEST(Lint, AValueThatNeverReachesThePictureIsNoFinding) {
  EXPECT_EQ(kindsIn(pageOf("float root = sqrt(uv.x - 0.5); v = uv.x > 0.5 ? root : 0.0;")),
            Lines{});
  EXPECT_EQ(kindsIn(pageOf("v += fract(sin(dot(p, vec2(1.3, 2.7))) * 43758.5) / 255.0;")), Lines{});
  Page covered = pageOf("v = sqrt(uv.x - 0.5);");
  covered.use("void main() { color = vec4(uv, 0, 1); }").draw({0, 0, 16, 32});
  EXPECT_EQ(kindsIn(covered), Lines{});
  // A factor of zero does not hide a NaN.
  EXPECT_EQ(kindsIn(pageOf("v += sqrt(uv.x - 0.5) * (u - 1.0); // HERE")), Lines{"outside-domain"});
}

TEST(Lint, AFindingHasItsLineItsValuesAndItsPixelsOnAnyNumberOfThreads) {
  const Page page =
      pageOf("float shifted = p.x - 8.5;\nv = 1.0 - sqrt(shifted) / 8.0; // a remark\nv = v * v;");
  const Json report = reportOf(page);
  ASSERT_EQ(report["findings"].size(), 1U);
  Json finding = report["findings"][0];
  EXPECT_TRUE(finding["message"].get<std::string>().ends_with("At pixel 0,31 the operand is -8."));
  finding.erase("message");
  finding.erase("fix");
  EXPECT_EQ(finding, Json::parse(R"({"kind": "outside-domain", "pixels": 256, "draw": 0,
    "label": "drawArrays with program 1", "stage": "fragment", "line": 9,
    "source": "v = 1.0 - sqrt(shifted) / 8.0; // a remark", "pixel": {"x": 0, "y": 31}, "values": [-8.0]})"));
  const int threads = threadCount();
  setThreadCount(threads == 3 ? 1 : 3);
  EXPECT_EQ(reportOf(page), report);
  setThreadCount(threads);
}

TEST(Lint, TwoHazardsOverTheSamePixelsAreTwoFindings) {
  EXPECT_EQ(kindsIn(pageOf("v = 0.5 * smoothstep(0.8, 0.2, uv.x); // HERE\n"
                           "v += 0.4 * fract(sin(dot(p, vec2(1.3, 2.7))) * 43758.5); // HERE"))
                .size(),
            2U);
}

TEST(Lint, AnOutputThatIsLeftUnwrittenIsFound) {
  const auto kindsOf = [](const char* body) { return kindsIn(Page().use(body).draw()); };
  EXPECT_EQ(kindsOf("void main() { if (uv.x < 0.5) color = vec4(1); }"),
            Lines{R"(unwritten-output"out vec4 color;")"});
  EXPECT_EQ(kindsOf("void main() { if (uv.x >= 0.5) discard; else color = vec4(1); }"), Lines{});
  EXPECT_EQ(kindsOf("void main() { vec4 zero; color = zero + uv.x; }"), Lines{});
}

TEST(Lint, AFunctionThatEndsWithoutAReturnIsFoundWhereItDoes) {
  const auto kindsOf = [](const std::string& type, const std::string& limit) {
    return kindsIn(Page()
                       .use(type + " side(float x) { // HERE\nif (x < " + limit + ") return " +
                            type +
                            "(1);\n}\nvoid main() { color = vec4(float(side(uv.x)), uv, 1); }")
                       .draw());
  };
  for (const char* type : {"float", "vec3", "int", "bool"}) {
    EXPECT_EQ(kindsOf(type, "0.5"), Lines{"unwritten-output"}) << type;
    EXPECT_EQ(kindsOf(type, "2.0"), Lines{}) << type;
  }
}

TEST(Lint, AnExtrapolatedVaryingIsFoundByItsValueAndNotByItsSlope) {
  const auto kindsOf = [](const std::string& shade) {
    Page page;
    page.header["samples"] = 4;
    page.use("void main() { color = vec4(vec3(" + shade + "), 1); }");
    // Each column's edges lie past the centres of pixels whose neighbours it covers.
    for (int column = 0; column < 8; ++column) page.draw({4 * column + 0.6, 0, 4, 32});
    return kindsIn(page);
  };
  EXPECT_EQ(kindsOf("0.3 + step(uv.x, -1e-3)"), Lines{R"(extrapolated-varying"in vec2 uv;")"});
  EXPECT_EQ(kindsOf("(dFdx(uv.x) - 0.24) * 50.0"), Lines{});
}

TEST(Lint, DepthTestsThatAreTooCloseToCallAreFound) {
  const auto kindsOf = [](const std::string& declaration, const std::string& position,
                          const std::vector<Json>& second, double z, bool relinks) {
    const std::string vertex =
        "#version 300 es\nuniform vec4 rectangle; uniform float z; out vec2 uv;\n" + declaration +
        "void main() {\nuv = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
        "vec2 at = (rectangle.xy + uv * rectangle.zw) / 16.0 - 1.0;\ngl_Position = " +
        position + "; // HERE\n}";
    const char* tinted = "uniform float tint; void main() { color = vec4(tint); }";
    Page page;
    page.add({"enable", 0x0b71})
        .add({"depthFunc", 0x0203})
        .use(tinted, vertex)
        .set("tint", {0.3})
        .draw();
    if (relinks) page.use(tinted, vertex);
    return kindsIn(page.set("tint", {1}).set("z", {z}).draw(second));
  };
  const std::string tilted = "vec4(at, z + at.x * 0.31 + at.y * 0.17, 1.0)";
  const std::string distant = "vec4(at * (900.0 + z), 899.998 + z, 900.0 + z)";
  const std::vector<Json> part{5, 7, 20, 18};
  const std::vector<Json> whole{0, 0, 32, 32};
  EXPECT_EQ(kindsOf("", tilted, part, 0, false), Lines{"depth-fight"});
  EXPECT_EQ(kindsOf("", tilted, part, -0.05, false), Lines{});
  EXPECT_EQ(kindsOf("", "vec4(at, z, 1.0)", part, 0, true), Lines{});
  EXPECT_EQ(kindsOf("", distant, part, -5, false), Lines{"depth-precision"});
  EXPECT_EQ(kindsOf("", tilted, whole, 0, false), Lines{});
  EXPECT_EQ(kindsOf("", tilted, whole, 0, true), Lines{"not-invariant"});
  EXPECT_EQ(kindsOf("invariant gl_Position;\n", tilted, whole, 0, true), Lines{});
}

// A dark layer over the whole canvas, with a depth test. The statements set gl_Position from `at`.
Page firstLayer(const std::string& statements, double z) {
  const std::string vertex =
      "#version 300 es\nuniform vec4 rectangle; uniform float z; out vec2 uv;\nvoid main() {\n"
      "uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
      "vec2 at = (rectangle.xy + uv * rectangle.zw) / 16.0 - 1.0;\n" +
      statements + "\n}";
  Page page;
  page.add({"enable", 0x0b71})
      .use("uniform float tint; void main() { color = vec4(tint); }", vertex)
      .set("tint", {0.3})
      .set("z", {z})
      .draw();
  return page;
}

TEST(Lint, ADepthBiasMendsAFightOnlyIfItOutweighsTheSlope) {
  const auto kindsOf = [](double tilt, double factor, double units) {
    Page page = firstLayer("gl_Position = vec4(at, z * (at.x * 0.31 + at.y * 0.17), 1.0);", tilt);
    page.add({"enable", 0x8037}).add({"polygonOffset", factor, units});
    return kindsIn(page.set("tint", {1}).draw({5, 7, 20, 18}));
  };
  EXPECT_EQ(kindsOf(1, 0, -1), Lines{"depth-fight"});
  EXPECT_EQ(kindsOf(1, -1, -1), Lines{});
  EXPECT_EQ(kindsOf(1, 0, -1e5), Lines{});
  EXPECT_EQ(kindsOf(0, 0, -1), Lines{});
}

TEST(Lint, AnErrorThatMovesTwoSurfacesAlikeIsNoFaultOfTheDepthBuffer) {
  const auto kindsOf = [](const std::string& shift) {
    Page page =
        firstLayer("float shift = " + shift +
                       "; // HERE\ngl_Position = vec4(at, shift + z * 2e-4, 1.0) * (2.0 + z);",
                   0);
    return kindsIn(page.set("tint", {1}).set("z", {-1}).draw({5, 7, 20, 18}));
  };
  EXPECT_EQ(kindsOf("sin(rectangle.w * 0.0 + 0.5)"), Lines{});
  EXPECT_EQ(kindsOf("fract(sin(z * 12.9898 + 3.0) * 43758.5453)"), Lines{"unbounded-error"});
}

TEST(Lint, TheEdgesOfAShapeAreNoiseAndNoFinding) {
  const Json report =
      reportOf(Page()
                   .use("void main() { color = vec4(step(length(uv - 0.5), 0.4)); }")
                   .draw({2.5, 3.3, 27, 25}));
  EXPECT_EQ(report["verdict"], "pass");
  EXPECT_GT(report["noise"], 0);
  EXPECT_LT(report["noise"], 100);
}

TEST(Lint, TheCacheOfDrawsChangesNoFinding) {
  // The frame's one draw becomes a filter pass, whose target is then copied to the canvas.
  const auto reportOfFilter = [](const std::string& statement) {
    cmd::List list =
        pageOf("for (float i = 0.0; i < u; ++i) v = texture(map, uv).r;\n" + statement).list();
    const auto target = static_cast<cmd::ImageId>(list.images.size());
    list.images.push_back(list.images[list.canvas]);
    auto& draw = std::get<cmd::Draw>(list.commands.back());
    draw.colors[0].surface.image = target;
    draw.depth.reset();
    list.commands.emplace_back(cmd::CopyImage{{target, {}, list.images[target].size}, list.canvas});
    return lint::reportOf(list, lint::findHazards(list, lint::Noise::Mapped));
  };
  const auto reports = [&] {
    return Json{reportOfFilter("v += sqrt(uv.x - 0.5);"),
                reportOfFilter("\nv += sqrt(uv.x - 0.5);"),
                reportOfFilter("v += fract(sin(p.x + p.y * 37.0) * 43758.5);")};
  };
  const Json expected = reports();
  for (const Json& report : expected) EXPECT_EQ(report["findings"].size(), 1U);
  test::StoreInMemory store;
  EXPECT_EQ(reports(), expected);
  const int writes = store.writes;
  EXPECT_GT(writes, 9);
  EXPECT_EQ(reports(), expected);
  EXPECT_EQ(store.writes, writes);
}

TEST(Lint, ManyLanesAreRoundedOtherwiseAsOneIs) {
  Random random(5);
  const auto anyWord = [&] { return static_cast<Word>(random.between(0, 0x1p32)); };
  for (int round = 0; round < 90; ++round) {
    const ir::Op op = std::array{ir::Op::Add, ir::Op::Subtract, ir::Op::Multiply}[round % 3];
    const int variant = round / 3 % 3;
    ShaderLanes a;
    ShaderLanes b;
    ShaderLanes results;
    ShaderLanes expected;
    for (int lane = 0; lane < kShaderLanes; ++lane) {
      a[lane] = anyWord();
      b[lane] = a[lane] ^ anyWord() >> random.below(32);
      results[lane] = ir::operation(op, a[lane], b[lane], 0);
      expected[lane] = wordOf(lint::otherRounding(op, asFloat(a[lane]), asFloat(b[lane]), 0,
                                                  asFloat(results[lane]), variant));
    }
    lint::otherRoundings(op, a, b, results, variant);
    EXPECT_EQ(results, expected);
  }
}

TEST(Lint, ABaselineKnowsAFindingWhereverItsLineMoves) {
  const std::string root = "v = sqrt(uv.x - 0.5);";
  const snapshot::Baseline baseline = snapshot::readBaseline(snapshot::writeBaseline(
      {.findings = snapshot::findingLines(reportOf(pageOf(root))["findings"])}));
  EXPECT_TRUE(
      snapshot::newFindings(reportOf(pageOf("\n\n  " + root + " // moved"))["findings"], baseline)
          .empty());
  const Json fresh = snapshot::newFindings(
      reportOf(pageOf(root + "\nv *= smoothstep(0.8, 0.2, uv.y);"))["findings"], baseline);
  ASSERT_EQ(fresh.size(), 1U);
  EXPECT_EQ(fresh[0]["line"], 9);
}

}  // namespace
}  // namespace rp::lint_test
