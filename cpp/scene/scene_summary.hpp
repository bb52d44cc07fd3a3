#pragma once

#include <string>

#include "base/json.hpp"
#include "scene/scene.hpp"

namespace rp {

Json toJson(const glm::dvec3& vector);
Json toJson(const Camera& camera);

// What a front end needs to know about a scene, as JSON. The camera and lights are in the scene
// format's own terms, even where the file left them to be chosen.
std::string writeSummary(const Scene& scene);

}  // namespace rp
