// Opening a scene: from the menu, from files or from a link. Whatever fails leaves the open one be.

import { messageOf } from '../core/errors.ts';
import { html } from '../report/markup.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { baseNameOf } from '../scene/files.ts';
import { byId, fill, onClick } from './dom.ts';
import { Cancelled, type EngineClient } from './engine/client.ts';
import type { Opened, Source } from './engine/protocol.ts';
import { readLink, writeLink } from './link.ts';
import { droppedFiles, pickedFiles, sourcesAmong } from './picked-files.ts';
import { type SceneObject, sceneText } from './scene-edits.ts';
import {
  activeApi,
  type Choices,
  FIRST_CHOICES,
  type PageStore,
  type State,
  viewsFor,
  WHOLE_IMAGE,
} from './state.ts';

const LINK_DELAY_MS = 250;
const BUILT_IN: Source[] = [...BUILT_IN_SCENES.keys()].map((entry) => ({ entry }));
const UNTOUCHED = { tick: 0, reference: {}, viewport: WHOLE_IMAGE, pixel: undefined };

/** A capture has fewer views than a scene, so going from one to the other chooses them anew. */
function looksFor({ capture }: Opened, before: State): Partial<Choices> {
  if (capture)
    return { views: ['raster', capture.api, 'causes'], channel: capture.channel, fault: '' };
  if (!before.capture) return {};
  const api = activeApi({ ...before, capture }) ?? before.api;
  return {
    views: viewsFor(FIRST_CHOICES.views, FIRST_CHOICES.api, api),
    channel: FIRST_CHOICES.channel,
  };
}

export function mountScenes(store: PageStore, client: EngineClient): void {
  const menu = byId<HTMLSelectElement>('scene');
  let own: Source[] = [];
  /** A link that waits for its file. */
  let waiting: Choices | undefined;

  function showMenu(): void {
    const { entry, files } = store.state.source;
    const all = [...BUILT_IN, ...own];
    fill(
      menu,
      all.map((source) => html`<option>${source.entry}</option>`),
    );
    menu.selectedIndex = all.findIndex(
      (source) => source.entry === entry && source.files === files,
    );
  }

  async function open(source: Source, choices: Partial<Choices>): Promise<void> {
    store.set({ opening: source.entry });
    const opened = await client.open(source).finally(() => store.set({ opening: undefined }));
    const scene: { objects?: SceneObject[] } = JSON.parse(opened.json);
    const original = source.entry.endsWith('.json') ? opened.json : sceneText(scene);
    if (source.files && !own.includes(source)) own = [source];
    store.set({
      ...UNTOUCHED,
      ...looksFor(opened, store.state),
      ...choices,
      capture: opened.capture,
      source,
      original,
      used: opened.used,
      json: choices.json || original,
      typed: Boolean(choices.json),
      object: choices.object ?? Math.max(0, scene.objects?.findIndex(({ motion }) => motion) ?? 0),
      playing: false,
      notice: undefined,
      summary: undefined,
      sceneError: undefined,
      pictures: {},
      verdict: undefined,
      inspected: undefined,
      experiments: undefined,
    });
  }

  async function saveLink(): Promise<void> {
    const { state } = store;
    if (state.original === '' || state.playing || state.opening || waiting) return;
    const link = await writeLink(state);
    if (state.source === store.state.source) history.replaceState(null, '', link);
  }

  /** The browser's Back button then returns to what is there now, edits and all. */
  async function keepInHistory(): Promise<void> {
    await saveLink();
    history.pushState(null, '');
  }

  async function openFiles(files: Map<string, Blob>): Promise<void> {
    if (files.size === 0) return;
    const sources = await sourcesAmong(files);
    const linked = sources.find(
      ({ entry }) => baseNameOf(entry) === baseNameOf(waiting?.source.entry ?? ''),
    );
    const choices = linked ? waiting : { section: 'verify' as const };
    await keepInHistory();
    waiting = undefined;
    own = sources;
    await open(linked ?? sources[0] ?? store.state.source, choices ?? {});
  }

  async function openLink(): Promise<void> {
    waiting = undefined;
    try {
      const { choices, needsFile } = readLink(location.hash);
      const source = needsFile
        ? own.find(({ entry }) => entry === choices.source.entry)
        : choices.source;
      if (!source) {
        waiting = choices;
        throw new Error(
          `this link is of ${choices.source.entry}, which was too large to travel in it: open that file to go on`,
        );
      }
      await open(source, choices);
    } catch (error) {
      if (store.state.original === '') await open(FIRST_CHOICES.source, {});
      throw error;
    }
  }

  const attempt = (work: Promise<void>): void =>
    void work
      .catch((error: unknown) => {
        if (!(error instanceof Cancelled)) store.set({ notice: messageOf(error) });
      })
      .finally(showMenu);

  menu.addEventListener('change', () => {
    const source = [...BUILT_IN, ...own][menu.selectedIndex];
    waiting = undefined;
    if (source) attempt(keepInHistory().then(() => open(source, {})));
  });
  onClick('reset', async () => {
    await keepInHistory();
    const json = store.state.original;
    store.set({
      ...UNTOUCHED,
      json,
      typed: json !== store.state.json || store.state.typed,
      fault: '',
      playing: false,
    });
  });
  for (const id of ['files', 'folder']) {
    const input = byId<HTMLInputElement>(id);
    onClick(`open-${id}`, () => input.click());
    input.addEventListener('change', () => {
      if (input.files) attempt(openFiles(pickedFiles(input.files)));
      input.value = '';
    });
  }
  const carriesFiles = (event: DragEvent): boolean =>
    event.dataTransfer?.types.includes('Files') ?? false;
  window.addEventListener('dragover', (event) => carriesFiles(event) && event.preventDefault());
  window.addEventListener(
    'drop',
    (event) => {
      if (!event.dataTransfer || !carriesFiles(event)) return;
      event.preventDefault();
      event.stopPropagation(); // the editor would paste the file's text
      attempt(droppedFiles(event.dataTransfer).then(openFiles));
    },
    { capture: true },
  );
  window.addEventListener('popstate', () => attempt(openLink()));

  let timer: ReturnType<typeof setTimeout> | undefined;
  store.watch([...(Object.keys(FIRST_CHOICES) as (keyof Choices)[]), 'playing'], () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(saveLink()), LINK_DELAY_MS);
  });
  showMenu();
  attempt(openLink());
}
