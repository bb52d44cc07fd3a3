// Probes of derivatives, filtering, stores and blending. Their operands come from a texture of
// random floats, so that no interpolation blurs what they measure.

import { type Corner, type Probe, type ProbeTexture, RANDOM_SIDE, randomNumbers } from './probe.ts';

type Format = 'rgba8unorm' | 'rgba8unorm-srgb' | 'rgba16float';

const HALF_ONE = 0x3c00;
const LEVELS = 6;

function wholeTarget(depth: number): Corner[] {
  return [
    [0, 0, depth],
    [2 * RANDOM_SIDE, 0, depth],
    [0, 2 * RANDOM_SIDE, depth],
  ];
}

function probe(name: string, color: string, rest: Partial<Probe> = {}): Probe {
  const corners = wholeTarget(0.5);
  return { name, color, corners, sidePx: RANDOM_SIDE, format: 'rgba32float', ...rest };
}

/** `channel` gives a code, or the bits of a half. */
function texture(
  format: Format,
  side: number,
  levelCount: number,
  channel: (index: number, level: number) => number,
): ProbeTexture {
  const levels = Array.from({ length: levelCount }, (_, level) => {
    const values = Array.from({ length: 4 * (side >> level) ** 2 }, (_, i) => channel(i, level));
    return format === 'rgba16float' ? Uint16Array.from(values) : Uint8Array.from(values);
  });
  return { format, width: side, height: side, levels, filter: 'linear' };
}

function noise(format: Format, side: number, levelCount = 1): ProbeTexture {
  const numbers = randomNumbers(4 * side * side + levelCount, 3);
  return texture(format, side, levelCount, (index, level) => {
    const number = numbers[index + level] ?? 0;
    return format === 'rgba16float' ? HALF_ONE - Math.floor(number * 4096) : number * 256;
  });
}

/** Red rises with the level, and green is 0 and 1 by turns. */
function levelMarks(format: Format): ProbeTexture {
  const half = format === 'rgba16float';
  return texture(format, 2 ** (LEVELS - 1), LEVELS, (index, level) => {
    if (index % 4 === 0) return half ? HALF_ONE + 128 * level : 51 * level;
    return (level % 2) * (half ? HALF_ONE : 255);
  });
}

function filtering(kind: string, format: Format): Probe[] {
  const random = { texture: noise(format, 8) };
  return [
    // Every device has the weights that are sixteenths.
    probe(`${kind} interpolation`, 'lookup(floor(r.xy * 128.0) * 0.0078125)', random),
    probe(`${kind} weights`, 'lookup(r.xy * r.zw)', random),
    probe(`${kind} level weights`, 'lookupLevel(r.xy, r.z * 4.0)', { texture: levelMarks(format) }),
  ];
}

function nearest(): Probe {
  const width = 2000;
  const levels = [Uint8Array.from({ length: 4 * width }, (_, i) => ((i >> 2) % 2) * 255)];
  return probe('nearest', 'lookup(vec2((floor(r.x * 2000.0) + r.y * 0.03125) * 0.0005, 0.5))', {
    texture: { format: 'rgba8unorm', width, height: 1, levels, filter: 'nearest' },
  });
}

function srgbDecoding(filter: ProbeTexture['filter']): Probe {
  const everyCode = texture('rgba8unorm-srgb', 16, 1, (index) => (index * 61 + (index >> 8)) % 256);
  return probe(`srgb ${filter}`, 'lookup((floor(r.xy * 16.0) + 0.5) * 0.0625)', {
    texture: { ...everyCode, filter },
  });
}

function blending(name: string, format: Format): Probe {
  return probe(name, 'r * step(0.5, v.z) + r.wzyx * step(v.z, 0.5)', {
    format,
    blends: true,
    corners: [...wholeTarget(0.25), ...wholeTarget(0.875)],
  });
}

export function shadingProbes(): Probe[] {
  const levels = levelMarks('rgba16float');
  return [
    probe('derivatives', 'vec4(ddx(r.x), ddy(r.x), 0.0, 0.0)'),
    probe('mediump', 'inMediump(r)', { onlyWebGl: true }),
    ...filtering('narrow', 'rgba8unorm'),
    ...filtering('wide', 'rgba16float'),
    nearest(),
    srgbDecoding('nearest'),
    srgbDecoding('linear'),
    probe('level of detail', 'lookup(r.xy * 0.5)', { texture: levels }),
    // A quad's directions lie close together, as they do on a surface.
    probe('cube level of detail', 'lookupBiased(normalize(q.xyz - 0.5) + r.wzy / 256.0, 6.0)', {
      texture: { ...levels, cube: true },
    }),
    probe('anisotropy', 'lookup(q.xy + (r.wz - 0.5) * q.z)', {
      texture: { ...noise('rgba8unorm', 16, 5), anisotropy: 16 },
    }),
    probe('unorm stores', 'r', { format: 'rgba8unorm' }),
    probe('srgb stores', 'r * r', { format: 'rgba8unorm-srgb' }),
    probe('half stores', 'r', { format: 'rgba16float' }),
    blending('unorm blending', 'rgba8unorm'),
    blending('srgb blending', 'rgba8unorm-srgb'),
    blending('half blending', 'rgba16float'),
  ];
}
