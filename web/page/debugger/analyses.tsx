// The views that take a slow analysis of the whole recording: the check, the linter and the diff.

import type { ComponentChildren, VNode } from 'preact';
import { badge, notesList } from '../../report/sections.ts';
import { count, counted } from '../../report/words.ts';
import { Button, Menu } from '../fields.tsx';
import { Html } from '../view.tsx';
import { type Analysis, useAnalysis } from './answers.ts';
import type { OpenRecording } from './choices.ts';
import { atStep, canvasOf, type Frame, sameSize, stepName } from './frame.ts';
import { Failure, PictureCanvas } from './parts.tsx';
import { PixelPane } from './pixel-pane.tsx';
import type { Compared, HazardFinding } from './protocol.ts';

const MOST_CHANGES = 200;

const CHECK_LEADS = {
  pass: 'This GPU drew what the page asked for.',
  fail: 'This GPU drew something that the page did not ask for.',
  error: 'It cannot be told whether this GPU drew what the page asked for.',
};

function Analysed<T>(props: {
  analysis: Analysis<T>;
  doing: string;
  children(value: T): ComponentChildren;
}): VNode {
  const { value, error, stop, tryAgain } = props.analysis;
  if (error !== undefined) return <Failure error={error} tryAgain={tryAgain} />;
  if (value !== undefined) return <div class="analysis">{props.children(value)}</div>;
  return (
    <div class="row" role="status">
      <progress aria-label={props.doing} /> {props.doing}. You can look at other views meanwhile.
      <Button onClick={stop}>Stop</Button>
    </div>
  );
}

export function UndeterminedView({ frame }: { frame: Frame }): VNode {
  const analysis = useAnalysis('check', [frame.chosen.id], (replay, [file]) =>
    replay.check(file as Blob),
  );
  return (
    <Analysed analysis={analysis} doing="Judging each pass of the device">
      {({ report, causes, legend }) => {
        const { undetermined, unexplained } = report;
        const counts: Record<string, number> = { ...report.causes, undetermined, unexplained };
        const listed = legend.filter(
          ({ name }) => name === 'undetermined' || (name !== 'identical' && counts[name]),
        );
        return (
          <>
            <PixelPane frame={frame} label="Undetermined pixels" size={causes} picture={causes} />
            <p role="status">
              <Html inline of={badge(report.verdict)} /> <b>{CHECK_LEADS[report.verdict]}</b>{' '}
              {report.reason}
            </p>
            <ul class="legend">
              {listed.map(({ name, meaning, rgba }) => (
                <li key={name}>
                  <span class="chip" style={{ background: `rgb(${rgba.slice(0, 3).join(' ')})` }} />
                  <b>
                    {name}: {counted(counts[name] ?? 0, 'pixel')}.
                  </b>{' '}
                  <span class="quiet">{meaning}</span>
                </li>
              ))}
            </ul>
            <Html of={notesList(report.notes)} />
          </>
        );
      }}
    </Analysed>
  );
}

/** The details may be a screen away from the button, as on a phone. */
function goTo(frame: Frame, choices: Partial<OpenRecording>): void {
  frame.choose(choices);
  document.getElementById('recording-tab')?.scrollIntoView({ block: 'center' });
}

/** Its map stays in view if the draw's target has the same pixels as the canvas. */
function atFinding(frame: Frame, finding: HazardFinding, index: number): Partial<OpenRecording> {
  const { step, stage, line, pixel } = finding;
  const target = step === null ? undefined : frame.outline.steps[step]?.targets[0];
  const fits = !pixel || !target || sameSize(frame.outline, target, canvasOf(frame.outline));
  return {
    ...atStep(frame, step),
    view: fits ? 'hazards' : 'step',
    layer: undefined,
    look: {},
    finding: index,
    tab: line === null ? 'history' : 'shaders',
    stage: stage ?? 'fragment',
    line: line ?? undefined,
    pixel: pixel ? [pixel.x, pixel.y] : undefined,
  };
}

