// Finds the one canvas that a locator or a page stands for, and talks to its recorder.

import type { ElementHandle, Frame, Locator, Page } from '@playwright/test';
import { InputError, messageOf } from '../../core/errors.ts';
import type { Problem, Recorder, Showing, Survey } from '../../record/api.ts';
import { ask, causeOf, DEFAULT_TIMEOUT_MS, fetchHeld, within } from '../page-recorder.ts';

export type Subject = Locator | Page;

const NO_RECORDER =
  "the page has no recorder: import `test` from 'rasterproof/playwright' and leave its option " +
  "`recording` on, or call `startRecording` from 'rasterproof/record' before the page navigates";

export const NAVIGATING = 'the page keeps navigating';

const LEFT =
  /navigat|detached|destroyed|disposed|was left|canvas is gone|no recorder|(find|adopt|no such) (context|element|frame|handle|node)/i;

export const pageOf = (subject: Subject): Page =>
  'mainFrame' in subject ? subject : subject.page();

/** Gives nothing if the document was left meanwhile. The next attempt asks its successor. */
async function unlessLeft<T>(
  page: Page,
  work: Promise<T>,
  limitMs = DEFAULT_TIMEOUT_MS,
): Promise<T | undefined> {
  const answer = work.catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    if (page.isClosed() || !LEFT.test(messageOf(error))) throw new Error(causeOf(error));
    return undefined;
  });
  return within(limitMs, 'waiting for the page to answer', answer);
}

export class Canvas {
  constructor(
    readonly document: Frame,
    readonly context: number,
  ) {}

  /** What it shows after a few animation frames. */
  async record(
    limitMs: number,
  ): Promise<(Omit<Showing, 'recording'> & { bytes?: Buffer }) | undefined> {
    const taking = async () => {
      const showing = await ask(this.document, 'holdShown', this.context);
      if (!showing?.recording) return showing;
      const { bytes } = await fetchHeld(this.document, showing.recording);
      return { frames: showing.frames, bytes };
    };
    return unlessLeft(this.document.page(), taking(), limitMs);
  }

  /** False if a second goes by with no frame after that many. */
  async changes(frames: number): Promise<boolean> {
    const asking = ask(this.document, 'changes', this.context, frames);
    return (await unlessLeft(this.document.page(), asking)) ?? true;
  }

  /** Nothing if the canvas is gone. */
  problems(): Promise<Problem[] | undefined> {
    return unlessLeft(this.document.page(), ask(this.document, 'problems', this.context));
  }
}

/** Of a page in which no canvas was found. */
export async function looseProblems(page: Page): Promise<Problem[]> {
  const lists = page
    .frames()
    .filter((document) => document.url())
    .map((document) => unlessLeft(page, ask(document, 'problems')));
  return (await Promise.all(lists)).flatMap((list) => list ?? []);
}

type Surveyed = [document: Frame, survey: Survey | undefined];

/** The documents under `document`, and under `element` if there is one. */
async function surveyChildren(document: Frame, element?: ElementHandle): Promise<Surveyed[]> {
  const found: Surveyed[] = [];
  for (const child of document.childFrames()) {
    const holder = await child.frameElement();
    const holds = (outer: Node, inner: Node): boolean => {
      let node: Node | null = inner;
      while (node && node !== outer)
        node = node instanceof ShadowRoot ? node.host : node.parentNode;
      return node !== null;
    };
    const counts = (await holder.isVisible()) && ((await element?.evaluate(holds, holder)) ?? true);
    await holder.dispose();
    // An iframe that has not begun to load has no document to ask.
    if (counts && child.url()) found.push(...(await surveyDocument(child)));
  }
  return found;
}

async function surveyDocument(document: Frame): Promise<Surveyed[]> {
  return [[document, await ask(document, 'survey')], ...(await surveyChildren(document))];
}

async function surveyLocator(locator: Locator): Promise<Surveyed[] | string> {
  const elements = await locator.elementHandles();
  try {
    const [element] = elements;
    if (elements.length > 1)
      throw new InputError(`${locator} matches ${elements.length} elements: narrow it to one`);
    const document = await element?.ownerFrame();
    if (!element || !document) return 'no element matches the locator';
    const survey = await element.evaluate((within: Element) => {
      // A page may draw only what is on the screen.
      within.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      return (globalThis as { rasterproof?: Recorder }).rasterproof?.driver.survey(within);
    });
    for (let inner: Frame | null = document; inner?.parentFrame(); inner = inner.parentFrame()) {
      elements.push(await inner.frameElement());
      if (!(await elements.at(-1)?.isVisible())) return "the canvas's iframe is not visible";
    }
    return [[document, survey], ...(await surveyChildren(document, element))];
  } finally {
    await Promise.all(elements.map((element) => element.dispose()));
  }
}

/** The canvas, or why there is none at present. */
export async function findCanvas(subject: Subject): Promise<Canvas | string> {
  const isPage = 'mainFrame' in subject;
  const surveying = isPage ? surveyDocument(subject.mainFrame()) : surveyLocator(subject);
  const surveys = await unlessLeft(pageOf(subject), surveying);
  if (surveys === undefined) return NAVIGATING;
  if (typeof surveys === 'string') return surveys;
  const canvases = surveys.flatMap(([document, survey]) =>
    (survey?.contexts ?? []).map((context) => new Canvas(document, context)),
  );
  const holder = isPage ? 'the page' : String(subject);
  if (canvases.length > 1) {
    const found = `${holder} holds ${canvases.length} WebGL or WebGPU canvases`;
    throw new InputError(`${found}: give a locator of one`);
  }
  if (canvases[0]) return canvases[0];
  if (!surveys[0]?.[1]) return NO_RECORDER;
  const absence = surveys.find(([, survey]) => survey?.absence)?.[1]?.absence;
  return absence ?? `${holder} has no canvas with a WebGL or WebGPU context`;
}
