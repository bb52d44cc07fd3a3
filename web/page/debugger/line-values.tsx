// The values of one line of a shader, in brief and in full.

import type { VNode } from 'preact';
import { count } from '../../report/words.ts';
import { short, tuple } from './parts.tsx';
import type { LineValues, PortValues, RangedValue, ValueGroup, Visit } from './protocol.ts';

const VISITS_IN_BRIEF = 3;

/** The furthest that any of the values may be from what is shown. */
function spreadWords(values: RangedValue[]): string {
  const spreads = values.map(({ value, low = value, high = value }) =>
    low === high ? 0 : Math.max(Number(value) - Number(low), Number(high) - Number(value)),
  );
  const spread = Math.max(...spreads);
  return spread > 0 ? ` ±${spread.toExponential(0)}` : '';
}

function rangeWords({ value, low, high }: RangedValue): string {
  return low === undefined ? value : `${value} (from ${low} to ${high})`;
}

export function Values({ lead, values }: { lead?: string; values: RangedValue[] }): VNode {
  const isOdd = values.some(({ value }) => /nan|inf/i.test(value));
  return (
    <span class={isOdd ? 'values fail' : 'values'} title={values.map(rangeWords).join('\n')}>
      {lead && <i>{lead} </i>}
      {values.length > 0 && tuple(values.map(({ value }) => short(value)))}
      <small>{spreadWords(values)}</small>{' '}
    </span>
  );
}

export function Port({ port }: { port: PortValues }): VNode {
  const isWhole = 'xyzw'.startsWith(port.components);
  return (
    <Values lead={isWhole ? port.name : `${port.name}.${port.components}`} values={port.values} />
  );
}

function leadOf({ role, function: name }: ValueGroup): string {
  return {
    result: '',
    argument: 'passes',
    returned: `${name} gives`,
    condition: 'tests',
    read: 'reads',
    discard: 'discards',
  }[role];
}

function Groups({ visit, lead = '' }: { visit: Visit; lead?: string }): VNode {
  return (
    <>
      {visit.groups.map((group, index) => (
        <Values key={index} lead={leadOf(group) || lead} values={group.values} />
      ))}
    </>
  );
}

/** Of a line that ran many times, the last visit. */
export function LineInBrief({ told }: { told: LineValues }): VNode {
  const telling = told.visits.filter(({ groups }) => groups.length > 0);
  const visits = telling.length > VISITS_IN_BRIEF ? telling.slice(-1) : telling;
  // What uniforms alone give is only a part of what a line with other work leaves.
  const perDraw = told.perDraw
    .filter(({ groups }) => groups.some(({ role }) => role !== 'read' || told.visitCount === 0))
    .slice(-VISITS_IN_BRIEF);
  const last = told.visits.at(-1)?.operations.findLast(({ result }) => result);
  return (
    <>
      {visits.length < telling.length && <i>last of {count(told.visitCount)}: </i>}
      {visits.map((visit) => (
        <Groups key={visit.number} visit={visit} />
      ))}
      {perDraw.map((visit, index) => (
        <Groups key={index} visit={visit} lead="from uniforms" />
      ))}
      {visits.length + perDraw.length === 0 &&
        (last?.result ? <Values lead={last.name} values={[last.result]} /> : <i>ran</i>)}
    </>
  );
}

function VisitInFull({ visit, title }: { visit: Visit; title: string }): VNode {
  const { operations, operationCount } = visit;
  return (
    <li>
      <b>{title}</b> <Groups visit={visit} />
      <ul>
        {operations.map(({ name, operands, result }, index) => (
          <li key={index}>
            {name}
            {operands.length > 0 && `(${operands.map((text) => short(text)).join(', ')})`}
            {result && ` = ${rangeWords(result)}`}
          </li>
        ))}
        {operationCount > operations.length && (
          <li>and {count(operationCount - operations.length)} more</li>
        )}
      </ul>
    </li>
  );
}

export function LineInFull({ told }: { told: LineValues }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <ul class="operations" aria-label={`Operations of line ${told.line}`} tabIndex={0}>
      {told.perDraw.map((visit, index) => (
        <VisitInFull key={`draw ${index}`} visit={visit} title="Once for the draw" />
      ))}
      {told.visits.map((visit) => (
        <VisitInFull
          key={visit.number}
          visit={visit}
          title={`Visit ${visit.number} of ${told.visitCount}`}
        />
      ))}
    </ul>
  );
}
