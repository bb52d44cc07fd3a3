#pragma once

#include "inspect/image_view.hpp"
#include "inspect/lane_trace.hpp"
#include "inspect/timeline.hpp"

namespace rp::inspect {

// One run of a draw's shader.
struct ChosenInvocation {
  std::size_t command = 0;
  glm::ivec2 pixel{0};       // in its target's own rows
  std::size_t fragment = 0;  // among all of the draw's at that pixel, as the history counts them
  std::optional<std::size_t> corner;  // for the vertex shader, at one of that fragment's vertices
};

// Gives nothing if there is no such fragment or corner, or no shader.
std::optional<InvocationTrace> traceInvocation(Timeline& timeline, const ChosenInvocation& chosen);

}  // namespace rp::inspect
