// The compute stages' buffers. The host finds each one's binding by its name.

@group(0) @binding(0) var<uniform> frame: Uniforms;
@group(0) @binding(1) var<storage> patches: array<Patch>;
@group(0) @binding(2) var<storage> edges: array<Edge>;
@group(0) @binding(3) var<storage> controls: array<i32>;
@group(0) @binding(4) var<storage> views: array<RateView>;
@group(0) @binding(5) var<storage> tasks: array<Task>;
@group(0) @binding(6) var<storage> lastPlans: array<Plan>;
@group(0) @binding(7) var<storage> lastVertices: array<Point>;
@group(0) @binding(8) var<storage> lastDescriptors: array<Descriptor>;
@group(0) @binding(9) var<storage, read_write> counters: Counters;
@group(0) @binding(10) var<storage, read_write> plans: array<Plan>;
@group(0) @binding(11) var<storage, read_write> vertices: array<Point>;
@group(0) @binding(12) var<storage, read_write> descriptors: array<Descriptor>;
@group(0) @binding(13) var<storage, read_write> screen: array<ScreenVertex>;
@group(0) @binding(14) var<storage, read_write> tiles: array<ScreenTile>;
@group(0) @binding(15) var<storage, read_write> lists: array<vec2u>; // sort key, descriptor
@group(0) @binding(16) var<storage, read_write> visible: array<vec2u>; // depth, descriptor
@group(0) @binding(17) var<storage, read_write> changed: ChangedTasks;
// Workgroups along X, Y and Z, for a thread a vertex, a thread a cell and a workgroup a task.
@group(0) @binding(18) var<storage, read_write> diceGroups: array<array<u32, 3>, 3>;

// The tasks that are diced in this frame, being neither culled nor reused, in their order.
struct ChangedTasks {
  count: u32,
  vertices: u32,
  cells: u32,
  list: array<ChangedTask>,
}

struct ChangedTask {
  task: u32,
  verticesBefore: u32, // in the list
  cellsBefore: u32,
}

// Work of unknown size is shared out in strides of all the threads that were started.
// No member of a struct counts as uniform, so a barrier in a loop needs these as parameters.
struct Thread {
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
}
