// Checks what toMatchRender is given.

import { inspect } from 'node:util';
import { InputError } from '../../core/errors.ts';
import { checkOptions, isFrom, type Rules } from '../options.ts';
import type { Subject } from './canvas.ts';
import { FAULT_NAMES, type FaultName } from './faults.ts';

export type SnapshotName = string | readonly string[];

export interface RenderOptions {
  /** Faults that do not fail this assertion. */
  allow?: readonly FaultName[];
  /** Milliseconds to wait for a stable frame, without the time for recording and replaying. */
  timeout?: number;
}

/** Twice this still fits a timer. */
const MAX_TIMEOUT_MS = 1e9;

const isName = (value: unknown): value is SnapshotName =>
  typeof value === 'string' ||
  (Array.isArray(value) &&
    value.length > 0 &&
    value.every((part) => part && typeof part === 'string'));

const RULES: Rules<RenderOptions & { name?: SnapshotName }> = {
  allow: [
    (value) => Array.isArray(value) && value.every((name) => FAULT_NAMES.includes(name)),
    `a list of ${FAULT_NAMES.map((name) => `'${name}'`).join(', ')}`,
  ],
  timeout: [
    (value) => isFrom(value, 0, MAX_TIMEOUT_MS),
    'a number of milliseconds, or 0 for no limit',
  ],
  name: [isName, 'a string or a list of path segments'],
};

const hint = (names: string[], text: (name: string) => string): [string, string][] =>
  names.map((name) => [name, text(name)]);

const HINTS = new Map([
  ...hint(
    ['seed', 'clock', 'native'],
    (name) => `It must be set before the page loads: test.use({ recording: { ${name}: … } }).`,
  ),
  ...hint(
    ['threshold', 'maxDiffPixels', 'maxDiffPixelRatio'],
    () => 'The picture is the same on every machine, so it is compared with no tolerance.',
  ),
]);

export function subjectOf(received: unknown): Subject {
  const has = (method: string): boolean => typeof Object(received)[method] === 'function';
  if (has('mainFrame') || has('elementHandles')) return received as Subject;
  throw new InputError(
    `toMatchRender takes a Locator or a Page, not ${inspect(received, { depth: -1, maxStringLength: 60 })}`,
  );
}

export function optionsOf(
  first: unknown,
  second: unknown,
): RenderOptions & { name?: SnapshotName } {
  const isNamed = typeof first !== 'object' || Array.isArray(first) || second !== undefined;
  const given = isNamed ? second : first;
  const options = checkOptions('toMatchRender', given === undefined ? {} : given, RULES, HINTS);
  if (!isNamed || first === undefined) return options;
  return { ...options, ...checkOptions('toMatchRender', { name: first }, RULES) };
}
