// Textures, blending, multisampling, lines and points, as the canonical device draws them.

import { Document, NodeIO, TextureInfo } from '@gltf-transform/core';
import { ALL_EXTENSIONS, KHRTextureTransform } from '@gltf-transform/extensions';
import Ajv from 'ajv/dist/2020.js';
import { encode } from 'fast-png';
import jpeg from 'jpeg-js';
import { expect, test } from 'vitest';
import schema from '../../scenes/scene.schema.json';
import { featureFrameOf } from '../pipeline/features.ts';
import { decodeImage } from '../scene/images.ts';
import { summaryOf } from '../scene/open.ts';
import { withFiles } from './support.ts';

const FULL = 188; // a linear 1, as it is displayed
const [RED, GREEN, BLUE, WHITE, BLACK] = [
  [FULL, 0, 0],
  [0, FULL, 0],
  [0, 0, FULL],
  [FULL, FULL, FULL],
  [0, 0, 0],
];
const QUARTERS = encode({
  width: 2,
  height: 2,
  channels: 3,
  data: Uint8Array.of(255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255),
});
const CORNERS = [
  [-1, -1, 0],
  [1, -1, 0],
  [1, 1, 0],
  [-1, 1, 0],
];
const CARD = {
  shape: { type: 'plane', size: [2, 2] },
  rotationDegrees: [90, 0, 0],
  albedo: [1, 1, 1],
  lit: false,
};
const camera = {
  type: 'orthographic',
  eye: [0, 0, 2],
  target: [0, 0, 0],
  halfHeight: 1,
  near: 1,
  far: 4,
};

/** The pixels of a view from -1 to 1, from the top left, with the scene's summary. */
function drawn(objects, files = {}, rest = {}) {
  const json = JSON.stringify({ formatVersion: 1, size: [2, 2], camera, objects, ...rest });
  return withFiles({ 'a.json': json, ...files }, async (scene, _, own) => {
    const { rgba } = own(await featureFrameOf(scene, 0)).predicted();
    const pixels = Array.from({ length: rgba.length / 4 }, (_, i) => [
      ...rgba.subarray(4 * i, 4 * i + 3),
    ]);
    return { pixels, ...summaryOf(scene) };
  });
}

const model = (file, files, rest = {}) =>
  drawn([{ shape: { type: 'model', file }, lit: false, ...rest }], files);

test.each([
  [{}, [RED, GREEN, BLUE, WHITE]],
  [{ offset: [0.5, 0] }, [GREEN, RED, WHITE, BLUE]],
  [{ offset: [0.5, 0], wrap: 'clamp-to-edge' }, [GREEN, GREEN, WHITE, WHITE]],
  [{ offset: [1, 1], wrap: ['mirror-repeat', 'repeat'] }, [GREEN, RED, WHITE, BLUE]],
  // The last level is the mean in linear light, 0.5, and 1/3 is 156 in sRGB.
  [{ repeat: [8, 8] }, Array(4).fill([156, 156, 156])],
  [{ repeat: [9, 9], mipFilter: 'none' }, [RED, GREEN, BLUE, WHITE]],
])('a texture with %j', async (state, pixels) => {
  const objects = [{ ...CARD, texture: { file: 'q.png', ...state } }];
  expect(await drawn(objects, { 'q.png': QUARTERS })).toMatchObject({
    pixels,
    features: ['textures'],
  });
});

// Over 188, with a source of 156 and an alpha of a half.
test.each([
  ['alpha', 172],
  ['additive', 255],
  ['subtract', 110],
  ['multiply', 115],
  ['screen', 229],
  ['min', 156],
  ['max', 188],
  ['none', 156],
])('the blend mode %s gives %i, though its object is listed first', async (blend, level) => {
  const over = { ...CARD, position: [0, 0, 0.5], albedo: [0.5, 0.5, 0.5], opacity: 0.5, blend };
  expect((await drawn([over, CARD])).pixels[0]).toEqual([level, level, level]);
});

test('four samples share a pixel that an edge halves', async () => {
  const half = [{ ...CARD, position: [-1.5, 0, 0] }];
  const { pixels, features } = await drawn(half, {}, { samples: 4 });
  expect([pixels[0], pixels[1], features]).toEqual([[94, 94, 94], BLACK, ['multisampling']]);
});

