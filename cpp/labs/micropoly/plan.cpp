// Culling, merging, rates and offsets: all that is decided before a vertex exists.

#include <glm/common.hpp>

#include "base/parallel.hpp"
#include "labs/micropoly/rates.hpp"
#include "labs/micropoly/simulator.hpp"

namespace rp::micropoly {
namespace {

// A hardware rasterizer may snap to sixteenths of a pixel.
constexpr int kSnapMargin = kSubpixels / 8;
// Keeps a tile's sums within 32 bits.
constexpr int kMostTalliedRate = 256;

Culled cullOf(const Patch& patch, const Uniforms& frame) {
  std::uint32_t all = ~0U;
  std::uint32_t any = 0;
  glm::ivec2 low(1 << 30);
  glm::ivec2 high(-(1 << 30));
  for (int i = 0; i < 8; ++i) {
    const ScreenVertex v =
        project(frame, glm::mix(patch.low, patch.high, glm::bvec3(i & 1, i & 2, i & 4)));
    all &= v.depthAndFlags;
    any |= v.depthAndFlags;
    low = glm::min(low, {v.x, v.y});
    high = glm::max(high, {v.x, v.y});
  }
  if ((all & ScreenVertex::kOutside) != 0) return Culled::Outside;
  const glm::ivec2 firstSample = (low - kSnapMargin + 127) >> 8;
  const glm::ivec2 lastSample = (high + kSnapMargin - 128) >> 8;
  if ((any & ScreenVertex::kUnprojected) == 0 &&
      (firstSample.x > lastSample.x || firstSample.y > lastSample.y))
    return Culled::NoSample;

  if (patch.coneSine >= kUnitLength) return Culled::No;
  for (int i = 0; i < 8; ++i) {
    const Lattice corner = glm::mix(patch.low, patch.high, glm::bvec3(i & 1, i & 2, i & 4));
    const glm::ivec3 toEye = frame.eye - (corner >> frame.eyeShift);
    // Never less than its length.
    const glm::ivec3 size = glm::abs(toEye);
    const int length = ((largestPart(toEye) + size.x + size.y + size.z) >> 1) + 4;
    if (dot(patch.coneAxis, toEye) >= -patch.coneSine * length) return Culled::No;
  }
  return Culled::FacingAway;
}

// A task's four sides, with the screen tile that each one's middle lies in.
struct Sides {
  std::array<Demands, 4> demands{};
  std::array<int, 4> tiles{-1, -1, -1, -1};
  std::array<int, 4> merges{};

  Sides() = default;
  Sides(const StageInputs& in, const Task& task) {
    const Uniforms& frame = in.schedule.uniforms;
    for (int side = 0; side < 4; ++side) {
      if (task.splits[side] == 0) continue;
      const Edge& edge = in.surfaces.edges[in.surfaces.patches[task.patch].edges[side] / 2];
      demands[side] = demandsOf(edge, in.schedule.views[edge.worldTile], frame);
      const ScreenVertex middle = project(frame, (edge.start + edge.end) >> 1);
      if ((frame.switches & Uniforms::Merge) == 0 ||
          (middle.depthAndFlags & ScreenVertex::kUnprojected) != 0)
        continue;
      const glm::ivec2 pixel = glm::clamp(glm::ivec2(middle.x, middle.y) >> 8, glm::ivec2(0),
                                          glm::ivec2(frame.width, frame.height) - 1);
      tiles[side] = pixel.y / kTilePx * frame.tilesAcross + pixel.x / kTilePx;
    }
  }

