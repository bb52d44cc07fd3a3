#pragma once

#include "base/json_reader.hpp"
#include "scene/scene_json.hpp"

namespace rp {

// The value that names the image file of an object's texture, if it has one.
std::optional<JsonValue> imageFileOf(const JsonValue& object);

// Lets the object's texture, blending and alpha replace what each of its parts brought.
void readFinish(const JsonValue& object, const Models& models, std::vector<Part>& parts);

// Halves the scene's largest textures until all fit the limit, and notes any that are reduced.
void limitTextures(Scene& scene);

}  // namespace rp
