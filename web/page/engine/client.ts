import { type Remote, wrap } from 'comlink';
import type { Engine } from './engine.ts';
import type { Opened, Refused, Source } from './protocol.ts';

export class Cancelled extends Error {}

interface Running {
  worker: Worker;
  engine: Remote<Engine>;
  /** Rejects the call under way. */
  abort?: (reason: Error) => void;
  source?: Source;
}

/** Calls the worker, one call at a time, and starts another when it is gone. */
export class EngineClient {
  private running: Running | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private cancellations = 0;

  /** With a source, the worker has that one open first. */
  call<T>(source: Source | undefined, work: (engine: Remote<Engine>) => Promise<T>): Promise<T> {
    return this.enqueue(async (running) => {
      if (source && running.source !== source) {
        const opened = await EngineClient.openIn(running, source, true);
        if ('refusal' in opened) throw new Error(opened.refusal);
      }
      return work(running.engine);
    });
  }

  open(source: Source, lenient = false): Promise<Opened | Refused> {
    return this.enqueue((running) => EngineClient.openIn(running, source, lenient));
  }

  /** Whether the worker still has this source open, and so what it has judged of it. */
  holds(source: Source): boolean {
    return this.running?.source === source;
  }

  supersede(): void {
    void this.running?.engine.supersede();
  }

  /** The core cannot be interrupted, so its worker is ended. */
  cancel(): void {
    this.cancellations++;
    this.stop(new Cancelled());
  }

  private static async openIn(
    running: Running,
    source: Source,
    lenient: boolean,
  ): Promise<Opened | Refused> {
    const opened = await running.engine.open(source, lenient);
    if (!('refusal' in opened)) running.source = source;
    return opened;
  }

  private stop(reason: Error): void {
    this.running?.worker.terminate();
    this.running?.abort?.(reason);
    this.running = undefined;
  }

  private start(): Running {
    const worker = new Worker(new URL('./engine.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('error', (event) =>
      this.stop(new Error(`the worker stopped: ${event.message ?? 'it could not be loaded'}`)),
    );
    return { worker, engine: wrap<Engine>(worker) };
  }

  private enqueue<T>(work: (running: Running) => Promise<T>): Promise<T> {
    const { cancellations } = this;
    const result = this.queue.then(
      () =>
        new Promise<T>((resolve, reject) => {
          if (cancellations !== this.cancellations) throw new Cancelled();
          this.running ??= this.start();
          this.running.abort = reject;
          work(this.running).then(resolve, (error: Error) => {
            // After a trap the core's memory cannot be trusted.
            if (error.name === 'RuntimeError') this.stop(error);
            reject(error);
          });
        }),
    );
    this.queue = result.catch(() => {});
    return result;
  }
}
