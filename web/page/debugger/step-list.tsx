// The frame's passes and steps. Only the rows in sight exist, so thousands of draws stay usable.

import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useAnswer } from './answers.ts';
import { atStep, type Frame, imageName, stepName } from './frame.ts';
import { PictureCanvas } from './parts.tsx';
import type { Outline } from './protocol.ts';

const ROW_PX = 52;
const ROWS_IN_SIGHT = 16;
const MOVES: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

function passWords({ passes, steps }: Outline, step: number | null): string {
  const pass = step === null ? undefined : steps[step]?.pass;
  if (pass === undefined) return 'The canvas, after every step';
  return pass === null ? 'Before the first pass' : `Pass ${pass}: ${passes[pass]}`;
}

function labelOf(outline: Outline, step: number | null): string {
  const { label, targets: [target] = [] } = (step !== null && outline.steps[step]) || {};
  return label || (target ? imageName(outline, target) : '');
}

function Thumbnail({ frame, step }: { frame: Frame; step: number | null }): VNode {
  const { value, earlier } = useAnswer(
    frame.chosen,
    step,
    (replay) =>
      step === null
        ? replay.image({ step, image: frame.outline.canvas, layer: 0, longestSide: 64 })
        : replay.thumbnail(step),
    true,
  );
  return <PictureCanvas picture={value ?? earlier} class={value ? undefined : 'waiting'} />;
}

export function StepList({ frame }: { frame: Frame }): VNode {
  const { outline, chosen } = frame;
  const [filter, setFilter] = useState('');
  const [firstRow, setFirstRow] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return [...outline.steps.keys(), null].filter((step) =>
      `${stepName(outline, step)} ${labelOf(outline, step)} ${passWords(outline, step)}`
        .toLowerCase()
        .includes(wanted),
    );
  }, [outline, filter]);
  const current = rows.indexOf(chosen.step);

  useLayoutEffect(() => {
    const box = list.current;
    if (!box) return;
    const top = Math.max(0, current) * ROW_PX;
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + ROW_PX - box.clientHeight));
    setFirstRow(Math.floor(box.scrollTop / ROW_PX));
  }, [current, rows]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (move === undefined || event.altKey) return;
    event.preventDefault();
    const step = rows[Math.max(0, Math.min(rows.length - 1, current + move))];
    if (step !== undefined) frame.choose(atStep(frame, step));
  }

  const inSight = rows.slice(firstRow, firstRow + ROWS_IN_SIGHT);
  return (
    <section class="steps" aria-label="Passes and draws">
      <input
        type="text"
        aria-label="Find a step"
        placeholder="Find a draw, a pass or a label"
        value={filter}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      {rows.length === 0 && <p class="quiet">No step has those words.</p>}
      <div
        ref={list}
        role="listbox"
        aria-label="Steps"
        tabIndex={0}
        hidden={rows.length === 0}
        aria-activedescendant={inSight.includes(chosen.step) ? `step-${chosen.step}` : undefined}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget }) => setFirstRow(Math.floor(currentTarget.scrollTop / ROW_PX))}
      >
        <div role="presentation" style={{ height: `${rows.length * ROW_PX}px` }}>
          {inSight.map((step, i) => {
            const row = firstRow + i;
            const pass = passWords(outline, step);
            const beginsPass = row > 0 && pass !== passWords(outline, rows[row - 1] ?? null);
            const label = labelOf(outline, step);
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the list takes the keys
              // biome-ignore lint/a11y/useFocusableInteractive: and keeps the focus
              <div
                key={step ?? 'end'}
                id={`step-${step}`}
                role="option"
                aria-selected={step === chosen.step}
                aria-posinset={row + 1}
                aria-setsize={rows.length}
                class={beginsPass ? 'begins-pass' : undefined}
                title={`${label}\n${pass}`}
                style={{ top: `${row * ROW_PX}px`, height: `${ROW_PX}px` }}
                onClick={() => frame.choose(atStep(frame, step))}
              >
                <Thumbnail frame={frame} step={step} />
                <span>
                  <b>{stepName(outline, step)}</b> {label}
                </span>{' '}
                <small>{pass}</small>
              </div>
            );
          })}
        </div>
      </div>
    </section>
  );
}
