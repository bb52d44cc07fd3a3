// One call of toMatchRender: waits for a frame, looks for faults, and compares or writes.

import type { TestInfo } from '@playwright/test';
import { isInputError } from '../../core/errors.ts';
import { png } from '../../report/files.ts';
import { hazardText } from '../../report/lint.ts';
import { firstWrongSentences } from '../../report/recording.ts';
import { readBaseline, rivalProject, type Stored, writeBaseline } from './baseline.ts';
import type { Subject } from './canvas.ts';
import { comparisonText, Evidence } from './evidence.ts';
import { type Fault, type FaultName, faultParagraphs } from './faults.ts';
import type { Replayed } from './replayed.ts';
import { type Patience, type SnapshotPlace, type UpdateMode, updateModeOf } from './runner.ts';
import { type Outcome, Settler } from './settle.ts';

const HOW_TO_UPDATE = 'If the change is intended, run again with --update-snapshots.';
const HOW_TO_REPLACE = 'To write the baseline afresh, run again with --update-snapshots.';
const HOW_TO_ACCEPT = 'To keep it in the baseline as known, run again with --update-snapshots.';
const HOW_TO_SETTLE =
  'If the page is animated, stop its time and seed its random numbers:\n' +
  '  test.use({ recording: { clock: 0, seed: 1 } });';

/** Linting takes many replays, and someone waits for a failure. The update then lints the frame. */
const MOST_PIXELS_LINTED_IN_FAILURE = 640 * 480;

const accepted = ({ message }: Fault): string => `the baseline keeps this as known: ${message}`;

export interface Request {
  subject: Subject;
  place: SnapshotPlace;
  allow: readonly FaultName[];
  isNot: boolean;
}

export interface Result {
  /** Why the assertion fails. It holds if there is none. */
  paragraphs: string[];
  /** It holds, and the test must fail all the same. */
  lateFailure?: string;
}

export class Assertion {
  private readonly mode: UpdateMode;
  private readonly evidence: Evidence;
  private stored: Stored;
  /** The explanation that is attached lists every change. */
  private allChanges = '';

  constructor(
    private readonly info: TestInfo,
    private readonly patience: Patience,
    private readonly request: Request,
  ) {
    this.mode = updateModeOf(info);
    this.evidence = new Evidence(info, request.place.label);
    this.stored = readBaseline(request.place);
  }

  async run(): Promise<Result> {
    const { subject, isNot } = this.request;
    if (this.stored.state === 'missing' && (isNot || this.mode === 'none')) {
      const more =
        this.mode === 'none' ? '.' : `, matchers using ".not" won't write them automatically.`;
      return { paragraphs: [this.missingText + more] };
    }
    const settler = new Settler(subject, this.patience, {
      isWanted: async (frame) => isNot || (this.mode !== 'all' && (await this.matches(frame))),
      isPremature: async (frame) =>
        this.forbidden(await frame.faults()).some(({ name }) => name === 'blank') ||
        (isNot && (await this.matches(frame))),
    });
    try {
      const result = await this.judge(await settler.settle());
      const explanation = [...result.paragraphs, this.allChanges].join('\n\n').trim();
      if (result.paragraphs.length > 0) this.evidence.explanation(explanation);
      return result;
    } finally {
      settler.delete();
    }
  }

  private get missingText(): string {
    return `A snapshot doesn't exist at ${this.request.place.png}`;
  }

  private forbidden(faults: Fault[]): Fault[] {
    return faults.filter(({ name }) => !this.request.allow.includes(name));
  }

  /** Only the core can tell that a baseline's text is damaged. */
  private async matches(frame: Replayed): Promise<boolean> {
    try {
      return this.stored.state === 'whole' && (await frame.matches(this.stored));
    } catch (error) {
      if (!isInputError(error)) throw error;
      this.stored = { state: 'damaged', reason: `${this.request.place.text}: ${error.message}` };
      return false;
    }
  }

  private async judge(outcome: Outcome): Promise<Result> {
    if (outcome.kind === 'frame') return this.judgeFrame(outcome.frame, outcome.problems);
    const faults = faultParagraphs(this.forbidden(outcome.problems), this.request.allow);
    const waited = `${this.patience.limitMs} ms`;
    if (outcome.kind === 'absent')
      return { paragraphs: [`No frame was shown within ${waited}: ${outcome.reason}.`, ...faults] };
    if (outcome.kind === 'failed') {
      if (outcome.bytes) this.evidence.recording(outcome.bytes);
      return { paragraphs: [`The frame cannot be replayed: ${outcome.reason}`, ...faults] };
    }
    const { frame, previous } = outcome;
    const comparison = await frame.compareWith(previous);
    await this.attachFrame(frame);
    this.evidence.picture('previous', await previous.image());
    this.evidence.picture('diff', comparison.difference);
    const heading = `The frame did not settle within ${waited}. Between the last two recordings:`;
    return { paragraphs: [`${heading}\n${comparisonText(comparison)}`, HOW_TO_SETTLE, ...faults] };
  }

