#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gpu/commands.hpp"
#include "shader/ir.hpp"

// A shader's text, as people read it.
namespace rp::ir {

// Line 1 is the first. Lines end in LF, CRLF or CR.
std::vector<std::string_view> sourceLines(const Shader& shader);

// The macro that a line defines, and the rest of the line.
std::optional<std::pair<std::string_view, std::string_view>> macroOf(std::string_view line);

// The text of the first `#define` of that name that has any, or nothing.
std::string definitionOf(const Shader& shader, std::string_view name);

// What engines put in `#define SHADER_NAME` or `SHADER_TYPE` for debuggers to show. It may be
// empty.
std::string declaredName(const Shader& shader);

// Of a draw or a dispatch: the name that its shaders declare, or else its own label.
std::string labelOf(const cmd::Command& command);

}  // namespace rp::ir
