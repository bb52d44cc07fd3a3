import type { Remote } from 'comlink';
import type { VNode } from 'preact';
import { messageOf } from '../core/errors.ts';
import { slug } from '../report/files.ts';
import { baseNameOf } from '../scene/files.ts';
import type { EngineClient } from './engine/client.ts';
import type { Engine } from './engine/engine.ts';
import { Button } from './fields.tsx';
import { saveFile } from './save-file.ts';
import { freshRun, type PageStore, setupOf } from './state.ts';
import { useStore } from './view.tsx';

export function Downloads({ store, client }: { store: PageStore; client: EngineClient }): VNode {
  const state = useStore(store);
  const named = (ending: string): string =>
    slug(baseNameOf(state.source.entry).replace(/\.\w+$/, '')) + ending;
  const save = (ending: string, make: (engine: Remote<Engine>) => Promise<Blob>): Promise<void> =>
    client.call(state.source, make).then(
      (blob) => saveFile(named(ending), blob),
      (error: unknown) => store.set({ notice: messageOf(error) }),
    );
  return (
    <div class="row">
      <span class="quiet">Download</span>
      {!state.capture && (
        <Button id="save-scene" onClick={() => saveFile(named('.json'), new Blob([state.json]))}>
          Scene
        </Button>
      )}
      {(['html', 'json'] as const).map((format) => (
        <Button
          key={format}
          id={`save-${format}`}
          disabled={!freshRun(state)}
          onClick={() => save(`-report.${format}`, (engine) => engine.report(format))}
        >
          Report, {format.toUpperCase()}
        </Button>
      ))}
      <Button
        id="save-buffers"
        onClick={() => save('-buffers.npz', (engine) => engine.buffers(setupOf(state)))}
      >
        Buffers
      </Button>
    </div>
  );
}
