// The Precision section's expression, its ranges and its result.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type InputPlace, messageOf } from '../core/errors.ts';
import { covers, readBound } from '../labs/precision/formula.ts';
import type { InputRange, NotRun, Trial } from '../labs/precision/types.ts';
import { runHeading, trialSection } from '../labs/precision/write-up.ts';
import { html } from '../report/markup.ts';
import { notesList } from '../report/sections.ts';
import { activeApi, type PageStore, type State } from './state.ts';
import { Html } from './view.tsx';

const MOST_ROWS = 18;
const ENDS = ['from', 'to'];

/** What the result means, for someone who has not read a specification. */
function plainly(trial: Trial | NotRun): string {
  if ('reason' in trial || trial.verdict === 'error') return 'This code could not be checked.';
  if (trial.conforms === false) return 'This device got a result that the standard does not allow.';
  if (trial.portable === null) return 'It could not be told whether all GPUs agree on this code.';
  return trial.portable
    ? 'All correct GPUs agree on this code over these ranges, apart from rounding.'
    : 'Correct GPUs can disagree on this code, by more than rounding.';
}

/** What an input's two boxes hold: what was typed there, else its range, else its default. */
function endsOf({ formula: { ranges }, typedRanges }: State, input: InputRange): string[] {
  const { low, high } =
    ranges.find(({ name }) => name === input.name) ??
    ranges.find((range) => covers(range, input.name)) ??
    input;
  return typedRanges.get(input.name) ?? [String(low), String(high)];
}

/** Why a box's text is no number. */
function mistakeIn(text: string): string | undefined {
  try {
    readBound(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** A text that is no number stays in its box, and the formula keeps the range that it had. */
function withEnds({ formula, typedRanges }: State, name: string, ends: string[]): Partial<State> {
  const typed = { typedRanges: new Map(typedRanges).set(name, ends) };
  if (ends.some(mistakeIn)) return typed;
  const [low = 0, high = 0] = ends.map(readBound);
  const others = formula.ranges.filter((range) => range.name !== name);
  return { ...typed, formula: { ...formula, ranges: [...others, { name, low, high }] } };
}

function RangeBoxes({ store, input }: { store: PageStore; input: InputRange }): VNode {
  const { name } = input;
  const [from, to] = endsOf(store.state, input).map((text, end) => (
    <input
      key={ENDS[end]}
      type="text"
      size={6}
      value={text}
      aria-label={`${name} ${ENDS[end]}`}
      aria-describedby="formula-error"
      aria-invalid={mistakeIn(text) !== undefined}
      onInput={({ currentTarget: { value } }) =>
        store.set(withEnds(store.state, name, endsOf(store.state, input).with(end, value)))
      }
    />
  ));
  return (
    <span class="field">
      <code>{name}</code> {from} to {to}
    </span>
  );
}

/** The marks lie under a clear box with the same text, so that an error shows in its place. */
function FormulaBox({ store, span }: { store: PageStore; span: InputPlace['span'] }): VNode {
  const { text } = store.state.formula;
  const box = useRef<HTMLTextAreaElement>(null);
  const marks = useRef<HTMLPreElement>(null);
  const align = (): void => {
    if (box.current) marks.current?.scrollTo(box.current.scrollLeft, box.current.scrollTop);
  };
  useLayoutEffect(align, [span]);
  // An error may lie just past the end.
  const padded = `${text} \n`;
  return (
    <div class="formula">
      <pre ref={marks} aria-hidden="true">
        {span && (
          <>
            {padded.slice(0, span.from)}
            <mark>{padded.slice(span.from, span.to)}</mark>
            {padded.slice(span.to)}
          </>
        )}
      </pre>
      <textarea
        ref={box}
        id="formula"
        value={text}
        rows={Math.min(text.split('\n').length + 1, MOST_ROWS)}
        wrap="off"
        aria-label="WGSL or GLSL expression or function"
        aria-describedby="formula-error"
        aria-invalid={span !== undefined}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onScroll={align}
        onInput={({ currentTarget }) =>
          store.set({ formula: { ...store.state.formula, text: currentTarget.value } })
        }
      />
    </div>
  );
}

export function OwnExpression({ store }: { store: PageStore }): VNode {
  const { state } = store;
  const isFresh = state.tried?.formula === state.formula && state.tried.api === activeApi(state);
  const { span, answer, notes = [] } = (isFresh && state.tried) || {};
  // The boxes stay while the text is tried again, or has a mistake.
  const inputs = useRef<InputRange[]>([]);
  inputs.current = state.tried?.inputs ?? inputs.current;

  const badRanges = inputs.current.flatMap((input) => {
    const mistake = endsOf(state, input).map(mistakeIn).find(Boolean);
    return mistake ? [`The range of ${input.name}: ${mistake}.`] : [];
  });
  const errors = [...(typeof answer === 'string' ? [answer, ...notes] : []), ...badRanges];
  const result =
    typeof answer === 'object' && answer.expression
      ? html`<p class="lead">${plainly(answer.expression)}</p><p class="quiet">${runHeading(answer)}.</p>
          ${notesList(notes)}${trialSection(answer.expression)}`
      : html`<p class="quiet">${state.cancelled ? 'Cancelled. Edit it to try again.' : 'Trying it.'}</p>`;
  return (
    <section aria-label="Your own expression">
      <h2>Your own expression</h2>
      <p class="quiet">
        Type an expression in WGSL or GLSL ES, or paste a function with its helpers.
      </p>
      <FormulaBox store={store} span={span} />
      <p id="formula-error" class="fail" role="status">
        {errors.join(' ')}
      </p>
      <div id="ranges" class="toolbar">
        {inputs.current.map((input) => (
          <RangeBoxes key={input.name} store={store} input={input} />
        ))}
      </div>
      <Html id="tried" of={errors.length === 0 && result} />
    </section>
  );
}
