#pragma once

#include "base/json.hpp"
#include "inspect/lane_trace.hpp"

// The parts of a trace, as people read them. Numbers are text, since JSON has no NaN.
namespace rp::inspect {

// Its `value`, and a `low` and a `high` unless it is exact.
Json jsonOfValue(const TracedValue& value);
// Its `name`, its `operands`, and its `result` if it has one.
Json jsonOfOperation(const ir::Shader& shader, const TracedStep& step);

std::string nameOfPort(const ir::Shader& shader, ir::Builtin builtin, std::uint32_t location,
                       bool isInput);

}  // namespace rp::inspect