test('lines and points need no triangle, and a wireframe draws each edge once', async () => {
  const objects = [
    {
      shape: {
        type: 'lines',
        positions: [
          [-1, 0.5, 0],
          [1, 0.5, 0],
        ],
      },
      albedo: [1, 0, 0],
    },
    { shape: { type: 'points', positions: [[0.5, -0.5, 0]], colors: [[0, 0, 1]] } },
  ];
  expect(await drawn(objects)).toMatchObject({
    pixels: [RED, RED, BLACK, BLUE],
    triangles: 0,
    features: ['lines', 'points'],
  });

  const box = (draw) => ({ shape: { type: 'box', size: [1, 1, 1] }, draw });
  const json = JSON.stringify({ formatVersion: 1, objects: [box('lines'), box('points')] });
  const counts = await withFiles({ 'a.json': json }, async (scene, _, own) =>
    own(await featureFrameOf(scene, 0))
      .pass('')
      .draws.map(({ indexCount }) => indexCount),
  );
  expect(counts).toEqual([2 * (12 + 6), 8]);
});

const OBJ = `mtllib paint/m.mtl\r\n${CORNERS.map((at) => `v ${at.join(' ')}\r\n`).join('')}vt 0 0\r\nvt 1 0\r\nvt 1 1\r\nvt 0 1\r\nusemtl a\r\nf 1/1 2/2 3/-2 4/-1\r\n`;
const obj = (map, image, rest) =>
  model(
    'm.obj',
    { 'm.obj': OBJ, 'paint/m.mtl': `newmtl a\r\n${map}\r\n`, 'paint/my q.png': image },
    rest,
  );

test("an OBJ's map_Kd is found from its material file, with its options", async () => {
  expect(await obj('map_Kd my q.png', QUARTERS)).toMatchObject({
    pixels: [RED, GREEN, BLUE, WHITE],
    notes: [],
  });
  expect((await obj('map_Kd -o 0 0.5 0 -clamp on my q.png', QUARTERS)).pixels).toEqual([
    RED,
    GREEN,
    RED,
    GREEN,
  ]);
  expect((await obj('map_Kd my q.png', QUARTERS, { texture: null })).features).toEqual([]);
});

test.each([
  [undefined, 'no such file'],
  ['GIF89a', 'it is neither PNG nor JPEG'],
  [QUARTERS.slice(0, 50), 'it cannot be decoded'],
  ['version https://git-lfs.github.com/spec/v1', 'this is a Git LFS pointer'],
])(
  'a texture that cannot be had is a note in a model, and an error in a scene: %#',
  async (image, reason) => {
    expect(await obj('map_Kd my q.png', image)).toMatchObject({
      features: [],
      notes: [expect.stringContaining(`The texture "paint/my q.png" is left out: ${reason}`)],
    });
    await expect(
      drawn([{ ...CARD, texture: { file: 'q.png' } }], { 'q.png': image }),
    ).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(`q.png: ${reason}`),
      place: { path: 'objects[0].texture.file' },
    });
  },
);

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);

function gltf(image = QUARTERS) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const texture = document
    .createTexture()
    .setImage(image)
    .setMimeType('image/png')
    .setURI('my q.png');
  const material = document.createMaterial().setBaseColorTexture(texture);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', accessor('VEC3', Float32Array.from(CORNERS.flat())))
    .setAttribute('TEXCOORD_0', accessor('VEC2', Float32Array.of(0, 1, 1, 1, 1, 0, 0, 0)))
    .setIndices(accessor('SCALAR', Uint16Array.of(0, 1, 2, 0, 2, 3)))
    .setMaterial(material);
  document
    .createScene()
    .addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  const draw = async () => model('m.glb', { 'm.glb': await io.writeBinary(document) });
  return { document, material, info: material.getBaseColorTextureInfo(), draw };
}

test("a glTF's texture is drawn with its sampler and its transform", async () => {
  const { document, info, draw } = gltf();
  expect((await draw()).pixels).toEqual([RED, GREEN, BLUE, WHITE]);
  const transform = document.createExtension(KHRTextureTransform).createTransform();
  info.setExtension('KHR_texture_transform', transform.setRotation(Math.PI / 2).setOffset([0, 1]));
  expect((await draw()).pixels).toEqual([BLUE, RED, WHITE, GREEN]);
  transform.setRotation(0).setOffset([0.4, 0]);
  info
    .setWrapS(TextureInfo.WrapMode.CLAMP_TO_EDGE)
    .setMagFilter(TextureInfo.MagFilter.NEAREST)
    .setMinFilter(TextureInfo.MinFilter.NEAREST);
  expect((await draw()).pixels).toEqual([GREEN, GREEN, WHITE, WHITE]);
  info.setTexCoord(1);
  expect((await draw()).notes.join()).toContain('no usable texture coordinates');
});

