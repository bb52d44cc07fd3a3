#include "snapshot/snapshot.hpp"

#include <nlohmann/json.hpp>

#include "lint/report.hpp"
#include "recorded/canvas.hpp"
#include "replay/machine.hpp"
#include "snapshot/change_report.hpp"
#include "snapshot/digest.hpp"
#include "snapshot/effects.hpp"
#include "snapshot/known_findings.hpp"
#include "snapshot/nan_watch.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

void addJson(const Json& value, const CallLog& log, Digest& digest) {
  if (value.is_object() && value.contains("blob")) {
    digest.add(log.bytesOf(value));
  } else if (value.is_structured()) {
    digest.add(value.size());
    for (const auto& [key, member] : value.items())
      addJson(member, log, value.is_object() ? digest.add(key) : digest);
  } else if (value.is_number()) {
    digest.add(std::bit_cast<std::uint64_t>(value.get<double>()));
  } else {
    digest.add(value.is_string() ? value.get_ref<const std::string&>() : value.dump());
  }
}

std::string sizeText(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

std::string pictureDigest(const Picture& picture) {
  return sizeText(picture.size) + " " +
         Digest().add(std::as_bytes(std::span(picture.pixels))).hex(16);
}

// A premultiplied canvas may hold a colour above its alpha, which browsers add to the page behind
// it. A picture that is not premultiplied has no way to say how far above.
std::string overbrightDigest(const cmd::List& list, const cmd::Bytes& texels) {
  if (list.canvasAlpha != cmd::CanvasAlpha::Premultiplied) return "";
  const TexelFormat format = withoutSrgb(list.images[list.canvas].format);
  std::optional<Digest> digest;
  const std::size_t bytes = traitsOf(format).bytes;
  const bool hasCodes = format == TexelFormat::Rgba8Unorm || format == TexelFormat::Bgra8Unorm;
  for (std::size_t at = 0; at < texels.size(); at += bytes) {
    if (hasCodes && texels[at + 3] == std::byte{255}) continue;
    std::array<std::byte, 4> codes{};
    encodeTexel(TexelFormat::Rgba8Unorm, decodeTexel(format, &texels[at]), codes.data());
    if (codes[3] != std::byte{0} && std::max({codes[0], codes[1], codes[2]}) > codes[3])
      digest = digest.value_or(Digest()).add(at).add(codes);
  }
  return digest ? digest->hex(16) : "";
}

std::size_t countDiffering(const Picture& a, const Picture& b) {
  if (a.size != b.size) return std::max(a.pixels.size(), b.pixels.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) count += a.pixels[i] != b.pixels[i] ? 1 : 0;
  return count;
}

int largestStep(const Rgba8& a, const Rgba8& b) {
  int largest = 0;
  for (int c = 0; c < 4; ++c) largest = std::max(largest, std::abs(a[c] - b[c]));
  return largest;
}

// The larger a pixel's change, the deeper its red.
Picture paintChanged(const Picture& expected, const Picture& actual) {
  const Size size{std::max(expected.size.width, actual.size.width),
                  std::max(expected.size.height, actual.size.height)};
  return Picture::paint(size, [&](std::size_t index) -> Rgba8 {
    const PixelXy pixel = pixelAt(index, size);
    if (!wholeImage(expected.size).contains(pixel) || !wholeImage(actual.size).contains(pixel))
      return {200, 0, 0, 255};
    const Rgba8 old = expected.pixels[indexOf(pixel, expected.size)];
    if (const int step = largestStep(old, actual.pixels[indexOf(pixel, actual.size)]); step > 0) {
      const auto pale = static_cast<std::uint8_t>(std::max(0, 150 - 10 * step));
      return {255, pale, static_cast<std::uint8_t>(pale / 2), 255};
    }
    return faded(old);
  });
}

Json canvasChange(const std::string& name, const std::string& before, const std::string& after,
                  std::size_t pixels, const std::string& message) {
  return {{"kind", nameOf(Topic::Canvas)},
          {"draw", nullptr},
          {"name", name},
          {"before", before},
          {"after", after},
          {"pixels", pixels},
          {"exact", true},
          {"draws", Json::array()},
          {"message", message}};
}

}  // namespace

std::string callsDigest(const CallLog& log) {
  Digest digest;
  addJson(*log.header, log, digest.add(log.api));
  log.withoutObservations().forEachCall(
      [&](const std::string&, const Json& call) { addJson(call, log, digest); });
  return digest.hex(16);
}

const Snapshot::Drawn& Snapshot::drawn() {
  if (drawn_) return *drawn_;
  Drawn result;
  Machine machine(list_, Device::canonical(list_.api), Domain::Nominal);
  result.footprints = machine.runAll();
  for (std::size_t index = 0; index < list_.commands.size(); ++index) {
    if (result.footprints[index].metNan) result.commandsWithNan.push_back(index);
  }
  const cmd::Bytes& texels = machine.memory().image(list_.canvas).low;
  result.picture = canvasPicture(list_, texels);
  result.overbright = overbrightDigest(list_, texels);
  return drawn_.emplace(std::move(result));
}

const Summary& Snapshot::summary() {
  if (!summary_) summary_ = summarize(list_, drawn().footprints);
  return *summary_;
}

std::string Snapshot::frameDigest() {
  Digest frame;
  for (const Step& step : summary().steps) frame.add(digestOf(step));
  return frame.hex(16);
}

Baseline Snapshot::baseline() {
  return {.picture = pictureDigest(picture()),
          .overbright = drawn().overbright,
          .frame = frameDigest(),
          .summary = summary()};
}

