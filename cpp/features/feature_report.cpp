#include "features/feature_report.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "recorded/verdict.hpp"
#include "verify/doubt_text.hpp"
#include "verify/report.hpp"
#include "view/views.hpp"

namespace rp {
namespace {

// As in "textures, lines and points".
std::string listOf(const std::vector<Feature>& features) {
  std::string text;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (i > 0) text += i + 1 < features.size() ? ", " : " and ";
    text += nameOf(features[i]);
  }
  return text;
}

std::string doubtOf(const FeatureFrame& frame) {
  const JudgedCanvas& canvas = frame.canvas();
  const std::string advice =
      " The picture of causes shows where. Devices may differ between mip levels, at the ends of "
      "lines, at layers of one depth, under many blended layers and on triangles smaller than a "
      "pixel: draw the scene larger, or with fewer of those.";
  if (isMostlyUndetermined(canvas.counts.undetermined, canvas.foreground))
    return "over half of the picture is undetermined, so a wrong one could not be told." + advice;
  for (const JudgedDraw& draw : frame.judgement().draws) {
    if (isMostlyUndetermined(draw.undetermined, draw.pixels))
      return std::string("over half of a draw of ")
          .append(draw.label)
          .append(" is undetermined.")
          .append(advice);
  }
  if (std::ranges::any_of(canvas.controls, &CanvasControl::applicable))
    return "a control was not rejected, so a pass would prove nothing." + advice;
  return "the picture is blank or too dark for a control to show, so a pass would prove nothing.";
}

Outcome outcomeOf(const FeatureFrame& frame) {
  const ListJudgement& judgement = frame.judgement();
  const CauseCounts& counts = frame.canvas().counts;
  const std::string with = "With its " + listOf(frame.features()) + ", ";
  const Verdict verdict = verdictOf(judgement).verdict;
  if (verdict == Verdict::Fail) {
    const auto draw = judgement.firstWrong->draw;
    return {verdict, with + pixelsAre(counts.unexplained) +
                         " outside what a conforming device may draw" +
                         (draw ? ", most of them in " + judgement.draws[*draw].label : "") + "."};
  }
  if (verdict == Verdict::Error) return {verdict, with + doubtOf(frame)};
  if (frame.isPlanted())
    return {Verdict::Error,
            "The planted fault changed only pixels that a device is free to change."};
  Outcome pass{verdict, with + "the picture is one that a conforming device may draw."};
  if (counts.undetermined > 0) {
    pass.warnings.push_back(with + pixelsAre(counts.undetermined) +
                            " undetermined: only a wide range accepts them.");
    pass.reason += " But " + pixelsAre(counts.undetermined) + " undetermined there.";
  }
  return pass;
}

Outcome joinedOutcome(const Verification& geometry, Outcome features) {
  Outcome first = geometry.outcome();
  // Lines and points may be all that there is to see.
  const bool blank = geometry.subject().prediction->render().image.foregroundCount() == 0 &&
                     geometry.judgement().device.foregroundCount() == 0 &&
                     geometry.judgement().exact.unexplained == 0 && !geometry.judgement().doubt;
  if (blank) return features;
  if (first.verdict != features.verdict) {
    const bool firstDecides = first.verdict == Verdict::Fail || features.verdict == Verdict::Pass;
    return firstDecides ? first : features;
  }
  first.reason += " " + features.reason;
  first.warnings.insert(first.warnings.end(), features.warnings.begin(), features.warnings.end());
  return first;
}

CauseMap joinedCauses(const Verification& geometry, const FeatureFrame& frame) {
  CauseMap causes = geometry.judgement().exact.causes;
  const CauseMap& others = frame.canvas().causes;
  if (causes.size() != others.size()) throw InputError("the two frames differ in size");
  for (std::size_t i = 0; i < causes.size(); ++i) {
    if (causes[i] == Cause::Identical || !isProven(others[i]))
      causes[i] = std::max(causes[i], others[i]);
  }
  return causes;
}

void addDiagnosis(Json& run, const FeatureFrame& frame) {
  const std::vector<FeatureFinding>& findings = frame.diagnosis();
  for (const auto& [fault, remaining] : findings) {
    run["diagnosis"].push_back(
        {{"fault", nameOf(fault)},
         {"pixels", frame.canvas().counts.unexplained - remaining},
         {"remaining", remaining},
         {"tied", std::ranges::count(findings, remaining, &FeatureFinding::remaining) > 1},
         {"symptom", describe(fault).symptom},
         {"fix", describe(fault).fix}});
  }
}

}  // namespace

