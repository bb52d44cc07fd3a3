// What the browser held against a page's shaders and calls.

import type { Problem } from './api.ts';

const MAX_OF_ONE_NAME = 8;
const MAX_MESSAGE_CHARS = 1500;

/** Keeps the first few distinct messages of each name, as a page may repeat them in every frame. */
export class Problems {
  private readonly messages = new Map<Problem['name'], Set<string>>();

  add(name: Problem['name'], message: string): void {
    const known = this.messages.get(name) ?? new Set();
    this.messages.set(name, known);
    const text = message.replaceAll('\0', '').trim();
    if (known.size >= MAX_OF_ONE_NAME) return;
    known.add(text.length > MAX_MESSAGE_CHARS ? `${text.slice(0, MAX_MESSAGE_CHARS)}…` : text);
  }

  has(name: Problem['name']): boolean {
    return this.messages.has(name);
  }

  list(): Problem[] {
    return [...this.messages].flatMap(([name, known]) =>
      [...known].map((message) => ({ name, message })),
    );
  }
}

/** The line of a shader that a log is about, to follow that log. Lines count from 1. */
export function quotedLine(source: string, line: number): string {
  const text = source.split('\n')[line - 1]?.trim();
  return text ? `\nline ${line}: ${text}` : '';
}
