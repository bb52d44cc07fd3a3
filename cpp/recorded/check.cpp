#include "recorded/check.hpp"

#include "base/error.hpp"
#include "recorded/canvas.hpp"
#include "recorded/device_fit.hpp"
#include "recorded/verdict.hpp"
#include "replay/machine.hpp"
#include "view/views.hpp"
#include "webgl/lower.hpp"

namespace rp {
namespace {

Picture causesPicture(const JudgedPictures& canvas) {
  return Picture::paint(canvas.device.size, [&](std::size_t pixel) {
    if (canvas.causes[pixel] != Cause::Identical) return legendOf(canvas.causes[pixel]).color;
    const auto dimmed = static_cast<std::uint8_t>(canvas.predicted.pixels[pixel][1] / 4);
    return Rgba8{dimmed, dimmed, dimmed, 255};
  });
}

DeviceFit fitProbes(const CallLog& probes) {
  try {
    return fitDevice(lower(probes));
  } catch (const InputError& error) {
    throw InputError(std::string("calibration: ") + error.what());
  }
}

bool drawsLines(const cmd::Draw& draw) {
  return draw.topology >= cmd::Topology::Lines && draw.topology <= cmd::Topology::LineLoop;
}

}  // namespace

std::optional<std::string> deviceFaultBehind(const cmd::List& list, Device device) {
  const auto hasLines = [](const cmd::Command& command) {
    const auto* draw = std::get_if<cmd::Draw>(&command);
    return draw != nullptr && drawsLines(*draw);
  };
  device.losesLinesFromBehindTheEye = true;
  if (std::ranges::none_of(list.commands, hasLines) || judgeList(list, device).firstWrong)
    return std::nullopt;
  return "One fault of this GPU accounts for every wrong value: it leaves out each line that has "
         "an end behind the eye, as a floor grid under the camera has. The page is not at fault.";
}

std::vector<std::string> deviceNotesOf(const cmd::List& list, const DeviceFit& fit) {
  bool testsSampleDepths = false;
  bool multisamplesLines = false;
  for (const cmd::Command& command : list.commands) {
    const auto* draw = std::get_if<cmd::Draw>(&command);
    if (draw == nullptr) continue;
    const auto hasSamples = [&](const auto& target) {
      return list.images[target.surface.image].samples > 1;
    };
    testsSampleDepths = testsSampleDepths || (draw->depth && hasSamples(*draw->depth));
    multisamplesLines =
        multisamplesLines || (drawsLines(*draw) && std::ranges::any_of(draw->colors, hasSamples));
  }

  std::vector<std::string> notes(fit.unexplained.size());
  std::ranges::transform(fit.unexplained, notes.begin(), [](const std::string& probe) {
    return "No conforming device explains the probe " + inQuotes(probe) +
           ", so the usual value was assumed.";
  });
  if (testsSampleDepths && fit.device.sampleDepths != SampleDepths::AtSamples) {
    notes.emplace_back(
        "A known deviation: when multisampling, this device takes a sample's depth at its mirror "
        "image in the pixel. It was measured by a probe, and replayed so.");
  }
  if (multisamplesLines && fit.device.multisampledLines != MultisampledLines::Whole) {
    notes.emplace_back(
        "A known deviation: this device loses samples in the first column or row of a multisampled "
        "line. It was measured by a probe, and those pixels are undetermined.");
  }
  return notes;
}

cmd::List lower(const CallLog& log, webgpu::DeviceContents contents,
                webgpu::RejectedWork rejected) {
  if (log.api == "webgpu") return webgpu::lower(log, contents, rejected);
  if (log.api == "webgl" || log.api == "webgl2") return webgl::lower(log);
  throw InputError("the recording's API, " + inQuotes(log.api) + ", is not known");
}

Picture renderRecording(const RecordingFile& file) {
  const cmd::List list = lower(file.frame().withoutObservations());
  Machine machine(list, Device::canonical(list.api), Domain::Nominal);
  machine.runAll();
  return canvasPicture(list, machine.memory().image(list.canvas).low);
}

RecordingCheck checkRecording(const RecordingFile& file) {
  const cmd::List list = rp::lower(file.frame(), webgpu::DeviceContents::Taken);
  const std::optional<CallLog> probes = file.calibration();
  const DeviceFit fit = probes ? fitProbes(*probes) : DeviceFit{Device::canonical(list.api)};
  const ListJudgement judgement = judgeList(list, fit.device);
  if (!judgement.canvas) throw InputError("the recording does not hold what the device drew");

  Json report = reportOf(judgement);
  if (const auto fault = judgement.firstWrong ? deviceFaultBehind(list, fit.device) : std::nullopt)
    report["reason"] = report["reason"].get<std::string>() + " " + *fault;
  report["api"] = file.frame().api;
  report["profile"] = profileJson(fit);
  report["notes"] = deviceNotesOf(list, fit);
  if (!probes)
    report["notes"].push_back(
        "The recording has no probes, so it was judged as the canonical device.");

  RecordingCheck check{report};
  const auto addPictures = [&](const std::string& prefix, const JudgedPictures& judged) {
    check.pictures[prefix + "reference"] = judged.predicted;
    check.pictures[prefix + "device"] = judged.device;
    check.pictures[prefix + "difference"] = paintLevelDifference(judged.predicted, judged.device);
    check.pictures[prefix + "causes"] = causesPicture(judged);
  };
  addPictures("", *judgement.canvas);
  if (judgement.firstWrong && judgement.firstWrong->pictures)
    addPictures("pass-", *judgement.firstWrong->pictures);
  return check;
}

}  // namespace rp
