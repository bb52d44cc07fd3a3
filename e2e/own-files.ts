// Small files of the kinds that a person brings to the page.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from '@playwright/test';

export const OBJ =
  'mtllib paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n';
export const MTL = 'newmtl red\nKd 0.9 0.1 0.1\n';

export function saved(name, contents) {
  const file = test.info().outputPath(name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, contents);
  return file;
}

/** Too large to travel in a link. */
export const LARGE_OBJ = `${OBJ}${'# padding\n'.repeat(30_000)}`;

export const BIN = Buffer.from(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer);

/** One triangle, whose corners are in the file `uri`. */
export const gltfOf = (uri) =>
  JSON.stringify({
    asset: { version: '2.0' },
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [
      {
        bufferView: 0,
        componentType: 5126,
        count: 3,
        type: 'VEC3',
        min: [0, 0, 0],
        max: [1, 1, 0],
      },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri, byteLength: 36 }],
  });

/** A scene of models, by their files. */
export const sceneOf = (...files) => ({
  formatVersion: 1,
  size: [64, 64],
  objects: files.map((file, i) => ({ shape: { type: 'model', file }, position: [2 * i, 0, 0] })),
});