test("a glTF's alpha counts only as its mode says", async () => {
  const { material, draw } = gltf(
    encode({ width: 2, height: 1, channels: 2, data: Uint8Array.of(255, 51, 255, 255) }),
  );
  expect((await draw()).pixels.slice(0, 2)).toEqual([WHITE, WHITE]);
  material.setAlphaMode('MASK');
  expect((await draw()).pixels.slice(0, 2)).toEqual([BLACK, WHITE]);
  material.setAlphaMode('BLEND');
  expect((await draw()).pixels.slice(0, 2)).toEqual([[38, 38, 38], WHITE]);
});

test("a glTF's image is read from beside it, and never downloaded", async () => {
  const { json, resources } = await io.writeJSON(gltf().document);
  const draw = (files) =>
    model('m.gltf', { 'm.gltf': JSON.stringify(json), ...resources, ...files });
  expect((await draw({})).pixels).toEqual([RED, GREEN, BLUE, WHITE]);
  expect((await draw({ 'my q.png': undefined })).notes.join()).toContain(
    '"my q.png" is left out: no such file',
  );
  json.images[0].uri = 'https://example.invalid/q.png';
  expect((await draw({})).notes.join()).toContain('nothing is downloaded');
  json.images[0].uri = `data:image/png;base64,${Buffer.from(QUARTERS).toString('base64')}`;
  expect((await draw({})).pixels).toEqual([RED, GREEN, BLUE, WHITE]);
});

test.each([
  ['grey', { channels: 1, data: Uint8Array.of(9, 200) }, [9, 9, 9, 255, 200, 200, 200, 255]],
  [
    '1-bit grey',
    { channels: 1, depth: 1, data: Uint8Array.of(0x40) },
    [0, 0, 0, 255, 255, 255, 255, 255],
  ],
  [
    '16 bits',
    { channels: 2, depth: 16, data: Uint16Array.of(0x1234, 0xffff, 0xff00, 0x8000) },
    [18, 18, 18, 255, 255, 255, 255, 128],
  ],
  [
    'a palette',
    {
      channels: 1,
      palette: [
        [1, 2, 3, 4],
        [5, 6, 7, 255],
      ],
      data: Uint8Array.of(1, 0),
    },
    [5, 6, 7, 255, 1, 2, 3, 4],
  ],
])('a PNG with %s is decoded', (_, png, rgba) => {
  expect([...decodeImage(encode({ width: 2, height: 1, ...png })).rgba]).toEqual(rgba);
});

test('a JPEG is decoded', () => {
  const data = Uint8Array.from({ length: 4 * 64 }, (_, i) => [200, 100, 50, 255][i % 4]);
  const { rgba, ...size } = decodeImage(jpeg.encode({ width: 8, height: 8, data }, 100).data);
  expect(size).toEqual({ width: 8, height: 8 });
  expect(Math.max(...rgba.map((value, i) => Math.abs(value - data[i])))).toBeLessThanOrEqual(2);
});

test('an image that not every device takes is reduced, with a note', async () => {
  const wide = encode({
    width: 4100,
    height: 1,
    channels: 1,
    data: new Uint8Array(4100).fill(255),
  });
  expect(await drawn([{ ...CARD, texture: { file: 'w.png' } }], { 'w.png': wide })).toMatchObject({
    pixels: Array(4).fill(WHITE),
    notes: ['Large textures are reduced to at most 1025 texels a side.'],
  });
});

const validate = new Ajv().compile(schema);

test.each([
  [{ texture: {} }, 'needs a "file" or a "pattern"'],
  [{ texture: { pattern: 'noise', wrap: 'clamp' } }, 'clamp-to-edge'],
  [{ texture: { pattern: 'noise', size: [4096, 1] } }, 'texture.size'],
  [{ blend: 'add' }, 'additive'],
  [{ opacity: 2 }, 'opacity'],
  [{ draw: 'wire' }, 'lines'],
  [{ shape: { type: 'lines', positions: [[0, 0, 0]] } }, 'two positions'],
  [{ shape: { type: 'points', positions: [] } }, 'needs a position'],
])('the schema and the core both refuse an object with %j', async (keys, words) => {
  const objects = [{ ...CARD, ...keys }];
  expect(validate({ formatVersion: 1, objects })).toBe(false);
  await expect(drawn(objects)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(words),
  });
});

test('what a device cannot draw as asked is refused', async () => {
  await expect(drawn([CARD], {}, { samples: 2 })).rejects.toThrow('must be 1 or 4');
  const shape = { type: 'mesh', positions: CORNERS.slice(1) };
  await expect(drawn([{ shape, texture: { pattern: 'noise' } }])).rejects.toThrow(
    'no texture coordinates',
  );
  await expect(drawn([{ shape: { ...shape, type: 'lines' } }])).rejects.toThrow('in pairs');
});
