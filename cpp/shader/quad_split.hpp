#pragma once

#include <vector>

#include "shader/ir.hpp"
#include "shader/resources.hpp"

namespace rp {

// A stretch of a shader's body that no construct reaches out of.
struct ShaderPart {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  bool needsQuads = false;
  std::vector<std::size_t> inputs;       // that must be set before it starts
  std::vector<std::uint32_t> variables;  // that start with their initial values
};

ShaderPart wholeOf(const ir::Shader& shader);

// Only a derivative needs a quad's helpers, and small triangles have more of those than fragments.
// So what follows a shader's last derivative may be run apart, with every lane on a fragment.
struct QuadSplit {
  std::optional<ShaderPart> early;  // none if the last part is the whole
  ShaderPart last;
  std::vector<std::uint32_t> carried;  // the places whose values pass from one to the other
};

// The textures matter, as a lookup in one without levels takes no derivative.
QuadSplit splitAfterDerivatives(const ir::Shader& shader, const Resources& resources);

}  // namespace rp
