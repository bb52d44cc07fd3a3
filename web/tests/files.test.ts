import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkFileSize, MAX_FILE_BYTES } from '../scene/files.ts';
import { frozen } from './support.ts';

const scene = (name) => readFileSync(new URL(`../../scenes/${name}`, import.meta.url), 'utf8');
const TRIANGLE = new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]);

function gltf(changes = {}) {
  const whole = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, count: 3, type: 'VEC3', componentType: 5126 }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: 'a.bin', byteLength: 36 }],
    ...changes,
  };
  return `${JSON.stringify(whole, null, 1)}\n`;
}

const BESIDE = {
  'a.bin': new Uint8Array(TRIANGLE.buffer),
  'paints/a.mtl': 'newmtl red\nKd 0.5 0 0\n',
};
const CLEAN = {
  txt: scene('two-boxes.txt'),
  json: scene('perspective.json'),
  obj: 'mtllib paints/a.mtl\nv 0 0 0.001\nv 1 0 0\nv 0 0.5 0\nusemtl red\nf 1 2 3\n',
  gltf: gltf(),
};
const SAVED_AS = {
  'a byte-order mark': (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  tabs: (text) => text.replace(/"[^"]*"| /g, (found) => (found === ' ' ? '\t' : found)),
  'blank lines': (text) => `\n${text.replaceAll('\n', '\n\n')}`,
  'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
  'no final newline': (text) => text.trimEnd(),
};

test.each(Object.keys(CLEAN))(
  'a .%s file gives the clean result however it is saved or named',
  async (kind) => {
    const clean = await frozen({ [`a.${kind}`]: CLEAN[kind], ...BESIDE });
    for (const [how, save] of Object.entries(SAVED_AS)) {
      const files = {
        [`a.${kind}`]: save(CLEAN[kind]),
        ...BESIDE,
        'paints/a.mtl': save(BESIDE['paints/a.mtl']),
      };
      expect(await frozen(files), how).toEqual(clean);
    }
    for (const name of [`A.${kind.toUpperCase()}`, `my scène 場面 100%.${kind}`])
      expect(await frozen({ [name]: CLEAN[kind], ...BESIDE }), name).toEqual(clean);
  },
);

test('an OBJ file may spell its numbers, indices and paths in other ways', async () => {
  const typed =
    'mtllib paints\\a.mtl\nfoo bar\nv 0 0 1e-3\nv +1 0 0\nv 0 .5 0\nusemtl red\nf -3 \\\n-2 -1';
  expect(await frozen({ 'a.obj': typed, ...BESIDE })).toEqual(
    await frozen({ 'a.obj': CLEAN.obj, ...BESIDE }),
  );
});

const chain = (count) =>
  Array.from({ length: count }, (_, i) => (i + 1 < count ? { children: [i + 1] } : { mesh: 0 }));
const box = '{"shape": {"type": "box", "size": [1, 1, 1]}}';

test.each(
  [
    ['a.json', CLEAN.json.slice(0, 200), /line \d+, column \d+/],
    ['a.json', '{"formatVersion": 1, "ambient": NaN}', 'line 1, column 33'],
    ['a.json', '{"formatVersion": 1, "ambient": 0,5}', 'decimal point'],
    ['a.json', '{"formatVersion": 1, "ambient": .5}', 'JSON needs a digit before'],
    ['a.json', '{"formatVersion": 1, "ambient": +1}', 'no plus sign'],
    [
      'a.json',
      `{${Array.from({ length: 50_000 }, (_, i) => `"${i}": 0`)}}`,
      'more keys than the limit',
    ],
    [
      'a.json',
      `{"formatVersion": 1, "objects": [${Array(200_000).fill(box)}]}`,
      'more objects than the limit',
    ],
    ['a.txt', CLEAN.txt.slice(0, 100), /line \d+/],
    ['a.obj', '', 'the file is empty'],
    ['a.glb', 'version https://git-lfs.github.com/spec/v1\nsize 12\n', 'Git LFS pointer'],
    ['a.obj', CLEAN.obj.slice(0, -3), 'line 6: a face needs at least 3'],
    ['a.obj', 'v nan 0 0', 'line 1: "nan" is not a finite'],
    ['a.obj', new Uint8Array(Buffer.from(`\uFEFF${CLEAN.obj}`, 'utf16le')), 'UTF-8'],
    ['a.glb', new Uint8Array([...Buffer.from('glTF'), 2, 0, 0, 0, 99]), 'the file is cut short'],
    ['a.obj', CLEAN.obj.replace('f 1', 'f\u00a01'), 'line 6: it starts with an invisible'],
    ['a.gltf', CLEAN.gltf.slice(0, 100), 'not valid glTF'],
    ['a.gltf', gltf({ nodes: [{ mesh: 7 }] }), 'nodes[0].mesh: there is no mesh 7'],
    [
      'a.gltf',
      gltf({ meshes: [{ primitives: [{ attributes: { POSITION: 3 } }] }] }),
      'meshes[0].primitives[0].attributes.POSITION: there is no accessor 3',
    ],
    [
      'a.gltf',
      gltf({ bufferViews: [{ buffer: 0, byteOffset: 12, byteLength: 36 }] }),
      'bufferViews[0] reaches past its buffer',
    ],
    [
      'a.gltf',
      gltf({ nodes: [{ mesh: 0, scale: [1e308, 1, 1], rotation: [9, 9, 9, 9] }] }),
      'is not finite',
    ],
    ['a.gltf', gltf({ nodes: chain(5000) }), 'nested deeper than the limit'],
    [
      'a.gltf',
      gltf({
        extensionsUsed: ['EXT_mesh_gpu_instancing'],
        nodes: [
          { mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 1 } } } },
        ],
        accessors: [
          ...JSON.parse(gltf()).accessors,
          { count: 1_000_001, type: 'VEC3', componentType: 5126 },
        ],
      }),
      'more instances than the limit',
    ],
    [
      'a.gltf',
      gltf({
        nodes: [{ children: [1, 2] }, { mesh: 0 }, { mesh: 0 }],
        accessors: [{ count: 7_500_003, type: 'VEC3', componentType: 5120 }],
      }),
      /^more vertices than the limit of 15000000/,
    ],
    ['a.obj', `v 0 0 0${'\nf '.repeat(5_000_001)}`, 'limit of 5000000 for an OBJ file'],
  ].map(([name, contents, reason]) => ({ name, contents, reason })),
)('$name is refused with: $reason', async ({ name, contents, reason }) => {
  const error = await frozen({ [name]: contents, ...BESIDE }).catch((thrown) => thrown);
  expect(error.name).toBe('InputError');
  expect(error.message).toMatch(reason);
  expect((await frozen({ 'a.txt': CLEAN.txt })).draws).toHaveLength(3);
});

test('a file past the size limit is refused by its size alone', () => {
  expect(() => checkFileSize('a.glb', MAX_FILE_BYTES)).not.toThrow();
  expect(() => checkFileSize('a.glb', MAX_FILE_BYTES + 1)).toThrow('larger than the limit');
});
