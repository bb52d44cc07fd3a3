#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace rp {

// The calls that drew one canvas, as web/record wrote them down. It points into a RecordingFile.
struct CallLog {
  std::string api;     // webgl, webgl2 or webgpu
  const Json* header;  // everything of the log but its calls; each API has its own keys
  const Json* calls;   // each is a list: the call's name, then its arguments
  std::span<const std::span<const std::byte>> blobs;
  bool skipsObservations = false;

  // The page's own calls, without what the recorder read back from the device.
  CallLog withoutObservations() const { return {api, header, calls, blobs, true}; }

  // The bytes that stood where the recorder wrote {"blob": n}.
  std::span<const std::byte> bytesOf(const Json& reference) const;

  // An InputError or a JSON exception from `visit` becomes an InputError that names the call.
  // `call[0]` is the name, so arguments are counted from 1.
  void forEachCall(
      const std::function<void(const std::string& name, const Json& call)>& visit) const;
};

// A number that may have been written as "NaN", "Infinity", "-Infinity" or "-0".
double numberOf(const Json& value);
// Throws an InputError unless it is a whole number within the limits.
std::int64_t integerOf(const Json& value, std::int64_t low, std::int64_t high);

}  // namespace rp