export function HazardsView({ frame }: { frame: Frame }): VNode {
  const { chosen, outline, choose } = frame;
  const analysis = useAnalysis('lint', [chosen.id], (replay, [file]) =>
    replay.hazards(file as Blob),
  );
  return (
    <Analysed analysis={analysis} doing="Replaying with other legal results">
      {({ findings, pixels, noise, map, maps }) => {
        const own = maps[chosen.finding ?? -1];
        return (
          <>
            <PixelPane frame={frame} label="Hazards" size={map} picture={own ?? map} />
            <p role="status">
              <b>
                {findings.length === 0
                  ? 'Nothing was found that would make this frame look different on another GPU.'
                  : `This frame may look different on another GPU: ${counted(findings.length, 'finding')}, over ${counted(pixels, 'pixel')}.`}
              </b>{' '}
              {findings.length > 0 &&
                `Red marks ${own ? 'the pixels of the chosen finding' : 'their pixels'}. `}
              {!own &&
                noise > 0 &&
                `Blue marks ${counted(noise, 'pixel')} of ordinary noise at edges and in filtering.`}
              {own && <Button onClick={() => choose({ finding: undefined })}>Show all</Button>}
            </p>
            <ol class="cards" aria-label="Findings">
              {findings.map((finding, index) => (
                <li key={index} aria-current={index === chosen.finding}>
                  <b>{finding.kind}</b>, {counted(finding.pixels, 'pixel')}. {finding.message}
                  {finding.source && <pre>{finding.source}</pre>}
                  <p class="quiet">{finding.fix}</p>
                  <div class="row">
                    <Button onClick={() => choose({ finding: index })}>Show its pixels</Button>
                    <Button onClick={() => goTo(frame, atFinding(frame, finding, index))}>
                      Go to {stepName(outline, finding.step).toLowerCase()}
                      {finding.line !== null && `, line ${finding.line}`}
                    </Button>
                  </div>
                </li>
              ))}
            </ol>
          </>
        );
      }}
    </Analysed>
  );
}

const TAB_OF_CHANGE: Record<string, OpenRecording['tab']> = {
  uniform: 'uniforms',
  shader: 'shaders',
  texture: 'textures',
  sampler: 'textures',
};

function ChangeList({ frame, compared }: { frame: Frame; compared: Compared }): VNode {
  const { changes } = compared.report;
  return (
    <ol class="cards" aria-label="Changes">
      {changes.slice(0, MOST_CHANGES).map(({ kind, message, draw }, index) => {
        const isHere = draw !== null && kind !== 'draw-removed';
        const step = isHere ? frame.outline.steps.findIndex((each) => each.draw === draw) : -1;
        const go = (): void =>
          goTo(frame, {
            ...atStep(frame, step),
            view: 'changes',
            tab: TAB_OF_CHANGE[kind] ?? 'state',
          });
        return (
          <li key={index}>
            {message} {step >= 0 && <Button onClick={go}>Go to draw {draw}</Button>}
          </li>
        );
      })}
      {changes.length > MOST_CHANGES && <li>And {count(changes.length - MOST_CHANGES)} more.</li>}
    </ol>
  );
}

function Comparison({ frame, older }: { frame: Frame; older: OpenRecording }): VNode {
  const analysis = useAnalysis('diff', [older.id, frame.chosen.id], (replay, [first, second]) =>
    replay.compare(first as Blob, second as Blob),
  );
  return (
    <Analysed analysis={analysis} doing="Replaying both recordings">
      {(compared) => (
        <>
          <div class="side-by-side">
            <figure>
              <PixelPane
                frame={frame}
                label="Before"
                size={compared.older}
                picture={compared.older}
              />
              <figcaption>Before: {older.name}</figcaption>
            </figure>
            <figure>
              <PixelPane
                frame={frame}
                label="After"
                size={compared.newer}
                picture={compared.newer}
              />
              <figcaption>After: {frame.chosen.name}</figcaption>
            </figure>
            <figure>
              <PictureCanvas picture={compared.difference} label="The pixels that changed" />
              <figcaption>The pixels that changed, in red</figcaption>
            </figure>
          </div>
          <p role="status">
            <b>{compared.report.summary}</b>
            {older.edits.length > 0 && ` ${older.name} is taken as recorded, without your edits.`}
          </p>
          <ChangeList frame={frame} compared={compared} />
          <Html of={notesList(compared.report.notes)} />
        </>
      )}
    </Analysed>
  );
}

export function ChangesView({ frame, others }: { frame: Frame; others: OpenRecording[] }): VNode {
  const older = others.find(({ id }) => id === frame.chosen.olderId) ?? others.at(-1);
  if (!older)
    return <p>Open a second recording to see the two side by side, with their changes.</p>;
  return (
    <>
      <Menu
        label="Since"
        value={older.id}
        options={Object.fromEntries(others.map(({ id, name }) => [id, name]))}
        onChange={(olderId) => frame.choose({ olderId })}
      />
      <Comparison frame={frame} older={older} />
    </>
  );
}
