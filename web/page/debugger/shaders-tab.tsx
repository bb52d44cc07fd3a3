// A step's shaders, and the fragment or the vertex whose values are shown in them.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Checkbox, Menu, Segments } from '../fields.tsx';
import { Steady } from '../view.tsx';
import { useAnswer } from './answers.ts';
import { chosenPlace, type Frame, sameSize } from './frame.ts';
import { Port } from './line-values.tsx';
import { Failure } from './parts.tsx';
import { FATES, primitiveWords } from './pixel-history.tsx';
import type { PixelFragment, Place, ShaderText, ShaderValues, Stage } from './protocol.ts';
import type { Replay } from './replayer.ts';
import { ShaderSource } from './shader-source.tsx';

const STAGES: Record<Stage, string> = {
  vertex: 'Vertex',
  fragment: 'Fragment',
  compute: 'Compute',
};

interface Traced {
  fragments: PixelFragment[];
  fragment?: PixelFragment;
  values?: ShaderValues;
}

type Wanted = Place & { step: number; fragment?: number; corner?: number };

async function trace(replay: Replay, wanted: Wanted): Promise<Traced> {
  const fragments = await replay.fragments(wanted);
  const fragment =
    fragments.find(({ index }) => index === wanted.fragment) ??
    fragments.findLast(({ samples }) => samples.some(({ fate }) => fate === 'passed')) ??
    fragments.at(-1);
  if (!fragment) return { fragments };
  const corner = wanted.corner && Math.min(wanted.corner, fragment.vertices.length - 1);
  const values = await replay.shaderValues({ ...wanted, fragment: fragment.index, corner });
  return { fragments, fragment, values: values ?? undefined };
}

function fragmentWords(fragment: PixelFragment): string {
  const fates = fragment.samples.map(({ fate }) => fate).filter((fate) => fate !== 'not-covered');
  const fate = fates.includes('passed') ? 'passed' : (fates[0] ?? 'not-covered');
  return `${primitiveWords(fragment)}: ${FATES[fate].toLowerCase()}`;
}

/** The chosen pixel, in the step's own target. */
function placeInStep(frame: Frame, step: number): Place | undefined {
  const { action, targets: [target] = [] } = frame.outline.steps[step] ?? {};
  const place = chosenPlace(frame);
  if (action !== 'draw' || !target || !place || !sameSize(frame.outline, target, place))
    return undefined;
  return { ...place, image: target.image, layer: target.layer };
}

function Invocation({
  frame,
  traced,
  stage,
}: {
  frame: Frame;
  traced: Traced;
  stage: Stage;
}): VNode {
  const { fragments, fragment, values } = traced;
  if (!fragment) return <p>This draw has no fragment at pixel {frame.chosen.pixel?.join()}.</p>;
  return (
    <>
      <div class="toolbar">
        <Menu
          label={`At ${frame.chosen.pixel?.join()}`}
          value={String(fragment.index)}
          options={Object.fromEntries(fragments.map((each) => [each.index, fragmentWords(each)]))}
          onChange={(index) => frame.choose({ fragment: Number(index) })}
        />
        {stage === 'vertex' && (
          <Menu
            label="Vertex"
            value={String(Math.min(frame.chosen.corner, fragment.vertices.length - 1))}
            options={Object.fromEntries(fragment.vertices.map((id, i) => [i, String(id)]))}
            onChange={(corner) => frame.choose({ corner: Number(corner) })}
          />
        )}
      </div>
      {values && (
        <p class="ports">
          {values.inputs
            .filter(({ builtin }) => builtin)
            .map((port) => (
              <Port key={port.name} port={port} />
            ))}
          <b>Gives </b>
          {values.outputs
            .filter(({ builtin }) => builtin || stage === 'fragment')
            .map((port) => (
              <Port key={port.name} port={port} />
            ))}
        </p>
      )}
      {values?.cutShort && <p class="error">It ran too long to be followed to its end.</p>}
    </>
  );
}

export function ShadersTab(props: { frame: Frame; step: number; shaders: ShaderText[] }): VNode {
  const { frame, step, shaders } = props;
  const { chosen } = frame;
  const [showsWhole, setShowsWhole] = useState(false);
  const shader = shaders.find(({ stage }) => stage === chosen.stage) ?? shaders.at(-1);
  const place = placeInStep(frame, step);
  const corner = shader?.stage === 'vertex' ? chosen.corner : undefined;
  const wanted = place && { ...place, step, fragment: chosen.fragment, corner };
  const { value, error } = useAnswer(
    chosen,
    wanted,
    async (replay) => wanted && trace(replay, wanted),
  );
  if (!shader) return <p>This step runs no shader.</p>;
  return (
    <>
      <div class="toolbar">
        <Segments<string>
          id="recording-stage"
          label="Stage"
          value={shader.stage}
          options={Object.fromEntries(shaders.map(({ stage }) => [stage, STAGES[stage]]))}
          onChange={(stage) => frame.choose({ stage: stage as Stage, line: undefined })}
        />
        <Checkbox label="Whole text" on={showsWhole} onChange={setShowsWhole} />
      </div>
      <Steady waiting={Boolean(wanted) && !value && error === undefined}>
        {error !== undefined && <Failure error={error} />}
        {value && <Invocation frame={frame} traced={value} stage={shader.stage} />}
        {wanted && !value && error === undefined && <p class="quiet">Replaying…</p>}
        {!wanted && shader.stage !== 'compute' && (
          <p class="quiet">Choose a pixel of this draw's target to see the values on each line.</p>
        )}
      </Steady>
      <ShaderSource
        key={`${shader.stage} ${shader.source}`}
        shader={shader}
        values={value?.values}
        markedLine={shader.stage === chosen.stage ? chosen.line : undefined}
        showsWhole={showsWhole}
      />
      {value?.values && (
        <p class="quiet">
          ± is how far rounding and filtering may move a value on another GPU. Components that
          nothing uses are left out. Press a line's values for each of its operations.
        </p>
      )}
    </>
  );
}
