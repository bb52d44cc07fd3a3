// Joins the pipeline's shader files. They hold only correct code; a fault is an edit to their text.

import sceneWgsl from '../../../shaders/scene.wgsl?raw';
import { MOST_GROUPS } from './passes.ts';
import type { DiceSetup } from './types.ts';

const FILES = import.meta.glob<string>('./*.wgsl', {
  base: '../../../shaders/dice',
  query: '?raw',
  import: 'default',
  eager: true,
});

/** For each stage, one small mistake. */
const FAULTS: Record<string, [string, string]> = {
  cull: [
    'plans[t] = plan;',
    'plans[t] = plan; if (t == frame.taskCount / 2) { plans[t].culled ^= 1; }',
  ],
  merge: ['.cellsWanted, wanted)', '.cellsWanted, wanted + u32(side == 0))'],
  rates: [
    'let rates = ratesAt(mergedSidesOf(task), scaleDrop(scale));',
    'let rates = ratesAt(mergedSidesOf(task), scaleDrop(scale) + 32);',
  ],
  offsets: [
    'plans[t].firstCell = sum.y;',
    'plans[t].firstCell = sum.y + u32(t + 1 == frame.taskCount);',
  ],
  reuse: ['lastVertices[old.firstVertex + i]', 'lastVertices[old.firstVertex + max(i, 1u)]'],
  dice: ['Point(p.x, p.y, p.z)', 'Point(p.x + i32(plan.firstVertex + index == 1), p.y, p.z)'],
  descriptors: [
    'packNormal(normal), u32',
    'packNormal(normal) ^ u32(plan.firstCell + index == 0), u32',
  ],
  project: [
    'screen[i] = project(unpacked(vertices[i]));',
    'screen[i] = project(unpacked(vertices[i])); screen[i].x += i32(i == 0);',
  ],
  bin: ['vec2(key, tileAt(low.xy))', 'vec2(key, tileAt(high))'],
  sort: ['gap > 0; gap /= 2', 'gap > u32(run == 4); gap /= 2'],
  raster: ['let p = pixel * 256 + 128;', 'let p = pixel * 256 + 127;'],
  draw: ['vec4f(color, here.albedoAndId.w)', 'vec4f(color * 1.001, here.albedoAndId.w)'],
};

export const STAGES = Object.keys(FAULTS);

function joined(names: string[]): string {
  return names.map((name) => FILES[`./${name}.wgsl`]).join('\n');
}

export interface DiceShaders {
  compute: string;
  draw: string;
}

export function diceShaders(
  setup: DiceSetup,
  lightSlots: number,
  hasF16: boolean,
  fault?: string,
): DiceShaders {
  const files = joined([
    'layout',
    'buffers',
    'fixed-point',
    'plan',
    'scan',
    'dice',
    setup.mode,
    'reuse',
    'bin',
    'raster',
  ]);
  const compute = `const MOST_GROUPS = ${MOST_GROUPS}u;\n${files}`;
  const draw = `${hasF16 ? 'enable f16; alias Half = f16;' : 'alias Half = f32;'}
const LIGHT_SLOTS = ${lightSlots};
const LATTICE_STEP = 0x1p${Math.log2(setup.latticeStep)};
const CHECKER = ${setup.checker};
${sceneWgsl}${joined(['layout', 'draw'])}`;
  if (!fault) return { compute, draw };
  const edit = FAULTS[fault];
  if (!edit || !(compute + draw).includes(edit[0]))
    throw new Error(`no fault can be planted in "${fault}"`);
  return { compute: compute.replace(...edit), draw: draw.replace(...edit) };
}

/** Each buffer's binding, by its name. */
export function bindingsOf(code: string): Map<string, number> {
  const found = code.matchAll(/@binding\((\d+)\) var<[^>]+> (\w+)/g);
  return new Map([...found].map(([, binding, name = '']) => [name, Number(binding)]));
}
