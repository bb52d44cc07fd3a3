// Dices with one workgroup for each task that changed, whose control points are held in workgroup memory.

const GATHER_GROUP = 32u;
// 52 leaves and 69 nodes: a patch with an irregular vertex at each corner, quartered five times.
var<workgroup> held: array<i32, 2565>;
var<private> heldFirst: u32;
var<workgroup> changedCount: u32;

// A seam may belong to the patch beside this one.
fn control(first: u32, word: i32) -> i32 {
  if (first == heldFirst) { return held[word]; }
  return controls[first + u32(word)];
}

@compute @workgroup_size(GATHER_GROUP)
fn gather(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  // The barriers need a count that the compiler knows to be uniform.
  if (lane == 0) { changedCount = changed.count; }
  let count = workgroupUniformLoad(&changedCount);
  for (var listed = group.x; listed < count; listed += groups.x) {
    let task = tasks[changed.list[listed].task];
    let plan = plans[changed.list[listed].task];
    heldFirst = patches[task.face].firstControl;
    for (var i = lane; i < patches[task.face].controlCount; i += GATHER_GROUP) { held[i] = controls[heldFirst + i]; }
    workgroupBarrier();
    for (var i = lane; i < vertexCount(plan); i += GATHER_GROUP) { writeVertex(task, plan, i); }
    storageBarrier();
    for (var i = lane; i < cellCount(plan); i += GATHER_GROUP) { writeDescriptor(task, plan, i); }
    workgroupBarrier();
  }
}