const Json& Snapshot::findings() {
  if (!findings_)
    findings_ = std::make_shared<const Json>(
        lint::reportOf(list_, lint::findHazards(list_, lint::Noise::LeftOut))["findings"]);
  return *findings_;
}

Json Snapshot::findingsNewSince(const Baseline& baseline) {
  return baseline.frame == frameDigest() ? Json::array() : newFindings(findings(), baseline);
}

std::optional<std::string> Snapshot::nanMessage() {
  const std::vector<std::size_t>& suspects = drawn().commandsWithNan;
  if (suspects.empty()) return std::nullopt;
  // Gives the pixels that change when the first `count` suspects have numbers in place of NaN.
  const auto reach = [&](std::size_t count) {
    Machine machine(list_, Device::canonical(list_.api), Domain::Nominal);
    NanWatch watch;
    for (std::size_t index = 0; index < list_.commands.size(); ++index)
      machine.run(
          list_.commands[index], {},
          std::ranges::binary_search(std::span(suspects).first(count), index) ? &watch : nullptr);
    return countDiffering(picture(),
                          canvasPicture(list_, machine.memory().image(list_.canvas).low));
  };
  const std::size_t pixels = reach(suspects.size());
  if (pixels == 0) return std::nullopt;
  const std::size_t first =
      *std::ranges::partition_point(std::views::iota(std::size_t{0}, suspects.size() - 1),
                                    [&](std::size_t last) { return reach(last + 1) == 0; });

  std::size_t draw = 0;
  auto step = summary().steps.begin();
  for (; step->firstCommand != suspects[first]; ++step) draw += step->draws;
  std::string text = "NaN reaches " + counted(pixels, "pixel") +
                     " of the picture. It first appears in " +
                     (step->draws > 0 ? "draw " : "the dispatch before draw ") +
                     std::to_string(draw) + (step->label.empty() ? "" : " (" + step->label + ")");
  const auto given = std::ranges::find_if(
      step->facts, [](const auto& fact) { return fact.second.find("NaN") != std::string::npos; });
  if (given == step->facts.end())
    return text + ". `rasterproof lint` on the recording names the shader line, if one made it.";
  return text + ", whose " + (given->first.topic == Topic::Geometry ? "attribute" : "uniform") +
         " `" + given->first.name + "` is " + given->second + ".";
}

Json Snapshot::faults() {
  Json faults = Json::array();
  const std::vector<Rgba8>& pixels = picture().pixels;
  const bool isFlat = std::ranges::adjacent_find(pixels, std::not_equal_to()) == pixels.end();
  if (isFlat || std::ranges::all_of(pixels, [](const Rgba8& pixel) { return pixel[3] == 0; })) {
    std::vector<std::string> channels(4);
    std::ranges::transform(pixels.at(0), channels.begin(),
                           [](int code) { return std::to_string(code); });
    const std::size_t draws = std::ranges::count_if(
        list_.commands,
        [](const cmd::Command& command) { return std::holds_alternative<cmd::Draw>(command); });
    faults.push_back(
        {{"name", "blank"},
         {"message", "The frame is blank: after " + counted(draws, "draw") + ", every pixel is " +
                         (isFlat ? "rgba(" + join(channels, ", ") + ")." : "transparent.")}});
  }
  if (const auto message = nanMessage()) faults.push_back({{"name", "nan"}, {"message", *message}});
  return faults;
}

bool Snapshot::matches(const Picture& expected, const Baseline& baseline) {
  return expected.size == picture().size && expected.pixels == picture().pixels &&
         baseline.overbright == drawn().overbright;
}

Difference Snapshot::compare(const Picture& expected, Baseline baseline) {
  const Picture& actual = picture();
  const std::size_t pixels = countDiffering(expected, actual);
  const bool same = matches(expected, baseline);
  Json changes = Json::array();
  Json notes = list_.warnings;
  std::string sentence = "The two pictures are the same.";
  if (expected.size != actual.size) {
    const std::string before = sizeText(expected.size);
    const std::string after = sizeText(actual.size);
    sentence = "The picture was " + before + ", and is now " + after + ".";
    changes.push_back(
        canvasChange("size", before, after, pixels, "canvas size " + before + " → " + after));
  } else if (!same) {
    if (baseline.picture != pictureDigest(expected))
      notes.push_back(
          "The baseline's text was written with another picture than the one beside it, so the "
          "list of changes may be wrong.");
    if (pixels == 0) {
      sentence =
          "Colours that are brighter than their alpha changed. The page shows them, and a PNG "
          "cannot.";
      changes.push_back(
          canvasChange("overbright", baseline.overbright, drawn().overbright, 0,
                       "the canvas's premultiplied colours above their alpha changed"));
    } else {
      int largest = 0;
      for (std::size_t i = 0; i < actual.pixels.size(); ++i)
        largest = std::max(largest, largestStep(expected.pixels[i], actual.pixels[i]));
      sentence = counted(pixels, "pixel") + " of " + sizeText(actual.size) +
                 (pixels == 1 ? " differs" : " differ") + ", by up to " + std::to_string(largest) +
                 " of 255.";
    }
    Comparison comparison(std::move(baseline), summary());
    if (pixels > 0) measureEffects(comparison, {&list_, drawn().footprints, &actual}, expected);
    for (const Json& change : changesJson(comparison)) changes.push_back(change);
  }
  return {{{"verdict", same ? "pass" : "fail"},
           {"pixels", pixels},
           {"summary", sentence},
           {"changes", changes},
           {"notes", notes}},
          paintChanged(expected, actual)};
}

}  // namespace rp::snapshot
