#pragma once

#include <map>

#include "labs/precision/function_table.hpp"
#include "labs/precision/study.hpp"

namespace rp::precision {

using NamedStudies = std::vector<std::pair<std::string, Study>>;

// A function's errors over 65,536 inputs and its edge cases, each against its own interval.
Study accuracyOf(const Function& function, const Arithmetic& rules);

// Contraction, reassociation, rounding, special values and the short formats.
NamedStudies behaviourStudies(Language language, const Features& features);

// The float64 boundary, invariance and interpolation.
NamedStudies geometryStudies(Language language);

// By the name of a scalar, or of a whole vector or matrix. A float without one goes from 0 to 1.
using InputRanges = std::map<std::string, Interval>;

// A person's expression or function: whether a device conforms on it, and whether it is portable.
Study ownExpression(std::string_view text, const InputRanges& ranges, Language language);

// What that text takes, and why a language cannot run it. Both throw an InputError for a bad text
// or range.
Json outlineOf(std::string_view text, const InputRanges& ranges);

}  // namespace rp::precision
