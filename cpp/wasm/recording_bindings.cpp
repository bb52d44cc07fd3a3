// Recordings in JavaScript. web/cli/recordings.ts has taken the gzip wrapper off.

#include <memory>
#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "lint/report.hpp"
#include "recorded/check.hpp"
#include "replay/draw_cache.hpp"
#include "snapshot/known_findings.hpp"
#include "snapshot/snapshot.hpp"
#include "wasm/convert.hpp"

namespace rp::wasm {
namespace {

// A label from the file may have been cut in the middle of a character.
std::string lenientText(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::unique_ptr<RecordingFile> openRecording(const val& bytes) {
  return std::make_unique<RecordingFile>(vectorFrom<std::byte, std::uint8_t>(bytes));
}

// What can be said even of a recording that cannot be replayed.
std::string describeRecording(const RecordingFile& file) {
  return lenientText(
      {{"api", file.frame().api}, {"adapter", file.manifest().value("adapter", Json::object())}});
}

val checkedRecording(const RecordingFile& file) {
  const RecordingCheck check = checkRecording(file);
  val pictures = val::object();
  for (const auto& [name, picture] : check.pictures) pictures.set(name, toJs(picture));
  val result = val::object();
  result.set("report", lenientText(check.report));
  result.set("pictures", pictures);
  return result;
}

val lintedRecording(const RecordingFile& file) {
  const cmd::List list = lower(file.frame().withoutObservations());
  const lint::Findings findings = lint::findHazards(list, lint::Noise::Mapped);
  val details = val::array();
  for (std::size_t i = 0; i < findings.list.size(); ++i) {
    val detail = val::object();
    detail.set("map", toJs(lint::paintMap(findings, i)));
    detail.set("shader", *findings.list[i].site.shader->source);
    details.call<void>("push", detail);
  }
  val result = val::object();
  result.set("report", lenientText(lint::reportOf(list, findings)));
  result.set("image", toJs(findings.picture));
  result.set("map", toJs(lint::paintMap(findings)));
  result.set("details", details);
  return result;
}

// Whoever takes a snapshot reports the page's errors too, so rejected work is no obstacle here.
struct RecordedSnapshot : snapshot::Snapshot {
  explicit RecordedSnapshot(const RecordingFile& file)
      : Snapshot(rp::lower(file.frame().withoutObservations(), webgpu::DeviceContents::Refused,
                           webgpu::RejectedWork::LeftOut)),
        calls(snapshot::callsDigest(file.frame())) {}

  std::string calls;
};

std::string baselineText(RecordedSnapshot& self) {
  snapshot::Baseline baseline = self.baseline();
  baseline.findings = snapshot::findingLines(self.findings());
  return snapshot::writeBaseline(std::move(baseline));
}

Picture pictureFrom(const val& object) {
  Picture picture{sizeFrom(object), vectorFrom<Rgba8, std::uint8_t>(object["rgba"])};
  if (picture.size.width < 1 || picture.size.height < 1 ||
      picture.pixels.size() != picture.size.pixelCount())
    throw InputError("a picture does not hold width x height pixels");
  return picture;
}

val differenceToJs(const snapshot::Difference& difference) {
  val result = val::object();
  result.set("report", lenientText(difference.report));
  result.set("difference", toJs(difference.picture));
  return result;
}

// The host's methods get views of our memory, which they may not keep.
class HostedDrawStore final : public DrawStore {
 public:
  explicit HostedDrawStore(val host) : host_(std::move(host)) {}

  std::string keyOf(std::span<const std::span<const std::byte>> parts) override {
    val views = val::array();
    for (const std::span<const std::byte> part : parts) views.call<void>("push", viewOf(part));
    return host_.call<std::string>("keyOf", views);
  }
  cmd::Bytes read(const std::string& key) override {
    return vectorFrom<std::byte, std::uint8_t>(host_.call<val>("read", key));
  }
  void write(const std::string& key, const cmd::Bytes& entry) override {
    host_.call<void>("write", key, viewOf(entry));
  }

 private:
  static val viewOf(std::span<const std::byte> bytes) {
    return val(emscripten::typed_memory_view(bytes.size(),
                                             reinterpret_cast<const std::uint8_t*>(bytes.data())));
  }

  val host_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(recording) {
  emscripten::function(
      "setDrawStore", +[](const val& host) {
        static std::optional<HostedDrawStore> store;
        setDrawStore(host.isUndefined() ? nullptr : &store.emplace(host));
      });
  emscripten::function("maxRecordingBytes", +[] { return limits::kMaxRecordingBytes; });
  emscripten::class_<RecordingFile>("RecordingFile")
      .constructor(openRecording)
      .function("describe", describeRecording)
      .function(
          "render", +[](const RecordingFile& file) { return toJs(renderRecording(file)); })
      .function("check", checkedRecording)
      .function("lint", lintedRecording);

  using Self = RecordedSnapshot;
  emscripten::class_<Self>("Snapshot")
      .constructor<const RecordingFile&>()
      .function(
          "callsDigest", +[](const Self& self) { return self.calls; })
      .function(
          "image", +[](Self& self) { return toJs(self.picture()); })
      .function("baselineText", baselineText)
      .function(
          "findings", +[](Self& self) { return lenientText(self.findings()); })
      .function(
          "newFindings",
          +[](Self& self, const std::string& text) {
            return lenientText(self.findingsNewSince(snapshot::readBaseline(text)));
          })
      .function(
          "faults", +[](Self& self) { return lenientText(self.faults()); })
      .function(
          "matches",
          +[](Self& self, const val& image, const std::string& text) {
            return self.matches(pictureFrom(image), snapshot::readBaseline(text));
          })
      .function(
          "compare",
          +[](Self& self, const val& image, const std::string& text) {
            return differenceToJs(self.compare(pictureFrom(image), snapshot::readBaseline(text)));
          })
      .function(
          "compareWith", +[](Self& self, Self& older) {
            return differenceToJs(self.compare(older.picture(), older.baseline()));
          });
}

}  // namespace rp::wasm
