// The page's kinds of control. Each is told what to show, and says what a person chose.

import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Choice<Value extends string> {
  label: string;
  value: Value | undefined;
  /** The words for each value. */
  options: Record<Value, string>;
  onChange(value: Value): void;
  id?: string;
  disabled?: boolean;
}

/** Options that are shown by their own names. */
export function named<Name extends string>(names: readonly Name[]): Record<Name, string> {
  return Object.fromEntries<string>(names.map((name) => [name, name])) as Record<Name, string>;
}

/** A menu whose label is not shown. */
export function Select<Value extends string>(props: Choice<Value>): VNode {
  return (
    <select
      id={props.id}
      aria-label={props.label}
      value={props.value}
      disabled={props.disabled}
      onChange={({ currentTarget }) => props.onChange(currentTarget.value as Value)}
    >
      {Object.entries<string>(props.options).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function Menu<Value extends string>(props: Choice<Value>): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Select is one
    <label class="field">
      {props.label} <Select {...props} />
    </label>
  );
}

/** Radio buttons in a row. */
export function Segments<Value extends string>(props: Choice<Value> & { id: string }): VNode {
  return (
    <fieldset id={props.id} class="segments" aria-label={props.label}>
      {Object.entries<string>(props.options).map(([value, words]) => (
        <label key={value}>
          <input
            type="radio"
            name={props.id}
            value={value}
            checked={value === props.value}
            onChange={() => props.onChange(value as Value)}
          />
          {words}
        </label>
      ))}
    </fieldset>
  );
}

export function Checkbox(props: {
  label: string;
  on: boolean;
  onChange(on: boolean): void;
}): VNode {
  return (
    <label class="switch">
      <input
        type="checkbox"
        checked={props.on}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export function Button(props: {
  onClick(): unknown;
  children: ComponentChildren;
  id?: string;
  class?: string;
  disabled?: boolean;
  'aria-label'?: string;
  'aria-keyshortcuts'?: string;
  'aria-current'?: boolean;
}): VNode {
  return <button type="button" {...props} />;
}

/** A button that asks for files, or for a folder. The same file may be picked again. */
export function FilePicker(props: {
  id: string;
  /** The list is emptied once this returns. */
  onPick(files: FileList): unknown;
  children: ComponentChildren;
  accept?: string;
  folder?: boolean;
  class?: string;
}): VNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button id={`open-${props.id}`} class={props.class} onClick={() => input.current?.click()}>
        {props.children}
      </Button>
      <input
        ref={input}
        type="file"
        id={props.id}
        accept={props.accept}
        hidden
        {...(props.folder ? { webkitdirectory: true } : { multiple: true })}
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.length) props.onPick(currentTarget.files);
          currentTarget.value = '';
        }}
      />
    </>
  );
}

export function Group(props: { title: string; children: ComponentChildren }): VNode {
  return (
    <fieldset class="group">
      <legend>{props.title}</legend>
      {props.children}
    </fieldset>
  );
}

export interface Range {
  min: number;
  max: number;
  /** A hundredth of the span or a little less, as a power of ten, when absent. */
  step?: number;
  /** The slider moves by factors, not by amounts. */
  logarithmic?: boolean;
}

interface SliderProps {
  label: string;
  range: Range;
  value: number | undefined;
  onChange(value: number): void;
  /** A pointer took hold of the slider, or let go. */
  onHold?(held: boolean): void;
}

/** With a box beside it, into which a value outside the range may be typed. */
export function Slider({ label, range, value, onChange, onHold }: SliderProps): VNode {
  const toTrack = (given: number): number => (range.logarithmic ? Math.log10(given) : given);
  const fromTrack = (place: number): number =>
    range.logarithmic ? Number((10 ** place).toPrecision(2)) : place;
  const step =
    range.step ?? 10 ** Math.floor(Math.log10((toTrack(range.max) - toTrack(range.min)) / 100));
  const [min, max] = [range.min, range.max].map((end) =>
    Number((Math.round(toTrack(end) / step) * step).toPrecision(15)),
  );
  const text =
    typeof value === 'number'
      ? String(Number.isInteger(value) ? value : Number(value.toPrecision(6)))
      : '';

  // Both inputs are written to only when the value changes. So a redraw does not wipe a number that
  // is being typed, nor pull the thumb back to where the value rounds to.
  const track = useRef<HTMLInputElement>(null);
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (box.current) box.current.value = text;
    if (track.current && value !== undefined && fromTrack(track.current.valueAsNumber) !== value)
      track.current.value = String(toTrack(Math.max(range.min, value)));
  }, [value, min, max]);

  function takeHold(): void {
    onHold?.(true);
    const held = new AbortController();
    const letGo = (): void => {
      held.abort();
      onHold?.(false);
    };
    for (const type of ['pointerup', 'pointercancel'])
      window.addEventListener(type, letGo, { signal: held.signal });
    track.current?.addEventListener('change', letGo, { signal: held.signal });
  }

  return (
    <div class="slider">
      <span aria-hidden="true">{label}</span>
      <input
        ref={track}
        type="range"
        aria-label={label}
        aria-valuetext={text}
        min={min}
        max={max}
        step={step}
        onInput={({ currentTarget }) => onChange(fromTrack(currentTarget.valueAsNumber))}
        onPointerDown={({ button }) => button === 0 && takeHold()}
      />
      <input
        ref={box}
        type="number"
        aria-label={`${label}, typed`}
        step="any"
        onChange={({ currentTarget }) => {
          const typed = currentTarget.valueAsNumber;
          // What is refused, or clamped to the value that there was, goes back to that value.
          currentTarget.value = text;
          if (Number.isFinite(typed)) onChange(typed);
        }}
      />
    </div>
  );
}
