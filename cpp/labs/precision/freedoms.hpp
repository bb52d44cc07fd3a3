#pragma once

#include <set>

#include "labs/precision/own_evaluation.hpp"

namespace rp::precision {

// What a text says that its instructions no longer show, once its macros are expanded.
struct TextLimits {
  explicit TextLimits(const OwnFunction& function);

  // The lines that call a function with no specified accuracy, which is lowered to others with one.
  std::set<std::uint32_t> unboundedCalls;
  // Instructions do not know an integer's precision, so the narrowest in the text stands for all.
  double largestInteger = kInfinity;
};

// One instruction in one lane of a ranged run.
struct RangedStep {
  const ir::Instruction& instruction;
  std::array<WordRange, 3> operands;
  WordRange result;
  std::string_view token;  // that it was made from
  Language language;
  const TextLimits& limits;
};

// Whether the operands may be outside what the specification defines or bounds, or on both sides of
// a jump. A jump is never called exact here.
std::optional<Freedom> freedomOf(const RangedStep& step);

}  // namespace rp::precision
