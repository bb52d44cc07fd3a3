import { readFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { check, decodeCapture, encodeCapture, explain } from '../lib/index.ts';
import { recordFrame, startRecording } from '../lib/record.ts';
import { schemaErrors } from './report-schema.ts';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const SIDE = 8;

/** A red rectangle over columns 2 to 5, from the image's middle to `top` in NDC. */
function rectangle({ api = 'webgpu', bottom = 0, id = 5, ...rest } = {}) {
  const z = api === 'webgpu' ? 0.25 : -0.5;
  const inside = (i) => {
    const y = (2 * Math.floor(i / SIDE) + 1) / SIDE - 1;
    const up = api === 'webgpu' ? -y : y;
    return i % SIDE >= 2 && i % SIDE <= 5 && up > bottom && up < 0.5;
  };
  const pixels = { length: SIDE * SIDE };
  return {
    api,
    width: SIDE,
    height: SIDE,
    viewProjection: IDENTITY,
    draws: [
      {
        id,
        positions: new Float32Array([-0.5, bottom, z, 0.5, bottom, z, 0.5, 0.5, z, -0.5, 0.5, z]),
        indices: new Uint16Array([0, 1, 2, 0, 2, 3]),
        colors: new Float32Array(Array(4).fill([0.5, 0, 0]).flat()),
      },
    ],
    frame: {
      ids: Uint32Array.from(pixels, (_, i) => (inside(i) ? id : 0)),
      depth: Float32Array.from(pixels, (_, i) => (inside(i) ? 0.25 : 1)),
      color: Float32Array.from({ length: 4 * pixels.length }, (_, i) =>
        i % 4 === 0 && inside(i >> 2) ? 0.5 : 0,
      ),
    },
    ...rest,
  };
}

const withDraw = (changes, capture = rectangle()) => ({
  ...capture,
  draws: [{ ...capture.draws[0], ...changes }],
});

test.each(['webgpu', 'webgl2'])('%s sets the depth range and the row order', async (api) => {
  expect(await check(rectangle({ api }))).toMatchObject({
    verdict: 'pass',
    unexplained: 0,
    diagnosis: [],
    judged: ['ids', 'depth', 'color'],
  });
  const other = rectangle({ api: api === 'webgpu' ? 'webgl2' : 'webgpu' });
  expect(await check({ ...rectangle({ api }), frame: other.frame })).toMatchObject({
    verdict: 'fail',
    diagnosis: [{ fault: 'flipped-y' }],
  });
});

test('a fault in one buffer alone is found there', async () => {
  const capture = rectangle();
  capture.frame.depth = rectangle({ api: 'webgl2' }).frame.depth;
  expect((await check(capture)).diagnosis).toMatchObject([
    { fault: 'flipped-y', buffers: ['depth'] },
  ]);
});

test('it says what it could not judge, and judging nothing is an error', async () => {
  const shaded = withDraw({ colors: undefined, colours: 1 });
  expect(await check(shaded)).toMatchObject({
    verdict: 'pass',
    judged: ['ids', 'depth'],
    notes: [
      expect.stringContaining('draws[].colours'),
      expect.stringContaining('Colour was not judged'),
    ],
  });
  expect((await check({ ...shaded, frame: { color: shaded.frame.color } })).verdict).toBe('error');
  expect(
    (
      await check({
        ...withDraw({ colors: new Float32Array(12) }),
        frame: { color: new Float32Array(256) },
      })
    ).verdict,
  ).toBe('error');
  expect((await check(withDraw({ cull: 'front' }))).verdict).toBe('error');
  expect((await check({ ...rectangle(), frame: { ids: new Uint32Array(64) } })).verdict).toBe(
    'fail',
  );
});

test('NaN fails wherever it is, except in alpha', async () => {
  const spoilt = (capture, index) =>
    check({
      ...capture,
      frame: { ...capture.frame, color: capture.frame.color.with(index, Number.NaN) },
    });
  expect((await spoilt(rectangle(), 3)).verdict).toBe('pass');
  expect(await spoilt(withDraw({ colors: undefined }), 0)).toMatchObject({
    verdict: 'fail',
    diagnosis: [{ fault: 'non-finite' }],
  });
});

test('ids past float32 are told apart', async () => {
  const capture = rectangle({ id: 4_000_000_001 });
  expect((await check(capture)).verdict).toBe('pass');
  const wrong = await check(withDraw({ id: 4_000_000_002 }, capture));
  expect(wrong.verdict).toBe('fail');
  expect(wrong.pixels[0]).toMatchObject({
    device: { id: 4_000_000_001 },
    predicted: { id: 4_000_000_002 },
  });
});

test('8-bit colour may be either neighbouring level, and no other', async () => {
  const verdictOf = async (colorEncoding, level) => {
    const color = Uint8Array.from(rectangle().frame.color, (value) => value && level);
    return (await check(rectangle({ colorEncoding, frame: { color } }))).verdict;
  };
  for (const [encoding, below] of [
    ['linear', 127],
    ['srgb', 187],
  ]) {
    const verdicts = await Promise.all(
      [-1, 0, 1, 2].map((step) => verdictOf(encoding, below + step)),
    );
    expect(verdicts).toEqual(['fail', 'pass', 'pass', 'fail']);
  }
});

test('sensitivity lists the faults that the buffers could not reveal', async () => {
  const blindSpots = async (capture) => (await check(capture, { sensitivity: true })).blindSpots;
  const symmetric = rectangle({ bottom: -0.5 });
  expect(await blindSpots(rectangle())).toEqual([
    'scaled-light',
    'pixel-offset', // half a pixel puts its edges on samples, which the fill rule gives back
    'transposed-matrix',
    'reversed-culling',
    'no-depth-test',
    'affine-interpolation',
    'provoking-vertex',
    'far-from-origin',
  ]);
  expect(await blindSpots(symmetric)).toContain('flipped-y');
  expect(await blindSpots({ ...symmetric, frame: { ids: symmetric.frame.ids } })).toEqual(
    expect.arrayContaining(['scaled-color', 'srgb-encoded', 'non-finite']),
  );
});

test.each([
  [undefined, 'the capture'],
  [rectangle({ api: 'vulkan' }), 'api'],
  [rectangle({ width: 1.5 }), 'width'],
  [rectangle({ height: 9 }), 'frame.ids'],
  [rectangle({ viewProjection: IDENTITY.with(3, Number.NaN) }), 'viewProjection'],
  [rectangle({ draws: {} }), 'draws'],
  [rectangle({ frame: {} }), 'frame'],
  [rectangle({ frame: { depth: new Float64Array(64) } }), 'frame.depth'],
  [rectangle({ depthCompare: 'always' }), 'depthCompare'],
  [rectangle({ colorEncoding: 'srgb' }), 'colorEncoding'],
  [rectangle({ profile: { subpixelBits: 2 } }), 'profile.subpixelBits'],
  [rectangle({ profile: { fillRule: 'inclusive' } }), 'profile.fillRule'],
  [rectangle({ profile: { planes: 'snaped' } }), 'profile.planes'],
  [rectangle({ profile: { subPixelBits: 4 } }), 'profile.subPixelBits'],
  [rectangle({ skipped: [{ object: 'a' }] }), 'skipped[0].reason'],
  [rectangle({ profile: { api: 'webgl2' } }), 'profile.api'],
  [withDraw({ id: 0 }), 'draws[0].id'],
  [withDraw({ model: [1] }), 'draws[0].model'],
  [withDraw({ indices: undefined }), 'draws[0].positions'],
  [withDraw({ indices: new Uint16Array([0, 1, 4]) }), 'draws[0].indices'],
  [withDraw({ colors: new Float32Array(3) }), 'draws[0].colors'],
  [withDraw({ positions: new Float32Array(12).fill(Number.NaN) }), 'draws[0].positions[0]'],
])('a malformed argument is named (%#)', async (capture, name) => {
  const { message } = await check(capture).catch((error) => error);
  expect(message.split(': ')[0]).toBe(name);
});

test('a capture comes back from its file as it was', async () => {
  const capture = rectangle({ name: 'première', profile: { subpixelBits: 8 } });
  expect(decodeCapture(encodeCapture(capture))).toEqual(capture);
  expect(() => decodeCapture(new Uint8Array(40))).toThrow('not a whole rasterproof capture');
});

test('null in place of an option is named', async () => {
  await expect(check(rectangle(), null)).rejects.toThrow(
    'check: the options must be an object, not null',
  );
  await expect(check(rectangle(), { images: null })).rejects.toThrow(
    'images must be true or false, not null',
  );
  await expect(recordFrame({}, null)).rejects.toThrow('recordFrame: the options must be an object');
  await expect(recordFrame({}, { timeout: null })).rejects.toThrow('timeout must be');
  await expect(startRecording(null)).rejects.toThrow('target must be');
});

test('a saved capture with one byte changed is refused, or is the same capture', () => {
  const capture = rectangle();
  const stored = zipSync(unzipSync(encodeCapture(capture)), { level: 0 });
  const messages = new Set();
  for (const bytes of [encodeCapture(capture), stored]) {
    for (let at = 0; at < bytes.length; at += 3) {
      let read = capture;
      try {
        read = decodeCapture(bytes.with(at, bytes[at] ^ 4));
      } catch (error) {
        messages.add(`${error.name}: ${error.message}`);
      }
      expect(read, `byte ${at}`).toEqual(capture);
    }
  }
  expect([...messages].filter((message) => !message.startsWith('InputError'))).toEqual([]);
  expect([...messages].join()).toContain('3.bin is damaged');
});

test("a saved profile's unknown key is noted", () => {
  const files = unzipSync(encodeCapture(rectangle({ profile: { planes: 'snapped' } })));
  files['capture.json'] = Buffer.from(
    Buffer.from(files['capture.json']).toString().replace('planes', 'plains'),
  );
  expect(decodeCapture(zipSync(files)).notes).toEqual(['Ignored unknown keys: profile.plains.']);
});

test.each(['webgpu', 'webgl2'])('%s: reversed depth is judged', async (api) => {
  const {
    draws: [near],
    frame,
    ...rest
  } = rectangle({ api });
  const far = {
    ...near,
    id: 6,
    positions: near.positions.map((value, i) => (i % 3 === 2 ? value - 0.125 : value)),
  };
  const depth = frame.depth.map((value) => value % 1);
  const verdictOf = async (depthCompare, changes) =>
    (
      await check({
        ...rest,
        draws: [near, far],
        depthCompare,
        frame: { ...frame, depth, ...changes },
      })
    ).verdict;
  expect(await verdictOf('greater')).toBe('pass');
  expect(await verdictOf('greater-equal')).toBe('pass');
  expect(await verdictOf('less')).toBe('fail');
  expect(await verdictOf('greater', { depth: frame.depth })).toBe('fail');
  expect(await verdictOf('greater', { ids: frame.ids.map((id) => id && 6) })).toBe('fail');
});

test('what was skipped is never a plain pass, and messages use names', async () => {
  const skipped = [{ object: 'hair', reason: 'it is skinned' }];
  const partly = await check(decodeCapture(encodeCapture(rectangle({ skipped }))));
  expect(partly).toMatchObject({
    verdict: 'pass',
    warnings: [expect.stringContaining('"hair" was left out')],
  });
  const broken = rectangle({ skipped: [{ ...skipped[0], notFinite: true }] });
  expect((await check(broken)).verdict).toBe('error');

  const missing = await check({
    ...withDraw({ name: 'door' }),
    frame: { ids: new Uint32Array(64) },
  });
  expect(explain(missing)).toContain('the GPU drew the background; expected "door" (id 5)');
  expect(schemaErrors(missing)).toEqual([]);
});

test('a capture of format version 1 still opens', async () => {
  const saved = readFileSync(new URL('formats/capture-1.rpcap', import.meta.url));
  expect((await check(decodeCapture(saved))).verdict).toBe('pass');
});

test('surfaces that depth can tell apart are no tie, and a tie excuses no missing draw', async () => {
  const behindBy = (gap) => {
    const far = rectangle({ id: 6 });
    const [draw] = far.draws;
    const nearer = {
      ...draw,
      id: 5,
      positions: draw.positions.map((value, i) => (i % 3 === 2 ? value - gap : value)),
    };
    return check({ ...far, draws: [nearer, draw] });
  };
  expect(await behindBy(1e-5)).toMatchObject({
    verdict: 'fail',
    diagnosis: [{ fault: 'no-depth-test' }, { fault: 'missing-geometry' }],
  });
  expect(await behindBy(1e-7)).toMatchObject({
    verdict: 'error',
    reason: expect.stringContaining('shows nothing of draws[0]'),
  });
});

test('a pass that rests on depth ties says so', async () => {
  const capture = rectangle();
  const [draw] = capture.draws;
  const positions = draw.positions.map((value, i) =>
    i % 3 === 2 ? value + 1e-7 * (i > 5 ? 1 : 0.5) : value,
  );
  capture.draws.push({ ...draw, id: 6, positions });
  capture.frame.ids[capture.frame.ids.indexOf(5)] = 6;
  expect(await check(capture)).toMatchObject({
    verdict: 'pass',
    warnings: [expect.stringContaining('1 pixel is passed as depth ties')],
  });
});

test('results are held to the schema, which allows no other key', async () => {
  const wrong = rectangle();
  wrong.frame.ids.reverse();
  for (const capture of [rectangle(), wrong])
    expect(schemaErrors(await check(capture, { sensitivity: true }))).toEqual([]);
  const result = await check(rectangle());
  result.gates.exact.surprise = 1;
  expect(schemaErrors(result).join()).toContain('surprise');
});
