// Talks from Node to the recorder in a page's documents.

import { InputError, messageOf } from '../core/errors.ts';
import {
  type FrameOptions,
  type HeldRecording,
  OBSTACLES,
  type Obstacle,
  type Recorder,
} from '../record/api.ts';

/** The part of Playwright's Page that is used, so that any version of Playwright will do. */
export interface RecordablePage {
  frames(): PageDocument[];
  isClosed(): boolean;
}

export interface PageDocument {
  evaluate(expression: string): Promise<unknown>;
}

export interface RecordFrameOptions extends FrameOptions {
  /** Milliseconds for the page to draw its first frame, and again to save one. */
  timeout?: number;
}

export const DEFAULT_TIMEOUT_MS = 60_000;
/** Unless a timeout is given, a page that is idle for so long without a frame will never draw. */
export const PATIENCE_MS = 15_000;
export const POLL_MS = 50;
const PART_BYTES = 6 << 20;

export const pause = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

/** A page in an endless loop answers nothing, so the limit is kept on this side. */
export async function within<T>(ms: number, task: string, work: Promise<T>): Promise<T> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`timed out after ${ms / 1000} s ${task}`)), ms);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Playwright's message without the name of its method and the page's stack. */
export function causeOf(error: unknown): string {
  const [line = ''] = messageOf(error).split('\n');
  return line.replace(/^\w+\.\w+: (Error: )?/, '');
}

type Driver = Recorder['driver'];

export function ask<Name extends keyof Driver>(
  document: PageDocument,
  name: Name,
  ...args: Parameters<Driver[Name]>
): Promise<Awaited<ReturnType<Driver[Name]>> | undefined> {
  const call = `globalThis.rasterproof?.driver?.${name}(...${JSON.stringify(args)})`;
  return document.evaluate(call) as Promise<Awaited<ReturnType<Driver[Name]>> | undefined>;
}

const nearness = ({ kind }: Obstacle): number => OBSTACLES.indexOf(kind);

/** The first document that has such a canvas decides. Nothing, if none has a recorder that answers. */
async function search(
  page: RecordablePage,
  wanted: FrameOptions,
): Promise<PageDocument | Obstacle | undefined> {
  let nearest: Obstacle | undefined;
  for (const document of page.frames()) {
    // A document that is being left does not answer. The next search asks its successor.
    const obstacle = await ask(document, 'obstacle', wanted).catch((error: unknown) => {
      if (page.isClosed() || /crashed/.test(messageOf(error))) throw new Error(causeOf(error));
      return undefined;
    });
    if (obstacle === null) return document;
    if (!obstacle) continue;
    if (!nearest || nearness(obstacle) > nearness(nearest)) nearest = obstacle;
    if (nearness(nearest) >= OBSTACLES.indexOf('no-frame')) break;
  }
  return nearest;
}

function errorOf(obstacle: Obstacle | undefined): Error {
  if (!obstacle)
    return new Error('the page has no recorder: call startRecording before it navigates');
  const couldNotRun = obstacle.kind === 'no-frame' || obstacle.kind === 'lost';
  return couldNotRun ? new Error(obstacle.message) : new InputError(obstacle.message);
}

/** Only the pauses are counted, so a page that is busy starting up is not given up on. */
async function documentWithFrame(
  page: RecordablePage,
  wanted: FrameOptions,
  timeoutMs: number | undefined,
): Promise<PageDocument> {
  const limitMs = timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const end = Date.now() + limitMs;
  for (let idleMs = 0; ; idleMs += POLL_MS) {
    const found = await within(limitMs, 'waiting for the page to answer', search(page, wanted));
    if (found && 'evaluate' in found) return found;
    const hopeless = found?.kind === 'lost' || found?.kind === 'bad-selector';
    if (hopeless || idleMs >= (timeoutMs ?? PATIENCE_MS) || Date.now() >= end) throw errorOf(found);
    await pause(POLL_MS);
  }
}

export type TakenRecording = Pick<HeldRecording, 'api' | 'adapter'> & { bytes: Buffer };

export async function fetchHeld(
  document: PageDocument,
  held: HeldRecording,
): Promise<TakenRecording> {
  const { id, byteLength, api, adapter } = held;
  const bytes = Buffer.alloc(byteLength);
  for (let from = 0; from < byteLength; from += PART_BYTES) {
    const part = await ask(document, 'read', id, from, from + PART_BYTES);
    if (!part) throw errorOf(undefined);
    bytes.write(part, from, 'base64');
  }
  await ask(document, 'release', id);
  return { api, adapter, bytes };
}

async function take(document: PageDocument, wanted: FrameOptions): Promise<TakenRecording> {
  const held = await ask(document, 'hold', wanted);
  if (!held) throw errorOf(undefined);
  return fetchHeld(document, held);
}

export async function takeRecording(
  page: RecordablePage,
  { canvas, timeout }: RecordFrameOptions,
): Promise<TakenRecording> {
  const document = await documentWithFrame(page, { canvas }, timeout);
  const taking = take(document, { canvas }).catch((error: unknown) => {
    throw new Error(causeOf(error));
  });
  return within(timeout ?? DEFAULT_TIMEOUT_MS, 'saving the frame', taking);
}
