import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type DiceResults, HEATS } from '../labs/micropoly/types.ts';
import { frameRows, megabytes } from '../labs/micropoly/write-up.ts';
import { type Content, html, table } from '../report/markup.ts';
import { badge, notesList } from '../report/sections.ts';
import { adapterKind, adapterName, count, figure } from '../report/words.ts';
import { changeDicing, DiceControls } from './dice-controls.tsx';
import { Button } from './fields.tsx';
import { dicingInputs, freshDicing, type PageStore, type State, sameInputs } from './state.ts';
import { Html, Steady, useStore } from './view.tsx';

const DEGREES_PER_PX = 0.4;
const HEAT_CAPTIONS: Record<string, string> = {
  level: 'Level',
  count: 'Count',
  overdraw: 'Overdraw',
};

const LEADS = {
  pass: 'This device cut the surface into tiny polygons and drew them correctly.',
  fail: 'The surface was not cut into tiny polygons and drawn correctly.',
  error: 'This check cannot tell whether the surface was drawn correctly.',
};

/** The verdict's state for styles and tests, and its words. */
function verdictOf(state: State): [string, Content] {
  const { dicing, paused, cancelled } = state;
  const diced = freshDicing(state);
  const waiting = paused || cancelled ? 'Paused.' : 'Dicing.';
  const led = (verdict: keyof typeof LEADS, lead: string, reason: Content): [string, Content] => [
    verdict,
    html`<p class="lead">${badge(verdict)}${lead}</p> <p>${reason}</p>`,
  ];
  if (!diced) return ['stale', waiting];
  if (!diced.frame) return led('error', 'Nothing could be drawn with these settings.', diced.error);
  const { results, adapter, judged, samples } = diced.frame;
  if (results.verdict !== 'fail' && !adapter)
    return [
      'simulated',
      "This browser has no WebGPU, so this is the simulator's result. Nothing is verified.",
    ];
  const device =
    adapter &&
    html` <span class="quiet">On ${adapterName(adapter)}, ${adapterKind(adapter)}.</span>`;
  if (results.verdict === 'fail' || judged)
    return led(results.verdict, LEADS[results.verdict], [results.reason, device]);
  return [
    'stale',
    dicing.choices.accumulate
      ? `Accumulating ${samples} samples. Nothing is verified meanwhile.`
      : waiting,
  ];
}

function alertsOf(
  { descriptors, bytes, gpuMs, simulatorMs }: DiceResults,
  limits: State['alerts'],
): string[] {
  const slow = Object.entries(gpuMs ?? simulatorMs).filter(([, ms]) => ms > limits.stageMs);
  return [
    ...(descriptors > limits.count
      ? [`${count(descriptors)} micropolygons are more than ${count(limits.count)}.`]
      : []),
    ...(bytes.transient > limits.megabytes * 1e6
      ? [`${megabytes(bytes.transient)} is more than ${limits.megabytes} MB.`]
      : []),
    ...slow.map(
      ([stage, ms]) => `The ${stage} stage took ${figure(ms)} ms, more than ${limits.stageMs}.`,
    ),
  ];
}

function details(results: DiceResults): Content {
  const times = (title: string, ms: Record<string, number>): Content =>
    table(
      title,
      [title, 'ms'],
      Object.entries(ms).map(([stage, value]) => [stage, figure(value)]),
    );
  const stages = results.stages.map(({ name, verdict, compared, mismatches }) => [
    name,
    badge(verdict),
    count(compared),
    count(mismatches),
  ]);
  return html`<div class="columns"><div>${table('This frame', [], frameRows(results))}${notesList(results.notes)}
    <div class="grids">${results.gpuMs && times('GPU time', results.gpuMs)}${times('Simulator time', results.simulatorMs)}</div></div>
    ${stages.length > 0 && table('Stages', ['Stage', 'Against the simulator', 'Compared', 'Different'], stages)}</div>`;
}

/** A ref to a canvas that shows `bitmap`, or nothing. */
function useBitmap(bitmap: ImageBitmap | undefined): { current: HTMLCanvasElement | null } {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (!canvas.current) return;
    Object.assign(canvas.current, { width: bitmap?.width ?? 1, height: bitmap?.height ?? 1 });
    if (bitmap) canvas.current.getContext('2d')?.drawImage(bitmap, 0, 0);
  }, [bitmap]);
  return canvas;
}

