#pragma once

#include <glm/vec4.hpp>
#include <vector>

#include "judge/prediction.hpp"

namespace rp {

// The snapped outlines of the triangles that are seen within `box`. Each edge is the X and Y of its
// two ends, in pixels from the top left.
std::vector<glm::vec4> visibleEdges(const Prediction& prediction, const PixelBox& box);

}  // namespace rp
