// The text around a person's expression: ranges as NAME=LOW..HIGH, and the place of an error.

import { InputError } from '../core/errors.ts';
import type { InputRange } from './types.ts';

export function readBound(text: string): number {
  const value = Number(text.trim() || Number.NaN);
  if (Number.isFinite(value)) return value;
  throw new InputError(
    `"${text}" is not a number${text.includes(',') ? '; write a decimal point, not a comma' : ''}`,
  );
}

export function readRange(text: string): InputRange {
  const [, name, low, high] = /^\s*(\w+)\s*=(.*?[^.])\.\.(.*)$/.exec(text) ?? [];
  if (!name || !low || !high) throw new InputError(`write a range like x=-1..1, not "${text}"`);
  return { name, low: readBound(low), high: readBound(high) };
}

export function writeRange({ name, low, high }: InputRange): string {
  return `${name}=${low}..${high}`;
}

/** The characters that an error from the parser is about, counted from 0, without the last. */
export function columnsOf(message: string): { from: number; to: number } | undefined {
  const [, first, last = first] = /^columns? (\d+)(?:-(\d+))?: /.exec(message) ?? [];
  return first ? { from: Number(first) - 1, to: Number(last) } : undefined;
}