  private async judgeFrame(frame: Replayed, problems: Fault[]): Promise<Result> {
    const { mode, request } = this;
    const matches = await this.matches(frame);
    const { stored } = this;
    const mayWrite = stored.state === 'missing' || mode === 'all' || mode === 'changed';
    const hazards = await this.newHazards(frame, !matches && !mayWrite);
    const replaces = mode === 'all' || (mode === 'changed' && (!matches || hazards.length > 0));
    const writes = !request.isNot && (stored.state === 'missing' || replaces);
    const holds = writes || (stored.state === 'whole' && matches !== request.isNot);
    const faults = this.forbidden([
      ...problems,
      ...(await frame.faults()),
      ...(holds ? await this.deviceFaults(frame) : []),
      ...(writes ? [] : hazards),
    ]);
    const sharing = await this.sharingHint(frame);
    if (holds && faults.length === 0)
      return writes
        ? this.write(frame, [...sharing, ...hazards.map(accepted)])
        : { paragraphs: [] };

    await this.attachFrame(frame);
    const paragraphs = faultParagraphs(faults, request.allow);
    if (writes) paragraphs.push('The baseline was not written.');
    else if (stored.state === 'damaged')
      paragraphs.push(`The baseline cannot be used: ${stored.reason}.`, HOW_TO_REPLACE);
    else if (!holds && matches) paragraphs.push('The picture is the same as its baseline.');
    else if (!holds && stored.state === 'whole') {
      const comparison = await frame.compare(stored);
      this.evidence.picture('diff', comparison.difference);
      const [shown, all] = [comparisonText(comparison), comparisonText(comparison, Infinity)];
      if (all !== shown) this.allChanges = all;
      paragraphs.push(shown, ...sharing, ...(faults.length > 0 ? [] : [HOW_TO_UPDATE]));
    }
    if (faults.length > 0 && faults.every(({ name }) => name === 'hazard'))
      paragraphs.push(HOW_TO_ACCEPT);
    return { paragraphs };
  }

  private async newHazards(frame: Replayed, failsAnyway: boolean): Promise<Fault[]> {
    const { stored, request } = this;
    if (request.isNot || request.allow.includes('hazard')) return [];
    const { width, height } = await frame.image();
    if (failsAnyway && width * height > MOST_PIXELS_LINTED_IN_FAILURE) return [];
    const hazards = await frame.hazards(stored.state === 'whole' ? stored : undefined);
    return hazards.map((hazard) => ({ name: 'hazard', message: hazardText(hazard) }));
  }

  private async deviceFaults(frame: Replayed): Promise<Fault[]> {
    if (this.request.allow.includes('device-mismatch')) return [];
    const run = await frame.check();
    if (run.verdict === 'error')
      this.warn(`the GPU's own picture could not be checked: ${run.reason}`);
    if (run.verdict !== 'fail') return [];
    const message = [run.reason, ...firstWrongSentences(run)].join('\n');
    return [{ name: 'device-mismatch', message }];
  }

  /** A baseline's name has no project in it, and projects may well draw different pictures. */
  private async sharingHint(frame: Replayed): Promise<string[]> {
    const { info, stored } = this;
    if (info.config.projects.length < 2 || this.request.isNot) return [];
    const image = await frame.image();
    const rival = rivalProject(info, this.request.place, image);
    const { width, height } = stored.state === 'whole' ? stored.image : image;
    if (rival === undefined && width === image.width && height === image.height) return [];
    const cause =
      rival === undefined
        ? 'All projects share this baseline. If their viewports differ,'
        : `The project "${rival}" draws another picture under this name, and all projects share the baseline. So`;
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is code for the user to copy
    const example = 'toMatchRender(`viewer-${test.info().project.name}`)';
    return [`${cause} give each a name of its own, as in ${example}.`];
  }

  private async write(frame: Replayed, hints: string[]): Promise<Result> {
    const { place } = this.request;
    const isChanged = writeBaseline(place, png(await frame.image()), await frame.text());
    for (const hint of hints) this.warn(hint);
    if (this.stored.state !== 'missing') {
      if (isChanged) console.log(`${place.png} is re-generated, writing actual.`);
      return { paragraphs: [] };
    }
    this.evidence.picture('expected', await frame.image());
    this.evidence.picture('actual', await frame.image());
    const message = `${this.missingText}, writing actual.`;
    if (this.mode === 'default') return { paragraphs: [], lateFailure: message };
    console.log(message);
    return { paragraphs: [] };
  }

  private async attachFrame(frame: Replayed): Promise<void> {
    if (this.stored.state === 'whole') this.evidence.picture('expected', this.stored.image);
    this.evidence.picture('actual', await frame.image());
    this.evidence.recording(frame.bytes);
  }

  private warn(text: string): void {
    const description = `${this.request.place.label}: ${text}`;
    this.info.annotations.push({ type: 'rasterproof', description });
    console.warn(`toMatchRender ${description}`);
  }
}
