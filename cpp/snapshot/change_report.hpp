#pragma once

#include "base/json.hpp"
#include "snapshot/changes.hpp"

namespace rp::snapshot {

// The `changes` of a report, each with its sentence.
Json changesJson(const Comparison& comparison);

}  // namespace rp::snapshot
