#pragma once

#include "labs/precision/expression.hpp"

namespace rp::precision {

// What the accuracy rules let a device return for `expression`, operation by operation. Each run of
// additions and subtractions, or of products and quotients, is tried in every order and grouping,
// whatever its parentheses. It is slow, and serves as the oracle of the probes and of the tests.
Interval acceptance(const Expression& expression, const Inputs& inputs, const Arithmetic& rules);

}  // namespace rp::precision
