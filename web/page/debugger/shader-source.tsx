// A shader's text, with one invocation's values beside its lines.

import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { counted } from '../../report/words.ts';
import { Button } from '../fields.tsx';
import { LineInBrief, LineInFull, Port } from './line-values.tsx';
import type { LineValues, PortValues, ShaderText, ShaderValues } from './protocol.ts';

/** A shorter text is shown whole, and so is a shorter run of lines between those in use. */
const SHORT_TEXT_LINES = 60;
const SHORT_GAP_LINES = 3;

interface Run {
  first: number;
  last: number;
  folded: boolean;
}

function runsOf(lineCount: number, isWanted: (line: number) => boolean): Run[] {
  const runs: Run[] = [];
  for (let line = 1; line <= lineCount; line++) {
    const [run, folded] = [runs.at(-1), !isWanted(line)];
    if (run?.folded === folded) run.last = line;
    else runs.push({ first: line, last: line, folded });
  }
  return runs.map((run) => ({
    ...run,
    folded: run.folded && run.last - run.first >= SHORT_GAP_LINES,
  }));
}

interface LineProps {
  number: number;
  text: string;
  state: 'unused' | 'skipped' | 'used';
  isMarked: boolean;
  told?: LineValues;
  ports: PortValues[];
}

function Line({ number, text, state, isMarked, told, ports }: LineProps): VNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <div class={`line ${state}`} data-line={number} aria-current={isMarked || undefined}>
      <span class="number">{number}</span>
      <div>
        <code>{text}</code>
        {state === 'skipped' && <i>did not run</i>}
        {ports.map((port) => (
          <Port key={port.name} port={port} />
        ))}
        {told && (
          <button type="button" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
            <LineInBrief told={told} />
          </button>
        )}
        {told && isOpen && <LineInFull told={told} />}
      </div>
    </div>
  );
}

interface SourceProps {
  shader: ShaderText;
  values?: ShaderValues;
  markedLine?: number;
  showsWhole: boolean;
}

export function ShaderSource({ shader, values, markedLine, showsWhole }: SourceProps): VNode {
  const lines = useMemo(() => shader.source.split(/\r\n|\r|\n/), [shader.source]);
  const [unfolded, setUnfolded] = useState<number[]>([]);
  const box = useRef<HTMLElement>(null);
  const compiled = new Set(shader.compiled);
  const skipped = new Set(values?.skipped);
  const told = new Map(values?.lines.map((line) => [line.line, line]));
  const ports = [...(values?.inputs ?? []), ...(values?.outputs ?? [])].filter(
    ({ builtin }) => !builtin,
  );
  const isWhole = showsWhole || lines.length <= SHORT_TEXT_LINES;
  const runs = runsOf(
    lines.length,
    (line) => isWhole || compiled.has(line) || told.has(line) || line === markedLine,
  );

  // A shader ends with its result, so that is where to start reading back from.
  const goal = markedLine ?? shader.compiled.at(-1);
  // The first values make the lines taller. Later ones leave the reader's place alone.
  const hasHadValues = useRef(false);
  hasHadValues.current ||= values !== undefined;
  useLayoutEffect(() => {
    const line = box.current?.querySelector<HTMLElement>(`[data-line="${goal}"]`);
    if (line) box.current?.scrollTo(0, line.offsetTop - box.current.clientHeight / 2);
    if (markedLine !== undefined) line?.scrollIntoView({ block: 'nearest' });
  }, [goal, isWhole, hasHadValues.current]);

  const lineAt = (number: number): VNode => {
    const isUsed = compiled.has(number) || told.has(number);
    return (
      <Line
        key={number}
        number={number}
        text={lines[number - 1] ?? ''}
        state={skipped.has(number) ? 'skipped' : isUsed ? 'used' : 'unused'}
        isMarked={number === markedLine}
        told={told.get(number)}
        ports={ports.filter(({ line }) => line === number)}
      />
    );
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section ref={box} class="source" aria-label={`The ${shader.stage} shader`} tabIndex={0}>
      {runs.flatMap(({ first, last, folded }) =>
        folded && !unfolded.includes(first) ? (
          <Button
            key={`from ${first}`}
            class="fold"
            onClick={() => setUnfolded([...unfolded, first])}
          >
            {counted(last - first + 1, 'line')} without code in use
          </Button>
        ) : (
          Array.from({ length: last - first + 1 }, (_, i) => lineAt(first + i))
        ),
      )}
    </section>
  );
}
