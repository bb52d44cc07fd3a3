// Prefix sums in one workgroup, so that the order of the output never depends on atomics.

var<workgroup> sums: array<vec3u, GROUP>;

// The items from x up to y are this thread's.
fn shareOf(count: u32, lane: u32) -> vec2u {
  return min(vec2(lane, lane + 1) * ((count + GROUP - 1) / GROUP), vec2(count));
}

fn sumBefore(lane: u32, own: vec3u) -> vec3u {
  sums[lane] = own;
  workgroupBarrier();
  var sum = vec3(0u);
  for (var i = 0u; i < lane; i++) { sum += sums[i]; }
  return sum;
}

@compute @workgroup_size(GROUP)
fn scanPlans(thread: Thread) {
  let share = shareOf(frame.taskCount, thread.lane);
  var sum = vec2(0u);
  for (var t = share.x; t < share.y; t++) { sum += vec2(vertexCount(plans[t]), cellCount(plans[t])); }
  sum = sumBefore(thread.lane, vec3(sum, 0)).xy;
  for (var t = share.x; t < share.y; t++) {
    plans[t].firstVertex = sum.x;
    plans[t].firstCell = sum.y;
    sum += vec2(vertexCount(plans[t]), cellCount(plans[t]));
  }
  if (thread.lane == GROUP - 1) {
    counters.vertices = sum.x;
    counters.cells = sum.y;
  }
}

// Tasks, vertices and cells.
fn workOf(plan: Plan) -> vec3u {
  return vec3(1, vertexCount(plan), cellCount(plan)) * u32(plan.culled == 0 && plan.reused == NONE);
}

@compute @workgroup_size(GROUP)
fn listChanged(thread: Thread) {
  let share = shareOf(frame.taskCount, thread.lane);
  var sum = vec3(0u);
  for (var t = share.x; t < share.y; t++) { sum += workOf(plans[t]); }
  sum = sumBefore(thread.lane, sum);
  for (var t = share.x; t < share.y; t++) {
    let work = workOf(plans[t]);
    if (work.x != 0) { changed.list[sum.x] = ChangedTask(t, sum.y, sum.z); }
    sum += work;
  }
  if (thread.lane == GROUP - 1) {
    changed.count = sum.x;
    changed.vertices = sum.y;
    changed.cells = sum.z;
    diceGroups[0] = array(min((sum.y + GROUP - 1) / GROUP, MOST_GROUPS), 1u, 1u);
    diceGroups[1] = array(min((sum.z + GROUP - 1) / GROUP, MOST_GROUPS), 1u, 1u);
    diceGroups[2] = array(min(sum.x, 8 * MOST_GROUPS), 1u, 1u);
  }
}

@compute @workgroup_size(GROUP)
fn scanTiles(thread: Thread) {
  let share = shareOf(frame.tileCount + 1, thread.lane);
  var sum = 0u;
  for (var t = share.x; t < share.y; t++) { sum += atomicLoad(&tiles[t].count); }
  sum = sumBefore(thread.lane, vec3(sum)).x;
  for (var t = share.x; t < share.y; t++) {
    tiles[t].first = sum;
    sum += atomicLoad(&tiles[t].count);
  }
  if (thread.lane == GROUP - 1) { counters.drawArguments = array(6 * sum, 1u, 0u, 0u); }
}
