import type { CaptureVerification, Core, Verification } from '../core/core.ts';
import { type JudgedRun, REPORT_FORMAT_VERSION } from '../report/types.ts';
import type { Capture, CheckResult } from './capture.ts';
import { judgedOf, worstReports } from './verify.ts';

/** The capture has been through `readCapture`. The caller deletes the result. */
export function judgeCapture(core: Core, capture: Capture): CaptureVerification {
  return new core.CaptureVerification(
    capture,
    JSON.stringify({ api: capture.api, ...capture.profile }),
  );
}

export function resultOf(
  capture: Capture,
  check: CaptureVerification,
  verification: Verification,
): CheckResult {
  const { api, width, height, draws, notes = [], skipped = [] } = capture;
  const summary: Pick<
    CheckResult,
    'profile' | 'assumedProfile' | 'judged' | 'notes' | 'triangles'
  > = JSON.parse(check.summary());
  const judged = judgedOf(verification);
  for (const found of judged.diagnosis.flatMap((finding) => finding.draws ?? [])) {
    const name = draws[found.index]?.name;
    if (name) found.name = name;
  }
  const pixels = worstReports(verification);
  const ids = new Set(pixels.flatMap(({ device, predicted }) => [device.id, predicted.id]));
  const objects = draws.flatMap(({ id, name }) => (name && ids.has(id) ? [[id, name]] : []));
  const leftOut = skipped.map(({ object, reason }) => `${object} was left out, because ${reason}.`);
  return {
    formatVersion: REPORT_FORMAT_VERSION,
    ...judged,
    unexplained: judged.gates.exact.unexplained,
    api,
    width,
    height,
    ...summary,
    notes: [...leftOut, ...notes, ...judged.notes, ...summary.notes],
    pixels,
    ...(objects.length > 0 && { objects: Object.fromEntries(objects) }),
  };
}

/** The result as one of a report's runs. */
export function runOf(name: string, capture: Capture, result: CheckResult): JudgedRun {
  const { images: _, formatVersion: __, ...rest } = result;
  const adapter = capture.profile?.adapter ?? {
    software: false,
    description: 'an unrecorded adapter',
  };
  return { scene: name, tick: 0, adapter, ...rest, plantedFault: null };
}
