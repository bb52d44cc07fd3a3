#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "texture/memory.hpp"

namespace rp {

struct VertexId {
  std::uint32_t vertex = 0;
  std::uint32_t instance = 0;  // from the draw's first

  bool operator==(const VertexId&) const = default;
};

// A run of a draw's primitives, in order, with each vertex that they use listed once.
struct Assembled {
  int corners = 3;  // of each primitive
  std::uint32_t firstInstance = 0;
  std::vector<VertexId> vertices;
  // Indices of `vertices`. The provoking vertex is the first or the last that is used.
  std::vector<std::array<std::uint32_t, 3>> primitives;
};

// Hands over a draw's primitives, some thousands at a time. Gives false, having handed over some or
// none, if its indices or its indirect arguments are not known exactly.
bool assemble(const cmd::Draw& draw, Memory& memory,
              const std::function<void(const Assembled&)>& take);

}  // namespace rp
