// The Precision section's expression, its ranges and its result.

import { messageOf } from '../core/errors.ts';
import { covers, readBound } from '../labs/precision/formula.ts';
import type { InputRange } from '../labs/precision/types.ts';
import { runHeading, trialSection } from '../labs/precision/write-up.ts';
import { html } from '../report/markup.ts';
import { notesList } from '../report/sections.ts';
import { byId, create, fill } from './dom.ts';
import { activeApi, type PageStore, type State } from './state.ts';

const MOST_ROWS = 18;

/** Two boxes for each input. What is typed in them stays there, even while it is no number. */
class RangeFields {
  private readonly fields = new Map<string, HTMLElement>();
  private names: string[] = [];
  /** The state's ranges, as the boxes last had them. */
  private ranges: InputRange[] = [];

  constructor(private readonly holder: HTMLElement) {}

  show(inputs: InputRange[], ranges: InputRange[]): void {
    if (ranges !== this.ranges) this.fields.clear();
    this.ranges = ranges;
    this.names = inputs.map(({ name }) => name);
    const fields = inputs.map((input) => {
      const { name } = input;
      const { low, high } =
        ranges.find((range) => range.name === name) ??
        ranges.find((range) => covers(range, name)) ??
        input;
      const box = (end: string, value: number) =>
        html`<input type="text" size="6" name="${name}" value="${value}" aria-label="${name} ${end}" aria-describedby="formula-error">`;
      const field =
        this.fields.get(name) ??
        create(
          html`<span class="field"><code>${name}</code> ${box('from', low)} to ${box('to', high)}</span>`,
        );
      // An untouched default is made anew, because it follows the input's type.
      if (this.fields.has(name) || ranges.some((range) => covers(range, name)))
        this.fields.set(name, field);
      return field;
    });
    const { children } = this.holder;
    const same = (field: HTMLElement, i: number): boolean =>
      field === children[i] ||
      (!this.fields.has(this.names[i] ?? '') && field.isEqualNode(children[i] ?? null));
    if (fields.length !== children.length || !fields.every(same))
      this.holder.replaceChildren(...fields);
  }

  /** Gives the ranges after an edit of this box, which an invalid one leaves as they were. */
  edited({ name, parentElement }: HTMLInputElement): InputRange[] {
    if (parentElement) this.fields.set(name, parentElement);
    const range = this.read(name);
    if (typeof range === 'object')
      this.ranges = [...this.ranges.filter((other) => other.name !== name), range];
    return this.ranges;
  }

  /** Also marks the boxes that are at fault. */
  errors(): string[] {
    return this.names
      .filter((name) => this.fields.has(name))
      .map((name) => this.read(name))
      .filter((range) => typeof range === 'string');
  }

  private read(name: string): InputRange | string {
    const boxes = [...(this.fields.get(name)?.querySelectorAll('input') ?? [])];
    let error = '';
    const [low = 0, high = 0] = boxes.map((box) => {
      try {
        box.ariaInvalid = 'false';
        return readBound(box.value);
      } catch (reason) {
        box.ariaInvalid = 'true';
        error ||= `The range of ${name}: ${messageOf(reason)}.`;
        return Number.NaN;
      }
    });
    return error || { name, low, high };
  }
}

export function mountOwnExpression(store: PageStore): void {
  const input = byId<HTMLTextAreaElement>('formula');
  const marks = byId('formula-marks');
  const fields = new RangeFields(byId('ranges'));
  let inputs: InputRange[] = [];

  const render = (state: State): void => {
    const { formula } = state;
    if (input.value !== formula.text) input.value = formula.text;
    input.rows = Math.min(input.value.split('\n').length + 1, MOST_ROWS);
    const tried =
      state.tried?.formula === formula && state.tried.api === activeApi(state)
        ? state.tried
        : undefined;
    inputs = tried?.inputs ?? inputs;
    fields.show(inputs, formula.ranges);

    const { span, answer, notes = [] } = tried ?? {};
    const text = `${formula.text} \n`;
    fill(
      marks,
      span &&
        html`<span>${text.slice(0, span.from)}</span><mark>${text.slice(span.from, span.to)}</mark>${text.slice(span.to)}`,
    );
    marks.scrollTo(input.scrollLeft, input.scrollTop);
    input.ariaInvalid = String(span !== undefined);

    const badRanges = fields.errors();
    const errors = [...(typeof answer === 'string' ? [answer, ...notes] : []), ...badRanges];
    fill(byId('formula-error'), errors.join(' '));
    fill(
      byId('tried'),
      errors.length === 0 &&
        (typeof answer === 'object' && answer.expression
          ? html`<p class="quiet">${runHeading(answer)}.</p>${notesList(notes)}${trialSection(answer.expression)}`
          : html`<p class="quiet">${state.cancelled ? 'Cancelled.' : 'Trying it.'}</p>`),
    );
  };

  input.addEventListener('input', () =>
    store.set({ formula: { ...store.state.formula, text: input.value } }),
  );
  input.addEventListener('scroll', () => marks.scrollTo(input.scrollLeft, input.scrollTop));
  byId('ranges').addEventListener('input', ({ target }) =>
    store.set({
      formula: { ...store.state.formula, ranges: fields.edited(target as HTMLInputElement) },
    }),
  );
  store.watch(['formula', 'tried', 'api', 'devices', 'capture', 'cancelled'], render);
}
