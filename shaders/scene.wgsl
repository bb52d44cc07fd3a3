// Transforms, interpolates and lights a frozen frame. The host declares LIGHT_SLOTS above this text.

struct View {
  viewProjection: mat4x4f,
  ambient: f32,
  @align(16) lights: array<vec4f, LIGHT_SLOTS>, // world position, intensity
}

struct Material {
  albedo: vec3f,
  id: f32,
  lit: f32,
  flatColor: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> material: Material;

struct Varyings {
  @builtin(position) clip: vec4f,
  @location(0) @interpolate(perspective) position: vec3f,
  @location(1) @interpolate(perspective) normal: vec3f,
  @location(2) @interpolate(perspective) color: vec3f,
  @location(3) @interpolate(flat) flatColor: vec3f,
}

struct Targets {
  @location(0) colorAndId: vec4f,
  @location(1) positionAndDepth: vec4f,
}

const PI = 3.14159265358979;
// Keeps a zero normal, or a light on the surface, finite.
const LEAST_SQUARED_LENGTH = 1e-30;

@vertex
fn transform(
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) color: vec3f,
) -> Varyings {
  var clip = view.viewProjection * vec4f(position, 1);
  return Varyings(clip, position, normal, color, color);
}

fn lightAt(position: vec3f, normal: vec3f) -> f32 {
  let unitNormal = normal * inverseSqrt(max(dot(normal, normal), LEAST_SQUARED_LENGTH));
  var light = view.ambient;
  for (var i = 0; i < LIGHT_SLOTS; i++) {
    let toLight = view.lights[i].xyz - position;
    let squaredDistance = max(dot(toLight, toLight), LEAST_SQUARED_LENGTH);
    let cosine = max(dot(unitNormal, toLight) * inverseSqrt(squaredDistance), 0);
    light += view.lights[i].w * cosine / (PI * squaredDistance);
  }
  return light;
}

@fragment
fn shade(varyings: Varyings) -> Targets {
  var here = varyings;
  var color = material.albedo * select(here.color, here.flatColor, material.flatColor != 0);
  if (material.lit != 0) {
    color *= lightAt(here.position, here.normal);
  }
  return Targets(vec4f(color, material.id), vec4f(here.position, here.clip.z));
}
