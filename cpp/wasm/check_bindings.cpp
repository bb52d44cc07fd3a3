// check() in JavaScript. web/lib/arguments.ts has seen to the types and lengths of its arguments.

#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "calibrate/profile_json.hpp"
#include "capture/capture_verification.hpp"
#include "wasm/convert.hpp"

namespace rp::wasm {
namespace {

template <class Enum>
std::optional<Enum> choiceOf(const val& object, const char* key) {
  if (object[key].isUndefined()) return std::nullopt;
  return enumFrom<Enum>(object[key].as<std::string>());
}

glm::dmat4 matrixFrom(const val& array) {
  return array.isUndefined() ? glm::dmat4(1) : vectorFrom<glm::dmat4, double>(array).at(0);
}

CapturedDraw drawFrom(const val& js) {
  CapturedDraw draw{.id = js["id"].as<std::uint32_t>(),
                    .positions = vectorFrom<glm::vec3, float>(js["positions"]),
                    .model = matrixFrom(js["model"]),
                    .cull = choiceOf<Cull>(js, "cull").value_or(Cull::None),
                    .colors = vectorFrom<glm::vec3, float>(js["colors"]),
                    .flat = js["flat"].isTrue()};
  if (js["name"].isString()) draw.name = js["name"].as<std::string>();
  if (!js["indices"].isUndefined())
    draw.triangles = vectorFrom<Triangle, std::uint32_t>(js["indices"]);
  return draw;
}

ColorFormat colorFormatOf(const val& js) {
  const val color = js["frame"]["color"];
  if (color.isUndefined() || color["BYTES_PER_ELEMENT"].as<int>() != 1) return ColorFormat::Float;
  return js["colorEncoding"].strictlyEquals(val("srgb")) ? ColorFormat::Srgb8
                                                         : ColorFormat::Linear8;
}

std::vector<Omission> omissionsFrom(const val& list) {
  std::vector<Omission> omissions(list.isUndefined() ? 0 : list["length"].as<std::size_t>());
  for (std::size_t i = 0; i < omissions.size(); ++i) {
    omissions[i] = {list[i]["object"].as<std::string>(), list[i]["reason"].as<std::string>(),
                    list[i]["notFinite"].isTrue()};
  }
  return omissions;
}

CaptureVerification checkOf(const val& js, const std::string& profile) {
  const val given = js["depthCompare"];
  const std::string compare = given.isString() ? given.as<std::string>() : "less";
  const auto capture = std::make_shared<Capture>(
      enumFrom<Api>(js["api"].as<std::string>()), matrixFrom(js["viewProjection"]),
      CaptureSettings{
          .size = sizeFrom(js),
          .depthCompare = compare.ends_with("equal") ? DepthCompare::LessEqual : DepthCompare::Less,
          .provokingVertex = choiceOf<ProvokingVertex>(js, "provokingVertex"),
          .readback = {.colorFormat = colorFormatOf(js),
                       .depthFormat =
                           choiceOf<DepthFormat>(js, "depthFormat").value_or(DepthFormat::Float32)},
          .reversedDepth = compare.starts_with("greater"),
          .omissions = omissionsFrom(js["skipped"])});
  for (const val& draw : js["draws"]) capture->addDraw(drawFrom(draw));
  const val frame = js["frame"];
  capture->setBuffers({vectorFrom<std::uint32_t>(frame["ids"]), vectorFrom<float>(frame["depth"]),
                       vectorFrom<glm::vec4, float>(frame["color"])});
  return {capture, readProfile(profile, "profile")};
}

std::string summaryOf(const CaptureVerification& check) {
  const BoundPass& pass = check.verification()->subject().prediction->pass();
  Json judged = Json::array();
  if (pass.readback.id) judged.push_back("ids");
  if (pass.readback.depth) judged.push_back("depth");
  if (pass.readback.color) judged.push_back("color");
  const MeasuredProfile assumed =
      MeasuredProfile::of(check.verification()->subject().prediction->profile());
  return Json{{"profile", Json::parse(writeProfile(check.profile()))},
              {"assumedProfile", Json::parse(writeProfile(assumed))},
              {"judged", judged},
              {"notes", check.notes()},
              {"triangles", pass.triangleCount()}}
      .dump();
}

val blindSpotsOf(const CaptureVerification& check) {
  val names = val::array();
  for (const FaultKind kind : check.blindSpots())
    names.call<void>("push", std::string(nameOf(kind)));
  return names;
}

}  // namespace

EMSCRIPTEN_BINDINGS(check) {
  emscripten::class_<CaptureVerification>("CaptureVerification")
      .constructor(checkOf)
      .function(
          "verification", +[](const CaptureVerification& check) { return check.verification(); })
      .function("summary", summaryOf)
      .function("blindSpots", blindSpotsOf);
}

}  // namespace rp::wasm
