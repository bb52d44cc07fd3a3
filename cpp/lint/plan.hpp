#pragma once

#include <glm/vec2.hpp>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "lint/hazard.hpp"
#include "shader/ir.hpp"

// The linter replays a frame once to survey where hazards occur. It then makes trials, in which
// some of them give another result that is just as legal, and sees whether the picture changes.
namespace rp::lint {

// A hazard at a line of one shader. Line 0 stands for none.
struct Site {
  Hazard hazard = Hazard::Rounding;
  const ir::Shader* shader = nullptr;
  std::uint32_t line = 0;

  auto operator<=>(const Site&) const = default;
};

// One invocation that met a hazard.
struct Sighting {
  std::size_t command = 0;
  std::optional<glm::ivec2> pixel;  // in its target's own rows; only of a fragment
  std::vector<double> values;       // the operands
  std::uint32_t line = 0;           // where it showed, if that is not the site's own
  bool isInFocus = false;
  bool isBorderline = false;  // the canonical device's operands are just within the domain
  float severity = 0;

  // The order does not depend on which thread saw what.
  bool isBetterThan(const Sighting& other) const {
    const auto rank = [](const Sighting& each) {
      const glm::ivec2 at = each.pixel.value_or(glm::ivec2(0));
      return std::tuple(!each.isInFocus, each.isBorderline, -each.severity, each.command, at.y,
                        at.x);
    };
    return rank(*this) < rank(other) || (rank(*this) == rank(other) && values < other.values);
  }
};

// How often a hazard occurred at one site, over one draw or over the frame.
struct Tally {
  std::optional<Sighting> best;
  std::uint64_t hits = 0;
  std::uint64_t chances = 0;
  std::uint64_t wholeQuads = 0;
  bool coversArea = false;
  std::size_t firstCommand = SIZE_MAX;  // from which a trial must replay

  void add(const Tally& other) {
    if (other.best && (!best || other.best->isBetterThan(*best))) best = other.best;
    hits += other.hits;
    chances += other.chances;
    wholeQuads += other.wholeQuads;
    coversArea = coversArea || other.coversArea;
    firstCommand = std::min(firstCommand, other.firstCommand);
  }
};
using Tallies = std::map<Site, Tally>;

// What one replay looks for, and what it changes.
struct Plan {
  bool surveys = false;  // it looks for every hazard that not all frames have, and changes nothing
  std::map<const ir::Shader*, std::vector<HazardSet>> changed;  // by line
  int variant = 0;                      // which of the other results they give
  std::span<const std::uint8_t> focus;  // pixels of the upright picture to prefer for a sighting

  static constexpr int kVariants = 3;
  // One more, for a function outside its domain: the first, but with another value at each pixel.
  static constexpr int kScattered = kVariants;

  void change(const Site& site) {
    std::vector<HazardSet>& lines = changed[site.shader];
    lines.resize(std::max<std::size_t>(lines.size(), site.line + 1));
    lines[site.line] |= setOf(site.hazard);
  }
  std::span<const HazardSet> linesOf(const ir::Shader* shader) const {
    const auto found = changed.find(shader);
    return found == changed.end() ? std::span<const HazardSet>() : found->second;
  }
};

}  // namespace rp::lint
