// Probes of what happens to vertices and varyings.

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "labs/precision/studies.hpp"

namespace rp::precision {
namespace {

using AllResults = const std::vector<Results>&;

void append(std::vector<float>& inputs, const glm::dmat4& matrix) {
  const glm::mat4 uploaded(matrix);
  inputs.insert(inputs.end(), glm::value_ptr(uploaded), glm::value_ptr(uploaded) + 16);
}

// An object of unit size at `place`, seen from three units away.
struct Shot {
  glm::dmat4 projection;
  glm::dmat4 view;
  glm::dmat4 model;

  Shot(const glm::dvec3& place, const glm::dvec3& sway)
      : projection(glm::perspectiveRH_ZO(1.0, 16.0 / 9, 0.1, 100.0)),
        view(glm::lookAtRH(place + glm::dvec3(1.3, 0.9, 2.5) + sway, place, {0, 1, 0})),
        model(glm::rotate(glm::translate(glm::dmat4(1), place), 0.7, {0.3, 1, 0.2})) {}

  glm::dmat4 composed() const { return projection * view * model; }

  // For matrixAt(8), (24), (40) and (56), after a row's own inputs.
  void appendTo(std::vector<float>& inputs) const {
    for (const glm::dmat4& matrix : {projection, view, model, composed()}) append(inputs, matrix);
  }
};
constexpr int kShotRowLength = Job::kRowLength + 4 * 16;
constexpr auto kOnGpu = "matrixAt(8) * matrixAt(24) * matrixAt(40)";
constexpr auto kOnCpu = "matrixAt(56)";

Study originDistance() {
  constexpr int kDecades = 8;
  constexpr int kFrames = 256;
  constexpr double kVisiblePx = 0.1;
  Random random(1);
  std::vector<float> inputs;
  std::vector<glm::dvec2> exactNdc;
  std::array<double, kDecades> lost{};
  for (int decade = 0; decade < kDecades; ++decade) {
    for (int frame = 0; frame < kFrames; ++frame) {
      const glm::dvec3 place = std::pow(10.0, decade) * glm::normalize(random.point(0.5, 1));
      const Shot shot(place, random.point(-0.1, 0.1));
      const glm::vec3 vertex(random.point(-0.5, 0.5));
      const glm::dvec4 clip = shot.composed() * glm::dvec4(vertex, 1);
      exactNdc.push_back(glm::dvec2(clip) / clip.w);
      lost[decade] = std::max(lost[decade], glm::length(glm::dvec3(glm::vec3(place)) - place));
      inputs.insert(inputs.end(), {vertex.x, vertex.y, vertex.z, 0, 0, 0, 0, 0});
      shot.appendTo(inputs);
    }
  }
  const auto through = [&](const std::string& matrix, const std::string& mask) {
    const auto part = [&](const char* axis) {
      return "fromBits(bitsOf((" + matrix + " * vec4(a, b, c, 1.0))." + axis + ") & " + mask + ")";
    };
    return Job::overSamples({part("x"), part("y"), part("w")}, inputs, kShotRowLength);
  };
  constexpr auto kAllBits = "0xffffffffu";

  return {{through(kOnGpu, kAllBits), through(kOnCpu, kAllBits), through(kOnCpu, "0xffffe000u")},
          [=](AllResults results) {
            std::array<std::array<double, kDecades>, 3> jitterPx{};
            std::array<std::string, 3> outcomes = {"steady", "steady", "steady"};
            for (std::size_t way = 0; way < 3; ++way) {
              for (int i = kDecades * kFrames - 1; i >= 0; --i) {
                const auto part = [&](int axis) { return double{results[way].ofSample(i, axis)}; };
                const double offPx = glm::length(
                    (glm::dvec2(part(0), part(1)) / part(2) - exactNdc[i]) * glm::dvec2(960, 540));
                const int decade = i / kFrames;
                if (!(offPx <= jitterPx[way][decade])) jitterPx[way][decade] = offPx;
                if (!(offPx <= kVisiblePx))
                  outcomes[way] = "jitters from 1e" + std::to_string(decade) + " units";
              }
            }
            Json table = Json::array({{"Distance from the origin", "Translation lost on upload",
                                       "Composed on the GPU, px", "Composed in float64, px"}});
            for (int decade = 0; decade < kDecades; ++decade)
              table.push_back({std::pow(10.0, decade), lost[decade], reading(jitterPx[0][decade]),
                               reading(jitterPx[1][decade])});
            return Finding{"The float64 to float32 boundary",
                           outcomes[0],
                           std::nullopt,
                           "How far a vertex three units from the camera lands from its true place "
                           "at 1920×1080, at worst over 256 frames. More than 0.1 px is jitter.",
                           "Allowed. A float32 holds 24 bits, so a large translation has lost its "
                           "low part before any shader runs.",
                           "Multiply projection, view and model in float64 on the CPU, where the "
                           "large terms cancel, and upload the product.",
                           {{"steady", outcomes[1]}, {"jitters from 1e0 units", outcomes[2]}},
                           table}
                .toJson();
          }};
}

Study invariance() {
  constexpr int kCells = 12;
  Random random(1);
  Job scene{.size = {256, 256}, .inputs = std::vector<float>(Job::kRowLength)};
  Shot({31.7, 4.3, -17.9}, {}).appendTo(scene.inputs);
  // Separate triangles that never hide one another.
  for (int cell = 0; cell < kCells * kCells; ++cell) {
    for (const glm::dvec2 corner : {glm::dvec2(0, 0), {0.9, 0}, {0, 0.9}}) {
      const glm::vec2 at((glm::dvec2(cell % kCells, cell / kCells) + corner) * (2.4 / kCells) -
                         1.2);
      scene.vertices.insert(
          scene.vertices.end(),
          {at.x, at.y, static_cast<float>(random.between(0, 0.01)), 1, 0, 0, 0, 0});
    }
  }
  const std::string inTurn = "matrixAt(8) * (matrixAt(24) * (matrixAt(40) * position))";
  // The second module also passes a world position on, as one that shades would.
  const auto twoPasses = [&](const std::string& second, bool invariant) {
    Job job = scene;
    job.passes = {
        {.results = {"1.0"}, .clip = inTurn, .invariant = invariant},
        {{"2.0", "perspectiveValue.x"}, second, "matrixAt(40) * position", invariant, true}};
    return job;
  };
  const std::vector<std::string> names = {"The same expression, invariant", "The same expression",
                                          "An equivalent expression, invariant",
                                          "A matrix recomposed on the CPU, invariant",
                                          "Control: depth moved by 2^-18"};
  return {
      {twoPasses(inTurn, true), twoPasses(inTurn, false),
       twoPasses(std::string("(") + kOnGpu + ") * position", true),
       twoPasses(std::string(kOnCpu) + " * position", true),
       twoPasses(inTurn + " * vec4(1.0, 1.0, 1.0000038, 1.0)", true)},
      [=](AllResults results) {
        Json table = Json::array({{"Second pass", "Covered", "Holes", "Promised to have none"}});
        std::vector<std::string> outcomes;
        for (std::size_t i = 0; i < results.size(); ++i) {
          std::array<std::size_t, 2> byPass{};
          for (std::size_t pixel = 0; pixel < results[i].job.size.pixelCount(); ++pixel) {
            for (const int pass : {0, 1})
              byPass[pass] += results[i].ofPixel(pixel, 0) == static_cast<float>(pass + 1) ? 1 : 0;
          }
          table.push_back({names[i], byPass[0] + byPass[1], byPass[0], i == 0 ? "yes" : "no"});
          outcomes.emplace_back(byPass[0] > 0 ? "holes" : "no holes");
          if (byPass[0] + byPass[1] == 0) outcomes.back() = "nothing drawn";
        }
        return Finding{"Invariance",
                       outcomes[0],
                       outcomes[0] == "no holes",
                       "A depth prepass, then a pass from another module that tests for equal "
                       "depth. A hole is a pixel that only the prepass drew.",
                       "Only the same expression on the same inputs, marked invariant in both "
                       "modules, is promised the same depth.",
                       "Share one function for the position, mark it invariant, and give both "
                       "passes the same matrices.",
                       {{"holes", outcomes.back()}},
                       table}
            .toJson();
      }};
}

constexpr int kSidePx = 128;
constexpr std::array kFarW = {1.0F, 10.0F, 100.0F, 1000.0F, 10'000.0F};
constexpr float kFlatValue = 0.1F;
constexpr float kId = 1'000'003;

// Half of the image, with corners on the pixel grid, so that snapping moves nothing. Its top corner
// lies at `farW`. The first value is each corner's w.
Job slope(float farW, std::vector<std::string> results) {
  Job job{.size = {kSidePx, kSidePx},
          .passes = {{.results = std::move(results)}},
          .inputs = std::vector<float>(Job::kRowLength)};
  for (const glm::vec3 corner : {glm::vec3(-1, -1, 1), {1, -1, 1}, {-1, 1, farW}}) {
    const float w = corner.z;
    job.vertices.insert(job.vertices.end(),
                        {corner.x * w, corner.y * w, w / 2, w, w, kFlatValue, kId, 0});
  }
  return job;
}

// Calls visit(pixel, weight of the top corner on the screen) well inside the triangle.
template <class Visit>
void overSlope(Visit visit) {
  for (int y = 0; y < kSidePx; ++y) {
    for (int x = 0; x < y; ++x) visit(y * kSidePx + x, 1 - (y + 0.5) / kSidePx);
  }
}

std::size_t countOther(const Results& results, int result, float wanted) {
  std::size_t others = 0;
  overSlope([&](std::size_t pixel, double) {
    others += results.ofPixel(pixel, result) == wanted ? 0 : 1;
  });
  return others;
}

Study varyings(Language language) {
  Study study;
  for (const float farW : kFarW)
    study.jobs.push_back(slope(farW, {"perspectiveValue.x", "linearValue.x"}));
  study.judge = [=](AllResults results) {
    const auto largestUlps = [&](std::size_t job, int result, bool perspective) {
      const double farW = kFarW[job];
      double largest = 0;
      overSlope([&](std::size_t pixel, double top) {
        const double exact = perspective ? 1 / (1 - top + top / farW) : 1 - top + top * farW;
        const double ulps = std::abs(results[job].ofPixel(pixel, result) - exact) / kF32.ulp(exact);
        if (!(ulps <= largest)) largest = ulps;
      });
      return largest;
    };
    Json table = Json::array({{"Far w, metres", "Perspective, ULP", "Linear, ULP"}});
    for (std::size_t job = 0; job < kFarW.size(); ++job)
      table.push_back(
          {kFarW[job], reading(largestUlps(job, 0, true)), reading(largestUlps(job, 1, false))});
    // The two kinds differ by far more than a hundredth.
    const auto kindOf = [&](int result) -> std::string {
      if (largestUlps(kFarW.size() - 1, result, true) < 1e5) return "perspective-correct";
      return largestUlps(kFarW.size() - 1, result, false) < 1e5 ? "linear" : "something else";
    };
    return Finding{
        "Interpolation of varyings",
        kindOf(0),
        kindOf(0) == "perspective-correct",
        std::string("The largest error over a triangle that runs from w = 1 to a far corner.") +
            (language == Language::GlslEs ? " GLSL ES has no linear varyings, so these are "
                                            "multiplied by w and divided again."
                                          : ""),
        "Varyings must be corrected for perspective, but their error has no bound.",
        "Split long triangles, and keep varyings small by making them relative to the camera.",
        {{"linear", kindOf(1)}},
        table}
        .toJson();
  };
  return study;
}

// A value that all three corners share. `controls` imitate an exact and an inexact result.
Study sharedValue(const std::string& result, const std::vector<std::string>& controls, float wanted,
                  bool promised, const Finding& words) {
  Study study;
  for (const float farW : kFarW)
    study.jobs.push_back(slope(farW, {result, controls[0], controls[1]}));
  study.judge = [=](AllResults results) {
    Finding finding = words;
    finding.table = Json::array({{"Far w, metres", "Pixels", "Wrong"}});
    std::array<std::size_t, 3> wrong{};
    for (std::size_t job = 0; job < kFarW.size(); ++job) {
      for (int i = 0; i < 3; ++i) wrong[i] += countOther(results[job], i, wanted);
      finding.table.push_back(
          {kFarW[job], kSidePx * (kSidePx - 1) / 2, countOther(results[job], 0, wanted)});
    }
    const auto outcome = [&](int i) { return wrong[i] == 0 ? "exact" : "not exact"; };
    finding.outcome = outcome(0);
    if (promised) finding.allowed = wrong[0] == 0;
    finding.controls = {{"exact", outcome(1)}, {"not exact", outcome(2)}};
    return finding.toJson();
  };
  return study;
}

}  // namespace

NamedStudies geometryStudies(Language language) {
  return {
      {"originDistance", originDistance()},
      {"invariance", invariance()},
      {"interpolation", varyings(language)},
      {"flat", sharedValue("flatValue.y", {"fromBits(0x3dcccccdu)", "nudged(flatValue.y, 1.0)"},
                           kFlatValue, true,
                           {.title = "A flat varying",
                            .measured = "The bits of 0.1, sent flat from all three corners.",
                            .specification = "A flat value is the provoking vertex's own.",
                            .advice = "Send whatever must arrive exactly as flat."})},
      {"interpolatedId",
       sharedValue(
           "trunc(perspectiveValue.z)", {"trunc(flatValue.z)", "trunc(nudged(flatValue.z, -1.0))"},
           kId, false,
           {.title = "An id through an interpolated varying",
            .measured =
                "The id 1000003, the same at all three corners, interpolated and then truncated.",
            .specification = "Interpolating equal values need not give that value.",
            .advice = "Send ids flat. Failing that, round them, and keep them small."})}};
}

}  // namespace rp::precision
