#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "scene/scene.hpp"

namespace rp {

inline constexpr int kSceneFormatVersion = 1;

// Models and images by the file name that the scene gives them.
using Models = std::map<std::string, std::shared_ptr<const Model>>;

// The model files that a JSON scene needs before it can be read.
std::vector<std::string> modelFilesOf(std::string_view json);
// The same for the images of its textures.
std::vector<std::string> imageFilesOf(std::string_view json);
// Where the scene first names one of either kind, for an error in that file.
InputPlace placeOfModelFile(std::string_view json, const std::string& file);

// Reads the format of scenes/scene.schema.json. `size` replaces the scene's own.
Scene readScene(std::string_view json, const Models& models = {},
                std::optional<Size> size = std::nullopt);

}  // namespace rp
