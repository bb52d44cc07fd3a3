// Completes the lab's shader templates for one pass of a job.

import ownGlsl from '../../../shaders/own.glsl?raw';
import ownWgsl from '../../../shaders/own.wgsl?raw';
import glsl from '../../../shaders/probe.glsl?raw';
import wgsl from '../../../shaders/probe.wgsl?raw';
import computeWgsl from '../../../shaders/probe-compute.wgsl?raw';
import drawWgsl from '../../../shaders/probe-draw.wgsl?raw';
import type { Job, Pass } from './types.ts';

/** The width of the input texture, as the templates have it. */
export const WORDS_ACROSS = 2048;

/** The inputs after a leading zero, padded to whole rows. */
export function inputTexels({ inputs }: Job): { texels: Uint32Array<ArrayBuffer>; rows: number } {
  const rows = Math.ceil((1 + inputs.length) / WORDS_ACROSS);
  const texels = new Uint32Array(rows * WORDS_ACROSS);
  texels.set(inputs, 1);
  return { texels, rows };
}

/** A sample of several pixels has a workgroup to itself. */
export function groupWidth({ sampleSidePx }: Job): number {
  return sampleSidePx > 1 ? sampleSidePx : 64;
}

function completed(template: string, job: Job, pass: Pass, more: Record<string, string>): string {
  const words: Record<string, string> = {
    CLIP: pass.clip,
    VARYING: pass.varying,
    DECLARATIONS: job.declarations,
    HEIGHT: `${job.height}`,
    SAMPLE_SIDE: `${job.sampleSidePx}u`,
    SAMPLES_ACROSS: `${job.width / job.sampleSidePx}u`,
    INPUTS_PER_SAMPLE: `${job.inputsPerSample}u`,
    ...Object.fromEntries([0, 1, 2, 3].map((i) => [`RESULT_${i}`, pass.results[i] ?? '0.0'])),
    ...more,
  };
  return template.replace(/\b[A-Z][A-Z_0-9]+\b/g, (word) => words[word] ?? word);
}

export function probeWgsl(job: Job, pass: Pass): string {
  if (job.declarations) return completed(ownWgsl, job, pass, { GROUP_WIDTH: `${groupWidth(job)}` });
  const enabled = [job.half && 'f16', job.feature].filter(Boolean);
  return [
    ...enabled.map((feature) => `enable ${feature};`),
    `alias Number = ${job.half ? 'f16' : 'f32'};`,
    completed(wgsl + (job.compute ? computeWgsl : drawWgsl), job, pass, {
      GROUP_WIDTH: `${groupWidth(job)}`,
      INVARIANT: pass.invariant ? '@invariant' : '',
    }),
  ].join('\n');
}

export function probeGlsl(job: Job, pass: Pass): [vertex: string, fragment: string] {
  const text = completed(glsl, job, pass, {
    INVARIANT: pass.invariant ? 'invariant gl_Position;' : '',
    NUMBER: job.half ? 'mediump float' : 'float',
  });
  const fragment = job.declarations ? completed(ownGlsl, job, pass, {}) : text;
  return [`#version 300 es\n#define VERTEX_STAGE\n${text}`, `#version 300 es\n${fragment}`];
}