std::string writeRunWithFeatures(const Verification& geometry, const FeatureFrame& frame) {
  Json run = Json::parse(writeRun(geometry));
  const Json judged = reportOf(frame.judgement());
  const Outcome own = outcomeOf(frame);
  const Outcome both = joinedOutcome(geometry, own);
  run["verdict"] = nameOf(both.verdict);
  run["reason"] = both.reason;
  run["warnings"] = both.warnings;
  run["undetermined"] = std::ranges::count(joinedCauses(geometry, frame), Cause::Undetermined);
  run["gates"]["features"] = {{"verdict", nameOf(own.verdict)},
                              {"decides", true},
                              {"unexplained", judged["unexplained"]},
                              {"undetermined", judged["undetermined"]},
                              {"maxColorError", judged["gates"]["exact"]["maxColorError"]}};
  Json used = Json::array();
  for (const Feature feature : frame.features()) used.push_back(nameOf(feature));
  const Json& wrong = judged["firstWrong"];
  run["features"] = {{"used", used},
                     {"reason", own.reason},
                     {"foreground", judged["foreground"]},
                     {"wrongPixel", wrong.is_null() ? Json() : wrong["pixel"]},
                     {"profile", profileJson(frame.fit())}};
  for (Json control : judged["controls"]) {
    control["buffer"] = "features";
    run["controls"].push_back(std::move(control));
  }
  addDiagnosis(run, frame);
  for (const std::string& note : frame.notes()) run["notes"].push_back(note);
  return run.dump();
}

Picture paintCauses(const Verification& geometry, const FeatureFrame& frame) {
  const CauseMap causes = joinedCauses(geometry, frame);
  return Picture::paint(frame.pass().size, [&](std::size_t pixel) {
    if (causes[pixel] != Cause::Identical) return legendOf(causes[pixel]).color;
    const auto dimmed = static_cast<std::uint8_t>(frame.canvas().predicted.pixels[pixel][1] / 4);
    return Rgba8{dimmed, dimmed, dimmed, 255};
  });
}

std::string inspectPixel(const FeatureFrame& frame, PixelXy pixel) {
  const Size size = frame.pass().size;
  if (pixel.x < 0 || pixel.y < 0 || pixel.x >= size.width || pixel.y >= size.height)
    throw InputError("the pixel is outside the image");
  const std::size_t index = indexOf(pixel, size);
  const auto rgb = [&](const Picture& picture) {
    const Rgba8 value = picture.pixels[index];
    return Json{value[0], value[1], value[2]};
  };
  const JudgedCanvas& canvas = frame.canvas();
  return Json{{"cause", nameOf(canvas.causes[index])},
              {"device", rgb(canvas.device)},
              {"predicted", rgb(canvas.predicted)}}
      .dump();
}

std::vector<PixelXy> worstPixels(const FeatureFrame& frame, std::size_t count) {
  const JudgedCanvas& canvas = frame.canvas();
  std::vector<std::pair<int, std::size_t>> ranked;
  for (std::size_t i = 0; i < canvas.causes.size(); ++i) {
    if (canvas.causes[i] != Cause::Unexplained) continue;
    int gap = 0;
    for (std::size_t c = 0; c < 3; ++c)
      gap += std::abs(canvas.device.pixels[i][c] - canvas.predicted.pixels[i][c]);
    ranked.emplace_back(-gap, i);
  }
  std::ranges::sort(ranked);
  std::vector<PixelXy> pixels(std::min(count, ranked.size()));
  for (std::size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = pixelAt(ranked[i].second, frame.pass().size);
  return pixels;
}

}  // namespace rp
