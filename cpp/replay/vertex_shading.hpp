#pragma once

#include <optional>
#include <vector>

#include "replay/observer.hpp"
#include "replay/vertex_fetch.hpp"

namespace rp {

// The index, among a shader's outputs, of a built-in one or of one at a location.
std::optional<std::size_t> findOutput(const ir::Shader& shader, ir::Builtin builtin,
                                      std::uint32_t component, std::uint32_t location = 0);

class VertexShading {
 public:
  VertexShading(const cmd::Draw& draw, Memory& memory, const Device& device);

  ShadedVertices shade(const Assembled& run, WorkObserver* observer);
  // Transform feedback, which goes on from where the last run left it.
  void capture(const Assembled& run, const ShadedVertices& shaded);
  std::optional<Shape> setUp(const ShapeSetup& setup, const Assembled& run,
                             const ShadedVertices& shaded, std::size_t primitive) const;
  bool metNan() const { return resources_.metNan(); }

 private:
  WordRange inputOf(std::size_t input, VertexId id, std::uint32_t firstInstance) const;

  const cmd::Draw* draw_;
  const ir::Shader* shader_;
  Memory* memory_;
  const Device* device_;
  Resources resources_;
  std::vector<std::optional<AttributeReader>> readers_;  // for each input
  std::array<std::optional<std::size_t>, 4> position_;
  std::optional<std::size_t> pointSize_;
  std::size_t capturedVertices_ = 0;
};

}  // namespace rp
