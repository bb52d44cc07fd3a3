#pragma once

#include <string>

#include "base/json.hpp"
#include "verify/verification.hpp"

namespace rp {

// The part of a report's run that the core knows, as JSON. docs/reports.md lists its keys.
std::string writeRun(const Verification& verification);

Json toJson(const DeclaredGate& gate);

// The names of causes and faults with what they mean, as JSON.
std::string writeGlossary();

}  // namespace rp
