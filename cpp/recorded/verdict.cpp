#include "recorded/verdict.hpp"

#include <nlohmann/json.hpp>

namespace rp {
namespace {

constexpr std::string_view kNotReadyAdvice =
    " If the page was still loading, record it with --wait-for.";

std::string labelled(const std::string& what, std::size_t index, const std::string& label) {
  return what + " " + std::to_string(index) + (label.empty() ? "" : " (" + inQuotes(label) + ")");
}

std::string failureOf(const ListJudgement& judgement) {
  const WrongValue& wrong = *judgement.firstWrong;
  const JudgedPass& pass = judgement.passes[wrong.pass];
  std::string text = labelled("The first wrong pass is", wrong.pass, pass.label) + ": " +
                     std::to_string(pass.counts.unexplained) +
                     " of its values are outside what a conforming device may give";
  if (wrong.draw)
    text +=
        ", most of them in " + labelled("draw", *wrong.draw, judgement.draws[*wrong.draw].label);
  if (!wrong.texel)
    return text + ". One is at byte " + std::to_string(4 * wrong.word) + " of the buffer " +
           inQuotes(wrong.target) + ".";
  return text + ".";
}

std::optional<std::string> doubtOf(const ListJudgement& judgement) {
  const std::string advice =
      " The picture of causes shows where, and `rasterproof lint` may name the line. Such pixels "
      "come from what the specifications leave open, such as sin() of a large angle or in a hash, "
      "a function outside its domain, a load out of bounds, layers at one depth, many blended "
      "layers, short lines, alpha-to-coverage, anisotropic filtering, mip levels of odd size, or a "
      "result that depends on the order of invocations.";
  const JudgedCanvas& canvas = *judgement.canvas;
  if (isMostlyUndetermined(canvas.counts.undetermined, canvas.foreground))
    return "Over half of the foreground is undetermined, so a wrong picture could not be told from "
           "a right one." +
           advice;
  for (std::size_t index = 0; index < judgement.draws.size(); ++index) {
    const JudgedDraw& draw = judgement.draws[index];
    // A draw into a texture only matters as far as the doubt reaches the canvas.
    if (isMostlyUndetermined(draw.undetermined, draw.pixels) &&
        2 * canvas.counts.undetermined >= std::min(draw.undetermined, canvas.foreground))
      return "Over half of " + labelled("draw", index, draw.label) + ", in " +
             labelled("pass", draw.pass, judgement.passes[draw.pass].label) + ", is undetermined." +
             advice;
  }
  for (const CanvasControl& control : canvas.controls) {
    if (control.applicable && !control.rejected)
      return "The control " + inQuotes(control.fault) +
             " was not rejected, so the ranges of this frame are too wide to prove it." + advice;
  }
  if (std::ranges::none_of(canvas.controls, &CanvasControl::applicable))
    return "The frame is blank or too dark for a control to show, so a pass would prove nothing." +
           std::string(kNotReadyAdvice);
  return std::nullopt;
}

Json readingOf(Kind kind, Word word) {
  if (kind == Kind::Integer) return asInt(word);
  const float value = asFloat(word);
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "NaN" : (value > 0 ? "Infinity" : "-Infinity");
}

Json firstWrongJson(const ListJudgement& judgement) {
  if (!judgement.firstWrong) return nullptr;
  const WrongValue& wrong = *judgement.firstWrong;
  Json pixel;
  for (int c = 0; wrong.texel && c < 4; ++c) {
    pixel["x"] = wrong.pixel.x;
    pixel["y"] = wrong.pixel.y;
    pixel["device"].push_back(readingOf(wrong.kind, wrong.texel->device[c]));
    pixel["low"].push_back(readingOf(wrong.kind, wrong.texel->range[c].low));
    pixel["high"].push_back(readingOf(wrong.kind, wrong.texel->range[c].high));
    pixel["predicted"].push_back(readingOf(wrong.kind, wrong.texel->nominal[c]));
  }
  return {{"pass", wrong.pass},
          {"label", judgement.passes[wrong.pass].label},
          {"draw", wrong.draw ? Json(*wrong.draw) : Json()},
          {"drawLabel", wrong.draw ? judgement.draws[*wrong.draw].label : ""},
          {"pixel", pixel}};
}

double largestColorError(const JudgedCanvas& canvas) {
  int largest = 0;
  for (std::size_t i = 0; i < canvas.device.pixels.size(); ++i) {
    for (int c = 0; c < 4; ++c)
      largest =
          std::max(largest, std::abs(canvas.device.pixels[i][c] - canvas.predicted.pixels[i][c]));
  }
  return largest / 255.0;
}

}  // namespace

RecordingVerdict verdictOf(const ListJudgement& judgement) {
  if (judgement.firstWrong) return {Verdict::Fail, failureOf(judgement)};
  if (!judgement.canvas)
    return {Verdict::Error, "The recording does not hold what the device drew."};
  if (const auto doubt = doubtOf(judgement)) return {Verdict::Error, *doubt};
  RecordingVerdict passed{Verdict::Pass, "Every pass is what a conforming device may draw.",
                          judgement.warnings};
  if (const std::size_t undetermined = judgement.canvas->counts.undetermined; undetermined > 0) {
    passed.warnings.push_back(std::to_string(undetermined) + " of " +
                              std::to_string(judgement.canvas->causes.size()) +
                              " pixels are undetermined: only a wide range accepts them.");
  }
  if (judgement.canvas->foreground == 0)
    passed.warnings.push_back("The frame is one flat colour." + std::string(kNotReadyAdvice));
  for (const std::string& warning : passed.warnings) passed.reason += " " + warning;
  return passed;
}

Json reportOf(const ListJudgement& judgement) {
  const RecordingVerdict decided = verdictOf(judgement);
  const JudgedCanvas& canvas = *judgement.canvas;
  Json passes = Json::array();
  std::size_t unexplained = 0;
  for (const JudgedPass& pass : judgement.passes) {
    unexplained += pass.counts.unexplained;
    const bool inDoubt = decided.verdict == Verdict::Error && pass.counts.undetermined > 0;
    const Verdict verdict = inDoubt ? Verdict::Error : passIf(pass.counts.unexplained == 0);
    passes.push_back({{"label", pass.label},
                      {"verdict", nameOf(verdict)},
                      {"judged", pass.judged},
                      {"draws", pass.draws},
                      {"unexplained", pass.counts.unexplained},
                      {"undetermined", pass.counts.undetermined}});
  }
  Json causes = Json::object();
  for (const Cause cause : allOf<Cause>()) {
    if (cause != Cause::Identical && isProven(cause))
      causes[nameOf(cause)] = std::ranges::count(canvas.causes, cause);
  }
  Json controls = Json::array();
  for (const CanvasControl& control : canvas.controls)
    controls.push_back({{"fault", control.fault},
                        {"amount", control.amount},
                        {"applicable", control.applicable},
                        {"rejected", control.rejected}});
  const Json unused = {{"verdict", nameOf(Verdict::NotApplicable)}, {"decides", false}};
  const Json exact = {{"verdict", nameOf(decided.verdict)},
                      {"decides", true},
                      {"unexplained", unexplained},
                      {"undetermined", canvas.counts.undetermined},
                      {"idMismatches", 0},
                      {"maxColorError", largestColorError(canvas)}};
  return {{"verdict", nameOf(decided.verdict)},
          {"reason", decided.reason},
          {"warnings", decided.warnings},
          {"width", canvas.device.size.width},
          {"height", canvas.device.size.height},
          {"triangles", judgement.triangles},
          {"draws", judgement.draws.size()},
          {"foreground", canvas.foreground},
          {"unexplained", unexplained},
          {"undetermined", canvas.counts.undetermined},
          {"gates", {{"exact", exact}, {"interior", unused}, {"declared", unused}}},
          {"causes", causes},
          {"diagnosis", Json::array()},
          {"controls", controls},
          {"firstWrong", firstWrongJson(judgement)},
          {"passes", passes}};
}

}  // namespace rp