  std::array<int, 4> rates(const Task& task, const Uniforms& frame, int drop) const {
    std::array<int, 4> found{};
    for (int side = 0; side < 4; ++side)
      found[side] = std::clamp<int>(rateOf(demands[side], frame, drop, merges[side]),
                                    task.splits[side], task.splits[side] << frame.maxSubdiv);
    return found;
  }
};

std::uint32_t cellCount(const Task& task, const std::array<int, 4>& rates) {
  const auto [across, along] = cellsOf(task, rates);
  return across * along;
}

// Of the task's whole patch, because the way that it is split depends on the target.
void tally(const Task& task, const Sides& sides, const Uniforms& frame, Outputs& out) {
  glm::ivec2 forArea(1);
  glm::ivec2 wanted(1);
  for (int side = 0; side < 4; ++side) {
    if (task.splits[side] == 0) continue;
    Demands demands = sides.demands[side];
    demands.area = demands.mergingArea;
    forArea[side % 2] = std::max(forArea[side % 2], rateOfLog(demands.area - frame.drop, 128));
    wanted[side % 2] = std::max(wanted[side % 2], rateOf(demands, frame, frame.drop, 0));
  }
  forArea = glm::min(forArea, kMostTalliedRate);
  wanted = glm::min(wanted, kMostTalliedRate);
  for (const int tile : sides.tiles) {
    if (tile < 0) continue;
    out.tiles[tile].cellsForArea += forArea.x * forArea.y;
    out.tiles[tile].cellsWanted += wanted.x * wanted.y;
  }
}

}  // namespace

int mergesIn(const ScreenTile& tile, const Uniforms& frame) {
  if (tile.cellsWanted == 0) return 0;
  const int logShare =
      logOf(static_cast<int>(tile.cellsForArea)) - logOf(static_cast<int>(tile.cellsWanted));
  // The budget has made cells larger already. Each halving of the rates is worth a factor of four.
  return std::max(0, (frame.logMergeBelow - 2 * frame.drop - logShare + 511) >> 9);
}

void planTasks(const StageInputs& in, Outputs& out) {
  const Uniforms& frame = in.schedule.uniforms;
  const std::vector<Task>& tasks = in.schedule.tasks;
  out.counters = {};
  out.plans.assign(tasks.size(), Plan{.reused = kNone});
  out.tiles.assign(frame.tileCount + 1, ScreenTile{});
  std::vector<Sides> sides(tasks.size());
  const auto isDrawn = [&](std::size_t t) { return out.plans[t].culled == Culled::No; };

  parallelRuns(tasks.size(), 512, [&](std::size_t first, std::size_t end) {
    for (std::size_t t = first; t < end; ++t) {
      if ((frame.switches & Uniforms::Cull) != 0)
        out.plans[t].culled = cullOf(in.surfaces.patches[tasks[t].patch], frame);
      if (isDrawn(t)) sides[t] = Sides(in, tasks[t]);
    }
  });
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    const bool startsPatch = t == 0 || tasks[t - 1].patch != tasks[t].patch;
    if (isDrawn(t) && startsPatch) tally(tasks[t], sides[t], frame, out);
  }

  // Count at every scale, and take the finest that fits.
  Counters& counters = out.counters;
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    if (!isDrawn(t)) continue;
    for (int side = 0; side < 4; ++side) {
      if (sides[t].tiles[side] >= 0)
        sides[t].merges[side] = mergesIn(out.tiles[sides[t].tiles[side]], frame);
    }
  }
  parallelFor(kScaleDrops.size(), [&](std::size_t scale) {
    std::uint32_t cells = 0;
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      if (isDrawn(t))
        cells +=
            cellCount(tasks[t], sides[t].rates(tasks[t], frame, frame.drop + kScaleDrops[scale]));
    }
    counters.cellsAtScale[scale] = cells;
  });
  while (counters.scale + 1 < kScaleDrops.size() &&
         counters.cellsAtScale[counters.scale] > frame.budget)
    ++counters.scale;

  for (std::size_t t = 0; t < tasks.size(); ++t) {
    Plan& plan = out.plans[t];
    plan.firstVertex = counters.vertices;
    plan.firstCell = counters.cells;
    if (!isDrawn(t)) continue;
    plan.rates = sides[t].rates(tasks[t], frame, frame.drop + kScaleDrops[counters.scale]);
    plan.cells = cellsOf(tasks[t], plan.rates);
    if (tasks[t].previous != kNone && in.last.plans[tasks[t].previous].rates == plan.rates)
      plan.reused = tasks[t].previous;
    else
      counters.diced += plan.cellCount();
    counters.vertices += plan.vertexCount();
    counters.cells += plan.cellCount();
  }
}

}  // namespace rp::micropoly
