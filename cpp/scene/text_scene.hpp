#pragma once

#include <string>
#include <string_view>

namespace rp {

// Checks a CGPROJECT33 text and returns the same scene as JSON.
std::string sceneJsonFromText(std::string_view text);

}  // namespace rp
