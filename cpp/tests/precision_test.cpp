#include <cfloat>

#include "labs/precision/acceptance.hpp"
#include "labs/precision/lab.hpp"
#include "labs/precision/own_evaluation.hpp"
#include "shader/range_operations.hpp"
#include "tests/support.hpp"

namespace rp::test {
namespace {

using namespace precision;
using Node = Expression::Kind;
using Wide = long double;

Interval intervalOf(const std::string& text, const Inputs& inputs, const Arithmetic& rules = {}) {
  return acceptance(parseModel(text), inputs, rules);
}

TEST(Acceptance, IsTheOracleOfTheRangesThatReplayUses) {
  using enum ir::Op;
  Random random(9);
  for (const auto& [op, text] :
       std::initializer_list<std::pair<ir::Op, const char*>>{{Add, "a + b"},
                                                             {Multiply, "a * b"},
                                                             {Divide, "a / b"},
                                                             {Sqrt, "sqrt(a)"},
                                                             {InverseSqrt, "inverseSqrt(a)"},
                                                             {Exp, "exp(a)"},
                                                             {Exp2, "exp2(a)"},
                                                             {Log, "log(a)"},
                                                             {Log2, "log2(a)"},
                                                             {Pow, "pow(a, b)"},
                                                             {Sin, "sin(a)"},
                                                             {Cos, "cos(a)"},
                                                             {Asin, "asin(a)"},
                                                             {Acos, "acos(a)"},
                                                             {Atan2, "atan2(a, b)"},
                                                             {Fract, "fract(a)"}}) {
    for (int round = 0; round < rounds(50); ++round) {
      const auto a = static_cast<float>(random.between(0.01, op == Asin || op == Acos ? 0.99 : 3));
      const auto b = static_cast<float>(random.between(0.1, 4));
      const Interval oracle = intervalOf(text, {a, b});
      const FloatRange range = ranges::operation(op, Kind::Float, WordRange::of({a, a}),
                                                 WordRange::of({b, b}), {}, kRounding)
                                   .floats();
      // Replay counts in relative roundings, which are one to two units in the last place.
      const double lastPlace = kF32.ulp(oracle.largestMagnitude());
      ASSERT_LE(range.low, oracle.low + lastPlace) << text << " at " << a << ", " << b;
      ASSERT_GE(range.high, oracle.high - lastPlace) << text << " at " << a << ", " << b;
      ASSERT_LE(range.high - range.low, 2.5 * (oracle.high - oracle.low) + 2 * lastPlace)
          << text << " at " << a << ", " << b;
    }
  }
}

// A conforming device that makes every choice at random, and works in long double.
struct Capricious {
  Random& random;
  FloatFormat format;

  Wide flushed(Wide x) {
    return std::abs(x) < format.leastNormal() && random.below(2) == 0 ? 0 : x;
  }

  Wide spacing(Wide x) const {
    return std::ldexp(1.0L, std::max(x == 0 ? -9999 : std::ilogb(x), 1 - format.maxExponent) -
                                format.fractionBits);
  }

  // Either neighbour, or the exact value, as if fused with what follows.
  Wide rounded(Wide x) {
    const int choice = random.below(3);
    if (choice == 0) return x;
    return flushed((choice == 1 ? std::floor(x / spacing(x)) : std::ceil(x / spacing(x))) *
                   spacing(x));
  }

  Wide off(Wide x, Wide ulps) {
    return flushed(x + (random.below(3) - 1) * ulps * spacing(x * (1 - 1e-15L)));
  }

  void collect(const Expression& e, Wide sign, const Inputs& inputs, std::vector<Wide>& terms) {
    if (e.kind != Node::Add && e.kind != Node::Subtract)
      return terms.push_back(sign * of(e, inputs));
    collect(e.operands[0], sign, inputs, terms);
    collect(e.operands[1], e.kind == Node::Add ? sign : -sign, inputs, terms);
  }

  Wide sumInAnyOrder(const Expression& e, const Inputs& inputs) {
    std::vector<Wide> terms;
    collect(e, 1, inputs, terms);
    while (terms.size() > 1) {
      std::swap(terms[random.below(static_cast<int>(terms.size()))], terms.back());
      const Wide last = terms.back();
      terms.pop_back();
      Wide& other = terms[random.below(static_cast<int>(terms.size()))];
      other = rounded(flushed(other) + flushed(last));
    }
    return terms[0];
  }

