import { mountDevice } from './device-section.ts';
import { mountDownloads } from './downloads.ts';
import { EngineClient } from './engine/client.ts';
import { mountExperiments } from './experiments-section.ts';
import { mountInspector } from './inspector.ts';
import { JOBS } from './jobs.ts';
import { mountScenes } from './scenes.ts';
import { schedule } from './scheduler.ts';
import { mountShell } from './shell.ts';
import { mountSliders } from './sliders.ts';
import { FIRST_STATE } from './state.ts';
import { Store } from './store.ts';
import { mountTimeline } from './timeline.ts';
import { mountVerdict } from './verdict.ts';
import { mountViewer } from './viewer.ts';

const store = new Store(FIRST_STATE);
const client = new EngineClient();

mountScenes(store, client);
schedule(JOBS, store, client);
mountShell(store, client);
mountVerdict(store);
mountInspector(store, mountViewer(store));
mountTimeline(store);
mountSliders(store);
mountDownloads(store, client);
mountExperiments(store);
mountDevice(store);
