#pragma once

#include <nlohmann/json_fwd.hpp>

namespace rp {

// Keys keep the order they were written in, which keeps reports and scenes readable.
using Json = nlohmann::ordered_json;

}  // namespace rp
