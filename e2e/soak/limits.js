// The largest models that the limits allow are verified, and the next larger ones are refused.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../web/tools/shell.js';

const COLUMNS = 2000;

/** A rippled sheet of `triangles`, whose neighbours share their vertices. */
function sheet(triangles) {
  const rows = Math.ceil(triangles / 2 / COLUMNS);
  const positions = new Float32Array(3 * (rows + 1) * (COLUMNS + 1));
  for (let i = 0; i < positions.length / 3; i++) {
    const [x, y] = [(i % (COLUMNS + 1)) / COLUMNS, Math.floor(i / (COLUMNS + 1)) / rows];
    positions.set([x, y, 0.05 * Math.sin(9 * x) * Math.cos(7 * y)], 3 * i);
  }
  const corners = [0, 1, COLUMNS + 2, 0, COLUMNS + 2, COLUMNS + 1];
  const indices = new Uint32Array(3 * triangles).map((_, i) => {
    const cell = Math.floor(i / 6);
    return cell + Math.floor(cell / COLUMNS) + corners[i % 6];
  });
  return { positions, indices };
}

/** Vertices that no triangle uses bring their number up to `vertices`. */
function writeGltf(folder, triangles, vertices) {
  const { positions, indices } = sheet(triangles);
  const all = new Float32Array(vertices ? 3 * vertices : positions.length);
  all.set(positions);
  const arrays = Object.entries({ 'positions.bin': all, 'indices.bin': indices });
  for (const [name, array] of arrays) writeFileSync(join(folder, name), array);
  const model = {
    asset: { version: '2.0' },
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [
      { bufferView: 0, count: all.length / 3, type: 'VEC3', componentType: 5126 },
      { bufferView: 1, count: indices.length, type: 'SCALAR', componentType: 5125 },
    ],
    bufferViews: arrays.map(([, { byteLength }], buffer) => ({ buffer, byteLength })),
    buffers: arrays.map(([uri, { byteLength }]) => ({ uri, byteLength })),
  };
  writeFileSync(join(folder, 'model.gltf'), JSON.stringify(model));
  return 'model.gltf';
}

function writeObj(folder, triangles) {
  const { positions, indices } = sheet(triangles);
  const file = join(folder, 'model.obj');
  writeFileSync(file, '');
  for (const [keyword, values, spelt] of [
    ['v', positions, (value) => value.toFixed(6)],
    ['f', indices, (index) => index + 1],
  ]) {
    for (let start = 0; start < values.length; start += 3 * COLUMNS) {
      const words = Array.from(values.subarray(start, start + 3 * COLUMNS), spelt);
      const lines = words.map((word, i) => (i % 3 === 0 ? `\n${keyword} ${word}` : word));
      appendFileSync(file, lines.join(' '));
    }
  }
  return 'model.obj';
}

const CASES = [
  { write: writeGltf, triangles: 12_000_001, refusal: /triangles than the limit/ },
  { write: writeGltf, triangles: 2, vertices: 15_000_001, refusal: /vertices than the limit/ },
  { write: writeObj, triangles: 5_000_001, refusal: /triangles than the limit/ },
  { write: writeGltf, triangles: 12_000_000, vertices: 15_000_000 },
  // The most that are shaded flat, with three vertices each.
  { write: writeGltf, triangles: 5_000_000 },
  { write: writeObj, triangles: 5_000_000 },
];

export function limits() {
  for (const { write, triangles, vertices, refusal } of CASES) {
    const folder = mkdtempSync(join(tmpdir(), 'rasterproof-'));
    try {
      const model = write(folder, triangles, vertices);
      const { status, stdout, stderr } = spawnSync(
        process.execPath,
        [join(root, 'web/cli/rasterproof.js'), 'verify', model, '--timeout', '3000', '--json'],
        { cwd: folder, encoding: 'utf8' },
      );
      console.log(`${model} of ${triangles} triangles: status ${status}`);
      assert.equal(status, refusal ? 2 : 0, stderr);
      if (refusal) assert.match(stderr, refusal);
      else assert.equal(JSON.parse(stdout).runs[0].triangles, triangles);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
