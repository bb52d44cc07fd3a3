import { render } from 'preact';
import { App } from './app.tsx';
import { EngineClient } from './engine/client.ts';
import { JOBS } from './jobs.ts';
import { Opener } from './opening.ts';
import { listenForDrops } from './picked-files.ts';
import { schedule } from './scheduler.ts';
import { FIRST_STATE } from './state.ts';
import { Store } from './store.ts';
import { keepTime } from './timeline.tsx';

const store = new Store(FIRST_STATE);
const client = new EngineClient();
const opener = new Opener(store, client);

schedule(JOBS, store, client);
keepTime(store);
listenForDrops((files) => opener.openFiles(files));
render(<App store={store} client={client} opener={opener} />, document.body);
