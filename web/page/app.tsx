// The whole page: its header, and the sections of which one is shown.

import type { ComponentChildren, VNode } from 'preact';
import { Recordings } from './debugger/section.tsx';
import { DeviceSection } from './device-section.tsx';
import { DiceSection } from './dice-section.tsx';
import type { EngineClient } from './engine/client.ts';
import { ExperimentsSection } from './experiments-section.tsx';
import type { Opener } from './opening.ts';
import { pickedFiles } from './picked-files.ts';
import { PrecisionSection } from './precision-section.tsx';
import { Navigation, Notices, Progress } from './shell.tsx';
import type { PageStore, State } from './state.ts';
import { Toolbar } from './toolbar.tsx';
import { useStore } from './view.tsx';
import { Workbench } from './workbench.tsx';

const ICON = new URL('./icon.svg', import.meta.url).href;

/** Hidden outside the sections that it is for. It stays in the document, so an editor keeps its undo. */
function Part(props: {
  store: PageStore;
  id: string;
  class: string;
  of: State['section'][];
  children: ComponentChildren;
}): VNode {
  const { section } = useStore(props.store);
  return (
    <div id={props.id} class={props.class} hidden={!props.of.includes(section)}>
      {props.children}
    </div>
  );
}

export function App(props: { store: PageStore; client: EngineClient; opener: Opener }): VNode {
  const { store, client, opener } = props;
  return (
    <>
      <header>
        <h1>
          <img src={ICON} alt="" width={22} height={22} />
          rasterproof
        </h1>
        <nav id="sections" aria-label="Sections">
          <Navigation store={store} />
        </nav>
        <Progress store={store} client={client} />
      </header>
      <main>
        <Part
          store={store}
          id="toolbar"
          class="toolbar"
          of={['verify', 'experiments', 'precision']}
        >
          <Toolbar store={store} opener={opener} />
        </Part>
        <Notices store={store} opener={opener} />
        <Part store={store} id="workbench" class="bench" of={['verify']}>
          <Workbench {...props} />
        </Part>
        <Part store={store} id="recordings" class="stack" of={['recordings']}>
          <Recordings store={store} onPick={(list) => opener.openFiles(pickedFiles(list))} />
        </Part>
        <Part store={store} id="experiments" class="stack" of={['experiments']}>
          <ExperimentsSection store={store} />
        </Part>
        <Part store={store} id="precision" class="stack" of={['precision']}>
          <PrecisionSection store={store} />
        </Part>
        <Part store={store} id="micropolygons" class="bench" of={['micropolygons']}>
          <DiceSection store={store} />
        </Part>
        <Part store={store} id="device" class="stack" of={['device']}>
          <DeviceSection store={store} />
        </Part>
      </main>
    </>
  );
}
