#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "diagnose/simulation.hpp"

namespace rp {

struct Finding {
  FaultKind fault;
  std::size_t pixels = 0;     // unexplained ones that agree once the fault is simulated
  std::size_t remaining = 0;  // those that still differ, and those that differ only then
  bool tied = false;          // another finding fits the frame exactly as well
  std::optional<double> amount;
  std::optional<glm::dvec2> offsetPx;
  std::vector<std::size_t> draws;    // their indices, when the other draws are free of the fault
  std::vector<std::string> buffers;  // of a capture, when the fault was found in each on its own
};

// The faults that account for most of what the exact gate could not explain, best first. It is told
// nothing about how the frame was made.
std::vector<Finding> diagnose(const Subject& subject, const Image& device, const CauseMap& causes);

// Whether a sample of the rows has unexplained pixels that no fault accounts for. It costs a small
// part of judging and diagnosing the whole frame, and says nothing of a small one.
bool isBeyondDiagnosis(const Subject& subject, const Image& device);

}  // namespace rp
