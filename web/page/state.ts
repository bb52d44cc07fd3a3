import type { InputPlace } from '../core/errors.ts';
import { APIS, type Api, type Glossary, type SpringCurves } from '../core/types.ts';
import { FIRST_POSE } from '../labs/micropoly/types.ts';
import type { Formula, InputRange, ProbeRun } from '../labs/precision/types.ts';
import type { JudgedRun, PixelReport } from '../report/types.ts';
import { FIRST_SCENE } from '../scene/built-in.ts';
import type { DicedFrame, Dicing } from './engine/dice-view.ts';
import type {
  Channel,
  DeviceAnswer,
  ExperimentsAnswer,
  Opened,
  Pictures,
  ReferenceSettings,
  Setup,
  Source,
  Summary,
  View,
} from './engine/protocol.ts';
import type { Store } from './store.ts';

export const SECTIONS = ['verify', 'experiments', 'precision', 'micropolygons', 'device'] as const;
export const LAYOUTS = ['side', 'wipe'] as const;

/** The part of the image that every pane shows. */
export interface Viewport {
  /** 1 fits the whole image. */
  zoom: number;
  /** The centre, as a share of the image's width and height. */
  x: number;
  y: number;
}

/** What a person chooses, and a link holds. */
export interface Choices {
  section: (typeof SECTIONS)[number];
  source: Source;
  /** The scene as edited. Empty until its file has been read. */
  json: string;
  tick: number;
  /** The API that is wanted. `activeApi` is the one in use. */
  api: Api;
  fault: string;
  reference: ReferenceSettings;
  views: View[];
  layout: (typeof LAYOUTS)[number];
  wipe: number;
  channel: Channel;
  gain: number;
  viewport: Viewport;
  pixel: [number, number] | undefined;
  /** The object that the sliders and the spring's plots are about. */
  object: number | undefined;
  /** The expression in the precision lab. */
  formula: Formula;
  dicing: Dicing;
}

/** A result, with the inputs that it was made from. It is stale once they have changed. */
export interface Stamped<Value> {
  inputs: unknown[];
  value: Value;
}

/** A judged frame, or why there is none. */
export type VerdictAnswer = { run: JudgedRun; worst: [number, number][] } | string;

export interface State extends Choices {
  /** The scene as its file has it, and the files that it needed. */
  original: string;
  used: string[];
  capture: Opened['capture'];
  /** The text came from outside the sliders, and the core has not accepted it yet. */
  typed: boolean;
  /** The file that is being read. */
  opening: string | undefined;
  /** Goes up when a person asks for another try. */
  attempt: number;
  /** Goes up whenever the setup changes, even back to what it was. */
  revision: number;
  dragging: boolean;
  playing: boolean;
  cancelled: boolean;
  /** What the worker is doing. */
  progress: string | undefined;
  /** Something that went wrong outside a verdict. */
  notice: string | undefined;

  glossary: Glossary | undefined;
  devices: Partial<Record<Api, DeviceAnswer>>;
  summary: Summary | undefined;
  /** Why the scene's text cannot be used. */
  /** `span` is in `json`, the text that was refused. */
  sceneError: { message: string; json: string; span: InputPlace['span'] } | undefined;
  pictures: Pictures;
  /** The pixels whose edges are to be drawn, when they are large enough. */
  edgeBox: [number, number, number, number] | undefined;
  edges: Stamped<Float32Array> | undefined;
  spring: SpringCurves | undefined;
  verdict: Stamped<VerdictAnswer> | undefined;
  inspected: PixelReport | undefined;
  experiments: Stamped<ExperimentsAnswer | string> | undefined;
  /** After an error, the last good frame stays in view. */
  diced: { inputs: unknown[]; frame?: DicedFrame; error?: string } | undefined;
  /** Goes up to ask for another frame of micropolygons. While paused, only that gets one. */
  diceFrames: number;
  paused: boolean;
  flicker: { of: Dicing; value?: number } | undefined;
  alerts: Record<'count' | 'megabytes' | 'stageMs', number>;
  /** For each API, its results or why there are none. */
  probes: Partial<Record<Api, ProbeRun | string>>;
  tried:
    | {
        formula: Formula;
        /** The API that was chosen, which need not be the one that could run it. */
        api: Api | undefined;
        /** With their default ranges. */
        inputs?: InputRange[];
        notes?: string[];
        answer: ProbeRun | string;
        span?: InputPlace['span'];
      }
    | undefined;
}

export type PageStore = Store<State>;

export const WHOLE_IMAGE: Viewport = { zoom: 1, x: 0.5, y: 0.5 };

export const FIRST_CHOICES: Choices = {
  section: 'verify',
  source: { entry: FIRST_SCENE },
  json: '',
  tick: 0,
  api: 'webgpu',
  fault: '',
  reference: {},
  views: ['raster', 'webgpu', 'difference'],
  layout: 'side',
  wipe: 0.5,
  channel: 'color',
  gain: 1000,
  viewport: WHOLE_IMAGE,
  pixel: undefined,
  object: undefined,
  formula: { text: 'a * b - c * d', ranges: [] },
  dicing: { scene: 'cad-part', choices: { size: [384, 216] }, pose: FIRST_POSE, fault: '' },
};

export const FIRST_STATE: State = {
  ...FIRST_CHOICES,
  original: '',
  used: [],
  capture: undefined,
  typed: false,
  opening: undefined,
  attempt: 0,
  revision: 0,
  dragging: false,
  playing: false,
  cancelled: false,
  progress: undefined,
  notice: undefined,
  glossary: undefined,
  devices: {},
  summary: undefined,
  sceneError: undefined,
  pictures: {},
  edgeBox: undefined,
  edges: undefined,
  spring: undefined,
  verdict: undefined,
  inspected: undefined,
  experiments: undefined,
  diced: undefined,
  diceFrames: 0,
  paused: false,
  flicker: undefined,
  alerts: { count: 2_000_000, megabytes: 250, stageMs: 1000 },
  probes: {},
  tried: undefined,
};

/** The keys that the frame, and so the verdict, depends on. */
export const SETUP_KEYS = [
  'source',
  'json',
  'tick',
  'api',
  'fault',
  'reference',
  'attempt',
] as const;

/** A capture's API, else the wanted one, else the other, else nothing. One that has not been tried counts as there. */
export function activeApi({ api, devices, capture }: State): Api | undefined {
  return capture?.api ?? [api, ...APIS].find((candidate) => typeof devices[candidate] !== 'string');
}

export function setupOf(state: State): Setup {
  const { json, tick, fault, reference } = state;
  return { json, tick, api: activeApi(state), fault, reference };
}

export function setupInputs(state: State): unknown[] {
  return [state.revision, activeApi(state)];
}

export function dicingInputs({ dicing, revision }: State): unknown[] {
  return [dicing, dicing.scene || revision];
}

export function sameInputs(a: unknown[] | undefined, b: unknown[] | undefined): boolean {
  return a !== undefined && a.length === b?.length && a.every((input, i) => input === b[i]);
}

/** A result of the present setup, or nothing. */
export function fresh<Value>(state: State, result: Stamped<Value> | undefined): Value | undefined {
  return sameInputs(result?.inputs, setupInputs(state)) ? result?.value : undefined;
}

export function freshRun(state: State): JudgedRun | undefined {
  const answer = fresh(state, state.verdict);
  return typeof answer === 'object' ? answer.run : undefined;
}

/** The views with the pane of one API given to another. */
export function viewsFor(views: View[], from: Api, to: Api): View[] {
  return views.includes(to) ? views : views.map((view) => (view === from ? to : view));
}
