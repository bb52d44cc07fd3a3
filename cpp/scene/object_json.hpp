#pragma once

#include <glm/vec2.hpp>

#include "base/json_reader.hpp"
#include "scene/scene_json.hpp"

namespace rp {

// Reads a JSON scene's list of objects into `scene`, along with the notes of the models they use.
void readObjects(const JsonValue& list, const Models& models, Scene& scene);

// The file that an object shows, if it shows one.
std::optional<std::string> modelFileOf(const JsonValue& object);

// A list of two whole numbers.
glm::ivec2 readPair(const JsonValue& json, int low, int high);
// A list of two numbers.
glm::vec2 readUv(const JsonValue& json);

}  // namespace rp
