#include "scene/scene_json.hpp"

#include <glm/geometric.hpp>

#include "base/error.hpp"
#include "base/json_reader.hpp"
#include "gpu/image.hpp"
#include "scene/finish_json.hpp"
#include "scene/framing.hpp"
#include "scene/object_json.hpp"

namespace rp {
namespace {

// Once parsed, a list of short numbers is some 25 times as large as its text.
constexpr std::size_t kMaxSceneTextBytes = 100'000'000;

JsonValue parseScene(std::string_view json) {
  if (json.size() > kMaxSceneTextBytes) {
    throw InputError("a JSON scene is larger than the limit of " +
                     std::to_string(kMaxSceneTextBytes) + " bytes; put large meshes in .glb files");
  }
  JsonValue root = JsonValue::parse(json);
  const int version = root["formatVersion"].integer(1, 1'000'000);
  if (version > kSceneFormatVersion) {
    root["formatVersion"].refuse("version " + std::to_string(version) +
                                 " needs a newer rasterproof; this one reads up to " +
                                 std::to_string(kSceneFormatVersion));
  }
  root.allowKeys({"$schema", "formatVersion", "name", "description", "size", "origin", "camera",
                  "ambient", "lights", "objects", "ticks", "tolerances", "samples"});
  return root;
}

Camera readCamera(const JsonValue& json) {
  Camera camera{.projection = json["type"].choice<Projection>()};
  const bool perspective = camera.projection == Projection::Perspective;
  const std::string_view extent = perspective ? "fovYDegrees" : "halfHeight";
  json.allowKeys({"type", "eye", "target", "up", extent, "near", "far"});
  camera.eye = json["eye"].vector3();
  camera.target = json["target"].vector3();
  if (const auto up = json.find("up")) camera.up = up->vector3();
  (perspective ? camera.fovYDegrees : camera.halfHeight) = json[extent].positive();
  camera.near = json["near"].number();
  camera.far = json["far"].number();
  if (const std::string reason = camera.degeneracy(); !reason.empty()) json.refuse(reason);
  return camera;
}

std::vector<SceneLight> readLights(const JsonValue& json) {
  std::vector<SceneLight> lights;
  for (const JsonValue& light : json.items()) {
    light.allowKeys({"position", "intensity"});
    lights.push_back({light["position"].vector3(), light["intensity"].number(kNotNegative)});
  }
  if (lights.size() > limits::kMaxLights) {
    json.refuse("more lights than the limit of " + std::to_string(limits::kMaxLights));
  }
  return lights;
}

std::vector<int> readTicks(const JsonValue& json) {
  std::vector<int> ticks;
  for (const JsonValue& tick : json.items()) ticks.push_back(tick.integer(0, limits::kMaxTick));
  if (ticks.empty() || ticks.size() > limits::kMaxTicksPerScene) {
    json.refuse("must list from 1 to " + std::to_string(limits::kMaxTicksPerScene) + " ticks");
  }
  return ticks;
}

Tolerances readTolerances(const JsonValue& json) {
  json.allowKeys({"interior", "declared"});
  const auto read = [](const JsonValue& gate, std::string_view key, double& limit) {
    if (const auto value = gate.find(key)) limit = value->number(kNotNegative);
  };
  Tolerances tolerances;
  if (const auto gate = json.find("interior")) {
    gate->allowKeys({"color", "position", "depth"});
    InteriorBounds& bounds = tolerances.interior.emplace(InteriorBounds{});
    read(*gate, "color", bounds.color);
    read(*gate, "position", bounds.position);
    read(*gate, "depth", bounds.depth);
  }
  if (const auto gate = json.find("declared")) {
    gate->allowKeys({"mae", "psnr", "coveragePerMille"});
    DisplayLimits& display = tolerances.declared.emplace(DisplayLimits{});
    read(*gate, "mae", display.mae);
    read(*gate, "psnr", display.psnr);
    read(*gate, "coveragePerMille", display.coveragePerMille);
  }
  return tolerances;
}

}  // namespace

std::vector<std::string> modelFilesOf(std::string_view json) {
  std::vector<std::string> files;
  for (const JsonValue& object : parseScene(json)["objects"].items()) {
    const auto file = modelFileOf(object);
    if (file && std::ranges::find(files, *file) == files.end()) files.push_back(*file);
  }
  return files;
}

std::vector<std::string> imageFilesOf(std::string_view json) {
  std::vector<std::string> files;
  for (const JsonValue& object : parseScene(json)["objects"].items()) {
    const auto file = imageFileOf(object);
    if (file && std::ranges::find(files, file->text()) == files.end())
      files.push_back(file->text());
  }
  return files;
}

InputPlace placeOfModelFile(std::string_view json, const std::string& file) {
  for (const JsonValue& object : parseScene(json)["objects"].items()) {
    if (modelFileOf(object) == file) return object["shape"]["file"].place();
    if (const auto image = imageFileOf(object); image && image->text() == file)
      return image->place();
  }
  return {};
}

Scene readScene(std::string_view json, const Models& models, std::optional<Size> size) {
  const JsonValue root = parseScene(json);
  Scene scene;
  if (const auto name = root.find("name")) scene.name = name->text();
  if (const auto text = root.find("description")) scene.description = text->text();
  if (const auto own = root.find("size")) {
    const glm::ivec2 sides = readPair(*own, 1, limits::kMaxSidePx);
    scene.size = {sides.x, sides.y};
  }
  scene.size = size.value_or(scene.size);
  checkSize(scene.size);
  if (const auto ambient = root.find("ambient")) scene.ambient = ambient->number(kNotNegative);
  if (const auto ticks = root.find("ticks")) scene.ticks = readTicks(*ticks);
  if (const auto tolerances = root.find("tolerances"))
    scene.tolerances = readTolerances(*tolerances);

  if (const auto samples = root.find("samples")) {
    scene.samples = samples->integer(0, 1'000'000);
    if (scene.samples != 1 && scene.samples != 4)
      samples->refuse("must be 1 or 4, which every device has");
  }

  readObjects(root["objects"], models, scene);
  limitTextures(scene);

  const auto camera = root.find("camera");
  scene.camera = camera ? readCamera(*camera) : framingCamera(scene);
  if (!scene.camera.degeneracy().empty()) {
    root["objects"].refuse("too small for a camera to frame; scale them up");
  }
  const auto lights = root.find("lights");
  scene.lights = lights ? readLights(*lights) : std::vector{framingLight(scene.camera)};
  const auto origin = root.find("origin");
  scene.origin = origin ? origin->vector3() : scene.camera.preferredOrigin();
  return scene;
}

}  // namespace rp
