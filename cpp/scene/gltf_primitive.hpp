#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "scene/mesh.hpp"

namespace rp {

// One instance of a glTF mesh primitive, with its accessors decoded.
struct GltfPrimitive {
  enum class Mode : std::uint8_t { Triangles = 4, Strip = 5, Fan = 6 };

  Mode mode = Mode::Triangles;
  std::vector<float> positions;  // xyz
  std::vector<float> normals;    // xyz, or empty
  std::vector<float> colors;     // rgb or rgba, or empty
  std::optional<std::vector<std::uint32_t>> indices;
  glm::dmat4 worldFromLocal{1};
  Material material;

  // A skinned primitive follows its joints, as they stand in the file, instead of its node.
  std::vector<glm::dmat4> worldFromBindPose;  // for each joint
  std::vector<std::uint32_t> joints;          // the same number for each vertex
  std::vector<float> weights;                 // likewise

  Finish finish;
  std::vector<glm::vec2> uvs;  // one for each position, or empty
  // KHR_texture_transform: the coordinates are scaled, then turned, then moved.
  glm::dvec2 uvScale{1};
  double uvRotationRadians = 0;
  glm::dvec2 uvOffset{0};
};

// Checks the primitive and adds it to the model, unless it has no triangles.
void addPrimitive(Model& model, const GltfPrimitive& primitive);

}  // namespace rp
