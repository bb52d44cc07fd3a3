import type { InputPlace } from '../core/errors.ts';
import {
  APIS,
  type Api,
  type Glossary,
  type Size,
  type SpringCurves,
  TICKS_PER_SECOND,
} from '../core/types.ts';
import { type DiceSettings, FIRST_POSE } from '../labs/micropoly/types.ts';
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

export const SECTIONS = [
  'verify',
  'recordings',
  'experiments',
  'precision',
  'micropolygons',
  'device',
] as const;
export const LAYOUTS = ['side', 'wipe'] as const;

export const SPAN_TICKS = 10 * TICKS_PER_SECOND;
export const MAX_TICK = 1_000_000;

/** The part of the image that every pane shows. */
export interface Viewport {
  /** 1 fits the whole image. */
  zoom: number;
  /** The centre, as a share of the image's width and height. */
  x: number;
  y: number;
}

/** One of a person's own scenes: its path, and the id of its kept files. */
export interface OwnScene {
  entry: string;
  kept: string;
}

/** What a person chooses. The browser keeps it for each entry of the history, and a link holds it. */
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
  editWith: 'sliders' | 'json';
  /** The expression in the precision lab. */
  formula: Formula;
  /** What the boxes of its ranges hold, by input. It need not be numbers, so no link has it. */
  typedRanges: ReadonlyMap<string, string[]>;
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
  /** The scene as its file has it, the files that it needed, and those that it lacks. */
  original: string;
  used: string[];
  missing: string[];
  own: OwnScene[];
  capture: Opened['capture'];
  /** The text came from outside the sliders, and the core has not accepted it yet. */
  typed: boolean;
  /** What is being read. */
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
  /** The notice about a scene that the editor can show. */
  mendable: string | undefined;
  /** Why the browser keeps nothing. */
  unkept: string | undefined;
  /** What the page has done that a person may not expect. */
  hint: string | undefined;
  /** The text that the open scene was left with the last time, if it was opened without that. */
  earlierEdits: string | undefined;

  glossary: Glossary | undefined;
  devices: Partial<Record<Api, DeviceAnswer>>;
  summary: Summary | undefined;
  /** Why the scene's text cannot be used. `span` is in `json`, the text that was refused. */
  sceneError: { message: string; json: string; span: InputPlace['span'] } | undefined;
  pictures: Pictures;
  /** The setup that the pictures are of, and its API. */
  drawn: Stamped<Api | undefined> | undefined;
  /** In CSS pixels. */
  paneSize: Size | undefined;
  /** The pixels whose edges are to be drawn, when they are large enough. */
  edgeBox: [number, number, number, number] | undefined;
  edges: Stamped<Float32Array> | undefined;
  spring: SpringCurves | undefined;
  verdict: Stamped<VerdictAnswer> | undefined;
  inspected: Stamped<PixelReport> | undefined;
  experiments: Stamped<ExperimentsAnswer | string> | undefined;
  /** `settings` are the last good frame's, which the controls go on from after an error. */
  diced:
    | { inputs: unknown[]; frame?: DicedFrame; error?: string; settings?: DiceSettings }
    | undefined;
  /** Goes up to ask for another frame of micropolygons. While paused, only that gets one. */
  diceFrames: number;
  paused: boolean;
  /** Without a value while it is being measured. */
  flicker: Stamped<number | undefined> | undefined;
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
  editWith: 'sliders',
  formula: { text: 'a * b - c * d', ranges: [] },
  typedRanges: new Map(),
  dicing: { scene: 'cad-part', choices: { size: [384, 216] }, pose: FIRST_POSE, fault: '' },
};

/** All that has been worked out for a scene, before any of it has. */
export const NO_RESULTS = {
  summary: undefined,
  sceneError: undefined,
  pictures: {},
  drawn: undefined,
  edges: undefined,
  spring: undefined,
  verdict: undefined,
  inspected: undefined,
  experiments: undefined,
};

export const FIRST_STATE: State = {
  ...FIRST_CHOICES,
  ...NO_RESULTS,
  original: '',
  used: [],
  missing: [],
  own: [],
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
  mendable: undefined,
  unkept: undefined,
  hint: undefined,
  earlierEdits: undefined,
  glossary: undefined,
  devices: {},
  paneSize: undefined,
  edgeBox: undefined,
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

/** A result of the present setup, or nothing. The menu and the URL already name a scene that is being opened. */
export function fresh<Value>(state: State, result: Stamped<Value> | undefined): Value | undefined {
  const current = !state.opening && sameInputs(result?.inputs, setupInputs(state));
  return current ? result?.value : undefined;
}

export function freshRun(state: State): JudgedRun | undefined {
  const answer = fresh(state, state.verdict);
  return typeof answer === 'object' ? answer.run : undefined;
}

export function isDrawn(state: State): boolean {
  return sameInputs(state.drawn?.inputs, setupInputs(state));
}

export function freshDicing(state: State): State['diced'] {
  const current = !state.opening && sameInputs(state.diced?.inputs, dicingInputs(state));
  return current ? state.diced : undefined;
}

/** The mistake in the scene's text as it is now. */
export function sceneErrorOf({ sceneError, json }: State): State['sceneError'] {
  return sceneError?.json === json ? sceneError : undefined;
}

/** Playback and the plots run this far. */
export function lastTickOf({ tick }: State): number {
  return Math.min(MAX_TICK, Math.max(1, Math.ceil(tick / SPAN_TICKS)) * SPAN_TICKS);
}

/** Chooses an API, and gives it the other one's pane. */
export function withApi(state: State, api: Api): Partial<State> {
  const from = activeApi(state) ?? api;
  return { api, views: viewsFor(state.views, from, activeApi({ ...state, api }) ?? api) };
}

/** The views with the pane of one API given to another. */
export function viewsFor(views: View[], from: Api, to: Api): View[] {
  return views.includes(to) ? views : views.map((view) => (view === from ? to : view));
}
