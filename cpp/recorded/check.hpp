#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "calls/recording_file.hpp"
#include "gpu/commands.hpp"
#include "judge/display.hpp"
#include "recorded/device_fit.hpp"
#include "webgpu/lower.hpp"

namespace rp {

cmd::List lower(const CallLog& log,
                webgpu::DeviceContents contents = webgpu::DeviceContents::Refused,
                webgpu::RejectedWork rejected = webgpu::RejectedWork::MustBeExplained);

// The frame as the canonical device draws it: 8-bit RGBA, not premultiplied, top row first.
Picture renderRecording(const RecordingFile& file);

// The probes that nothing explains, and the known deviations of the device that touch this list.
std::vector<std::string> deviceNotesOf(const cmd::List& list, const DeviceFit& fit);

// For a list that fails on `device`: the fault with which it has no wrong value, if one is known.
std::optional<std::string> deviceFaultBehind(const cmd::List& list, Device device);

struct RecordingCheck {
  // As a run of `verify`, with `draws` and `passes`, but without the scene's name and the adapter.
  Json report;
  // The canvas's reference, device, difference and causes. If the first wrong pass drew to another
  // image, that has the same four, with "pass-" before their names.
  std::map<std::string, Picture> pictures;
};

// Both throw an InputError for a bad file, and NotModelled for what is not.
RecordingCheck checkRecording(const RecordingFile& file);

}  // namespace rp
