// Each entry of the browser's history has its state kept in IndexedDB at every change. The URL
// follows a little later, as browsers limit how often it may be written, and may hold less.

import { messageOf } from '../core/errors.ts';
import { keptFiles, newId, Shelf, TabNote } from './kept.ts';
import { writeLink } from './link.ts';
import { type Choices, FIRST_CHOICES, type OwnScene, type PageStore, type State } from './state.ts';

const LINK_EVERY_MS = 350;
const MOST_VISITS = 1000;
const MOST_FILE_SETS = 100;
const MOST_OFFERS = 10;
const CHOICE_KEYS = Object.keys(FIRST_CHOICES) as (keyof Choices)[];

export interface Visit {
  /** The source names its kept files without holding them. A scene that is as its file has it has no `json`. */
  choices: Choices;
  /** A link that waits for its file. */
  waiting?: Choices;
  /** Of a link whose sender's edits were too large to travel. */
  lacksEdits?: boolean;
}

const visits = new Shelf<Visit>('visits');
/** The visit as the page was left, when its last write to the shelf may still have been waiting. */
const parting = new TabNote<{ id: string; value: Visit }>('visit');
/** The id of the entry at which the page was left. */
const leftAt = new TabNote<string>('left-at');
/** The last visit to each of a person's own scenes, by its path. Under '' is the last of all. */
const latest = new Shelf<OwnScene & { visit: string }>('latest');
/** The last visit in which a scene was edited, by the scene's name or path. */
const edited = new Shelf<string>('edited');
/** Earlier visits with other edits to a scene, the latest first. Each is offered until that is answered. */
const offers = new Shelf<string[]>('offers');
/** What was last typed or set in each lab, whatever has been opened since. */
const labWork = new Shelf<Partial<Choices>>('labs');
const LAB_CHOICES = { precision: 'formula', micropolygons: 'dicing' } as const;

function choicesOf(state: State): Choices {
  const { source, json, original, tick } = state;
  return {
    ...(Object.fromEntries(CHOICE_KEYS.map((key) => [key, state[key]])) as unknown as Choices),
    source: { entry: source.entry, kept: source.kept },
    json: json === original ? '' : json,
    tick: Math.floor(tick),
  };
}

/** Whether a person would miss it. Looking at a built-in scene is not work. */
function holdsWork({ choices: { source, json, formula, dicing }, waiting }: Visit): boolean {
  const labs = JSON.stringify([formula, dicing]);
  const untouched = JSON.stringify([FIRST_CHOICES.formula, FIRST_CHOICES.dicing]);
  return Boolean(source.kept || json || waiting) || labs !== untouched;
}

export class Visits {
  waiting: Choices | undefined;
  /** Of the entry that the state belongs to. While Back is under way, the browser is at another. */
  private id = '';
  private timer: ReturnType<typeof setTimeout> | undefined;
  private warned = false;
  /** As the present entry was entered. */
  private entered: State | undefined;

