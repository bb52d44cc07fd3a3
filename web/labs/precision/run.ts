// Carries jobs from the lab to a device, and their results back.

import { type Lab, withCore } from '../../core/core.ts';
import { isInputError, messageOf } from '../../core/errors.ts';
import type { Backend } from '../../gpu/backend.ts';
import { WebGl2Backend } from '../../gpu/webgl2.ts';
import { WebGpuBackend } from '../../gpu/webgpu.ts';
import { type Formula, type Job, LANGUAGES, type Outline, type ProbeResults } from './types.ts';
import { runOnWebGl2 } from './webgl2.ts';
import { runOnWebGpu } from './webgpu.ts';

function runJob(backend: Backend, job: Job): Promise<Uint32Array> {
  if (backend instanceof WebGpuBackend) return runOnWebGpu(backend.device, job);
  if (backend instanceof WebGl2Backend) return runOnWebGl2(backend.gl, job);
  throw new Error('this back end cannot run probes');
}

/** A shader that fails loses its own entry alone. A lost device ends the run. */
async function runLab(
  lab: Lab,
  backend: Backend,
  onStep?: (step: string) => void,
): Promise<ProbeResults> {
  const total = lab.remaining();
  while (lab.remaining() > 0) {
    void onStep?.(`Probe ${total - lab.remaining() + 1} of ${total}: ${lab.nextName()}`);
    const jobs: Job[] = lab.jobs();
    const bits: Uint32Array[] = [];
    try {
      for (const job of jobs) bits.push(await runJob(backend, job));
    } catch (error) {
      if (backend.lost || isInputError(error)) throw error;
      lab.giveUp(messageOf(error));
      continue;
    }
    lab.observe(bits);
  }
  return JSON.parse(lab.report());
}

export function probeAll(backend: Backend, onStep?: (step: string) => void): Promise<ProbeResults> {
  const has = (feature: GPUFeatureName): boolean =>
    backend instanceof WebGpuBackend && backend.device.features.has(feature);
  return withCore((core, own) =>
    runLab(
      own(new core.Lab(LANGUAGES[backend.api], has('shader-f16'), has('subgroups'))),
      backend,
      onStep,
    ),
  );
}

/** Needs no GPU. Throws an InputError for a bad text or range. */
export function outlineOf({ text, ranges }: Formula): Promise<Outline> {
  return withCore((core) => JSON.parse(core.outlineOf(text, ranges)));
}

export async function probeExpression(
  backend: Backend,
  { text, ranges }: Formula,
): Promise<ProbeResults> {
  const language = LANGUAGES[backend.api];
  try {
    return await withCore((core, own) =>
      runLab(own(core.expressionLab(language, text, ranges)), backend),
    );
  } catch (error) {
    if (!isInputError(error)) throw error;
    return { verdict: 'error', language, reason: error.message, refused: true };
  }
}
