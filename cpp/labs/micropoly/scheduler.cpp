#include "labs/micropoly/scheduler.hpp"

#include <glm/common.hpp>
#include <utility>

#include "base/error.hpp"
#include "labs/micropoly/occlusion.hpp"
#include "labs/micropoly/rates.hpp"

namespace rp::micropoly {
namespace {

constexpr double kMergeBelowPx = 0.3;
// A still camera tries this often to use more of the budget, and then leaves the rates alone.
constexpr int kRaises = 2;
constexpr int kAllMerges = 15;
constexpr int kMaxDrop = 14 * 256;

auto orderOf(const Task& task) {
  return std::tuple(task.patch, task.subpatch);
}

}  // namespace

Capacity::Capacity(const Surfaces& surfaces, const Settings& settings)
    : tasks(std::min(settings.budget,
                     surfaces.finePatchCount() +
                         std::min(settings.budget / (settings.maxSubdiv > 2 ? 16 : 4), 1U << 19))),
      cells(settings.budget),
      // A grid of n cells has at most 2n + 2 vertices.
      vertices(2 * cells + 2 * tasks) {}

Scheduler::Scheduler(std::shared_ptr<const Surfaces> surfaces, const Settings& settings)
    : surfaces_(std::move(surfaces)), settings_(settings), capacity_(*surfaces_, settings) {}

std::vector<PatchRun> Scheduler::chooseTiles(const Viewpoint& view) {
  const std::vector<WorldTile>& tiles = surfaces_->tiles;
  Schedule::TileCounts& counts = schedule_.tiles = {};
  std::vector<Footprint> boxes;
  std::vector<std::uint32_t> fine;
  std::vector<std::uint32_t> coarse;
  ratedFor_.resize(tiles.size(), view);
  schedule_.views.clear();
  for (std::uint32_t t = 0; t < tiles.size(); ++t) {
    // Even a tile that is not drawn may own an edge of one that is.
    if (settings_.reuse && view.isCloseTo(ratedFor_[t], tiles[t].box))
      ++counts.keptTheirView;
    else
      ratedFor_[t] = view;
    schedule_.views.push_back(ratedFor_[t].rateView());

    if (boxes.emplace_back(view.footprintOf(tiles[t].box)).outside && settings_.cull) {
      ++counts.outside;
      continue;
    }
    const double pixels = ratedFor_[t].pixelsPerStep(ratedFor_[t].footprintOf(tiles[t].box));
    const bool distant =
        tiles[t].meanPatchArea * pixels * pixels < settings_.targetPixel &&
        (settings_.errorPixels == 0 || tiles[t].coarseError * pixels < settings_.errorPixels);
    (settings_.coarse && distant && tiles[t].coarse.end > 0 ? coarse : fine).push_back(t);
  }

  if (settings_.cull && settings_.occlusion) {
    // What is hidden hides nothing that those in front of it do not.
    const Occlusion occlusion(*surfaces_, view, fine);
    for (auto* list : {&fine, &coarse})
      counts.occluded +=
          std::erase_if(*list, [&](std::uint32_t t) { return occlusion.hides(boxes[t]); });
  }
  counts.coarse = coarse.size();
  std::vector<PatchRun> runs;
  runs.reserve(fine.size() + coarse.size());
  for (const std::uint32_t t : fine) runs.push_back(tiles[t].patches);
  for (const std::uint32_t t : coarse) runs.push_back(tiles[t].coarse);
  return runs;
}

void Scheduler::addSubpatches(const Viewpoint& view, Task task, glm::ivec2 first, glm::ivec2 end,
                              bool inView) {
  if (schedule_.tasks.size() > capacity_.tasks) return;
  if (!inView) {
    const auto [across, along] = subpatchesOf(task);
    const glm::dvec2 subpatches(across, along);
    glm::dvec2 from = glm::dvec2(first) / subpatches;
    glm::dvec2 to = glm::dvec2(end) / subpatches;
    // A vertex on a side may be snapped along it by up to one of that side's segments.
    const std::array touches = {from.y == 0, to.x == 1, to.y == 1, from.x == 0};
    for (int side = 0; side < 4; ++side) {
      if (!touches[side] || task.splits[side] == 0) continue;
      from[side % 2] = std::max(0.0, from[side % 2] - 1.0 / task.splits[side]);
      to[side % 2] = std::min(1.0, to[side % 2] + 1.0 / task.splits[side]);
    }
    const Footprint box =
        view.footprintOf(surfaces_->boxOf(surfaces_->patches[task.patch], from, to));
    if (box.outside) return;
    inView = box.wholeInView;
  }
  const glm::ivec2 count = end - first;
  if (count == glm::ivec2(1)) {
    task.subpatch = {static_cast<std::uint16_t>(first.x), static_cast<std::uint16_t>(first.y)};
    schedule_.tasks.push_back(task);
    return;
  }
  const glm::ivec2 half =
      count.x > count.y ? glm::ivec2(count.x / 2, 0) : glm::ivec2(0, count.y / 2);
  addSubpatches(view, task, first, end - half, inView);
  addSubpatches(view, task, glm::mix(first, end - half, glm::greaterThan(half, glm::ivec2(0))), end,
                inView);
}

// False if even the least rates might not fit.
bool Scheduler::writeTasks(const Viewpoint& view, std::span<const PatchRun> runs) {
  std::vector<Task>& tasks = schedule_.tasks;
  tasks.clear();
  std::size_t leastCells = 0;
  for (const PatchRun run : runs) {
    for (std::uint32_t p = run.first; p < run.end; ++p) {
      const Patch& patch = surfaces_->patches[p];
      Task task{.patch = p, .previous = kNone};
      for (int side = 0; side < 4; ++side) {
        if (patch.edges[side] == kNone) continue;
        const Edge& edge = surfaces_->edges[patch.edges[side] / 2];
        const Uniforms& frame = schedule_.uniforms;
        const Demands demands = demandsOf(edge, schedule_.views[edge.worldTile], frame);
        int rate = rateOf(demands, frame, drop_, 0);
        // Merging cannot go below the split, and would undo a rate far above what area needs.
        if (settings_.merge) rate = std::min(rate, 2 * rateOf(demands, frame, drop_, kAllMerges));
        task.splits[side] = static_cast<std::uint16_t>(((rate - 1) >> settings_.maxSubdiv) + 1);
      }
      const auto [across, along] = subpatchesOf(task);
      const std::size_t before = tasks.size();
      const bool whole = !settings_.cull || across * along == 1 || p >= surfaces_->finePatchCount();
      addSubpatches(view, task, {0, 0}, {across, along}, whole);
      // The patch counts towards its tiles' merging as it would unsplit, under a larger target.
      if (tasks.size() == before) tasks.push_back(task);
      std::ranges::sort(std::span(tasks).subspan(before), {}, orderOf);
      leastCells += (tasks.size() - before) * cellsOf(task, {task.splits[0], task.splits[1],
                                                             task.splits[2], task.splits[3]})[0];
      if (tasks.size() > capacity_.tasks || leastCells > capacity_.cells) return false;
    }
  }
  return true;
}

void Scheduler::writeUniforms(const Viewpoint& view) {
  const auto inverseLog = [](double x) { return x > 0 ? logOfReal(1 / x) : kNoLog; };
  const auto tilesOver = [](int pixels) { return (pixels + kTilePx - 1) / kTilePx; };
  const auto [width, height] = settings_.size;
  const int switches = (settings_.cull ? Uniforms::Cull : 0) |
                       (settings_.merge ? Uniforms::Merge : 0) |
                       (settings_.rateMode == RateMode::Classic ? Uniforms::Classic : 0);
  schedule_.uniforms = {.clipColumns = view.clipColumns(),
                        .eye = view.rateView().eye,
                        .eyeShift = view.rateView().eyeShift,
                        .width = width,
                        .height = height,
                        .tilesAcross = tilesOver(width),
                        .tileCount = tilesOver(width) * tilesOver(height),
                        .budget = settings_.budget,
                        .maxSubdiv = settings_.maxSubdiv,
                        .switches = static_cast<std::uint32_t>(switches),
                        .logCellSidePx = logOfReal(std::sqrt(settings_.targetPixel)),
                        .logErrorFactor = inverseLog(4 * settings_.errorPixels),
                        .logTurnFactor = inverseLog(settings_.normalTolerance),
                        .logMergeBelow = logOfReal(kMergeBelowPx) - 2 * kLogMergingCellSidePx,
                        .drop = drop_};
}

const Schedule& Scheduler::next(const Camera& camera) {
  const Viewpoint view(*surfaces_, camera, settings_.size);
  if (view.clipColumns() != schedule_.uniforms.clipColumns) raisesLeft_ = kRaises;
  const std::vector<PatchRun> runs = chooseTiles(view);
  std::size_t patches = 0;
  for (const PatchRun run : runs) patches += run.end - run.first;
  if (patches > settings_.budget) {
    throw InputError("budget: must be at least " + std::to_string(patches) +
                     ", one for each patch in view");
  }

  const std::vector<Task> last = std::exchange(schedule_.tasks, {});
  for (writeUniforms(view); !writeTasks(view, runs); writeUniforms(view)) drop_ += 64;
  schedule_.uniforms.taskCount = static_cast<std::uint32_t>(schedule_.tasks.size());

  auto earlier = last.begin();
  for (Task& task : schedule_.tasks) {
    while (earlier != last.end() && orderOf(*earlier) < orderOf(task)) ++earlier;
    if (settings_.reuse && earlier != last.end() && orderOf(*earlier) == orderOf(task) &&
        earlier->splits == task.splits)
      task.previous = static_cast<std::uint32_t>(earlier - last.begin());
  }
  return schedule_;
}

bool Scheduler::steer(const Counters& counters) {
  const int before = drop_;
  const double used = static_cast<double>(counters.cells) / settings_.budget;
  if (counters.scale > 0) {
    drop_ = std::max(
        drop_,
        std::min(
            kMaxDrop,
            drop_ + kScaleDrops[std::min<std::size_t>(counters.scale, kScaleDrops.size() - 2)]));
  } else if (drop_ > 0 && used < 0.85 && raisesLeft_ > 0) {
    --raisesLeft_;
    drop_ = std::max(0, drop_ + logOfReal(used / 0.95) / 2);
  }
  return drop_ != before;
}

}  // namespace rp::micropoly
