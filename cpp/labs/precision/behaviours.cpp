// Probes whose few results tell one behaviour from another.

#include "labs/precision/acceptance.hpp"
#include "labs/precision/studies.hpp"

namespace rp::precision {
namespace {

constexpr double kUlp = 0x1p-23;  // above 1
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr auto kGivesNan = "fromBits(0x7fc00000u)";
constexpr auto kGivesInfinity = "fromBits(0x7f800000u)";

struct Outcome {
  std::string name;
  std::vector<double> results;  // one for each row; with none, it takes whatever no other does
  std::string imitation;        // behaves like this on any device
  double tolerance = 0;
  bool forbidden = false;

  bool matches(const std::vector<double>& given) const {
    const auto same = [&](double a, double b) {
      if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
      return std::signbit(a) == std::signbit(b) && (a == b || std::abs(a - b) <= tolerance);
    };
    return results.empty() || std::ranges::equal(given, results, same);
  }
};

struct Behaviour {
  std::string name;
  std::string title;
  std::string expression;
  std::vector<Inputs> rows;
  std::vector<Outcome> outcomes;
  std::string specification;
  std::string advice;
  // Whether the results must also lie in the expression's acceptance intervals.
  bool bounded = false;
  bool half = false;
  bool inFragments = false;
  bool signedZero = false;  // otherwise -0 counts as 0
  // Other ways to write it that give the same on these rows. The last outcome that any shows
  // counts.
  std::vector<std::string> variants;
};

std::vector<Behaviour> contraction(Language language) {
  constexpr double kA = 1 + 0x1p-12;
  const std::vector<Outcome> fusing = {
      {"not fused", {0}, "opaque(a * a) - c"},
      {"fused", {0x1p-24}, "fused(a, a, -c)"},
      {"not fused, rounded up", {0x1p-23}, "nudged(opaque(a * a), 1.0) - c"}};
  const std::vector<Inputs> square = {{kA, 0, 1 + 0x1p-11}};
  constexpr auto kEither =
      "A product and a sum may be rounded once or twice, and nothing in the language chooses.";
  std::vector<Behaviour> all = {
      {"contraction", "Contraction", "a * a - c", square, fusing, kEither,
       "Allow for one ULP of the product, not of the result, wherever a product is subtracted.",
       true},
      {"determinant",
       "A 2×2 determinant that is exactly 0",
       "a * d - b * c",
       {{kA, kA, kA, kA}},
       {{"zero", {0}, "opaque(a * d) - opaque(b * c)"},
        {"positive: first product fused", {0x1p-24}, "fused(a, d, -opaque(b * c))"},
        {"negative: second product fused", {-0x1p-24}, "fused(-b, c, opaque(a * d))"}},
       kEither,
       "Compare a determinant with a margin that scales with its products, never with 0.",
       true},
      {"orientation",
       "Orientation of three points on a line",
       "(c - a) * (f - b) - (d - b) * (e - a)",
       {{1, 1, 1 + kA, 1 + kA, 1 + 2 * kA, 1 + 2 * kA}},
       {{"collinear", {0}, "opaque((c - a) * (f - b)) - opaque((d - b) * (e - a))"},
        {"counter-clockwise", {0x1p-23}, "fused(c - a, f - b, -opaque((d - b) * (e - a)))"},
        {"clockwise", {-0x1p-23}, "fused(b - d, e - a, opaque((c - a) * (f - b)))"}},
       kEither,
       "Snap the points to integers and test those, if two tests must agree on a sign.",
       true}};
  if (language == Language::Wgsl) {
    all.insert(all.begin() + 1,
               {"fma", "fma()", "fma(a, a, -c)", square, fusing,
                "fma() inherits the bound of a * b + c, so it need not fuse.",
                "Do not build exact products on fma(). Split the operands instead.", true});
  }
  return all;
}

std::vector<Behaviour> reassociation() {
  constexpr auto kFree =
      "Sums may be regrouped, whatever their parentheses, with no condition on accuracy.";
  const std::string sum = "opaque(a + b)";
  const std::string fromB = "opaque(" + sum + " - a)";
  return {
      {"reassociation",
       "Reassociation of a four-term sum",
       "a + b + c + d",
       {{0x1p26, 1, -0x1p26, 0.5}},
       {{"as written", {0.5}, "opaque(opaque(a + b) + c) + d"},
        {"regrouped", {}, "opaque(a + c) + opaque(b + d)"}},
       kFree,
       "Bound a sum's error by its largest term. Accumulate in integers if the bits must repeat.",
       true},
      {"twoSum",
       "The low part of a two-sum",
       "(a - ((a + b) - ((a + b) - a))) + (b - ((a + b) - a))",
       {{1, 0x1p-30}},
       {{"kept",
         {0x1p-30},
         "opaque(a - opaque(" + sum + " - " + fromB + ")) + opaque(b - " + fromB + ")"},
        {"lost", {0}, "opaque(a - a) + opaque(b - b)"}},
       kFree,
       "Double-float arithmetic and compensated sums are not portable. Subtract large offsets on "
       "the CPU."}};
}

Behaviour rounding() {
  const std::string steps = "(opaque(abs(a) - 1.0) * 8388608.0 + abs(b) * 8388608.0)";
  const auto by = [&](const std::string& positive, const std::string& negative) {
    return "pick(a > 0.0, nudged(1.0, " + positive + steps + "), nudged(-1.0, " + negative + steps +
           "))";
  };
  return {"rounding",
          "Rounding direction",
          "a + b",
          {{1, 0.75 * kUlp},
           {-1, -0.75 * kUlp},
           {1, 0.25 * kUlp},
           {1, 0.5 * kUlp},
           {1 + kUlp, 0.5 * kUlp}},
          {{"to nearest, ties to even",
            {1 + kUlp, -1 - kUlp, 1, 1, 1 + 2 * kUlp},
            by("round", "round")},
           {"towards zero", {1, -1, 1, 1, 1 + kUlp}, by("floor", "floor")},
           {"up", {1 + kUlp, -1, 1 + kUlp, 1 + kUlp, 1 + 2 * kUlp}, by("ceil", "floor")},
           {"down", {1, -1 - kUlp, 1, 1, 1 + kUlp}, by("floor", "ceil")}},
          "Either neighbour of the exact result is correct.",
          "Allow a whole ULP for each operation, not half of one.",
          true};
}

std::vector<Behaviour> specialValues(Language language) {
  const bool glsl = language == Language::GlslEs;
  const std::string infinities = glsl ? "GLSL ES requires infinities to be produced."
                                      : "WGSL allows any value once a result is not finite.";
  const std::string nans = glsl ? "GLSL ES need not produce or propagate NaN."
                                : "WGSL allows any value once an operand or result is NaN.";
  const Outcome isNan{"NaN", {kNan}, kGivesNan};
  const Outcome isInfinity{"infinity", {kInfinity}, kGivesInfinity};
  const Outcome isFinite{"another value", {}, "fromBits(0x40e00000u)", 0, glsl};
  const std::vector<Outcome> flushing = {
      {"kept", {0x1p-140}, "fromBits(0x200u)"},
      {"flushed", {0}, "pick(abs(a * b) < 1.1e-38, 0.0, a * b)"}};
  constexpr auto kMayFlush = "Subnormals may become zero on the way into or out of any operation.";
  return {
      {"subnormals",
       "A subnormal times 1",
       "a * b",
       {{0x1p-140, 1}},
       flushing,
       kMayFlush,
       "Treat anything below 1.2e-38 as zero, and never carry integers in float bits.",
       true},
      {.name = "subnormalsInFragments",
       .title = "A subnormal times 1, in a fragment shader",
       .expression = "a * b",
       .rows = {{0x1p-140, 1}},
       .outcomes = flushing,
       .specification = kMayFlush,
       .advice = "Do not expect two stages of one device to agree on it.",
       .bounded = true,
       .inFragments = true},
      {"subnormalResults",
       "A product that is subnormal",
       "a * b",
       {{0x1p-70, 0x1p-70}},
       flushing,
       kMayFlush,
       "Scale tiny vectors before squaring them.",
       true},
      {.name = "signedZero",
       .title = "Signed zero",
       .expression = "a * b",
       .rows = {{-1, 0}},
       .outcomes = {{"sign kept", {-0.0}, "fromBits(0x80000000u)"},
                    {"sign lost", {0}, "abs(a * b)"}},
       .specification = "+0 and -0 may stand for each other.",
       .advice = "Do not take a direction from the sign of a zero, as 1 / x in a slab test does.",
       .bounded = true,
       .signedZero = true},
      {"overflow",
       "Overflow",
       "a * b",
       {{0x1p100, 0x1p100}},
       {isInfinity, {"largest finite value", {kF32.largest()}, "fromBits(0x7f7fffffu)"}, isFinite},
       infinities + (glsl ? " Rounding towards zero gives the largest value instead." : ""),
       "Clamp before a product can overflow."},
      {"divisionByZero",
       "Division by zero",
       "a / b",
       {{1, 0}},
       {isInfinity, isFinite},
       infinities,
       "Keep divisors away from zero, with max(abs(x), 1e-30) for one."},
      {"nan",
       "Zero over zero",
       "a / b",
       {{0, 0}},
       {isNan, {"a number", {}, "a"}},
       nans,
       "Do not signal with NaN. Keep a flag beside the value."},
      {"nanComparison",
       "Whether NaN differs from itself",
       "pick(a != a, 1.0, 0.0)",
       {{kNan}},
       {{"detected", {1}, "pick(bitsOf(a) << 1u > 0xff000000u, 1.0, 0.0)"},
        {"optimized away", {0}, "b"}},
       nans,
       "Test the exponent bits, and not x != x."},
      {"nanMinimum",
       "min of NaN and 1",
       "min(a, b)",
       {{kNan, 1}},
       {{"the number", {1}, "b"}, isNan},
       nans,
       "Do not count on min, max or clamp to wash out a NaN."},
      {"negativePower",
       "pow of a negative base",
       "pow(a, b)",
       {{-3, 2}},
       {{"the square", {9}, "pow(abs(a), b)", 1e-4}, isNan},
       "The result is not defined for a base below 0.",
       "Write x * x, or pow(max(x, 0.0), y)."},
      {"normalizeZero",
       "normalize of zero",
       "normalize(vec3(a, b, c)).x",
       {{0, 0, 0}},
       {isNan, {"zero", {0}, "a * inverseSqrt(max(dot(vec3(a, b, c), vec3(a, b, c)), 1e-30))"}},
       "The result is not defined for a zero vector.",
       "Multiply by inverseSqrt(max(dot(v, v), 1e-30)) instead."}};
}

Behaviour shortFormat(Language language) {
  const bool glsl = language == Language::GlslEs;
  const auto keeping = [](int bits) {
    return "fromBits(bitsOf(f32(a) + inputAt(1)) & " + std::to_string(~0U << (23 - bits)) + "u)";
  };
  return {
      .name = glsl ? "mediump" : "f16",
      .title = glsl ? "What mediump really is" : "What f16 really is",
      .expression = "a * c + b",
      .rows = {{1, 0x1p-23, 1}, {1, 0x1p-14, 1}, {1, 0x1p-10, 1}},
      .outcomes = {{"binary32", {1 + 0x1p-23, 1 + 0x1p-14, 1 + 0x1p-10}, keeping(23)},
                   {"between binary16 and binary32", {1, 1 + 0x1p-14, 1 + 0x1p-10}, keeping(16)},
                   {"binary16", {1, 1, 1 + 0x1p-10}, keeping(10)},
                   {"coarser than binary16", {1, 1, 1}, keeping(7), 0, true}},
      .specification = "It needs ten bits of fraction, and may keep more between operations.",
      .advice =
          "Use it for colours and unit vectors, never for positions. A device that keeps 32 bits "
          "hides mistakes.",
      .half = true,
      // A compiler may leave a lone operation in 32 bits, to save the conversions round it.
      .variants = {"a + b", "(a + b) * c", "dot(vec2(a, b), vec2(c, c))"}};
}

std::string listed(std::span<const double> values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : ", ") + floatText(value);
  return text;
}

std::string inputsText(const Behaviour& behaviour) {
  std::string text;
  const std::string& source = behaviour.expression;
  const auto isLetter = [&](std::size_t at) {
    return at < source.size() && std::isalpha(source[at]) != 0;
  };
  for (std::size_t input = 0; input < kMaxVariables; ++input) {
    const char name = static_cast<char>('a' + input);
    bool used = false;
    for (std::size_t at = 0; at < source.size(); ++at)
      used = used || (source[at] == name && !isLetter(at - 1) && !isLetter(at + 1));
    std::vector<double> column;
    column.reserve(behaviour.rows.size());
    for (const Inputs& row : behaviour.rows) column.push_back(row[input]);
    if (used) text += std::string(text.empty() ? "" : "; ") + name + " = " + listed(column);
  }
  return text;
}

Json judge(const Behaviour& behaviour, Language language, const std::vector<Results>& results) {
  const auto valuesOf = [&](const Results& from, int result) {
    std::vector<double> values;
    for (std::size_t row = 0; row < behaviour.rows.size(); ++row) {
      const double value = from.ofSample(row, result);
      values.push_back(value == 0 && !behaviour.signedZero ? 0 : value);
    }
    return values;
  };
  const auto classify = [&](const std::vector<double>& values) {
    for (const Outcome& outcome : behaviour.outcomes) {
      if (outcome.matches(values)) return outcome;
    }
    return Outcome{"something else"};
  };

  const auto rankOf = [&](const Outcome& outcome) {
    return std::ranges::find(behaviour.outcomes, outcome.name, &Outcome::name);
  };
  const std::vector<double> given = valuesOf(results[0], 0);
  Outcome outcome = classify(given);
  bool allowed = true;
  Json table = Json::array({Json::array({"Expression", "Results", "Outcome"})});
  for (std::size_t i = 0; i <= behaviour.variants.size(); ++i) {
    const Results& from = results[i == 0 ? 0 : i + 1];
    const std::vector<double> values = valuesOf(from, 0);
    const Outcome shown = classify(values);
    table.push_back({from.job.passes[0].results[0], listed(values), shown.name});
    if (rankOf(shown) > rankOf(outcome)) outcome = shown;
    allowed = allowed && !shown.forbidden;
    for (std::size_t row = 0; row < values.size() && (behaviour.bounded || behaviour.half); ++row) {
      const Arithmetic rules{language, behaviour.half ? kF16 : kF32};
      allowed = allowed && acceptance(parseModel(behaviour.expression), behaviour.rows[row], rules)
                               .accepts(values[row]);
    }
  }
  const bool canFail =
      behaviour.bounded || std::ranges::any_of(behaviour.outcomes, &Outcome::forbidden);
  Finding finding{
      behaviour.title,
      outcome.name,
      canFail ? std::optional(allowed) : std::nullopt,
      behaviour.expression + " gave " + listed(given) + " for " + inputsText(behaviour) + ".",
      behaviour.specification,
      behaviour.advice};
  if (!behaviour.variants.empty()) finding.table = table;
  for (int i = 0; i < std::ssize(behaviour.outcomes); ++i)
    finding.controls.emplace_back(behaviour.outcomes[i].name,
                                  classify(valuesOf(results[1], i)).name);
  return finding.toJson();
}

// The imitations have a shader of their own, where they cannot share work with the probe.
Study studyOf(const Behaviour& behaviour, Language language) {
  std::vector<std::string> imitations;
  imitations.reserve(behaviour.outcomes.size());
  for (const Outcome& outcome : behaviour.outcomes) imitations.push_back(outcome.imitation);
  Study study{
      {Job::overSamples({behaviour.expression}, packInputs(behaviour.rows)),
       Job::overSamples(imitations, packInputs(behaviour.rows))},
      [=](const std::vector<Results>& results) { return judge(behaviour, language, results); }};
  study.jobs[0].half = behaviour.half;
  study.jobs[0].compute = !behaviour.inFragments;
  for (const std::string& variant : behaviour.variants)
    study.jobs.emplace_back(Job(study.jobs[0])).passes[0].results = {variant};
  return study;
}

}  // namespace

NamedStudies behaviourStudies(Language language, const Features& features) {
  NamedStudies studies;
  for (const auto& group :
       {contraction(language), reassociation(), {rounding()}, specialValues(language)}) {
    for (const Behaviour& behaviour : group)
      studies.emplace_back(behaviour.name, studyOf(behaviour, language));
  }
  const Behaviour half = shortFormat(language);
  const bool present = language == Language::GlslEs || features.f16;
  studies.emplace_back(half.name, present
                                      ? studyOf(half, language)
                                      : unsupported(half.title, "This device has no shader-f16."));
  return studies;
}

}  // namespace rp::precision
