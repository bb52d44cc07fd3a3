// Carries the output of unchanged tasks over from the last frame, to wherever it now belongs.

const REUSE_GROUP = 16u;

@compute @workgroup_size(REUSE_GROUP)
fn reuse(thread: Thread) {
  for (var t = thread.group.x; t < frame.taskCount; t += thread.groups.x) {
    let plan = plans[t];
    if (plan.reused == NONE) { continue; }
    let old = lastPlans[plan.reused];
    for (var i = thread.lane; i < vertexCount(plan); i += REUSE_GROUP) {
      vertices[plan.firstVertex + i] = lastVertices[old.firstVertex + i];
    }
    for (var i = thread.lane; i < cellCount(plan); i += REUSE_GROUP) {
      var kept = lastDescriptors[old.firstCell + i];
      let c = vec4(kept.corners[0], kept.corners[1], kept.corners[2], kept.corners[3]) + (plan.firstVertex - old.firstVertex);
      kept.corners = array(c.x, c.y, c.z, c.w);
      descriptors[plan.firstCell + i] = kept;
    }
  }
}
