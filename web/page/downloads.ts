import type { Remote } from 'comlink';
import { messageOf } from '../core/errors.ts';
import { slug } from '../report/files.ts';
import { baseNameOf } from '../scene/files.ts';
import { byId, download, onClick } from './dom.ts';
import type { EngineClient } from './engine/client.ts';
import type { Engine } from './engine/engine.ts';
import { freshRun, type PageStore, setupOf } from './state.ts';

export function mountDownloads(store: PageStore, client: EngineClient): void {
  const named = (ending: string): string =>
    slug(baseNameOf(store.state.source.entry).replace(/\.\w+$/, '')) + ending;
  const offer = (
    id: string,
    ending: string,
    make: (engine: Remote<Engine>) => Promise<Blob>,
  ): void =>
    onClick(id, () =>
      client.call(store.state.source, make).then(
        (blob) => download(named(ending), blob),
        (error: unknown) => store.set({ notice: messageOf(error) }),
      ),
    );

  onClick('save-scene', () => download(named('.json'), new Blob([store.state.json])));
  offer('save-html', '-report.html', (engine) => engine.report('html'));
  offer('save-json', '-report.json', (engine) => engine.report('json'));
  offer('save-buffers', '-buffers.npz', (engine) => engine.buffers(setupOf(store.state)));
  store.watch(['verdict', 'revision'], (state) => {
    for (const id of ['save-html', 'save-json'])
      byId<HTMLButtonElement>(id).disabled = !freshRun(state);
  });
}
