#pragma once

#include "snapshot/summary.hpp"

// A command's fixed-function state as facts, and back again.
namespace rp::snapshot {

void addSettings(const cmd::Command& command, Facts& facts);

// Gives false if the command has no such setting.
bool restoreSetting(cmd::Command& command, const FactName& name, std::string_view value);

}  // namespace rp::snapshot
