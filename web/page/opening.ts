// Opening a scene: from the menu, from files, from a link or from the history. Whatever fails leaves
// the open one be, and the history too.

import { messageOf } from '../core/errors.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { baseNameOf, extensionOf } from '../scene/files.ts';
import { closeAll } from './debugger/library.ts';
import { openRecordings, recordingsAmong } from './debugger/opening.ts';
import { Cancelled, type EngineClient } from './engine/client.ts';
import type { Files, FilesAsked, Opened, Source } from './engine/protocol.ts';
import { keptFiles, newId } from './kept.ts';
import { readLink } from './link.ts';
import { copiesOf, entriesAmong } from './picked-files.ts';
import { firstMovingObject, sceneText } from './scene-edits.ts';
import { completed, isSideFile, sameName, supplied } from './side-files.ts';
import {
  activeApi,
  type Choices,
  FIRST_CHOICES,
  NO_RESULTS,
  type OwnScene,
  type PageStore,
  type State,
  viewsFor,
  WHOLE_IMAGE,
} from './state.ts';
import { type Visit, Visits } from './visits.ts';

/** What belongs to one scene, and does not carry over to the next. */
const UNTOUCHED = { tick: 0, fault: '', reference: {}, viewport: WHOLE_IMAGE, pixel: undefined };

const WITHOUT_EDITS =
  'The edits were too large to travel in this link, so the scene opens without them. Their author can download it for you.';

interface Plan {
  how: 'push' | 'replace' | 'return';
  /** A function is asked once the scene has been read, as a person may edit meanwhile. */
  choices?: Partial<Choices> | ((original: string) => Partial<Choices>);
  waiting?: Choices;
  /** A scene with a mistake opens all the same, for the editor to show it. */
  lenient?: boolean;
  /** Files from earlier, which the scene may take if it misses them. */
  earlier?: Files;
  hint?: string;
}

/** A capture has fewer views than a scene, so going from one to the other chooses them anew. */
function looksFor({ capture }: Opened, before: State): Partial<Choices> {
  if (capture) return { views: ['raster', capture.api, 'causes'], channel: capture.channel };
  if (!before.capture) return {};
  const api = activeApi({ ...before, capture }) ?? before.api;
  return {
    views: viewsFor(FIRST_CHOICES.views, FIRST_CHOICES.api, api),
    channel: FIRST_CHOICES.channel,
  };
}

function names(paths: Iterable<string>): string {
  return [...new Set([...paths].map(baseNameOf))].join(', ');
}

function askFor({ source }: Choices): string {
  return `This link is of ${source.entry}, which was too large to travel in it: open that file to go on.`;
}

export class Opener {
  private readonly visits: Visits;
  /** Goes up with each request. Of those under way, only the last takes effect. */
  private turn = 0;
  private underWay: Promise<void> | undefined;
  /** Picked files are taken in their order, and none is passed over for a later one. */
  private picks: Promise<void> | undefined;
  /** Files that were picked and have found no use yet. */
  private loose: Files = new Map();
  /** The last scene that could not be read, which more files may complete. */
  private refused: (FilesAsked & { source: Source }) | undefined;

  constructor(
    private readonly store: PageStore,
    private readonly client: EngineClient,
  ) {
    this.visits = new Visits(store);
    window.addEventListener('popstate', () => this.attempt((turn) => this.travel(turn)));
    this.attempt((turn) => this.start(turn));
  }

  choose(scene: string | OwnScene): void {
    this.attempt(async (turn) => {
      if (typeof scene === 'string') return this.open(turn, { entry: scene }, { how: 'push' });
      this.store.set({ opening: scene.entry });
      const source = await this.withFiles(scene);
      if (!source) throw new Error(`${scene.entry} is no longer kept here: open its file again.`);
      const last = await this.visits.lastTo(scene);
      const json = last?.choices.json ?? '';
      const hint = json && 'Your edits to this scene are back. Reset drops them.';
      const lenient = last !== undefined;
      await this.open(turn, source, { how: 'push', choices: { json }, lenient, hint });
    });
  }

