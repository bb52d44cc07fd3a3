// Culling, merging and rates, with one thread a task. See cpp/labs/micropoly/plan.cpp and rates.hpp.

const SNAP_MARGIN = 32;
const LOG_MERGING_CELL_SIDE_PX = -128;
const MOST_TALLIED_RATE = 256;

fn scaleDrop(scale: u32) -> i32 {
  var drops = array<i32, SCALES>(0, 12, 24, 40, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 32768);
  return frame.drop + drops[scale];
}

fn boxCorner(face: Patch, i: u32) -> vec3i {
  return select(unpacked(face.low), unpacked(face.high), (vec3(i) & vec3(1u, 2u, 4u)) != vec3(0u));
}

fn cullOf(face: Patch) -> u32 {
  var every = NONE;
  var some = 0u;
  var low = vec2(1i << 30u);
  var high = -low;
  for (var i = 0u; i < 8; i++) {
    let v = project(boxCorner(face, i));
    every &= v.depthAndFlags;
    some |= v.depthAndFlags;
    low = min(low, vec2(v.x, v.y));
    high = max(high, vec2(v.x, v.y));
  }
  if ((every & OUTSIDE) != 0) { return 1u; }
  let firstSample = (low - SNAP_MARGIN + 127) >> vec2(8u);
  let lastSample = (high + SNAP_MARGIN - 128) >> vec2(8u);
  if ((some & UNPROJECTED) == 0 && any(firstSample > lastSample)) { return 2u; }

  if (face.coneSine >= 1024) { return 0u; }
  for (var i = 0u; i < 8; i++) {
    let toEye = frame.eye - (boxCorner(face, i) >> vec3(frame.eyeShift));
    let atLeastLength = ((largestPart(toEye) + dot(abs(toEye), vec3(1))) >> 1) + 4;
    if (dot(unpacked(face.coneAxis), toEye) >= -face.coneSine * atLeastLength) { return 0u; }
  }
  return 3u;
}

// One lane for each side.
struct Sides {
  area: vec4i,
  error: vec4i,
  turn: vec4i,
  mergingArea: vec4i,
  tiles: vec4u,
  merges: vec4u,
  splits: vec4i,
}

fn sidesOf(task: Task) -> Sides {
  var sides = Sides(vec4(0), vec4(0), vec4(0), vec4(0), vec4(NONE), vec4(0u), splitsOf(task));
  for (var side = 0; side < 4; side++) {
    if (sides.splits[side] == 0) { continue; }
    let edge = edges[patches[task.face].edges[side] / 2];
    let view = views[edge.worldTile];
    let atStart = applyRow(view.wRow, unpacked(edge.start));
    let atEnd = applyRow(view.wRow, unpacked(edge.end));
    let logW = logOf(max(max(abs(atStart + atEnd) >> 1, abs(atStart - atEnd) >> 2), view.nearW));
    let logPixels = view.logPixels - logW;
    let middle = (unpacked(edge.start) + unpacked(edge.end)) >> vec3(1u);
    let toEye = view.eye - (middle >> vec3(view.eyeShift));
    let logFacing = clamp(logOf(abs(dot(unpacked(edge.normal), toEye))) + view.logFacing - logW, -1024, 256);
    let logCells = logPixels + (logFacing >> 1) - vec2(frame.logCellSidePx, LOG_MERGING_CELL_SIDE_PX);
    let areas = edge.logAlong + logCells + min(vec2(0), edge.logAcross + logCells);
    sides.area[side] = areas.x;
    sides.mergingArea[side] = areas.y;
    sides.error[side] = (edge.logBend + logPixels + frame.logErrorFactor) >> 1;
    sides.turn[side] = edge.logTurn + frame.logTurnFactor;

    let onScreen = project(middle);
    if ((frame.switches & MERGING) != 0 && (onScreen.depthAndFlags & UNPROJECTED) == 0) {
      sides.tiles[side] = tileAt(vec2(onScreen.x, onScreen.y));
    }
  }
  return sides;
}

