import { Document, NodeIO } from '@gltf-transform/core';
import {
  ALL_EXTENSIONS,
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
} from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';
import { expect, test } from 'vitest';
import { frozen } from './support.ts';

const SQUARE = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];

await MeshoptEncoder.ready;
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
  'draco3d.encoder': await draco.createEncoderModule(),
  'meshopt.encoder': MeshoptEncoder,
});

/** A unit square under a parent node. */
function square() {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) =>
    document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', accessor('VEC3', new Float32Array(SQUARE)))
    .setIndices(accessor('SCALAR', new Uint16Array([0, 1, 2, 0, 2, 3])));
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
  const parent = document.createNode().addChild(node);
  document.createScene().addChild(parent);
  return { document, accessor, primitive, node, parent };
}

async function load({ document }) {
  return frozen({ 'model.GLB': await io.writeBinary(document) });
}

/** The distinct values of one vertex attribute: 0 position, 1 normal, 2 colour. */
function distinct({ vertices }, attribute) {
  const values = new Set();
  for (let at = 3 * attribute; at < vertices.length; at += 9) {
    values.add(
      [...vertices.subarray(at, at + 3)].map((value) => Math.round(value * 100) / 100).join(),
    );
  }
  return [...values].sort();
}

const CORNERS = ['0,0,0', '0,1,0', '1,0,0', '1,1,0'];

test('a mirrored node in a hierarchy keeps its front', async () => {
  const model = square();
  model.parent.setTranslation([0, 0, 2]);
  model.node.setScale([-2, 1, 1]);
  const frame = await load(model);
  expect(distinct(frame, 0)).toEqual(['-2,0,2', '-2,1,2', '0,0,2', '0,1,2']);
  expect(distinct(frame, 1)).toEqual(['0,0,1']);
  expect(frame.draws[0].cull).toBe('back');
});

test.each([
  ['Draco', ({ document }) => document.createExtension(KHRDracoMeshCompression).setRequired(true)],
  ['meshopt', ({ document }) => document.createExtension(EXTMeshoptCompression).setRequired(true)],
  ['sparse', ({ primitive }) => primitive.getAttribute('POSITION').setSparse(true)],
  [
    'quantized',
    ({ document, primitive, accessor }) => {
      document.createExtension(KHRMeshQuantization).setRequired(true);
      primitive.setAttribute(
        'POSITION',
        accessor(
          'VEC3',
          Int16Array.from(SQUARE, (x) => 32767 * x),
        ).setNormalized(true),
      );
    },
  ],
])('%s accessors decode', async (_, change) => {
  const model = square();
  change(model);
  const frame = await load(model);
  expect(frame.indices).toHaveLength(6);
  expect(distinct(frame, 0)).toEqual(CORNERS);
});

test('base and vertex colours are kept, and a texture is noted', async () => {
  const model = square();
  const texture = model.document
    .createTexture()
    .setImage(new Uint8Array(8))
    .setMimeType('image/png');
  model.primitive
    .setMaterial(
      model.document
        .createMaterial()
        .setBaseColorFactor([0.5, 0.25, 1, 1])
        .setBaseColorTexture(texture)
        .setDoubleSided(true),
    )
    .setAttribute(
      'COLOR_0',
      model
        .accessor('VEC4', new Uint8Array(Array(4).fill([255, 51, 0, 255]).flat()))
        .setNormalized(true),
    );
  const frame = await load(model);
  expect(frame.draws[0]).toMatchObject({ albedo: [0.5, 0.25, 1], cull: 'none' });
  expect(distinct(frame, 2)).toEqual(['1,0.2,0']);
  expect(frame.notes).toContainEqual(
    expect.stringContaining('The texture "images[0]" is left out'),
  );
});

test('a skin follows its joints and not its node, and a morph is left at rest', async () => {
  const model = square();
  const { document, accessor, primitive, node, parent } = model;
  const joint = document.createNode().setTranslation([0, 0, 3]);
  parent.addChild(joint);
  const inverseBind = accessor(
    'MAT4',
    new Float32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -3, 1]),
  );
  node
    .setTranslation([5, 0, 0])
    .setSkin(document.createSkin().addJoint(joint).setInverseBindMatrices(inverseBind));
  primitive
    .setAttribute('JOINTS_0', accessor('VEC4', new Uint8Array(16)))
    .setAttribute(
      'WEIGHTS_0',
      accessor('VEC4', new Float32Array(Array(4).fill([1, 0, 0, 0]).flat())),
    )
    .addTarget(
      document
        .createPrimitiveTarget()
        .setAttribute('POSITION', accessor('VEC3', new Float32Array(SQUARE))),
    );
  expect(distinct(await load(model), 0)).toEqual(CORNERS);
});

test('each instance is drawn', async () => {
  const model = square();
  const instances = model.document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
  instances.setAttribute(
    'TRANSLATION',
    model.accessor('VEC3', new Float32Array([0, 0, 0, 0, 0, 1, 0, 0, 2])),
  );
  model.node.setExtension('EXT_mesh_gpu_instancing', instances);
  const frame = await load(model);
  expect(frame.draws).toHaveLength(3);
  expect(distinct(frame, 0)).toContain('1,1,2');
});

test.each([
  ['the hierarchy has a cycle', ({ json }) => Object.assign(json.nodes[0], { children: [1] })],
  ['"gone.bin" was not found', ({ json }) => Object.assign(json.buffers[0], { uri: 'gone.bin' })],
  [
    'nothing is downloaded',
    ({ json }) => Object.assign(json.buffers[0], { uri: 'https://example.invalid/a.bin' }),
  ],
  [
    'EXT_unheard_of is not supported',
    ({ json }) => Object.assign(json, { extensionsRequired: ['EXT_unheard_of'] }),
  ],
  [
    'is cut short',
    ({ resources }) =>
      Object.assign(resources, { 'buffer.bin': resources['buffer.bin'].slice(0, 20) }),
  ],
  ['accessors[0] reaches past', ({ json }) => Object.assign(json.accessors[0], { count: 2e9 })],
])('a broken file is refused: %s', async (message, damage) => {
  const file = await io.writeJSON(square().document, { basename: 'buffer' });
  damage(file);
  const loading = frozen({ 'a.gltf': JSON.stringify(file.json), ...file.resources });
  await expect(loading).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});