  /** Takes every file that is picked or dropped. */
  openFiles(picking: Files | Promise<Files>): void {
    const copying = Promise.resolve(picking).then(copiesOf);
    copying.catch(() => {}); // it is reported when its turn comes
    // They may belong to the scene that is being opened, so they wait for it.
    this.picks = Promise.all([this.picks, this.underWay]).then(() => {
      this.attempt(async (turn) => {
        this.store.set({ opening: 'your files' });
        const picked = await copying;
        const recordings = await recordingsAmong(picked);
        if (recordings.length > 0) await this.showRecordings(recordings, picked);
        else if (picked.size > 0) await this.openPicked(turn, picked);
      });
      return this.underWay;
    });
  }

  /** Opens the scene that was just refused, with its mistake marked in the editor. */
  mend(): void {
    const source = this.refused?.source;
    const choices = { section: 'verify', editWith: 'json' } as const;
    if (source)
      this.attempt((turn) => this.open(turn, source, { how: 'push', choices, lenient: true }));
  }

  reset(): void {
    if (this.store.state.original === '') return;
    this.attempt(async () => {
      await this.visits.writeUrl();
      const { original: json, json: edited, typed } = this.store.state;
      const change = { json, typed: typed || json !== edited, playing: false, hint: undefined };
      this.visits.enter('push', { ...UNTOUCHED, ...change }, this.visits.waiting);
      this.visits.dropEditsOf(this.store.state.source.entry);
    });
  }

  bringBackEarlierEdits(): void {
    this.attempt(async () => {
      await this.visits.writeUrl();
      const { earlierEdits: json, source } = this.store.state;
      if (!json) return;
      const withdrawing = this.visits.withdrawOffer(source.entry, json, true);
      const change = { json, typed: true, earlierEdits: undefined, hint: undefined };
      this.visits.enter('push', change, this.visits.waiting);
      await withdrawing;
    });
  }

  dropEarlierEdits(): void {
    const { source, json, original, earlierEdits } = this.store.state;
    if (json === original) this.visits.dropEditsOf(source.entry);
    if (earlierEdits) void this.visits.withdrawOffer(source.entry, earlierEdits, false);
    this.store.set({ earlierEdits: undefined });
  }

  forget(): void {
    this.attempt(async (turn) => {
      await Promise.all([this.visits.forget(), closeAll()]);
      await this.open(turn, FIRST_CHOICES.source, { how: 'replace', choices: FIRST_CHOICES });
      // Any sooner, the menu would name the first scene while the last one still shows.
      if (turn === this.turn) this.store.set({ own: [] });
    });
  }

  private attempt(work: (turn: number) => Promise<void>): void {
    const turn = ++this.turn;
    this.underWay = work(turn)
      .catch((error: unknown) => {
        if (turn !== this.turn || error instanceof Cancelled) return;
        const notice = messageOf(error);
        const entry = this.refused?.source.entry ?? '';
        const mendable = extensionOf(entry) === 'json' && notice.startsWith(entry);
        this.store.set({ notice, hint: undefined, mendable: mendable ? notice : undefined });
      })
      .finally(() => {
        const { source, revision } = this.store.state;
        // An open that came to nothing may have cost the worker the frame that it had judged.
        if (!this.client.holds(source)) this.store.set({ revision: revision + 1 });
        if (turn === this.turn) this.store.set({ opening: undefined });
      });
  }

  private async start(turn: number): Promise<void> {
    void this.visits.ownScenes().then((kept) => this.list(kept, 'behind'));
    try {
      const visit = await this.visits.find(Visits.asked);
      const last = visit || location.hash ? undefined : await this.visits.lastWork();
      // The entry gets a new id, so that a duplicated tab does not write over the first one's work.
      const asked = visit ?? (await this.visits.withLabWork(last ?? readLink(location.hash)));
      await this.resume(turn, asked, {
        how: 'replace',
        hint: last && 'Your last work is back, as this browser kept it.',
      });
    } catch (error) {
      // An entry that has held work is left for Back to try again.
      await this.open(turn, FIRST_CHOICES.source, { how: Visits.asked ? 'push' : 'replace' });
      throw error;
    }
  }

