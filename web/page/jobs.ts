// The work that the page hands to its worker: what each job depends on, and what it gives.

import { proxy } from 'comlink';
import { isInputError, messageOf, spanOf } from '../core/errors.ts';
import { APIS, type Api } from '../core/types.ts';
import { covers } from '../labs/precision/formula.ts';
import { LANGUAGES, type ProbeRun } from '../labs/precision/types.ts';
import { skippedSentences } from '../labs/precision/write-up.ts';
import { API_NAMES } from '../report/words.ts';
import type { Job } from './scheduler.ts';
import {
  activeApi,
  dicingInputs,
  freshRun,
  type State,
  setupInputs,
  setupOf,
  type VerdictAnswer,
  viewsFor,
} from './state.ts';
import { lastTickOf } from './timeline.ts';

function deviceJob(api: Api): Job {
  return {
    label: `Calibrating ${API_NAMES[api]}`,
    inputs: (state) =>
      (activeApi(state) === api && !state.capture) ||
      state.section === 'device' ||
      api in state.devices
        ? [state.attempt]
        : undefined,
    async run(engine) {
      const answer = await engine.device(api);
      return (state) => {
        const devices = { ...state.devices, [api]: answer };
        const now = activeApi({ ...state, devices });
        return {
          devices,
          views: now && now !== state.api ? viewsFor(state.views, state.api, now) : state.views,
        };
      };
    },
    failed: (error) => (state) => ({ devices: { ...state.devices, [api]: messageOf(error) } }),
  };
}

/** Whether the scene is read, and it is known which device is to draw it. */
function ready(state: State): boolean {
  const api = activeApi(state);
  return (
    state.original !== '' &&
    !state.opening &&
    (api === undefined || state.capture !== undefined || state.devices[api] !== undefined)
  );
}

function settled(state: State): boolean {
  return ready(state) && !state.dragging && !state.playing;
}

function noGpu({ devices }: State): string {
  const reasons = APIS.map((api) => devices[api]).join(', and ');
  return `Verify cannot run: ${reasons}. The CPU views still work.`;
}

const pictures: Job = {
  label: 'Drawing',
  keepsLateResult: true,
  inputs(state) {
    if (!ready(state) || state.section !== 'verify') return undefined;
    return [...setupInputs(state), state.views, state.channel, state.gain, freshRun(state)];
  },
  async run(engine, state) {
    const { views, channel, gain } = state;
    const shown = await engine.show(setupOf(state), { views, channel, gain });
    return (now) =>
      now.source === state.source
        ? {
            ...shown,
            pictures: { ...now.pictures, ...shown.pictures },
            sceneError: undefined,
            typed: now.typed && now.json !== state.json,
          }
        : {};
  },
  failed:
    (error, { json }) =>
    () =>
      isInputError(error)
        ? { sceneError: { message: error.message, json, span: spanOf(error) } }
        : { notice: messageOf(error) },
};

const verdict: Job = {
  label: 'Verifying',
  inputs: (state) => (settled(state) ? setupInputs(state) : undefined),
  async run(engine, state, report) {
    const value: VerdictAnswer = activeApi(state)
      ? await engine.verify(setupOf(state), proxy(report))
      : noGpu(state);
    return () => ({ verdict: { inputs: setupInputs(state), value } });
  },
  failed: (error) => (state) => ({
    verdict: { inputs: setupInputs(state), value: messageOf(error) },
  }),
};

const inspection: Job = {
  label: 'Inspecting',
  inputs(state) {
    const run = freshRun(state);
    return run && state.pixel && [run, state.pixel];
  },
  async run(engine, { pixel: [x, y] = [0, 0] }) {
    const inspected = await engine.inspect(x, y);
    return () => ({ inspected });
  },
  failed: () => () => ({ inspected: undefined, pixel: undefined }),
};

const edges: Job = {
  label: 'Finding edges',
  keepsLateResult: true,
  inputs: (state) =>
    ready(state) && state.edgeBox ? [...setupInputs(state), state.edgeBox.join()] : undefined,
  async run(engine, state) {
    const value = await engine.edges(setupOf(state), state.edgeBox ?? [0, 0, 0, 0]);
    return () => ({ edges: { inputs: setupInputs(state), value } });
  },
  failed: () => () => ({ edges: undefined }),
};

const spring: Job = {
  label: 'Stepping the spring',
  keepsLateResult: true,
  inputs: (state) =>
    ready(state) && !state.capture ? [state.json, state.object, lastTickOf(state)] : undefined,
  async run(engine, state) {
    const curves = await engine.spring(state.json, state.object ?? 0, lastTickOf(state));
    return () => ({ spring: curves });
  },
  failed: () => () => ({}),
};

