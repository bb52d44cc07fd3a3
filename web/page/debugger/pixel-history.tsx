// Everything that reached the chosen pixel, in order.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count, counted } from '../../report/words.ts';
import { Button } from '../fields.tsx';
import { useAnswer } from './answers.ts';
import type { OpenRecording } from './choices.ts';
import { atStep, chosenPlace, type Frame, imageName, stepName } from './frame.ts';
import { Answered, short, TexelText } from './parts.tsx';
import type { Fact, Fate, FragmentSample, PixelEvent, PixelFragment, Texel } from './protocol.ts';

const EVENTS_AT_ONCE = 40;
const FRAGMENTS_AT_ONCE = 8;

export const FATES: Record<Fate, string> = {
  'not-covered': 'Not covered',
  culled: 'Culled',
  scissored: 'Outside the scissor',
  discarded: 'Discarded by the shader',
  masked: 'Masked by coverage',
  'stencil-failed': 'Failed the stencil test',
  'depth-failed': 'Failed the depth test',
  passed: 'Passed',
};

const ACTIONS: Record<PixelEvent['action'], string> = {
  draw: 'Draw',
  clear: 'Clear of',
  resolve: 'Resolve into',
  copy: 'Copy into',
  upload: 'Upload to',
  'mip-level': 'Mip level made in',
  store: 'Store by a shader in',
};

/** Samples that say the same share a row. */
function alike<T>(samples: T[]): [string, T][] {
  const groups = new Map<string, [number[], T]>();
  samples.forEach((sample, index) => {
    const key = JSON.stringify(sample);
    groups.set(key, [[...(groups.get(key)?.[0] ?? []), index], sample]);
  });
  return [...groups.values()].map(([indices, sample]) => [indices.join(', '), sample]);
}

function TexelChange({ before, after }: { before: Texel; after: Texel }): VNode {
  return `${before}` === `${after}` ? (
    <span>
      stays <TexelText of={before} />
    </span>
  ) : (
    <span>
      <TexelText of={before} /> → <TexelText of={after} />
    </span>
  );
}

function depthWords({ fate, depth, before, after }: FragmentSample): string | undefined {
  if (before.depth === undefined || depth === undefined) return undefined;
  if (fate !== 'passed' && fate !== 'depth-failed') return `depth ${short(depth, 8)}, not tested`;
  const outcome = fate === 'passed' ? (after.depth === before.depth ? ', kept' : ', written') : '';
  return `depth ${short(depth, 8)} against ${short(before.depth, 8)}${outcome}`;
}

function stencilWords({ before, after }: FragmentSample): string | undefined {
  if (before.stencil === undefined) return undefined;
  return before.stencil === after.stencil
    ? `stencil stays ${before.stencil}`
    : `stencil ${before.stencil} → ${after.stencil}`;
}

function SampleRows({ samples }: { samples: FragmentSample[] }): VNode {
  const told = samples.map((sample) => (sample.fate === 'not-covered' ? null : sample));
  return (
    <ul class="samples">
      {alike(told).map(([indices, sample]) => (
        <li key={indices}>
          {samples.length > 1 && <span class="quiet">Sample {indices}:</span>}
          <b class={sample?.fate === 'passed' ? 'pass' : sample ? 'fail' : 'quiet'}>
            {FATES[sample?.fate ?? 'not-covered']}
          </b>
          {sample &&
            [stencilWords(sample), depthWords(sample)].map(
              (words) => words && <span key={words}>{words}</span>,
            )}
          {sample?.fate === 'passed' && sample.before.color && sample.after.color && (
            <TexelChange before={sample.before.color} after={sample.after.color} />
          )}
        </li>
      ))}
    </ul>
  );
}

export function primitiveWords({ vertices, primitive, instance, front }: PixelFragment): string {
  const kind = ['Point', 'Line', 'Triangle'][vertices.length - 1];
  const facing = vertices.length === 3 && `${front ? 'front' : 'back'} face`;
  return [`${kind} ${primitive}`, instance > 0 && `instance ${instance}`, facing]
    .filter(Boolean)
    .join(', ');
}

function testWords(facts: Fact[]): string {
  return facts
    .filter(({ topic, value }) => ['stencil', 'depth', 'blend'].includes(topic) && value !== 'off')
    .map(({ topic, name, value }) => `${topic} ${name}: ${value}`)
    .join('. ');
}