  private async travel(turn: number): Promise<void> {
    if (this.visits.shown) return;
    const id = Visits.asked;
    this.store.set({ opening: id ? 'that entry of the history' : 'the link' });
    try {
      const visit = (await this.visits.find(id)) ?? readLink(location.hash);
      await this.resume(turn, visit, { how: 'return' });
    } catch (error) {
      if (id || turn !== this.turn || this.store.state.original === '') throw error;
      // The browser made an entry for this link before the page could read it.
      this.store.set({ notice: messageOf(error) });
      history.back();
    }
  }

  private async resume(turn: number, visit: Visit, given: Plan): Promise<void> {
    const { choices, waiting, lacksEdits } = visit;
    const plan = lacksEdits ? { ...given, hint: WITHOUT_EDITS } : given;
    const source = await this.withFiles(choices.source);
    if (source) {
      const lenient = Boolean(choices.json || source.kept);
      return this.open(turn, source, { ...plan, choices, waiting, lenient });
    }
    await this.open(turn, FIRST_CHOICES.source, { ...plan, waiting: choices });
  }

  /** Nothing if its files are neither at hand nor kept. */
  private async withFiles({ entry, files, kept }: Source): Promise<Source | undefined> {
    if (!kept) return files?.size === 0 ? undefined : { entry, files };
    const open = this.store.state.source;
    const found = kept === open.kept ? open.files : await this.visits.orWarn(keptFiles.get(kept));
    return found && { entry, kept, files: found };
  }

  /** A built-in scene becomes a person's own once an edit names one of their models. */
  private editedSource(): Source {
    const { source, original } = this.store.state;
    if (source.files) return source;
    const entry = `${source.entry}.json`;
    const own = [...(BUILT_IN_SCENES.get(source.entry)?.files ?? [])];
    const files = new Map(own.map(([path, bytes]) => [path, new Blob([bytes])]));
    return { entry, files: files.set(entry, new Blob([original])) };
  }

  private async showRecordings(recordings: [string, Blob][], picked: Files): Promise<void> {
    const { store, visits } = this;
    if (!(await openRecordings(store, recordings))) return;
    // Back then returns to the section that the recording has taken the screen from.
    if (store.state.section !== 'recordings') {
      await visits.writeUrl();
      visits.enter('push', { section: 'recordings', playing: false }, visits.waiting);
    }
    const scenes = await entriesAmong(picked);
    const left = scenes.filter((entry) => recordings.every(([path]) => path !== entry));
    if (left.length > 0)
      store.set({ hint: `Only the recordings were opened. Open ${names(left)} without them.` });
  }

  private async openPicked(turn: number, picked: Files): Promise<void> {
    const entries = await entriesAmong(picked);
    const { state } = this.store;
    const { waiting } = this.visits;
    const isLinked = (entry: string): boolean => sameName(entry, waiting?.source.entry ?? '');
    const earlier = new Map([...(state.source.files ?? []), ...this.loose]);
    this.loose = new Map([...this.loose, ...picked]);

    const used = state.source.files ? state.used : [];
    const shown = { source: this.editedSource(), used, missing: state.missing };
    const [whole] = [this.refused, shown].flatMap((scene) => {
      const files = scene && completed(scene, picked, entries);
      return files ? [{ entry: scene.source.entry, files }] : [];
    });
    const entry = entries.find(isLinked) ?? entries[0];
    const source = whole ?? (entry === undefined ? undefined : { entry, files: picked });
    if (!source) {
      if (![...picked.keys()].some(isSideFile))
        throw new Error(
          'None of these files is a scene, a capture or a .gltf, .glb or .obj model.',
        );
      const hint = `Now open the model that uses ${names(picked.keys())}.`;
      return this.store.set({ hint, notice: undefined });
    }

    const section = 'verify';
    if (waiting && isLinked(source.entry))
      return this.open(turn, source, { how: 'push', choices: waiting, earlier });
    if (source !== whole || source.entry !== shown.source.entry)
      return this.open(turn, source, { how: 'push', choices: { section }, earlier, waiting });
    // The open scene is read again. Its edits stay, unless its own text has changed on disk.
    const choices = (original: string): Partial<Choices> => {
      const { json, tick, object, viewport, original: before } = this.store.state;
      if (original !== before) return { section };
      return { section, json, tick: Math.floor(tick), object, viewport };
    };
    const hint = `${baseNameOf(source.entry)} was read again with ${names(picked.keys())}.`;
    await this.open(turn, source, { how: 'push', choices, earlier, waiting, hint });
  }

