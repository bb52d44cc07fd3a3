#pragma once

#include "base/json.hpp"
#include "snapshot/baseline.hpp"

// The linter's findings that a baseline has accepted.
namespace rp::snapshot {

// A baseline's lines for the findings of a report. They name no line number and no draw, so moving
// the code does not make a finding new.
std::vector<std::string> findingLines(const Json& findings);

// Those of the findings that the baseline does not have.
Json newFindings(const Json& findings, const Baseline& baseline);

}  // namespace rp::snapshot
