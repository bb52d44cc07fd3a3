#pragma once

#include "labs/micropoly/fixed_point.hpp"

// How many segments an edge gets. shaders/dice/plan.wgsl repeats this.
namespace rp::micropoly {

// Tiles are merged as they would be for cells of half a square pixel, whatever the target is. If a
// larger target merged less, it could end with more micropolygons.
inline constexpr int kLogMergingCellSidePx = -128;

// The log of the rate that each criterion asks for.
struct Demands {
  int area;
  int error;
  int turn;
  int mergingArea;
};

inline Demands demandsOf(const Edge& edge, const RateView& view, const Uniforms& frame) {
  const int atStart = applyRow(view.wRow, edge.start);
  const int atEnd = applyRow(view.wRow, edge.end);
  // An edge that passes the eye is taken to be no nearer than a quarter of its extent in depth.
  const int logW =
      logOf(std::max({std::abs(atStart + atEnd) >> 1, std::abs(atStart - atEnd) >> 2, view.nearW}));
  const int logPixels = view.logPixels - logW;
  const glm::ivec3 toEye = view.eye - (((edge.start + edge.end) >> 1) >> view.eyeShift);
  const int logFacing =
      std::clamp(logOf(std::abs(dot(edge.normal, toEye))) + view.logFacing - logW, -4 * 256, 256);
  const auto forCells = [&](int logCellSidePx) {
    const int logCells = logPixels + (logFacing >> 1) - logCellSidePx;
    // A patch that is narrower than a cell needs longer cells.
    return edge.logAlong + logCells + std::min(0, edge.logAcross + logCells);
  };
  return {forCells(frame.logCellSidePx), (edge.logBend + logPixels + frame.logErrorFactor) >> 1,
          edge.logTurn + frame.logTurnFactor, forCells(kLogMergingCellSidePx)};
}

// Merging halves it `merges` times, but never below what area and error ask for.
inline int rateOf(const Demands& demands, const Uniforms& frame, int drop, int merges) {
  const int least =
      std::max(rateOfLog(demands.area - drop, 128), rateOfLog(demands.error - drop, 255));
  int wanted = std::max(least, rateOfLog(demands.turn - drop, 255));
  if ((frame.switches & Uniforms::Classic) != 0)
    wanted = 1 << bitWidth(std::max(wanted, rateOfLog(demands.area - drop, 255)) - 1);
  return std::max(least, wanted >> merges);
}

inline std::array<std::uint32_t, 2> subpatchesOf(const Task& task) {
  return {std::max(task.splits[0], task.splits[2]), std::max(task.splits[1], task.splits[3])};
}

// A patch's grid has the larger of each pair of opposite rates, rounded up to whole subpatches.
inline std::array<std::uint32_t, 2> cellsOf(const Task& task, const std::array<int, 4>& rates) {
  const auto subpatches = subpatchesOf(task);
  std::array<std::uint32_t, 2> cells{};
  for (const int axis : {0, 1})
    cells[axis] =
        (std::max(rates[axis], rates[axis + 2]) + subpatches[axis] - 1) / subpatches[axis];
  // With one column, a triangle's apex would be joined to points of its own sides.
  if (rates[2] == 0 && rates[1] != rates[3] && cells[0] * subpatches[0] == 1) cells[0] = 2;
  return cells;
}

}  // namespace rp::micropoly
