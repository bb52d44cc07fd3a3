#pragma once

#include "features/plain_pass.hpp"
#include "scene/scene.hpp"

namespace rp {

// The text of shaders/features.* for one API.
struct FeatureShaders {
  Api api = Api::WebGpu;
  std::string vertex;
  std::string fragment;
};

// The scene at one tick with all its features, as an 8-bit display image. What is blended is drawn
// last, in the order given, and writes no depth.
PlainPass passOfScene(const Scene& scene, int tick, const FeatureShaders& shaders);

}  // namespace rp
