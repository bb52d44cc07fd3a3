// Records a canvas until its frame can be judged.

import { messageOf } from '../../core/errors.ts';
import type { Problem } from '../../record/api.ts';
import { DEFAULT_TIMEOUT_MS, pause } from '../page-recorder.ts';
import { Canvas, findCanvas, looseProblems, NAVIGATING, pageOf, type Subject } from './canvas.ts';
import { Replayed } from './replayed.ts';
import type { Patience } from './runner.ts';

/** Between attempts, as toHaveScreenshot has them. The last is repeated. */
const PAUSES_MS = [100, 250, 500, 1000];

export type Outcome = { problems: Problem[] } & (
  | { kind: 'frame'; frame: Replayed }
  | { kind: 'unsettled'; frame: Replayed; previous: Replayed }
  /** The canvas shows no frame, or there is no canvas. */
  | { kind: 'absent'; reason: string }
  | { kind: 'failed'; reason: string; bytes?: Uint8Array }
);

export interface Wishes {
  /** Whether a first frame that is so needs no second one to confirm it. */
  isWanted(frame: Replayed): Promise<boolean>;
  /** Whether a later one is worth waiting for, even if this one has settled. */
  isPremature(frame: Replayed): Promise<boolean>;
}

interface Attempt {
  canvas?: Canvas;
  /** How many the canvas had drawn by then. */
  frames?: number;
  bytes?: Uint8Array;
  frame?: Replayed;
  absence?: string;
  failure?: string;
  /** The frame before, if time ran out while the picture was changing. */
  previous?: Replayed;
}

/** The frames of its outcome last until it is deleted. */
export class Settler {
  /** The last two. */
  private readonly kept: Replayed[] = [];

  constructor(
    private readonly subject: Subject,
    private readonly patience: Patience,
    private readonly wishes: Wishes,
  ) {}

  delete(): void {
    for (const frame of this.kept.splice(0)) frame.delete();
  }

  async settle(): Promise<Outcome> {
    for (;;) {
      const { canvas, frame, previous, absence = '', failure, bytes } = await this.lastAttempt();
      const problems = await (canvas?.problems() ?? looseProblems(pageOf(this.subject)));
      if (!problems && !this.patience.isOver) continue;
      if (!problems) return { kind: 'absent', reason: NAVIGATING, problems: [] };
      if (failure !== undefined) return { kind: 'failed', reason: failure, bytes, problems };
      if (!frame) return { kind: 'absent', reason: absence, problems };
      if (previous) return { kind: 'unsettled', frame, previous, problems };
      return { kind: 'frame', frame, problems };
    }
  }

  private async lastAttempt(): Promise<Attempt> {
    const { patience, wishes } = this;
    let failure: string | undefined;
    let previous: Replayed | undefined;
    for (let recordings = 0, isFirst = true; ; ) {
      const attempt = await this.attempt();
      if (failure !== undefined && failure === attempt.failure) return attempt;
      failure = attempt.failure;
      const isReady = attempt.frame && !(await wishes.isPremature(attempt.frame));
      const frame = isReady ? attempt.frame : undefined;
      if (frame && isFirst && (await wishes.isWanted(frame))) return attempt;
      if (frame && previous && (frame === previous || (await frame.looksLike(previous))))
        return attempt;
      // A first frame that comes late is still given the chance to be confirmed.
      if (patience.isOver && !frame) return attempt;
      if (patience.isOver && previous) return { ...attempt, previous };
      isFirst &&= !frame;
      previous = frame;

      while (await this.staysAsItIs(attempt))
        if (frame || failure !== undefined || patience.isOver) return attempt;
      const step = attempt.absence === undefined ? recordings++ : 0;
      await pause(PAUSES_MS[Math.min(step, PAUSES_MS.length - 1)] ?? 0);
    }
  }

  /** Whether the canvas draws nothing for a second, and is then still the one that is meant. */
  private async staysAsItIs({ canvas, frames, absence }: Attempt): Promise<boolean> {
    if (!canvas || frames === undefined || absence !== undefined) return false;
    if (await canvas.changes(frames)) return false;
    const now = await findCanvas(this.subject);
    return (
      now instanceof Canvas && now.document === canvas.document && now.context === canvas.context
    );
  }

  private async attempt(): Promise<Attempt> {
    const canvas = await findCanvas(this.subject);
    if (!(canvas instanceof Canvas)) return { absence: canvas };
    const limitMs = Math.max(DEFAULT_TIMEOUT_MS, this.patience.limitMs);
    const shown = await this.patience.paused(
      () => canvas.record(limitMs),
      limitMs,
      (result) => result?.absence === undefined,
    );
    if (!shown) return { absence: NAVIGATING };
    if (!shown.bytes) return { canvas, ...shown };
    try {
      return { canvas, ...shown, frame: await this.replay(shown.bytes) };
    } catch (error) {
      return { canvas, ...shown, failure: messageOf(error) };
    }
  }

  /** A frame with the calls of the last one is that one, which is rendered already. */
  private async replay(bytes: Uint8Array): Promise<Replayed> {
    const { kept } = this;
    if (kept.length > 1) kept.shift()?.delete();
    const [last] = kept;
    const frame = await Replayed.open(bytes, this.patience);
    kept.push(frame);
    if (last && (await frame.hasCallsOf(last))) kept.pop()?.delete();
    const result = kept.at(-1) ?? frame;
    await result.image(); // some frames are refused only as they are drawn
    return result;
  }
}
