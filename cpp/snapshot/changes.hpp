#pragma once

#include "snapshot/alignment.hpp"
#include "snapshot/baseline.hpp"

namespace rp::snapshot {

// One difference between two summaries, in all the steps that have it.
struct Change {
  struct Site {
    StepPair steps;
    std::optional<std::string> before;
    std::optional<std::string> after;
  };

  FactName what;
  std::vector<Site> sites;  // the first speaks for them all
  bool canBeUndone = false;
  bool followsShader = false;  // its step's shader changed too, which may be why
  std::uint32_t line = 0;      // of a shader: where its first difference is, and how many lines do
  std::size_t lineCount = 0;

  // Its effect, once that has been measured.
  std::size_t pixels = 0;
  bool isEstimate = false;
  double fit = 0;  // from 0 to 1: how much of what it touches it accounts for
};

// Two frames side by side. Both lists of steps are abridged alike.
struct Comparison {
  Comparison(Baseline baseline, const Summary& summary);

  std::vector<Step> older;
  std::vector<Step> newer;
  std::vector<Change> changes;
};

}  // namespace rp::snapshot
