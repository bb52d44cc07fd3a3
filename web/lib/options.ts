// Checks the options that a user gives to the library.

import { InputError } from '../core/errors.ts';
import type { PageOptions } from '../record/api.ts';

export interface RecordingOptions {
  /** Shows the page the device's own capabilities, in place of the fixed set. */
  native?: boolean;
  /** Seeds `Math.random`. A whole number from 0 to 2³² − 1. */
  seed?: number;
  /**
   * Stops `Date`, `performance.now`, the timestamp of animation frames and `document.timeline` at
   * this many milliseconds after the page was opened. `true` is 0.
   */
  clock?: number | boolean;
}

export const MAX_SEED = 2 ** 32 - 1;
export const MAX_CLOCK_MS = 1e14;

/** A test of an option's value, and the words for what passes. */
export type Rule = [(value: unknown) => boolean, string];
export type Rules<Options> = Record<keyof Options, Rule>;

export const isFrom = (value: unknown, least: number, most: number): boolean =>
  typeof value === 'number' && value >= least && value <= most;

export const FLAG: Rule = [(value) => typeof value === 'boolean', 'true or false'];

export const wholeFrom = (least: number): Rule => [
  (value) => Number.isInteger(value) && Number(value) >= least,
  `a whole number from ${least}`,
];

function shown(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (Array.isArray(value)) return `[${value.map(shown).join(', ')}]`;
  if (typeof value === 'function') return 'a function';
  return value === Object(value) ? 'an object' : String(value);
}

/** `hints` are for options that a user may expect, and that are not there. */
export function checkOptions<Options>(
  owner: string,
  options: unknown,
  rules: Rules<Options>,
  hints = new Map<string, string>(),
): Options {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new InputError(`${owner}: the options must be an object, not ${shown(options)}`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      const hint = hints.get(name) ?? `The options are ${Object.keys(rules).join(', ')}.`;
      throw new InputError(`${owner}: there is no option "${name}". ${hint}`);
    }
    const [isValid, wanted] = rules[name as keyof Options];
    if (value !== undefined && !isValid(value))
      throw new InputError(`${owner}: ${name} must be ${wanted}, not ${shown(value)}`);
  }
  return options as Options;
}

export function pageOptionsOf(owner: string, options: unknown): PageOptions {
  const {
    native = false,
    seed,
    clock = false,
  } = checkOptions<RecordingOptions>(owner, options, {
    native: FLAG,
    seed: [
      (value) => Number.isInteger(value) && isFrom(value, 0, MAX_SEED),
      `a whole number from 0 to ${MAX_SEED}`,
    ],
    clock: [
      (value) => typeof value === 'boolean' || isFrom(value, 0, MAX_CLOCK_MS),
      'true, false or the milliseconds since the page was opened',
    ],
  });
  return { native, seed, clock: clock === false ? undefined : clock === true ? 0 : clock };
}
