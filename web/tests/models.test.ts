// Models that break a rule, or use a rare part of their format, and that other programs open.

import { expect, test } from 'vitest';
import { frozen } from './support.ts';

const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];
const SQUARE = 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n';
const bytesOf = (floats) => new Uint8Array(new Float32Array(floats).buffer);

function gltf(changes = {}) {
  const vectors = (byteOffset) => ({
    bufferView: 0,
    byteOffset,
    count: 3,
    type: 'VEC3',
    componentType: 5126,
  });
  return JSON.stringify({
    asset: { version: '2.0' },
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [vectors(0), vectors(36)],
    bufferViews: [{ buffer: 0, byteLength: 72 }],
    buffers: [{ uri: 'a.bin', byteLength: 72 }],
    ...changes,
  });
}
const BUFFER = bytesOf([...TRIANGLE, ...TRIANGLE.with(4, Number.NaN)]);
const load = (changes, beside = {}) =>
  frozen({ 'a.gltf': gltf(changes), 'a.bin': BUFFER, ...beside });

test.each([
  'f 1/1/1 2/2/2 3/3/3 4/4/4',
  'f -4//-4 -3//-3 -2//-2 -1//-1',
  'f 1//0 2//0 3//0 4//0',
  'vn 0 0 1\nf 1//1 2//1 3//2 4//2',
  'f 1//1 2//1 3//2 4//2\nvn -nan(ind) 1.#QNAN INF\nvn 0 0 1',
])('a face whose normals are missing is shaded flat: %j', async (faces) => {
  const { notes, indices, vertices } = await frozen({ 'a.obj': SQUARE + faces });
  expect(notes).toEqual([expect.stringContaining('normals that are missing')]);
  expect([...indices].map((index) => vertices[9 * index + 5])).toEqual(Array(6).fill(1));
});

test('a colour or a normal that is not finite is left out, with a note', async () => {
  const colored = await frozen({
    'a.obj': 'v 0 0 0 1 0 0\nv 1 0 0 nan nan nan\nv 1 1 0 0 1 0\nf 1 2 3',
  });
  const painted = await frozen({
    'a.obj': `mtllib a.mtl\n${SQUARE}usemtl a\nf 1 2 3`,
    'a.mtl': 'newmtl a\nKd nan 0 0',
  });
  const both = await load({
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 1, COLOR_0: 1 } }] }],
  });
  expect([...colored.vertices.subarray(6, 9)]).toEqual([1, 0, 0]);
  for (const { notes, vertices, draws } of [colored, painted, both]) {
    expect(notes.join()).toMatch(/colours? (is|are) not finite/);
    expect([...vertices, ...draws[0].albedo].every(Number.isFinite)).toBe(true);
  }
  expect(both.notes.join()).toContain('normals are not finite');
});

test('a .glb file opens however its JSON is padded', async () => {
  const words = (...values) => new Uint8Array(new Uint32Array(values).buffer);
  const whole = gltf({ buffers: [{ byteLength: 72 }] });
  const json = `${whole.padEnd(4 * Math.ceil(whole.length / 4))} `;
  for (const [counted, uncounted] of [
    ['', ''],
    [' ', ''],
    ['  ', ''],
    ['\0\0\0', ''],
    ['', '   '],
  ]) {
    const chunks = Buffer.concat([
      words(json.length + counted.length, 0x4e4f534a),
      Buffer.from(json + counted + uncounted),
      words(BUFFER.length, 0x4e4942),
      BUFFER,
    ]);
    const glb = new Uint8Array([...words(0x46546c67, 2, 12 + chunks.length), ...chunks]);
    expect(await frozen({ 'a.glb': glb })).toEqual(await load());
  }
});

test("a node's matrix may flatten or shear it", async () => {
  const under = (parent) => load({ nodes: [{ ...parent, children: [1] }, { mesh: 0 }] });
  expect(await under({ matrix: [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1] })).toEqual(
    await under({ scale: [2, 1, 0] }),
  );
  const sheared = await under({ matrix: [1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] });
  expect([...sheared.vertices.subarray(18, 21)]).toEqual([3, 1, 0]);
});

test('a hidden node hides its children too', async () => {
  const shown = (visible) => ({ mesh: 0, extensions: { KHR_node_visibility: { visible } } });
  const { draws, notes } = await load({
    extensionsUsed: ['KHR_node_visibility'],
    nodes: [shown(true), { ...shown(false), children: [2] }, shown(true)],
  });
  expect(draws).toHaveLength(1);
  expect(notes).toEqual(['a.gltf: Hidden nodes are left out.']);
});

test('a missing texture is named, and one that is there is not', async () => {
  const missing = ({ notes }) => notes.filter((note) => note.includes('no such file'));
  const images = ['gone.png', 'my%20paint.png', 'data:image/png;base64,AAAA'].map((uri) => ({
    uri,
  }));
  expect(missing(await load({ images }, { 'my paint.png': 'image' }))).toEqual([
    'a.gltf: The texture "gone.png" is left out: no such file.',
  ]);
  const obj = await frozen({
    'a.obj': `mtllib paints/a.mtl\n${SQUARE}f 1 2 3`,
    'paints/a.mtl': 'newmtl a\nmap_Ks here.png\nbump -bm 2 old wall.png',
    'paints/here.png': 'image',
  });
  expect(missing(obj)).toEqual([
    'a.obj: The texture "paints/old wall.png" is left out: no such file.',
  ]);
});

/** One mesh without normals, of a million triangles, in each of `copies` nodes. */
function millions(copies) {
  const indices = Buffer.alloc(3_000_000, Uint8Array.of(0, 1, 2));
  const { accessors, bufferViews, buffers } = JSON.parse(gltf());
  const model = gltf({
    nodes: Array(copies).fill({ mesh: 0 }),
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 2 }] }],
    accessors: [
      ...accessors,
      { bufferView: 1, count: indices.length, type: 'SCALAR', componentType: 5121 },
    ],
    bufferViews: [...bufferViews, { buffer: 1, byteLength: indices.length }],
    buffers: [...buffers, { uri: 'b.bin', byteLength: indices.length }],
  });
  return { 'a.gltf': model, 'a.bin': BUFFER, 'b.bin': indices };
}

test('a model at the limit of triangles opens, and a larger one is refused unread', async () => {
  const { indices, vertices, notes } = await frozen(millions(12));
  expect(indices.length).toBe(36_000_000);
  // Flat shading would take 36 million vertices, for which a verdict has no memory.
  expect(vertices.length / 9).toBeLessThanOrEqual(15_000_000);
  expect(notes).toEqual([expect.stringContaining('is shaded smoothly')]);
  await expect(frozen(millions(13))).rejects.toThrow(/^more triangles than the limit/);
});
