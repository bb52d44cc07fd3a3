#pragma once

#include <map>

#include "labs/precision/own_evaluation.hpp"

namespace rp::precision {

// Where a freedom reaches the result.
struct Witness {
  InputRow input;
  Interval results;  // of the component that it moves most
};

// Inputs at which the result is steepest, where rounding moves it most. A ramp one float wide acts
// as a jump, and no sample would hit it. Each component is measured in its `scale`.
std::vector<InputRow> steepestInputs(RangeRun& run, const std::vector<InputDomain>& domains,
                                     const std::array<double, 4>& scales);

// Finds the freedoms that reach the result for some input, or shows that none does. It evaluates
// the whole box of inputs at once, and halves each part in which one may, down to adjacent floats.
// Subnormal inputs are left out.
class FreedomSearch {
 public:
  // A jump that moves each component of the result by no more than its `seam` is harmless.
  FreedomSearch(RangeRun& run, std::vector<InputDomain> domains, const std::array<double, 4>& seams)
      : run_(run), domains_(std::move(domains)), seams_(seams) {}

  // Takes the result at one input, so that the search need not find it again.
  void noteSample(const InputRow& row, const BoxResult& result);
  void search();

  const std::map<std::size_t, Witness>& found() const { return found_; }  // by freedom
  // Neither found nor ruled out, within the steps that a search may take.
  FreedomSet open() const { return open_ & ~known_ & ~run_.freedomsOf(Freedom::Sort::ExactJump); }
  bool finished() const { return finished_; }
  double widestSeam() const { return widestSeam_; }

 private:
  struct Part {
    InputBox box;
    std::array<std::uint8_t, kMaxOwnInputs> halvings{};
    FreedomSet freedoms = 0;  // of the part that it came from
  };

  FreedomSet jumps() const;
  bool isSeam(const BoxResult& result);
  void confirm(FreedomSet freedoms, const InputBox& box, const BoxResult& result);
  std::optional<double> middleOf(const Part& part, std::size_t input) const;
  void examine(Part part, const BoxResult& result);

  RangeRun& run_;
  std::vector<InputDomain> domains_;
  std::array<double, 4> seams_;
  std::vector<Part> waiting_;
  std::map<std::size_t, Witness> found_;
  FreedomSet known_ = 0;
  FreedomSet open_ = 0;
  bool finished_ = true;
  double widestSeam_ = 0;
};

}  // namespace rp::precision
