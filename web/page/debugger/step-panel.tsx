// The tabs beside the picture: the pixel's history, and all that the chosen step was given.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button, Menu, Segments } from '../fields.tsx';
import { useAnswer } from './answers.ts';
import { TABS } from './choices.ts';
import { type Frame, imageOf, imageWords, stepName } from './frame.ts';
import { Answered, PictureCanvas } from './parts.tsx';
import { PixelHistory } from './pixel-history.tsx';
import type { BoundTexture, Details, Fact } from './protocol.ts';
import { ShadersTab } from './shaders-tab.tsx';
import { UniformsTab } from './uniforms-tab.tsx';

/** A baseline's digests of data mean nothing to a reader. */
function readable(value: string): string {
  return value.replace(/,? ?#[\da-z]+/g, '').trim() || 'data';
}

function StateTab({ facts }: { facts: Fact[] }): VNode {
  return (
    <table aria-label="State">
      <tbody>
        {facts
          .filter(({ topic }) => topic !== 'texture' && topic !== 'sampler')
          .map(({ topic, name, value }) => (
            <tr key={`${topic} ${name}`}>
              <th scope="row">
                {topic} {name}
              </th>
              <td>{readable(value)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}

function TextureCard(props: { frame: Frame; step: number; texture: BoundTexture }): VNode {
  const { frame, step, texture } = props;
  const { name, dimension, levels, firstLayer } = texture;
  const [image] = levels;
  const question =
    image === undefined ? undefined : { step, image, layer: firstLayer, longestSide: 96 };
  const { value } = useAnswer(
    frame.chosen,
    question,
    async (replay) => question && replay.image(question),
  );
  const show = (id: number): void =>
    frame.choose({ view: 'step', layer: { image: id, layer: firstLayer }, look: {} });
  const shownLevel = levels.indexOf(frame.chosen.layer?.image ?? -1);
  return (
    <li class="texture">
      <PictureCanvas picture={value} />
      <div>
        <code>{name}</code>
        <p class="quiet">
          {image === undefined
            ? 'Incomplete, so it reads as 0, 0, 0, 1.'
            : `${dimension}, ${imageWords(imageOf(frame.outline, { image }))}`}
        </p>
        <div class="row">
          {image !== undefined && (
            <Button aria-label={`Show ${name}`} onClick={() => show(image)}>
              Show
            </Button>
          )}
          {levels.length > 1 && (
            <Menu
              label="Mip level"
              value={String(Math.max(0, shownLevel))}
              options={Object.fromEntries(levels.map((_, level) => [level, String(level)]))}
              onChange={(level) => show(levels[Number(level)] ?? 0)}
            />
          )}
        </div>
      </div>
    </li>
  );
}

function TexturesTab({
  frame,
  step,
  details,
}: {
  frame: Frame;
  step: number;
  details: Details;
}): VNode {
  if (details.textures.length === 0) return <p>This step uses no texture.</p>;
  return (
    <ul class="cards" aria-label="Textures">
      {details.textures.map((texture, index) => (
        <TextureCard key={index} frame={frame} step={step} texture={texture} />
      ))}
      {details.facts
        .filter(({ topic }) => topic === 'sampler')
        .map(({ name, value }) => (
          <li key={name}>
            Sampler <code>{name}</code>: {value}
          </li>
        ))}
    </ul>
  );
}

function StepTab({ frame, step }: { frame: Frame; step: number }): VNode {
  const { chosen, outline } = frame;
  const { value, earlier, error } = useAnswer(chosen, step, (replay) => replay.details(step));
  // A slider must outlive the replay that it starts. Each step has a component of its own, and its
  // details are the same under any edit, but for a buffer that an edited shader has filled.
  const answer = { value: value ?? earlier, error };
  return (
    <>
      <h2>
        {stepName(outline, step)} <span class="quiet">{outline.steps[step]?.label}</span>
      </h2>
      <Answered answer={answer}>
        {(details) => {
          if (chosen.tab === 'shaders')
            return <ShadersTab frame={frame} step={step} shaders={details.shaders} />;
          if (chosen.tab === 'uniforms')
            return <UniformsTab frame={frame} step={step} uniforms={details.uniforms} />;
          if (chosen.tab === 'textures')
            return <TexturesTab frame={frame} step={step} details={details} />;
          return <StateTab facts={details.facts} />;
        }}
      </Answered>
    </>
  );
}

export function StepPanel({ frame }: { frame: Frame }): VNode {
  const { tab, step } = frame.chosen;
  // A button that leads elsewhere goes as it is pressed, and the focus then falls to the tabs.
  const panel = useRef<HTMLElement>(null);
  const hadFocus = panel.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus && document.activeElement === document.body)
      panel.current?.querySelector<HTMLElement>(':checked')?.focus({ preventScroll: true });
  });
  return (
    <section ref={panel} class="tabs" aria-label="Details of the step">
      <Segments
        id="recording-tab"
        label="Details"
        value={tab}
        options={TABS}
        onChange={(chosen) => frame.choose({ tab: chosen })}
      />
      {tab === 'history' && <PixelHistory frame={frame} />}
      {tab !== 'history' && step !== null && <StepTab key={step} frame={frame} step={step} />}
      {tab !== 'history' && step === null && (
        <p>Choose a draw from the list, or from a pixel's history.</p>
      )}
    </section>
  );
}
