#pragma once

#include "scene/scene.hpp"

namespace rp {

// For a scene that names no camera: one that shows all its objects at rest, from a side where
// culling leaves plenty to see.
Camera framingCamera(const Scene& scene);

// For a scene that names no lights: one above the camera and to its left.
SceneLight framingLight(const Camera& camera);

}  // namespace rp