  /** Has the worker read a scene, and again with each earlier file that it turns out to need. */
  private async read(given: Source, plan: Plan): Promise<{ source: Source; opened: Opened }> {
    for (let source = { ...given }; ; ) {
      const opened = await this.client.open(source, plan.lenient);
      const found = supplied(opened.missing, plan.earlier ?? new Map());
      if (found.size > 0) {
        source = { entry: source.entry, files: new Map([...(source.files ?? []), ...found]) };
        continue;
      }
      if (!('refusal' in opened)) return { source, opened };
      this.refused = source.files && { source, used: opened.used, missing: opened.missing };
      const lacks = source.files && opened.missing.length > 0;
      throw new Error(
        `${opened.refusal}${lacks ? `. Open ${names(opened.missing)} too, to go on.` : ''}`,
      );
    }
  }

  private async open(turn: number, given: Source, plan: Plan): Promise<void> {
    const { store, visits } = this;
    if (turn !== this.turn) return;
    store.set({ opening: given.entry });
    const { source, opened } = await this.read(given, plan);
    if (source.files && !source.kept) {
      source.kept = newId();
      await visits.orWarn(keptFiles.put(source.kept, source.files));
    }
    const beside = source.files ? await entriesAmong(source.files) : [];
    const isJson = extensionOf(source.entry) === 'json';
    const original = isJson ? opened.json : sceneText(JSON.parse(opened.json));
    const planned = (): Partial<Choices> =>
      typeof plan.choices === 'function' ? plan.choices(original) : (plan.choices ?? {});
    const offered = await visits.offerBeside(source.entry, planned().json || original);
    // An entry of the history is as it was left, so the offer waits for the next time.
    const edits = plan.how === 'return' && Visits.asked ? undefined : offered;
    if (plan.how === 'push') await visits.writeUrl();
    if (turn !== this.turn) return;

    const { state } = store;
    const choices = planned();
    const borrowed = opened.used.filter((path) => given.files && !given.files.has(path));
    const hints = [plan.hint, borrowed.length > 0 && `It uses ${names(borrowed)}, opened earlier.`];
    const next: State = {
      ...state,
      ...UNTOUCHED,
      ...NO_RESULTS,
      ...looksFor(opened, state),
      dicing: state.dicing.scene ? state.dicing : { ...state.dicing, fault: '' },
      ...choices,
      capture: opened.capture,
      source,
      original,
      used: opened.used,
      missing: opened.missing,
      json: choices.json || original,
      typed: true,
      object: choices.object ?? firstMovingObject(original),
      playing: false,
      opening: undefined,
      notice: plan.waiting && !source.files ? askFor(plan.waiting) : undefined,
      hint: hints.filter(Boolean).join(' '),
    };
    next.earlierEdits = edits && edits !== next.json ? edits : undefined;
    next.views = viewsFor(next.views, next.api, activeApi(next) ?? next.api);
    this.refused = undefined;
    if (source.files) this.loose = new Map([...this.loose].filter(([path]) => isSpare(path)));
    visits.enter(plan.how, next, plan.waiting);

    const { kept } = source;
    const scenes = kept ? [source.entry, ...beside].map((entry) => ({ entry, kept })) : [];
    this.list(scenes, 'ahead');

    function isSpare(path: string): boolean {
      return isSideFile(path) && !opened.used.some((taken) => sameName(taken, path));
    }
  }

  /** Adds scenes to the menu. Of two with one path, the one that is ahead stays. */
  private list(scenes: OwnScene[], place: 'ahead' | 'behind'): void {
    const { own } = this.store.state;
    const all = place === 'ahead' ? [...scenes, ...own] : [...own, ...scenes];
    const byPath = new Map(all.toReversed().map((scene) => [scene.entry, scene]));
    this.store.set({ own: [...byPath.values()].sort((a, b) => a.entry.localeCompare(b.entry)) });
  }
}