/** The event's own image comes into view, with the pixel that it has there. */
function atEvent(
  frame: Frame,
  { step, place }: Pick<PixelEvent, 'step' | 'place'>,
): Partial<OpenRecording> {
  const { image, layer, x, y } = place;
  return { ...atStep(frame, step), layer: { image, layer }, look: {}, pixel: [x, y] };
}

function Fragments({ frame, event }: { frame: Frame; event: PixelEvent }): VNode {
  const { fragments = [], fragmentCount = 0, facts = [], sources = [] } = event;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? fragments : fragments.slice(-FRAGMENTS_AT_ONCE);
  return (
    <>
      <p class="quiet">{testWords(facts)}</p>
      {shown.length < fragments.length && (
        <Button onClick={() => setShowsAll(true)}>Show the earlier fragments</Button>
      )}
      {showsAll && fragments.length < fragmentCount && (
        <p class="quiet">These are the first and the last of {count(fragmentCount)} fragments.</p>
      )}
      {shown.map((fragment) => (
        <div key={fragment.index} class="fragment">
          <div class="heading">
            <span>
              {primitiveWords(fragment)}
              {fragment.color && (
                <>
                  . Shader gave <TexelText of={fragment.color} />
                </>
              )}
            </span>
            <Button
              onClick={() =>
                frame.choose({
                  ...atEvent(frame, event),
                  fragment: fragment.index,
                  tab: 'shaders',
                  stage: 'fragment',
                })
              }
            >
              Shader values
            </Button>
          </div>
          <SampleRows samples={fragment.samples} />
        </div>
      ))}
      {sources.map((source) => (
        <p key={source.place.image}>
          It reads a picture that this frame drew.{' '}
          <Button class="link" onClick={() => frame.choose(atEvent(frame, source))}>
            See this pixel in {imageName(frame.outline, source.place)}
          </Button>
        </p>
      ))}
    </>
  );
}

function EventCard({ frame, event }: { frame: Frame; event: PixelEvent }): VNode {
  const { outline, chosen } = frame;
  const { step, action, place, from, before, after } = event;
  const title =
    action === 'draw' ? stepName(outline, step) : `${ACTIONS[action]} ${imageName(outline, place)}`;
  const changes = before.map((texel, sample) => ({ before: texel, after: after[sample] ?? texel }));
  return (
    <li aria-current={step !== null && step === chosen.step}>
      <div>
        {step === null ? (
          <b>{title}</b>
        ) : (
          <Button class="link" onClick={() => frame.choose(atEvent(frame, event))}>
            {title}
          </Button>
        )}{' '}
        {action === 'draw' &&
          `${outline.steps[step ?? -1]?.label}, ${counted(event.fragmentCount ?? 0, 'fragment')}`}
        {from && `from ${imageName(outline, from)} at ${from.x},${from.y}`}
      </div>
      {action === 'draw' ? (
        <Fragments frame={frame} event={event} />
      ) : (
        <ul class="samples">
          {alike(changes).map(([indices, change]) => (
            <li key={indices}>
              {changes.length > 1 && <span class="quiet">Sample {indices}:</span>}
              <TexelChange {...change} />
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}

function Events({ frame, events }: { frame: Frame; events: PixelEvent[] }): VNode {
  const [most, setMost] = useState(EVENTS_AT_ONCE);
  const first = Math.max(0, events.length - most);
  if (events.length === 0) return <p>Nothing in this frame reaches it.</p>;
  return (
    <>
      {first > 0 && (
        <Button onClick={() => setMost(most * 4)}>Show earlier ones ({count(first)})</Button>
      )}
      <ol class="cards" aria-label="Pixel history">
        {events.slice(first).map((event, index) => (
          <EventCard key={first + index} frame={frame} event={event} />
        ))}
      </ol>
    </>
  );
}

export function PixelHistory({ frame }: { frame: Frame }): VNode {
  const place = chosenPlace(frame);
  const answer = useAnswer(frame.chosen, place, async (replay) =>
    place ? replay.history(place) : [],
  );
  if (!place) {
    return (
      <p>
        Choose a pixel to see everything that reached it. Click the picture, or give it the focus
        and use the arrow keys.
      </p>
    );
  }
  return (
    <>
      <h2>
        Pixel {place.x},{place.y} of {imageName(frame.outline, place)}
      </h2>
      <Answered answer={answer}>{(events) => <Events frame={frame} events={events} />}</Answered>
    </>
  );
}
