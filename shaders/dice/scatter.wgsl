// Dices the tasks that changed with one thread a vertex, and then one thread a micropolygon.

fn control(first: u32, word: i32) -> i32 { return controls[first + u32(word)]; }

// The last of those tasks that starts at or before this one of their vertices, or of their cells.
fn taskOf(index: u32, isCell: bool) -> ChangedTask {
  var low = 0u;
  var end = changed.count;
  while (end - low > 1) {
    let middle = (low + end) / 2;
    if (select(changed.list[middle].verticesBefore, changed.list[middle].cellsBefore, isCell) <= index) { low = middle; } else { end = middle; }
  }
  return changed.list[low];
}

@compute @workgroup_size(GROUP)
fn scatterVertices(thread: Thread) {
  for (var i = thread.id.x; i < changed.vertices; i += thread.groups.x * GROUP) {
    let found = taskOf(i, false);
    writeVertex(tasks[found.task], plans[found.task], i - found.verticesBefore);
  }
}

@compute @workgroup_size(GROUP)
fn scatterDescriptors(thread: Thread) {
  for (var i = thread.id.x; i < changed.cells; i += thread.groups.x * GROUP) {
    let found = taskOf(i, true);
    writeDescriptor(tasks[found.task], plans[found.task], i - found.cellsBefore);
  }
}