const experiments: Job = {
  label: 'Running the experiments',
  inputs: (state) =>
    settled(state) && state.section === 'experiments' ? setupInputs(state) : undefined,
  async run(engine, state) {
    const value = await engine.experiments(setupOf(state));
    return () => ({ experiments: { inputs: setupInputs(state), value } });
  },
  failed: (error) => (state) => ({
    experiments: { inputs: setupInputs(state), value: messageOf(error) },
  }),
};

const formula: Job = {
  label: 'Trying the expression',
  inputs: (state) =>
    state.section === 'precision' ? [state.formula, activeApi(state), state.attempt] : undefined,
  async run(engine, state) {
    const { text } = state.formula;
    const api = activeApi(state);
    const { inputs, refusals } = await engine.outlineOf({ text, ranges: [] });
    const ranges = state.formula.ranges.filter((range) =>
      inputs.some(({ name }) => covers(range, name)),
    );
    const notes: string[] = [];
    const answerOf = async (): Promise<ProbeRun | string> => {
      await engine.outlineOf({ text, ranges });
      for (const each of new Set([api ?? state.api, ...APIS])) {
        const device = state.devices[each];
        const reason = refusals[LANGUAGES[each]] ?? (typeof device === 'string' && `${device}.`);
        const run = reason ? undefined : await engine.probe(each, { text, ranges });
        if (run && !run.refused) return run;
        notes.push(
          ...skippedSentences({ skipped: [{ api: each, reason: `${reason || run?.reason}` }] }),
        );
      }
      return api ? 'No API here can run it.' : 'There is no GPU to try it on.';
    };
    const answer = await answerOf().catch(messageOf);
    return () => ({ tried: { formula: state.formula, api, inputs, notes, answer } });
  },
  failed: (error, state) => () => ({
    tried: {
      formula: state.formula,
      api: activeApi(state),
      answer: messageOf(error),
      span: spanOf(error),
    },
  }),
};

function probesJob(api: Api): Job {
  return {
    label: `Probing ${API_NAMES[api]}`,
    keepsLateResult: true,
    inputs: (state) =>
      state.section === 'precision' && activeApi(state) === api && !state.probes[api]
        ? [state.probes]
        : undefined,
    async run(engine, _, report) {
      const run = await engine.probe(api, undefined, proxy(report));
      return (state) => ({ probes: { ...state.probes, [api]: run } });
    },
    failed: (error) => (state) => ({ probes: { ...state.probes, [api]: messageOf(error) } }),
  };
}

const dicing: Job = {
  label: 'Dicing',
  keepsLateResult: true,
  inputs(state) {
    if (state.section !== 'micropolygons' || !ready(state)) return undefined;
    return state.paused
      ? [state.diceFrames]
      : [state.diceFrames, state.dragging, ...dicingInputs(state)];
  },
  async run(engine, state) {
    const inputs = dicingInputs(state);
    const answer = await engine.dice(state.json, state.dicing, state.dragging).catch(messageOf);
    return (now) =>
      typeof answer === 'string'
        ? { diced: { inputs, frame: now.diced?.frame, error: answer } }
        : {
            diced: { inputs, frame: answer },
            diceFrames: now.diceFrames + Number(!answer.finished && !now.paused),
          };
  },
  failed: (error) => (state) => ({
    diced: { inputs: dicingInputs(state), error: messageOf(error) },
  }),
};

const flicker: Job = {
  label: 'Measuring flicker',
  inputs: ({ flicker: asked, dicing: now }) =>
    asked?.of === now && asked.value === undefined ? [asked] : undefined,
  async run(engine, state) {
    const value = await engine.flicker(state.dicing);
    return () => ({ flicker: { of: state.dicing, value } });
  },
  failed: (error) => () => ({ flicker: undefined, notice: messageOf(error) }),
};

const glossary: Job = {
  label: 'Loading the core',
  inputs: (state) => (state.glossary ? undefined : [state.attempt]),
  async run(engine) {
    const loaded = await engine.glossary();
    return () => ({ glossary: loaded });
  },
  failed: (error) => () => ({ notice: messageOf(error) }),
};

export const JOBS: Job[] = [
  glossary,
  ...APIS.map(deviceJob),
  pictures,
  verdict,
  inspection,
  edges,
  spring,
  experiments,
  dicing,
  flicker,
  formula,
  ...APIS.map(probesJob),
];
