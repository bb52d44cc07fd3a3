// The indirect draw: six vertices for each entry of the lists. It follows scene.wgsl, whose view and
// lighting it uses. The host declares LATTICE_STEP, CHECKER, and Half, which is f16 where it can be.

@group(0) @binding(2) var<storage> lists: array<vec2u>;
@group(0) @binding(3) var<storage> descriptors: array<Descriptor>;
@group(0) @binding(4) var<storage> vertices: array<Point>;
@group(0) @binding(5) var<storage> layers: array<vec2u>; // albedo bytes and whether it is lit, id

struct Micropolygon {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) @interpolate(flat) normalAndLit: vec4f,
  @location(2) @interpolate(flat) albedoAndId: vec4f,
}

fn unpackNormal(word: u32) -> vec3f {
  var folded = vec2(i32(word << 16), i32(word)) >> vec2(16u);
  let z = 32767 - abs(folded.x) - abs(folded.y);
  if (z < 0) { folded = (32767 - abs(folded.yx)) * select(vec2(1), vec2(-1), folded < vec2(0)); }
  return vec3f(vec3(folded, z)) * 0x1p-15;
}

@vertex
fn pull(@builtin(vertex_index) index: u32) -> Micropolygon {
  let entry = lists[index / 6].y;
  let corner = (0x320210u >> (index % 6 * 4)) & 3;
  let position = vec3f(unpacked(vertices[descriptors[entry].corners[corner]])) * LATTICE_STEP;
  let layer = layers[descriptors[entry].layer];
  let uv = descriptors[entry].uv;
  // Eight bits times a power of two, so nothing is rounded.
  let dark = CHECKER && (((uv >> 15) ^ (uv >> 31)) & 1) != 0;
  let albedo = vec3<Half>((vec3(layer.x) >> vec3(0u, 8u, 16u)) & vec3(255u)) * select(Half(0x1p-8), Half(0x1p-9), dark);
  return Micropolygon(
    view.viewProjection * vec4f(position, 1), position,
    vec4(unpackNormal(descriptors[entry].normal), f32(layer.x >> 24)), vec4(vec3f(albedo), f32(layer.y)));
}

@fragment
fn light(here: Micropolygon) -> Targets {
  var color = here.albedoAndId.rgb;
  if (here.normalAndLit.w != 0) {
    color *= lightAt(here.position, here.normalAndLit.xyz);
  }
  return Targets(vec4f(color, here.albedoAndId.w), vec4f(here.position, here.clip.z));
}
