#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "scene/mesh.hpp"

namespace rp {

// The text of the file with this name beside the model, or nothing if there is none.
using ReadSibling = std::function<std::optional<std::string>(const std::string& name)>;

// The image with this name beside the model, or else why there is none.
using ReadImage = std::function<std::variant<SharedImage, std::string>(const std::string& name)>;

// Reads a Wavefront OBJ file and its MTL files. Each group and material becomes a part.
Model readObj(std::string_view text, const ReadSibling& readSibling,
              const ReadImage& readImage = {});

}  // namespace rp
