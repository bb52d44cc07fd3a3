// The ranges of a person's expression, as NAME=LOW..HIGH.

import { InputError } from '../../core/errors.ts';
import type { InputRange } from './types.ts';

export function readBound(text: string): number {
  const value = Number(text.trim() || Number.NaN);
  if (Number.isFinite(value)) return value;
  throw new InputError(
    `"${text}" is not a number${text.includes(',') ? '; write a decimal point, not a comma' : ''}`,
  );
}

export function readRange(text: string): InputRange {
  const [, name, low, high] = /^\s*([^\s=]+)\s*=(.*?[^.])\.\.(.*)$/.exec(text) ?? [];
  if (!name || !low || !high) throw new InputError(`write a range like x=-1..1, not "${text}"`);
  return { name, low: readBound(low), high: readBound(high) };
}

export function writeRange({ name, low, high }: InputRange): string {
  return `${name}=${low}..${high}`;
}

/** Whether it is the range of this input, or of the vector or matrix that the input is a part of. */
export function covers({ name }: InputRange, input: string): boolean {
  return name === input || name === input.split(/[.[]/)[0];
}
