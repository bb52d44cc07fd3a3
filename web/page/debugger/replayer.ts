// The page's end of the replay workers.

import { type Remote, wrap } from 'comlink';
import { Store } from '../store.ts';
import { fileOf } from './library.ts';
import type { UniformEdit } from './protocol.ts';
import type { ReplayWorker } from './replay-worker.ts';

export type Replay = Remote<ReplayWorker>;

const STOPPED = 'You stopped it.';

/** One worker. The core cannot be interrupted, so it is stopped by being ended. */
export class Connection {
  private readonly worker = new Worker(new URL('./replay-worker.ts', import.meta.url), {
    type: 'module',
  });
  private readonly replay = wrap<ReplayWorker>(this.worker);
  private abort: ((reason: Error) => void) | undefined;
  ended = false;

  constructor(onProgress?: (share: number) => void) {
    this.worker.addEventListener('error', ({ message }) =>
      this.end(new Error(`the worker stopped: ${message ?? 'it could not be loaded'}`)),
    );
    this.worker.addEventListener('message', ({ data }) => {
      if ('replayed' in data) onProgress?.(data.replayed);
    });
  }

  /** One call at a time. */
  call<T>(work: (replay: Replay) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.abort = reject;
      work(this.replay).then(resolve, (error: Error) => {
        // After a trap the core's memory cannot be trusted.
        if (error.name === 'RuntimeError') this.end(error);
        reject(error);
      });
    });
  }

  end(reason = new Error(STOPPED)): void {
    this.ended = true;
    this.worker.terminate();
    this.abort?.(reason);
  }
}

/** A recording, with the uniforms that a person has changed in it. */
export interface Subject {
  id: string;
  /** Left out for a question whose answer they cannot change. */
  edits?: UniformEdit[];
}

export interface Asking {
  /** A question that is no longer wanted when its turn comes is not asked. */
  signal?: AbortSignal;
  /** It lets every other question go first. */
  patient?: boolean;
}

interface Waiting extends Asking {
  run(): Promise<void>;
  refuse(reason: unknown): void;
}

/** Puts questions about a frame to the worker that has it open. */
export class Replayer {
  /** `share` is of the replay under way. `attempt` goes up to have every question asked again. */
  readonly activity = new Store({
    busy: false,
    share: undefined as number | undefined,
    attempt: 0,
  });
  private connection: Connection | undefined;
  private openId: string | undefined;
  private readonly waiting: Waiting[] = [];

  ask<T>(subject: Subject, work: (replay: Replay) => Promise<T>, asking: Asking = {}): Promise<T> {
    return new Promise((resolve, refuse) => {
      const run = (): Promise<void> => this.answer(subject, work).then(resolve, refuse);
      this.waiting.push({ ...asking, run, refuse });
      void this.drain();
    });
  }

  stop(): void {
    for (const { refuse } of this.waiting.splice(0)) refuse(new Error(STOPPED));
    this.connection?.end();
  }

  tryAgain(): void {
    this.activity.set({ attempt: this.activity.state.attempt + 1 });
  }

  private answer<T>({ id, edits }: Subject, work: (replay: Replay) => Promise<T>): Promise<T> {
    if (!this.connection || this.connection.ended) {
      this.connection = new Connection((share) => this.activity.set({ share }));
      this.openId = undefined;
    }
    return this.connection.call(async (replay) => {
      if (this.openId !== id) await replay.open(await fileOf(id));
      this.openId = id;
      if (edits) await replay.setEdits(edits);
      return work(replay);
    });
  }

  private async drain(): Promise<void> {
    if (this.activity.state.busy) return;
    this.activity.set({ busy: true });
    // The rest of this render may ask for something more urgent.
    await Promise.resolve();
    while (this.waiting.length > 0) {
      const urgent = this.waiting.findIndex(({ patient }) => !patient);
      const [next] = this.waiting.splice(Math.max(urgent, 0), 1);
      if (next?.signal?.aborted) next.refuse(next.signal.reason);
      else await next?.run();
      this.activity.set({ share: undefined });
    }
    this.activity.set({ busy: false });
  }
}

export const replayer = new Replayer();
