// The verdict and its details. Nothing of a verdict is shown once the state has moved on from it.

import type { VNode } from 'preact';
import { type Content, html } from '../report/markup.ts';
import {
  badge,
  causesTable,
  controlsTable,
  diagnosisList,
  gatesTable,
  notesList,
} from '../report/sections.ts';
import type { JudgedRun } from '../report/types.ts';
import {
  API_NAMES,
  adapterKind,
  adapterName,
  counted,
  handSetReference,
  profileLine,
  unexplainedOf,
} from '../report/words.ts';
import { activeApi, fresh, freshRun, type PageStore, type State, sceneErrorOf } from './state.ts';
import { Html, Steady, useStore } from './view.tsx';

/** What the verdict means, for someone who knows none of this tool's terms. */
function plainly(run: JudgedRun, { capture }: State): string {
  if (run.verdict === 'error') return 'This check cannot tell whether the picture is right.';
  const passed = run.verdict === 'pass';
  if (run.plantedFault && !passed)
    return 'The picture is wrong, as it should be with a fault planted in it.';
  if (run.referenceSettings)
    return `The picture ${passed ? 'matches' : 'does not match'} the one expected under the rules that you chose.`;
  const here = run.adapter.software ? "This browser's software renderer" : 'Your GPU';
  const who = capture ? 'The renderer that made this capture' : here;
  if (passed) {
    const doubt = run.warnings.length > 0 ? ', though some pixels could not be checked fully' : '';
    return `${who} drew the right picture${doubt}.`;
  }
  const wrong = unexplainedOf(run);
  return wrong > 0
    ? `${who} drew ${counted(wrong, 'pixel')} wrong, by more than rounding can explain.`
    : `${who} did not draw the picture that was expected.`;
}

function whereItRan(run: JudgedRun): string {
  const applicable = run.controls.filter((control) => control.applicable);
  const rejected = applicable.filter((control) => control.rejected);
  return `${API_NAMES[run.api]} on ${adapterName(run.adapter)} (${adapterKind(run.adapter)}): ${profileLine(run.profile)}.
    ${counted(run.triangles, 'triangle')} at ${run.width}×${run.height}, tick ${run.tick}; ${rejected.length} of ${applicable.length} controls rejected.`;
}

function judged(run: JudgedRun, state: State): Content {
  return html`<p class="lead">${badge(run.verdict)}${plainly(run, state)}</p> <p>${run.reason}</p>
    ${diagnosisList(run)}<p class="quiet">${whereItRan(run)}</p>
    ${run.referenceSettings && html`<p class="error">${handSetReference(run)}</p>`}${notesList(run.notes)}`;
}

function notJudged(message: string, state: State): Content {
  const lead = sceneErrorOf(state)
    ? 'The scene has a mistake, so nothing was drawn or checked.'
    : 'The picture could not be checked.';
  const hint =
    message.includes('cannot show') &&
    (state.glossary?.featureFaults?.includes(state.fault)
      ? '. Try the scene textures, blending, multisampling or lines-and-points.'
      : '. The scene fault-gallery reveals it.');
  const [sentence = '', ...block] = message.split('\n\n');
  // A path such as objects[0].shape keeps its case.
  const reason = sentence.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return html`<p class="lead">${badge('error')}${lead}</p> <p>${reason}${hint}</p>
    ${block.length > 0 && html`<textarea class="paste" readonly aria-label="For a bug report">${block.join('\n\n')}</textarea>`}`;
}

function pending(state: State): Content {
  let reason = state.verdict ? 'The scene has changed, and is being verified again.' : 'Verifying.';
  if (state.dragging) reason = 'The scene has changed. It is verified when you let go.';
  if (state.playing) reason = 'Playing. Pause to verify a whole tick.';
  if (state.opening) reason = `Opening ${state.opening}.`;
  if (state.cancelled) reason = 'Cancelled. Press Verify to go on.';
  return html`<p class="lead"><span class="badge">${state.verdict ? 'stale' : 'waiting'}</span>${reason}</p>`;
}

function fallbackNote(state: State): Content {
  const api = activeApi(state);
  return (
    api &&
    api !== state.api &&
    !state.capture &&
    html`<p>Using ${API_NAMES[api]}, because ${String(state.devices[state.api])}.</p>`
  );
}

export function Verdict({ store }: { store: PageStore }): VNode {
  const state = useStore(store);
  const answer = fresh(state, state.verdict);
  const [verdict, words] =
    typeof answer === 'object'
      ? [answer.run.verdict, judged(answer.run, state)]
      : answer === undefined
        ? ['stale', pending(state)]
        : ['error', notJudged(answer, state)];
  return (
    <section id="verdict" class="verdict" aria-label="Verdict" data-verdict={verdict}>
      <Steady waiting={answer === undefined || state.dragging}>
        <div id="verdict-text" role="status">
          <Html of={[words, fallbackNote(state)]} />
        </div>
      </Steady>
    </section>
  );
}

export function Gates({ store }: { store: PageStore }): VNode {
  const state = useStore(store);
  const run = freshRun(state);
  const tables =
    run && state.glossary
      ? html`${gatesTable(run)}<div class="columns"><div>${causesTable(run, state.glossary)}</div><div>${controlsTable(run)}</div></div>`
      : html`<p class="quiet">This frame has not been judged.</p>`;
  return (
    <Steady waiting={fresh(state, state.verdict) === undefined}>
      <Html id="gates" of={tables} />
    </Steady>
  );
}
