// The page's kinds of control. Each is told what to show, and says what a person chose.

import { html, type Markup } from '../report/markup.ts';
import { create, fill, find } from './dom.ts';

export interface Control<Value> {
  element: HTMLElement;
  show(value: Value): void;
}

export function options(labels: Record<string, string>): Markup[] {
  return Object.entries(labels).map(
    ([value, label]) => html`<option value="${value}">${label}</option>`,
  );
}

export function menu(
  label: string,
  labels: Record<string, string>,
  choose: (value: string) => void,
): Control<string> {
  const element = create(
    html`<label class="field">${label} <select aria-label="${label}">${options(labels)}</select></label>`,
  );
  const select = find<HTMLSelectElement>(element, 'select');
  select.addEventListener('change', () => choose(select.value));
  return {
    element,
    show(value) {
      select.value = value;
    },
  };
}

export function checkbox(label: string, choose: (on: boolean) => void): Control<boolean> {
  const element = create(html`<label class="switch"><input type="checkbox">${label}</label>`);
  const box = find<HTMLInputElement>(element, 'input');
  box.addEventListener('change', () => choose(box.checked));
  return {
    element,
    show(on) {
      box.checked = on;
    },
  };
}

/** Radio buttons in a row, within `element`. */
export function segments<Value extends string>(
  element: HTMLElement,
  labels: Record<Value, string>,
  choose: (value: Value) => void,
): Control<Value> {
  fill(
    element,
    Object.entries<string>(labels).map(
      ([value, label]) =>
        html`<label><input type="radio" name="${element.id}" value="${value}">${label}</label>`,
    ),
  );
  element.addEventListener('change', ({ target }) =>
    choose((target as HTMLInputElement).value as Value),
  );
  return {
    element,
    show(value) {
      find<HTMLInputElement>(element, `[value="${value}"]`).checked = true;
    },
  };
}

export interface Range {
  min: number;
  max: number;
  /** A hundredth of the span or a little less, as a power of ten, when absent. */
  step?: number;
  /** The slider moves by factors, not by amounts. */
  logarithmic?: boolean;
}

export interface SliderEvents {
  change(value: number): void;
  /** A pointer took hold of the slider, or let go. */
  hold?(held: boolean): void;
}

/** With a box beside it, into which a value outside the range may be typed. */
export function slider(
  label: string,
  range: Range,
  { change, hold }: SliderEvents,
): Control<number> {
  const toTrack = (value: number): number => (range.logarithmic ? Math.log10(value) : value);
  const fromTrack = (place: number): number =>
    range.logarithmic ? Number((10 ** place).toPrecision(2)) : place;
  const step =
    range.step ?? 10 ** Math.floor(Math.log10((toTrack(range.max) - toTrack(range.min)) / 100));
  const [min, max] = [range.min, range.max].map((end) =>
    Number((Math.round(toTrack(end) / step) * step).toPrecision(15)),
  );
  const element = create(html`<div class="slider"><span aria-hidden="true">${label}</span>
    <input type="range" aria-label="${label}" min="${min}" max="${max}" step="${step}">
    <input type="number" aria-label="${label}, typed" step="any"></div>`);
  const track = find<HTMLInputElement>(element, '[type=range]');
  const box = find<HTMLInputElement>(element, '[type=number]');
  let shown = Number.NaN;
  const fillBox = (): void => {
    box.value = String(Number.isInteger(shown) ? shown : Number(shown.toPrecision(6)));
    track.ariaValueText = box.value;
  };
  const show = (value: number): void => {
    if (fromTrack(track.valueAsNumber) !== value) track.valueAsNumber = toTrack(value);
    // A redraw must not wipe a number that is being typed.
    if (value === shown) return;
    shown = value;
    fillBox();
  };

  track.addEventListener('input', () => change(fromTrack(track.valueAsNumber)));
  box.addEventListener('change', () => {
    if (Number.isFinite(box.valueAsNumber)) change(box.valueAsNumber);
    fillBox();
  });
  track.addEventListener('pointerdown', () => {
    hold?.(true);
    const held = new AbortController();
    const letGo = (): void => {
      held.abort();
      hold?.(false);
    };
    for (const type of ['pointerup', 'pointercancel'])
      window.addEventListener(type, letGo, { signal: held.signal });
    track.addEventListener('change', letGo, { signal: held.signal });
  });
  return { element, show };
}
