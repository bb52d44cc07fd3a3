// Dices with one thread a vertex, and then one thread a micropolygon.

fn control(first: u32, word: i32) -> i32 { return controls[first + u32(word)]; }

// The last task that starts at or before this vertex, or this cell.
fn taskOf(index: u32, isCell: bool) -> u32 {
  var low = 0u;
  var end = frame.taskCount;
  while (end - low > 1) {
    let middle = (low + end) / 2;
    if (select(plans[middle].firstVertex, plans[middle].firstCell, isCell) <= index) { low = middle; } else { end = middle; }
  }
  return low;
}

@compute @workgroup_size(GROUP)
fn scatterVertices(thread: Thread) {
  if (atomicLoad(&counters.diced) == 0) { return; }
  for (var i = thread.id.x; i < counters.vertices; i += thread.groups.x * GROUP) {
    let t = taskOf(i, false);
    if (plans[t].reused == NONE) { writeVertex(tasks[t], plans[t], i - plans[t].firstVertex); }
  }
}

@compute @workgroup_size(GROUP)
fn scatterDescriptors(thread: Thread) {
  if (atomicLoad(&counters.diced) == 0) { return; }
  for (var i = thread.id.x; i < counters.cells; i += thread.groups.x * GROUP) {
    let t = taskOf(i, true);
    if (plans[t].reused == NONE) { writeDescriptor(tasks[t], plans[t], i - plans[t].firstCell); }
  }
}
