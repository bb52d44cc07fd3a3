// How a command ends when it is not left to finish. On exit, Playwright kills the browsers that it
// started, and removes their profiles.

import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import { complain, EXIT_STATUS } from './output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const CLOSING_MS = 3000;

/** As a shell reports a program that the signal ended. */
function exitBy(signal: NodeJS.Signals): never {
  process.exit(128 + (constants.signals[signal] ?? 13));
}

/**
 * For as long as a browser runs, until the result is called. At other times a signal is left to end
 * the process by itself, which it does even in the middle of a long computation.
 */
export function exitOnSignals(): () => void {
  const exit = (signal: NodeJS.Signals): void => exitBy(signal);
  for (const signal of SIGNALS) process.on(signal, exit);
  return () => {
    for (const signal of SIGNALS) process.off(signal, exit);
  };
}

/**
 * The result comes last, so if its reader has gone the command finishes its files and keeps its
 * status. Progress comes all along, so if its reader has gone the command stops.
 */
export function watchPipes(): void {
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE') return;
    complain(`could not write to standard output: ${message}`);
    process.exit(EXIT_STATUS.error);
  });
  process.stderr.on('error', () => exitBy('SIGPIPE'));
}

/** One that hangs is not waited for. `exitWhenWritten` ends it. */
export async function closeBrowser(browser: Browser): Promise<void> {
  await Promise.race([browser.close().catch(() => {}), delay(CLOSING_MS, null, { ref: false })]);
}

/** A browser that hangs, or a server that refused us, would keep the process alive. */
export async function exitWhenWritten(): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.writableLength > 0) await new Promise((flushed) => stream.write('', flushed));
  }
  await delay(0); // for a write that failed to say so
  process.exit();
}
