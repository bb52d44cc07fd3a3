// The work that the page hands to its worker: what each job depends on, and what it gives.

import { proxy } from 'comlink';
import { isInputError, messageOf, spanOf } from '../core/errors.ts';
import { APIS, type Api } from '../core/types.ts';
import { covers } from '../labs/precision/formula.ts';
import { LANGUAGES, type ProbeRun } from '../labs/precision/types.ts';
import { skippedSentences } from '../labs/precision/write-up.ts';
import { API_NAMES } from '../report/words.ts';
import { type Pictures, VIEWS } from './engine/protocol.ts';
import type { Job } from './scheduler.ts';
import {
  activeApi,
  dicingInputs,
  freshDicing,
  freshRun,
  isDrawn,
  lastTickOf,
  type Stamped,
  type State,
  sameInputs,
  setupInputs,
  setupOf,
  type VerdictAnswer,
  viewsFor,
} from './state.ts';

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

function stamped<Value>(state: State, value: Value): Stamped<Value> {
  return { inputs: setupInputs(state), value };
}

function noPictures(why: string): Pictures {
  return Object.fromEntries(Object.keys(VIEWS).map((view) => [view, why]));
}

const pictures: Job = {
  label: 'Drawing',
  keepsLateResult: true,
  inputs(state) {
    if (!ready(state) || state.section !== 'verify') return undefined;
    return [...setupInputs(state), state.views, state.channel, state.gain, freshRun(state)];
  },
  async run(engine, state) {
    const { views, channel, gain, json } = state;
    const shown = await engine.show(setupOf(state), { views, channel, gain }).then(
      (answer): Partial<State> => ({ ...answer, sceneError: undefined }),
      (error: unknown): Partial<State> => {
        if (!isInputError(error)) throw error;
        const sceneError = { message: error.message, json, span: spanOf(error) };
        return { sceneError, pictures: noPictures('The scene has a mistake') };
      },
    );
    const asked = await engine.filesAsked();
    return (now) =>
      now.source === state.source
        ? {
            ...shown,
            ...(asked &&
              JSON.stringify(asked) !== JSON.stringify({ used: now.used, missing: now.missing }) &&
              asked),
            drawn: stamped(state, activeApi(state)),
            typed: now.typed && (now.json !== json || shown.sceneError !== undefined),
          }
        : {};
  },
  failed: (error, state) => () => ({
    pictures: noPictures(`This could not be drawn: ${messageOf(error)}`),
    drawn: stamped(state, activeApi(state)),
  }),
};

const verdict: Job = {
  label: 'Verifying',
  // It waits for the pictures, so that it never stands over those of an earlier state.
  inputs: (state) => (settled(state) && isDrawn(state) ? setupInputs(state) : undefined),
  async run(engine, state, report) {
    const value: VerdictAnswer = activeApi(state)
      ? await engine.verify(setupOf(state), proxy(report))
      : noGpu(state);
    return () => ({ verdict: stamped(state, value) });
  },
  failed: (error) => (state) => ({
    verdict: stamped(state, messageOf(error)),
  }),
};

const inspection: Job = {
  label: 'Inspecting',
  inputs(state) {
    const run = freshRun(state);
    return run && state.pixel ? [run, state.pixel] : undefined;
  },
  async run(engine, state) {
    const [x, y] = state.pixel ?? [0, 0];
    const inspected = stamped(state, await engine.inspect(x, y));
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
    return () => ({ edges: stamped(state, value) });
  },
  failed: () => () => ({ edges: undefined }),
};

const spring: Job = {
  label: 'Stepping the spring',
  keepsLateResult: true,
  inputs: (state) =>
    ready(state) && !state.capture
      ? [state.source, state.json, state.object, lastTickOf(state)]
      : undefined,
  async run(engine, state) {
    const curves = await engine.spring(state.json, state.object ?? 0, lastTickOf(state));
    return () => ({ spring: curves });
  },
  failed: () => () => ({ spring: undefined }),
};

const experiments: Job = {
  label: 'Running the experiments',
  inputs: (state) =>
    settled(state) && state.section === 'experiments' ? setupInputs(state) : undefined,
  async run(engine, state) {
    const value = await engine.experiments(setupOf(state));
    return () => ({ experiments: stamped(state, value) });
  },
  failed: (error) => (state) => ({
    experiments: stamped(state, messageOf(error)),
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
        ? { diced: { inputs, error: answer, settings: now.diced?.settings } }
        : {
            diced: { inputs, frame: answer, settings: answer.results.settings },
            diceFrames: now.diceFrames + Number(!answer.finished && !now.paused),
          };
  },
  failed: (error, state) => (now) => ({
    diced: { inputs: dicingInputs(state), error: messageOf(error), settings: now.diced?.settings },
  }),
};

const flicker: Job = {
  label: 'Measuring flicker',
  inputs(state) {
    const { flicker: asked } = state;
    const due = asked?.value === undefined && sameInputs(asked?.inputs, freshDicing(state)?.inputs);
    return due ? [asked] : undefined;
  },
  async run(engine, state) {
    const value = await engine.flicker(state.dicing);
    return () => ({ flicker: { inputs: dicingInputs(state), value } });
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
