// Draws a scene with its textures, blending, lines and points, as an 8-bit display image.
// The reference runs this same text.

struct Uniforms {
  viewProjection: mat4x4f,
  albedo: vec4f, // with the opacity
  ambient: f32,
  lightCount: f32,
  alphaCutoff: f32,
  @align(16) lights: array<vec4f, 8>, // world position, intensity
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var sampling: sampler;

struct Varyings {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) color: vec3f,
  @location(3) uv: vec2f,
}

const PI = 3.14159265358979;
// Keeps a zero normal, or a light on the surface, finite.
const LEAST_SQUARED_LENGTH = 1e-30;
const SRGB_KNEE = vec3f(0.0031308);

@vertex
fn transform(
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) color: vec3f,
  @location(3) uv: vec2f,
) -> Varyings {
  return Varyings(uniforms.viewProjection * vec4f(position, 1), position, normal, color, uv);
}

fn lightAt(position: vec3f, normal: vec3f) -> f32 {
  let unitNormal = normal * inverseSqrt(max(dot(normal, normal), LEAST_SQUARED_LENGTH));
  var light = uniforms.ambient;
  for (var i = 0; i < i32(uniforms.lightCount); i++) {
    let toLight = uniforms.lights[i].xyz - position;
    let squaredDistance = max(dot(toLight, toLight), LEAST_SQUARED_LENGTH);
    let cosine = max(dot(unitNormal, toLight) * inverseSqrt(squaredDistance), 0);
    light += uniforms.lights[i].w * cosine / (PI * squaredDistance);
  }
  return light;
}

// c / (1 + c), then sRGB. With c in it only once, the range of the result stays narrow.
fn displayed(color: vec3f) -> vec3f {
  let toned = 1 - 1 / (1 + max(color, vec3f(0)));
  return min(12.92 * toned, 1.055 * pow(max(toned, SRGB_KNEE), vec3f(1 / 2.4)) - 0.055);
}

@fragment
fn shade(here: Varyings) -> @location(0) vec4f {
  let surface = uniforms.albedo * textureSample(image, sampling, here.uv);
  if (uniforms.alphaCutoff > 0 && surface.a < uniforms.alphaCutoff) {
    discard;
  }
  return vec4f(displayed(surface.rgb * here.color * lightAt(here.position, here.normal)), surface.a);
}
