import { InputError } from '../core/errors.ts';
import type { CheckResult } from '../pipeline/capture.ts';
import { blindSpotsSentence, findingSentences } from '../report/words.ts';
import { worstPixelSentence } from '../report/worst-pixel.ts';

/** A result in a few lines, for a log or an assertion's message. */
export function explain(result: CheckResult): string {
  if (typeof result?.verdict !== 'string')
    throw new InputError('result: must be what check() resolves to');
  return [
    `${result.verdict}: ${result.reason}`,
    ...findingSentences(result),
    result.verdict === 'fail' && worstPixelSentence(result),
    ...result.notes,
    blindSpotsSentence(result),
  ]
    .filter(Boolean)
    .join('\n');
}