function DicedImage({ store }: { store: PageStore }): VNode {
  const turn = ({ movementX, movementY }: PointerEvent): void => {
    const { pose } = store.state.dicing;
    const pitchDegrees = Math.max(
      -80,
      Math.min(80, pose.pitchDegrees + movementY * DEGREES_PER_PX),
    );
    store.set({ dragging: true });
    changeDicing(store, {
      pose: { ...pose, yawDegrees: pose.yawDegrees - movementX * DEGREES_PER_PX, pitchDegrees },
    });
  };
  return (
    <canvas
      ref={useBitmap(store.state.diced?.frame?.image)}
      id="dice-image"
      role="img"
      aria-label="The diced scene"
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onLostPointerCapture={() => store.set({ dragging: false })}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && turn(event)
      }
    />
  );
}

function HeatMap({ name, state }: { name: string; state: State }): VNode {
  const map = state.diced?.frame?.heatMaps.find((each) => each.name === name);
  const caption = `heat-${name}-caption`;
  return (
    <figure>
      <canvas
        ref={useBitmap(map?.bitmap)}
        id={`heat-${name}`}
        role="img"
        aria-labelledby={caption}
      />
      <figcaption id={caption}>
        {HEAT_CAPTIONS[name]}
        {map && ` for each tile: black is 0, yellow ${figure(map.most)}`}
      </figcaption>
    </figure>
  );
}

export function DiceSection({ store }: { store: PageStore }): VNode | null {
  const state = useStore(store);
  if (state.section !== 'micropolygons') return null;
  const { paused, diceFrames, flicker } = state;
  const [verdict, words] = verdictOf(state);
  // The picture may lag behind a drag. The figures hold verdicts, so they are of this state or absent.
  const diced = freshDicing(state);
  const results = diced?.frame?.results;
  const drawn = state.diced?.frame?.results;
  const used = drawn ? drawn.descriptors / drawn.budget : 0;
  const measured = sameInputs(flicker?.inputs, dicingInputs(state));
  return (
    <>
      <div class="stack">
        <section
          id="dice-verdict"
          class="verdict"
          aria-label="Verdict on dicing"
          data-verdict={verdict}
        >
          <Steady waiting={verdict === 'stale' || state.dragging}>
            <div id="dice-verdict-text" role="status">
              <Html of={words} />
            </div>
          </Steady>
        </section>
        <section id="dice-view" aria-label="Micropolygons">
          <DicedImage store={store} />
          <div class="toolbar">
            <div class="row">
              <Button
                id="dice-pause"
                onClick={() => store.set({ paused: !paused, diceFrames: diceFrames + 1 })}
              >
                {paused ? 'Run' : 'Pause'}
              </Button>
              <Button
                id="dice-step"
                onClick={() => store.set({ paused: true, diceFrames: diceFrames + 1 })}
              >
                Step a frame
              </Button>
              <Button
                id="dice-flicker"
                disabled={!results}
                onClick={() =>
                  store.set({ flicker: { inputs: dicingInputs(state), value: undefined } })
                }
              >
                Measure flicker
              </Button>
              <span id="dice-flicker-text" role="status">
                {measured &&
                  (flicker?.value === undefined
                    ? 'Orbiting.'
                    : `Flicker ${figure(flicker.value)} levels`)}
              </span>
            </div>
            <label class="field">
              Budget used <meter id="dice-budget" value={used} />
              <span id="dice-budget-text">
                {drawn && `${figure(100 * used, 2)}%, frame ${drawn.frames}`}
              </span>
            </label>
          </div>
          <div id="dice-alerts" role="status">
            {drawn &&
              alertsOf(drawn, state.alerts).map((alert) => (
                <p key={alert} class="fail">
                  {alert}
                </p>
              ))}
          </div>
          <div class="heat-maps">
            {HEATS.map((name) => (
              <HeatMap key={name} name={name} state={state} />
            ))}
          </div>
        </section>
        <section id="dice-details" aria-label="Figures of the frame">
          <Steady waiting={!diced}>
            <Html
              of={
                results
                  ? details(results)
                  : html`<p class="quiet">No frame has been diced with these settings.</p>`
              }
            />
          </Steady>
        </section>
      </div>
      <DiceControls store={store} />
    </>
  );
}
