import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Script } from 'node:vm';
import type { Page } from 'playwright-core';
import { InputError, messageOf } from '../core/errors.ts';
import type { Size } from '../core/types.ts';
import {
  causeOf,
  DEFAULT_TIMEOUT_MS,
  PATIENCE_MS,
  POLL_MS,
  pause,
  type TakenRecording,
  takeRecording,
  within,
} from '../lib/page-recorder.ts';
import { startRecording } from '../lib/record.ts';
import { adapterName, counted } from '../report/words.ts';
import { withDriver } from './driver.ts';
import { closeBrowser } from './ending.ts';
import { OutFolder, print, progress } from './output.ts';
import { locatePage, type PageSource, withPageUrl } from './page-address.ts';
import { isRecording } from './recordings.ts';
import {
  launchStack,
  mayHaveHardware,
  STACKS,
  type StackChoice,
  type StackName,
} from './stacks.ts';

export interface RecordOptions {
  out: string;
  stack: StackChoice;
  size: Size;
  canvas?: string;
  waitFor?: string;
  native?: boolean;
  seed?: number;
  /** In milliseconds. */
  clock?: number;
  /** In seconds, for each step. */
  timeout?: number;
}

const MAX_VIEWPORT_PX = 8192;
const MAX_PROBLEMS_SHOWN = 3;

/** The folder of `out`. What is wrong with it is found before a browser starts. */
function folderFor(out: string, source: PageSource): OutFolder {
  const folder = new OutFolder(dirname(out));
  const existing = statSync(out, { throwIfNoEntry: false });
  if (out === '' || /[/\\]$/.test(out) || existing?.isFile() === false)
    throw new InputError(`--out: "${out}" does not name a file`);
  const input = 'file' in source ? statSync(source.file) : undefined;
  if (existing && existing.dev === input?.dev && existing.ino === input.ino)
    throw new InputError(`--out: ${out} is the page itself`);
  // It may be a file that the page loads, from a server that we know nothing of.
  if (existing?.size && !isRecording(out))
    throw new InputError(
      `--out: ${out} is not a recording, so it is not replaced. Give a name that ends in .rprec.`,
    );
  return folder;
}

/** A script that gives the expression's truth, or the text of what it threw. */
function testOf(expression: string): string {
  const script = `(async () => { try { return Boolean(await (${expression.replace(/[\s;]+$/, '')}
    )); } catch (error) { return String(error); } })()`;
  try {
    new Script(script); // parsed, and never run here
  } catch (error) {
    throw new InputError(`--wait-for: not a JavaScript expression: ${messageOf(error)}`);
  }
  return script;
}

/** It may throw for a while, as `app.ready` does until the page has made `app`. */
async function waitUntil(page: Page, expression: string, timeoutMs?: number): Promise<void> {
  const [script, limitMs] = [testOf(expression), timeoutMs ?? DEFAULT_TIMEOUT_MS];
  const task = `waiting for "${expression}" to be true`;
  const end = Date.now() + limitMs;
  for (let throwingMs = 0; ; await pause(POLL_MS)) {
    const evaluating = page.evaluate<boolean | string>(script).catch((error: unknown) => {
      if (page.isClosed() || /crashed/.test(messageOf(error))) throw new Error(causeOf(error));
      return false; // the page is on its way to another address
    });
    const result = await within(limitMs, task, evaluating);
    if (result === true) return;
    throwingMs = result === false ? 0 : throwingMs + POLL_MS;
    const late = Date.now() >= end;
    if (result !== false && (late || throwingMs >= (timeoutMs ?? PATIENCE_MS)))
      throw new InputError(`--wait-for: "${expression}" throws ${result}`);
    if (late) throw new Error(`timed out after ${limitMs / 1000} s ${task}`);
  }
}

async function load(page: Page, url: string, limitMs: number): Promise<void> {
  const loading = page.goto(url, { timeout: 0 }).catch((error: unknown) => {
    throw new Error(`the page did not load: ${causeOf(error)}`);
  });
  const response = await within(limitMs, 'waiting for the page to load', loading);
  if (response && response.status() >= 400)
    throw new Error(`the page did not load: ${url} answered with status ${response.status()}`);
}

/** What went wrong in the page, which is the usual reason why it does not draw. */
function watchProblems(page: Page): Set<string> {
  const problems = new Set<string>();
  const add = (problem: string): void => {
    if (problems.size < MAX_PROBLEMS_SHOWN) problems.add(problem);
  };
  page.on('pageerror', (error) => add(`the page threw: ${messageOf(error).split('\n')[0]}`));
  page.on('response', (response) => {
    if (response.status() >= 400 && !response.url().endsWith('/favicon.ico'))
      add(`${response.url()} answered with status ${response.status()}`);
  });
  return problems;
}

async function recordOn(
  stack: StackName,
  url: string,
  { size, native, seed, clock, waitFor, canvas, timeout }: RecordOptions,
): Promise<TakenRecording> {
  const timeoutMs = timeout && timeout * 1000;
  const browser = await launchStack(stack, { showsWebGpu: STACKS[stack].apis.includes('webgpu') });
  let problems = new Set<string>();
  try {
    const page = await browser.newPage({ viewport: size });
    problems = watchProblems(page);
    await startRecording(page, { native, seed, clock });
    await load(page, url, timeoutMs ?? DEFAULT_TIMEOUT_MS);
    if (waitFor !== undefined) await waitUntil(page, waitFor, timeoutMs);
    return await takeRecording(page, { canvas, timeout: timeoutMs });
  } finally {
    for (const problem of problems) progress(`note: ${problem}`);
    await closeBrowser(browser);
  }
}

async function resolveStack({ stack }: RecordOptions): Promise<StackName> {
  if (stack !== 'auto') return stack;
  if (!mayHaveHardware()) return 'swiftshader';
  return withDriver({ stack, timeout: DEFAULT_TIMEOUT_MS / 1000 }, async ({ head }) =>
    head.stack === 'hardware' ? 'hardware' : 'swiftshader',
  );
}

/** A browser falls back to another device without saying so. */
function checkDevice(stack: StackName, { api, adapter }: TakenRecording): void {
  const { apis, adapterName: expected } = STACKS[stack];
  if (api === 'webgpu' && !apis.includes(api)) throw new Error(`the stack ${stack} has no ${api}`);
  const name = adapterName(adapter);
  if (expected?.test(name) === false)
    throw new Error(`the stack ${stack} is not installed: the browser gave ${name} instead`);
}

export async function recordCommand(address: string, options: RecordOptions): Promise<void> {
  const { out, size, waitFor } = options;
  const source = locatePage(address);
  if ([size.width, size.height].some((side) => side < 1 || side > MAX_VIEWPORT_PX))
    throw new InputError(`--size: each side must be from 1 to ${MAX_VIEWPORT_PX}`);
  if (waitFor !== undefined) testOf(waitFor);
  const folder = folderFor(out, source);

  const stack = await resolveStack(options);
  progress(`Starting ${stack} and opening ${address}`);
  const taken = await withPageUrl(source, (url) => recordOn(stack, url, options));
  checkDevice(stack, taken);
  folder.write(basename(out), taken.bytes);
  print(
    `${address}: a ${taken.api} frame on ${adapterName(taken.adapter)}, ${counted(taken.bytes.length, 'byte')}, written to ${out}`,
  );
}
