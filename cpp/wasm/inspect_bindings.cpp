// The frame debugger in JavaScript. Questions and answers are JSON, but for
// pictures.

#include <memory>
#include <nlohmann/json.hpp>

#include "inspect/inspector.hpp"
#include "lint/report.hpp"
#include "recorded/check.hpp"
#include "view/views.hpp"
#include "wasm/convert.hpp"

namespace rp::wasm {
namespace {

using inspect::FrameInspector;

// A page's labels and shaders need not be valid UTF-8.
std::string answerText(const Json& answer) {
  return answer.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::unique_ptr<FrameInspector> openInspector(const RecordingFile& file, const val& progress) {
  return std::make_unique<FrameInspector>(
      rp::lower(file.frame(), webgpu::DeviceContents::Refused, webgpu::RejectedWork::LeftOut),
      [progress](std::size_t done, std::size_t needed) { progress(done, needed); });
}

template <Json (FrameInspector::*Answer)(const Json&)>
std::string answered(FrameInspector& self, const std::string& question) {
  return answerText((self.*Answer)(Json::parse(question)));
}

val shownImage(FrameInspector& self, const std::string& question) {
  const inspect::ShownImage shown = self.image(Json::parse(question));
  val picture = toJs(shown.picture);
  picture.set("low", shown.range.low);
  picture.set("high", shown.range.high);
  return picture;
}

val canvasPictures(FrameInspector& self) {
  const Picture canonical = self.canvas();
  val pictures = val::object();
  pictures.set("canonical", toJs(canonical));
  if (const std::optional<Picture> device = self.deviceCanvas()) {
    pictures.set("device", toJs(*device));
    pictures.set("difference", toJs(paintLevelDifference(canonical, *device)));
  }
  return pictures;
}

// Of the frame as it was recorded. Each finding gains its step, and a map of its own pixels.
val hazardsOf(const FrameInspector& self) {
  const cmd::List& list = self.timeline().list();
  const lint::Findings findings = lint::findHazards(list, lint::Noise::Mapped);
  Json report = lint::reportOf(list, findings);
  val maps = val::array();
  for (std::size_t i = 0; i < findings.list.size(); ++i) {
    report["findings"][i]["step"] = self.stepOf(findings.list[i].sighting.command);
    maps.call<void>("push", toJs(lint::paintMap(findings, i)));
  }
  val result = val::object();
  result.set("report", answerText(report));
  result.set("map", toJs(lint::paintMap(findings)));
  result.set("maps", maps);
  return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(inspect) {
  using Self = FrameInspector;
  emscripten::class_<Self>("FrameInspector")
      .constructor(openInspector)
      .function(
          "outline", +[](const Self& self) { return answerText(self.outline()); })
      .function(
          "setEdits",
          +[](Self& self, const std::string& edits) { self.setEdits(Json::parse(edits)); })
      .function(
          "details", +[](Self& self, std::size_t step) { return answerText(self.details(step)); })
      .function(
          "thumbnail", +[](Self& self, std::size_t step) { return toJs(self.thumbnail(step)); })
      .function("image", shownImage)
      .function("canvas", canvasPictures)
      .function("hazards", hazardsOf)
      .function("texel", answered<&Self::texel>)
      .function("fragments", answered<&Self::fragments>)
      .function("history", answered<&Self::history>)
      .function("shaderValues", answered<&Self::shaderValues>);
}

}  // namespace rp::wasm
