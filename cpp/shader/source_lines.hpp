#pragma once

#include <string_view>
#include <vector>

#include "shader/ir.hpp"

namespace rp::ir {

// Line 1 is the first. Lines end in LF, CRLF or CR.
inline std::vector<std::string_view> sourceLines(const Shader& shader) {
  std::vector<std::string_view> lines;
  std::string_view rest = shader.source ? *shader.source : std::string_view();
  while (!rest.empty()) {
    lines.push_back(rest.substr(0, rest.find_first_of("\r\n")));
    rest.remove_prefix(lines.back().size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
  }
  return lines;
}

}  // namespace rp::ir
