#pragma once

#include <optional>

#include "shader/range_trace.hpp"

namespace rp::inspect {

// What one lane's lookup may give on an ordinary GPU, at the canonical level of detail and for any
// coordinates within their ranges. Nothing for an access that has no sampler.
std::optional<TexelRange> lookupRangeOf(const Evaluator& evaluator, const RangeTrace& ranges,
                                        const ir::TextureAccess& access, int lane);

}  // namespace rp::inspect
