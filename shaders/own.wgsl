DECLARATIONS
// Runs a person's own function, which comes first so that it keeps its line numbers. As in
// probe.wgsl, inputs come from a texture and results leave as bits.

@group(0) @binding(0) var rp_inputs: texture_2d<u32>;
@group(0) @binding(1) var rp_results: texture_storage_2d<rgba32uint, write>;
var<private> rp_first: u32;

fn rp_word(input: u32) -> u32 {
  let index = 1 + rp_first + input;
  return textureLoad(rp_inputs, vec2(index % 2048, index / 2048), 0).x;
}

@compute @workgroup_size(GROUP_WIDTH)
fn rp_main(@builtin(global_invocation_id) id: vec3u) {
  _ = rp_inputs;
  rp_first = (id.y * SAMPLES_ACROSS + id.x) * INPUTS_PER_SAMPLE;
  textureStore(rp_results, id.xy, RESULT_0);
}
