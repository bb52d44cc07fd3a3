// Runs libFuzzer on the parsers, from the built-in scenes, some recordings and a few other seeds.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { root, run } from '../../web/tools/shell.js';
import { nativeEnvironment } from '../../web/tools/toolchain.js';
import { randomShader } from '../random-shaders/generator.js';

const scene = (name) => readFileSync(join(root, 'scenes', name), 'utf8');
const CAMERA =
  '"camera": {"type": "perspective", "eye": [1, 2, 3], "target": [0, 0, 0], "fovYDegrees": 40, "near": 0.1, "far": 9}';

const GLSL_VERTEX = `#version 300 es
#define JOIN(a, b) a ## b
#if defined(GL_ES) && __LINE__ > 1
struct V { vec4 x; };
#endif
layout(std140, row_major) uniform B { mat3x4 m[2]; V v; bool on; } b[2];
struct M { sampler2D map; lowp float gain; }; uniform M maps[2];
uniform highp sampler2DArrayShadow shadow;
in vec4 p; out V across[2];
const float weights[] = float[](1., 2.);
vec4 read(M all[2], int i, out float w) { w = weights[i]; return textureProjLod(all[i].map, p, 0.); }
void main() {
  float JOIN(w, 1);
  do across[gl_VertexID].x = read(maps, gl_InstanceID, w1); while (b[1].on && w1-- > 0.);
  gl_Position = b[0].m[gl_DrawID] * modf(p.xyz, across[0].x.wzy) + textureGradOffset(shadow, p, p.xy, p.zw, ivec2(1));
}`;
const WGSL_COMPUTE = `
override n = 4u;
struct S { count: atomic<u32>, m: mat2x3f, items: array<vec2u> }
@group(0) @binding(0) var<storage, read_write> s: S;
@group(0) @binding(1) var t: texture_storage_2d<rgba8unorm, write>;
var<workgroup> near: array<f32, n>;
@compute @workgroup_size(n) fn main(@builtin(local_invocation_id) id: vec3u) {
  near[id.x] = frexp(s.m[1].z).fract;
  workgroupBarrier();
  loop { continuing { break if atomicAdd(&s.count, 1) > arrayLength(&s.items); } }
  textureStore(t, s.items[id.x], vec4(near[0], bitcast<f32>(1 << 3), 0x1p-2, 1));
}`;

/** The first letter picks the parser. */
const SEEDS = [
  `t${scene('two-boxes.txt')}`,
  ...['perspective', 'near-plane', 'coplanar', 'fault-gallery'].map(
    (name) => `j${scene(`${name}.json`)}`,
  ),
  `d{"formatVersion": 1, ${CAMERA}, "objects": [{"shape": {"type": "box", "size": [1, 1, 1]}, "cull": "back", "scale": 1e0}]}`,
  'omtllib a\nnewmtl m\nKd 1 0 0\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1e-3\nv .5 .5 1\nvn 0 0 1\ng a\nusemtl m\nf 4//1 3//1 2//1 1//1\nf 1/1 2/1 -1/1\nf 2 3 \\\n5\nf 3 4 5\nf 4 1 5\n',
  'efn g(x: f32) -> f32 { return x % 0.3; } fn f(p: vec2f, n: u32) -> vec2f { return p * g(f32(n)); }',
  'e#define K 3.0\nfloat f(vec2 p, int i) { if (p.x * K > 1.0) return p[i]; return mod(p.y, 0.3); }',
  'e-sqrt(x * x + y / 2.5e-1) % clamp(pow(z, 2), 0x1p-3, 1f) - atan2(a, mix(b, c, d)) + smoothstep(0, 1, log(x))',
  'p{"api": "webgl2", "subpixelBits": 8, "fillRule": "top-left", "planes": null}',
  's{"preset": "mobile", "size": [64, 64], "budget": 1000, "targetPixel": 0.5, "cull": false}',
  `g${GLSL_VERTEX}\0#version 300 es\nvoid main() { gl_FragDepth = gl_DepthRange.diff; }`,
  `gvarying vec4 across; void main() {}\0${randomShader(3, 'glsl100')}`,
  `g#version 300 es\nout vec4 across; void main() {}\0${randomShader(4, 'glsl300')}`,
  `w${randomShader(5, 'wgsl')}`,
  `w${WGSL_COMPUTE}`,
  `b${readFileSync(join(root, 'web/tests/formats/webgl-1.txt'), 'utf8')}`,
  'fRPREC\x13\0\0\0{"formatVersion":1}',
];

const PAGES = [
  'pages/plain-webgl.html',
  'pages/plain-webgpu.html',
  'pages/webgpu-features.html',
  'webgl-pages/webgl2.html',
];

/** The JSON of a page's recording, without the probes, which take too long to replay each time. */
function manifestOf(page) {
  const file = join(root, 'build/fuzz/seed.rprec');
  run(process.execPath, [
    ...['web/cli/rasterproof.js', 'record', `e2e/${page}`, '--out', file],
    ...['--stack', 'swiftshader', '--wait-for', 'window.ready || window.picture'],
  ]);
  const bytes = gunzipSync(readFileSync(file));
  const { calibration: _, ...manifest } = JSON.parse(
    bytes.toString('utf8', 9, 9 + bytes.readUInt32LE(5)),
  );
  // The frame's blobs come first.
  const blobs = new Set(JSON.stringify(manifest.frame).match(/\{"blob":\d+\}/g));
  return JSON.stringify({ ...manifest, blobBytes: manifest.blobBytes.slice(0, blobs.size) });
}

export function fuzz(seconds) {
  const env = nativeEnvironment();
  run(
    'cmake',
    ['-B', 'build/fuzz', '-G', 'Ninja', '-DCMAKE_CXX_COMPILER=clang++', '-DRASTERPROOF_FUZZ=ON'],
    env,
  );
  run('cmake', ['--build', 'build/fuzz', '--target', 'rasterproof-fuzz'], env);
  const corpus = join(root, 'build/fuzz/corpus');
  mkdirSync(corpus, { recursive: true });
  const seeds = [...SEEDS, ...PAGES.map((page) => `m${manifestOf(page)}`)];
  for (const [index, seed] of seeds.entries()) writeFileSync(join(corpus, `seed-${index}`), seed);
  // A scene may ask for twelve million triangles, which is slow and large, and allowed.
  const limits = [
    `-max_total_time=${seconds}`,
    '-max_len=131072',
    '-timeout=120',
    '-rss_limit_mb=8000',
  ];
  run(
    join(root, 'build/fuzz/rasterproof-fuzz'),
    [corpus, ...limits, '-artifact_prefix=build/fuzz/', '-verbosity=0', '-print_final_stats=1'],
    env,
  );
}
