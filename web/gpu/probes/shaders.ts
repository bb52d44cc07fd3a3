// The shaders that draw a probe.

import type { Probe } from './probe.ts';

export const VERTEX_GLSL = `#version 300 es
layout(location = 0) in vec4 position;
out vec4 v;
void main() { gl_Position = v = position; }`;

export function fragmentGlslOf({ color, texture }: Probe): string {
  return `#version 300 es
precision highp float;
uniform highp sampler2D randoms;
uniform highp ${texture?.cube ? 'samplerCube' : 'sampler2D'} probed;
in vec4 v;
out vec4 color;
#define ddx dFdx
#define ddy dFdy
#define lookup(at) texture(probed, at)
#define lookupLevel(at, level) textureLod(probed, at, level)
#define lookupBiased(at, bias) texture(probed, at, bias)
mediump vec4 inMediump(mediump vec4 a) { return a * a.yzwx + a.zwxy; }
void main() {
  highp ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec4 r = texelFetch(randoms, pixel, 0);
  vec4 q = texelFetch(randoms, pixel / 2, 0);
  color = ${color};
}`;
}

/** The numbers are the bindings of its three resources. */
export function wgslOf(
  { color, texture }: Probe,
  [randoms, probed, filtering]: [number, number, number],
): string {
  const at = texture?.cube ? 'vec3f' : 'vec2f';
  return `
@group(0) @binding(${randoms}) var randoms: texture_2d<f32>;
@group(0) @binding(${probed}) var probed: ${texture?.cube ? 'texture_cube' : 'texture_2d'}<f32>;
@group(0) @binding(${filtering}) var filtering: sampler;
struct Varyings { @builtin(position) position: vec4f, @location(0) v: vec4f }
@vertex fn vertex(@location(0) position: vec4f) -> Varyings { return Varyings(position, position); }
fn ddx(x: f32) -> f32 { return dpdx(x); }
fn ddy(x: f32) -> f32 { return dpdy(x); }
fn lookup(at: ${at}) -> vec4f { return textureSample(probed, filtering, at); }
fn lookupLevel(at: ${at}, level: f32) -> vec4f {
  return textureSampleLevel(probed, filtering, at, level);
}
fn lookupBiased(at: ${at}, bias: f32) -> vec4f {
  return textureSampleBias(probed, filtering, at, bias);
}
@fragment fn fragment(varyings: Varyings) -> @location(0) vec4f {
  let pixel = vec2i(varyings.position.xy);
  let r = textureLoad(randoms, pixel, 0);
  let q = textureLoad(randoms, pixel / 2, 0);
  let v = varyings.v;
  return ${color};
}`;
}