  Wide of(const Expression& e, const Inputs& inputs) {
    if (e.kind == Node::Variable) return inputs[e.index];
    if (e.kind == Node::Add || e.kind == Node::Subtract) return sumInAnyOrder(e, inputs);
    const Expression& left = e.operands[0];
    if (e.kind == Node::Divide && left.kind == Node::Multiply && random.below(2) == 0)
      return rounded(off(of(left.operands[0], inputs) / of(e.operands[1], inputs), 2.5L) *
                     of(left.operands[1], inputs));
    const Wide x = flushed(of(left, inputs));
    if (e.kind == Node::Multiply) return rounded(x * flushed(of(e.operands[1], inputs)));
    if (e.kind == Node::Divide) return off(x / of(e.operands[1], inputs), 2.5L);
    const bool half = format.fractionBits == 10;
    const std::string_view name = builtins()[e.index].name;
    const auto either = [&](Wide error) { return (random.below(3) - 1) * error; };
    if (name == "exp") return off(std::exp(x), (half ? 1 : 3) + 2 * std::abs(x));
    if (name == "sqrt") return off(1 / off(1 / std::sqrt(x), 2), 2.5L);
    if (name == "sin") return std::sin(x) + either(half ? 0x1p-7L : 0x1p-11L);
    if (name == "atan") return off(std::atan(x), half ? 5 : 4096);
    if (name == "floor") return std::floor(x);
    if (x >= 0.5L && x <= 2) return std::log(x) + either(half ? 0x1p-7L : 0x1p-21L);
    return off(std::log(x), 3);
  }
};

std::string randomExpression(Random& random, int depth) {
  if (depth == 0) return {static_cast<char>('a' + random.below(4))};
  const int choice = random.below(10);
  const std::string first = randomExpression(random, depth - 1);
  if (choice >= 7)
    return std::array{"exp", "sqrt", "sin", "atan", "floor", "log"}[random.below(6)] +
           ("(" + first + ")");
  return "(" + first + "++--**/"[choice] + randomExpression(random, random.below(depth)) + ")";
}

TEST(Intervals, HoldWhateverAConformingDeviceComputesInHigherPrecision) {
  if (LDBL_MANT_DIG <= DBL_MANT_DIG) GTEST_SKIP() << "long double is no wider than double here";
  Random random(7);
  int bounded = 0;
  for (int round = 0; round < rounds(6000); ++round) {
    const FloatFormat format = round % 4 == 0 ? kF16 : kF32;
    const std::string text = randomExpression(random, 1 + random.below(3));
    const InputDomain domain =
        std::array{InputDomain{-3, 3}, InputDomain{0.999, 1.001},
                   InputDomain{0, 1e30, InputDomain::Spread::SignedBinades}}[random.below(3)]
            .within(format);
    Inputs inputs{};
    for (double& x : inputs) x = domain.draw(random, format);
    const Expression expression = parseModel(text);
    const Interval accepted = acceptance(expression, inputs, {.format = format});
    if (!accepted.isBounded()) continue;
    ++bounded;
    for (int device = 0; device < 8; ++device) {
      const Wide result = Capricious{random, format}.of(expression, inputs);
      ASSERT_TRUE(result >= accepted.low && result <= accepted.high)
          << text << " at " << testing::PrintToString(inputs);
    }
  }
  EXPECT_GT(bounded, rounds(3500));
}

TEST(Intervals, ReachNoFurtherThanTheirBound) {
  Random random(8);
  for (int round = 0; round < rounds(2000); ++round) {
    const auto a = static_cast<float>(random.between(2.1, 3));
    const auto b = static_cast<float>(random.between(0.1, 0.9));
    const auto ulp = [](Wide x) { return std::ldexp(1.0L, std::ilogb(x) - 23); };
    const auto expectReach = [&](const char* text, Wide exact, Wide reach) {
      const Interval accepted = intervalOf(text, {a, b});
      ASSERT_NEAR(static_cast<double>((accepted.high - exact) / reach), 1, 1e-6) << text;
      ASSERT_NEAR(static_cast<double>((exact - accepted.low) / reach), 1, 1e-6) << text;
    };
    expectReach("a / b", Wide{a} / b, 2.5L * ulp(Wide{a} / b));
    expectReach("exp(a)", std::exp(Wide{a}), (3 + 2 * Wide{a}) * ulp(std::exp(Wide{a})));
    expectReach("log(a)", std::log(Wide{a}), 3 * ulp(std::log(Wide{a})));
    expectReach("cos(a)", std::cos(Wide{a}), 0x1p-11L);
    for (const auto& [text, exact] : {std::pair{"a * b", Wide{a} * b}, {"a + b", Wide{a} + b}}) {
      const Interval accepted = intervalOf(text, {a, b});
      ASSERT_EQ(accepted.low, std::floor(exact / ulp(exact)) * ulp(exact));
      ASSERT_EQ(accepted.high, std::ceil(exact / ulp(exact)) * ulp(exact));
    }
  }
}

TEST(Intervals, FollowEachLanguage) {
  const Interval contracted = intervalOf("a * a - b", {1 + 0x1p-12, 1 + 0x1p-11});
  EXPECT_EQ(std::pair(contracted.low, contracted.high), std::pair(0.0, 0x1p-23));
  EXPECT_EQ(intervalOf("a + b", {1e30F, 1e-30F}).high, std::nextafter(1e30F, 2e30F));
  EXPECT_TRUE(intervalOf("sin(a)", {3}).isBounded());
  EXPECT_FALSE(intervalOf("sin(a)", {4}).isBounded());
  EXPECT_FALSE(intervalOf("sin(a)", {3}, {Language::GlslEs}).isBounded());
  EXPECT_FALSE(intervalOf("a * b / c", {1e30, 1e30, 1e30}).isBounded());
  EXPECT_FALSE(intervalOf("a + b", {1, 2}).accepts(std::nan("")));
  EXPECT_TRUE(intervalOf("a * b", {0x1p-140, 0x1p100}).accepts(0));
}

// The study's entry for a device on which each sample gives `results(inputs)`.
template <class Device>
Json judged(const Study& study, Device results) {
  const Job& job = study.jobs.at(0);
  std::vector<std::uint32_t> bits(4 * job.size.pixelCount());
  for (std::size_t i = 0; i < job.size.pixelCount(); ++i) {
    const float* row = &job.inputs[i * job.inputsPerSample];
    bits[4 * i] = std::bit_cast<std::uint32_t>(results(row));
    if (job.inputsPerSample == Job::kRowLength)
      bits[4 * i + 1] = std::bit_cast<std::uint32_t>(results(row) * (1 + row[7]));
  }
  return study.judge({{job, bits}});
}

Study accuracy(const std::string& name, Language language = Language::Wgsl) {
  const auto table = functionTable(kF32);
  return accuracyOf(*std::ranges::find(table, name, &Function::name), {language});
}

TEST(Accuracy, AFunctionFailsJustPastItsBound) {
  const Study sine = accuracy("sin");
  const auto offBy = [](double error) {
    return [=](const float* x) { return static_cast<float>(std::sin(double{x[0]}) + error); };
  };
  const Json inside = judged(sine, offBy(0.999 * 0x1p-11));
  EXPECT_EQ(inside["verdict"], "pass");
  EXPECT_NEAR(inside["maxAbsError"].get<double>(), 0x1p-11, 1e-6);
  EXPECT_GE(inside["samples"], 65'536);
  EXPECT_EQ(judged(sine, offBy(1.001 * 0x1p-11))["verdict"], "fail");
  EXPECT_EQ(judged(accuracy("sin", Language::GlslEs), offBy(0.5))["verdict"], "not-applicable");

  const Json oneNan =
      judged(sine, [](const float* x) { return x[0] == 0.5F ? std::nanf("") : std::sin(x[0]); });
  EXPECT_EQ(oneNan["verdict"], "fail");
  EXPECT_EQ(oneNan["worst"]["input"][0], 0.5);
  EXPECT_EQ(judged(accuracy("quantizeToF16"), [](const float* x) { return x[0]; })["verdict"],
            "fail");
}

TEST(OwnExpression, TheToleranceCoversAConformingDeviceAndAWrongOneFails) {
  const Study study =
      ownExpression("x * y - z", {{"x", {1, 1000}}, {"z", {-500, 500}}}, Language::Wgsl);
  const auto unfused = [](const float* x) { return x[0] * x[1] - x[2]; };
  const Json result = judged(study, unfused);
  EXPECT_EQ(result["verdict"], "pass");
  EXPECT_EQ(judged(study, [](const float* x) { return std::fma(x[0], x[1], -x[2]); })["verdict"],
            "pass");
  EXPECT_EQ(judged(study, [&](const float* x) { return unfused(x) * 1.000001F; })["verdict"],
            "fail");

  const double absolute = result["tolerance"]["absolute"];
  const double relative = result["tolerance"]["relative"];
  EXPECT_LT(absolute, 1e-4);
  EXPECT_LT(relative, 1e-6);
  for (std::size_t i = 0; i < 4096; ++i) {
    const float* x = &study.jobs[0].inputs[i * 3];
    const double exact = double{x[0]} * x[1] - x[2];
    ASSERT_LE(std::abs(unfused(x) - exact), absolute + relative * std::abs(exact));
  }
}

TEST(OwnExpression, ItsRangesHoldEveryGroupingThatTheOracleTries) {
  Random random(11);
  int compared = 0;
  for (int round = 0; round < rounds(150); ++round) {
    std::string text = "a";
    for (int terms = 2 + random.below(4); terms > 0; --terms) {
      const char op = round % 3 == 0 ? "+-"[random.below(2)] : "+-**/"[random.below(5)];
      // The oracle lets 0 / c be a subnormal, so nothing is subtracted from itself.
      const int letter = op == '-' ? terms : random.below(4);
      const std::string other(1, static_cast<char>('a' + letter));
      text = std::string("(").append(text).append(1, op).append(other).append(")");
    }
    const auto language = static_cast<Language>(round % 2);
    const OwnFunction function = *readOwnText(text, {})[round % 2].function;
    RangeRun run(function);
    for (int sample = 0; sample < 8; ++sample) {
      Inputs inputs{};
      for (double& x : inputs)
        x = InputDomain{1e-4, 1e4, InputDomain::Spread::SignedBinades}.draw(random, kF32);
      InputBox box;
      for (const OwnInput& input : function.inputs())
        box.push_back(Interval::point(inputs[input.name[0] - 'a']));
      const BoxResult result = run.over({&box, 1}, 0).at(0);
      const Interval oracle = intervalOf(text, inputs, {language});
      if (result.freedoms != 0 || !oracle.isBounded()) continue;
      ++compared;
      const Interval range = result.ranges[0];
      const auto where = text + " at " + testing::PrintToString(inputs);
      ASSERT_LE(range.low, oracle.low) << where;
      ASSERT_GE(range.high, oracle.high) << where;
    }
  }
  EXPECT_GT(compared, rounds(1000));
}

// The entry for a device that gives 0 everywhere.
Json entryFor(const std::string& text, const InputRanges& ranges = {},
              Language language = Language::Wgsl) {
  return judged(ownExpression(text, ranges, language), [](const float*) { return 0.0F; });
}

std::string hazardsIn(const Json& entry) {
  std::string words;
  for (const Json& hazard : entry["hazards"]) {
    words.append(words.empty() ? "" : "; ").append(hazard["kind"].get<std::string>());
    if (!hazard["line"].is_null())
      words.append(" ").append(hazard["line"].dump()).append(":").append(hazard["column"].dump());
  }
  return words;
}

TEST(OwnExpression, FindsWhatNoSampleHitsAndThenSuggestsNoTolerance) {
  using enum Language;
  struct Row {
    std::string text;
    InputRanges ranges;
    std::string hazards;
    Language language = Wgsl;
  };
  for (const auto& [text, ranges, hazards, language] : std::vector<Row>{
           {"fract(u * 10)", {{"u", {0.13, 0.77}}}, "jump 1:1"},
           {"floor(u * 7.3)", {{"u", {0.13, 0.14}}}, "jump 1:1", GlslEs},
           {"2.0 + mod(x, 0.3)", {{"x", {0.1, 0.4}}}, "jump 1:7", GlslEs},
           {"x % 0.3", {{"x", {0.1, 0.4}}}, "jump 1:3", GlslEs},
           {"step(0.3, x * x)", {}, "jump 1:1"},
           {"y * f32(x * x + z * z < 0.7)", {}, "jump 1:23"},
           {"i32(x * 3.3)", {{"x", {0.1, 0.4}}}, "jump 1:1"},
           {"atan2(y, x)", {{"y", {-0.3, 0.7}}, {"x", {-2, -1}}}, "exact-jump 1:1"},
           {"1 / (x - 0.3)", {}, "undefined 1:3"},
           {"sqrt(distance(p, vec2(0.3, 0.7)) - 1e-4)", {}, "undefined 1:1"},
           {"normalize(v - 0.3)", {}, "undefined 1:1"},
           {"sin(t)", {{"t", {0, 3.2}}}, "no-bound 1:1"},
           {"sin(t)", {}, "no-bound 1:1", GlslEs},
           {"exp(x)", {{"x", {0, 100}}}, "no-bound 1:1"},
           {"(a + 1e8) - 1e8", {}, "too-wide"},
           {"clamp((x * 3 - 1) * 1e9, 0, 1)", {}, "too-wide"},
           {"smoothstep(0.3, 0.3000001, x * x + y * y)", {}, "too-wide", GlslEs},
           {"1 / sqrt(x)", {}, "undefined 1:3"},
           {"sign(x * 0x1p-30)", {}, "jump 1:1"},
           {"tanh(x)", {{"x", {0, 100}}}, "no-bound 1:1"},
           {"uint(x)", {{"x", {-0.9, 1}}}, "undefined 1:1", GlslEs},
           {"determinant(mat2(a, b, c, d))", {}, "no-bound 1:1", GlslEs},
           {"#define T(x) tanh(x)\nfloat f(float x) { return T(x); }", {}, "no-bound 2:27", GlslEs},
           {"float f(lowp float x) { return x * x + x + x; }", {}, "no-bound 1:42", GlslEs},
           {"float f(mediump float x) { return x * x; }",
            {{"x", {0, 200}}},
            "no-bound 1:37",
            GlslEs},
           {"int f(mediump int n) { return n * n; }", {}, "no-bound 1:33", GlslEs},
           {"smoothstep(1.0, 0.0, x)", {}, "undefined 1:1", GlslEs},
           {"smoothstep(1, 0, x)", {}, "undefined 1:1", GlslEs},
           {"#define K 10.0\r\nfloat f(vec2 uv) {\r\n  if (uv.x * K > 3.3) return 1.0;\r\n"
            "  return uv.y;\r\n}",
            {},
            "jump 3:16",
            GlslEs}}) {
    const Json entry = entryFor(text, ranges, language);
    EXPECT_EQ(hazardsIn(entry), hazards) << text;
    EXPECT_EQ(entry["portable"], hazards.starts_with("exact-jump")) << text;
    EXPECT_EQ(entry["tolerance"].is_null(), entry["portable"] == false) << text;
  }
  const Json jump = entryFor("fract(u * 10)", {{"u", {0.23, 0.37}}})["hazards"][0];
  EXPECT_NEAR(jump["input"][0].get<double>(), 0.3, 1e-7);
  EXPECT_EQ(jump["results"], Json({0, 1}));
}

TEST(OwnExpression, WhatEveryDeviceAgreesOnIsPortable) {
  for (const auto& [text, ranges] : std::vector<std::pair<std::string, InputRanges>>{
           {"fract(u * 10)", {{"u", {0.11, 0.19}}}},
           {"floor(x * 4) + step(0.5, y)", {}},
           {"floor(floor(x) * 0.5)", {{"x", {-9, 9}}}},
           {"select(x * 3, 1.0, x * 3 > 1.0)", {}},
           {"select(0, sqrt(x), x >= 0)", {{"x", {-1, 1}}}},
           {"sqrt(x * x + y * y + z * z)", {{"x", {-1, 1}}}},
           {"smoothstep(1.0, 0.0, x)", {}},
           {"normalize(v)", {{"v.z", {0.5, 1}}}},
           {"(n * 747796405u + 2891336453u) >> 4u", {{"n", {0, 0x1p32 - 1}}}},
           {"fn f(c: f32) -> f32 { if c <= 0.04045 { return c / 12.92; } "
            "return pow((c + 0.055) / 1.055, 2.4); }",
            {}}}) {
    const Json entry = entryFor(text, ranges);
    ASSERT_EQ(entry["portable"], true) << text << entry["hazards"];
    EXPECT_LT(entry["tolerance"]["absolute"], 1e-5) << text;
  }
}

TEST(OwnExpression, TheToleranceOfLowpCoversFixedPoint) {
  const auto device = [](const float* x) { return std::floor(x[0] * 256) / 256; };
  const Study study =
      ownExpression("float f(highp float x) { lowp float y = x; return y; }", {}, Language::GlslEs);
  const Json entry = judged(study, device);
  EXPECT_EQ(entry["conforms"], true);
  EXPECT_GE(entry["tolerance"]["absolute"], 0x1p-9);
}

TEST(OwnExpression, WhatTheFormulaOfABuiltInAllowsConforms) {
  const auto z = [](float x) { return std::abs(x) < FLT_MIN ? 0 : x; };
  const auto conforms = [](const std::string& text, double least, auto device) {
    InputRanges ranges = {{"a", {least, 2}}};
    if (text.find(", b") != std::string::npos) ranges["b"] = {least, 2};
    const Study study = ownExpression(text, ranges, Language::Wgsl);
    return judged(study, device)["conforms"] == true;
  };
  EXPECT_TRUE(conforms("dot(a.xy, b.xy)", -2, [&](const float* x) {
    return z(z(z(x[0]) * z(x[2])) + z(z(x[1]) * z(x[3])));
  }));
  EXPECT_TRUE(conforms("mix(a, b, t)", 0, [&](const float* x) {
    return z(z(x[0]) + z(z(z(x[1]) - z(x[0])) * z(x[2])));
  }));
  EXPECT_TRUE(conforms("fract(a)", -2, [&](const float* x) {
    return std::min(z(x[0]) - std::floor(z(x[0])), 1 - 0x1p-24F);
  }));
  EXPECT_TRUE(conforms("pow(a, b)", 0, [](const float* x) {
    return static_cast<float>(std::pow(x[0] < FLT_MIN ? 0x1p-127 : x[0], double{x[1]}));
  }));
  EXPECT_TRUE(conforms("degrees(a)", -2, [&](const float* x) { return z(x[0]) * 57.295776F; }));
  EXPECT_FALSE(conforms("degrees(a)", -2, [](const float* x) { return x[0] * 57.2958F; }));
}

TEST(OwnExpression, PassesOnlyWhereEveryInputHasABound) {
  const auto root = [](const float* x) { return std::sqrt(x[0]); };
  const auto verdictsFor = [](const InputRanges& ranges, auto device) {
    const Json entry = judged(ownExpression("sqrt(x)", ranges, Language::Wgsl), device);
    return Json{entry["verdict"], entry["conforms"], entry["portable"]}.dump();
  };
  EXPECT_EQ(verdictsFor({}, root), R"(["pass",true,true])");
  EXPECT_EQ(verdictsFor({{"x", {-1, 1}}}, root), R"(["not-applicable",true,false])");
  EXPECT_EQ(verdictsFor({{"x", {-2, -1}}}, root), R"(["not-applicable",null,false])");
  EXPECT_EQ(verdictsFor({}, [](const float* x) { return x[0]; }), R"(["fail",false,true])");
}

TEST(OwnExpression, TakesItsTypesAndItsLanguagesFromTheText) {
  for (const auto& [text, signature, refusedBy] : std::vector<std::array<std::string, 3>>{
           {"p.xy * p.z + vec2f(1)", "(p: vec3f) -> vec2f"},
           {"dot(uv, vec2(1.0, 2.0)) * k", "(uv: vec2f, k: f32) -> f32"},
           {"dot(n, l)", "(n: vec3f, l: vec3f) -> f32"},
           {"f32(i32(x * 10) % 3)", "(x: f32) -> f32"},
           {"a < b", "(a: f32, b: f32) -> bool"},
           {"return pow(c, vec3f(2.2));", "(c: vec3f) -> vec3f"},
           {"mix(a, vec2f(1), t)", "(a: vec2f, t: f32) -> vec2f"},
           {"clamp(v.xy, 0.0, 1.0)", "vec2 (vec2 v)", "wgsl"},
           {"all(v > vec3f(0.5))", "(v: vec3f) -> bool", "glsl-es"},
           {"v >> vec2u(1)", "(v: vec2i) -> vec2i"},
           {"ldexp(x, n)", "(x: f32, n: i32) -> f32", "glsl-es"},
           {"saturate(in) + fma(float, 007, --_) % 0x1p-3 + round(.5f) * quantizeToF16(in)",
            "(in: f32, float: f32, _: f32) -> f32"},
           {"x * (1 / 2)", "(x: f32) -> f32", "glsl-es"},
           {"int f(int i) { switch (i) { case 0: return 1; default: return 2; } }", "int f(int i)",
            "wgsl"},
           {"x > 0.5 ? x : 0.0", "float (float x)", "wgsl"},
           {"alias V = vec2<i32>; fn f(v: V, m: mat2x2f) -> f32 { return g(m[v.x][1]); }\n"
            "fn g(x: f32) -> f32 { return x; }",
            "f(v: vec2i, m: mat2x2f) -> f32", "glsl-es"},
           {"\xef\xbb\xbf#version 300 es\nfloat g(float x) { return x; }\n"
            "bvec2 f(mediump vec2 p) { return lessThan(p, vec2(g(0.5))); }",
            "bvec2 f(vec2 p)", "wgsl"}}) {
    const Json refusals = outlineOf(text, {})["refusals"];
    EXPECT_EQ(refusals.empty() ? "" : refusals.begin().key(), refusedBy) << text;
    EXPECT_EQ(entryFor(text, {}, static_cast<Language>(refusedBy == "wgsl"))["signature"],
              signature);
  }
}

TEST(OwnExpression, Float64FollowsBranchesAndLoops) {
  const OwnFunction function =
      *readOwnText(
           "fn f(x: f32) -> f32 { var s = 1.0; for (var i = 0; i < 3; i++) { s += x; }"
           " if s > 1.0 { return s - 1.0; } return -1.0; }",
           {})[0]
           .function;
  const std::vector<InputRow> rows = {{0x1p-30}, {0}};
  const auto results = inFloat64(function, rows);
  EXPECT_EQ(results[0][0], 3 * 0x1p-30);
  EXPECT_EQ(results[1][0], -1);
}

TEST(OwnExpression, ErrorsNameTheirPlace) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "column 1: write an expression"},
           {"x * (y + 1", "column 11: the text ends where it needs )"},
           {"1 + sine(x)", "columns 5-8: \"sine\" is not a function; did you mean \"sin\""},
           {"x ^ 2", "column 3: ^ is not a power"},
           {"x * 0,5", "column 6: a comma"},
           {"x $ 2", "column 3: WGSL has no \"$\""},
           {"a×b", "only ASCII"},
           {"pow(x)", "columns 1-3: pow takes 2 arguments"},
           {"_less(x, y)", "not a function"},
           {"dpdx(x)", "columns 1-4: a derivative"},
           {"dFdx(x)", "columns 1-4: a derivative"},
           {"2.0 * texture(image, uv).r", "columns 7-13: no texture is bound"},
           {"fn f(x: f32) -> f32 {\n  return y;\n}", "line 2, column 10: y is not a value"},
           {"float f(float x) {\n  return x * 2;\n}", "line 2, column 12: the operands of '*'"},
           {"uniform float t;\nfloat f() { return t; }", "line 1, column 15: nothing is bound"},
           {"float f(float x) { if (x > 0.5) return x; }",
            "column 18: this function may end without"},
           {"float f(out float x) { return x; }", "column 19: a parameter"},
           {"fn f(x: f32) -> f32 { var y = x; while y >= 0 { y += 1; } return y; }", "operations"},
           {std::string(500, '('), "nested"},
           {std::string(30'000, 'x'), "20000 characters"}}) {
    EXPECT_TRUE(contains(refusalOf([&] { ownExpression(text, {}, Language::Wgsl); }), message));
  }
  const auto refusalFor = [](const InputRanges& ranges) {
    return refusalOf([&] { outlineOf("f32(n & 1u) * x", ranges); });
  };
  EXPECT_TRUE(contains(refusalFor({{"n", {0, 0.5}}}), "the range of n needs two whole numbers"));
  EXPECT_TRUE(contains(refusalFor({{"x", {1, 0}}}), "the range of x ends before it starts"));
  EXPECT_TRUE(contains(refusalFor({{"y", {0, 1}}}), "\"y\" has a range, but is not an input"));
}

TEST(Lab, ADeviceThatDrawsNothingPassesNoProbe) {
  Lab lab(Language::Wgsl, Features{});
  while (lab.nextName() != "add") {
    std::vector<std::vector<std::uint32_t>> blank;
    for (const Job& job : lab.jobs()) blank.emplace_back(4 * job.size.pixelCount());
    lab.observe(blank);
  }
  const Json report = Json::parse(lab.report());
  EXPECT_EQ(report["probes"]["f16"]["outcome"], "unsupported");
  for (const auto& [name, probe] : report["probes"].items())
    EXPECT_NE(probe["verdict"], "pass") << name;
}

}  // namespace
}  // namespace rp::test
