import { present, withCore } from '../core/core.ts';
import type { Capture, CheckOptions, CheckResult } from '../pipeline/capture.ts';
import { judgeCapture, resultOf } from '../pipeline/check.ts';
import { picturesOf } from '../pipeline/verify.ts';
import { readCapture } from './arguments.ts';
import { checkOptions, FLAG } from './options.ts';

export const CHECK_RULES = { sensitivity: FLAG, images: FLAG };

/**
 * Judges a frame from any renderer against the geometry that it was asked to draw. It needs no GPU,
 * no golden image and no tolerance. A malformed argument rejects with an error that names it.
 */
export async function check(capture: Capture, options: CheckOptions = {}): Promise<CheckResult> {
  checkOptions('check', options, CHECK_RULES);
  const checked = readCapture(capture);
  return withCore(async (core, own) => {
    const judged = own(judgeCapture(core, checked));
    const verification = own(present(judged.verification()));
    return {
      ...resultOf(checked, judged, verification),
      ...(options.sensitivity && { blindSpots: judged.blindSpots() }),
      ...(options.images && { images: await picturesOf(verification) }),
    };
  });
}
