#pragma once

#include "base/json.hpp"
#include "lint/search.hpp"

namespace rp::lint {

// `verdict`, `findings`, the picture's size, and how many pixels lie in the map and in the noise.
Json reportOf(const cmd::List& list, const Findings& findings);

// Over the faded picture: one finding's pixels in red, or else every finding's, and the noise in
// blue.
Picture paintMap(const Findings& findings, std::optional<std::size_t> only = std::nullopt);

}  // namespace rp::lint
