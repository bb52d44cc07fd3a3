#pragma once

#include <set>

#include "snapshot/summary.hpp"

namespace rp::snapshot {

// What a baseline leaves out to stay small. A new frame is abridged in the same way before the two
// are compared.
struct Abridgement {
  enum class ShaderDetail : std::uint8_t { Text, LineDigests, None };

  ShaderDetail shaders = ShaderDetail::Text;
  bool keepsBoxes = true;
  std::set<FactName> folded;  // each step has one digest for all of these
  bool foldsAll = false;
  // Steps are merged into runs of about so many. A run ends by its contents, so an inserted draw
  // changes one run alone.
  std::uint64_t stepsPerRun = 1;

  bool folds(const FactName& name) const { return foldsAll || folded.contains(name); }
};
constexpr auto namesOf(Abridgement::ShaderDetail) {
  return nameList("text", "line-digests", "none");
}

inline constexpr std::string_view kFoldedName = "facts";

std::vector<Step> abridged(std::vector<Step> steps, const Abridgement& abridgement);

}  // namespace rp::snapshot
