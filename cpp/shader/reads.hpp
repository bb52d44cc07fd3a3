#pragma once

#include <set>

#include "shader/ir.hpp"

namespace rp::ir {

// The byte offset of each of the shader's loads from a buffer, with any variable index taken as 0.
std::set<std::size_t> offsetsRead(const Shader& shader, std::uint32_t slot);

}  // namespace rp::ir
