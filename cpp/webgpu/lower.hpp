#pragma once

#include "calls/call_log.hpp"
#include "gpu/commands.hpp"

namespace rp::webgpu {

// A long simulation's log starts from contents that the device computed. The judge can take those,
// and a canonical image cannot.
enum class DeviceContents : std::uint8_t { Refused, Taken };

// A device may reject valid work. A caller that reports the rejection itself can leave the work
// out.
enum class RejectedWork : std::uint8_t { MustBeExplained, LeftOut };

// Throws an InputError for a log that no recorder wrote, and NotModelled for what is not.
cmd::List lower(const CallLog& log, DeviceContents contents = DeviceContents::Refused,
                RejectedWork rejected = RejectedWork::MustBeExplained);

}  // namespace rp::webgpu
