#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/tolerances.hpp"
#include "scene/camera.hpp"
#include "scene/mesh.hpp"
#include "scene/spring.hpp"

namespace rp {

struct Motion {
  Spring spring;
  glm::dvec3 travel{1, 0, 0};  // in world space, for each unit of the spring's displacement

  glm::dvec3 offsetAt(int tick) const { return travel * spring.at(tick).displacement; }
};

struct SceneObject {
  std::uint32_t firstId = 1;  // its parts take consecutive ids
  std::vector<Part> parts;    // in world space, with normals
  std::optional<Motion> motion;
  std::shared_ptr<const Cage> cage;
  glm::dmat4 worldFromCage{1};
  std::vector<Marks> marks;  // in world space
};

struct SceneLight {
  glm::dvec3 position{};
  double intensity = 0;
};

// What a scene may have beyond opaque triangles. A frozen `Frame` has none of them.
enum class Feature : std::uint8_t { Textures, Blending, Multisampling, Lines, Points };
constexpr auto namesOf(Feature) {
  return nameList("textures", "blending", "multisampling", "lines", "points");
}

struct Scene {
  std::string name;
  std::string description;
  Size size{512, 512};
  Camera camera;
  glm::dvec3 origin{};
  double ambient = 0.06;
  std::vector<SceneLight> lights;
  std::vector<SceneObject> objects;
  std::vector<int> ticks{0};  // the ones to verify
  Tolerances tolerances;
  std::vector<std::string> notes;
  int samples = 1;  // in a pixel: 1 or 4

  std::size_t triangleCount() const;
  bool moves() const;
  std::vector<Feature> features() const;
  // Rounds the scene at one tick to float32, once.
  Frame freeze(int tick) const;
  // The same, but for its vertices, triangles and draws.
  Frame freezeView() const;
  // For playback: a still scene that shows this one as it is between two ticks.
  Scene posed(double ticksElapsed) const;
  // Of the two seconds around `tick`, the tick at which things stand farthest from where they do
  // then.
  int mostDifferentTick(int tick) const;
};

// Throws an InputError past the limit.
void checkTick(int tick);

}  // namespace rp
