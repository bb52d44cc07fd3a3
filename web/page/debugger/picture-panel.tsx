// The picture, with what chooses its view, its step and its pixel.

import type { VNode } from 'preact';
import { Button, Segments } from '../fields.tsx';
import { ChangesView, HazardsView, UndeterminedView } from './analyses.tsx';
import { useAnswer } from './answers.ts';
import { type OpenRecording, VIEWS } from './choices.ts';
import { atStep, chosenPlace, type Frame, imageOf, shownLayer, stepName } from './frame.ts';
import { ImageView } from './image-view.tsx';
import { Failure, TexelText } from './parts.tsx';
import { PixelPane, zoomed } from './pixel-pane.tsx';

const CANVAS_LABELS = {
  canonical: 'Canonical image',
  device: "The device's image",
  difference: 'Difference',
};

function CanvasView({ frame, view }: { frame: Frame; view: keyof typeof CANVAS_LABELS }): VNode {
  const { value, error, earlier } = useAnswer(frame.chosen, 'canvas', (replay) => replay.canvas());
  if (error !== undefined) return <Failure error={error} />;
  if (value && !value[view]) return <p>The recording does not hold what the device drew.</p>;
  const replayed = frame.chosen.edits.length > 0 ? 'your edited frame' : 'the finished frame';
  const caption = {
    canonical: `This is ${replayed} as the canonical device draws it, the same on every machine.`,
    device: 'This is what the GPU drew when the frame was recorded.',
    difference: `Between ${replayed} and the device's image. Black is equal, dark grey is one level of 255, and white is eight or more. Correct GPUs differ too: Undetermined judges this one.`,
  }[view];
  return (
    <>
      <PixelPane
        frame={frame}
        label={CANVAS_LABELS[view]}
        size={imageOf(frame.outline, shownLayer(frame))}
        picture={value?.[view]}
        earlier={earlier?.[view]}
      />
      <p class="quiet caption">{caption}</p>
    </>
  );
}

function View({ frame, others }: { frame: Frame; others: OpenRecording[] }): VNode {
  const { view, edits } = frame.chosen;
  if (view === 'step') return <ImageView frame={frame} />;
  if (view === 'canonical' || view === 'device' || view === 'difference')
    return <CanvasView frame={frame} view={view} />;
  if (edits.length > 0)
    return <p>This view is about the recorded frame. Restore the uniforms to see it.</p>;
  if (view === 'undetermined') return <UndeterminedView frame={frame} />;
  return view === 'hazards' ? (
    <HazardsView frame={frame} />
  ) : (
    <ChangesView frame={frame} others={others} />
  );
}

function Stepper({ frame }: { frame: Frame }): VNode {
  const { outline, chosen } = frame;
  const end = outline.steps.length;
  const at = chosen.step ?? end;
  const go = (to: number): void => frame.choose(atStep(frame, to < end ? Math.max(0, to) : null));
  return (
    <div class="row stepper">
      <Button aria-label="Previous step" onClick={() => go(at - 1)}>
        ←
      </Button>
      <input
        type="range"
        aria-label="Step"
        aria-valuetext={stepName(outline, chosen.step)}
        min={0}
        max={end}
        value={at}
        onInput={({ currentTarget }) => go(currentTarget.valueAsNumber)}
      />
      <Button aria-label="Next step" onClick={() => go(at + 1)}>
        →
      </Button>
    </div>
  );
}

function PixelFields({ frame }: { frame: Frame }): VNode {
  const { chosen, choose } = frame;
  const { width, height } = imageOf(frame.outline, shownLayer(frame));
  const place = chosenPlace(frame);
  const isReplayed = chosen.view === 'step' || chosen.view === 'canonical';
  const step = chosen.view === 'step' ? chosen.step : null;
  const question = place && isReplayed ? { ...place, step } : undefined;
  const { value } = useAnswer(
    chosen,
    question,
    async (replay) => question && replay.texel(question),
  );
  const field = (label: string, axis: 0 | 1, size: number): VNode => (
    <label class="field">
      {label}
      <input
        type="number"
        aria-label={`Pixel ${label}`}
        min={0}
        max={size - 1}
        required
        ref={(box) => {
          if (box && box !== document.activeElement)
            box.value = place ? `${chosen.pixel?.[axis]}` : '';
        }}
        onChange={({ currentTarget }) => {
          if (!currentTarget.reportValidity()) return;
          const pixel: [number, number] = place ? [place.x, place.y] : [0, 0];
          pixel[axis] = currentTarget.valueAsNumber;
          choose({ pixel, fragment: undefined });
        }}
      />
    </label>
  );
  const distinct = value?.every((texel) => `${texel}` === `${value[0]}`)
    ? value.slice(0, 1)
    : value;
  return (
    <div class="toolbar">
      <div class="row">
        {field('x', 0, width)}
        {field('y', 1, height)}
      </div>
      <div class="row">
        <Button aria-label="Zoom out" onClick={() => choose({ zoom: zoomed(chosen.zoom, 0.5) })}>
          −
        </Button>
        <Button aria-label="Zoom in" onClick={() => choose({ zoom: zoomed(chosen.zoom, 2) })}>
          +
        </Button>
      </div>
      <output aria-label="The pixel's value" class="row">
        {distinct?.map((texel, sample) => (
          <TexelText key={sample} of={texel} />
        ))}
      </output>
    </div>
  );
}

export function PicturePanel({ frame, others }: { frame: Frame; others: OpenRecording[] }): VNode {
  return (
    <section class="picture" aria-label="Picture">
      <Segments
        id="recording-view"
        label="View"
        value={frame.chosen.view}
        options={VIEWS}
        onChange={(view) => frame.choose({ view })}
      />
      <Stepper frame={frame} />
      <View frame={frame} others={others} />
      <PixelFields frame={frame} />
    </section>
  );
}
