#pragma once

#include "labs/precision/own_evaluation.hpp"
#include "labs/precision/study.hpp"

namespace rp::precision {

// All that is known of a person's function before a device runs it.
struct OwnTrial {
  OwnTrial(OwnFunction own, std::vector<InputDomain> ranges);

  // One component of the result, at one row of inputs.
  struct Case {
    std::size_t row = 0;
    int component = 0;
    double exact = 0;
    Interval accepted{};

    double reach() const { return std::max(exact - accepted.low, accepted.high - exact); }
  };

  OwnFunction function;
  std::vector<InputDomain> domains;
  std::vector<InputRow> rows;
  std::vector<Case> cases;
  Json portability;  // the report's `portable`, `hazards`, `reassociations` and `tolerance`
};

}  // namespace rp::precision
