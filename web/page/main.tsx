import { render } from 'preact';
import { Recordings } from './debugger/section.tsx';
import { DeviceSection } from './device-section.tsx';
import { DiceSection } from './dice-section.tsx';
import { byId } from './dom.ts';
import { EngineClient } from './engine/client.ts';
import { ExperimentsSection } from './experiments-section.tsx';
import { JOBS } from './jobs.ts';
import { Opener } from './opening.ts';
import { listenForDrops, pickedFiles } from './picked-files.ts';
import { mountPrecision } from './precision-section.ts';
import { schedule } from './scheduler.ts';
import { Navigation, Notices, Progress, showChosenSection } from './shell.tsx';
import { FIRST_STATE } from './state.ts';
import { Store } from './store.ts';
import { keepTime } from './timeline.tsx';
import { Toolbar } from './toolbar.tsx';
import { Workbench } from './workbench.tsx';

const store = new Store(FIRST_STATE);
const client = new EngineClient();
const opener = new Opener(store, client);

schedule(JOBS, store, client);
keepTime(store);
showChosenSection(store);
listenForDrops((files) => opener.openFiles(files));

render(<Navigation store={store} />, byId('sections'));
render(<Progress store={store} client={client} />, byId('working'));
render(<Toolbar store={store} opener={opener} />, byId('toolbar'));
render(<Notices store={store} opener={opener} />, byId('notices'));
render(<Workbench store={store} client={client} opener={opener} />, byId('workbench'));
render(
  <Recordings store={store} onPick={(list) => opener.openFiles(pickedFiles(list))} />,
  byId('recordings'),
);
render(<ExperimentsSection store={store} />, byId('experiments'));
render(<DiceSection store={store} />, byId('micropolygons'));
render(<DeviceSection store={store} />, byId('device'));
mountPrecision(store);
