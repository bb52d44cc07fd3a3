#pragma once

#include "base/json.hpp"
#include "inspect/lane_trace.hpp"

namespace rp::inspect {

// A trace, told by the lines of its source: the shader's `inputs` and `outputs`, the `lines` that
// ran with the values of each visit, and the `skipped` ones, which hold code that did not run.
//
// A compiled shader keeps no names, and no part of a vector that nothing uses. So the values of a
// line are those that it stores, tests, or leaves for other lines, in the order it computed them.
Json lineValuesOf(const ir::Shader& shader, const InvocationTrace& trace);

}  // namespace rp::inspect
