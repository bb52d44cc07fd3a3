// Runs probe.wgsl in a fragment shader.

struct Varyings {
  INVARIANT @builtin(position) clip: vec4f,
  @location(0) @interpolate(perspective) perspectiveValue: vec4f,
  @location(1) @interpolate(linear) linearValue: vec4f,
  @location(2) @interpolate(flat) flatValue: vec4f,
}

@vertex
fn place(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {
  let sent = VARYING;
  return Varyings(CLIP, sent, sent, sent);
}

@fragment
fn shade(varyings: Varyings) -> @location(0) vec4u {
  return evaluate(vec2u(varyings.clip.xy), varyings.perspectiveValue, varyings.linearValue, varyings.flatValue);
}
