#include "scene/scene_summary.hpp"

#include <nlohmann/json.hpp>

namespace rp {

Json toJson(const glm::dvec3& vector) {
  return {vector.x, vector.y, vector.z};
}

Json toJson(const Camera& camera) {
  const bool perspective = camera.projection == Projection::Perspective;
  return {{"type", nameOf(camera.projection)},
          {"eye", toJson(camera.eye)},
          {"target", toJson(camera.target)},
          {"up", toJson(camera.up)},
          {perspective ? "fovYDegrees" : "halfHeight",
           perspective ? camera.fovYDegrees : camera.halfHeight},
          {"near", camera.near},
          {"far", camera.far}};
}

std::string writeSummary(const Scene& scene) {
  Json lights = Json::array();
  for (const SceneLight& light : scene.lights) {
    lights.push_back({{"position", toJson(light.position)}, {"intensity", light.intensity}});
  }
  Json features = Json::array();
  for (const Feature feature : scene.features()) features.push_back(nameOf(feature));
  const Json summary = {{"name", scene.name},
                        {"description", scene.description},
                        {"width", scene.size.width},
                        {"height", scene.size.height},
                        {"triangles", scene.triangleCount()},
                        {"ticks", scene.ticks},
                        {"moves", scene.moves()},
                        {"origin", toJson(scene.origin)},
                        {"camera", toJson(scene.camera)},
                        {"lights", lights},
                        {"features", features},
                        {"notes", scene.notes}};
  // A note may quote a name that was cut in the middle of a character.
  return summary.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rp
