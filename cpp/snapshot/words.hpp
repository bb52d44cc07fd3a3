#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text_lines.hpp"

// Small pieces of the text of baselines and messages.
namespace rp::snapshot {

// The shortest that reads back as the same float32.
std::string textOfFloat(float value);
float floatOfText(std::string_view text);

std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// A name or a label from a page, fit for one line: no control characters, and whole characters of
// at most `bytes` bytes.
std::string oneLine(std::string_view text, std::size_t bytes);

// As in "1 pixel" and "1,212 pixels".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace rp::snapshot
