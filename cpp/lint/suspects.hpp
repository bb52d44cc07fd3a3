#pragma once

#include "gpu/commands.hpp"
#include "lint/plan.hpp"

namespace rp::lint {

// Sites that are tried together, and would be one finding: one hazard at lines with the same text.
// An engine compiles the same line into many programs.
struct Suspect {
  std::vector<Site> sites;
  std::size_t firstCommand = SIZE_MAX;

  Hazard hazard() const { return sites.front().hazard; }
};

// Those of these hazards that the survey met, in the order that they first ran. A hazard on a
// boundary must cover an area.
std::vector<Suspect> suspectsSeen(const Tallies& survey, HazardSet hazards);

// For a hazard that every frame has: each line where it may arise, in the order that they first
// run.
std::vector<Suspect> suspectsInCode(const cmd::List& list, Hazard hazard);

// The line whose `mediump` or `lowp` the arithmetic on `line` takes its precision from. It is that
// line itself where the shader's default applies.
std::uint32_t qualifyingLine(const ir::Shader& shader, std::uint32_t line);

// Empty for line 0.
std::string_view textOfLine(const ir::Shader& shader, std::uint32_t line);

}  // namespace rp::lint
