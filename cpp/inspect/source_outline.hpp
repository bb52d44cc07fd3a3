#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "shader/ir.hpp"

namespace rp::inspect {

// The functions of a shader's text, and which lines call them. A compiled shader has had its calls
// inlined, so this is read from the lines that were compiled. The shader must outlive it.
class SourceOutline {
 public:
  explicit SourceOutline(const ir::Shader& shader);

  std::size_t lineCount() const { return lines_.size(); }
  // Empty outside every function. Lines count from 1.
  std::string_view functionAt(std::uint32_t line) const;
  bool returnsAt(std::uint32_t line) const;
  // Directly, or by way of other functions.
  bool calls(std::uint32_t line, std::string_view function) const;
  std::vector<std::uint32_t> callersOf(std::string_view function) const;

 private:
  struct Line {
    std::string_view function;
    std::set<std::string_view> called;  // each name that comes before a bracket
    bool returns = false;
  };

  std::vector<Line> lines_;
  std::vector<std::uint32_t> compiled_;
};

}  // namespace rp::inspect
