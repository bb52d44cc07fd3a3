#pragma once

#include "shader/ir.hpp"
#include "snapshot/summary.hpp"

namespace rp::snapshot {

// Of what it computes, whatever its names, its layout and its attributes' locations are.
std::string codeDigest(const ir::Shader& shader);

// The lines that were compiled, and the macros that they use, without comments and indentation. An
// engine's shader is mostly lines that its preprocessor leaves out.
std::vector<ShaderLine> significantLines(const ir::Shader& shader);

// The first line that differs, and how many do.
struct LineChange {
  std::optional<std::string> before;
  std::optional<ShaderLine> after;
  std::size_t count = 0;
};
// A line of `older` may be only the `lineDigest` of its text.
std::optional<LineChange> firstChange(std::span<const ShaderLine> older,
                                      std::span<const ShaderLine> newer);
std::string lineDigest(std::string_view text);
bool isLineDigest(std::string_view text);

}  // namespace rp::snapshot
