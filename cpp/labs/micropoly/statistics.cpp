#include "labs/micropoly/statistics.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>

#include "replay/replay.hpp"

namespace rp::micropoly {
namespace {

constexpr int kOrbitFrames = 6;
constexpr double kOrbitStepDegrees = 0.02;

template <class Record, class Allocator>
double bytesOf(const std::vector<Record, Allocator>& records) {
  return static_cast<double>(records.size() * sizeof(Record));
}

// For a buffer of `count` records.
double transientBytes(double tasks, double vertices, double cells, const Uniforms& frame) {
  constexpr std::size_t kChangedTaskBytes = 12;  // the GPU's list of the tasks to dice
  return tasks * (sizeof(Task) + 2 * sizeof(Plan) + kChangedTaskBytes) +
         vertices * (2 * sizeof(Lattice) + sizeof(ScreenVertex)) +
         cells * (2 * sizeof(Descriptor) + sizeof(ListEntry)) +
         (frame.tileCount + 1.0) * sizeof(ScreenTile) +
         1.0 * frame.width * frame.height * sizeof(VisibleSample);
}

}  // namespace

double meanAreaPx(const Outputs& out) {
  double sum = 0;
  double count = 0;
  for (const ListEntry& entry : out.lists) {
    const auto at = [&](int k) -> const ScreenVertex& {
      return out.screen[out.descriptors[entry.descriptor].corners[k]];
    };
    if (((at(0).depthAndFlags | at(1).depthAndFlags | at(2).depthAndFlags | at(3).depthAndFlags) &
         ScreenVertex::kUnprojected) != 0)
      continue;
    sum += std::abs(1.0 * (at(2).x - at(0).x) * (at(3).y - at(1).y) -
                    1.0 * (at(2).y - at(0).y) * (at(3).x - at(1).x)) /
           2;
    ++count;
  }
  return count == 0 ? std::nan("") : sum / count / (kSubpixels * kSubpixels);
}

Json statisticsOf(const Dicer& dicer) {
  const Surfaces& surfaces = dicer.surfaces();
  const Schedule& schedule = dicer.schedule();
  const Uniforms& frame = schedule.uniforms;
  const Outputs& out = dicer.outputs();
  const Counters& counters = out.counters;
  const auto culled = [&](Culled reason) {
    return std::ranges::count(out.plans, reason, &Plan::culled);
  };
  double fragments = 0;
  for (const ScreenTile& tile : out.tiles) fragments += tile.fragments;
  const auto covered =
      std::ranges::count_if(out.visible, [](const VisibleSample& s) { return s.depth != kNone; });
  const Capacity capacity(surfaces, dicer.settings());
  return {
      {"micropolygons",
       std::ranges::count_if(out.descriptors,
                             [&](const Descriptor& d) { return !isCollapsed(d, out); })},
      {"descriptors", counters.cells},
      {"drawn", out.lists.size()},
      {"diced", counters.diced},
      {"reused", counters.cells - counters.diced},
      {"budget", dicer.settings().budget},
      {"detail", std::exp2(-(frame.drop + kScaleDrops[counters.scale]) / 256.0)},
      {"meanAreaPx", meanAreaPx(out)},
      {"overdraw", covered > 0 ? Json(fragments / static_cast<double>(covered)) : Json()},
      {"mergedTiles",
       std::ranges::count_if(out.tiles,
                             [&](const ScreenTile& tile) { return mergesIn(tile, frame) > 0; })},
      {"patches", surfaces.finePatchCount()},
      {"latticeStep", surfaces.step},
      {"worldTiles",
       {{"all", surfaces.tiles.size()},
        {"outside", schedule.tiles.outside},
        {"occluded", schedule.tiles.occluded},
        {"coarse", schedule.tiles.coarse},
        {"keptTheirView", schedule.tiles.keptTheirView}}},
      {"tasks",
       {{"all", out.plans.size()},
        {"outside", culled(Culled::Outside)},
        {"noSample", culled(Culled::NoSample)},
        {"facingAway", culled(Culled::FacingAway)}}},
      {"bytes",
       {{"source",
         bytesOf(surfaces.patches) + bytesOf(surfaces.edges) + bytesOf(surfaces.controls)},
        {"transient", transientBytes(frame.taskCount, counters.vertices, counters.cells, frame)},
        {"reserved", transientBytes(capacity.tasks, capacity.vertices, capacity.cells, frame)},
        {"uploaded", sizeof(Uniforms) + bytesOf(schedule.views) + bytesOf(schedule.tasks)}}}};
}

HeatMap heatMapOf(const Dicer& dicer, Heat heat) {
  const Outputs& out = dicer.outputs();
  const Uniforms& frame = dicer.schedule().uniforms;
  std::vector<double> values(frame.tileCount);
  for (int t = 0; t < frame.tileCount; ++t) {
    const ScreenTile& tile = out.tiles[t];
    if (heat == Heat::Count) values[t] = tile.count;
    if (heat == Heat::Overdraw) values[t] = 1.0 * tile.fragments / (kTilePx * kTilePx);
    for (std::uint32_t i = 0; heat == Heat::Level && i < tile.count; ++i) {
      const Plan& plan = *(std::ranges::upper_bound(out.plans, out.lists[tile.first + i].descriptor,
                                                    {}, &Plan::firstCell) -
                           1);
      values[t] += std::log2(std::ranges::max(plan.rates)) / tile.count;
    }
  }
  const double most = std::ranges::max(values);
  // From black through blue to yellow, so that lightness alone tells the order.
  const auto color = [&](std::size_t t) {
    const double share = most > 0 ? values[t] / most : 0;
    const glm::dvec3 blue(30, 100, 180);
    const glm::u8vec3 rgb(share < 0.4
                              ? blue * (share / 0.4)
                              : glm::mix(blue, glm::dvec3(255, 235, 90), (share - 0.4) / 0.6));
    return Rgba8{rgb.x, rgb.y, rgb.z, 255};
  };
  return {Picture::paint({frame.tilesAcross, frame.tileCount / frame.tilesAcross}, color), most};
}

Image imageOf(const Dicer& dicer, const Camera& seenFrom) {
  const BoundPass pass = lower(dicer.drawn(seenFrom));
  return pass.triangles.empty() ? Image(pass.size) : replayPass(Setup(pass, {})).image;
}

Camera jittered(Camera camera, Size size, int sample) {
  // Roberts's sequence, which starts at the centre.
  const glm::dvec2 offsetPx =
      glm::fract(0.5 + glm::dvec2(0.7548776662, 0.5698402910) * (1.0 * sample)) - 0.5;
  const glm::dvec3 back = glm::normalize(camera.eye - camera.target);
  const glm::dvec3 right = glm::normalize(glm::cross(camera.up, back));
  const glm::dvec3 shift = (right * offsetPx.x + glm::cross(back, right) * offsetPx.y) *
                           (2 * camera.halfHeightAtTarget() / size.height);
  camera.target += shift;
  if (camera.projection == Projection::Orthographic) camera.eye += shift;
  return camera;
}

const Image& Accumulation::add(const Image& image) {
  if (count_++ == 0) return mean_ = image;
  for (std::size_t i = 0; i < image.colorAndId.size(); ++i)
    mean_.colorAndId.at(i) +=
        (image.colorAndId[i] - mean_.colorAndId[i]) / static_cast<float>(count_);
  return mean_;
}

double flickerOf(Dicer dicer, Pose pose, int samples) {
  std::vector<DisplayImage> frames;
  for (int frame = 0; frame < kOrbitFrames; ++frame, pose.yawDegrees += kOrbitStepDegrees) {
    const Camera camera = posed(dicer.surfaces().stage.camera, pose);
    dicer.beginFrame(camera);
    dicer.simulate();
    dicer.endFrame(dicer.outputs().counters);
    Accumulation mean;
    for (int sample = 1; sample < samples; ++sample)
      mean.add(imageOf(dicer, jittered(camera, dicer.settings().size, sample)));
    frames.push_back(toDisplay(mean.add(imageOf(dicer, camera))));
  }
  double sum = 0;
  double count = 0;
  for (int frame = 1; frame + 1 < kOrbitFrames; ++frame) {
    for (std::size_t i = 0; i < frames[frame].covered.size(); ++i) {
      const auto green = [&](int offset) {
        return int{frames[frame + offset].picture.pixels[i][1]};
      };
      sum += std::abs(green(-1) - 2 * green(0) + green(1));
      count += frames[frame].covered[i] ? 1 : 0;
    }
  }
  return count == 0 ? 0 : sum / count;
}

}  // namespace rp::micropoly
