// A step's uniforms, each with sliders that replay the frame.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button, Checkbox, type Range, Slider } from '../fields.tsx';
import type { Frame } from './frame.ts';
import { short, tuple } from './parts.tsx';
import type { Uniform, UniformEdit } from './protocol.ts';

const NUMBERS_IN_BRIEF = 4;
const SLIDERS_AT_ONCE = 16;
/** Below this, a number is taken for a zero that was rounded, as cos(π / 2) is in a matrix. */
const ROUNDED_ZERO = 1e-12;

/** Around the recorded value, so that it stays put under a drag. */
function rangeOf({ type }: Uniform, recorded: number): Range {
  const size = Number.isFinite(recorded) ? Math.abs(recorded) : 1;
  if (type === 'int' || type === 'uint')
    return { min: recorded < 0 ? -2 * size : 0, max: Math.max(8, 2 * size), step: 1 };
  if (size < ROUNDED_ZERO) return { min: -1, max: 1 };
  const isShare = size >= 0.05 && size < 1;
  const reach = isShare ? 1 : Number((2 * size).toPrecision(2));
  return { min: recorded < 0 ? -reach : 0, max: reach };
}

function componentName({ type, rows, values }: Uniform, index: number): string {
  if (values.length === 1) return '';
  if (type === 'untyped' || rows === 1) return `[${index}]`;
  return values.length === rows
    ? `.${'xyzw'[index]}`
    : `[${Math.floor(index / rows)}][${index % rows}]`;
}

function UniformRow({
  frame,
  step,
  uniform,
}: {
  frame: Frame;
  step: number;
  uniform: Uniform;
}): VNode {
  const { edits, editsEverywhere } = frame.chosen;
  const { name, values } = uniform;
  const applies = (edit: UniformEdit): boolean =>
    edit.name === name && (edit.step === null || edit.step === step);
  const own = edits.filter(applies);
  const [isOpen, setIsOpen] = useState(own.length > 0);
  const [most, setMost] = useState(SLIDERS_AT_ONCE);
  const now = values.map((text, index) => {
    const edit = own.findLast(({ component }) => component === index);
    return edit ? String(edit.value) : text;
  });

  function set(component: number, typed: number): void {
    const isWhole = uniform.type === 'int' || uniform.type === 'uint';
    const value = isWhole
      ? Math.max(uniform.type === 'uint' ? 0 : -Infinity, Math.round(typed))
      : typed;
    const isReplaced = (edit: UniformEdit): boolean =>
      edit.name === name && edit.component === component && (editsEverywhere || edit.step === step);
    const edit = { step: editsEverywhere ? null : step, name, component, value };
    frame.choose({ edits: [...edits.filter((each) => !isReplaced(each)), edit] });
  }

  const brief = (texts: string[]): string =>
    tuple([
      ...texts.slice(0, NUMBERS_IN_BRIEF).map((text) => short(text, 4)),
      ...(texts.length > NUMBERS_IN_BRIEF ? ['…'] : []),
    ]);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <code>{name}</code> <span class="quiet">{brief(now)}</span>
        {own.length > 0 && <span class="error"> edited</span>}
      </summary>
      {isOpen && (
        <>
          {uniform.type === 'untyped' && (
            <p class="quiet">A long array. Its first words are read as floats, padding included.</p>
          )}
          {now.slice(0, most).map((text, index) => (
            <Slider
              key={index}
              label={name + componentName(uniform, index)}
              range={rangeOf(uniform, Number(values[index]))}
              value={Number.isFinite(Number(text)) ? Number(text) : undefined}
              onChange={(value) => set(index, value)}
            />
          ))}
          <div class="row">
            {most < now.length && <Button onClick={() => setMost(most * 4)}>Show more</Button>}
            {own.length > 0 && (
              <Button
                onClick={() => frame.choose({ edits: edits.filter((edit) => !applies(edit)) })}
              >
                Restore {brief(values)}
              </Button>
            )}
          </div>
        </>
      )}
    </details>
  );
}

export function UniformsTab(props: { frame: Frame; step: number; uniforms: Uniform[] }): VNode {
  const { frame, step, uniforms } = props;
  const [filter, setFilter] = useState('');
  if (uniforms.length === 0) return <p>This step reads no uniform.</p>;
  const wanted = filter.trim().toLowerCase();
  return (
    <>
      <div class="toolbar">
        <input
          type="text"
          aria-label="Find a uniform"
          placeholder="Find a uniform"
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <Checkbox
          label="Sliders change every draw that has the uniform"
          on={frame.chosen.editsEverywhere}
          onChange={(editsEverywhere) => frame.choose({ editsEverywhere })}
        />
      </div>
      <div class="uniforms">
        {uniforms.map(
          (uniform, index) =>
            uniform.name.toLowerCase().includes(wanted) && (
              <UniformRow
                key={`${index} ${uniform.name}`}
                frame={frame}
                step={step}
                uniform={uniform}
              />
            ),
        )}
      </div>
    </>
  );
}