fn mergedSidesOf(task: Task) -> Sides {
  var sides = sidesOf(task);
  for (var side = 0; side < 4; side++) {
    let tile = sides.tiles[side];
    if (tile == NONE) { continue; }
    let logShare = logOf(i32(atomicLoad(&tiles[tile].cellsForArea))) - logOf(i32(atomicLoad(&tiles[tile].cellsWanted)));
    sides.merges[side] = u32(max(0, (frame.logMergeBelow - 2 * frame.drop - logShare + 511) >> 9));
  }
  return sides;
}

fn wholeRatesAt(sides: Sides, drop: i32) -> vec4i {
  let least = max(rateOfLog(sides.area - drop, 128), rateOfLog(sides.error - drop, 255));
  var wanted = max(least, rateOfLog(sides.turn - drop, 255));
  if ((frame.switches & CLASSIC) != 0) {
    wanted = vec4(1i) << vec4u(32 - countLeadingZeros(max(wanted, rateOfLog(sides.area - drop, 255)) - 1));
  }
  return max(least, wanted >> sides.merges);
}

fn ratesAt(sides: Sides, drop: i32) -> vec4i {
  return clamp(wholeRatesAt(sides, drop), sides.splits, sides.splits << vec4(frame.maxSubdiv));
}

fn talliedCells(rates: vec4i, sides: Sides) -> u32 {
  let own = select(min(rates, vec4(MOST_TALLIED_RATE)), vec4(1), sides.splits == vec4(0));
  return u32(max(own.x, own.z) * max(own.y, own.w));
}

fn cellsOf(task: Task, rates: vec4i) -> vec2u {
  let subpatches = subpatchesOf(task);
  var cells = (max(rates.xy, rates.zw) + subpatches - 1) / subpatches;
  if (rates.z == 0 && rates.y != rates.w && cells.x * subpatches.x == 1) { cells.x = 2; }
  return vec2u(cells);
}

fn countOf(task: Task, rates: vec4i) -> u32 {
  let cells = cellsOf(task, rates);
  return cells.x * cells.y;
}

@compute @workgroup_size(GROUP)
fn cullAndTally(thread: Thread) {
  let t = thread.id.x;
  if (t >= frame.taskCount) { return; }
  let task = tasks[t];
  var plan = Plan();
  plan.reused = NONE;
  if ((frame.switches & CULLING) != 0) { plan.culled = cullOf(patches[task.face]); }
  plans[t] = plan;
  if (plan.culled != 0 || (t > 0 && tasks[t - 1].face == task.face)) { return; }

  var sides = sidesOf(task);
  sides.area = sides.mergingArea;
  let forArea = talliedCells(rateOfLog(sides.area - frame.drop, 128), sides);
  let wanted = talliedCells(wholeRatesAt(sides, frame.drop), sides);
  for (var side = 0; side < 4; side++) {
    if (sides.tiles[side] == NONE) { continue; }
    atomicAdd(&tiles[sides.tiles[side]].cellsForArea, forArea);
    atomicAdd(&tiles[sides.tiles[side]].cellsWanted, wanted);
  }
}

@compute @workgroup_size(GROUP)
fn countAtScales(thread: Thread) {
  let t = thread.id.x;
  if (t >= frame.taskCount || plans[t].culled != 0) { return; }
  let sides = mergedSidesOf(tasks[t]);
  for (var scale = 0u; scale < SCALES; scale++) {
    atomicAdd(&counters.cellsAtScale[scale], countOf(tasks[t], ratesAt(sides, scaleDrop(scale))));
  }
}

@compute @workgroup_size(GROUP)
fn chooseRates(thread: Thread) {
  var scale = 0u;
  while (scale + 1 < SCALES && atomicLoad(&counters.cellsAtScale[scale]) > frame.budget) { scale++; }
  let t = thread.id.x;
  if (t == 0) { counters.scale = scale; }
  if (t >= frame.taskCount || plans[t].culled != 0) { return; }

  let task = tasks[t];
  let rates = ratesAt(mergedSidesOf(task), scaleDrop(scale));
  let cells = cellsOf(task, rates);
  plans[t].rates = array(rates.x, rates.y, rates.z, rates.w);
  plans[t].cellsU = cells.x;
  plans[t].cellsV = cells.y;
  if (task.previous != NONE && all(ratesOf(lastPlans[task.previous]) == rates)) {
    plans[t].reused = task.previous;
  } else {
    atomicAdd(&counters.diced, cells.x * cells.y);
  }
}
