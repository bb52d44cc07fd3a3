// The recording on the screen, as the debugger's components get it.

import type { OpenRecording } from './choices.ts';
import type { ImageInfo, Layer, Outline, Place } from './protocol.ts';

export interface Frame {
  chosen: OpenRecording;
  outline: Outline;
  choose(patch: Partial<OpenRecording>): void;
}

const CUBE_FACES = ['+X', '−X', '+Y', '−Y', '+Z', '−Z'];
const NO_IMAGE: ImageInfo = { label: '', format: '', width: 0, height: 0, layers: 0, samples: 0 };

export function imageOf({ images }: Outline, { image }: { image: number }): ImageInfo {
  return images[image] ?? NO_IMAGE;
}

export function imageName(outline: Outline, { image }: { image: number }): string {
  return imageOf(outline, { image }).label || `image ${image}`;
}

export function imageWords({ width, height, layers, samples, format }: ImageInfo): string {
  const more = [layers > 1 && `${layers} layers`, samples > 1 && `${samples} samples`];
  return [`${width}×${height} ${format}`, ...more.filter(Boolean)].join(', ');
}

/** An image does not say whether it is a cube, so the face is named wherever it could be one. */
export function layerName({ width, height, layers }: ImageInfo, layer: number): string {
  return width === height && layers === 6 ? `${layer} (${CUBE_FACES[layer]})` : String(layer);
}

export function stepName({ steps }: Outline, index: number | null): string {
  const step = index === null ? undefined : steps[index];
  if (!step) return 'Finished frame';
  if (step.draw !== null) return `Draw ${step.draw}`;
  return { clear: 'Clear', copy: 'Copy', dispatch: 'Dispatch', draw: 'Draw' }[step.action];
}

export function sameSize(outline: Outline, a: Layer, b: Layer): boolean {
  const [first, second] = [imageOf(outline, a), imageOf(outline, b)];
  return first.width === second.width && first.height === second.height;
}

export function canvasOf(outline: Outline): Layer {
  return { image: outline.canvas, layer: 0 };
}

/** The layer that the picture shows, and that the chosen pixel is in. */
export function shownLayer({ chosen, outline }: Pick<Frame, 'chosen' | 'outline'>): Layer {
  if (chosen.view !== 'step') return canvasOf(outline);
  const target = chosen.step === null ? undefined : outline.steps[chosen.step]?.targets[0];
  const { image, layer } = chosen.layer ?? target ?? canvasOf(outline);
  return { image, layer };
}

export function placeIn(outline: Outline, layer: Layer, pixel?: number[]): Place | undefined {
  const [x, y] = pixel ?? [];
  const { width, height } = imageOf(outline, layer);
  if (x === undefined || y === undefined || x >= width || y >= height) return undefined;
  return { image: layer.image, layer: layer.layer, x, y };
}

export function chosenPlace(frame: Frame): Place | undefined {
  return placeIn(frame.outline, shownLayer(frame), frame.chosen.pixel);
}

/** The choices that show a step. Those that were about another image, or fragment, are dropped. */
export function atStep(frame: Frame, step: number | null): Partial<OpenRecording> {
  const { chosen, outline } = frame;
  const isOwn = ({ image, layer }: Layer): boolean =>
    image === chosen.layer?.image && layer === chosen.layer.layer;
  const keepsLayer = step !== null && outline.steps[step]?.targets.some(isOwn);
  const view = step === null ? 'canonical' : 'step';
  const moved = { step, view, layer: keepsLayer ? chosen.layer : undefined } as const;
  const next = shownLayer({ chosen: { ...chosen, ...moved }, outline });
  const keepsLook = next.image === shownLayer(frame).image && chosen.view === 'step';
  return { ...moved, look: keepsLook ? chosen.look : {}, fragment: undefined, line: undefined };
}
