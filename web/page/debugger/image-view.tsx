// The Step view: any image of the frame, as it is after the chosen step.

import type { VNode } from 'preact';
import { Button, Menu } from '../fields.tsx';
import { useAnswer } from './answers.ts';
import {
  type Frame,
  imageName,
  imageOf,
  imageWords,
  layerName,
  shownLayer,
  stepName,
} from './frame.ts';
import { Failure, short } from './parts.tsx';
import { PixelPane } from './pixel-pane.tsx';
import type { Look } from './protocol.ts';

const CHANNELS = { all: 'RGB', c0: 'Red', c1: 'Green', c2: 'Blue', c3: 'Alpha' };

function numbered(count: number, words: (index: number) => string): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, i) => [`c${i}`, words(i)]));
}

const optionOf = (index: number | undefined): string => (index === undefined ? 'all' : `c${index}`);
const indexOf = (option: string): number | undefined =>
  option === 'all' ? undefined : Number(option.slice(1));

function RangeFields(props: { range: [number, number]; onChange(look: Look): void }): VNode {
  const { range, onChange } = props;
  const field = (label: string, end: 0 | 1): VNode => (
    <label class="field">
      {label}
      <input
        type="number"
        step="any"
        value={short(String(range[end]), 6)}
        onChange={({ currentTarget }) => {
          const typed = range.with(end, currentTarget.valueAsNumber) as [number, number];
          const isUsable = typed.every((value) => Math.abs(value) < 1e38) && typed[0] !== typed[1];
          currentTarget.setCustomValidity(isUsable ? '' : 'Give two different numbers.');
          if (currentTarget.reportValidity()) onChange({ range: typed, fit: false });
        }}
      />
    </label>
  );
  return (
    <div class="row">
      {field('Black', 0)}
      {field('White', 1)}
      <Button onClick={() => onChange({ range: undefined, fit: true })}>Fit range</Button>
    </div>
  );
}

export function ImageView({ frame }: { frame: Frame }): VNode {
  const { chosen, outline, choose } = frame;
  const { step, look } = chosen;
  const layer = shownLayer(frame);
  const image = imageOf(outline, layer);
  const question = { step, ...layer, ...look };
  const isPlain = Object.values(look).every((value) => value === undefined);
  const { value, error, earlier } = useAnswer(chosen, question, (replay) => replay.image(question));
  const setLook = (patch: Look): void => choose({ look: { ...look, ...patch } });

  const targets = (step !== null && outline.steps[step]?.targets) || [];
  const offered = new Map(targets.map(({ name, ...target }) => [target.image, name]));
  if (!offered.has(layer.image)) offered.set(layer.image, imageName(outline, layer));
  if (!offered.has(outline.canvas)) offered.set(outline.canvas, 'the canvas');
  const when =
    step === null ? 'in the finished frame' : `after ${stepName(outline, step).toLowerCase()}`;
  const { low = 0, high = 1 } = value ?? earlier ?? {};
  return (
    <>
      {error === undefined ? (
        <PixelPane
          frame={frame}
          label="Image after the step"
          size={image}
          picture={value}
          earlier={earlier}
        />
      ) : (
        <Failure error={error} />
      )}
      <p class="quiet caption">
        {imageName(outline, layer)}, {when}: {imageWords(image)}.
      </p>
      <div class="toolbar">
        <Menu
          label="Image"
          value={optionOf(layer.image)}
          options={Object.fromEntries([...offered].map(([id, name]) => [optionOf(id), name]))}
          onChange={(option) => {
            const id = indexOf(option) ?? outline.canvas;
            const own = targets.find((target) => target.image === id)?.layer ?? 0;
            choose({ layer: { image: id, layer: own }, look: {} });
          }}
        />
        {image.layers > 1 && (
          <Menu
            label="Layer"
            value={optionOf(layer.layer)}
            options={numbered(image.layers, (index) => layerName(image, index))}
            onChange={(option) => choose({ layer: { ...layer, layer: indexOf(option) ?? 0 } })}
          />
        )}
        {image.samples > 1 && (
          <Menu
            label="Sample"
            value={optionOf(look.sample)}
            options={{ all: 'Mean', ...numbered(image.samples, String) }}
            onChange={(option) => setLook({ sample: indexOf(option) })}
          />
        )}
        {!/^(depth|stencil)/.test(image.format) && (
          <Menu<string>
            label="Channel"
            value={optionOf(look.channel)}
            options={CHANNELS}
            onChange={(option) => setLook({ channel: indexOf(option) })}
          />
        )}
        <RangeFields range={look.range ?? [low, high]} onChange={setLook} />
        {!isPlain && <Button onClick={() => choose({ look: {} })}>Usual look</Button>}
      </div>
    </>
  );
}
