// Some pages draw on a canvas outside the document, and show its picture on a 2D one.

import type { AnyCanvas, RecordedContext } from './context.ts';

const NO_COPY =
  'the 2D canvas does not show exactly the last frame of the WebGL or WebGPU canvas that was ' +
  'drawn onto it. Scaling, cropping, 2D drawing, another colour space and one canvas for ' +
  'several views are not modelled';
const BLANK_COPY = 'the 2D canvas shows a blank copy of the WebGL or WebGPU canvas';
const OPAQUE_BLACK = 0xff000000;

/** Its own, and then those over black, which alone show a colour that is above its alpha. */
function pixelsOf(canvas: AnyCanvas): Uint32Array {
  const { width, height } = canvas;
  const context = new OffscreenCanvas(width, 2 * height).getContext('2d');
  if (!context) throw new Error('the browser gave no 2D context');
  context.fillRect(0, height, width, height);
  for (const top of [0, height]) context.drawImage(canvas, 0, top);
  return new Uint32Array(context.getImageData(0, 0, width, 2 * height).data.buffer);
}

function whyNoCopy(source: AnyCanvas, element: HTMLCanvasElement): string | undefined {
  if (source.width !== element.width || source.height !== element.height) return NO_COPY;
  const [drawn, shown] = [pixelsOf(source), pixelsOf(element)];
  if (drawn.some((pixel, index) => pixel !== shown[index])) return NO_COPY;
  // A browser that cannot read the source gives this, whatever was drawn.
  const [own, overBlack] = [drawn.subarray(0, drawn.length / 2), drawn.subarray(drawn.length / 2)];
  const isBlank =
    own.every((pixel) => pixel === own[0]) && overBlack.every((pixel) => pixel === OPAQUE_BLACK);
  return isBlank ? BLANK_COPY : undefined;
}

/** It has the source's frame only while `element` shows that frame, pixel for pixel. */
export function copyOf(source: RecordedContext, element: HTMLCanvasElement): RecordedContext {
  const cleared = (): string | undefined => source.cleared() ?? whyNoCopy(source.canvas, element);
  return {
    api: source.api,
    canvas: element,
    lost: () => source.lost(),
    frames: () => source.frames(),
    cleared,
    problems: () => source.problems(),
    adapter: () => source.adapter(),
    async lastFrame() {
      const reason = cleared();
      if (reason) throw new Error(reason);
      return source.lastFrame();
    },
  };
}
