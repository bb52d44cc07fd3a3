// Runs probe.wgsl in a compute shader.

@group(0) @binding(1) var results: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(GROUP_WIDTH, SAMPLE_SIDE)
fn compute(@builtin(global_invocation_id) id: vec3u) {
  textureStore(results, id.xy, evaluate(id.xy, vec4(), vec4(), vec4()));
}
