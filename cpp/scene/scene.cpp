#include "scene/scene.hpp"

#include <glm/geometric.hpp>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace rp {
namespace {

void addDraw(Frame& frame, const Part& part, std::uint32_t id, const glm::dvec3& offset) {
  const Mesh& mesh = part.mesh;
  const auto base = static_cast<std::uint32_t>(frame.vertices.size());
  frame.draws.push_back({frame.triangleCount(), static_cast<std::uint32_t>(mesh.triangles.size()),
                         id, part.material});
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    frame.vertices.push_back({glm::vec3(mesh.positions[i] - frame.origin + offset),
                              glm::vec3(mesh.normals[i]),
                              mesh.colors.empty() ? glm::vec3(1) : mesh.colors[i]});
  }
  for (const auto& [a, b, c] : mesh.triangles)
    frame.triangles.push_back({base + a, base + b, base + c});
}

}  // namespace

void checkTick(int tick) {
  if (tick < 0 || tick > limits::kMaxTick) {
    throw InputError("the tick must be from 0 to " + std::to_string(limits::kMaxTick));
  }
}

std::size_t Scene::triangleCount() const {
  std::size_t count = 0;
  for (const SceneObject& object : objects) count += rp::triangleCount(object.parts);
  return count;
}

bool Scene::moves() const {
  return std::ranges::any_of(objects,
                             [](const SceneObject& object) { return object.motion.has_value(); });
}

std::vector<Feature> Scene::features() const {
  std::set<Feature> used;
  const auto addFinish = [&](const Finish& finish) {
    if (finish.texture) used.insert(Feature::Textures);
    if (finish.blend != BlendMode::None || finish.opacity < finish.alphaCutoff)
      used.insert(Feature::Blending);
  };
  for (const SceneObject& object : objects) {
    for (const Part& part : object.parts) addFinish(part.finish);
    for (const Marks& marks : object.marks) {
      addFinish(marks.part.finish);
      used.insert(marks.kind == MarkKind::Points ? Feature::Points : Feature::Lines);
    }
  }
  if (samples > 1) used.insert(Feature::Multisampling);
  return {used.begin(), used.end()};
}

Frame Scene::freezeView() const {
  Frame frame{.size = size,
              .origin = origin,
              .viewProjection = glm::mat4(camera.viewProjection(size, origin)),
              .ambient = static_cast<float>(ambient)};
  for (const SceneLight& light : lights) {
    frame.lights.push_back(
        {glm::vec3(light.position - origin), static_cast<float>(light.intensity)});
  }
  return frame;
}

Frame Scene::freeze(int tick) const {
  checkTick(tick);
  Frame frame = freezeView();
  std::size_t vertices = 0;
  for (const SceneObject& object : objects) {
    for (const Part& part : object.parts) vertices += part.mesh.positions.size();
  }
  frame.vertices.reserve(vertices);
  frame.triangles.reserve(triangleCount());
  for (const SceneObject& object : objects) {
    const glm::dvec3 offset = object.motion ? object.motion->offsetAt(tick) : glm::dvec3();
    std::uint32_t id = object.firstId;
    for (const Part& part : object.parts) addDraw(frame, part, id++, offset);
  }
  return frame;
}

Scene Scene::posed(double ticksElapsed) const {
  Scene still = *this;
  for (SceneObject& object : still.objects) {
    if (!object.motion) continue;
    SpringClock clock(object.motion->spring);
    clock.advance(ticksElapsed * kStepSeconds);
    object.motion->spring = {.initial = {clock.playbackDisplacement()}};
  }
  return still;
}

int Scene::mostDifferentTick(int tick) const {
  const int first = std::max(0, tick - kTicksPerSecond);
  std::vector<double> distances(std::min(limits::kMaxTick, tick + kTicksPerSecond) - first + 1);
  for (const SceneObject& object : objects) {
    if (!object.motion) continue;
    const Spring& spring = object.motion->spring;
    const double now = spring.at(tick).displacement;
    SpringState state = spring.at(first);
    for (double& distance : distances) {
      distance += std::abs(state.displacement - now) * glm::length(object.motion->travel);
      state = spring.step(state);
    }
  }
  return first + static_cast<int>(std::ranges::max_element(distances) - distances.begin());
}

}  // namespace rp
