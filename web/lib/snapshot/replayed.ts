// One recorded frame, as the core replays it.

import { type RecordingFile, type Snapshot, withCore } from '../../core/core.ts';
import { messageOf } from '../../core/errors.ts';
import type { Picture } from '../../core/types.ts';
import type { Hazard } from '../../report/lint.ts';
import type { RecordingRun } from '../../report/types.ts';
import { openRecording } from '../recording-file.ts';
import { drawStore, useThreads } from '../threads.ts';
import type { Baseline } from './baseline.ts';
import type { Fault } from './faults.ts';
import type { Patience } from './runner.ts';

const CORE_START_MS = 30_000;

export interface Comparison {
  verdict: 'pass' | 'fail';
  summary: string;
  changes: { message: string }[];
  notes: string[];
  difference: Picture;
}

function comparisonOf(result: { report: string; difference: Picture }): Comparison {
  return { ...JSON.parse(result.report), difference: result.difference };
}

/** It holds memory of the core's until it is deleted. */
export class Replayed {
  private constructor(
    readonly bytes: Uint8Array,
    private readonly file: RecordingFile,
    private readonly snapshot: Snapshot,
    private readonly patience: Patience,
  ) {}

  static open(bytes: Uint8Array, patience: Patience): Promise<Replayed> {
    useThreads();
    const opening = (): Promise<Replayed> =>
      withCore((core) => {
        const file = openRecording(core, bytes);
        try {
          return new Replayed(bytes, file, new core.Snapshot(file), patience);
        } catch (error) {
          file.delete();
          throw error;
        }
      });
    return patience.paused(opening, CORE_START_MS);
  }

  delete(): void {
    this.snapshot.delete();
    this.file.delete();
  }

  image(): Promise<Picture> {
    return this.run(() => this.snapshot.image());
  }

  text(): Promise<string> {
    return this.run(() => this.snapshot.baselineText());
  }

  /** Those that show in the picture. */
  faults(): Promise<Fault[]> {
    return this.run(() => JSON.parse(this.snapshot.faults()));
  }

  /** The linter's findings, less those that the baseline has. */
  hazards(baseline?: Baseline): Promise<Hazard[]> {
    const { snapshot } = this;
    return this.run(() =>
      JSON.parse(baseline ? snapshot.newFindings(baseline.text) : snapshot.findings()),
    );
  }

  hasCallsOf(other: Replayed): Promise<boolean> {
    return this.run(() => this.snapshot.callsDigest() === other.snapshot.callsDigest());
  }

  async looksLike(other: Replayed): Promise<boolean> {
    const [own, theirs] = [await this.image(), await other.image()];
    return own.width === theirs.width && Buffer.compare(own.rgba, theirs.rgba) === 0;
  }

  matches({ image, text }: Baseline): Promise<boolean> {
    return this.run(() => this.snapshot.matches(image, text));
  }

  compare({ image, text }: Baseline): Promise<Comparison> {
    return this.run(() => comparisonOf(this.snapshot.compare(image, text)));
  }

  compareWith(older: Replayed): Promise<Comparison> {
    return this.run(() => comparisonOf(this.snapshot.compareWith(older.snapshot)));
  }

  /** Whether the device drew what the page asked for. */
  check(): Promise<RecordingRun | { verdict: 'error'; reason: string }> {
    const check = (): string => this.file.check().report;
    return this.run(() => JSON.parse(drawStore()?.checkOnce(this.bytes, check) ?? check())).catch(
      (error: unknown) => ({
        verdict: 'error',
        reason: messageOf(error),
      }),
    );
  }

  private run<T>(work: () => T): Promise<T> {
    return this.patience.paused(() => withCore(work));
  }
}
