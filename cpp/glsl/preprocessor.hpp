#pragma once

#include "glsl/tokens.hpp"

namespace rp::glsl {

struct Preprocessed {
  Tokens tokens;  // the last is of the kind End
  int version = 100;
  bool enablesDrawBuffers = false;  // GL_EXT_draw_buffers
  bool allInvariant = false;        // #pragma STDGL invariant(all)
};

// `extensions` are the WebGL extensions that the page had enabled.
Preprocessed preprocess(std::string_view source, const std::vector<std::string>& extensions,
                        TextStore& store);

}  // namespace rp::glsl