  constructor(private readonly store: PageStore) {
    store.watch([...CHOICE_KEYS, 'used', 'playing', 'dragging'], ({ playing, dragging }) => {
      if (playing || dragging) return;
      this.keep();
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        void this.writeUrl();
      }, LINK_EVERY_MS);
    });
    store.watch(['json'], ({ playing, dragging }) => playing && !dragging && this.keep());
    window.addEventListener('pagehide', () => {
      this.keep();
      leftAt.value = this.shown ? this.id : undefined;
      if (this.id && !this.waiting)
        parting.value = { id: this.id, value: { choices: choicesOf(store.state) } };
    });
    // Chromium drops an entry's state if its URL is written while a reload is under way.
    const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
    if (arrival?.type === 'reload' && !Visits.asked && leftAt.value)
      history.replaceState({ visit: leftAt.value }, '');
    leftAt.value = undefined;
  }

  /** The id in the browser's present entry. One that a person typed or followed has none. */
  static get asked(): string | undefined {
    return history.state?.visit;
  }

  get shown(): boolean {
    return Visits.asked === this.id;
  }

  /** The page goes on when the browser refuses to store, as with a full disk, and says so once. */
  orWarn<Value>(storing: Promise<Value>): Promise<Value | undefined> {
    return storing.catch((error: unknown) => {
      const unkept = `This browser does not let the page keep your work (${messageOf(error)}). Download the scene before you leave.`;
      if (!this.warned) this.store.set({ unkept });
      this.warned = true;
      return undefined;
    });
  }

  async find(id: string | undefined): Promise<Visit | undefined> {
    if (!id) return undefined;
    const visit =
      parting.value?.id === id ? parting.value.value : await this.orWarn(visits.get(id));
    return visit && { ...visit, choices: { ...FIRST_CHOICES, ...visit.choices } };
  }

  /** The last visit to one of a person's own scenes, if it was with these very files. */
  async lastTo({ entry, kept }: OwnScene): Promise<Visit | undefined> {
    const last = await this.orWarn(latest.get(entry));
    return last?.kept === kept ? this.find(last.visit) : undefined;
  }

  /**
   * Before a scene is opened with the text `json`: puts its last edits on offer, so that new ones
   * do not take their place. Gives the latest text on offer.
   */
  async offerBeside(entry: string, json: string): Promise<string | undefined> {
    const last = await this.orWarn(edited.get(entry));
    const [text] = await this.reviseOffers(entry, last ? [last] : [], json);
    return text;
  }

  /** The text is no longer offered. The present edits are, if it is to replace them. */
  async withdrawOffer(entry: string, json: string, replaces: boolean): Promise<void> {
    await this.reviseOffers(entry, replaces ? [this.id] : [], json);
  }

  dropEditsOf(entry: string): void {
    void this.orWarn(edited.delete(entry));
  }

  private async reviseOffers(
    entry: string,
    added: string[],
    notOffered: string,
  ): Promise<string[]> {
    const idOfText = new Map<string, string>();
    for (const id of [...added, ...((await this.orWarn(offers.get(entry))) ?? [])]) {
      const json = (await this.find(id))?.choices.json;
      if (json && json !== notOffered && !idOfText.has(json)) idOfText.set(json, id);
    }
    await this.orWarn(offers.put(entry, [...idOfText.values()].slice(0, MOST_OFFERS)));
    return [...idOfText.keys()];
  }

  /** A link that says nothing of a lab, and does not lead to it, leaves the work there as it was. */
  async withLabWork(visit: Visit): Promise<Visit> {
    const choices = { ...visit.choices };
    for (const [section, key] of Object.entries(LAB_CHOICES)) {
      const isUsual = JSON.stringify(choices[key]) === JSON.stringify(FIRST_CHOICES[key]);
      if (isUsual && choices.section !== section)
        Object.assign(choices, await this.orWarn(labWork.get(key)));
    }
    return { ...visit, choices };
  }

  /** What was on the screen last, in any tab, if that was work. */
  async lastWork(): Promise<Visit | undefined> {
    const visit = await this.find((await this.orWarn(latest.get('')))?.visit);
    return visit && holdsWork(visit) ? visit : undefined;
  }

  /** Also drops the oldest of what is kept, though never the last state or edits of a scene. */
  async ownScenes(): Promise<OwnScene[]> {
    const [listed, edits = [], offered = []] =
      (await this.orWarn(Promise.all([latest.all(), edited.all(), offers.all()]))) ?? [];
    if (!listed) return [];
    const needed = [
      ...listed.flatMap(([, { kept, visit }]) => [kept, visit]),
      ...[...edits, ...offered].flatMap(([, ids]) => ids),
    ];
    void this.orWarn(
      Promise.all([keptFiles.trim(MOST_FILE_SETS, needed), visits.trim(MOST_VISITS, needed)]),
    );
    return listed.flatMap(([path, scene]) => (path ? [scene] : []));
  }

  async forget(): Promise<void> {
    this.id = '';
    parting.value = undefined;
    await Promise.all(
      [visits, latest, edited, offers, labWork, keptFiles].map((shelf) => shelf.clear()),
    );
  }

  /** Brings the URL up to date. That of a link which waits for its file stays as it came. */
  async writeUrl(): Promise<void> {
    const { state } = this.store;
    const { id } = this;
    if (state.playing || (this.waiting && !state.source.files)) return;
    const link = await writeLink(state).catch((error: unknown) =>
      this.store.set({ notice: messageOf(error) }),
    );
    if (link && link !== location.hash && id === this.id && this.shown)
      history.replaceState(history.state, '', link);
  }

  /** Leaves this entry as it is now, and makes `change` in a new one, the present one, or one that Back or Forward went to. */
  enter(how: 'push' | 'replace' | 'return', change: Partial<State>, waiting?: Choices): void {
    this.keep();
    this.id = (how === 'return' && Visits.asked) || newId();
    this.waiting = waiting;
    history[how === 'push' ? 'pushState' : 'replaceState']({ visit: this.id }, '');
    this.entered = { ...this.store.state, ...change };
    this.store.set(change);
    this.keep();
  }

  private keep(): void {
    const { id, waiting, store } = this;
    if (!id) return;
    if (parting.value?.id === id) parting.value = undefined;
    const { entry, kept = '' } = store.state.source;
    const choices = choicesOf(store.state);
    const writes = [
      visits.put(id, { choices, waiting }),
      choices.json && edited.put(entry, id),
      ...Object.values(LAB_CHOICES)
        .filter((key) => choices[key] !== this.entered?.[key])
        .map((key) => labWork.put(key, { [key]: choices[key] })),
      ...(kept ? ['', entry] : ['']).map((key) => latest.put(key, { entry, kept, visit: id })),
    ];
    void this.orWarn(Promise.all(writes));
  }
}
